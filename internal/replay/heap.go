package replay

import (
	"container/heap"
	"math"
)

// minHeap holds values by a key, the least first.
type minHeap[T any] []keyed[T]

type keyed[T any] struct {
	key   float64
	value T
}

func (h *minHeap[T]) add(key float64, value T) {
	*h = append(*h, keyed[T]{key, value})
	heap.Fix(h, len(*h)-1)
}

// hasBelow reports whether the least key is below a limit.
func (h *minHeap[T]) hasBelow(limit float64) bool { return len(*h) > 0 && (*h)[0].key < limit }

// least returns the least key, or infinity.
func (h *minHeap[T]) least() float64 {
	if len(*h) == 0 {
		return math.Inf(1)
	}
	return (*h)[0].key
}

// take removes the value with the least key.
func (h *minHeap[T]) take() (key float64, value T) {
	least, last := (*h)[0], len(*h)-1
	(*h)[0] = (*h)[last]
	*h = (*h)[:last]
	if last > 1 {
		heap.Fix(h, 0)
	}
	return least.key, least.value
}

func (h *minHeap[T]) Len() int           { return len(*h) }
func (h *minHeap[T]) Less(i, k int) bool { return (*h)[i].key < (*h)[k].key }
func (h *minHeap[T]) Swap(i, k int)      { (*h)[i], (*h)[k] = (*h)[k], (*h)[i] }

// Push and Pop are never called: heap.Fix does their work without allocating for each value.
func (*minHeap[T]) Push(any) {}
func (*minHeap[T]) Pop() any { return nil }
