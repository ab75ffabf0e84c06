package replay

import (
	"reflect"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// withoutSpareCores holds all the cores but one.
func withoutSpareCores(do func()) {
	for range cap(cores) - 1 {
		cores <- struct{}{}
		defer func() { <-cores }()
	}
	do()
}

func TestLegsChangeNothingWhoeverRunsThem(t *testing.T) {
	cuts := 0
	eachRandomPool(t, func(t *testing.T, in Input, real capacity.Pool) {
		period := in.Request.Window.Period
		for _, p := range replayerOf(t, in).central.partsOf(Scenario{Pool: resized(real, 400)}) {
			p.lanes[slices.IndexFunc(p.lanes, func(l *lane) bool { return l != nil })].effort = maxLegs * legEffort
			cuts += len((&trip{part: p, period: period, parkFrom: crowdedProject}).cut(6)) - 1
			run := func(legs int) []summary {
				results, err := p.run(t.Context(), period, crowdedProject, legs)
				if err != nil {
					t.Fatal(err)
				}
				return summarize(results)
			}
			whole, shared := run(1), run(6)
			withoutSpareCores(func() {
				if alone := run(6); !reflect.DeepEqual(alone, shared) {
					t.Errorf("one core gave %+v, and several %+v", alone, shared)
				}
			})
			for k, want := range whole {
				got := shared[k]
				if !near(got.times.Total, want.times.Total, 1e-7) || !near(got.times.Doubt, want.times.Doubt, 1e-5) ||
					got.autoscale.SlotSecondsAbove(0) != want.autoscale.SlotSecondsAbove(0) {
					t.Errorf("legs gave %+v, want %+v", got, want)
				}
			}
		}
	})
	if cuts < 50 {
		t.Errorf("only %d cuts were tested", cuts)
	}
}
