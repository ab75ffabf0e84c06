package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/hugepage"
)

// jobBuilder turns the store's records into a sorted JobSet.
type jobBuilder struct {
	*jobStore
	batches []*batch // in the order of creation
	set     history.JobSet
	span    history.Period // of all the jobs in the location, even those that do not count

	resolved []resolvedKind // by kind
	abroad   []bool         // by file
	periods  history.Period // that all the timeline rows span
	latestMs int64
	labeled  bool // Some file names submitters or parents, which are numbered in a fixed order.
}

// resolvedKind is what a kind means for its jobs, once all the files are read.
type resolvedKind struct {
	facts                           history.Facts
	name                            string // of the reservation, as a JobSet has it
	project, reservation, submitter uint32
	abroad, mayBeExternal           bool
	counts, countsAsQuery           bool
	used                            atomic.Bool
}

func buildJobs(
	ctx context.Context, store *jobStore, readers []*jobReader, admin *adminProject, assigned assignmentsByName,
) (*jobBuilder, error) {
	progress.Report(ctx, "sorting the jobs", 0, 0)
	b := &jobBuilder{jobStore: store, batches: store.batches(), periods: noSeconds}
	b.labeled = slices.ContainsFunc(b.files, func(f *file) bool { return f.has(submitter, userEmail, parentJobID) })
	for _, reader := range readers {
		b.periods, b.latestMs = cover(b.periods, reader.periods), max(b.latestMs, reader.latestMs)
	}
	if err := b.arrange(ctx, admin, assigned); err != nil {
		return nil, err
	}
	b.findChildlessScripts()
	if err := b.checkLimits(); err != nil {
		return nil, err
	}
	b.nameTables()
	b.set.Tags = store.tags.known(store.files)
	if err := b.label(ctx); err != nil {
		return nil, err
	}
	return b, b.fill(ctx)
}

// arrange puts the jobs in order, with one record for each.
func (b *jobBuilder) arrange(ctx context.Context, admin *adminProject, assigned assignmentsByName) error {
	repeats := make(chan bool, 1)
	go func() { repeats <- b.mayHaveRepeats() }()
	b.resolveKinds(admin, assigned)
	if err := b.eachBatch(ctx, b.survey); !<-repeats || err != nil {
		return err
	}
	if err := b.joinRepeats(ctx); err != nil {
		return err
	}
	// A joined job may be of a new kind, and may have gained the fraction of its creation.
	b.resolveKinds(admin, assigned)
	return b.eachBatch(ctx, b.survey)
}

func (b *jobBuilder) resolveKinds(admin *adminProject, assigned assignmentsByName) {
	b.abroad, b.resolved = make([]bool, len(b.files)), make([]resolvedKind, len(b.kinds))
	for i, f := range b.files {
		b.abroad[i] = admin.isAbroad(mention{file: f})
	}
	for i, k := range b.kinds {
		r := &b.resolved[i]
		r.facts = history.Facts{
			JobType: k.jobType, StatementType: k.statementType, ErrorReason: k.errorReason, CacheHit: k.cacheHit == isTrue,
			FreePipeline: k.reservation.FreePipeline, Reserved: k.reservation.Name != "", Own: k.own,
		}
		asQuery := r.facts
		asQuery.JobType = "QUERY"
		r.counts, r.countsAsQuery = r.facts.Counts(), asQuery.Counts()
		r.name = k.reservation.NameIn(admin.project)
		r.abroad = cmp.Or(k.reservation.Location, k.location, admin.location) != admin.location
		r.mayBeExternal = r.facts.TrainsModel() &&
			slices.ContainsFunc(assigned[r.name], func(a history.Assignment) bool { return a.JobType == "ML_EXTERNAL" })
	}
}

func (b *jobBuilder) factsOf(j *jobRecord, facts *history.Facts) {
	*facts = b.resolved[j.kind].facts
	facts.BytesBilled, facts.BytesProcessed = j.bytesBilled, j.bytesProcessed
	if b.isUntyped(j) {
		facts.JobType = "QUERY"
	}
}

// isUntyped reports whether a job is taken for a query, because its export has no job_type.
func (b *jobBuilder) isUntyped(j *jobRecord) bool {
	return b.resolved[j.kind].facts.JobType == "" && !b.files[j.file].Present[jobType]
}

