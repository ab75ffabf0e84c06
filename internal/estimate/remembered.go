package estimate

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// cacheKey is everything that a result depends on.
type cacheKey[Query any] struct {
	Build, History string
	Query          Query
	Prices         pricing.Contract
	Fluid          []string
	Budget         history.Budget
}

// heavy bounds the data sources that hold a window at once. Each
// spreads its work over the cores, so more would take memory and save little time.
var heavy = semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 3)))

// remembered returns the cached answer to a query, or computes and caches it.
func remembered[Query, Result any](
	ctx context.Context, e *Estimator, q question, query Query, compute func(*loaded) (*Result, error),
) (*Result, error) {
	load := sync.OnceValues(func() (*loaded, error) { return e.load(ctx, q) })
	answer := func() (*Result, error) {
		if heavy.Acquire(ctx, 1) != nil {
			return nil, context.Cause(ctx)
		}
		defer heavy.Release(1)
		l, err := load()
		if err != nil {
			return nil, err
		}
		return compute(l)
	}
	if e.config.Cache == nil || q.details.Users { // No address is written to the cache.
		return answer()
	}
	build, err := cache.Build()
	if err != nil {
		return answer()
	}
	fingerprint, err := e.fingerprint(ctx, q, load)
	if err != nil {
		return nil, err
	}
	asked, err := json.Marshal(cacheKey[Query]{
		build, fingerprint, query, e.config.Prices, e.config.FluidReservations, e.config.Budget,
	})
	if err != nil {
		return nil, err
	}
	key, stored := cache.NewKey(fmt.Sprintf("%T", query), string(asked)), new(Result)
	if content, found := e.config.Cache.Get(key); found && json.Unmarshal(content, stored) == nil {
		return stored, nil
	}
	computed, err := answer()
	if err != nil {
		return nil, err
	}
	if content, err := json.Marshal(computed); err == nil {
		_ = e.config.Cache.Put(key, content) // A failure costs only time.
	}
	return computed, nil
}

// fingerprint identifies the history. A source that cannot do so unread is
// identified by its settings and totals, which no change to a job leaves alone.
func (e *Estimator) fingerprint(ctx context.Context, q question, load func() (*loaded, error)) (string, error) {
	if fingerprint, err := e.config.Source.Fingerprint(ctx); err != nil || fingerprint != "" {
		return fingerprint, err
	}
	l, err := load()
	var days []history.DayLoad
	if err == nil && q.advises {
		days, err = e.dailyLoad(ctx, l)
	}
	if err != nil {
		return "", err
	}
	hash, window := xxh3.New(), l.Location.Window()
	if err := json.NewEncoder(hash).Encode(l.Location.Inventory); err != nil {
		return "", err
	}
	// A hash takes every write, so none of these can fail.
	_, _ = fmt.Fprint(hash, window, l.Location.Totals.Billed, l.Location.Totals.Folders, days)
	for _, stream := range l.Location.Streams {
		for second := window.Start; second < window.End; second += history.Minute {
			if minute := stream.Load.MinuteAt(second); minute != nil {
				_ = binary.Write(hash, binary.LittleEndian, second)
				_ = binary.Write(hash, binary.LittleEndian, minute[:])
			}
		}
		totals := *stream.StreamTotals
		totals.Load, totals.Projects = nil, nil // These are pointers, whose content is hashed apart.
		_, _ = fmt.Fprint(hash, stream.Stream, usage.Streams{stream}.Projects(), totals)
	}
	return fmt.Sprint(hash.Sum128()), nil
}
