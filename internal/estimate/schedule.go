package estimate

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

const (
	// scheduledRepeats is how often the same resize must recur, at the same time of day, to be a schedule's.
	scheduledRepeats = 3
	// scheduleSlack allows for daylight saving time, and for a late scheduler.
	scheduleSlack = 70 * history.Minute
	// scheduleLapse is how long before the window's end a weekly schedule last acts.
	scheduleLapse = 8 * history.Day
)

// resize is a change of size.
type resize struct {
	at       int64
	from, to scenario.Size
}

// resizes returns the changes of size in the window, in order.
func (r *reservation) resizes() (resizes []resize) {
	for i := 1; i < len(r.Changes); i++ {
		before, after := r.Changes[i-1], r.Changes[i]
		change := resize{after.At, scenario.SizeOf(before.Settings), scenario.SizeOf(after.Settings)}
		if r.data.window().Period.Contains(after.At) && change.from != change.to && !before.Deleted && !after.Deleted {
			resizes = append(resizes, change)
		}
	}
	return resizes
}

// schedule returns the settings that stand for a reservation that is resized on a timer: its lowest
// baseline, which neighbors can count on, and its highest maximum, which its jobs had when they needed it.
func (r *reservation) schedule() (_ history.Settings, scheduled bool) {
	resizes := r.resizes()
	if r.Live == nil || !hasSchedule(resizes, r.data.window().End) {
		return history.Settings{}, false
	}
	settings := *r.Live
	settings.Baseline, settings.MaxSlots = math.MaxInt64, 0
	for _, change := range resizes {
		settings.Baseline = min(settings.Baseline, change.from.Baseline, change.to.Baseline)
		settings.MaxSlots = max(settings.MaxSlots, change.from.Max, change.to.Max)
	}
	return settings, true
}

// hasSchedule reports whether recent resizes recur in both directions, each at a time of day of its own.
// Applying a recommendation every morning also moves a size up and down, but always at the same time.
func hasSchedule(resizes []resize, end int64) bool {
	sameTimeOfDay := func(a, b resize) bool {
		apart := (a.at - b.at + history.RetentionDays*history.Day) % history.Day
		return min(apart, history.Day-apart) <= scheduleSlack
	}
	recurs := func(recent resize) bool {
		days := map[int64]bool{}
		for _, other := range resizes {
			if other.from == recent.from && other.to == recent.to && sameTimeOfDay(other, recent) {
				days[(other.at-recent.at+history.RetentionDays*history.Day+history.Day/2)/history.Day] = true
			}
		}
		return len(days) >= scheduledRepeats
	}
	recent := where(resizes, func(change resize) bool { return change.at >= end-scheduleLapse })
	recurring := where(recent[max(0, len(recent)-100):], recurs)
	return slices.ContainsFunc(recurring, func(a resize) bool {
		return slices.ContainsFunc(recurring, func(b resize) bool {
			return a.to != b.to && (!sameTimeOfDay(a, b) || onSameWeekday(a, resizes) && onSameWeekday(b, resizes))
		})
	})
}

// onSameWeekday reports whether a resize recurs only on its own day of the week, as for a weekend.
func onSameWeekday(change resize, resizes []resize) bool {
	return !slices.ContainsFunc(resizes, func(other resize) bool {
		days := int64(math.Round(float64(other.at-change.at) / history.Day))
		return other.from == change.from && other.to == change.to && days%7 != 0
	})
}

func (r *reservation) scheduleFindings() []finding.Finding {
	settings, scheduled := r.schedule()
	if !scheduled {
		return nil
	}
	lowest := settings.MaxSlots
	for _, change := range r.resizes() {
		lowest = min(lowest, change.to.Max)
	}
	return []finding.Finding{finding.ResizedOnSchedule(r.Name, lowest, settings.MaxSlots)}
}

// timer is schedule, unless the user has accepted the finding about it and so asks for one fixed size.
func (r *reservation) timer(scope Scope) (_ history.Settings, scheduled bool) {
	if scope.accepts(finding.ResizedOnScheduleCode) {
		return history.Settings{}, false
	}
	return r.schedule()
}
