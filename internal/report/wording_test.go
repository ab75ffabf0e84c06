package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func expectInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		var found bool
		_, rest, found = strings.Cut(rest, phrase)
		if !found {
			t.Errorf("%q is missing or out of order in:\n%s", phrase, text)
			return
		}
	}
}

func expectAbsent(t *testing.T, text, phrase string) {
	t.Helper()
	if strings.Contains(text, phrase) {
		t.Errorf("%q should not be in:\n%s", phrase, text)
	}
}

// unwrapped returns a summary as one line, with single spaces.
func unwrapped(d Document) string { return strings.Join(strings.Fields(d.Summary()), " ") }

func TestTodaysSlowdownIsNotShownAsTheRiskOfAChange(t *testing.T) {
	r := plain.recommendation()
	r.CurrentSlowdownPercent, r.SlowdownPercent = new(28.0), new(28.6)
	d := Recommendation(r)
	expectAbsent(t, d.Summary(), "unlimited")
	expectInOrder(t, d.Markdown(), "Today, jobs take 28% longer than with unlimited slots.", "the gap would be 29%.")
}

func TestRowsAddUpToTheEditionsCost(t *testing.T) {
	r := plain.recommendation()
	r.Current["etl"], r.CurrentMonthlyCost, r.MonthlyCost = size(200, 350), new(9434.77), new(10184.56)
	expectInOrder(t, unwrapped(Recommendation(r)),
		"7,435 → 6,185", "(rest of the edition) - - 2,000 → 4,000", "judge by the total", "9,435 → 10,185")
}

func TestSummaryOffersNoPurchaseBeforeCheaperSteps(t *testing.T) {
	r := plain.recommendation()
	r.Findings = []result.Finding{{Code: "short_history_to_buy"}}
	expectInOrder(t, unwrapped(Recommendation(r)), "committing 50 more slots", "only 7 days", "Remove levers = [] first")
	d := Recommendation(changed(r, plain.withLevers))
	expectAbsent(t, d.Summary(), "committing")
	expectInOrder(t, d.Markdown(), "Only if you take none of those steps: committing 50")
}

func TestStepsShowWithoutTheLocationsBill(t *testing.T) {
	r := changed(plain.recommendation(), plain.withLevers)
	r.Best = nil
	expectInOrder(t, unwrapped(Recommendation(r)), "4 optional steps could save 7,250 a month", "Then save 2,000")
}

func TestStepsThatResizeNothingAreNotAddedToTheHeadline(t *testing.T) {
	r := changed(plain.recommendation(), plain.withLevers)
	expectInOrder(t, unwrapped(Recommendation(r)), "In all, 4 optional steps")
	r.Opportunities = r.Opportunities[:2]
	expectInOrder(t, unwrapped(Recommendation(r)), "With no resize, 2 optional steps")
}

func TestCostsThatCoverNeighborsSaySo(t *testing.T) {
	r := plain.recommendation()
	expectAbsent(t, html(t, Recommendation(r)), "with its other reservations")
	*r.CurrentMonthlyCost += 2000
	*r.MonthlyCost += 2000
	expectInOrder(t, html(t, Recommendation(r)),
		"Cost against job time", "The costs are the whole edition", "The bill in detail", "with its other reservations")
}

func TestManyChangesDoNotBuryWhoGetsSlower(t *testing.T) {
	expectInOrder(t, Model(plain.proposal()).Markdown(), "# Changes", "# Projects that get slower")
	expectInOrder(t, Model(plain.wideProposal(50)).Markdown(), "# Projects that get slower", "# Changes")
}

func TestStepWithManyNamesKeepsItsVerb(t *testing.T) {
	r := plain.poolAdvice(50)
	r.Opportunities[0].Lever = "idle_sharing"
	r.Opportunities[0].Description = "Let " + strings.Repeat("a-reservation, ", 10) + "and 40 more borrow idle slots."
	d := Recommendation(r)
	expectInOrder(t, d.Summary(), "Save 3,500: Let reservations borrow idle slots.", "Move etl-ci from on demand")
	expectInOrder(t, d.Markdown(), "and 40 more borrow idle slots.")
}

func TestShortTableKeepsTheReservationThatSuffersMost(t *testing.T) {
	r := plain.poolAdvice(50)
	victim := r.Reservations["etl-37"]
	victim.Size, victim.MonthlyCost = r.Current["etl-37"], victim.CurrentMonthlyCost
	victim.CurrentP95Seconds, victim.P95Seconds = new(8.0), new(19.0)
	r.Reservations["etl-37"] = victim
	expectInOrder(t, unwrapped(Recommendation(r)), "Resize 49 of the 50", "etl-37 50 400 1,000 8 → 19 s", "Cost")
}

func TestMissedTargetsComeFirstAmongMany(t *testing.T) {
	r := plain.recommendation()
	for _, p95 := range []float64{3, 9, 12, 1, 30, 11, 10.5} {
		r.Targets = append(r.Targets, result.Target{Argument: "max_p95_seconds", Project: "p", Limit: 10, New: p95})
	}
	expectInOrder(t, unwrapped(Recommendation(r)), "30 s", "12 s", "11 s", "and 4 more, 1 of them MISSED")
}

