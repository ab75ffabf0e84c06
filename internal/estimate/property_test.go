package estimate

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

const randomDays = 2

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomLocation has up to three reservations in any state, and a project that may run in several places.
func randomLocation(random *rand.Rand) *sketch.History {
	h := sketch.New(randomDays * history.Day)
	run := func(in string, slots float64) {
		h.Run(sketch.Jobs{
			In: in, Project: oneOf(random, in+"-one", in+"-two", "shared"), At: oneOf[int64](random, 0, 30, 1800),
			Every: 4 * history.Hour, Seconds: oneOf[int64](random, 3, 20, 120), Slots: slots * oneOf(random, 0.02, 0.1, 0.3),
			Bytes: oneOf[int64](random, 1<<20, 1<<30, 1<<42),
		})
	}
	for _, name := range []string{"etl", "bi", "dev"}[:1+random.IntN(3)] {
		settings := history.Settings{
			Baseline: oneOf[int64](random, 0, 100, 500),
			Mode:     oneOf(random, history.NoScalingMode, history.NoScalingMode, history.AutoscaleOnly, history.AllSlots),
		}
		settings.MaxSlots = settings.Baseline + oneOf[int64](random, 100, 400, 1000)
		settings.IgnoreIdle = settings.Mode == history.AutoscaleOnly || settings.Mode == "" && random.IntN(2) == 0
		h.Reserve(name, settings)
		for range 1 + random.IntN(3) {
			run(name, float64(settings.MaxSlots))
		}
		if name != "etl" && random.IntN(6) == 0 {
			h.Delete(name, randomDays*history.Day)
		}
	}
	run(history.OnDemand, 2000)
	if random.IntN(3) == 0 {
		h.Commit("annual", oneOf[int64](random, 100, 600), -30*history.Day)
	}
	return h
}

func forRandomLocations(t *testing.T, check func(*testing.T, *sketch.History, RecommendationQuery)) {
	t.Helper()
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			query := asking(oneOf(random, etl, enterprise, enterprise, onDemand), Limits{})
			query.Days, query.MinDays, query.Levers = randomDays, 1, oneOf(random, nil, Levers)
			check(t, randomLocation(random), query)
		})
	}
}

func expectBestAtItsPrice(t *testing.T, h *sketch.History, query RecommendationQuery) {
	t.Helper()
	got := recommend(t, h, query)
	model, err := modelOver(t, h, randomDays, got.Best.Proposal)
	if err != nil {
		t.Fatalf("%v, after %+v", err, got.Opportunities)
	}
	expect(t, "the cost before", *model.Before.MonthlyCost, got.Best.CurrentMonthlyCost)
	expect(t, "the cost after", *model.After.MonthlyCost, got.Best.MonthlyCost)
	cost := got.Best.MonthlyCost
	for _, step := range got.Opportunities {
		cost += step.MonthlySavings
	}
	expect(t, "the best cost with each step's savings", cost, got.Best.CurrentMonthlyCost)
}

func TestTheModelAcceptsTheBestProposalAtItsPrice(t *testing.T) {
	forRandomLocations(t, expectBestAtItsPrice)
}

func TestTheModelAcceptsTheBestProposalForAProjectInSeveralPlaces(t *testing.T) {
	forRandomLocations(t, func(t *testing.T, h *sketch.History, query RecommendationQuery) {
		for _, in := range []string{"etl", history.OnDemand} {
			h.Run(atHalfPast(in, "shared", 2))
		}
		query.Scope = Scope{Reservation: "etl", Projects: []string{"shared"}, Days: randomDays}
		expectBestAtItsPrice(t, h, query)
	})
}

func TestThePlanAfterAnApplyIsEmptyInAnyLocation(t *testing.T) {
	forRandomLocations(t, func(t *testing.T, h *sketch.History, query RecommendationQuery) {
		query.Scope, query.Levers = Scope{Edition: history.Enterprise, Days: randomDays}, []Lever{}
		for name, advice := range recommend(t, h, query).Reservations {
			settings := *h.Inventory().Reservation(name).Live
			settings.Baseline, settings.MaxSlots = advice.BaselineSlots, advice.MaxSlots
			h.Change(name, randomDays*history.Day+history.Hour, settings)
		}
		if again := recommend(t, h, query); again.Status == result.Resize {
			t.Errorf("%v became %v", again.Current, again.Reservations)
		}
	})
}

func TestACeilingHoldsAboveALiveSizeThatIsNoWholeStep(t *testing.T) {
	h := week(sketch.Alone(120, 120)).Run(hourly("etl", 120))
	if got := recommend(t, h, asking(etl, Limits{MaxSlotsCeiling: new(int64(130))})); got.MaxSlots > 130 {
		t.Errorf("got %d slots", got.MaxSlots)
	}
}
