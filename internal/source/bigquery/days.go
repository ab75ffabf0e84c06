package bigquery

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync"

	bq "cloud.google.com/go/bigquery"
	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// settleSeconds is how long after a day's end its rows are trusted to be complete.
const settleSeconds = 6 * history.Hour

// smallDaysPerEntry keeps half a year of tiny days from making as many files.
const smallDaysPerEntry = 64

// Days are numbered from 1970-01-01.
func dayOf(second int64) int64 { return second / history.Day }

func periodOf(day int64) history.Period {
	return history.Period{Start: day * history.Day, End: (day + 1) * history.Day}
}

func (s *source) lastSettledDay() int64 { return dayOf(s.config.Now.Unix()-settleSeconds) - 1 }

// reading says how to get one query's content, day by day.
type reading[T any] struct {
	name       string  // of the SQL template
	days       []int64 // ascending
	permission string  // what to grant if the query is refused
	decode     func(lines []string) (T, error)

	// The rest is optional.
	small      bool
	variant    func(day int64) string                 // whatever in the parameters changes a day's content
	parameters func(days []int64) []bq.QueryParameter // other than the days
	unsettled  func(day int64, content T) bool        // whether it may still change, though the day is long over
	share      func(day int64) float64                // of what one query should take on
}

type dayVariant struct {
	day     int64
	variant string
}

// memory is the days that this plan has read.
type memory[T any] map[dayVariant]T

func (r *reading[T]) variantOf(day int64) dayVariant {
	if r.variant == nil {
		return dayVariant{day: day}
	}
	return dayVariant{day, r.variant(day)}
}

// read returns each day from memory, or else the cache, or else BigQuery.
func (r *reading[T]) read(ctx context.Context, s *source, known memory[T]) (map[int64]T, error) {
	var guard sync.Mutex
	learn := func(day int64, lines []string) (T, error) {
		content, err := r.decode(lines)
		if err == nil {
			guard.Lock()
			defer guard.Unlock()
			known[r.variantOf(day)] = content
		}
		return content, err
	}
	missing := func() []int64 {
		return slices.DeleteFunc(slices.Clone(r.days), func(day int64) bool { _, ok := known[r.variantOf(day)]; return ok })
	}

	err := r.eachEntry(&s.config, missing(), func(key cache.Key, days []int64) error {
		entry := loadEntry(s.config.Cache, key)
		for _, day := range days {
			if lines, ok := entry[day]; ok {
				_, _ = learn(day, lines) // a damaged day stays missing, and is read again
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, days := range r.batches(missing()) {
		if err := r.fetch(ctx, s, days, learn); err != nil {
			return nil, err
		}
	}
	contents := map[int64]T{}
	for _, day := range r.days {
		contents[day] = known[r.variantOf(day)]
	}
	return contents, nil
}

// batches splits a huge read. That bounds memory, and a plan that runs out of
// time or bytes leaves the next one its finished days.
func (r *reading[T]) batches(days []int64) (batches [][]int64) {
	var filled float64
	for _, day := range days {
		var share float64
		if r.share != nil {
			share = r.share(day)
		}
		if filled += share; len(batches) == 0 || filled > 1 {
			batches, filled = append(batches, nil), share
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], day)
	}
	return batches
}

func (r *reading[T]) fetch(ctx context.Context, s *source, days []int64, learn func(int64, []string) (T, error)) error {
	var parameters []bq.QueryParameter
	if r.parameters != nil {
		parameters = r.parameters(days)
	}
	query, err := newStatement(&s.config, r.name, days, parameters)
	if err != nil {
		return err
	}
	s.config.Log(ctx, "Querying BigQuery", map[string]any{"query": r.name, "days": len(days)})
	lines, err := s.service.query(ctx, query, r.permission)
	if err != nil {
		return err
	}
	fetched, err := splitByDay(lines, days)
	if err != nil {
		return unreadable(r.name, err)
	}
	return r.eachEntry(&s.config, days, func(key cache.Key, days []int64) error {
		entry, changed := loadEntry(s.config.Cache, key), false
		for _, day := range days {
			content, err := learn(day, fetched[day])
			if err != nil {
				return unreadable(r.name, err)
			}
			if day <= s.lastSettledDay() && (r.unsettled == nil || !r.unsettled(day, content)) {
				entry[day], changed = fetched[day], true
			}
		}
		if changed && s.config.Cache != nil {
			if err := s.config.Cache.Put(key, encodeEntry(entry)); err != nil {
				s.config.Log(ctx, "Could not write to the cache", map[string]any{"error": err.Error()})
			}
		}
		return nil
	})
}

// eachEntry visits the cache entries that hold some days, on all cores.
func (r *reading[T]) eachEntry(config *Config, days []int64, visit func(key cache.Key, days []int64) error) error {
	// The query's text names the projects and the location, and changes with the
	// entry's format. So a new release keeps the days that users have paid for.
	// The query project decides whose organization the views show.
	oneDay, err := newStatement(config, r.name, []int64{0}, nil)
	if err != nil {
		return err
	}
	entries := map[dayVariant][]int64{}
	for _, day := range days {
		entry := r.variantOf(day)
		if r.small {
			entry.day /= smallDaysPerEntry
		}
		entries[entry] = append(entries[entry], day)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for entry, days := range entries {
		group.Go(func() error {
			return visit(cache.NewKey(config.BigQueryEndpoint, config.Auth.UniverseDomain, config.Project, config.QueryProject,
				oneDay.sql, strconv.FormatInt(entry.day, 10), entry.variant), days)
		})
	}
	return group.Wait()
}
