package replay

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// meterState is what some meters carry from one hour into the next. Equal ones bill the same from then on.
type meterState struct {
	autoscaled, served capacity.Hold
	heldBack           [3]int64 // by the peakFinder
}

func (m *meters) stateAt(second int64) meterState {
	state := meterState{autoscaled: m.autoscaled.HoldAt(second), served: m.served.HoldAt(second)}
	if p := &m.peakFinder; p.holdsBack() {
		state.heldBack = [...]int64{p.before, p.served, p.autoscaled}
	}
	return state
}

// restart forgets what was billed before an hour of the window.
func (m *meters) restart(window history.Window, hour int) {
	for _, meter := range []*hourlyMeter{&m.autoscaled, &m.served} {
		meter.Forget(window.Start + int64(hour))
		meter.bills = bothBills{}
	}
}

// includeBills adds what other meters billed up to the hour at which these were restarted.
func (m *meters) includeBills(earlier *meters) {
	m.autoscaled.include(&earlier.autoscaled)
	m.served.include(&earlier.served)
}

func (b *hourlyMeter) include(earlier *hourlyMeter) {
	b.Include(&earlier.Meter)
	for i := range b.bills {
		b.bills[i].hours = append(earlier.bills[i].hours, b.bills[i].hours...)
		b.bills[i].levels.AddAll(earlier.bills[i].levels)
	}
}
