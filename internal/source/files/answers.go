package files

import (
	"context"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Totals sums the jobs on every core.
func (l *loaded) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	sums := make([]*history.Totals, cores())
	for core := range sums {
		sums[core] = history.NewTotals()
	}
	add := func(core int, jobs []history.Job) {
		sums[core].AddJobs(&history.JobSet{Projects: l.Set.Projects, Reservations: l.Set.Reservations, Jobs: jobs}, request)
	}
	var err error
	if l.spooled != nil {
		var turns [2]sync.Mutex // each partition spans the window, so each sum in use is as large as the whole
		err = l.spooled.eachPartition(ctx, func(core int, part assembled) (timelinesKept bool) {
			sum := core % len(turns)
			turns[sum].Lock()
			defer turns[sum].Unlock()
			add(sum, part.jobs)
			return false
		})
	} else {
		shares := l.shares()
		err = inParallel(ctx, len(shares), func(core, share int) error {
			add(core, shares[share])
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	totals, err := (&history.Recorded{Billed: l.Billed}).Totals(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, sum := range sums {
		for stream, part := range sum.Streams {
			if whole := totals.Streams[stream]; whole != nil {
				addStream(whole, part)
			} else {
				totals.Streams[stream] = part
			}
		}
	}
	return totals, nil
}

func addStream(to, part *history.StreamTotals) {
	to.Load.AddAll(part.Load)
	for duration, jobs := range part.Durations {
		to.Durations[duration] += jobs
	}
	for id, project := range part.Projects {
		*to.Project(id) = to.Project(id).Plus(*project)
	}
	for i, class := range part.Classes {
		to.Classes[i].Jobs += class.Jobs
		to.Classes[i].Seconds += class.Seconds
	}
	to.ExternalSlotMs += part.ExternalSlotMs
	to.CoarseSlotMs += part.CoarseSlotMs
}

func (l *loaded) Jobs(ctx context.Context, request history.Request, sampling history.Sampling) (*history.JobSet, error) {
	if l.spooled == nil {
		if err := l.sort(ctx); err != nil {
			return nil, err
		}
		return l.Recorded.Jobs(ctx, request, sampling)
	}
	samples := make([][][]history.Job, cores())
	err := l.spooled.eachPartition(ctx, func(core int, part assembled) (timelinesKept bool) {
		set, sample := l.Set, part.jobs[:0]
		set.Jobs = part.jobs
		for _, job := range set.Selected(request) {
			if sampling.Weight(job) > 0 {
				job.Timeline = slices.Clone(job.Timeline)
				sample = append(sample, *job)
			}
		}
		samples[core] = append(samples[core], slices.Clone(sample))
		return false
	})
	if err != nil {
		return nil, err
	}
	set := l.Set
	set.Jobs, err = sortJobs(ctx, l.Set, slices.Concat(samples...), l.Capacity.JobSpan)
	return &set, err
}
