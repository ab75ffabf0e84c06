package files

import (
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobShard has the jobs that were created in ten minutes. Its lock also guards their records.
type jobShard struct {
	sync.Mutex
	number    int64
	addresses []address // in the order of reading, until they are sorted
	keys      []uint64  // in the order of reading

	places       map[uint64]int // in keys
	indexed      int            // the keys that are in places
	latestSecond int64          // in which one of its jobs was created
	latestFrom   int            // No key before this one is of a job of that second.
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

// find returns where a job's record lies, if the shard has it. Jobs that come in the order of creation need no index.
func (s *jobShard) find(key uint64, createdSecond int64) (at address, found bool) {
	const fewKeys = 64
	if createdSecond > s.latestSecond {
		s.latestSecond, s.latestFrom = createdSecond, len(s.keys)
	}
	if latest := s.keys[s.latestFrom:]; createdSecond == s.latestSecond && len(latest) <= fewKeys {
		if i := slices.Index(latest, key); i >= 0 {
			return s.addresses[s.latestFrom+i], true
		}
		return address{}, false
	}
	if s.places == nil {
		s.places = make(map[uint64]int, cap(s.keys))
	}
	for ; s.indexed < len(s.keys); s.indexed++ {
		s.places[s.keys[s.indexed]] = s.indexed
	}
	if place, found := s.places[key]; found {
		return s.addresses[place], true
	}
	return address{}, false
}

func (s *jobShard) add(key uint64, at address) {
	s.keys, s.addresses = append(s.keys, key), append(s.addresses, at)
}
