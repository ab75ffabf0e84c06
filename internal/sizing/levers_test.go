package sizing

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

var everyLever = Levers{FluidScaling: true, IdleSharing: true, Assignments: true}

// stepsOf returns the best scenario and the steps to it, which must add up.
func stepsOf(t *testing.T, p *Problem, levers Levers) (*Trial, []Step) {
	t.Helper()
	advice := advise(t, p)
	best := must(p.Best(t.Context(), advice.Chosen.Scenario.Sizes(), levers))
	steps, best, err := p.Steps(t.Context(), advice.Current, best, advice.Chosen.Scenario.Sizes())
	if err != nil {
		t.Fatal(err)
	}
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

func TestALastCutThatSavesNothingIsNoStep(t *testing.T) {
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 2000}, false, [][]float64{during(0, 6, 1000)}})
	today, recommended := must(p.Simulator.Try(t.Context(), p.Base)), []scenario.Size{{0, 1000}}
	best := must(p.Best(t.Context(), recommended, Levers{FluidScaling: true}))
	for quota, want := range map[int64][]StepKind{2000: {ScaleFluidly}, 1000: {ScaleFluidly, Resize}} {
		p.Quota = &quota
		steps, end, err := p.Steps(t.Context(), today, best, recommended)
		if err != nil {
			t.Fatal(err)
		}
		expectSteps(t, steps, want...)
		expect(t, "the maximum", float64(end.Scenario.Total().Max), float64(quota))
	}
}

func TestAProjectThatReadsLittleMovesOnDemand(t *testing.T) {
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 1000}, false, [][]float64{during(0, 6, 1000), during(8, 14, 1000)}})
	p.Simulator.Workloads[1].OnDemandCost = 700
	best, steps := stepsOf(t, p, Levers{Assignments: true})
	expect(t, "the best cost", best.Bill.Total(), 500*payAsYouGo+700)
	expectSteps(t, steps, Move)

	for name, restrict := range map[string]func(*Workload){
		"pinned": func(w *Workload) { w.Pinned = true }, "needs slots": func(w *Workload) { w.NeedsSlots = true },
	} {
		p.Simulator.Workloads[1] = Workload{Project: "other", AverageSlots: 250, OnDemandCost: 700}
		restrict(&p.Simulator.Workloads[1])
		if _, steps := stepsOf(t, p, Levers{Assignments: true}); len(steps) > 0 {
			t.Errorf("%s: it is moved all the same", name)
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
