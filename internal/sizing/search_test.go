package sizing

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func advise(t *testing.T, p *Problem) *Advice { return must(p.Advise(t.Context(), Plans)) }

func TestAnIdleBaselineGoesAndItsBorrowerGetsTheSlotsThatWereOpenToIt(t *testing.T) {
	p := problemOf(0,
		team{scenario.Size{Baseline: 500, Max: 1000}, true, [][]float64{during(0, 2, 100)}},
		team{scenario.Size{Baseline: 0, Max: 100}, true, [][]float64{during(4, 6, 900)}})
	// The borrower had 100 of its own and 500 idle slots, and must not get slower.
	advice := advise(t, p)
	expectSizes(t, advice.Cheapest, scenario.Size{Baseline: 0, Max: 100}, scenario.Size{Baseline: 0, Max: 600})
	// A lower maximum saves the lender nothing, so it keeps its own.
	expectSizes(t, advice.Chosen, scenario.Size{Baseline: 0, Max: 1000}, scenario.Size{Baseline: 0, Max: 600})
}

func TestNoProjectIsTheVictim(t *testing.T) {
	steady, wide := during(0, 24, 50), during(0, 1, 1000)
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 2000}, false, [][]float64{steady, steady, wide}})
	// At 600 the pool would lose one hour in 49. The wide project keeps its 10% only with 950 slots of its own.
	expect(t, "the maximum", float64(advise(t, p).Chosen.Scenario.Total().Max), 1050)

	p.ProjectTargets = map[string]Target{"project-2": {SlowdownPercent: new(400.0)}}
	// Its first hour is also a day, with three jobs: 30% of one job's time is 10% of that day's.
	expect(t, "the maximum with its own target", float64(advise(t, p).Chosen.Scenario.Total().Max), 900)
}

func TestNoDayIsTheVictim(t *testing.T) {
	load := during(0, 24, 500)
	load[23] = 1000
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 2000}, false, [][]float64{load}})
	expect(t, "the maximum", float64(advise(t, p).Chosen.Scenario.Total().Max), 950)
	p.Reservations[0].Target.SlowdownPercent = new(20.0)
	expect(t, "the maximum at twice 20%", float64(advise(t, p).Chosen.Scenario.Total().Max), 750)
}

func TestGrowthIsJudgedAgainstTodaysLoad(t *testing.T) {
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 500}, false, [][]float64{during(0, 2, 500)}})
	p.Base.Reservations[0].Growth = 2
	advice := advise(t, p)
	expectSizes(t, advice.Chosen, scenario.Size{Baseline: 0, Max: 500})
	if len(advice.Unmet) != 1 {
		t.Errorf("twice the load at the same size keeps the rules: %+v", advice)
	}
	expectSizes(t, must(p.Needed(t.Context(), advice.Chosen)), scenario.Size{Baseline: 0, Max: 1000})
}

func TestACutMustPassEachContingency(t *testing.T) {
	p := problemOf(0, team{scenario.Size{Baseline: 500, Max: 2000}, false, [][]float64{during(0, 2, 1000)}})
	p.Contingencies = []scenario.Contingency{{Edit: func(s scenario.Scenario) scenario.Scenario { return s.Grown(1.3) }}}
	expectSizes(t, advise(t, p).Cheapest, scenario.Size{Baseline: 0, Max: 1250})
}

func TestALargePoolIsSizedInFewReplays(t *testing.T) {
	p := problemOf(0,
		team{scenario.Size{Baseline: 300, Max: 4000}, true, [][]float64{during(0, 6, 1500)}},
		team{scenario.Size{Baseline: 200, Max: 3000}, true, [][]float64{during(8, 18, 700)}},
		team{scenario.Size{Baseline: 0, Max: 2000}, false, [][]float64{during(9, 17, 300)}})
	evaluator, _ := p.Simulator.Evaluator.(*hourlyDemand)
	evaluator.effort = polishEffort
	advise(t, p)
	if evaluator.runs.Load() > 70 {
		t.Errorf("it took %d trials", evaluator.runs.Load())
	}
}

func TestASearchStopsWhenItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 500}, false, [][]float64{during(0, 2, 100)}})
	if _, err := p.Advise(ctx, Plans); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := p.Best(ctx, p.Base.Sizes(), Levers{FluidScaling: true}, anyWorkload); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestABracketFindsTheSmallestSizeThatPasses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		most := capacity.Step * (1 + random.Int64N(400))
		least, needed := capacity.Step*(1+random.Int64N(most/capacity.Step)), capacity.Step*(1+random.Int64N(450))
		b, steepness := newBracket(least, most, capacity.Step*random.Int64N(400)), 0.2+3*random.Float64()
		for probes := 0; !b.done(); probes++ {
			if probes > 25 {
				t.Fatalf("no answer for %d from %d to %d", needed, least, most)
			}
			// Half of the curves are far from a power of the size.
			ratio := math.Pow(float64(needed)/float64(b.probe), steepness)
			if needed%(2*capacity.Step) == 0 {
				ratio = 1 + (ratio-1)*(ratio-1)*(ratio-1)
			}
			b.record(b.probe < needed, ratio)
		}
		if want := min(max(needed, least), most); b.probe != want {
			t.Fatalf("got %d, want %d", b.probe, want)
		}
	}
}

// randomPool has uncommitted baselines, borrowers, and maximums so low that every setting can be tried.
func randomPool(seed uint64, reservations int) *Problem {
	random, steps := rand.New(rand.NewPCG(seed, 0)), []int64{0, 12, 7, 4, 3, 2}[reservations]
	var teams []team
	for range reservations {
		slots, busy := make([]float64, 8), 0.2+0.7*random.Float64()
		for hour := range slots {
			if random.Float64() < busy {
				slots[hour] = float64(steps) * capacity.Step * math.Pow(random.Float64(), 2)
			}
		}
		size := scenario.Size{Max: capacity.Step * (1 + random.Int64N(steps))}
		size.Baseline = capacity.Step * random.Int64N(1+size.Max/capacity.Step)
		teams = append(teams, team{size, random.IntN(3) > 0, [][]float64{slots}})
	}
	p := problemOf(capacity.Step*max(0, random.Int64N(6)-3), teams...)
	for i := range p.Reservations {
		p.Reservations[i].Bounds.Ceiling = capacity.Step * (steps + 1)
	}
	return p
}

// everySize tries each baseline and maximum of the reservations from one on.
func everySize(sizes []scenario.Size, from int, bounds []Bounds, try func()) {
	if from == len(sizes) {
		try()
		return
	}
	size := &sizes[from]
	for size.Max = capacity.Step; size.Max <= bounds[from].Ceiling; size.Max += capacity.Step {
		for size.Baseline = 0; size.Baseline <= size.Max; size.Baseline += capacity.Step {
			everySize(sizes, from+1, bounds, try)
		}
	}
}

func TestTheSearchIsWithinTwoPercentOfExhaustiveSearch(t *testing.T) {
	for seed := range uint64(40) {
		p := randomPool(seed, []int{1, 2, 2, 3, 3, 2, 3, 4, 3, 5}[seed%10])
		all, sizes := must(p.adviser(t.Context())).rules, p.Base.Sizes()
		least := map[history.Plan]float64{
			history.NoPlan:    math.Inf(1),
			history.Annual:    math.Inf(1),
			history.ThreeYear: math.Inf(1),
		}
		at := map[history.Plan][]scenario.Size{}
		rates := p.Simulator.Tariff.Prices.Enterprise
		everySize(sizes, 0, p.bounds(), func() {
			trial := must(p.Simulator.Try(t.Context(), p.Base.Resized(sizes)))
			for plan, cheapest := range least {
				cost := trial.Bill.Total() - trial.Bill.Baseline*(1-rates.Of(plan)/rates.PayAsYouGo)
				if cost < cheapest && len(all.broken(trial.Outcome, p.Free())) == 0 {
					least[plan], at[plan] = cost, slices.Clone(sizes)
				}
			}
		})
		advice := advise(t, p)
		for plan, cheapest := range least {
			got := advice.Cheapest
			if purchase := advice.Purchases[plan]; purchase != nil {
				got = purchase
			}
			if got.Bill.Total() > 1.02*cheapest || len(all.broken(got.Outcome, p.Free())) > 0 {
				t.Errorf("seed %d, %s: %v costs %.0f, and exhaustive search finds %v for %.0f",
					seed, plan, got.Scenario.Sizes(), got.Bill.Total(), at[plan], cheapest)
			}
			discount := pricing.Monthly(float64(got.Purchase), rates.PayAsYouGo-rates.Of(plan))
			if advice.Cheapest.Bill.Total()-got.Bill.Total() > discount+0.01 {
				t.Errorf("seed %d: %s beats buying nothing by more than its discount of %.0f", seed, plan, discount)
			}
		}
	}
}
