package files

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// bounds is how much of a history stays in memory.
type bounds struct {
	jobs        history.Budget
	spoolBytes  int
	cachedBytes int64 // smaller files are parsed as fast as the cache is read
}

var defaultBounds = bounds{history.DefaultBudget, 320 << 20, 1 << 20}

// loaded is the files' content. Past the budget it holds no jobs, and each
// question puts them together again from the spool, a partition at a time.
type loaded struct {
	history.Recorded
	projectless bool // some job has no project
	spooled     *jobContext

	mutex    sync.Mutex
	unsorted [][]history.Job // the jobs, until something needs them in Set: sums do not
}

func load(ctx context.Context, files []*file, config Config, limit bounds) (*loaded, error) {
	l, r := &loaded{}, newReader(files, config.Location, &spool{memoryLeft: limit.spoolBytes})
	defer func() {
		if l.spooled == nil {
			r.spool.close()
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
	if err := rows.record(h, &l.Recorded); err != nil {
		return nil, err
	}
	l.Capacity.CommitmentsKnown = slices.ContainsFunc(files, (*file).showsCommitments)
	if err := l.addJobs(ctx, r.newJobContext(h, rows.ranIn, &l.Capacity), limit.jobs); err != nil {
		return nil, err
	}
	for i := range l.Capacity.Commitments {
		ledger.Age(&l.Capacity.Commitments[i], l.Capacity.JobSpan.End)
	}
	l.Capacity.Findings = findingsOf(files, h, &l.Capacity)
	if err := l.checkUnstated(ctx, rows, h); err != nil {
		l.spooled = nil // so that the spool is closed
		return nil, err
	}
	return l, nil
}

// addJobs checks every job, and keeps them if they fit the budget.
func (l *loaded) addJobs(ctx context.Context, c *jobContext, budget history.Budget) error {
	var (
		span  = extent{Period: noSeconds}
		size  history.Budget
		kept  = make([]calendar, cores())
		fits  = true
		done  int64
		mutex sync.Mutex
	)
	err := c.eachPartition(ctx, func(core int, part assembled) (timelinesKept bool) {
		mutex.Lock()
		span.add(part.extent)
		for i, covered := range part.coverage {
			c.files[i].coverage.add(covered)
		}
		l.projectless = l.projectless || part.projectless
		size, done = history.Budget{Jobs: size.Jobs + int64(len(part.jobs)), Seconds: size.Seconds + part.seconds}, done+1
		// Partitions are alike, so an excess shows long before the memory is spent.
		share := min(partitions, done+partitions/4)
		fits = fits && size.Jobs*partitions <= budget.Jobs*share && size.Seconds*partitions <= budget.Seconds*share
		timelinesKept = fits
		mutex.Unlock()
		if timelinesKept {
			kept[core].add(part.jobs)
		} else {
			kept[core] = calendar{}
		}
		return timelinesKept
	})
	if err != nil {
		return err
	}
	if span.Seconds() > maxSpanYears*366*history.Day {
		return span.lastFile.blame(fmt.Errorf("it has a job at %s, and %q has one at %s: over the limit of %d years apart. "+
			"Correct or remove the one whose creation time is wrong", history.Format(span.End), span.firstFile.path, history.Format(span.Start), maxSpanYears))
	}
	if span.Seconds() > 0 {
		l.Capacity.JobSpan = span.Period
	}
	if l.Set = c.tables; fits {
		l.unsorted = partsOf(kept)
	} else {
		l.spooled = c
	}
	return nil
}

// eachPartition puts the partitions together, and uses them, on every core.
func (c *jobContext) eachPartition(ctx context.Context, use func(core int, part assembled) (timelinesKept bool)) error {
	var spent atomic.Int64
	assemblers := make([]assembler, cores())
	return inParallel(ctx, partitions, func(core, partition int) error {
		a := &assemblers[core]
		a.jobContext, a.spent = c, &spent
		part, err := a.assemble(partition)
		if err == nil && use(core, part) {
			a.slab = nil
		}
		return err
	})
}
