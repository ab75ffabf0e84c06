package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/spool"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// bounds is how much of a history stays in memory.
type bounds struct {
	rowBytes    int
	jobBytes    int   // which take the place of the rows; enough for history.DefaultBudget
	cachedBytes int64 // smaller files are parsed as fast as the cache is read
}

var defaultBounds = bounds{rowBytes: 320 << 20, jobBytes: 512 << 20, cachedBytes: 1 << 20}

// loaded is the files' content.
type loaded struct {
	outline
	jobs *spool.Pile // by volume
}

// outline is a history without its jobs.
type outline struct {
	history.Recorded
	Count       int64
	Projectless bool // some job has no project
}

func load(ctx context.Context, listed []*file, config Config, limit bounds) (*loaded, error) {
	l, err := loadBy(ctx, byTime, listed, config, limit)
	if errors.Is(err, errNotByTime) {
		return loadBy(ctx, byID, listed, config, limit)
	}
	return l, err
}

func loadBy(ctx context.Context, how partitioning, listed []*file, config Config, limit bounds) (_ *loaded, err error) {
	var files []*file // fresh ones, as an earlier reading may have left its mark
	for _, f := range listed {
		files = append(files, &file{path: f.path, info: f.info, incidental: f.incidental})
	}
	store := new(spool.Store)
	l := &loaded{jobs: store.NewPile(volumes, limit.jobBytes)}
	r := newReader(files, config.Location, store.NewPile(partitions, limit.rowBytes), how)
	defer func() {
		store.Shrink()
		if err != nil || l.jobs.InMemory() {
			store.Close()
		}
	}()
	if err := r.readAll(ctx); err != nil {
		return nil, err
	}
	rows, err := r.capacity()
	if err != nil {
		return nil, err
	}
	if err := checkExports(files, rows); err != nil {
		return nil, err
	}
	h, err := chooseHome(rows.mentions(), config)
	if err != nil {
		return nil, err
	}
	if err := rows.record(ctx, h, &l.Recorded); err != nil {
		return nil, err
	}
	l.Capacity.CommitmentsKnown = slices.ContainsFunc(files, (*file).showsCommitments)
	if how == byTime && isLopsided(r.rows, limit.rowBytes/10) {
		return nil, errNotByTime
	}
	census := store.NewPile(censusPartitions, limit.rowBytes/4)
	err = l.addJobs(ctx, r.newJobContext(h, rows.ranIn, &l.Capacity), census)
	switch _, inFiles := errors.AsType[*fault](err); {
	case how == byTime && inFiles: // it may come of taking one job for two
		err = errNotByTime
	case how == byTime && err == nil:
		err = checkCensus(ctx, census)
	}
	if err != nil {
		return nil, err
	}
	for i := range l.Capacity.Commitments {
		ledger.Age(&l.Capacity.Commitments[i], l.Capacity.JobSpan.End)
	}
	l.Capacity.Findings = findingsOf(files, h, &l.Capacity)
	return l, l.checkUnstated(ctx, rows, h)
}

// addJobs puts the partitions together on every core, and leaves each job's key in the census.
func (l *loaded) addJobs(ctx context.Context, c *jobContext, census *spool.Pile) error {
	var spent atomic.Int64
	assemblers := make([]assembler, cores())
	for core := range assemblers {
		assemblers[core] = assembler{
			jobContext: c, spent: &spent, out: l.jobs.Writer(), census: census.Writer(),
			extent: extent{Period: noSeconds}, coverage: make([]coverage, len(c.files)),
		}
	}
	if err := inParallel(ctx, partitions, func(core, partition int) error { return assemblers[core].assemble(partition) }); err != nil {
		return err
	}
	span, longest := extent{Period: noSeconds}, extent{}
	for core := range assemblers {
		a := &assemblers[core]
		a.out.Flush()
		a.census.Flush()
		span.add(a.extent)
		longest.keepLonger(a.longest)
		for i, covered := range a.coverage {
			c.files[i].coverage.add(covered)
		}
		l.Count, l.Projectless = l.Count+a.count, l.Projectless || a.projectless
	}
	if spent.Load() > c.allowedSeconds {
		return longest.firstFile.blame(fmt.Errorf("the jobs last longer in all than the limit: %d seconds, plus %d for each row of JOBS and %d for each of "+
			"JOBS_TIMELINE. Check the jobs' end times, or export a shorter period", freeJobSeconds, secondsPerJobsRow, secondsPerTimelineRow))
	}
	if span.Seconds() > maxSpanYears*366*history.Day {
		return span.lastFile.blame(fmt.Errorf("it has a job at %s, and %q has one at %s: over the limit of %d years apart. "+
			"Correct or remove the one whose creation time is wrong", history.Format(span.End), span.firstFile.path, history.Format(span.Start), maxSpanYears))
	}
	l.Set = c.tables
	if span.Seconds() > 0 {
		l.Capacity.JobSpan = span.Period
	}
	return l.jobs.Err()
}
