// Package percentile finds nearest-rank percentiles.
package percentile

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// Value is a slot time, a duration or a count. It is never negative.
type Value interface{ ~uint32 | ~int64 }

// Rank returns the rank, from one, of a percentile among some values.
func Rank(count, percent int64) int64 { return max(1, (count*percent+99)/100) }

// Of returns the values of some ranks, which count from one. It leaves the values in their order.
func Of[V Value](values []V, ranks ...int64) []V { return Weighted(values, nil, ranks...) }

// Weighted is Of for values that each count as often as their weight says. Nil weights are all one.
// A rank beyond the last value gives that value, and without any values every rank gives zero.
//
// It counts the values into narrow bands, and sorts only the bands that hold a rank.
func Weighted[V Value](values []V, weights []uint32, ranks ...int64) []V {
	found := make([]V, len(ranks))
	if len(values) == 0 {
		return found
	}
	weightOf := func(i int) int64 {
		if weights == nil {
			return 1
		}
		return int64(weights[i])
	}
	band := bandsFor(len(values))
	room, _ := idleBuffers.Get().(*buffers)
	defer idleBuffers.Put(room)
	counts := zeroed(&room.counts, band.of(int64(slices.Max(values)))+1)
	for i, value := range values {
		counts[band.of(int64(value))] += weightOf(i)
	}

	wanted := zeroed(&room.wanted, len(counts))
	bands, within := make([]int, len(ranks)), slices.Clone(ranks)
	for i := range ranks {
		for bands[i] < len(counts)-1 && within[i] > counts[bands[i]] {
			within[i] -= counts[bands[i]]
			bands[i]++
		}
		wanted[bands[i]] = true
	}

	kept := room.kept[:0]
	for i, value := range values {
		if !wanted[band.of(int64(value))] {
			continue
		}
		if last := len(kept) - 1; last >= 0 && kept[last].value == int64(value) {
			kept[last].count += weightOf(i) // Idle seconds come in long runs.
		} else {
			kept = append(kept, counted{int64(value), weightOf(i)})
		}
	}
	room.kept = kept
	slices.SortFunc(kept, func(a, b counted) int { return cmp.Compare(a.value, b.value) })
	for i := range ranks {
		for _, c := range kept {
			if within[i] > 0 && band.of(c.value) == bands[i] {
				found[i], within[i] = V(c.value), within[i]-c.count
			}
		}
	}
	return found
}

type counted struct{ value, count int64 }

// buffers serve one call after another, since a plan asks for thousands of percentiles.
type buffers struct {
	counts []int64 // by band
	wanted []bool  // likewise
	kept   []counted
}

var idleBuffers = sync.Pool{New: func() any { return new(buffers) }}

func zeroed[T any](buffer *[]T, length int) []T {
	*buffer = append((*buffer)[:0], make([]T, length)...)
	return *buffer
}

// banding is how many low bits of a floating-point number to drop. Its exponent and leading digits then name a band.
type banding uint8

// bandsFor makes the bands narrower the more values there are, up to 1,024 in each doubling.
func bandsFor(count int) banding {
	const oneBand, narrowest = 58, 42
	return banding(max(narrowest, oneBand-bits.Len(uint(count))))
}

func (b banding) of(value int64) int {
	return int((math.Float64bits(float64(value)+1) - math.Float64bits(1)) >> (b % 64))
}
