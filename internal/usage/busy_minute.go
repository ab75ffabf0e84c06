package usage

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Demand is the load on one reservation.
type Demand struct {
	Load   *history.Series
	Growth float64 // multiplies the load
}

func (d Demand) slots(slotMs uint32) float64 { return float64(slotMs) * d.Growth / 1000 }

// BusyMinute is one minute of the demands on a pool, without the reservations that are idle in it.
type BusyMinute struct {
	busy   []busyReservation
	claims capacity.Claims
}

type busyReservation struct {
	Demand
	index  int
	slotMs *[history.Minute]uint32
}

func (r busyReservation) peakSlots() float64 { return r.slots(slices.Max(r.slotMs[:])) }

// Load turns to the minute that starts at a second.
func (m *BusyMinute) Load(start int64, demands []Demand) {
	m.busy, m.claims = m.busy[:0], slices.Grow(m.claims[:0], len(demands))
	for i, demand := range demands {
		if slotMs := demand.Load.MinuteAt(start); slotMs != nil {
			m.busy = append(m.busy, busyReservation{demand, i, slotMs})
		}
	}
}

// Explain returns where the slots of one of its seconds came from, until the next call.
func (m *BusyMinute) Explain(sharer *capacity.Sharer, second int64) capacity.Claims {
	m.claims = m.claims[:0]
	for _, r := range m.busy {
		if slotMs := r.slotMs[second]; slotMs > 0 {
			m.claims.Add(r.index, r.slots(slotMs), 0)
		}
	}
	if len(m.claims) > 0 {
		sharer.Explain(m.claims)
	}
	return m.claims
}
