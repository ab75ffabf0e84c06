package files

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
)

// jobBuilder turns the store's parts into jobs, an hour at a time.
type jobBuilder struct {
	*jobStore
	admin    *adminProject
	assigned assignmentsByName
	periods  history.Period // that all the timeline rows span
	latestMs int64

	abroad, foldersInParquet []bool            // by file
	details                  []history.Details // by file
	namesParents             bool

	resolved    []*resolvedKind // by number
	mergedKinds sync.Map        // by kindPair
	hours       []*surveyedHour
	homes       map[uint64]*hour // by key, of the jobs that are in several
	parents     map[uint64]uint32
	known       history.Details
}

func newJobBuilder(store *jobStore, readers []*jobReader, admin *adminProject, assigned assignmentsByName) *jobBuilder {
	b := &jobBuilder{jobStore: store, admin: admin, assigned: assigned, periods: noSeconds}
	for _, reader := range readers {
		b.periods, b.latestMs = cover(b.periods, reader.periods), max(b.latestMs, reader.latestMs)
	}
	for _, f := range b.files {
		b.abroad, b.details = append(b.abroad, admin.isAbroad(mention{file: f})), append(b.details, f.details())
		b.foldersInParquet = append(b.foldersInParquet, f.Parquet && f.has(folderNumbers)) // Its empty list reads as NULL.
		b.namesParents, b.known = b.namesParents || f.namesParents(), either(b.known, f.details())
	}
	for _, kind := range b.kinds {
		b.resolved = append(b.resolved, b.resolve(kind))
	}
	for _, h := range b.sortedHours() {
		b.hours, h.open = append(b.hours, &surveyedHour{hour: h}), nil
	}
	return b
}

func (s *jobStore) isSpilled() bool { return s.spill.handle != nil }

