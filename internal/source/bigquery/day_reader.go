package bigquery

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strconv"

	bq "cloud.google.com/go/bigquery"
	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
)

// smallDaysPerEntry keeps half a year of tiny days from making as many files.
const smallDaysPerEntry = 64

// query says what to ask BigQuery about some days.
type query struct {
	name       string  // of the SQL template
	days       []int64 // ascending
	permission string  // what to grant if the query is refused

	// The rest is optional.
	terms      sqlTerms                               // only the projects and the switches
	parameters func(days []int64) []bq.QueryParameter // beyond those of sqlTerms
	share      func(day int64) float64                // of what one query should take on
	mayRefuse  bool                                   // being refused the view is an answer, and no error
}

// dayReader says how to get a query's content for each day, and how long it keeps.
type dayReader[T any] struct {
	query
	decode func(lines []string) (T, error)

	// The rest is optional.
	small   bool
	variant func(day int64) string                 // whatever in the parameters changes a day's content
	isStale func(day int64, known dayRead[T]) bool // whether to read it again, though the day is long over
	fetch   fetcher                                // in place of source.fetch
}

// fetcher reads some days from BigQuery, and hands them over.
type fetcher func(ctx context.Context, q query, days []int64, deliver func(entry) error) error

// dayRead is a day's content, and how it was read.
type dayRead[T any] struct {
	content T
	receipt
	bytes   int // of its rows
	lastUse int // see memory.uses
}

func (r *dayReader[T]) variantOf(day int64) dayVariant {
	if r.variant == nil {
		return dayVariant{day: day}
	}
	return dayVariant{day, r.variant(day)}
}

// read returns each day from memory, or else the cache, or else BigQuery.
func (r *dayReader[T]) read(ctx context.Context, s *source, known *memory[T]) (map[int64]dayRead[T], error) {
	missing := func() []int64 {
		return slices.DeleteFunc(slices.Clone(r.days), func(day int64) bool {
			read, found := known.days[r.variantOf(day)]
			return found && (r.isStale == nil || !r.isStale(day, read))
		})
	}
	learn := func(day int64, rows dayRows) error {
		content, err := r.decode(rows.Lines)
		if err == nil {
			known.put(r.variantOf(day), dayRead[T]{content: content, receipt: rows.Receipt, bytes: sizeOf(rows.Lines)})
		}
		return err
	}
	err := r.eachEntry(ctx, s, missing(), func(key cache.Key, days []int64) error {
		stored := loadEntry(s.config.Cache, key)
		for _, day := range days {
			if rows, found := stored[day]; found {
				_ = learn(day, rows) // A damaged day stays missing, and is read again.
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	fetch := r.fetch
	if fetch == nil {
		fetch = s.fetch
	}
	err = fetch(ctx, r.query, missing(), func(fetched entry) error { return r.keep(ctx, s, fetched, learn) })
	if err != nil {
		return nil, err
	}
	var used []dayVariant
	for _, day := range r.days {
		used = append(used, r.variantOf(day))
	}
	return known.use(used, s.memoryBytes), nil
}

// keep learns days that were just fetched, and writes the settled ones to the cache.
func (r *dayReader[T]) keep(ctx context.Context, s *source, fetched entry, learn func(int64, dayRows) error) error {
	// These days are paid for, so they are kept even if the plan is stopping.
	paid := context.WithoutCancel(ctx)
	return r.eachEntry(paid, s, slices.Collect(maps.Keys(fetched)), func(key cache.Key, days []int64) error {
		stored, changed := loadEntry(s.config.Cache, key), false
		for _, day := range days {
			if ctx.Err() == nil {
				if err := learn(day, fetched[day]); err != nil {
					return unreadable(r.name, err)
				}
			}
			if day <= s.config.lastSettledDay() {
				stored[day], changed = fetched[day], true
			}
		}
		if changed {
			if err := stored.save(s.config.Cache, key); err != nil {
				s.config.Log(ctx, "Could not write to the cache", map[string]any{"error": err.Error()})
			}
		}
		return interruption(ctx)
	})
}

// eachEntry visits the cache entries that hold some days, on all cores.
func (r *dayReader[T]) eachEntry(
	ctx context.Context, s *source, days []int64, visit func(key cache.Key, days []int64) error,
) error {
	if len(days) == 0 {
		return nil
	}
	// The query's text names the projects and the location, and changes with the
	// entry's format. So a new release keeps the days that users have paid for.
	// The query project decides whose organization the views show.
	oneDay, err := s.termsOf(r.query, []int64{0}).statement(r.name, nil)
	if err != nil {
		return err
	}
	caller, err := s.readCaller(ctx)
	if err != nil {
		return err
	}
	entries := map[dayVariant][]int64{}
	for _, day := range days {
		name := r.variantOf(day)
		if r.small {
			name.day /= smallDaysPerEntry
		}
		entries[name] = append(entries[name], day)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for name, days := range entries {
		group.Go(func() error {
			if err := interruption(ctx); err != nil {
				return err
			}
			c := &s.config
			return visit(cache.NewKey(c.BigQueryEndpoint, c.Auth.UniverseDomain, c.Project, c.QueryProject, caller,
				oneDay.sql, strconv.FormatInt(name.day, 10), name.variant), days)
		})
	}
	return group.Wait()
}

// readOne is read for a query about one day.
func (r *dayReader[T]) readOne(ctx context.Context, s *source, known *memory[T]) (dayRead[T], error) {
	reads, err := r.read(ctx, s, known)
	return reads[r.days[0]], err
}
