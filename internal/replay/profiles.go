package replay

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// listJobs lays out the jobs and their replicas, and returns their indexes in the order of creation.
func (r *reading) listJobs() (byCreation []int32) {
	var count int
	for w, observed := range r.observed {
		r.workloads[w].offset = count
		count += len(observed.jobs)
		for i := 0; i < len(observed.jobs) && !r.sampling.KeepsAll(); i++ {
			count += int(replicaCount(max(0, int64(r.weights[observed.jobs[i]])-1)))
		}
	}
	r.jobs, byCreation = make([]job, count), make([]int32, 0, count)
	for i := range r.workloads {
		w := &r.workloads[i]
		w.jobs = r.jobs[w.offset:w.offset]
	}
	for source, workload := range r.workloadOf {
		if workload == noWorkload {
			continue
		}
		w := &r.workloads[workload]
		add := func(j job) {
			j.source, j.workload, j.step = int32(source), workload, noStep
			byCreation = append(byCreation, int32(w.offset+len(w.jobs)))
			w.jobs = append(w.jobs, j)
		}
		weight := int64(r.weights[source])
		add(job{weight: uint32(weight), copies: 1})
		for i := range replicaCount(weight - 1) {
			add(replica(weight-1, i))
		}
	}
	return byCreation
}

// makeProfiles unthrottles the jobs. They keep their real start times for now.
func (r *reading) makeProfiles(ctx context.Context, byCreation []int32) error {
	unthrottlers := make([]unthrottler, len(r.observed))
	for i, observed := range r.observed {
		unthrottlers[i] = unthrottler{
			window: r.window, workload: &r.observed[i], burstShapeOf: r.burstShapeOf,
		}
		if r.hiddenWaits {
			unthrottlers[i].hiddenWaits = observed.place.account.AtPeak
		}
	}
	takeTimeline := func(j *job) { unthrottlers[j.workload].takeTimeline(r.sources[j.source], j) }
	unthrottle := func(j *job) {
		unthrottlers[j.workload].unthrottle(r.sources[j.source], j)
		r.describe(j)
	}
	if r.sampling.KeepsAll() {
		return r.eachJob(ctx, byCreation, takeTimeline, unthrottle)
	}
	if err := r.eachJob(ctx, byCreation, takeTimeline); err != nil {
		return err
	}
	for _, s := range r.streams {
		if ctx.Err() == nil {
			r.shareOutDropped(s)
		}
	}
	return r.eachJob(ctx, byCreation, unthrottle)
}

// eachJob takes some jobs through some steps, on every core.
func (r *reading) eachJob(ctx context.Context, indexes []int32, steps ...func(*job)) error {
	const jobsPerTask = 4096
	group, ctx := errgroup.WithContext(ctx)
	for task := range slices.Chunk(indexes, jobsPerTask) {
		goOnCore(ctx, group, func() {
			for _, i := range task {
				for _, step := range steps {
					step(&r.jobs[i])
				}
			}
		})
	}
	return group.Wait()
}
