package replay

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// These bound the work in progress, and so its memory, however many scenarios are asked for at once.
var (
	cores             = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	replaysInProgress = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
)

// onCore waits for a core and works on it. The work must not wait for another.
func onCore(ctx context.Context, work func() error) error { return holding(ctx, cores, work) }

func holding(ctx context.Context, limit *semaphore.Weighted, work func() error) error {
	if limit.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer limit.Release(1)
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
