package files

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// sorted returns some of the jobs, in JobSet.Sort's order. Dealing them into short
// stretches of time first is several times faster than one comparison sort.
func (l *loaded) sorted(ctx context.Context, wanted func(*history.Job) bool) (*history.JobSet, error) {
	// Each volume notes its jobs' stretches, which then give way to their places.
	const unwanted = -1
	span, places := l.Capacity.JobSpan, make([][]int32, volumes)
	stretches := int(min(l.Count, history.DefaultBudget.Jobs)) + 1
	stretchMs := span.Seconds()*1000/int64(stretches) + 1
	err := inParallel(ctx, volumes, func(_, volume int) error {
		own := make([]int32, 0, l.Count/(volumes-1))
		defer func() { places[volume] = own }()
		return l.eachJob(volume, func(job *history.Job, _ bool) {
			if own = append(own, unwanted); wanted(job) {
				own[len(own)-1] = int32(min(max(0, job.CreatedMs-span.Start*1000)/stretchMs, int64(stretches-1)))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	starts := make([]int32, stretches+1)
	for _, own := range places {
		for _, stretch := range own {
			if stretch != unwanted {
				starts[stretch]++
			}
		}
	}
	for stretch := range stretches {
		starts[stretch+1] += starts[stretch]
	}
	for _, own := range places {
		for i, stretch := range slices.Backward(own) {
			if stretch != unwanted {
				starts[stretch]--
				own[i] = starts[stretch]
			}
		}
	}

	resume := pauseCollector()
	set := &history.JobSet{Projects: l.Set.Projects, Reservations: l.Set.Reservations, Jobs: make([]history.Job, starts[stretches])}
	err = inParallel(ctx, volumes, func(_, volume int) error {
		own := places[volume]
		return l.eachJob(volume, func(job *history.Job, timelineLasts bool) {
			if own[0] != unwanted {
				if !timelineLasts {
					job.Timeline = history.Timeline{SlotMs: slices.Clone(job.Timeline.SlotMs), Runnable: slices.Clone(job.Timeline.Runnable)}
				}
				set.Jobs[own[0]] = *job
			}
			own = own[1:]
		})
	})
	resume()
	if err != nil {
		return nil, err
	}

	const stretchesPerTask = 4096
	return set, inParallel(ctx, stretches/stretchesPerTask+1, func(_, task int) error {
		part := *set
		for stretch := task * stretchesPerTask; stretch < min(stretches, (task+1)*stretchesPerTask); stretch++ {
			if part.Jobs = set.Jobs[starts[stretch]:starts[stretch+1]]; len(part.Jobs) > 1 {
				part.Sort()
			}
		}
		return nil
	})
}

var collector sync.Mutex

// pauseCollector is for filling a large array of pointers. Its allocation would start a collection,
// and fresh memory that is read before it is written takes two page faults, one of them stalling every core.
func pauseCollector() (resume func()) {
	collector.Lock()
	percent := debug.SetGCPercent(-1)
	return func() {
		debug.SetGCPercent(percent)
		collector.Unlock()
	}
}
