package estimate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// randomPool has two or three reservations that may lend and borrow, and a day of jobs.
func randomPool(random *rand.Rand) synthetic.Spec {
	spec := synthetic.Spec{Seed: random.Uint64()}
	spec.Period = history.Period{Start: sketch.Start, End: sketch.Start + history.Day}
	for _, name := range []string{"etl", "bi", "dev"}[:2+random.IntN(2)] {
		settings := history.Settings{Baseline: oneOf[int64](random, 0, 100, 300), IgnoreIdle: random.IntN(4) == 0}
		settings.MaxSlots = settings.Baseline + oneOf[int64](random, 100, 400, 1000)
		spec.Reservations = append(spec.Reservations, synthetic.Fixed(name, settings))
		parallelism := oneOf(random, 50.0, 200, 600)
		spec.Streams = append(spec.Streams, synthetic.Stream{
			Project: name, Reservation: name, Every: oneOf[int64](random, 900, 1800), At: oneOf[int64](random, 0, 5, 300),
			Burst: 1 + random.IntN(2), SlotSeconds: parallelism * oneOf(random, 3.0, 10), Spread: 0.1, Parallelism: parallelism,
		})
	}
	return spec
}

// aWeekLater returns a pool whose settings are a week older, and in which some advice was applied before its jobs.
func aWeekLater(spec synthetic.Spec, advice *result.Recommendation) synthetic.Spec {
	for i := range spec.Reservations {
		r := &spec.Reservations[i]
		for k := range r.Changes {
			r.Changes[k].At -= sketch.Week
		}
		applied, size := *r.Live, advice.Reservations[r.Name]
		applied.Baseline, applied.MaxSlots = size.BaselineSlots, size.MaxSlots
		r.Changes, r.Live = append(r.Changes, history.Change{At: sketch.Start - history.Day, Settings: applied}), &applied
	}
	return spec
}

// TestAdviceSettlesInRandomPools applies each answer, runs the same jobs under it, and plans again.
func TestAdviceSettlesInRandomPools(t *testing.T) {
	const weeks, applies = 5, 2
	query := asking(Scope{Edition: history.Enterprise, Days: 1, EndTime: sketch.Start + history.Day}, Limits{})
	query.MinDays, query.Levers = 1, []Lever{}
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			spec := randomPool(rand.New(rand.NewPCG(seed, 1)))
			var bills []float64
			for week := range weeks {
				got := must(New(Config{Source: synthetic.Run(spec)}).Recommendation(t.Context(), query))
				bills = append(bills, *got.CurrentMonthlyCost)
				if has(got.Findings, "jobs_missing") || got.Changed && week >= applies {
					t.Errorf("week %d: %s from %v. %s %v", week, got.Status, got.Current, got.Reason, got.Findings)
				}
				if !got.Changed {
					break
				}
				spec = aWeekLater(spec, got)
			}
			if slices.Max(bills) > bills[0] {
				t.Errorf("the bills are %.0f", bills)
			}
		})
	}
}
