package files

import (
	"math/bits"
	"sync/atomic"
)

// recentSet remembers hashes in bounded memory, for all workers. It may forget
// one, which costs only repeated work.
type recentSet [][8]atomic.Uint64

func newRecentSet(inputBytes int64) recentSet {
	return make(recentSet, min(1<<bits.Len64(uint64(inputBytes>>9)), 1<<19))
}

// add reports whether the hash is new.
func (s recentSet) add(hash uint64) bool {
	hash |= 1
	bucket := &s[hash>>32&uint64(len(s)-1)]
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
