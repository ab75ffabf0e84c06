package files

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// batch is some consecutive shards, which one task takes.
type batch struct {
	shards []*jobShard
	jobs   int // that count
	extent
}

// extent is the time that some jobs take.
type extent struct {
	span        history.Period
	first, last *file // that have the span's ends
	seconds     int64 // the sum of the lives of those that count
}

func (s *extent) widen(span history.Period, first, last *file) {
	if span.Start < s.span.Start {
		s.span.Start, s.first = span.Start, first
	}
	if span.End > s.span.End {
		s.span.End, s.last = span.End, last
	}
}

// batches returns all the shards, in the order of creation.
func (s *jobStore) batches() (batches []*batch) {
	const recordsPerBatch = 1 << 13
	records := recordsPerBatch
	for _, number := range slices.Sorted(maps.Keys(s.shards)) {
		if records >= recordsPerBatch {
			batches, records = append(batches, &batch{}), 0
		}
		last, shard := batches[len(batches)-1], s.shards[number]
		last.shards, records = append(last.shards, shard), records+len(shard.addresses)
		shard.places = nil
	}
	return batches
}

// eachBatch runs a task for each batch, on every core. It passes the number of jobs in the batches before.
func (b *jobBuilder) eachBatch(ctx context.Context, task func(before int, some *batch)) error {
	group, _ := newGroup(ctx)
	jobs := 0
	for i := 0; i < len(b.batches) && ctx.Err() == nil; i++ {
		before := jobs
		jobs += b.batches[i].jobs
		group.Go(func() error {
			task(before, b.batches[i])
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// recordsOf yields those of some shards that were not joined to another.
func (s *jobStore) recordsOf(shards ...*jobShard) iter.Seq[*jobRecord] {
	return func(yield func(*jobRecord) bool) {
		for _, shard := range shards {
			for _, at := range shard.addresses {
				if j := s.records.at(at); j.createdMs != 0 && !yield(j) {
					return
				}
			}
		}
	}
}

// inOrder yields all the records by creation, once they are surveyed.
func (b *jobBuilder) inOrder(yield func(*jobRecord) bool) {
	for _, some := range b.batches {
		for j := range b.recordsOf(some.shards...) {
			if !yield(j) {
				return
			}
		}
	}
}

// survey sorts a batch, and finds its extent and the jobs that count. It does both while a shard is in the
// processor's cache.
func (b *jobBuilder) survey(_ int, some *batch) {
	some.jobs, some.extent = 0, extent{span: noSeconds}
	var ranked []rankedRecord
	for _, shard := range some.shards {
		ranked = b.sort(shard, ranked[:0])
		for j := range b.recordsOf(shard) {
			if b.isAbroad(j) {
				continue
			}
			life := b.lifeOf(j)
			some.widen(life, b.files[j.file], b.files[j.file])
			if !b.counts(j) {
				continue
			}
			if kind := &b.resolved[j.kind]; !kind.used.Load() { // A write would stall the other cores.
				kind.used.Store(true)
			}
			some.jobs, some.seconds = some.jobs+1, some.seconds+life.Seconds()
		}
	}
}

// rankedRecord is what sorting needs of a record.
type rankedRecord struct {
	createdMs int64
	key       uint64
	at        address
}

// sort orders a shard by creation, in a buffer that it returns. Memory serves the
// records several times faster in one loop than for one comparison after another.
func (b *jobBuilder) sort(shard *jobShard, ranked []rankedRecord) []rankedRecord {
	ranked = slices.Grow(ranked, len(shard.addresses))
	for _, at := range shard.addresses {
		j := b.records.at(at)
		ranked = append(ranked, rankedRecord{j.createdMs, j.key, at})
	}
	slices.SortFunc(ranked, func(x, y rankedRecord) int {
		if x.createdMs == y.createdMs && b.labeled {
			return cmp.Compare(x.key, y.key)
		}
		return cmp.Compare(x.createdMs, y.createdMs)
	})
	for i := range ranked {
		shard.addresses[i] = ranked[i].at
	}
	return ranked
}
