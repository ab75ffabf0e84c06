package files

import (
	"cmp"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// mayHaveRepeats is a quick test, because nearly no history has any. Sorting all the keys in place of the
// bitmaps took 0.1 s more for a million jobs from Parquet, which was slower than DuckDB.
func (s *jobStore) mayHaveRepeats() bool {
	lacksProject := map[bool]bool{}
	for _, kind := range s.kinds {
		lacksProject[kind.project == ""] = true
	}
	if len(lacksProject) == 2 {
		return true
	}
	const bits = 1 << 24
	once, twice := bitset.New(bits), bitset.New(bits)
	for _, shard := range s.shards {
		for _, key := range shard.keys {
			if once.Test(uint(key % bits)) {
				twice.Set(uint(key % bits))
			}
			once.Set(uint(key % bits))
		}
	}
	var suspects []uint64
	for _, shard := range s.shards {
		for _, key := range shard.keys {
			if twice.Test(uint(key % bits)) {
				suspects = append(suspects, key)
			}
		}
	}
	slices.Sort(suspects)
	return len(slices.Compact(suspects)) < len(suspects)
}

// joinRepeats joins the records of one job: those in two shards, and those with and without a project_id.
func (b *jobBuilder) joinRepeats(ctx context.Context) error {
	type identity struct {
		id      uint64
		created int64
	}
	byKey, byID, cursor := map[uint64]*jobRecord{}, map[identity]*jobRecord{}, new(arenaCursor)
	for j := range b.inOrder {
		project := b.kinds[j.kind].project
		id := identity{j.key - projectKey(project), j.createdMs / 1000}
		if err := cmp.Or(ctx.Err(), b.join(byKey[j.key], j, cursor)); err != nil {
			return err
		}
		if j.createdMs != 0 {
			byKey[j.key] = j
			if project != "" && (byID[id] == nil || j.key < byID[id].key) {
				byID[id] = j
			}
		}
	}
	for j := range b.inOrder {
		if err := cmp.Or(ctx.Err(), b.join(byID[identity{j.key, j.createdMs / 1000}], j, cursor)); err != nil {
			return err
		}
	}
	return nil
}

// join moves a record's content into another, unless that is nil.
func (s *jobStore) join(into, j *jobRecord, cursor *arenaCursor) (err error) {
	if into == nil {
		return nil
	}
	this, other := s.files[j.file], s.files[into.file]
	conflict := s.merge(into, j)
	if conflict == 0 && j.to != 0 && (!j.sampled || into.to == 0) {
		if into.sampled {
			into.dropSeconds()
		}
		rows, timeline := &secondRows{from: int64(j.from), to: int64(j.to)}, s.timeline(j)
		for i, stored := range timeline.SlotMs {
			rows.add(rows.from+int64(i), int64(int32(stored)), int64(timeline.RunnableAt(i)))
		}
		conflict, _, err = s.addSeconds(into, rows, cursor)
		into.sampled, into.samplesLack = j.sampled, j.samplesLack
		into.rowsFile = max(into.rowsFile, j.rowsFile)
	}
	if conflict != 0 {
		err = contradiction(this, other, "the job created at "+history.Format(j.createdMs/1000), conflict)
	}
	*j = jobRecord{}
	return this.blame(err)
}
