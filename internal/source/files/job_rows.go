package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

const checkZones = "Check that all times are in one time zone, or export the view again"

var (
	errEndsEarly    = errors.New("is before the job was created. " + checkZones)
	errStartsLate   = errors.New("is after the job ended. " + checkZones)
	errManyProjects = fmt.Errorf("is past the limit of %d different values. "+
		"Check that the columns line up with the header", maxProjects)
	errLongJob = fmt.Errorf("makes the job last over the limit of %d days. Correct it, or remove the job", maxJobDays)
)

// jobReader is one worker's way from rows of JOBS and JOBS_TIMELINE to the store.
type jobReader struct {
	store    *jobStore
	location string // if one was chosen
	records  arenaCursor
	seconds  arenaCursor
	shards   [1 << 15]*jobShard  // those that it has met, by number: enough for the 180 days that BigQuery keeps
	kinds    map[uint64]readKind // by the hash of their cells
	recent   [1 << 12]recentJob  // far more than run at once, for rows in order of time
	samples  recordList
	rows     secondRows

	periods    history.Period // that its timeline rows span
	latestMs   int64
	singleRows int // the latest, which each differed from the next
	shardSize  int // of the last one, which the next is likely to reach
}

type readKind struct {
	number           int32
	key              uint64 // its share of a job's key
	failed, cacheHit bool
}

// recentJob is the job of the rows that have some fixed columns.
type recentJob struct {
	cells  uint64
	shard  *jobShard
	record *jobRecord
}

func newJobReader(store *jobStore, location string) *jobReader {
	fields := [3]table.Column{sampleElapsedMs, sampleSlotMs, sampleRunnable}
	return &jobReader{
		store: store, location: strings.ToLower(location), kinds: map[uint64]readKind{}, periods: noSeconds,
		samples: recordList{list: samples, fields: fields, largest: largestSlotMs, keys: map[string]int{}},
	}
}

func jobName(r *table.Row) string { return fmt.Sprintf("job %.100q", r.RequiredText(jobID)) }

func (w *jobReader) add(f *file, r *table.Row) error {
	var cells uint64
	w.singleRows++
	if f.view != jobsTimeline || len(r.Values[0]) > 1 {
		w.singleRows = 0
	}
	if w.singleRows > 4 { // Rows that come job by job need no key.
		cells = r.Key() + uint64(f.index)
	}
	job := &w.recent[cells%uint64(len(w.recent))]
	if cells != 0 && job.cells == cells {
		job.shard.Lock()
		defer job.shard.Unlock()
		return w.addSeconds(f, r, job.record)
	}
	id := r.RequiredText(jobID)
	kind := w.readKind(f, r, id)
	read := jobRecord{key: xxh3.Hash(id) + kind.key, kind: kind.number, file: f.index}
	w.readFacts(f, r, &read.jobFacts, kind)
	read.query, read.labels = w.store.tags.readQuery(r, id), w.store.tags.readLabels(f, r)
	read.unfinished = read.endedMs == null
	if parent := r.Text(parentJobID); parent != nil {
		read.parent = xxh3.Hash(parent) + kind.key
	}
	var sampled [][3]int64
	if f.view == jobs {
		sampled, _ = w.samples.read(r)
	}
	if r.Err() != nil {
		return r.Err()
	}
	shard := w.shardOf(read.createdMs)
	shard.Lock()
	defer shard.Unlock()
	record, err := w.addJob(r, shard, &read)
	if err != nil {
		return err
	}
	if f.view == jobs {
		return w.addSamples(record, &read, sampled)
	}
	job.cells, job.shard, job.record = cells, shard, record
	return w.addSeconds(f, r, record)
}

func (w *jobReader) shardOf(createdMs int64) *jobShard {
	number := shardNumber(createdMs)
	known := &w.shards[uint64(number)%uint64(len(w.shards))]
	if *known == nil || (*known).number != number {
		*known = w.store.shard(number, min(w.shardSize*5/4, 1000))
	}
	return *known
}

// addJob returns the job's record, with what was read merged into it.
func (w *jobReader) addJob(r *table.Row, shard *jobShard, read *jobRecord) (*jobRecord, error) {
	s := w.store
	if at, found := shard.find(read.key); found {
		record := s.records.at(at)
		if c := s.merge(record, read); c != 0 {
			return nil, contradiction(s.files[read.file], s.files[record.file], jobName(r), c)
		}
		return record, nil
	}
	at := s.records.take(&w.records, 1)
	record := s.records.at(at)
	*record = *read
	shard.add(read.key, at)
	w.shardSize = len(shard.keys)
	return record, nil
}

