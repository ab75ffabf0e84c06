package capacity

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// billed returns the slots billed in each second of some demand.
func billed(meter Meter, seconds int64, demand map[int64]float64) (levels []float64) {
	var before float64
	for second := range seconds {
		if slots, busy := demand[second]; busy {
			meter.Observe(second, 1, slots)
		}
		after := meter.BilledBefore(second + 1)
		levels, before = append(levels, after-before), after
	}
	return levels
}

func held(slots float64, seconds int) []float64 { return slices.Repeat([]float64{slots}, seconds) }

func TestAutoscaler(t *testing.T) {
	for name, c := range map[string]struct {
		fluid  bool
		demand map[int64]float64
		want   []float64
	}{
		"a peak is held a minute, then the level follows demand down": {
			demand: map[int64]float64{0: 100, 61: 50}, want: slices.Concat(held(100, 60), held(0, 1), held(50, 1)),
		},
		"after the hold it falls again without a new one": {
			demand: map[int64]float64{0: 100, 60: 100, 61: 50}, want: slices.Concat(held(100, 61), held(50, 1), held(0, 2)),
		},
		"a higher peak restarts the hold for the whole level": {
			demand: map[int64]float64{0: 100, 30: 200}, want: slices.Concat(held(100, 30), held(200, 60), held(0, 2)),
		},
		"an equal peak does not": {
			demand: map[int64]float64{0: 100, 30: 100}, want: slices.Concat(held(100, 60), held(0, 40)),
		},
		"a tenth of a slot takes fifty":  {demand: map[int64]float64{0: 0.095}, want: slices.Concat(held(50, 60), held(0, 1))},
		"it jumps many steps at once":    {demand: map[int64]float64{0: 401}, want: held(450, 60)},
		"fluid scaling keeps only steps": {fluid: true, demand: map[int64]float64{0: 60, 1: 10}, want: []float64{100, 50, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := billed(Meter{Fluid: c.fluid}, int64(len(c.want)), c.demand); !slices.Equal(got, c.want) {
				t.Errorf("billed %v, want %v", got, c.want)
			}
		})
	}
}

func TestOneSeriesPricesEveryBaseline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fluid, baseline := rapid.Bool().Draw(t, "fluid"), float64(Step*rapid.IntRange(0, 8).Draw(t, "steps"))
		whole, above := Meter{Fluid: fluid}, Meter{Fluid: fluid}
		var second int64
		for range rapid.IntRange(1, 60).Draw(t, "seconds") {
			second += rapid.Int64Range(1, 70).Draw(t, "gap")
			slots := float64(rapid.IntRange(0, 500).Draw(t, "slots"))
			whole.Observe(second, 1, slots)
			above.Observe(second, 1, max(0, slots-baseline))
		}
		if got, want := whole.Close().SlotSecondsAbove(baseline), above.Close().SlotSecondsAbove(0); got != want {
			t.Fatalf("%v slot-seconds above %v, but %v when metered with that baseline", got, baseline, want)
		}
	})
}

func TestPausingAtAnySecondChangesNoBill(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		fluid := random.IntN(4) == 0
		whole, pieces := Meter{Fluid: fluid}, Meter{Fluid: fluid}
		var billed Levels
		for second := int64(1); second < 2000; second += 1 + random.Int64N(1<<random.IntN(8)) {
			if random.IntN(3) == 0 {
				levels, hold := pieces.Pause(second)
				billed, pieces = billed.Plus(levels), Meter{Fluid: fluid}
				pieces.Resume(hold)
			}
			if slots := random.Float64() * 300; random.IntN(4) > 0 {
				whole.Observe(second, 1, slots)
				pieces.Observe(second, 1, slots)
			}
		}
		if got, want := billed.Plus(pieces.Close()), whole.Close(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
