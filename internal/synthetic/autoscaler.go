package synthetic

import (
	"cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	autoscaleStep = 50
	holdSeconds   = 60
)

// autoscaler gives a reservation the slots that it is short of, and bills each second for what that needed.
type autoscaler struct {
	service   *Service
	fluid     bool
	second    int64 // the one being measured
	given     int64 // the most in that second
	inUse     int64 // at this tick
	slotTicks int64 // used in that second
	level     int64 // billed in the second before
	heldUntil int64
	dueTick   int64   // when the slots that were asked for arrive; zero if none were
	start     int64   // of the first minute
	billed    []int64 // slot-seconds by minute
}

// configure applies new settings from a second on.
func (a *autoscaler) configure(second int64, settings history.Settings) {
	a.billUntil(second)
	a.fluid, a.level = settings.Fluid, min(a.level, settings.MaxSlots-settings.Baseline)
	if a.fluid {
		a.heldUntil = 0
	}
}

func inSteps(slots int64) int64 { return history.CeilTo(slots, autoscaleStep) }

// scale returns the slots that a shortfall gets, and the tick at which more arrive.
func (a *autoscaler) scale(tick, short, limit int64) (slots, until int64) {
	a.billUntil(tick / ticksPerSecond)
	slots, until = min(limit, inSteps(max(0, short))), never
	held, due := max(a.level, a.given), cmp.Or(a.dueTick, tick+ticksOf(a.service.ScaleUpSeconds))
	a.dueTick = 0
	if slots > held && tick < due {
		slots, until, a.dueTick = held, due, due
	}
	a.given, a.inUse = max(a.given, slots), min(slots, max(0, short))
	return slots, until
}

// use counts some ticks of what was last scaled to.
func (a *autoscaler) use(ticks int64) { a.slotTicks += ticks * a.inUse }

func (a *autoscaler) billUntil(second int64) {
	for ; a.second < second && a.given+a.level > 0; a.second, a.given, a.slotTicks = a.second+1, 0, 0 {
		needed := a.given
		if a.service.BillsAverages {
			needed = min(needed, inSteps((a.slotTicks+ticksPerSecond-1)/ticksPerSecond))
		}
		if needed > a.level && !a.fluid {
			a.level, a.heldUntil = needed, a.second+holdSeconds
		} else if a.second >= a.heldUntil {
			a.level = needed
		}
		if a.level == 0 {
			continue
		}
		minute := int((a.second - a.start) / history.Minute)
		for len(a.billed) <= minute {
			a.billed = append(a.billed, 0)
		}
		a.billed[minute] += a.level
	}
	a.second = max(a.second, second)
}

// minutes closes the bill, and returns every minute in which the reservation
// existed, up to the end given or the last charge.
func (a *autoscaler) minutes(r *history.Reservation, end int64) []history.BilledMinute {
	a.billUntil(never)
	count := max(len(a.billed), int((end-a.start+history.Minute-1)/history.Minute))
	minutes := make([]history.BilledMinute, 0, count)
	for i := range count {
		minute := history.BilledMinute{Start: a.start + int64(i)*history.Minute, Exact: true}
		if i < len(a.billed) {
			minute.SlotSeconds = a.billed[i]
		}
		if _, exists := r.At(minute.Start); exists || minute.SlotSeconds > 0 {
			minutes = append(minutes, minute)
		}
	}
	return minutes
}