// build gives the content its jobs: in memory or, if they are too many, from disk for each question.
// It returns the second in which each reservation's last job with any work was created.
func (b *jobBuilder) build(ctx context.Context, to *content) (lastJobs map[string]int64, err error) {
	if err := b.surveyAll(ctx); err != nil {
		return nil, err
	}
	if to.Capacity.JobSpan, err = b.checkLimits(); err != nil {
		return nil, err
	}
	findChildlessScripts(b.hours)
	to.Set.Projects, to.Set.Reservations = b.number()
	b.tags.giveTo(to, b.files, b.known)
	to.Folders, b.known = b.folders(), to.Set.Known

	to.Detailed = map[int64]detailCounts{}
	firstJobs, newSeconds := make([]int, len(b.hours)+1), int64(0)
	for i, h := range b.hours {
		firstJobs[i+1], newSeconds = firstJobs[i]+h.jobs, newSeconds+h.newSeconds
		to.Detailed[h.start] = h.detailed
		h.keys, h.parents, h.scripts = nil, nil, scripts{}
	}
	names := to.Set
	if b.isSpilled() || b.heldBytes.Load()+4*newSeconds > b.limits.heldBytes {
		to.Stored = func(ctx context.Context, p history.Period, use func([]*history.Job) error) error {
			return b.stream(ctx, &names, p, use)
		}
		if err := b.spillOver(ctx, -1); err != nil {
			return nil, err
		}
	} else {
		to.Set.Jobs = make([]*history.Job, firstJobs[len(b.hours)])
	}

	var mutex sync.Mutex
	lastJobs = map[string]int64{}
	return lastJobs, b.eachHour(ctx, "putting the jobs together", b.hours, func(i int, h *surveyedHour) error {
		covered := make(map[uint32]*coverage)
		var jobs []*history.Job
		if to.Stored == nil {
			jobs, h.blocks = to.Set.Jobs[firstJobs[i]:firstJobs[i]], nil
		}
		jobs, err := b.jobsOf(ctx, h, &names, jobs, covered)
		h.sorted = sortedParts{}
		last := make([]int64, len(to.Set.Reservations))
		for _, job := range jobs {
			if job.Timeline.Len() > 0 {
				last[job.Reservation] = job.CreatedMs / 1000
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		for k, name := range to.Set.Reservations {
			lastJobs[name] = max(lastJobs[name], last[k])
		}
		for file, some := range covered {
			b.files[file].coverage.add(some)
		}
		return err
	})
}

// eachHour runs a task for some hours, on every core. Of several faults, the earliest is reported.
func (b *jobBuilder) eachHour(
	ctx context.Context, phase string, hours []*surveyedHour, task func(int, *surveyedHour) error,
) error {
	group, running := newGroup(ctx)
	errs := make([]error, len(hours))
	for i := 0; i < len(hours) && running.Err() == nil; i++ {
		progress.Report(ctx, phase, int64(i), int64(len(hours)))
		group.Go(func() error {
			errs[i] = task(i, hours[i])
			return errs[i]
		})
	}
	_ = group.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// stream implements history.Recorded.Stored. The next hours are put together while one is used.
func (b *jobBuilder) stream(
	ctx context.Context, names *history.JobSet, p history.Period, use func([]*history.Job) error,
) error {
	hours := b.hours
	for len(hours) > 0 && max(hours[0].span.End, hours[0].start+history.Hour) <= p.Start {
		hours = hours[1:]
	}
	hours = slices.DeleteFunc(slices.Clone(hours), func(h *surveyedHour) bool {
		return h.jobs == 0 || min(h.start, h.span.Start) >= p.End
	})
	turns := make([]sync.WaitGroup, len(hours)+1)
	for i := range hours {
		turns[i+1].Add(1)
	}
	return b.eachHour(ctx, "reading the jobs back from disk", hours, func(i int, h *surveyedHour) error {
		defer turns[i+1].Done()
		jobs, err := b.jobsOf(ctx, h, names, nil, nil)
		if turns[i].Wait(); err != nil {
			return err
		}
		return use(jobs)
	})
}

// number sorts the names of projects and reservations, and numbers submitters and parents by their first job.
// So the order of reading changes no number, and none tells anything of an address.
func (b *jobBuilder) number() (projects, reservations []string) {
	kinds, submitters := map[*resolvedKind]bool{}, map[uint64]uint32{0: 0}
	b.parents = map[uint64]uint32{0: 0}
	next := func(numbers map[uint64]uint32, hash uint64) uint32 {
		if numbers[hash] == 0 && hash != 0 {
			numbers[hash] = uint32(len(numbers))
		}
		return numbers[hash]
	}
	for _, h := range b.hours {
		for _, kind := range h.kinds {
			kinds[kind], kind.job.Submitter = true, next(submitters, kind.submitter)
		}
		for _, parent := range h.parents {
			next(b.parents, parent)
		}
	}
	for kind := range kinds {
		projects, reservations = append(projects, kind.projectName()), append(reservations, kind.name)
	}
	slices.Sort(projects)
	slices.Sort(reservations)
	projects, reservations = slices.Compact(projects), slices.Compact(reservations)
	for kind := range kinds {
		project, _ := slices.BinarySearch(projects, kind.projectName())
		reservation, _ := slices.BinarySearch(reservations, kind.name)
		kind.job.Project, kind.job.Reservation = uint32(project), uint32(reservation)
	}
	return projects, reservations
}

// folders returns each project's, as its latest job has them.
func (b *jobBuilder) folders() (folders map[string][]string) {
	latest := map[string]string{}
	for _, h := range b.hours {
		for _, kind := range slices.SortedFunc(maps.Keys(h.latestKinds), func(x, y *resolvedKind) int {
			return cmp.Or(cmp.Compare(h.latestKinds[x], h.latestKinds[y]), cmp.Compare(x.folders, y.folders))
		}) {
			latest[kind.projectName()] = kind.folders
		}
	}
	if len(latest) > 0 {
		folders = map[string][]string{}
	}
	for project, list := range latest {
		folders[project] = append([]string{}, folderNumber.FindAllString(list, -1)...)
	}
	return folders
}

// jobsOf returns an hour's jobs that count, in order and in the buffer if they fit.
// It adds to the coverage of their files, unless that is nil.
func (b *jobBuilder) jobsOf(
	ctx context.Context, h *surveyedHour, names *history.JobSet, buffer []*history.Job, covered map[uint32]*coverage,
) (_ []*history.Job, err error) {
	sorted := h.sorted
	if b.isSpilled() {
		if sorted, err = b.sort(h); err != nil {
			return nil, err
		}
	}
	jobs := slices.Grow(buffer, h.jobs)
	err = b.eachJob(sorted, func(j *wholeJob) error {
		if !b.counts(j) {
			return nil
		}
		job := j.parts[0].draft
		jobs = append(jobs, job)
		if len(jobs)%64 == 0 && ctx.Err() != nil { // Spreading long jobs takes a while.
			return ctx.Err()
		}
		return b.describe(job, j, covered)
	})
	tied := *names
	for first, end := 0, 0; first < len(jobs); first = end {
		for end < len(jobs) && jobs[end].CreatedMs == jobs[first].CreatedMs {
			end++
		}
		if tied.Jobs = jobs[first:end]; end-first > 1 {
			tied.Sort()
		}
	}
	return jobs, err
}

// describe writes a job in the place of one of its drafts.
func (b *jobBuilder) describe(job *history.Job, j *wholeJob, covered map[uint32]*coverage) (err error) {
	var timeline history.Timeline
	if j.rows != noSeconds {
		if timeline, err = b.timelineOf(j); err != nil {
			return err
		}
	}
	*job = j.kind.job
	facts := j.kind.facts
	facts.BytesBilled, facts.BytesProcessed = j.BytesBilled, j.BytesProcessed
	if b.isUntyped(j) {
		facts.JobType, job.Type = "QUERY", history.Query
	}
	job.CreatedMs, job.StartedMs, job.OnDemandBytes = j.CreatedMs, max(0, j.StartedMs), facts.OnDemandBytes()
	if j.EndedMs != null {
		job.EndedMs = max(j.CreatedMs, j.EndedMs)
	}
	if j.Parent != 0 {
		job.Parent = b.parents[j.Parent]
	}
	if b.known.Queries {
		job.Query = j.Query
	}
	if b.known.Labels {
		job.Labels = j.Labels
	}
	if j.rows == noSeconds {
		job.Spread(max(0, j.SlotMs), b.spreadEndMs(j), new([]uint32))
		return nil
	}
	job.FirstSecond, job.Timeline = j.rows.Start, timeline
	if j.samples != nil {
		lacks := j.samples.Flags.Lacks
		job.Coarse, job.NoRunnable = lacks&lacksBursts != 0, lacks&lacksRunnable != 0
	} else {
		job.NoRunnable = job.Timeline.Runnable == nil && !b.files[j.rowsFile].shows(hasRunnable)
	}
	if j.samples == nil && covered != nil {
		some := covered[j.rowsFile]
		if some == nil {
			some = new(coverage)
			covered[j.rowsFile] = some
		}
		some.observe(j, facts.ErrorReason != "", job.Timeline.SlotMs, b.periods)
	}
	for i := 0; j.hasBlanks && i < job.Timeline.Len(); i++ {
		if !isKnown(job.Timeline.SlotMs[i]) {
			job.Timeline.SlotMs[i] = 0
		}
	}
	if j.hasBlanks || j.hasIdleEnd { // The seconds of other jobs need not be fetched from memory.
		job.Trim()
	}
	return nil
}
