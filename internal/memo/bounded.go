package memo

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Bounded is a Map that forgets the least recently used results when they weigh too much together.
// It keeps the latest whatever that weighs, since its callers hold it anyway.
type Bounded[K comparable, V any] struct {
	computing Map[K, V]
	weigh     func(V) int

	mutex sync.Mutex
	kept  *simplelru.LRU[K, weighed[V]]
	room  int
}

type weighed[V any] struct {
	value  V
	weight int
}

// NewBounded returns an empty memo. Weights are in any unit, such as bytes, and each is taken once.
func NewBounded[K comparable, V any](limit int, weigh func(V) int) *Bounded[K, V] {
	b := &Bounded[K, V]{computing: Map[K, V]{forgets: true}, weigh: weigh, room: limit}
	// It fails only for a size that is not positive.
	b.kept, _ = simplelru.NewLRU(math.MaxInt, func(_ K, gone weighed[V]) { b.room += gone.weight })
	return b
}

// Get is Map.Get, but computes a result again once it has been forgotten.
func (b *Bounded[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	return b.computing.Get(ctx, key, func() (V, error) {
		if value, found := b.Find(key); found {
			return value, nil
		}
		value, err := compute()
		if err == nil {
			b.Put(key, value)
		}
		return value, err
	})
}

// Find returns a result if it is remembered. It never waits for one.
func (b *Bounded[K, V]) Find(key K) (V, bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	kept, found := b.kept.Get(key)
	return kept.value, found
}

// Put remembers a result that came about some other way.
func (b *Bounded[K, V]) Put(key K, value V) {
	weight := b.weigh(value)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.kept.Remove(key)
	b.kept.Add(key, weighed[V]{value, weight})
	for b.room -= weight; b.room < 0 && b.kept.Len() > 1; {
		b.kept.RemoveOldest()
	}
}
