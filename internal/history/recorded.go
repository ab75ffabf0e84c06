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

// Totals implements Source. It sums many jobs on every core.
func (r *Recorded) Totals(ctx context.Context, request Request) (*Totals, error) {
	const leastShare = 1 << 16 // Each share has series of its own.
	selection, shares := r.Set.Select(request), make([]*Totals, min(runtime.GOMAXPROCS(0), 8))
	for i := range shares {
		shares[i] = NewTotals()
	}
	err := r.eachBlock(ctx, request.Window.Period, func(jobs []*Job) error {
		var group sync.WaitGroup
		count := min(len(shares), 1+len(jobs)/leastShare)
		for i, share := range shares[:count] {
			group.Go(func() {
				adder, some := share.Adder(selection), jobs[i*len(jobs)/count:(i+1)*len(jobs)/count]
				for _, job := range some {
					adder.Add(job)
				}
			})
		}
		group.Wait()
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
func (r *Recorded) Jobs(ctx context.Context, request Request, sampling Sampling) (set *JobSet, err error) {
	set = &r.Set
	switch {
	case r.Stored != nil:
		return r.storedJobs(ctx, request, sampling)
	case !sampling.KeepsAll():
		if set, err = set.WithRuns(ctx); err != nil {
			return nil, err
		}
	}
	kept := *set
	kept.Jobs = keptOf(set.Jobs, set.Select(request), sampling)
	return &kept, nil
}

// keptOf returns the jobs that are selected and sampled. If that is all of them, it is the same slice.
func keptOf(jobs []*Job, selection *Selection, sampling Sampling) []*Job {
	isDropped := func(job *Job) bool { return !selection.Has(job) || sampling.Weight(job) == 0 }
	if !slices.ContainsFunc(jobs, isDropped) {
		return jobs
	}
	return slices.DeleteFunc(slices.Clone(jobs), isDropped)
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
	decide := func(untilMs int64) (err error) {
		if !sampling.KeepsAll() {
			for _, job := range near.Jobs {
				job.RunStartMs, job.RunClass = 0, 0
			}
			err = near.markRuns(ctx)
		}
		end, past := before(untilMs), before(untilMs-reachMs)
		// The originals are marked again with the next days, and would keep their whole blocks in memory.
		kept = append(kept, CopyJobs(keptOf(near.Jobs[decided:end], selection, sampling))...)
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
	slotMs := map[int64]int64{}
	err := r.eachSelected(ctx, request, func(job *Job) { slotMs[FloorTo(job.CreatedMs/1000, Day)] += job.SlotMs() })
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
