package files

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// cores is capped because each worker holds buffers, and memory bandwidth runs out first.
func cores() int { return min(runtime.GOMAXPROCS(0), 16) }

// inParallel does tasks 0 to n-1 on every core, until one fails. Tasks start in
// order and the earliest failure is returned, so the error is the same each time.
func inParallel(ctx context.Context, n int, do func(core, task int) error) error {
	var (
		next   atomic.Int64
		failed atomic.Bool
		group  sync.WaitGroup
	)
	errs := make([]error, n+1)
	for core := range min(cores(), n) {
		group.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				task := int(next.Add(1) - 1)
				if task >= n {
					return
				}
				if errs[task] = do(core, task); errs[task] != nil {
					failed.Store(true)
				}
			}
		})
	}
	group.Wait()
	errs[n] = ctx.Err()
	return cmp.Or(errs...)
}

// once computes a value for the first caller that is not cancelled, and shares it.
type once[T any] struct {
	compute func(context.Context) (T, error)
	turn    chan struct{}
	done    bool
	value   T
	err     error
}

func newOnce[T any](compute func(context.Context) (T, error)) *once[T] {
	return &once[T]{compute: compute, turn: make(chan struct{}, 1)}
}

func (o *once[T]) get(ctx context.Context) (value T, err error) {
	select {
	case o.turn <- struct{}{}:
		defer func() { <-o.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !o.done {
		o.value, o.err = o.compute(ctx)
		o.done = o.err == nil || ctx.Err() == nil
	}
	return o.value, o.err
}
