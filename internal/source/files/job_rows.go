package files

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

var (
	errEndsEarly  = errors.New("is before the job was created. Check that all times are in one time zone, or export the view again")
	errStartsLate = errors.New("is after the job ended. Check that all times are in one time zone, or export the view again")
	errLongJob    = fmt.Errorf("makes the job last over the limit of %d days. Correct it, or remove the job", maxJobDays)
)

// reference is a file's mention of a reservation by a job. Both are indexes of words.
type reference struct {
	file                 *file
	reservation, edition int64
}

const (
	maxRunSeconds = 4096
	openRuns      = 2048 // far more than the jobs that run at once in most histories
)

// jobSink spools the rows of JOBS and JOBS_TIMELINE: a job's facts once, and its seconds in runs.
type jobSink struct {
	spool           spoolWriter
	projects, words nameCache
	described       recentSet
	references      map[reference]bool
	recent          [8]reference   // spares most look-ups in references
	location        string         // if one was chosen
	abroad          map[int64]bool // by the word of a reservation_id

	file    *file
	tally   tally
	runs    [openRuns]openRun // by subject, where jobs are interleaved; otherwise only the first
	used    []*openRun
	current *openRun
	streak  int // rows of the current subject
	churn   int // rises with each short streak, and falls faster with a long one
	misses  int // interleaved rows that found no open run
	packed  [maxRunSeconds * maxSecondBytes]byte

	spooled     [1 << 14]uint64 // hashes of the last records
	sinceRepeat uint16          // wraps around
}

// openRun is consecutive seconds of a job, to which more may come.
type openRun struct {
	subject       uint64
	key           jobKey
	partition     uint8
	listed, nulls bool
	life          history.Period // the whole seconds in which it ran, if known
	first         int64
	seconds       []history.Second // a NULL slot time has every bit set
}

func (s *jobSink) begin(f *file) *jobSink {
	s.file, s.tally = f, tally{}
	return s
}

func (s *jobSink) expect(subjects []uint64) {
	if s.misses > len(subjects)/2 {
		s.described.warm(subjects)
	}
	s.misses = 0
}

// isInterleaved reports whether nearly all the last subjects had only a row or two in a row.
func (s *jobSink) isInterleaved() bool {
	if s.streak <= 2 {
		s.churn = min(s.churn+1, 64)
	} else {
		s.churn = max(s.churn-4, 0)
	}
	s.streak = 0
	return s.churn > 16 && s.file.view == jobsTimeline
}

// repeats reports whether a record was spooled just before, so that a few rows repeated without end take no room.
func (s *jobSink) repeats(hash uint64) bool {
	if s.sinceRepeat++; s.sinceRepeat >= 1<<12 { // most files have none, so it only looks now and then
		return false
	}
	slot := &s.spooled[hash%uint64(len(s.spooled))]
	seen := *slot == hash
	if *slot = hash; seen {
		s.sinceRepeat = 0
	}
	return seen
}

var keyColumns, placeColumns = []column{jobID, projectID}, []column{reservationID}

func (s *jobSink) describe(r *row) {
	run, interleaved := &s.runs[0], s.isInterleaved()
	if interleaved {
		run = &s.runs[r.subject%openRuns]
	}
	if s.current = run; run.subject == r.subject {
		return
	}
	if s.close(run); !run.listed {
		run.listed, s.used = true, append(s.used, run)
	}
	r.fetch(keyColumns)
	id := r.requiredName(jobID)
	hash := xxh3.Hash128(id)
	run.subject, run.key, run.partition, run.life = r.subject, jobKey{hash.Lo, s.projects.index(r, projectID)}, uint8(hash.Hi), history.Period{}
	if s.location != "" && s.isAbroad(r) {
		run.key.id++ // a job's id is unique only within its location
	}
	if interleaved {
		if s.misses++; !s.described.add(r.subject) {
			return
		}
	}

	if s.repeats(r.subject) {
		return
	}

	r.fetch(s.file.subject)
	f := s.readFacts(r)
	block := s.spool.room(run.partition, maxHeadBytes+len(id)+maxFactsBytes)
	*block = appendFacts(append(appendNumber(appendHead(*block, factsRecord, run.key, s.file.index), int64(len(id))), id...), &f)
	run.life = f.wholeSeconds()
	s.observe(&f, run.key)
	mention := reference{s.file, f[reservationID], s.words.index(r, edition)}
	if recent := &s.recent[uint64(mention.reservation)%uint64(len(s.recent))]; *recent != mention {
		*recent, s.references[mention] = mention, true
	}
}

