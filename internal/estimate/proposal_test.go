package estimate

import (
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

type changes = map[string]result.ProposedReservation

func slots(count int64) *int64 { return &count }

func propose(t *testing.T, h *sketch.History, p result.Proposal) *result.Model {
	t.Helper()
	return model(t, h, ModelQuery{Scope: Scope{Days: 7}, Proposal: &p})
}

// organization costs 100 committed slots, 40 and 200 autoscaled ones, and a TiB an hour on demand.
func organization() *sketch.History {
	spikes := spiky("bi", 1000)
	spikes.At, spikes.Bytes = 400, 1<<30
	return week(sketch.Alone(100, 500)).Reserve("bi", sketch.Alone(0, 1000)).Commit("c", 100, -history.Day).
		Run(hourly("etl", 500)).Run(spikes).
		Run(sketch.Jobs{Project: "logs", At: 1800, Every: history.Hour, Seconds: 360, Slots: 100, Bytes: 1 << 40})
}

const (
	logsOnDemand     = 730 * 6.25
	organizationCost = 100*annual + 240*payAsYouGo + logsOnDemand
)

func TestWhatEachKindOfChangeCosts(t *testing.T) {
	for name, c := range map[string]struct {
		proposal result.Proposal
		change   float64
	}{
		"a baseline, on top of which autoscaling stays": {
			result.Proposal{Reservations: changes{"ETL": {BaselineSlots: slots(200)}}}, (100 - 10) * payAsYouGo,
		},
		"fluid scaling":   {result.Proposal{Reservations: changes{"bi": {FluidScaling: new(true)}}}, -180 * payAsYouGo},
		"another edition": {result.Proposal{Reservations: changes{"bi": {Edition: new("STANDARD")}}}, -200 * 0.02 * 730},
		"no commitment": {
			result.Proposal{CommittedSlots: map[string]int64{"ENTERPRISE": 0}}, 100 * (payAsYouGo - annual),
		},
		"a larger commitment":  {result.Proposal{CommittedSlots: map[string]int64{"ENTERPRISE": 300}}, 200 * annual},
		"a move off on-demand": {result.Proposal{Assignments: map[string]string{"logs": "etl"}}, -logsOnDemand},
		"a move onto it": {
			result.Proposal{Assignments: map[string]string{"bi-prod": "none"}}, 730*12*6.25/1024 - 200*payAsYouGo,
		},
		"a new reservation": {result.Proposal{
			Reservations: changes{"dev": {Edition: new("STANDARD"), AutoscaleMaxSlots: slots(100)}},
			Assignments:  map[string]string{"logs": "dev"},
		}, 10*0.04*730 - logsOnDemand},
	} {
		t.Run(name, func(t *testing.T) {
			m := propose(t, organization(), c.proposal)
			expect(t, "the cost before", *m.Before.MonthlyCost, organizationCost)
			expect(t, "the cost after", *m.After.MonthlyCost, organizationCost+c.change)
			var byProject float64
			for _, project := range m.After.ByProject {
				byProject += *project.MonthlyCost
			}
			expect(t, "the projects' costs", byProject, *m.After.MonthlyCost)
			if len(m.Changes) == 0 {
				t.Error("it lists no change")
			}
		})
	}
}

func TestTwoChangesInAPoolAreReplayedTogether(t *testing.T) {
	h := week(sketch.Sharing(0, 500)).Reserve("bi", sketch.Alone(500, 500)).Run(hourly("etl", 500)).Run(shift("bi", 0, 1))
	smaller, noBaseline := result.ProposedReservation{AutoscaleMaxSlots: slots(100)}, result.ProposedReservation{
		BaselineSlots: slots(0), AutoscaleMaxSlots: slots(50),
	}
	p95 := func(c changes) float64 {
		return *propose(t, h, result.Proposal{Reservations: c}).After.ByProject["etl-prod"].P95Seconds
	}
	expect(t, "with less autoscaling", p95(changes{"etl": smaller}), 360)
	expect(t, "with nothing to borrow", p95(changes{"bi": noBaseline}), 360)
	expect(t, "with both", p95(changes{"etl": smaller, "bi": noBaseline}), 1800)
}

func TestAnAppliedProposalChangesNothing(t *testing.T) {
	const afterTheWindow = sketch.Week + history.Hour
	p := result.Proposal{
		Reservations: changes{
			"etl": {AutoscaleMaxSlots: slots(200)},
			"dev": {AutoscaleMaxSlots: slots(100), IgnoreIdleSlots: new(true)},
		},
		Assignments: map[string]string{"logs": "dev", "bi-prod": "none"},
	}
	promised := propose(t, organization(), p).After
	h := organization().
		Change("etl", afterTheWindow, sketch.Alone(100, 300)).
		Change("dev", afterTheWindow, sketch.Alone(0, 100)).
		Assign("dev", "logs").Assign("etl", "etl-prod")
	h.Inventory().Unreserved = []history.Assignment{{Assignee: "projects/bi-prod", JobType: history.QueryJobs}}
	applied := propose(t, h, p)
	if len(applied.Changes) > 0 {
		t.Errorf("it still changes %v", applied.Changes)
	}
	expect(t, "the cost before", *applied.Before.MonthlyCost, *promised.MonthlyCost)
	expect(t, "the job hours after", applied.After.TotalJobHours, promised.TotalJobHours)
}

func TestWhatGoogleWouldRefuseIsAnError(t *testing.T) {
	one := func(name string, r result.ProposedReservation) result.Proposal {
		return result.Proposal{Reservations: changes{name: r}}
	}
	standard, allSlots := new("STANDARD"), new("ALL_SLOTS")
	for words, p := range map[string]result.Proposal{
		`["etl"].baseline_slots would be 100`: one("etl", result.ProposedReservation{Edition: standard}),
		`["bi"].autoscale_max_slots would be`: one("bi", result.ProposedReservation{
			Edition: standard, AutoscaleMaxSlots: slots(2000),
		}),
		`["bi"].ignore_idle_slots is false`: one("bi", result.ProposedReservation{
			Edition: standard, IgnoreIdleSlots: new(false),
		}),
		`["bi"].target_job_concurrency`: one("bi", result.ProposedReservation{
			Edition: standard, TargetJobConcurrency: slots(5),
		}),
		`["bi"].baseline_slots is 120`:          one("bi", result.ProposedReservation{BaselineSlots: slots(120)}),
		`["bi"].autoscale_max_slots leaves 120`: one("bi", result.ProposedReservation{AutoscaleMaxSlots: slots(120)}),
		`["bi"].max_slots takes effect only`:    one("bi", result.ProposedReservation{MaxSlots: slots(500)}),
		`["bi"].max_slots is needed`:            one("bi", result.ProposedReservation{ScalingMode: allSlots}),
		`["bi"].ignore_idle_slots would be true`: one("bi", result.ProposedReservation{
			ScalingMode: allSlots, MaxSlots: slots(500),
		}),
		`no slots for the jobs of "bi-prod"`:    one("bi", result.ProposedReservation{AutoscaleMaxSlots: slots(0)}),
		`It names "elt"`:                        {Assignments: map[string]string{"logs": "elt"}},
		`committed_slots["STANDARD"]`:           {CommittedSlots: map[string]int64{"STANDARD": 100}},
		`committed_slots["ENTERPRISE"] adds 20`: {CommittedSlots: map[string]int64{"ENTERPRISE": 120}},
	} {
		t.Run(words, func(t *testing.T) {
			_, err := estimatorOf(organization()).Model(t.Context(), ModelQuery{Scope: Scope{Days: 7}, Proposal: &p})
			expectArgumentError(t, err, "proposal", words)
		})
	}
}

func TestAProjectWithoutJobsIsSaidToHaveNoHistory(t *testing.T) {
	if got := propose(t, organization(), moving("new", "etl")).Changes; !strings.Contains(got[0], "no history") {
		t.Errorf("got %q", got)
	}
}

func TestTheBestProposalCostsWhatTheModelSays(t *testing.T) {
	h := organization()
	got := recommend(t, h, asking(enterprise, Limits{}))
	// Spikes of a GiB are cheapest on demand, and the committed baseline has room for the logs.
	expect(t, "the best cost", got.Best.MonthlyCost, 100*annual+40*payAsYouGo+730*12*6.25/1024)
	expect(t, "the model's", *propose(t, h, got.Best.Proposal).After.MonthlyCost, got.Best.MonthlyCost)
	var savings float64
	for _, step := range got.Opportunities {
		savings += step.MonthlySavings
		if step.Description == "" || step.How == "" || step.Risk == "" {
			t.Errorf("got %+v", step)
		}
	}
	expect(t, "the steps' savings", savings, organizationCost-got.Best.MonthlyCost)

	query := asking(enterprise, Limits{})
	query.Levers = []Lever{}
	plain := recommend(t, h, query)
	if plain.Best != nil || plain.Size != got.Size || *plain.MonthlyCost != *got.MonthlyCost {
		t.Errorf("without levers it gives %+v, and with them %+v", plain.Size, got.Size)
	}
}

func TestOnlyTheOnDemandProjectsThatGainAreMoved(t *testing.T) {
	work := func(project string, bytes int64) sketch.Jobs {
		return sketch.Jobs{Project: project, Every: history.Hour, Seconds: 360, Slots: 500, Bytes: bytes}
	}
	h := sketch.New(sketch.Week).Run(work("scans", 1<<41)).Run(work("computes", 1<<30))
	best := recommend(t, h, asking(onDemand, Limits{})).Best
	if got := best.Proposal.Assignments; len(got) != 1 || got["scans"] != "slots" {
		t.Errorf("got %v", got)
	}
	expect(t, "the model's cost", *propose(t, h, best.Proposal).After.MonthlyCost, 50*payAsYouGo+730*6.25/1024)
}

func TestNamesStayTextInAStepsStatement(t *testing.T) {
	const name = "a\"]); DROP --${b}"
	h := sketch.New(sketch.Week).Reserve(name, sketch.Alone(500, 1000)).Run(spiky(name, 1000))
	h.Inventory().Project = "x` y"
	query := asking(enterprise, Limits{})
	query.Levers = []Lever{FluidScaling}
	how := map[string]string{}
	for _, step := range recommend(t, h, query).Opportunities {
		how[step.Lever] = step.How
	}
	want := "ALTER PROJECT `ADMIN_PROJECT` SET OPTIONS (`region-us.preflight_fluid_autoscaling_reservations` = " +
		`["a\"]); DROP --${b}"]);`
	if !strings.Contains(how["fluid_scaling"], want) || !strings.Contains(how["size"], `"a\"]); DROP --$${b}"`) {
		t.Errorf("got %q", how)
	}
}

func TestTheLastResizeIsPredictedFromTheDaysBeforeIt(t *testing.T) {
	const at = 4 * history.Day
	// After the resize the jobs are a tenth larger, which nobody could have known.
	h := week(sketch.Alone(0, 1000)).Change("etl", at, sketch.Alone(0, 500)).
		Run(sketch.Jobs{In: "etl", Every: history.Hour, Until: at, Seconds: 360, Slots: 1000}).
		Run(sketch.Jobs{In: "etl", At: at, Every: history.Hour, Seconds: 792, Slots: 500, Runnable: 500})
	got := model(t, h, ModelQuery{Scope: etl}).LastResize
	expect(t, "job hours a day before", got.Before.JobHoursPerDay, 2.4)
	expect(t, "as predicted", got.Predicted.JobHoursPerDay, 4.8)
	expect(t, "as observed", got.Observed.JobHoursPerDay, 5.28)
	expect(t, "the predicted cost", *got.Predicted.MonthlyCost, 100*payAsYouGo)
	expect(t, "the observed cost", *got.Observed.MonthlyCost, 110*payAsYouGo)
	expect(t, "the change in load", got.LoadChangePercent, 10)

	tooRecent := week(sketch.Alone(0, 1000)).Change("etl", 5*history.Day, sketch.Alone(0, 500)).Run(hourly("etl", 100))
	if got := model(t, tooRecent, ModelQuery{Scope: etl}).LastResize; got != nil {
		t.Errorf("two days after a resize give %+v", got)
	}
}