func TestRenewalIsNotContradicted(t *testing.T) {
	const advice = "No purchase of slots for one year is advised."
	expectInOrder(t, Recommendation(plain.recommendation()).Markdown(), advice)
	d := Recommendation(changed(plain.recommendation(), plain.renewalDue))
	expectAbsent(t, d.Summary()+d.Markdown(), "No purchase")
	expectInOrder(t, unwrapped(d), "renew 50 slots for three years", "save 723 a month", "47,304")
	expectAbsent(t, d.Summary(), "letting it end")

	r := changed(plain.recommendation(), plain.renewalDue)
	r.Renewals["etl-annual"].Choices["NONE"] = result.RenewalChoice{MonthlySavings: 700}
	expectInOrder(t, unwrapped(Recommendation(r)), "save 723 a month", "Just letting it end would save 700.")
}

func TestHeadlineAnswersWhatWasAsked(t *testing.T) {
	for _, c := range []struct {
		model *result.Model
		want  []string
	}{
		{changed(plain.model(500), sizesAsked), []string{"maximum of 500", "from 7,400 to 7,250", "18% longer"}},
		{changed(plain.model(650, 800), baselineAsked), []string{"baseline of 300", "(+2,580)", "as long as today"}},
		{changed(plain.model(400, 500, 1200), sizesAsked), []string{"400 slots", "30% longer", "1,200 slots", "10% less"}},
		{changed(plain.model(800), sizesAsked), []string{"already has the size"}},
		{plain.proposal(), []string{"from 11,400 to 9,180", "etl-dbt would take 23% longer", "etl-ci would take 5% less"}},
	} {
		headline := Model(c.model).Headline
		expectInOrder(t, headline, c.want...)
		expectAbsent(t, headline, "1,000 slots") // Nobody asked about the raise.
	}
}

func TestWhoIsAffected(t *testing.T) {
	for _, c := range []struct {
		before, after result.ProjectSpeed
		want          string
	}{
		{speed(100, 8), speed(100.5, 8.5), "No project would get noticeably slower or faster."},
		{speed(0.001, 0.1), speed(0.003, 0.3), "No project would get noticeably slower or faster."},
		{speed(100, 8), speed(90, 20), "The P95 of p would go from 8 s to 20 s."},
		{pipelineSpeed(100, 8, 60), pipelineSpeed(80, 8, 81), "The pipeline of p would take 35% longer."},
		{speed(100, 8), speed(80, 8), "No project would get noticeably slower. The jobs of p would take 20% less time."},
	} {
		if got := whoIsAffected([]projectChange{{"p", c.before, c.after}}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestMovedWorkIsNoChangeInSpeed(t *testing.T) {
	r := plain.proposal()
	moved := r.After.ByProject["etl-ci"]
	moved.Reservation = new("etl")
	r.After.ByProject["etl-ci"] = moved
	for _, c := range (proposal{Model: r}).reservations() {
		if c.jobTimePercent != nil || c.before.p95Seconds != nil {
			t.Errorf("the speed of %s is compared across different jobs", c.name)
		}
	}
}

func TestResizedWindowNamesNoSingleMaximum(t *testing.T) {
	headline := Utilization(changed(plain.utilization(), resized)).Headline
	expectAbsent(t, headline, "of its 350")
	expectInOrder(t, headline, "72 slots on average", "1,800 at most", "between 350 and 1,800")
	expectAbsent(t, Utilization(changed(plain.utilization(), deleted)).Headline, "of its 0")
}

func TestWaterfallStepsMeet(t *testing.T) {
	r := plain.recommendation()
	r.MonthlySavings = new(0.0)
	r.Best = &result.Best{CurrentMonthlyCost: 1000, MonthlyCost: 500}
	r.Opportunities = []result.Opportunity{{MonthlySavings: 400}, {MonthlySavings: -100}, {MonthlySavings: 200}}
	var got []string
	for _, row := range newAdvice(r).waterfall().Table.finished().Rows {
		got = append(got, row.Bars[0].Class+" "+row.Bars[0].Left+" "+row.Bars[0].Width)
	}
	want := []string{"bill 0.0 100.0", "fall 60.0 40.0", "rise 60.0 10.0", "fall 50.0 20.0", "bill 0.0 50.0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSummarySaysWhyTheSizeIsNoSmaller(t *testing.T) {
	for want, shortfall := range map[string]result.Shortfall{
		"With 300 slots, its jobs could be 5.8% slower": {SlowdownPercent: 5.8},
		"With 300 slots, the pipeline of dbt could take 46.5 min": {
			JobClass: result.JobClass{Kind: result.PipelineJobs, Name: "dbt"}, Seconds: 2790,
		},
		"the P95 of project bi could reach 12 s": {
			JobClass: result.JobClass{Kind: result.ProjectJobs, Name: "bi"}, Seconds: 12,
		},
	} {
		r := plain.recommendation()
		shortfall.MaxSlots, r.Shortfall = 300, &shortfall
		expectInOrder(t, unwrapped(Recommendation(r)), "Why", want)
	}
}

func TestAProposalsRowsAddUpToItsTotal(t *testing.T) {
	r := plain.proposal()
	expectAbsent(t, unwrapped(Model(r)), "unassigned commitments")
	*r.After.MonthlyCost += 3504
	expectInOrder(t, unwrapped(Model(r)), "(unassigned commitments)", "0 → 3,504")
}

func TestAMoveOffOnDemandNamesTheProjectsThatItMakesDearer(t *testing.T) {
	r := changed(plain.recommendation(), plain.onDemand)
	r.Status = result.Resize
	r.ProjectCosts = []result.ProjectCost{{Project: "science", OnDemandMonthlyCost: new(138.0), CapacityMonthlyCost: 2000}}
	expectInOrder(t, unwrapped(Recommendation(r)), "Move on-demand work", "Leaving science on demand may save more")
}