func (s *jobSink) isAbroad(r *row) bool {
	r.fetch(placeColumns)
	word := s.words.index(r, reservationID)
	abroad, known := s.abroad[word]
	if !known {
		place, _ := parseReservationID(string(r.text(reservationID))) // jobMentions reports a bad one
		abroad = place.location != "" && !strings.EqualFold(place.location, s.location)
		s.abroad[word] = abroad
	}
	return abroad
}

func (s *jobSink) readFacts(r *row) facts {
	word := func(c column) int64 { return s.words.index(r, c) }
	f := facts{
		createdAt: r.requiredInstant(createdAt), startedAt: r.instant(startedAt), endedAt: r.instant(endedAt),
		totalSlotMs: null, bytesBilled: r.amount(bytesBilled), bytesProcessed: r.amount(bytesProcessed),
		jobType: word(jobType), statementType: word(statementType), reservationID: word(reservationID),
		cacheHit: r.boolean(cacheHit), errorReason: r.unnested(errorReason, errorRecord, reasonField, word),
	}
	if s.file.view == jobs {
		f[totalSlotMs] = r.amount(totalSlotMs)
		if seconds := max(0, f[endedAt]-max(f[createdAt], f[startedAt]))/1000 + 1; f[endedAt] != null && f[totalSlotMs]/seconds > periodSlotMs.largest() {
			r.check(totalSlotMs, errHuge)
		}
	}
	for _, c := range [...]column{startedAt, endedAt} {
		switch elapsed := f[c] - f[createdAt]; {
		case f[c] == null:
		case c == endedAt && elapsed <= -1000, elapsed < -maxStraySeconds*1000: // under a second may be a dropped fraction
			r.check(c, errEndsEarly)
		case elapsed > maxJobDays*history.Day*1000:
			r.check(c, errLongJob)
		}
	}
	if f[endedAt] != null && f[startedAt] > f[endedAt]+1000 {
		r.check(startedAt, errStartsLate)
	}
	return f
}

func (s *jobSink) observe(f *facts, key jobKey) {
	t, created, ended := &s.tally, f[createdAt], f[endedAt]
	t.latestMs = max(t.latestMs, created, f[startedAt], ended)
	t.note(hasSlotTime, f[totalSlotMs] != null)
	t.note(unreserved, f[reservationID] == null)
	t.note(projectless, key.project == null)
	t.note(instantJobs, ended == created && f[cacheHit] != 1)
	t.note(longJobs, ended-created > 2000)
	t.note(workedJobs, f.worked())
	t.note(hasFractions, created%1000 != 0 || max(0, ended)%1000 != 0)
	t.note(jobHasSeconds, created%60_000 != 0 || max(0, ended)%60_000 != 0)
}

