package scenario

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

const (
	// scheduledRepeats is how often the same resize must recur, at the same time of day, to be a schedule's.
	scheduledRepeats = 3
	// scheduleSlack allows for daylight saving time, and for a late scheduler.
	scheduleSlack = 70 * history.Minute
	// scheduleLapse is how long before the window's end a weekly schedule last acts.
	scheduleLapse = 8 * history.Day
	// shortLife is the longest that a temporary reservation exists at a time: a weekend, and a little.
	shortLife = 3 * history.Day
)

// ScheduleOf returns the sizes of a reservation that a timer resizes, or creates and deletes, and nil for any other.
func ScheduleOf(location *usage.Location, r *usage.Reservation) *Schedule {
	period := location.Window().Period
	timed := r.Live != nil && recurs(ResizesOf(r.Reservation, period), period.End)
	if !timed && !IsTemporary(location.Inventory, r.Reservation, period) {
		return nil
	}
	schedule := &Schedule{}
	for _, epoch := range r.Pool.Epochs {
		schedule.Resizes = append(schedule.Resizes, Resize{epoch.Start, SizeOf(epoch.Reservations[r.Index])})
	}
	schedule.Resizes = slices.CompactFunc(schedule.Resizes, func(a, b Resize) bool { return a.Size == b.Size })
	return schedule
}

// life is a time from a reservation's creation to its deletion, or to a period's end.
type life struct {
	history.Period
	size  Size
	ended bool
}

// livesOf returns those that end in a period or after it.
func livesOf(r *history.Reservation, period history.Period) (lives []life) {
	for i, change := range r.Changes {
		switch {
		case change.Deleted && len(lives) > 0:
			lives[len(lives)-1].End, lives[len(lives)-1].ended = change.At, true
		case !change.Deleted && (i == 0 || r.Changes[i-1].Deleted):
			lives = append(lives, life{Period: history.Period{Start: change.At, End: period.End}, size: SizeOf(change.Settings)})
		}
	}
	if len(lives) > 0 && r.Created != 0 {
		lives[0].Start = min(lives[0].Start, r.Created)
	}
	return slices.DeleteFunc(lives, func(l life) bool { return l.End <= period.Start })
}

// IsTemporary reports whether a reservation is created for a short time again and again. The job
// that does so may give it a new name each time, so others of the same size count as its earlier lives.
func IsTemporary(inventory *history.Inventory, r *history.Reservation, period history.Period) bool {
	own := livesOf(r, period)
	if len(own) == 0 || slices.ContainsFunc(own, func(l life) bool { return l.Seconds() > shortLife }) {
		return false
	}
	var ended, longest, latestEnd int64
	latest := own[len(own)-1]
	for i := range inventory.Reservations {
		other := &inventory.Reservations[i]
		for _, l := range livesOf(other, period) {
			if l.ended && l.Seconds() <= shortLife && (other.Name == r.Name || l.size == latest.size) {
				ended, longest, latestEnd = ended+1, max(longest, l.Seconds()), max(latestEnd, l.End)
			}
		}
	}
	return ended >= scheduledRepeats-1 && latest.Seconds() <= longest+scheduleSlack && latestEnd > period.End-scheduleLapse
}

// Resizing is a change of size.
type Resizing struct {
	At       int64
	From, To Size
}

// ResizesOf returns a reservation's changes of size in a period, in order.
func ResizesOf(r *history.Reservation, period history.Period) (resizes []Resizing) {
	for i := 1; i < len(r.Changes); i++ {
		before, after := r.Changes[i-1], r.Changes[i]
		change := Resizing{after.At, SizeOf(before.Settings), SizeOf(after.Settings)}
		if period.Contains(after.At) && change.From != change.To && !before.Deleted && !after.Deleted {
			resizes = append(resizes, change)
		}
	}
	return resizes
}

// recurs reports whether recent resizes recur in both directions, each at a time of day of its own.
// Applying a recommendation every morning also moves a size up and down, but always at the same time.
func recurs(resizes []Resizing, end int64) bool {
	const mostCompared = 100
	var recurring []Resizing
	for _, recent := range resizes[max(0, len(resizes)-mostCompared):] {
		days := map[int64]bool{}
		for _, other := range resizes {
			if other.From == recent.From && other.To == recent.To && sameTimeOfDay(other, recent) {
				days[daysApart(other, recent)] = true
			}
		}
		if recent.At >= end-scheduleLapse && len(days) >= scheduledRepeats {
			recurring = append(recurring, recent)
		}
	}
	// A resize for the weekend recurs only on its own day of the week.
	weekly := func(change Resizing) bool {
		return !slices.ContainsFunc(resizes, func(other Resizing) bool {
			return other.From == change.From && other.To == change.To && daysApart(other, change)%7 != 0
		})
	}
	return slices.ContainsFunc(recurring, func(a Resizing) bool {
		return slices.ContainsFunc(recurring, func(b Resizing) bool {
			return a.To != b.To && (!sameTimeOfDay(a, b) || weekly(a) && weekly(b))
		})
	})
}

func daysApart(a, b Resizing) int64 { return int64(math.Round(float64(a.At-b.At) / history.Day)) }

func sameTimeOfDay(a, b Resizing) bool {
	apart := a.At - b.At - daysApart(a, b)*history.Day
	return max(apart, -apart) <= scheduleSlack
}
