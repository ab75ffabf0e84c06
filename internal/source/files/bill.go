package files

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// sighting fills in what depends on the columns that the whole file has.
// In a row of the change log, autoscaled becomes the autoscaler's level.
func (s *settingsRows) sighting(m moment) sighting {
	switch {
	case s.action != ledger.Minute && s.file.has(autoscaleLevel, autoscaleRecord):
		m.autoscaled = int32(max(0, s.level))
	case m.autoscaled == steadyMinute && s.level != null && s.file.has(details, detailLevels):
		m.autoscaled = int32(s.level * history.Minute)
	case s.action != ledger.Minute, m.autoscaled == steadyMinute:
		m.autoscaled = null
	case m.autoscaled != null:
		return sighting{s, m, s.file.lastMinuteMs}
	}
	return sighting{s, m, 0}
}

// billOf returns the minutes with a known bill. The timeline's own sums come first, then the
// levels in the change log, and last period_autoscale_slot_seconds, which is only a lower bound.
func (s *surroundings) billOf(name string, sightings []sighting) (billed []history.BilledMinute) {
	integrated := s.integrateLevels(name, sightings)
	var logged, bound int64 // of the minutes that have both
	var stated []history.BilledMinute
	for k, row := range sightings {
		if row.action != ledger.Minute {
			continue
		}
		minute := history.BilledMinute{
			Start: row.atMs / 1000, SlotSeconds: int64(row.autoscaled), Exact: row.autoscaled != null,
			Borrowed: int64(row.borrowed), Lent: int64(row.lent),
		}
		if !minute.Exact {
			minute.SlotSeconds = int64(row.charged)
		}
		if minute.SlotSeconds == null {
			continue
		}
		stated = append(slices.Grow(stated, len(sightings)-k), minute)
		if i := minuteIndex(integrated, minute.Start); i >= 0 {
			logged, bound = logged+integrated[i].SlotSeconds, bound+minute.SlotSeconds
			if !minute.Exact {
				minute.SlotSeconds, minute.Exact = integrated[i].SlotSeconds, true
			}
			integrated[i] = minute
		} else if integrated != nil {
			billed = append(billed, minute)
		}
	}
	if integrated == nil || float64(logged) < 0.9*float64(bound) { // Such a log lacks some of its steps.
		return stated
	}
	billed = append(billed, integrated...)
	slices.SortFunc(billed, func(a, b history.BilledMinute) int { return cmp.Compare(a.Start, b.Start) })
	return billed
}

// minuteIndex finds a minute among consecutive ones, or returns -1.
func minuteIndex(minutes []history.BilledMinute, start int64) int {
	if len(minutes) == 0 || start < minutes[0].Start || start > minutes[len(minutes)-1].Start {
		return -1
	}
	return int((start - minutes[0].Start) / history.Minute)
}

// integrateLevels returns consecutive minutes, or nil if the change log does not have the autoscaler's own steps.
// It is also nil past the limit, since two rows can stand for years of minutes.
func (s *surroundings) integrateLevels(name string, sightings []sighting) []history.BilledMinute {
	var log []sighting
	hasSteps := false
	for _, row := range sightings {
		if row.action == ledger.Minute || row.autoscaled == null {
			continue
		}
		if row.action == ledger.Delete {
			row.autoscaled = 0
		}
		if len(log) > 0 && row.action == ledger.Update {
			before := log[len(log)-1]
			sameSettings := row.disagreement(before) == 0 && row.stated.GroupPath == before.stated.GroupPath &&
				conflict(concurrency, row.stated.Concurrency, before.stated.Concurrency) == 0
			hasSteps = hasSteps || sameSettings && row.autoscaled != before.autoscaled
		}
		log = append(log, row)
	}
	if !hasSteps {
		return nil
	}
	first, last := log[0], log[len(log)-1]
	known := history.Period{
		Start: history.CeilTo(first.atMs/1000, history.Minute), End: history.FloorTo(last.atMs/1000, history.Minute),
	}
	if first.action == ledger.Create {
		known.Start = history.FloorTo(first.atMs/1000, history.Minute)
	}
	if last.autoscaled == 0 && s.lastJobs[name] <= last.atMs/1000 { // Nothing since could have raised the level.
		known.End = max(s.lastMinute+history.Minute, history.CeilTo(max(s.jobSpan.End, last.atMs/1000), history.Hour))
	}
	known = known.Overlap(history.Period{
		Start: history.FloorTo(s.jobSpan.Start, history.Day) - history.Day,
		End:   history.CeilTo(s.jobSpan.End, history.Day) + history.Day,
	})
	count := known.Seconds() / history.Minute
	if count == 0 || count > s.minutesLeft {
		return nil
	}
	s.minutesLeft -= count
	minutes := make([]history.BilledMinute, 0, count)
	for start := known.Start; start < known.End; start += history.Minute {
		minuteMs := history.Period{Start: start * 1000, End: (start + history.Minute) * 1000}
		for len(log) > 1 && log[1].atMs <= minuteMs.Start {
			log = log[1:]
		}
		var slotMs int64
		for i := 0; i+1 < len(log) && log[i].atMs < minuteMs.End; i++ {
			held := history.Period{Start: log[i].atMs, End: log[i+1].atMs}
			slotMs += int64(log[i].autoscaled) * held.Overlap(minuteMs).Seconds()
		}
		minutes = append(minutes, history.BilledMinute{Start: start, SlotSeconds: (slotMs + 500) / 1000, Exact: true})
	}
	return minutes
}