func (s *jobSink) measure(atMs, slotMs, runnable []int64) {
	if s.file.view == jobs {
		return
	}
	s.streak += len(atMs)
	run := s.current
	slotMs, runnable = slotMs[:len(atMs)], runnable[:len(atMs)]
	if run.extend(atMs, slotMs, runnable) {
		return
	}
	seconds, nextMs, signs := run.seconds, (run.first+int64(len(run.seconds)))*1000, int64(0)
	for i, ms := range atMs {
		second := history.Second{SlotMs: uint32(slotMs[i]), Runnable: uint32(min(max(0, runnable[i]), math.MaxUint32))}
		if uint64(ms-nextMs) >= 1000 || len(seconds) == maxRunSeconds {
			if at := uint64(ms/1000 - run.first); at < uint64(len(seconds)) && seconds[at] == second {
				continue // a repeated row
			}
			run.seconds, run.nulls = seconds, run.nulls || signs < 0
			s.close(run)
			run.first, seconds, nextMs, signs = ms/1000, run.seconds, ms/1000*1000, 0
		}
		seconds = append(seconds, second)
		nextMs, signs = nextMs+1000, signs|slotMs[i]
	}
	run.seconds, run.nulls = seconds, run.nulls || signs < 0
}

// extend adds rows at once, and reports true, if they are several plain seconds that follow on. Most are.
func (run *openRun) extend(atMs, slotMs, runnable []int64) bool {
	had := len(run.seconds)
	if len(atMs) < 4 || had+len(atMs) > maxRunSeconds {
		return false
	}
	if had == 0 {
		run.first = atMs[0] / 1000
	}
	seconds := slices.Grow(run.seconds, len(atMs))[:had+len(atMs)]
	added, nextMs, odd := seconds[had:], (run.first+int64(had))*1000, int64(0)
	slotMs, runnable, atMs = slotMs[:len(added)], runnable[:len(added)], atMs[:len(added)]
	for i := range added {
		added[i] = history.Second{SlotMs: uint32(slotMs[i]), Runnable: uint32(runnable[i])}
		odd, nextMs = odd|(atMs[i]-nextMs)|(slotMs[i]|runnable[i])>>32, nextMs+1000
	}
	if odd == 0 {
		run.seconds = seconds
	}
	return odd == 0
}

// close spools a run. One that covers its job's life is most likely its whole timeline.
func (s *jobSink) close(run *openRun) {
	seconds, count := run.seconds, int64(len(run.seconds))
	if count == 0 {
		return
	}
	whole := !run.nulls && run.life.End > 0 && run.first <= run.life.Start && run.first+count >= run.life.End
	s.tally.note(hasSlotTime, !run.nulls || slices.ContainsFunc(seconds, func(s history.Second) bool { return s.SlotMs != math.MaxUint32 }))
	run.seconds, run.nulls = seconds[:0], false
	s.tally.note(periodHasSeconds, count > 1 || run.first%history.Minute != 0)
	s.tally.cover(history.Period{Start: run.first, End: run.first + count})

	if whole {
		if address, held := s.spool.hold(seconds); held {
			trimmed := history.Job{Timeline: seconds} // now, while it is in the processor's cache
			trimmed.Trim()
			block := s.startRun(heldRecord, run, count, address, 0)
			*block = appendNumber(appendNumber(*block, trimmed.FirstSecond), int64(len(trimmed.Timeline)))
			return
		}
	}
	size := 0
	for _, second := range seconds {
		size += putSecond(s.packed[size:], second.SlotMs+1, second.Runnable) // so that only NULL is zero
	}
	if s.repeats(xxh3.Hash(s.packed[:size]) + run.subject + uint64(run.first)) { // as a seed, they would collide on short runs
		return
	}
	block := s.startRun(packedRecord, run, count, int64(size), size)
	*block = append(*block, s.packed[:size]...)
}

func (s *jobSink) startRun(kind byte, run *openRun, count, extent int64, room int) *[]byte {
	block := s.spool.room(run.partition, maxHeadBytes+room)
	*block = binary.LittleEndian.AppendUint32(appendHead(*block, kind, run.key, s.file.index), uint32(run.first))
	*block = appendNumber(appendNumber(*block, count), extent)
	return block
}

func (s *jobSink) flush() {
	for _, run := range s.used {
		s.close(run)
		run.subject, run.listed = 0, false
	}
	s.used = s.used[:0]
	s.file.add(s.tally)
}
