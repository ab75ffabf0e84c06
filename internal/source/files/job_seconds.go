package files

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// These stand for the slot time of a second that has no row, and of one whose row has NULL.
const noRow, nullSlotMs = math.MaxUint32 - 1, math.MaxUint32

func isKnown(slotMs uint32) bool { return slotMs < noRow }

func storedUnits(runnable int64) uint32 { return uint32(min(max(0, runnable), math.MaxUint32)) }

// makeRoom returns new seconds. Most jobs have few, and an allocation for each would cost more than filling it
// and give the collector as many objects to mark, so they are cut from a large one.
func (w *jobReader) makeRoom(size int) (seconds []uint32) {
	const roomSize = 1 << 15
	if size > roomSize/8 {
		return make([]uint32, size)
	}
	if size > len(w.room) {
		w.room = make([]uint32, roomSize)
	}
	seconds, w.room = w.room[:size:size], w.room[size:]
	return seconds
}

// addSeconds adds rows of a job's timeline, which may be in any order, to the locked hour.
func (w *jobReader) addSeconds(f *file, r *table.Row, j *jobFacts) error {
	atMs, slotMs, runnable := r.Values[0], r.Values[1], r.Values[2]
	rows, consecutive := spanOf(atMs)
	lastSecond := j.EndedMs/1000 + maxStraySeconds
	if j.EndedMs == null {
		lastSecond = j.CreatedMs/1000 + maxJobDays*history.Day
	}
	if rows.Start < j.CreatedMs/1000-maxStraySeconds || rows.End-1 > lastSecond {
		return fmt.Errorf("%s has a period_start that is outside its life, or past the limit of %d days. %s",
			jobName(r), maxJobDays, checkZones)
	}
	w.periods = cover(w.periods, rows)
	if !f.shows(hasSlotTime | hasRunnable | periodHasSeconds) {
		offMinute := func(ms int64) bool { return ms/1000%history.Minute != 0 }
		f.note(hasSlotTime.when(slices.Max(slotMs) != null) | hasRunnable.when(slices.Max(runnable) != null) |
			periodHasSeconds.when(slices.ContainsFunc(atMs, offMinute)))
	}
	isWhole := j.EndedMs != null && rows.Seconds() >= j.EndedMs/1000-j.startMs()/1000
	if consecutive && (isWhole || rows.Seconds() >= scatteredSeconds/4) {
		w.addRun(j, rows.Start, slotMs, runnable)
		return nil
	}
	for i, ms := range atMs {
		if !w.addScattered(j, ms/1000, uint32(slotMs[i]), storedUnits(runnable[i])) {
			w.addRun(j, ms/1000, slotMs[i:i+1], runnable[i:i+1])
		}
	}
	return nil
}

// spanOf returns the seconds that some times span, and whether there is one for each, in order.
func spanOf(atMs []int64) (_ history.Period, consecutive bool) {
	var strays int64
	firstMs, lastMs := atMs[0], atMs[0]-1000
	for _, ms := range atMs {
		lastMs += 1000
		strays |= ms ^ lastMs
	}
	if strays != 0 {
		firstMs, lastMs = slices.Min(atMs), slices.Max(atMs)
	}
	return history.Period{Start: firstMs / 1000, End: lastMs/1000 + 1}, strays == 0
}

// addRun adds consecutive seconds as a part of their own.
func (w *jobReader) addRun(j *jobFacts, from int64, slotMs, runnable []int64) {
	seconds, stored := partSeconds{from: from}, w.makeRoom(len(slotMs))
	var signs int64
	runnables := 0
	for i, used := range slotMs {
		if runnable[i] > 0 {
			runnables = i + 1
		}
		stored[i], signs = uint32(used), signs|used
	}
	seconds.SlotMs, runnable = stored, runnable[:runnables]
	seconds.flags = partFlags{HasBlanks: signs < 0, HasIdleEnd: slotMs[0] == 0 || slotMs[len(slotMs)-1] == 0}
	if len(runnable) > 0 {
		seconds.Runnable = w.makeRoom(len(runnable))
	}
	for i, units := range runnable {
		seconds.Runnable[i] = storedUnits(units)
	}
	w.hour.add(j, &seconds)
}

// scatteredSeconds is the most room that one row can claim, however long its job is said to last.
const scatteredSeconds = 120

var factsSeed = maphash.MakeSeed()

// addScattered puts a row among its neighbors in time, so that rows in any order need few parts.
// It fails for one that is outside its job's life, or that differs from an earlier copy.
func (w *jobReader) addScattered(j *jobFacts, second int64, slotMs, units uint32) bool {
	h := w.hour
	if second < j.CreatedMs/1000 || j.EndedMs != null && second > j.EndedMs/1000 {
		return false
	}
	from := second - (second-j.CreatedMs/1000)%scatteredSeconds
	// A hash of 64 bits tells the jobs of an hour apart, as that of their ids does.
	key := maphash.Comparable(factsSeed, *j) + uint64(from)
	timeline := h.open[key]
	if timeline == nil {
		to := from + scatteredSeconds
		if j.EndedMs != null {
			to = min(to, j.EndedMs/1000+1)
		}
		blank := partSeconds{from: from, flags: partFlags{HasBlanks: true}}
		blank.SlotMs = w.makeRoom(int(to - from))
		for i := range blank.SlotMs {
			blank.SlotMs[i] = noRow
		}
		if h.open == nil {
			h.open = map[uint64]*history.Timeline{}
		}
		timeline = &h.add(j, &blank).draft.Timeline
		h.open[key] = timeline
	}
	at := int(second - from)
	if timeline.SlotMs[at] != noRow {
		return timeline.At(at) == history.Second{SlotMs: slotMs, Runnable: units}
	}
	if units > 0 && timeline.Runnable == nil {
		timeline.Runnable = w.makeRoom(timeline.Len())
		h.bytes += 4 * int64(timeline.Len())
	}
	timeline.SlotMs[at] = slotMs
	timeline.SetRunnable(at, units)
	return true
}
