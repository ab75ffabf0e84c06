package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// adviceLike returns a copy of what the estimator advised, for a test to edit.
func adviceLike(name string) *result.Recommendation { return renamed(advised()[name], "sample") }

func TestThePlanHasTheBillsOfTheAttributes(t *testing.T) {
	for name, r := range advised() {
		p := newAdvice(r).plan
		billAfter := func(s stage) float64 {
			bill := p.today
			for _, a := range p.actions {
				if a.stage <= s {
					bill = a.after
				}
			}
			return bill
		}
		near := func(what string, got, want float64) {
			if math.Abs(got-want) > 0.1 {
				t.Errorf("%s: the plan has %s at %v, and the attributes at %v", name, what, got, want)
			}
		}
		if len(p.of(applied)) > 0 && r.MonthlySavings != nil {
			near("the sizes' savings", p.today-billAfter(applied), *r.MonthlySavings)
		}
		if r.Best != nil {
			near("the bill after the steps", billAfter(stepped), r.Best.MonthlyCost)
			near("the long-term bill", billAfter(renewed), r.Best.LongTermMonthlyCost)
		}
		if slices.ContainsFunc(p.of(stepped), func(a action) bool { return a.savings <= 0 }) {
			t.Errorf("%s: a step that saves nothing stands alone", name)
		}
	}
}

func TestOnlyTheAdvisedPurchaseComesBeforeTheAppendix(t *testing.T) {
	r := advised()["purchase"]
	plan, appendix, _ := strings.Cut(Recommendation(r).Markdown(), "Appendix")
	expectInOrder(t, plan, "Commit to 300 slots for three years")
	for _, alternative := range []string{"for one year", "a spend of"} {
		expectAbsent(t, plan, alternative)
		expectInOrder(t, appendix, alternative)
	}
}

func TestAReportShowsEachStepsCodeWhole(t *testing.T) {
	for name, r := range advised() {
		d := Recommendation(r)
		_, markdown := parsedMarkdown(t, d.Markdown())
		_, page := parsed(t, html(t, d))
		for _, step := range r.Opportunities {
			if how := strings.TrimSpace(step.How); !strings.Contains(markdown, how) || !strings.Contains(page, how) {
				t.Errorf("%s: a report does not show this as it is:\n%s", name, how)
			}
		}
	}
}

func TestASummaryListsTheBestRoutesAndAReportAllOfThem(t *testing.T) {
	r := adviceLike("routing")
	step := &r.Opportunities[len(r.Opportunities)-1]
	step.Routes = nil
	for _, model := range []string{"a", "b", "c", "d"} {
		step.Routes = append(step.Routes, result.RouteSavings{
			Route: result.Route{Reservation: result.NoReservation, Labels: map[string]string{"model": model}},
		})
	}
	d := Recommendation(r)
	expectInOrder(t, d.Summary(), "model=a", "model=c")
	expectAbsent(t, d.Summary(), "model=d")
	expectInOrder(t, d.Markdown(), "# What to route", "model=d", "(on demand)")
}

func TestStepsThatMakeAnotherMoveReplaceTheRecommendedOneOnlyIfCheaper(t *testing.T) {
	r := adviceLike("resize_on_demand")
	r.Opportunities[0].Recommended = false
	expectInOrder(t, unwrapped(Recommendation(r)), "1. First", "Instead Moving all of the work")
	*r.MonthlySavings = r.Best.CurrentMonthlyCost - r.Best.MonthlyCost + 10
	expectInOrder(t, unwrapped(Recommendation(r)), "Now Move on-demand work")
	expectAbsent(t, Recommendation(r).Summary(), "fluid scaling")
}

func TestTodaysSlowdownIsNotShownAsTheRiskOfAChange(t *testing.T) {
	r := adviceLike("resize")
	r.CurrentSlowdownPercent, r.SlowdownPercent, r.Shortfall = new(28.0), new(28.6), nil
	d := Recommendation(r)
	expectAbsent(t, d.Summary(), "unlimited")
	expectInOrder(t, d.Markdown(), "Today, jobs take 28% longer than with unlimited slots.", "the gap would be 29%.")
}

func TestShortTableKeepsTheReservationThatSuffersMost(t *testing.T) {
	r := renamed(wideAdvice(), "etl")
	victim := r.Reservations["etl-17"]
	victim.Size, victim.MonthlyCost = r.Current["etl-17"], victim.CurrentMonthlyCost
	victim.CurrentP95Seconds, victim.P95Seconds = new(8.0), new(19.0)
	r.Reservations["etl-17"] = victim
	expectInOrder(t, unwrapped(Recommendation(r)), "Resize 24 of the 25", "etl-17 200 400 8 → 19 s")
}

func TestMissedTargetsComeFirstAmongMany(t *testing.T) {
	r := adviceLike("resize")
	for _, p95 := range []float64{3, 9, 12, 1, 30, 11, 10.5} {
		r.Targets = append(r.Targets, result.Target{Argument: "max_p95_seconds", Project: "p", Limit: 10, New: p95})
	}
	expectInOrder(t, unwrapped(Recommendation(r)), "30 s", "12 s", "11 s", "and 4 more, 1 of them MISSED")
}

func TestSummarySaysWhyTheSizeIsNoSmaller(t *testing.T) {
	for want, shortfall := range map[string]result.Shortfall{
		"at 300 slots, its jobs could be 5.8% slower": {SlowdownPercent: 5.8},
		"at 300 slots, the pipeline of dbt could take 46.5 min": {
			JobClass: result.JobClass{Kind: result.PipelineJobs, Name: "dbt"}, Seconds: 2790,
		},
		"the P95 of project bi could reach 12 s": {
			JobClass: result.JobClass{Kind: result.ProjectJobs, Name: "bi"}, Seconds: 12,
		},
	} {
		r := adviceLike("resize")
		shortfall.MaxSlots, r.Shortfall = 300, &shortfall
		expectInOrder(t, unwrapped(Recommendation(r)), "Why", want)
	}
}

func TestAMoveWithoutStepsNamesTheProjectsThatItMakesDearer(t *testing.T) {
	r := adviceLike("resize_on_demand")
	r.Best, r.Opportunities = nil, nil
	expectInOrder(t, Recommendation(r).Headline, "Leaving sample-science on demand may save more")
}
