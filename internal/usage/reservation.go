package usage

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Reservation is one window of a reservation.
type Reservation struct {
	*history.Reservation // with its settings as they took effect, which are not always as they are listed
	Streams              Streams
	Load                 *history.Series
	Billed               []history.BilledMinute
	Pool                 *Pool
	Index                int // in its pool
}

// AboveCapacityPercent is the share of its slot time from which usage beyond a reservation's capacity matters.
const AboveCapacityPercent = 1

// inEffect returns a reservation with its settings as they bear on slots and on the bill.
func inEffect(r history.Reservation, load *history.Series, window history.Period, fluid bool) *history.Reservation {
	r.Edition = EditionOf(r.Edition)
	// Settings reach back only to when the reservation is first seen.
	if seen := FirstSeen(&r, load, window); r.Created == 0 && window.Contains(seen) && seen > window.Start {
		r.Created = seen
	}
	if r.BorrowingUnknown && exceedsMaximum(&r, load) {
		r.BorrowingUnknown = false
	}
	switchedOnInTime := slices.ContainsFunc(r.Changes, func(c history.Change) bool { return c.Fluid })
	r.Amend(math.MinInt64, func(s *history.Settings) {
		s.Fluid = s.Fluid || fluid && !switchedOnInTime
		// Idle slots that a reservation is not known to borrow may not be there for it.
		s.IgnoreIdle = s.IgnoreIdle || r.BorrowingUnknown && s.Mode == history.NoScalingMode
		*s = capacity.InEdition(r.Edition, *s)
		if r.Standby {
			*s = history.Settings{IgnoreIdle: true, Fluid: s.Fluid}
		}
	})
	return &r
}

// exceedsMaximum reports whether so much usage lay above a reservation's maximum that it must borrow idle slots.
func exceedsMaximum(r *history.Reservation, load *history.Series) bool {
	var used, above float64
	for second, slotMs := range load.Busy {
		settings, _ := r.At(second)
		used, above = used+float64(slotMs), above+max(0, float64(slotMs)-1000*float64(settings.MaxSlots))
	}
	return Percent(above, used) >= AboveCapacityPercent
}

// Account says where its slots came from.
func (r *Reservation) Account() *Account { return &r.Pool.Accounts()[r.Index] }

// AtEnd returns the settings at the window's end or, if the reservation did not exist then, the nearest to it.
func (r *Reservation) AtEnd() history.Settings {
	if settings, existed := r.At(r.Pool.Window.End - 1); existed {
		return settings
	}
	return r.Latest()
}

// Latest returns the live settings or, if the reservation has been deleted, its last ones.
func (r *Reservation) Latest() (last history.Settings) {
	if r.Live != nil {
		return *r.Live
	}
	for _, change := range r.Changes {
		if !change.Deleted {
			last = change.Settings
		}
	}
	return last
}

// LifeSeconds returns how much of the window has passed since the reservation is first known to have existed.
func (r *Reservation) LifeSeconds() int64 {
	window := r.Pool.Window
	return window.SecondsOf(history.Period{Start: FirstSeen(r.Reservation, r.Load, window.Period), End: window.End})
}

// Lifetime returns the whole hours of a period in which a reservation may have existed.
func Lifetime(r *history.Reservation, period history.Period) history.Period {
	period.Start = max(period.Start, history.FloorTo(r.Created, history.Hour))
	if last := len(r.Changes) - 1; last >= 0 && r.Changes[last].Deleted {
		period.End = min(period.End, history.CeilTo(r.Changes[last].At, history.Hour))
	}
	return period
}

// FirstSeen returns when a reservation is first known to have existed in a period.
func FirstSeen(r *history.Reservation, load *history.Series, period history.Period) int64 {
	if r.Created != 0 {
		return Lifetime(r, period).Start
	}
	seen := period.End
	for second := range load.Busy {
		seen = second
		break
	}
	if len(r.Changes) > 0 {
		seen = min(seen, r.Changes[0].At)
	}
	return ClipGaps(period, history.Period{Start: seen, End: period.End}).Start
}

// ClipGaps cuts a period to the whole hours of a span, where that takes a day or more off an end.
func ClipGaps(period, span history.Period) history.Period {
	if span.Start-period.Start >= history.Day {
		period.Start = history.FloorTo(span.Start, history.Hour)
	}
	if period.End-span.End >= history.Day {
		period.End = history.CeilTo(span.End, history.Hour)
	}
	return period
}

// WasResized reports whether the reservation has had another maximum than its latest, at some second or since.
func (r *Reservation) WasResized(since int64) bool {
	differs := func(s history.Settings) bool { return s.MaxSlots != r.Latest().MaxSlots }
	earliest, existed := r.At(since)
	return existed && differs(earliest) || slices.ContainsFunc(r.Changes, func(c history.Change) bool {
		return c.At >= since && !c.Deleted && differs(c.Settings)
	})
}
