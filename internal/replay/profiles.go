package replay

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// makeProfiles unthrottles the jobs. They keep their real start times for now.
func (r *reading) makeProfiles(ctx context.Context) error {
	r.jobs, r.profiles = make([]job, r.jobCount), make([][]uint32, r.jobCount)
	unthrottlers := make([]unthrottler, len(r.observed))
	for i := range r.observed {
		observed := &r.observed[i]
		r.workloads[i].offset, r.workloads[i].jobs = observed.offset, r.jobs[observed.offset:][:observed.jobCount]
		unthrottlers[i] = unthrottler{window: r.window, workload: observed, burstShapeOf: r.burstShapeOf}
		if r.hiddenWaits {
			unthrottlers[i].hiddenWaits = observed.place.account.AtPeak
		}
	}
	takeTimeline := func(source, index int32) {
		j := job{weight: r.weights[source], copies: 1}
		if first := r.firstJobs[source]; index > first {
			j = replica(int64(j.weight)-1, int64(index-first-1))
		}
		slotMs := r.sources[source].SlotMs()
		j.source, j.workload, j.step = source, r.workloadOf[source], noStep
		j.class, j.slotMs = classOf(slotMs), float32(slotMs)
		r.jobs[index], r.profiles[index] = j, unthrottlers[j.workload].takeTimeline(r.sources[source], &j)
	}
	unthrottle := func(source, index int32) {
		j := &r.jobs[index]
		r.profiles[index] = unthrottlers[j.workload].unthrottle(r.sources[source], j, r.profiles[index])
		r.describe(j)
	}
	if r.sampling.KeepsAll() {
		return r.eachJob(ctx, takeTimeline, unthrottle)
	}
	if err := r.eachJob(ctx, takeTimeline); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	for _, s := range r.streams {
		goOnCore(running, group, func() { r.shareOutDropped(s) })
	}
	return cmp.Or(group.Wait(), r.eachJob(ctx, unthrottle))
}

// eachJob takes every job through some steps, on every core. It goes through the sources as they lie in memory.
func (r *reading) eachJob(ctx context.Context, steps ...func(source, index int32)) error {
	const sourcesPerTask = 8192
	group, ctx := errgroup.WithContext(ctx)
	for from := 0; from < len(r.sources); from += sourcesPerTask {
		goOnCore(ctx, group, func() {
			for source := from; source < min(from+sourcesPerTask, len(r.sources)); source++ {
				if r.workloadOf[source] == noWorkload {
					continue
				}
				for k := range jobsFor(r.weights[source]) {
					for _, step := range steps {
						step(int32(source), r.firstJobs[source]+k)
					}
				}
			}
		})
	}
	return group.Wait()
}
