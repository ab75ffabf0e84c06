package files

import (
	"math/bits"
	"sync/atomic"
)

// recentSet remembers hashes in bounded memory, for all workers. It may forget
// one, which costs only repeated work.
type recentSet [][8]atomic.Uint64

func newRecentSet(inputBytes int64) recentSet {
	return make(recentSet, min(1<<bits.Len64(uint64(inputBytes>>11)), 1<<19))
}

func (s recentSet) bucket(hash uint64) *[8]atomic.Uint64 { return &s[hash>>32&uint64(len(s)-1)] }

// warm brings buckets into the processor's cache all at once, which is far quicker than in turn.
func (s recentSet) warm(hashes []uint64) {
	for _, hash := range hashes {
		s.bucket(hash)[0].Load()
	}
}

// add reports whether the hash is new.
func (s recentSet) add(hash uint64) bool {
	hash |= 1
	bucket := s.bucket(hash)
	for i := range bucket {
		switch bucket[i].Load() {
		case hash:
			return false
		case 0:
			bucket[i].Store(hash)
			return true
		}
	}
	bucket[hash>>1%uint64(len(bucket))].Store(hash)
	return true
}

// repeatWatch remembers the last records, so that a few rows repeated without end take no room.
type repeatWatch struct {
	hashes [1 << 14]uint64
	since  uint16 // records since the last repeat; it wraps around
}

// watching counts a record. Most files have no repeats, so it only looks now and then.
func (w *repeatWatch) watching() bool {
	w.since++
	return w.since < 1<<12
}

// has reports whether a record came just before.
func (w *repeatWatch) has(hash uint64) bool {
	slot := &w.hashes[hash%uint64(len(w.hashes))]
	seen := *slot == hash
	if *slot = hash; seen {
		w.since = 0
	}
	return seen
}