func (w *jobReader) readKind(f *file, r *table.Row, id []byte) readKind {
	own, refresh := bytes.HasPrefix(id, []byte(history.OwnJobPrefix)), bytes.Contains(id, []byte(history.RefreshMark))
	cells := r.Hash(f.kindColumns) + uint64(f.index)
	if own {
		cells = ^cells
	}
	if refresh {
		cells ^= 1 << 63
	}
	if known, ok := w.kinds[cells]; ok {
		return known
	}
	kind := jobKind{
		project: string(r.Text(projectID)), location: readLocation(r), folders: readFolders(r),
		jobType: readWord[string](r, jobType), statementType: readWord[string](r, statementType),
		errorReason: readErrorReason(r), reservation: readReservationID(r),
		cacheHit: r.Boolean(cacheHit) + 1, continuous: r.Boolean(continuous) + 1, own: own, refresh: refresh,
	}
	address := strings.ToLower(string(r.Text(userEmail)))
	if account := cmp.Or(strings.ToLower(string(r.Text(submitter))), address); account != "" {
		kind.submitter = xxh3.HashString(account)
	}
	kind.user = w.store.tags.users.number(address)
	f.note(unreserved.when(kind.reservation == history.ReservationID{}))
	m := mention{f, kind.reservation, history.Edition(constant(r.Text(edition)))}
	m.Location = cmp.Or(m.Location, kind.location)
	read := readKind{key: projectKey(kind.project), failed: kind.errorReason != "", cacheHit: kind.cacheHit == isTrue}
	if w.location != "" && cmp.Or(m.Location, w.location) != w.location {
		read.key++ // A job's id is unique only within its location.
	}
	w.store.mutex.Lock()
	defer w.store.mutex.Unlock()
	read.number, w.store.mentions[m] = w.store.kindNumber(kind), true
	w.store.projects[kind.project] = true
	if len(w.store.projects) > maxProjects {
		r.Fail(projectID, errManyProjects)
	}
	if len(w.kinds) > 100_000 { // Each message of a failed job makes a new entry.
		clear(w.kinds)
	}
	if r.Err() == nil {
		w.kinds[cells] = read
	}
	return read
}

const isTrue = 2 // in a jobKind

func (w *jobReader) readFacts(f *file, r *table.Row, j *jobFacts, kind readKind) {
	j.createdMs, j.startedMs, j.endedMs = r.RequiredTime(createdAt), r.Time(startedAt), r.Time(endedAt)
	j.bytesBilled, j.bytesProcessed = r.Amount(bytesBilled, largestCount), r.Amount(bytesProcessed, largestCount)
	j.slotMs = null
	if f.view == jobs {
		j.slotMs = r.Amount(totalSlotMs, largestSlotMs)
	}
	const longestMs = maxJobDays * history.Day * 1000
	switch finished := j.endedMs != null; {
	case j.startedMs != null && j.startedMs < j.createdMs-maxStraySeconds*1000:
		r.Fail(startedAt, errEndsEarly)
	case finished && j.endedMs <= j.createdMs-1000: // Under a second may be a dropped fraction.
		r.Fail(endedAt, errEndsEarly)
	case j.startedMs > j.createdMs+longestMs:
		r.Fail(startedAt, errLongJob)
	case j.endedMs > j.createdMs+longestMs:
		r.Fail(endedAt, errLongJob)
	case finished && j.startedMs > j.endedMs+1000:
		r.Fail(startedAt, errStartsLate)
	case finished && j.slotMs > largestPerPeriod && j.slotMs/(max(0, j.endedMs-j.startMs())/1000+1) > largestPerPeriod:
		r.Fail(totalSlotMs, table.ErrHuge)
	}
	w.latestMs = max(w.latestMs, j.startMs(), j.endedMs)
	f.note(hasSlotTime.when(j.slotMs != null) | instantJobs.when(j.endedMs == j.createdMs && !kind.cacheHit) |
		longJobs.when(j.endedMs-j.createdMs > 2000) | workedJobs.when(j.ranLong() && !kind.failed && !kind.cacheHit) |
		hasFractions.when(j.createdMs%1000 != 0 || max(0, j.endedMs)%1000 != 0) |
		jobHasSeconds.when(j.createdMs%60_000 != 0 || max(0, j.endedMs)%60_000 != 0))
}

func (w *jobReader) addSeconds(f *file, r *table.Row, j *jobRecord) error {
	rows := &w.rows
	rows.atMs, rows.slotMs, rows.runnable = r.Values[0], r.Values[1], r.Values[2]
	rows.findSpan()
	lastSecond := j.endedMs/1000 + maxStraySeconds
	if j.endedMs == null {
		lastSecond = j.createdMs/1000 + maxJobDays*history.Day
	}
	if rows.from < j.createdMs/1000-maxStraySeconds || rows.to-1 > lastSecond {
		return fmt.Errorf("%s has a period_start that is outside its life, or past the limit of %d days. %s",
			jobName(r), maxJobDays, checkZones)
	}
	w.periods = cover(w.periods, history.Period{Start: rows.from, End: rows.to})
	if !f.shows(hasSlotTime | hasRunnable | periodHasSeconds) {
		offMinute := func(ms int64) bool { return ms/1000%history.Minute != 0 }
		f.note(hasSlotTime.when(slices.Max(rows.slotMs) != null) | hasRunnable.when(slices.Max(rows.runnable) != null) |
			periodHasSeconds.when(slices.ContainsFunc(rows.atMs, offMinute)))
	}
	if j.sampled {
		j.dropSeconds()
	}
	c, second, err := w.store.addSeconds(j, rows, &w.seconds)
	if c != 0 {
		err = contradiction(f, w.store.files[max(j.file, j.rowsFile)], jobName(r)+" at "+history.Format(second), c)
		if !f.shows(periodHasSeconds) {
			err = fmt.Errorf("%w. It may be that %w", err, errMinutePeriods)
		}
	}
	j.rowsFile = max(j.rowsFile, f.index)
	return err
}
