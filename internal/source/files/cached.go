package files

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"strconv"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	cachedTextBytes = 1 << 20 // Less text than this, and any Parquet, is parsed as fast as the cache is read.
	jobsPerEntry    = 1 << 15
)

// cachedHistory is where the cache keeps one history: an entry without its jobs, and entries of jobs.
type cachedHistory struct {
	store *cache.Store
	name  string
}

type cacheIndex struct {
	Content content
	Jobs    int
}

const indexEntry = -1

func (c cachedHistory) key(entry int) cache.Key {
	return cache.NewKey("parsed files", c.name, strconv.Itoa(entry))
}

func putEntry[T any](c cachedHistory, entry int, value T) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return c.store.Put(c.key(entry), encoded.Bytes())
}

func getEntry[T any](c cachedHistory, entry int, value *T) error {
	encoded, _ := c.store.Get(c.key(entry)) // A missing entry does not decode.
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}

func eachEntry(ctx context.Context, jobs []*history.Job, use func(entry int, jobs []*history.Job) error) error {
	group, running := newGroup(ctx)
	for first := 0; first < len(jobs) && running.Err() == nil; first += jobsPerEntry {
		end := min(first+jobsPerEntry, len(jobs))
		group.Go(func() error { return use(first, jobs[first:end:end]) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// put gives up at the first failure, which costs only time. The index goes last, so it marks a whole history.
func (c cachedHistory) put(ctx context.Context, recorded *content) {
	index := cacheIndex{*recorded, len(recorded.Set.Jobs)}
	index.Content.Set.Jobs = nil
	index.Content.Set.Users = make([]string, len(recorded.Set.Users)) // No address reaches the disk.
	err := eachEntry(ctx, recorded.Set.Jobs, func(entry int, jobs []*history.Job) error {
		return putEntry(c, entry, jobs)
	})
	if err == nil {
		_ = putEntry(c, indexEntry, index)
	}
}

func (c cachedHistory) get(ctx context.Context) (*content, error) {
	var index cacheIndex
	if err := getEntry(c, indexEntry, &index); err != nil {
		return nil, err
	}
	index.Content.Set.Jobs = make([]*history.Job, index.Jobs)
	return &index.Content, eachEntry(ctx, index.Content.Set.Jobs, func(entry int, jobs []*history.Job) error {
		return getEntry(c, entry, &jobs) // The decoder fills the slice that it is given.
	})
}
