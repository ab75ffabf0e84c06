package usage

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Stream is the jobs that ran in one place, with their totals.
type Stream struct {
	history.Stream
	*history.StreamTotals
}

// Streams are some of a window's jobs, in a fixed order.
type Streams []Stream

// Where returns the streams that pass a test.
func (all Streams) Where(wanted func(Stream) bool) Streams {
	return slices.DeleteFunc(slices.Clone(all), func(s Stream) bool { return !wanted(s) })
}

// In returns the streams of a reservation, or of history.OnDemand.
func (all Streams) In(reservation string) Streams {
	return all.Where(func(s Stream) bool { return s.Reservation == reservation })
}

// Has reports whether a stream is one of them.
func (all Streams) Has(stream history.Stream) bool {
	return slices.ContainsFunc(all, func(s Stream) bool { return s.Stream == stream })
}

// Reservations returns the places in which they ran.
func (all Streams) Reservations() (names []string) {
	for _, s := range all {
		names = append(names, s.Reservation)
	}
	return slices.Compact(names)
}

// Load returns their usage in each second of their window's period.
func (all Streams) Load(period history.Period) *history.Series {
	var loads []*history.Series
	for _, s := range all {
		loads = append(loads, s.Load)
	}
	return history.Sum(period, loads...)
}

// Projects sums them by project.
func (all Streams) Projects() map[string]history.ProjectTotals {
	byID := map[string]history.ProjectTotals{}
	for _, s := range all {
		for id, project := range s.Projects {
			byID[id] = byID[id].Plus(*project)
		}
	}
	return byID
}

// Work sums them.
func (all Streams) Work() (sum history.ProjectTotals) {
	for _, s := range all {
		for _, project := range s.Projects {
			sum = sum.Plus(*project)
		}
	}
	return sum
}

// Percent returns how much of their slot time one of their figures makes up.
func (all Streams) Percent(slotMs func(Stream) int64) float64 {
	var part int64
	for _, s := range all {
		part += slotMs(s)
	}
	return Percent(float64(part), float64(all.Work().SlotMs))
}

// Finished counts their finished jobs by duration.
func (all Streams) Finished() (durations history.Durations) {
	for _, s := range all {
		durations.AddAll(s.Durations)
	}
	return durations
}

// RanSince reports whether they had usage from some time until their window's end.
func (all Streams) RanSince(since int64, window history.Window) bool {
	for second := since; second < window.End; second += history.Minute {
		if slices.ContainsFunc(all, func(s Stream) bool { return s.Load.MinuteAt(second) != nil }) {
			return true
		}
	}
	return false
}

// Percent returns a part of a whole, which is zero of nothing.
func Percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}
