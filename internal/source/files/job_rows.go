package files

import (
	"errors"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

var (
	errEndsEarly = errors.New("is before the job was created. Check that all times are in one time zone, or export the view again")
	errLongJob   = fmt.Errorf("makes the job last over the limit of %d days. Correct it, or remove the job", maxJobDays)
)

// reference is a file's mention of a reservation by a job. Both are indexes of words.
type reference struct {
	file                 int
	reservation, edition int64
}

// maxRunSeconds keeps a record well within a block.
const maxRunSeconds = 512

// jobSink spools the rows of JOBS and JOBS_TIMELINE: a job's facts once, and its seconds in runs.
type jobSink struct {
	worker    *worker
	file      *file
	described recentSet
	tally     tally
	reference reference
	referred  bool

	key       jobKey
	partition uint8
	rows      int // of this subject, in a row
	record    []byte

	first, count int64 // of the run
	size         int
	run          [maxRunSeconds * maxSecondBytes]byte
}

func (s *jobSink) describe(r *row) {
	s.endRun()
	id := r.requiredName(jobID)
	hash := xxh3.Hash128(id)
	s.key, s.partition = jobKey{hash.Lo, s.worker.projects.index(r, projectID)}, uint8(hash.Hi)

	// Where jobs are interleaved, most rows repeat facts that were spooled already.
	interleaved := s.rows > 0 && s.rows <= 2
	if s.rows = 0; interleaved && !s.described.add(xxh3.HashSeed(r.subject, uint64(s.file.index))) {
		return
	}
	f := s.readFacts(r)
	s.record = append(appendNumber(appendHead(s.record[:0], factsRecord, s.key, s.file.index), int64(len(id))), id...)
	for _, fact := range f {
		s.record = appendNumber(s.record, fact)
	}
	s.worker.spool.write(s.partition, s.record)
	s.observe(&f)
	if mention := (reference{s.file.index, f[reservationID], s.worker.words.index(r, edition)}); mention != s.reference || !s.referred {
		s.reference, s.referred, s.worker.references[mention] = mention, true, true
	}
}

func (s *jobSink) readFacts(r *row) facts {
	word := func(c column) int64 { return s.worker.words.index(r, c) }
	f := facts{
		createdAt: r.requiredInstant(createdAt), startedAt: r.instant(startedAt), endedAt: r.instant(endedAt),
		totalSlotMs: null, bytesBilled: r.amount(bytesBilled), bytesProcessed: r.amount(bytesProcessed),
		jobType: word(jobType), statementType: word(statementType), reservationID: word(reservationID),
		cacheHit: r.boolean(cacheHit), errorReason: r.unnested(errorReason, errorRecord, reasonField, word),
	}
	if s.file.view == jobs {
		f[totalSlotMs] = r.amount(totalSlotMs)
	}
	for _, c := range [...]column{startedAt, endedAt} {
		switch elapsed := f[c] - f[createdAt]; {
		case f[c] == null:
		case elapsed <= -1000: // less may be a dropped fraction
			r.check(c, errEndsEarly)
		case elapsed > maxJobDays*history.Day*1000:
			r.check(c, errLongJob)
		}
	}
	return f
}

func (s *jobSink) observe(f *facts) {
	t, created, ended := &s.tally, f[createdAt], f[endedAt]
	t.latestMs = max(t.latestMs, created, f[startedAt], ended)
	t.unreserved = t.unreserved || f[reservationID] == null
	t.projectless = t.projectless || s.key.project == null
	t.instantJobs = t.instantJobs || ended == created && f[cacheHit] != 1
	t.longJobs = t.longJobs || ended-created > 2000
	t.hasFractions = t.hasFractions || created%1000 != 0 || max(0, ended)%1000 != 0
	t.jobHasSeconds = t.jobHasSeconds || created%60_000 != 0 || max(0, ended)%60_000 != 0
}

func (s *jobSink) measure(atMs, slotMs, runnable []int64) {
	if s.file.view == jobs {
		return
	}
	s.rows += len(atMs)
	slotMs, runnable = slotMs[:len(atMs)], runnable[:len(atMs)]
	for i, ms := range atMs {
		if second := ms / 1000; second != s.first+s.count || s.count == maxRunSeconds {
			s.endRun()
			s.first = second
		}
		// One is added to the slot time, so that a NULL differs from a zero.
		s.size += putSecond(s.run[s.size:], uint32(slotMs[i]+1), uint32(min(max(0, runnable[i]), math.MaxUint32)))
		s.count++
	}
}

func (s *jobSink) endRun() {
	if s.count == 0 {
		return
	}
	s.tally.periodHasSeconds = s.tally.periodHasSeconds || s.count > 1 || s.first%history.Minute != 0
	record := appendHead(s.record[:0], secondsRecord, s.key, s.file.index)
	record = appendNumber(appendNumber(appendNumber(record, s.first), s.count), int64(s.size))
	s.record = append(record, s.run[:s.size]...)
	s.worker.spool.write(s.partition, s.record)
	s.first, s.count, s.size = s.first+s.count, 0, 0
}

func (s *jobSink) flush() {
	s.endRun()
	s.file.add(s.tally)
}
