package files

import (
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// These stand for the slot time of a second that has no row, and of one whose row has NULL.
const noRow, nullSlotMs = math.MaxUint32 - 1, math.MaxUint32

func isKnown(slotMs uint32) bool { return slotMs < noRow }

func storedUnits(runnable int64) uint32 { return uint32(min(max(0, runnable), math.MaxUint32)) }

// timeline returns the part's seconds as they are stored.
func (p *jobPart) timeline() history.Timeline {
	if !p.HasRunnable {
		return history.Timeline{SlotMs: p.Seconds}
	}
	half := len(p.Seconds) / 2
	return history.Timeline{SlotMs: p.Seconds[:half:half], Runnable: p.Seconds[half:]}
}

// span returns the seconds from the part's first row to its last.
func (p *jobPart) span() history.Period {
	slotMs := p.timeline().SlotMs
	from, to := 0, len(slotMs)
	for p.HasBlanks && from < to && slotMs[from] == noRow {
		from++
	}
	for p.HasBlanks && from < to && slotMs[to-1] == noRow {
		to--
	}
	return history.Period{Start: int64(p.From) + int64(from), End: int64(p.From) + int64(to)}
}

// makeRoom gives a part new seconds. Most are few, so they are cut from one allocation.
func (w *jobReader) makeRoom(p *jobPart, from, to int64, hasRunnable bool) {
	const roomSize = 1 << 15
	size := int(to - from)
	if hasRunnable {
		size *= 2
	}
	p.From, p.HasRunnable = uint32(from), hasRunnable
	if size > roomSize/8 {
		p.Seconds = make([]uint32, size)
		return
	}
	if size > len(w.room) {
		w.room = make([]uint32, roomSize)
	}
	p.Seconds, w.room = w.room[:size:size], w.room[size:]
}

// addSeconds adds rows of a job's timeline, which may be in any order, to the locked hour.
func (w *jobReader) addSeconds(f *file, r *table.Row, part *jobPart) error {
	atMs, slotMs, runnable, j := r.Values[0], r.Values[1], r.Values[2], &part.Facts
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
		w.addRun(part, rows.Start, slotMs, runnable)
		return nil
	}
	for i, ms := range atMs {
		if !w.addScattered(part, ms/1000, uint32(slotMs[i]), storedUnits(runnable[i])) {
			w.addRun(part, ms/1000, slotMs[i:i+1], runnable[i:i+1])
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
func (w *jobReader) addRun(part *jobPart, from int64, slotMs, runnable []int64) {
	w.makeRoom(part, from, from+int64(len(slotMs)), slices.Max(runnable) > 0)
	timeline := part.timeline()
	var signs int64
	for i, used := range slotMs {
		timeline.SlotMs[i], signs = uint32(used), signs|(used-1)
	}
	for i := range timeline.Runnable {
		timeline.Runnable[i] = storedUnits(runnable[i])
	}
	part.HasBlanks = signs < 0
	w.hour.add(part)
}

// scatteredSeconds is the most room that one row can claim, however long its job is said to last.
const scatteredSeconds = 120

// addScattered puts a row among its neighbors in time, so that rows in any order need few parts.
// It fails for one that is outside its job's life, or that differs from an earlier copy.
func (w *jobReader) addScattered(template *jobPart, second int64, slotMs, units uint32) bool {
	h, j := w.hour, &template.Facts
	if second < j.CreatedMs/1000 || j.EndedMs != null && second > j.EndedMs/1000 {
		return false
	}
	from := second - (second-j.CreatedMs/1000)%scatteredSeconds
	key := j.ID + uint64(from) + uint64(j.File^j.Kind<<16)<<32
	part := h.open[key]
	if part == nil || part.Facts != *j || int64(part.From) != from {
		to := from + scatteredSeconds
		if j.EndedMs != null {
			to = min(to, j.EndedMs/1000+1)
		}
		w.makeRoom(template, from, to, false)
		for i := range template.Seconds {
			template.Seconds[i] = noRow
		}
		if h.open == nil {
			h.open = map[uint64]*jobPart{}
		}
		template.HasBlanks = true
		part = h.add(template)
		h.open[key] = part
	}
	timeline, at := part.timeline(), int(second-from)
	if timeline.SlotMs[at] != noRow {
		return timeline.At(at) == history.Second{SlotMs: slotMs, Runnable: units}
	}
	timeline.SlotMs[at] = slotMs
	if units > 0 && !part.HasRunnable {
		w.makeRoom(part, from, from+int64(timeline.Len()), true)
		h.bytes += 4 * int64(len(part.Seconds))
		copy(part.Seconds, timeline.SlotMs)
	}
	if units > 0 {
		part.timeline().Runnable[at] = units
	}
	return true
}
