package files

import (
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// reserve makes room for some seconds of a job, and at once for more of its life, so that it seldom has to move.
func (s *jobStore) reserve(j *jobRecord, from, to int64, cursor *arenaCursor) error {
	size := int64(j.size)
	first, end := int64(j.firstSecond), int64(j.firstSecond)+size
	if from >= first && to <= end {
		return nil
	}
	if size == 0 {
		first, end = from, to
	}
	ahead := 2 * size
	if s.largeSeconds.Load() < s.limits.spareSeconds/2 { // Wrong end times must not use up the memory.
		ahead = max(ahead, history.Hour)
	}
	lifeStart, lifeEnd := j.startMs()/1000, j.endedMs/1000+1
	if from < lifeStart {
		lifeStart = j.createdMs / 1000
	}
	if j.endedMs == null || to > lifeEnd || from < lifeStart { // Nothing tells how far the rows go.
		ahead, lifeStart, lifeEnd = size, min(lifeStart, from-size), math.MaxInt64
	}
	first, end = min(first, from, max(from-ahead, lifeStart)), max(end, to, min(to+ahead, lifeEnd))
	const manySeconds = 256 // Counting fewer would only make the cores wait for each other.
	if end-first >= manySeconds && s.largeSeconds.Add(end-first-size) > s.limits.spareSeconds+secondsPerByte*s.bytes {
		return fmt.Errorf("the jobs' rows span more in all than the limit: %d seconds, plus %d for each byte of "+
			"history_files. Check the jobs' times, or export a shorter period", s.limits.spareSeconds, secondsPerByte)
	}
	moved := func(old address) address {
		room := s.seconds.take(cursor, uint32(end-first))
		if size > 0 {
			copy(s.seconds.slice(room, uint32(end-first))[int64(j.firstSecond)-first:], s.seconds.slice(old, j.size))
		}
		return room
	}
	j.slotMsAt = moved(j.slotMsAt)
	if j.runnableAt.page != 0 {
		j.runnableAt = moved(j.runnableAt)
	}
	j.firstSecond, j.size = uint32(first), uint32(end-first)
	return nil
}

// secondRows is rows of one job's timeline, by column. They may be in any order.
type secondRows struct {
	atMs, slotMs, runnable []int64
	from, to               int64 // the seconds that they span
	consecutive            bool  // They are one for each of those seconds, in order.
}

func (r *secondRows) add(second, slotMs, runnable int64) {
	r.atMs, r.slotMs, r.runnable = append(r.atMs, second*1000), append(r.slotMs, slotMs), append(r.runnable, runnable)
}

func (r *secondRows) findSpan() {
	var strays int64
	firstMs, lastMs := r.atMs[0], r.atMs[0]-1000
	for _, ms := range r.atMs {
		lastMs += 1000
		strays |= ms ^ lastMs
	}
	if strays != 0 {
		firstMs, lastMs = slices.Min(r.atMs), slices.Max(r.atMs)
	}
	r.from, r.to, r.consecutive = firstMs/1000, lastMs/1000+1, strays == 0
}

// absent is the stored slot time of a second that has no row, or one with NULL.
const absent = math.MaxUint32

// addSeconds stores rows. If one contradicts what is there, it returns that row's column and second.
func (s *jobStore) addSeconds(j *jobRecord, rows *secondRows, cursor *arenaCursor) (table.Column, int64, error) {
	if err := s.reserve(j, rows.from, rows.to, cursor); err != nil {
		return 0, 0, err
	}
	if j.to == 0 {
		j.from, j.to = uint32(rows.from), uint32(rows.from)
	}
	if rows.consecutive && rows.from == int64(j.to) {
		s.appendSeconds(j, rows, cursor)
		return 0, 0, nil
	}
	stored, firstMs := s.seconds.slice(j.slotMsAt, j.size), int64(j.firstSecond)*1000
	for ; int64(j.from) > rows.from; j.from-- {
		stored[j.from-1-j.firstSecond], j.hasBlanks = absent, true
	}
	for ; int64(j.to) < rows.to; j.to++ {
		stored[j.to-j.firstSecond], j.hasBlanks = absent, true
	}
	for i, ms := range rows.atMs {
		at := uint64(ms-firstMs) / 1000
		if !setSecond(&stored[at], uint32(rows.slotMs[i]), absent) && !j.unfinished {
			return periodSlotMs, ms / 1000, nil
		}
		if rows.runnable[i] <= 0 {
			continue
		}
		if !setSecond(&s.runnableOf(j, cursor)[at], storedUnits(rows.runnable[i]), 0) && !j.unfinished {
			return runnableUnits, ms / 1000, nil
		}
	}
	return 0, 0, nil
}

// appendSeconds stores the rows that come next in a job's life, which can contradict nothing.
func (s *jobStore) appendSeconds(j *jobRecord, rows *secondRows, cursor *arenaCursor) {
	var signs, mostRunnable int64
	at, runnable := j.to-j.firstSecond, rows.runnable[:len(rows.slotMs)]
	stored := s.seconds.slice(j.slotMsAt, j.size)[at:][:len(rows.slotMs)]
	for i, used := range rows.slotMs {
		stored[i], signs, mostRunnable = uint32(used), signs|(used-1), max(mostRunnable, runnable[i])
	}
	j.to, j.hasBlanks = uint32(rows.to), j.hasBlanks || signs < 0
	if mostRunnable > 0 {
		stored = s.runnableOf(j, cursor)[at:][:len(runnable)]
		for i, units := range runnable {
			stored[i] = storedUnits(units)
		}
	}
}

// runnableOf returns the room for a job's runnable units, which most jobs never need.
func (s *jobStore) runnableOf(j *jobRecord, cursor *arenaCursor) []uint32 {
	if j.runnableAt.page == 0 {
		j.runnableAt = s.seconds.take(cursor, j.size)
	}
	return s.seconds.slice(j.runnableAt, j.size)
}

func storedUnits(runnable int64) uint32 { return uint32(min(max(0, runnable), math.MaxUint32)) }

// setSecond keeps the larger of two known values, and reports whether they agree.
func setSecond(stored *uint32, value, unknown uint32) bool {
	had := *stored
	switch {
	case had == unknown:
		*stored = value
	case value != unknown:
		*stored = max(had, value)
	}
	return had == unknown || had == value || value == unknown
}

// timeline returns the seconds that a job's rows span, as they are stored.
func (s *jobStore) timeline(j *jobRecord) (t history.Timeline) {
	from, to := j.from-j.firstSecond, j.to-j.firstSecond
	t.SlotMs = s.seconds.slice(j.slotMsAt, j.size)[from:to:to]
	if j.runnableAt.page != 0 {
		t.Runnable = s.seconds.slice(j.runnableAt, j.size)[from:to:to]
	}
	return t
}

// dropSeconds forgets a job's seconds, for better ones.
func (j *jobRecord) dropSeconds() {
	j.slotMsAt, j.runnableAt, j.sampled, j.hasBlanks = address{}, address{}, false, false
	j.firstSecond, j.size, j.from, j.to = 0, 0, 0, 0
}