// appendCounted adds the records of a shard's jobs that count. As in sort, one short loop fetches them all.
func (b *jobBuilder) appendCounted(counted []*jobRecord, shard *jobShard) []*jobRecord {
	for j := range b.recordsOf(shard) {
		if b.counts(j) {
			counted = append(counted, j)
		}
	}
	return counted
}

// spreadEndMs lets an unfinished job run until the export ends, but no faster than an on-demand project can.
func (b *jobBuilder) spreadEndMs(j *jobRecord) int64 {
	const onDemandSlots = 2000
	switch {
	case j.endedMs != null:
		return j.endedMs
	case j.slotMs <= 0:
		return j.startMs()
	}
	return min(max(b.latestMs, j.startMs()+j.slotMs/onDemandSlots), j.createdMs+(maxJobDays*history.Day-1)*1000)
}

// lifeOf returns the seconds in which the export shows a job.
func (b *jobBuilder) lifeOf(j *jobRecord) history.Period {
	if j.to != 0 && !j.sampled {
		return j.rows()
	}
	endMs := max(b.spreadEndMs(j), j.startMs()+1)
	return history.Period{Start: j.createdMs / 1000, End: max(int64(j.to), history.CeilTo(endMs, 1000)/1000)}
}

func (b *jobBuilder) isAbroad(j *jobRecord) bool {
	return b.resolved[j.kind].abroad || b.abroad[j.file]
}

func (b *jobBuilder) counts(j *jobRecord) bool {
	kind := &b.resolved[j.kind]
	return (kind.counts || kind.countsAsQuery && b.isUntyped(j)) && !b.isAbroad(j)
}

// checkLimits also finds the span of all the batches.
func (b *jobBuilder) checkLimits() error {
	all := extent{span: noSeconds}
	for _, some := range b.batches {
		all.widen(some.span, some.first, some.last)
		all.seconds += some.seconds
	}
	if all.span != noSeconds {
		b.span = all.span
	}
	if all.span.Seconds() > maxSpanYears*366*history.Day {
		return all.last.blame(fmt.Errorf("it has a job at %s, and %q has one at %s: over the limit of %d years apart. "+
			"Correct or remove the one whose creation time is wrong",
			history.Format(all.span.End), all.first.path, history.Format(all.span.Start), maxSpanYears))
	}
	allowed := int64(freeJobSeconds)
	for _, f := range b.files {
		allowed += f.Rows * map[*view]int64{jobs: secondsPerJobsRow, jobsTimeline: secondsPerTimelineRow}[f.view]
	}
	if all.seconds <= allowed {
		return nil
	}
	counted := slices.DeleteFunc(slices.Collect(b.inOrder), func(j *jobRecord) bool { return !b.counts(j) })
	longest := slices.MaxFunc(counted, func(x, y *jobRecord) int {
		return cmp.Compare(b.lifeOf(x).Seconds(), b.lifeOf(y).Seconds())
	})
	return b.files[longest.file].blame(fmt.Errorf("the jobs last longer in all than the limit: %d seconds, plus %d "+
		"for each row of JOBS and %d for each of JOBS_TIMELINE. Check the jobs' end times, or export "+
		"a shorter period", freeJobSeconds, secondsPerJobsRow, secondsPerTimelineRow))
}

// folders returns each project's, as its latest job has them.
func (b *jobBuilder) folders() map[string][]string {
	if !slices.ContainsFunc(b.files, func(f *file) bool { return f.has(folderNumbers) }) {
		return nil
	}
	latest, folders := map[string]string{}, map[string][]string{}
	for j := range b.inOrder {
		// Parquet's empty list reads as NULL.
		if k, f := &b.kinds[j.kind], b.files[j.file]; k.folders != "" || f.Parquet && f.has(folderNumbers) {
			latest[k.project] = k.folders
		}
	}
	for project, list := range latest {
		folders[project] = append([]string{}, folderNumber.FindAllString(list, -1)...)
	}
	return folders
}

// nameTables sorts the names, so that the order of reading changes no index.
func (b *jobBuilder) nameTables() {
	projects, reservations := map[string]bool{}, map[string]bool{}
	for i, k := range b.kinds {
		if b.resolved[i].used.Load() {
			projects[cmp.Or(k.project, history.UnknownProject)], reservations[b.resolved[i].name] = true, true
		}
	}
	b.set.Projects, b.set.Reservations = slices.Sorted(maps.Keys(projects)), slices.Sorted(maps.Keys(reservations))
	for i, k := range b.kinds {
		project, _ := slices.BinarySearch(b.set.Projects, cmp.Or(k.project, history.UnknownProject))
		reservation, _ := slices.BinarySearch(b.set.Reservations, b.resolved[i].name)
		b.resolved[i].project, b.resolved[i].reservation = uint32(project), uint32(reservation)
	}
}

