package history

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sort"
	"sync"
)

// Recorded is a source whose whole content is at hand.
type Recorded struct {
	From     Traits
	Capacity Inventory
	Set      JobSet                    // sorted
	Billed   map[string][]BilledMinute // by reservation, ascending
	Folders  map[string][]string       // as in Totals

	// Stored, unless it is nil, gives jobs that are too many for Set, which has only their names. It passes on
	// sorted blocks that are not empty, one after another: all from the first that touches the period to the last.
	Stored func(ctx context.Context, p Period, use func(jobs []*Job) error) error
}

var _ Source = (*Recorded)(nil)

// Traits implements Source.
func (r *Recorded) Traits() Traits { return r.From }

// Fingerprint implements Source.
func (r *Recorded) Fingerprint(context.Context) (string, error) { return "", nil }

// Inventory implements Source.
func (r *Recorded) Inventory(context.Context, int64) (*Inventory, error) { return &r.Capacity, nil }

// eachBlock passes on sorted jobs, among which are all that touch a period.
func (r *Recorded) eachBlock(ctx context.Context, p Period, use func(jobs []*Job) error) error {
	if r.Stored != nil {
		return r.Stored(ctx, p, use)
	}
	return use(r.Set.Jobs)
}

// eachSelected passes on the jobs that a request selects, in order. Each lasts until the next call.
func (r *Recorded) eachSelected(ctx context.Context, request Request, use func(*Job)) error {
	selection := r.Set.Select(request)
	return r.eachBlock(ctx, request.Window.Period, func(jobs []*Job) error {
		for _, job := range jobs {
			if selection.Has(job) {
				use(job)
			}
		}
		return nil
	})
}

// Many jobs are cut into a share for each core. Each share has sums of its own, so it must not be small.
const leastShare, mostShares = 1 << 16, 8

// eachShare runs a task for each share of some jobs, side by side.
func eachShare(jobs int, task func(share, from, to int)) {
	var group sync.WaitGroup
	count := min(runtime.GOMAXPROCS(0), mostShares, 1+jobs/leastShare)
	for i := range count {
		group.Go(func() { task(i, i*jobs/count, (i+1)*jobs/count) })
	}
	group.Wait()
}

// Totals implements Source.
func (r *Recorded) Totals(ctx context.Context, request Request) (*Totals, error) {
	selection, shares := r.Set.Select(request), make([]*Totals, mostShares)
	for i := range shares {
		shares[i] = NewTotals()
	}
	err := r.eachBlock(ctx, request.Window.Period, func(jobs []*Job) error {
		eachShare(len(jobs), func(share, from, to int) {
			adder := shares[share].Adder(selection)
			for _, job := range jobs[from:to] {
				adder.Add(job)
			}
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	totals := shares[0]
	for _, share := range shares[1:] {
		totals.Absorb(share)
	}
	totals.Folders = r.Folders
	for _, name := range request.Reservations {
		if minutes := MinutesIn(request.Window, r.Billed[name]); len(minutes) > 0 {
			totals.Billed[name] = minutes
		}
	}
	return totals, nil
}

// Jobs implements Source.
func (r *Recorded) Jobs(ctx context.Context, request Request, sampling Sampling) (_ *JobSet, err error) {
	if r.Stored != nil {
		return r.storedJobs(ctx, request, sampling)
	}
	kept := r.Set
	kept.Jobs, err = keptOf(ctx, r.Set.Jobs, 0, len(r.Set.Jobs), r.Set.Select(request), sampling)
	if err != nil {
		return nil, err
	}
	return &kept, nil
}

// keptOf returns the jobs from one index to another that are selected and sampled. The rest only show their runs.
// It copies only those that are kept with a run.
func keptOf(
	ctx context.Context, all []*Job, first, end int, selection *Selection, sampling Sampling,
) (_ []*Job, err error) {
	var runs []*run
	if !sampling.KeepsAll() {
		if runs, err = findRuns(ctx, all); err != nil {
			return nil, err
		}
	}
	jobs, kept := all[first:end], make([]*Job, end-first)
	eachShare(len(jobs), func(_, from, to int) {
		for i := from; i < to; i++ {
			switch job := jobs[i]; {
			case !selection.Has(job):
			case runs != nil && runs[first+i] != nil:
				if marked := runs[first+i].mark(job); sampling.Weight(&marked) > 0 {
					kept[i] = new(marked)
				}
			case sampling.Weight(job) > 0:
				kept[i] = job
			}
		}
	})
	return slices.DeleteFunc(kept, func(job *Job) bool { return job == nil }), nil
}

// storedJobs holds only the sample and a few days, since a job's run is decided by the jobs within reach of it.
func (r *Recorded) storedJobs(ctx context.Context, request Request, sampling Sampling) (*JobSet, error) {
	var reachMs int64
	if !sampling.KeepsAll() {
		reachMs = Runs.LongestMs + Hour*1000
	}
	var kept []*Job
	near, decided, selection := r.Set, 0, r.Set.Select(request)
	before := func(ms int64) int {
		return sort.Search(len(near.Jobs), func(i int) bool { return near.Jobs[i].CreatedMs >= ms })
	}
	decide := func(untilMs int64) error {
		end, past := before(untilMs), before(untilMs-reachMs)
		more, err := keptOf(ctx, near.Jobs, decided, end, selection, sampling)
		kept = append(kept, CopyJobs(more)...) // The originals would keep their whole blocks in memory.
		near.Jobs, decided = slices.Delete(near.Jobs, 0, past), end-past
		return err
	}
	around := Period{request.Window.Start - reachMs/1000, request.Window.End + reachMs/1000}
	if err := r.Stored(ctx, around, func(jobs []*Job) error {
		near.Jobs = append(near.Jobs, jobs...)
		if untilMs := jobs[0].CreatedMs - reachMs; untilMs > near.Jobs[decided].CreatedMs+reachMs {
			return decide(untilMs)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if err := decide(math.MaxInt64); err != nil {
		return nil, err
	}
	near.Jobs = kept
	return &near, nil
}

// DailyLoad implements Source.
func (r *Recorded) DailyLoad(ctx context.Context, request Request) ([]DayLoad, error) {
	covered := request.Window.Period
	if span := r.Capacity.JobSpan; span.Seconds() > 0 {
		covered = covered.Overlap(Period{FloorTo(span.Start, Hour), CeilTo(span.End, Hour)})
	}
	var mutex sync.Mutex
	selection, slotMs := r.Set.Select(request), map[int64]int64{}
	err := r.eachBlock(ctx, request.Window.Period, func(jobs []*Job) error {
		eachShare(len(jobs), func(_, from, to int) {
			for from < to {
				day := DayLoad{Start: FloorTo(jobs[from].CreatedMs/1000, Day)}
				for ; from < to && FloorTo(jobs[from].CreatedMs/1000, Day) == day.Start; from++ {
					if selection.Has(jobs[from]) {
						day.SlotMs += jobs[from].SlotMs()
					}
				}
				mutex.Lock()
				slotMs[day.Start] += day.SlotMs
				mutex.Unlock()
			}
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return WholeDays(request.Window, covered, slotMs), nil
}

// WholeDays lists the UTC days that lie wholly in both a window and a period, given their slot time by their start.
func WholeDays(w Window, covered Period, slotMs map[int64]int64) (days []DayLoad) {
	covered = covered.Overlap(w.Period)
	for start := CeilTo(covered.Start, Day); start+Day <= covered.End; start += Day {
		if w.SecondsOf(Period{start, start + Day}) == Day {
			days = append(days, DayLoad{start, slotMs[start]})
		}
	}
	return days
}
