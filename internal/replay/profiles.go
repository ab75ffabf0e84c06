package replay

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// listJobs lays out the jobs and their replicas, and returns their indexes in the order of
// creation. Their profiles lie in that order, which is about the order in which a replay reads them.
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
	var next uint32
	for source, workload := range r.workloadOf {
		if workload == noWorkload {
			continue
		}
		w, seconds := &r.workloads[workload], uint32(r.sources[source].Timeline.Len())
		add := func(j job) {
			from := r.work.reserve(next, seconds+1)
			j.source, j.workload, j.step, j.from, j.to = int32(source), workload, noStep, from, from+seconds
			byCreation = append(byCreation, int32(w.offset+len(w.jobs)))
			w.jobs, next = append(w.jobs, j), j.to+1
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
	copyTimeline := func(j *job) {
		unthrottlers[j.workload].copyTimeline(r.sources[j.source], j, r.work.slice(j.from, j.to))
	}
	unthrottle := func(j *job) {
		unthrottlers[j.workload].unthrottle(r.sources[j.source], j, r.work.slice(j.from, j.to))
		r.describe(j)
	}
	if r.sampling.KeepsAll() {
		return r.eachJob(ctx, byCreation, copyTimeline, unthrottle)
	}
	if err := r.eachJob(ctx, byCreation, copyTimeline); err != nil {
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
