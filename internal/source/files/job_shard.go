package files

import (
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobShard has the jobs that were created in ten minutes. Its lock also guards their records.
type jobShard struct {
	sync.Mutex
	number    int64
	addresses []address // in the order of reading, until they are sorted
	keys      []uint64  // in the order of reading

	filter  bitset.BitSet  // a Bloom filter of the keys, with one hash
	places  map[uint64]int // in keys, of the first few; no key is there twice
	scanned int            // the keys that searches have passed over since the last indexing
}

// shardNumber goes by creation, because the rows that are read together then share a small index, which stays in the
// processor's cache. Shards by key took 0.4 s more for a million jobs from Parquet, which was slower than
// DuckDB. A job whose rows differ on its creation may get two records, until joinRepeats.
func shardNumber(createdMs int64) int64 { return createdMs / (10 * history.Minute * 1000) }

// shard makes a new one with room for some jobs.
func (s *jobStore) shard(number int64, jobs int) *jobShard {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.shards[number] == nil {
		s.shards[number] = &jobShard{number: number, addresses: make([]address, 0, jobs), keys: make([]uint64, 0, jobs)}
	}
	return s.shards[number]
}

// find returns where a job's record lies, if the shard has it. Most rows that ask are of new jobs, which the
// filter tells at once, so the keys are indexed only when scanning them has cost as much as that would.
// Indexing every key took 0.1 s more for a million short jobs from Parquet, which was slower than DuckDB.
func (s *jobShard) find(key uint64) (at address, found bool) {
	const scansPerIndexing = 32
	if len(s.keys) == 0 || !s.filter.Test(s.bitOf(key)) {
		return address{}, false
	}
	if place, found := s.places[key]; found {
		return s.addresses[place], true
	}
	rest := s.keys[len(s.places):]
	if i := slices.Index(rest, key); i >= 0 {
		at, found = s.addresses[len(s.places)+i], true
	}
	s.scanned += len(rest)
	if s.scanned > scansPerIndexing*len(rest) {
		s.index()
	}
	return at, found
}

func (s *jobShard) index() {
	if s.places == nil {
		s.places = make(map[uint64]int, len(s.keys))
	}
	for place := len(s.places); place < len(s.keys); place++ {
		s.places[s.keys[place]] = place
	}
	s.scanned = 0
}

func (s *jobShard) bitOf(key uint64) uint { return uint(key) & (s.filter.Len() - 1) }

func (s *jobShard) add(key uint64, at address) {
	const leastBitsPerKey = 16
	s.keys, s.addresses = append(s.keys, key), append(s.addresses, at)
	unset := s.keys[len(s.keys)-1:]
	if s.filter.Len() < leastBitsPerKey*uint(len(s.keys)) {
		s.filter, unset = *bitset.New(max(512, 4*s.filter.Len())), s.keys
	}
	for _, key := range unset {
		s.filter.Set(s.bitOf(key))
	}
}
