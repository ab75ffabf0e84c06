package explain

import (
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// PreviousPeriod returns the time before a location's window that is as long. Where the history has only a part of it,
// whose cost would pass for a smaller bill, it also says why. A source that follows the clock reaches back to earliest.
func PreviousPeriod(location *usage.Location, earliest int64) (period history.Period, uncovered string) {
	window := location.Window()
	period = history.Period{Start: window.Start - window.Period.Seconds(), End: window.Start}
	// The first job may be as late as the usual pauses explain.
	first, mayBeLate := location.Inventory.JobSpan.Start, min(history.Day, longestPause(location).Seconds()+history.Hour)
	switch {
	case location.Source.FollowsClock && period.Start < earliest:
		return period, fmt.Sprintf("BigQuery keeps only %d days of job history", history.RetentionDays)
	case !location.Source.FollowsClock && first-period.Start >= mayBeLate:
		return period, "the history's jobs begin at " + history.Format(first)
	default:
		return period, ""
	}
}

// Gap says why files seem to be missing from a window, if it has a pause that is far longer than any in another.
func Gap(location, other *usage.Location) (reason string) {
	pause := longestPause(location)
	if !location.Source.MayLackJobs || pause.Seconds() < max(history.Day-history.Hour, 2*longestPause(other).Seconds()) {
		return ""
	}
	return fmt.Sprintf("the files have no job from %s to %s (if none ran, accept history_gap)",
		history.Format(pause.Start), history.Format(pause.End))
}

// longestPause returns the longest time in which nothing ran, and nothing is excluded.
func longestPause(location *usage.Location) (longest history.Period) {
	window := location.Window()
	pause := history.Period{Start: window.Start}
	for second := window.Start; second < window.End; second += history.Minute {
		pause.End = second + history.Minute
		ran := func(stream usage.Stream) bool { return stream.Load.MinuteAt(second) != nil }
		if !window.Contains(second) || slices.ContainsFunc(location.Streams, ran) {
			pause.Start = pause.End
		}
		if pause.Seconds() > longest.Seconds() {
			longest = pause
		}
	}
	return longest
}

// Unsized says why a scope's settings cannot vouch for its cost, if they begin a day or more after its jobs.
// They would be taken to have always held, which hides a resize.
func Unsized(s *usage.Scope) (reason string) {
	for _, r := range s.Reservations {
		known := s.Location.Inventory.Reservation(r.Name).Changes[0].At
		if known-usage.FirstSeen(&history.Reservation{}, r.Load, s.Location.Window().Period) >= history.Day &&
			len(r.Streams) > 0 {
			return fmt.Sprintf("the history has no settings of %q from before %s", r.Name, history.Format(known))
		}
	}
	return ""
}
