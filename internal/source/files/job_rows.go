package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

const checkZones = "Check that all times are in one time zone, or export the view again"

var (
	errEndsEarly  = errors.New("is before the job was created. " + checkZones)
	errStartsLate = errors.New("is after the job ended. " + checkZones)
	errLongJob    = fmt.Errorf("makes the job last over the limit of %d days. Correct it, or remove the job", maxJobDays)
)

// mostRemembered bounds what a reader keeps of the cells that it has parsed.
const mostRemembered = 100_000

// jobReader is one worker's way from rows of JOBS and JOBS_TIMELINE to the store.
type jobReader struct {
	store    *jobStore
	location string              // if one was chosen
	kinds    map[uint64]readKind // by the hash of their cells
	labels   map[uint64]uint32   // likewise
	recent   [1 << 12]recentJob  // far more than run at once
	hour     *hour               // of the last job
	samples  recordList
	room     []uint32 // from which it cuts the seconds of parts
	example  []byte

	periods    history.Period // that its timeline rows span
	latestMs   int64
	singleRows int // the latest, which each differed from the next
}

// recentJob is the facts of the rows that have some fixed columns. It spares parsing
// them again for each second, where rows come in order of time.
type recentJob struct {
	cells uint64
	facts jobFacts
}

func newJobReader(store *jobStore, location string) *jobReader {
	fields := [3]table.Column{sampleElapsedMs, sampleSlotMs, sampleRunnable}
	return &jobReader{
		store: store, location: strings.ToLower(location), kinds: map[uint64]readKind{}, periods: noSeconds,
		labels:  map[uint64]uint32{},
		samples: recordList{list: samples, fields: fields, largest: largestSlotMs, keys: map[string]int{}},
	}
}

func jobName(r *table.Row) string { return fmt.Sprintf("job %.100q", r.RequiredText(jobID)) }

func (w *jobReader) add(ctx context.Context, f *file, r *table.Row) error {
	facts := w.factsOf(f, r)
	if r.Err() != nil {
		return r.Err()
	}
	if start := history.FloorTo(facts.CreatedMs/1000, history.Hour); w.hour == nil || w.hour.start != start {
		w.hour = w.store.hourAt(start)
	}
	addedBytes, err := w.addToHour(f, r, facts)
	if err != nil || addedBytes == 0 {
		return err
	}
	w.store.heldBytes.Add(addedBytes)
	return w.store.spillOver(ctx, w.store.limits.heldBytes)
}

func (w *jobReader) addToHour(f *file, r *table.Row, facts *jobFacts) (addedBytes int64, err error) {
	var seconds partSeconds
	if f.view == jobs {
		sampled, _ := w.samples.read(r)
		err = cmp.Or(r.Err(), w.addSamples(&seconds, facts, sampled))
	}
	w.hour.mutex.Lock()
	defer w.hour.mutex.Unlock()
	before := w.hour.bytes
	if f.view == jobs {
		w.hour.add(facts, &seconds)
	} else {
		err = w.addSeconds(f, r, facts)
	}
	return w.hour.bytes - before, cmp.Or(err, w.hour.checkSize(&w.store.limits))
}

// factsOf returns those of a row's job, until the next call.
func (w *jobReader) factsOf(f *file, r *table.Row) *jobFacts {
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
		return &job.facts
	}
	id := r.RequiredText(jobID)
	kind := w.readKind(f, r, id)
	job.cells, job.facts = 0, jobFacts{
		ID: xxh3.Hash(id), Kind: kind.number, Query: w.readQuery(r, id), Labels: w.readLabels(f, r), File: f.index,
	}
	w.readFacts(f, r, &job.facts, kind)
	if parent := r.Text(parentJobID); parent != nil {
		job.facts.Parent = xxh3.Hash(parent) + kind.key
	}
	if r.Err() == nil {
		job.cells = cells
	}
	return &job.facts
}

func (w *jobReader) readFacts(f *file, r *table.Row, j *jobFacts, kind readKind) {
	j.CreatedMs, j.StartedMs, j.EndedMs = r.RequiredTime(createdAt), r.Time(startedAt), r.Time(endedAt)
	j.BytesBilled, j.BytesProcessed = r.Amount(bytesBilled, largestCount), r.Amount(bytesProcessed, largestCount)
	j.SlotMs = null
	if f.view == jobs {
		j.SlotMs = r.Amount(totalSlotMs, largestSlotMs)
	}
	const longestMs = maxJobDays * history.Day * 1000
	switch finished := j.EndedMs != null; {
	case j.StartedMs != null && j.StartedMs < j.CreatedMs-maxStraySeconds*1000:
		r.Fail(startedAt, errEndsEarly)
	case finished && j.EndedMs <= j.CreatedMs-1000: // Under a second may be a dropped fraction.
		r.Fail(endedAt, errEndsEarly)
	case j.StartedMs > j.CreatedMs+longestMs:
		r.Fail(startedAt, errLongJob)
	case j.EndedMs > j.CreatedMs+longestMs:
		r.Fail(endedAt, errLongJob)
	case finished && j.StartedMs > j.EndedMs+1000:
		r.Fail(startedAt, errStartsLate)
	case finished && j.SlotMs > largestPerPeriod && j.SlotMs/(max(0, j.EndedMs-j.startMs())/1000+1) > largestPerPeriod:
		r.Fail(totalSlotMs, table.ErrHuge)
	}
	w.latestMs = max(w.latestMs, j.startMs(), j.EndedMs)
	f.note(hasSlotTime.when(j.SlotMs != null) | instantJobs.when(j.EndedMs == j.CreatedMs && !kind.cacheHit) |
		longJobs.when(j.EndedMs-j.CreatedMs > 2000) | workedJobs.when(j.ranLong() && !kind.failed && !kind.cacheHit) |
		hasFractions.when(j.CreatedMs%1000 != 0 || max(0, j.EndedMs)%1000 != 0) |
		jobHasSeconds.when(j.CreatedMs%60_000 != 0 || max(0, j.EndedMs)%60_000 != 0))
}
