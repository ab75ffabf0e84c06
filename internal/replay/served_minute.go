package replay

import (
	"math/bits"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// servedMinute is the slot-milliseconds that a reservation is served in each second of a minute.
type servedMinute struct {
	all, autoscaled [history.Minute]int64
	seconds         secondSet // those that may have any
}

// secondSet is some seconds of a minute, a bit for each.
type secondSet uint64

const wholeMinute = secondSet(1<<history.Minute - 1)

func (set secondSet) has(second int) bool { return set>>(uint(second)%history.Minute)&1 != 0 }

// span returns its first second, and the one after its last.
func (set secondSet) span() (from, to int) {
	to = bits.Len64(uint64(set))
	return min(to, bits.TrailingZeros64(uint64(set))), to
}

// secondsAbove returns those in which some work exceeds an amount.
func secondsAbove[Work uint32 | int64](minute *[history.Minute]Work, amount int64) (set secondSet) {
	for _, work := range minute {
		set = set>>1 | secondSet(oneIf(int64(work) > amount))<<(history.Minute-1)
	}
	return set
}

// note takes one second.
func (m *servedMinute) note(second uint, c *capacity.Claim) {
	m.all[second], m.autoscaled[second] = slotMsOf(min(c.Demand, c.Open)), slotMsOf(c.Autoscaled)
	m.seconds |= 1 << second
}

// noteAllServed takes some seconds in which all demand is served, some slots of it without autoscaling.
func (m *servedMinute) noteAllServed(demand *[history.Minute]uint32, seconds secondSet, perSlot, standing float64) {
	unbilled, slotsPerWork := slotMsOf(standing), 1/perSlot
	for k, to := seconds.span(); k < to; k++ {
		served := slotMsOf(float64(demand[k]) * slotsPerWork)
		m.all[k], m.autoscaled[k] = served, max(0, served-unbilled)
	}
	m.seconds |= seconds
}

// observeAutoscaled bills its autoscaled slots.
func (m *servedMinute) observeAutoscaled(meter *capacity.Meter, start int64) {
	from, to := m.seconds.span()
	if slices.ContainsFunc(m.autoscaled[from:to], func(slotMs int64) bool { return slotMs > 0 }) {
		meter.ObserveEach(start+int64(from), m.autoscaled[from:to])
	}
}

func (m *servedMinute) clear() {
	from, to := m.seconds.span()
	clear(m.all[from:to])
	clear(m.autoscaled[from:to])
	m.seconds = 0
}
