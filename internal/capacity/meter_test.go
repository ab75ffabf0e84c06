package capacity

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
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
		"a tenth of a slot takes fifty": {
			demand: map[int64]float64{0: 0.095}, want: slices.Concat(held(50, 60), held(0, 1)),
		},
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

func epochFrom(start int64, fluid bool) Epoch {
	return Epoch{Period: history.Period{Start: start}, Pool: Pool{Reservations: []history.Settings{{Fluid: fluid}}}}
}

func TestAMeterFollowsFluidScalingFromEpochToEpoch(t *testing.T) {
	meter := NewMeter([]Epoch{epochFrom(0, false), epochFrom(120, true), epochFrom(200, true), epochFrom(300, false)}, 0)
	for _, second := range []int64{0, 100, 250, 400} {
		meter.Observe(second, 1, 50)
	}
	// The second hold is cut short at 120, and the third observation has none.
	if got, want := meter.Close().SlotSecondsAbove(0), 50.0*(60+20+1+60); got != want {
		t.Errorf("got %v slot-seconds, want %v", got, want)
	}
}

func TestSecondsObservedTogetherAreBilledAsSingleOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fluid, switchAt := rapid.Bool().Draw(t, "fluid"), rapid.Int64Range(1, 600).Draw(t, "switch")
		epochs := []Epoch{epochFrom(0, fluid), epochFrom(switchAt, !fluid)}
		together, single, alwaysFluid := NewMeter(epochs, 0), NewMeter(epochs, 0), Meter{Fluid: true}
		var start int64
		for range rapid.IntRange(1, 8).Draw(t, "stretches") {
			start += rapid.Int64Range(0, 70).Draw(t, "gap")
			slotMs := rapid.SliceOfN(rapid.Int64Range(0, 4000), 0, 90).Draw(t, "tenths of slots")
			for k := range slotMs {
				slotMs[k] *= 100
				single.Observe(start+int64(k), 1, float64(slotMs[k])/1000)
				alwaysFluid.Observe(start+int64(k), 1, float64(slotMs[k])/1000)
			}
			together.ObserveEach(start, slotMs)
			start += int64(len(slotMs))
		}
		above := float64(Step * rapid.IntRange(0, 4).Draw(t, "steps"))
		if got, want := together.Close().SlotSecondsAbove(above), single.Close().SlotSecondsAbove(above); got != want {
			t.Errorf("billed %v slot-seconds, want %v", got, want)
		}
		if got, want := together.Needed().SlotSecondsAbove(above), alwaysFluid.Close().SlotSecondsAbove(above); got != want {
			t.Errorf("needed %v slot-seconds, but fluid scaling bills %v", got, want)
		}
	})
}
