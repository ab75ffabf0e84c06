package files

import (
	"cmp"
	"slices"
	"sync"
)

// sortedParts are those of an hour's jobs, job after job in the order of creation.
type sortedParts struct {
	parts []jobPart
	ends  []int32 // of each job's
}

// keyOf identifies a part's job.
func (b *jobBuilder) keyOf(p jobPart) uint64 { return p.ID + b.resolved[p.Kind].key }

// appendParts adds those of the jobs that are put together in an hour.
func (b *jobBuilder) appendParts(parts []jobPart, h *surveyedHour) ([]jobPart, error) {
	for _, source := range append([]*hour{h.hour}, h.others...) {
		blocks, err := b.blocksOf(source)
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			for i := range block.Jobs {
				if b.homes == nil || cmp.Or(b.homes[b.keyOf(block.part(i))], source) == h.hour {
					parts = append(parts, block.part(i))
				}
			}
		}
	}
	return parts, nil
}

type rankedJob struct {
	createdMs int64
	key       uint64
	last      int32 // of its parts
}

// sortBuffers serve one hour after another, since all hours together would need as much again as the parts take.
type sortBuffers struct {
	parts  []jobPart
	before []int32 // for each part, the one of its job before it
	ranked []rankedJob
	places map[uint64]int32 // in ranked, by key
}

var idleSortBuffers = sync.Pool{New: func() any { return &sortBuffers{places: map[uint64]int32{}} }}

// sort brings the parts of each job together.
func (b *jobBuilder) sort(h *surveyedHour) (sorted sortedParts, err error) {
	buffers, _ := idleSortBuffers.Get().(*sortBuffers)
	parts, err := b.appendParts(buffers.parts, h)
	before, ranked, places := buffers.before, buffers.ranked, buffers.places
	defer func() {
		clear(parts)
		clear(places)
		*buffers = sortBuffers{parts[:0], before[:0], ranked[:0], places}
		idleSortBuffers.Put(buffers)
	}()
	keyOf := b.keysWithProjects(parts)
	for i, part := range parts {
		key, createdMs := keyOf(part), part.draft.CreatedMs
		place, seen := places[key]
		if !seen {
			place, places[key] = int32(len(ranked)), int32(len(ranked))
			ranked = append(ranked, rankedJob{createdMs, key, -1})
		}
		job := &ranked[place]
		before, job.last = append(before, job.last), int32(i)
		if job.createdMs%1000 == 0 { // It may have lost its fraction.
			job.createdMs = createdMs
		}
	}
	slices.SortFunc(ranked, func(x, y rankedJob) int {
		if x.createdMs != y.createdMs {
			return cmp.Compare(x.createdMs, y.createdMs)
		}
		return cmp.Compare(x.key, y.key)
	})
	sorted = sortedParts{make([]jobPart, 0, len(parts)), make([]int32, len(ranked))}
	for k, job := range ranked {
		first := len(sorted.parts)
		for i := job.last; i >= 0; i = before[i] {
			sorted.parts = append(sorted.parts, parts[i])
		}
		slices.SortFunc(sorted.parts[first:], func(x, y jobPart) int { return cmp.Compare(x.File, y.File) })
		sorted.ends[k] = int32(len(sorted.parts))
	}
	return sorted, err
}

// keysWithProjects is keyOf, but takes a part without a project_id to be of the job with its id and its creation.
func (b *jobBuilder) keysWithProjects(parts []jobPart) func(jobPart) uint64 {
	if !b.projects[""] || len(b.projects) == 1 {
		return b.keyOf
	}
	hasProject := func(p jobPart) bool { return b.resolved[p.Kind].project != "" }
	identity := func(p jobPart) uint64 { return p.ID + uint64(p.draft.CreatedMs/1000) }
	keys := map[uint64]uint64{}
	for _, p := range parts {
		if hasProject(p) {
			keys[identity(p)] = max(keys[identity(p)], b.keyOf(p))
		}
	}
	return func(p jobPart) uint64 {
		if hasProject(p) {
			return b.keyOf(p)
		}
		return cmp.Or(keys[identity(p)], b.keyOf(p))
	}
}

// findHomes looks for jobs that are in several hours, and gives each to its first. It reports whether there are any.
func (b *jobBuilder) findHomes() bool {
	var shares [256][]uint64 // The map of one share's keys is small enough for the processor's cache.
	keys := 0
	for _, h := range b.hours {
		keys += len(h.keys)
	}
	for i := range shares {
		shares[i] = make([]uint64, 0, keys/(len(shares)-16))
	}
	for _, h := range b.hours {
		for _, key := range h.keys {
			shares[uint8(key)] = append(shares[uint8(key)], key)
		}
	}
	seen, repeated := map[uint64]struct{}{}, map[uint64]*surveyedHour{}
	for _, share := range shares {
		clear(seen)
		for _, key := range share {
			before := len(seen)
			if seen[key] = struct{}{}; len(seen) == before {
				repeated[key] = nil
			}
		}
	}
	if len(repeated) == 0 {
		return false
	}
	b.homes = map[uint64]*hour{}
	for _, h := range b.hours {
		for _, key := range h.keys {
			switch home, isRepeated := repeated[key]; {
			case isRepeated && home == nil:
				repeated[key], b.homes[key] = h, h.hour
			case isRepeated && home != h && !slices.Contains(home.others, h.hour):
				home.others = append(home.others, h.hour)
			}
		}
	}
	return true
}
