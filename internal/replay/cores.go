package replay

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// These bound the work in progress, and so its memory, however many scenarios are asked for at once.
var (
	cores          = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	jobsInProgress = semaphore.NewWeighted(mostJobsInProgress)
)

const mostJobsInProgress = 2 << 20

// replayWeight lets as many replays run as there are cores, but as few as two
// of a large history, since each has buffers for every job. Their stretches fill the other cores.
func replayWeight(jobs int) int64 {
	return int64(max(mostJobsInProgress/runtime.GOMAXPROCS(0), min(jobs, mostJobsInProgress/2)))
}

// onCore waits for a core and works on it. The work must not wait for another.
func onCore(ctx context.Context, work func() error) error { return holding(ctx, cores, 1, work) }

func holding(ctx context.Context, limit *semaphore.Weighted, weight int64, work func() error) error {
	if limit.Acquire(ctx, weight) != nil {
		return context.Cause(ctx)
	}
	defer limit.Release(weight)
	return work()
}

// goOnCore adds work to a group. The work may stop early once the context has ended, which fails the group.
func goOnCore(ctx context.Context, group *errgroup.Group, work func()) {
	group.Go(func() error {
		return onCore(ctx, func() error {
			work()
			return context.Cause(ctx)
		})
	})
}
