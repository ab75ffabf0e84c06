package sizing

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

var everyLever = Levers{FluidScaling: true, IdleSharing: true, Assignments: true}

// stepsOf returns the best scenario and the steps to it, which must add up.
func stepsOf(t *testing.T, p *Problem, levers Levers) (*Trial, []Step) {
	t.Helper()
	advice := advise(t, p)
	best := must(p.Best(t.Context(), advice.Chosen.Scenario.Sizes(), levers, anyWorkload))
	steps := must(p.Steps(t.Context(), advice.Current, best, advice.Chosen.Scenario.Sizes()))
	var savings float64
	for _, step := range steps {
		savings += step.Savings()
	}
	expect(t, "the steps' savings", savings, advice.Current.Bill.Total()-best.Bill.Total())
	return best, steps
}

func expectSteps(t *testing.T, steps []Step, want ...StepKind) {
	t.Helper()
	var kinds []StepKind
	for _, step := range steps {
		kinds = append(kinds, step.Kind)
	}
	if !slices.Equal(kinds, want) {
		t.Errorf("got steps of the kinds %v, want %v", kinds, want)
	}
}

func TestStepsComeLargestFirst(t *testing.T) {
	p := problemOf(0,
		team{scenario.Size{Baseline: 0, Max: 1000}, false, [][]float64{during(0, 6, 1000)}},
		team{projects: [][]float64{during(8, 14, 100)}})
	p.Simulator.Workloads[1].OnDemandCost = 5000
	best, steps := stepsOf(t, p, everyLever)
	expect(t, "the best cost", best.Bill.Total(), (250+25)*payAsYouGo)
	expectSteps(t, steps, ScaleFluidly, Move)
	expect(t, "fluid scaling's savings", steps[0].Savings(), 250*payAsYouGo)
}

func TestAChangeThatSavesNothingIsJoinedToTheOneThatNeedsIt(t *testing.T) {
	var steps []Step
	bills := []float64{1000, 1100, 700, 600, 600}
	for k, kind := range []StepKind{Resize, Move, ScaleFluidly, Resize} {
		before, after := &billing.Statement{}, &billing.Statement{}
		before.OnDemand, after.OnDemand = bills[k], bills[k+1]
		steps = append(steps, Step{kind, &Trial{Bill: before}, &Trial{Bill: after}})
	}
	steps = joined(steps)
	expectSteps(t, steps, Move, ScaleFluidly)
	expect(t, "the move, less its raise", steps[0].Savings(), 300)
}

func TestAProjectThatReadsLittleMovesOnDemand(t *testing.T) {
	p := problemOf(0,
		team{scenario.Size{Baseline: 0, Max: 1000}, false, [][]float64{during(0, 6, 1000), during(8, 14, 1000)}})
	p.Simulator.Workloads[1].OnDemandCost = 700
	best, steps := stepsOf(t, p, Levers{Assignments: true})
	expect(t, "the best cost", best.Bill.Total(), 500*payAsYouGo+700)
	expectSteps(t, steps, Move)

	for name, needs := range map[string]scenario.Needs{
		"it trains models":           {TrainsModels: true},
		"it is near the CPU limit":   {MostCPUPerMiB: 0.6 * scenario.OnDemandCPUPerMiB},
		"it is near the day's quota": {DayBytes: []int64{0, 120 << 40}},
	} {
		p.Base.Work.Workloads[1].Needs = needs
		if _, steps := stepsOf(t, p, Levers{Assignments: true}); len(steps) > 0 {
			t.Errorf("it is moved though %s", name)
		}
	}
}

func TestWorkThatMovesInGetsTheSlotsThatItHad(t *testing.T) {
	p := problemOf(0,
		team{scenario.Size{Baseline: 0, Max: 100}, false, [][]float64{during(0, 6, 100)}},
		team{projects: [][]float64{during(0, 1, 1000)}})
	p.Simulator.Workloads[1].OnDemandCost = 50_000
	best, _ := stepsOf(t, p, Levers{Assignments: true})
	// The hour in which both run is a day with two jobs, so the wide one may lose 10%.
	expectSizes(t, best, scenario.Size{Baseline: 0, Max: 1050})

	p.Reservations[0].Bounds.Ceiling = 500
	if best, _ := stepsOf(t, p, Levers{Assignments: true}); best.Scenario.Places[1] != scenario.OnDemand {
		t.Error("it is moved into a reservation that cannot grow enough for it")
	}
}

func TestReservationsThatEachRoundUpAreMerged(t *testing.T) {
	small := team{scenario.Size{Baseline: 0, Max: 50}, false, [][]float64{during(0, 10, 20)}}
	p := problemOf(0, small, small)
	best, steps := stepsOf(t, p, Levers{Assignments: true})
	expect(t, "the best cost", best.Bill.Total(), 2*50*10.0/24*payAsYouGo)
	expectSteps(t, steps, Merge)

	p.Reservations[0].Pinned, p.Reservations[1].Pinned = true, true
	_, steps = stepsOf(t, p, Levers{Assignments: true})
	expectSteps(t, steps)
}

func TestIdleCommittedSlotsAreShared(t *testing.T) {
	p := problemOf(500,
		team{scenario.Size{Baseline: 500, Max: 500}, false, [][]float64{during(0, 12, 500)}},
		team{scenario.Size{Baseline: 0, Max: 500}, false, [][]float64{during(12, 16, 500)}})
	best, steps := stepsOf(t, p, Levers{IdleSharing: true})
	expect(t, "the best cost", best.Bill.Total(), 500*annual)
	expectSteps(t, steps, ShareIdleSlots)
}

func TestStandardIsTakenOnlyWhereItIsLargeEnough(t *testing.T) {
	p := problemOf(0,
		team{scenario.Size{Baseline: 0, Max: 1000}, false, [][]float64{during(0, 3, 1000)}},
		team{scenario.Size{Baseline: 0, Max: 2000}, false, [][]float64{during(0, 3, 2000)}})
	p.Reservations[1].Target.SlowdownPercent = new(0.0)
	best, steps := stepsOf(t, p, Levers{StandardEdition: true})
	if got := best.Scenario.Reservations; got[0].Edition != history.Standard || got[1].Edition != history.Enterprise {
		t.Errorf("got %+v", got)
	}
	expect(t, "the best cost", best.Bill.Total(), 250*0.04*730+500*payAsYouGo)
	expectSteps(t, steps, ChangeEdition)
}
