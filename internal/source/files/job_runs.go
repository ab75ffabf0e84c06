package files

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	maxRunSeconds = 2048 // so that a run fits a block of the spool
	openRuns      = 2048 // far more than the jobs that run at once in most histories
)

// openRun is consecutive seconds of a job, to which more may come.
type openRun struct {
	subject       uint64
	key           jobKey
	partition     int
	listed, nulls bool
	life          history.Period // the whole seconds in which it ran, if known
	first         int64
	history.Timeline
}

func (s *jobSink) measure(atMs, slotMs, runnable []int64) {
	if s.file.view == jobs {
		return
	}
	s.streak += len(atMs)
	run := s.current
	slotMs, runnable = slotMs[:len(atMs)], runnable[:len(atMs)]
	if len(atMs) > 1 && run.extend(atMs, slotMs, runnable) {
		return
	}
	for i, ms := range atMs {
		second := history.Second{SlotMs: uint32(slotMs[i]), Runnable: unitsOf(runnable[i])}
		if at := ms/1000 - run.first; at != int64(run.Len()) || at == maxRunSeconds {
			if uint64(at) < uint64(run.Len()) && run.At(int(at)) == second {
				continue // a repeated row
			}
			s.close(run)
			run.first = ms / 1000
		}
		run.SetRunnable(run.Len(), second.Runnable)
		run.SlotMs, run.nulls = append(run.SlotMs, second.SlotMs), run.nulls || second.SlotMs == noSlotTime
	}
}

func unitsOf(runnable int64) uint32 { return uint32(min(max(0, runnable), math.MaxUint32)) }

// extend adds rows at once, and reports true, if they are plain seconds that follow on. Most are.
func (run *openRun) extend(atMs, slotMs, runnable []int64) bool {
	had := run.Len()
	if had+len(atMs) > maxRunSeconds {
		return false
	}
	if had == 0 {
		run.first = atMs[0] / 1000
	}
	grown := slices.Grow(run.SlotMs, len(atMs))[:had+len(atMs)]
	plain, waits := narrow(grown[had:], atMs, slotMs, runnable, (run.first+int64(had))*1000)
	if !plain {
		return false
	}
	if run.SlotMs = grown; waits {
		for i, units := range runnable {
			run.SetRunnable(had+i, unitsOf(units))
		}
	}
	return true
}

// narrow copies slot times. It is apart from extend so that the loop keeps everything in registers.
//
//go:noinline
func narrow(to []uint32, atMs, slotMs, runnable []int64, nextMs int64) (plain, waits bool) {
	var skips, signs, units int64
	atMs, slotMs, runnable = atMs[:len(to)], slotMs[:len(to)], runnable[:len(to)]
	for i := range to {
		to[i] = uint32(slotMs[i])
		skips, signs, units, nextMs = skips|(atMs[i]^nextMs), signs|slotMs[i], units|runnable[i], nextMs+1000
	}
	return skips == 0 && signs >= 0, units != 0
}

// close spools a run. One that covers its job's life is most likely its whole timeline.
func (s *jobSink) close(run *openRun) {
	seconds := history.Period{Start: run.first, End: run.first + int64(run.Len())}
	if run.Len() == 0 {
		return
	}
	kind := byte(partRecord)
	if !run.nulls && run.life.End > 0 && seconds.Start <= run.life.Start && seconds.End >= run.life.End {
		kind = wholeRecord
	}
	s.tally.note(hasSlotTime, !run.nulls || slices.Min(run.SlotMs) != noSlotTime)
	s.tally.note(periodHasSeconds, run.Len() > 1 || run.first%history.Minute != 0)
	s.tally.cover(seconds)

	block := s.rows.Room(run.partition, maxHeadBytes+timelineBytes(&run.Timeline))
	grown := appendRun(appendHead(*block, kind, run.key, s.file.index), run.first, &run.Timeline)
	if !s.repeats.watching() || !s.repeats.has(xxh3.Hash(grown[len(*block):])+run.subject) {
		*block = grown
	}
	run.SlotMs, run.Runnable, run.nulls = run.SlotMs[:0], run.Runnable[:0], false
}

func (s *jobSink) flush() {
	for _, run := range s.used {
		s.close(run)
		run.subject, run.listed = 0, false
	}
	s.used = s.used[:0]
	s.file.add(s.tally)
}