// label numbers submitters and parents by their first job, so that no label tells anything of an address.
func (b *jobBuilder) label(ctx context.Context) error {
	if !b.labeled {
		return nil
	}
	submitters, parents := map[uint64]uint32{0: 0}, map[uint64]uint32{0: 0}
	number := func(labels map[uint64]uint32, hash uint64) uint32 {
		if labels[hash] == 0 && hash != 0 {
			labels[hash] = uint32(len(labels))
		}
		return labels[hash]
	}
	for _, some := range b.batches {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for j := range b.recordsOf(some.shards...) {
			if !b.counts(j) {
				continue
			}
			if kind := &b.resolved[j.kind]; kind.submitter == 0 {
				kind.submitter = number(submitters, b.kinds[j.kind].submitter)
			}
			if j.parent != 0 {
				j.parent = uint64(number(parents, j.parent))
			}
		}
	}
	return nil
}

func (b *jobBuilder) fill(ctx context.Context) error {
	count := 0
	for _, some := range b.batches {
		count += some.jobs
	}
	b.set.Jobs = hugepage.Make[history.Job](count)
	return b.eachBatch(ctx, func(before int, some *batch) {
		jobs, tied, covered := b.set.Jobs[before:before], b.set, &fileCoverage{file: b.files[0]}
		defer covered.flush()
		var counted []*jobRecord
		for _, shard := range some.shards {
			counted = b.appendCounted(counted[:0], shard)
			for _, j := range counted {
				if len(jobs)%64 == 0 && ctx.Err() != nil { // Spreading long jobs takes a while.
					return
				}
				jobs = jobs[:len(jobs)+1]
				b.describe(&jobs[len(jobs)-1], j, covered)
			}
		}
		for first, end := 0, 0; first < len(jobs); first = end {
			for end < len(jobs) && jobs[end].CreatedMs == jobs[first].CreatedMs {
				end++
			}
			if end-first > 1 {
				tied.Jobs = jobs[first:end]
				tied.Sort()
			}
		}
	})
}

// describe fills an empty job from its record.
func (b *jobBuilder) describe(job *history.Job, j *jobRecord, covered *fileCoverage) {
	var facts history.Facts
	b.factsOf(j, &facts)
	kind := &b.resolved[j.kind]
	job.CreatedMs, job.StartedMs, job.OnDemandBytes = j.createdMs, max(0, j.startedMs), facts.OnDemandBytes()
	job.Project, job.Reservation = kind.project, kind.reservation
	job.Submitter, job.Parent = kind.submitter, uint32(j.parent)
	job.External, job.TrainsModel = facts.External() || kind.mayBeExternal, facts.TrainsModel()
	job.Type, job.MaterializedView = facts.Type(), facts.DefinesView() || b.kinds[j.kind].refresh
	job.Query, job.Labels, job.User = j.query, j.labels, b.kinds[j.kind].user
	job.Continuous = b.kinds[j.kind].continuous == isTrue
	if j.endedMs != null {
		job.EndedMs = max(j.createdMs, j.endedMs)
	}
	if j.to == 0 {
		job.Spread(max(0, j.slotMs), b.spreadEndMs(j), new([]uint32))
		return
	}
	job.FirstSecond, job.Timeline = int64(j.from), b.timeline(j)
	if j.sampled {
		job.Coarse, job.NoRunnable = j.samplesLack&lacksBursts != 0, j.samplesLack&lacksRunnable != 0
	} else {
		job.NoRunnable = j.runnableAt.page == 0 && !b.files[j.rowsFile].shows(hasRunnable)
		covered.of(b.files[j.rowsFile]).observe(j, facts.ErrorReason != "", job.Timeline.SlotMs, b.periods)
	}
	for i := 0; j.hasBlanks && i < job.Timeline.Len(); i++ {
		if job.Timeline.SlotMs[i] == absent {
			job.Timeline.SlotMs[i] = 0
		}
	}
	if j.hasBlanks || job.Timeline.Runnable != nil { // The seconds of other jobs need not be fetched from memory.
		job.Trim()
	}
}
