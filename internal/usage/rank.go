package usage

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// NearestRank returns the rank, from one, of a percentile among some values.
func NearestRank(count, percent int64) int64 { return max(1, (count*percent+99)/100) }

// Weighted is values, each of which counts as often as its weight says, or once if there are no weights.
type Weighted struct{ Values, Weights []uint32 }

// A magnitude is a sixteenth of a doubling, which spreads even skewed values evenly.
const magnitudes = 32*16 + 1

func magnitude(value uint32) uint32 {
	return (math.Float32bits(float32(value|1)) - math.Float32bits(1)) >> 19
}

// Ranked returns the values of some ranks, which count from one. It reads
// the values twice for all ranks: sorting a month of seconds takes far longer.
func (w Weighted) Ranked(ranks ...int64) []uint32 {
	counts := make([]int64, magnitudes)
	w.count(counts, magnitude)
	var kept [magnitudes]*Weighted
	near, within := make([]*Weighted, len(ranks)), slices.Clone(ranks)
	for i := range ranks {
		m := bucketOf(counts, &within[i])
		if kept[m] == nil {
			kept[m] = new(w.roomFor(counts[m]))
		}
		near[i] = kept[m]
	}
	for i, value := range w.Values {
		if to := kept[magnitude(value)]; to != nil {
			to.add(w, i)
		}
	}
	found := make([]uint32, len(ranks))
	for i := range ranks {
		found[i] = near[i].narrow(within[i])
	}
	return found
}

// narrow returns the value of a rank, to which it closes in by six bits a pass.
func (w Weighted) narrow(rank int64) uint32 {
	const digitBits = 6
	for {
		lowest, highest := slices.Min(w.Values), slices.Max(w.Values)
		if lowest == highest {
			return lowest
		}
		shift := max(0, bits.Len32(highest-lowest)-digitBits)
		digitOf := func(value uint32) uint32 { return (value - lowest) >> shift }
		counts := make([]int64, 1<<digitBits)
		w.count(counts, digitOf)
		digit := bucketOf(counts, &rank)
		kept := w.roomFor(counts[digit])
		for i, value := range w.Values {
			if digitOf(value) == digit {
				kept.add(w, i)
			}
		}
		w = kept
	}
}

func (w Weighted) count(counts []int64, bucket func(uint32) uint32) {
	if w.Weights == nil {
		for _, value := range w.Values {
			counts[bucket(value)]++
		}
	}
	for i, weight := range w.Weights {
		counts[bucket(w.Values[i])] += int64(weight)
	}
}

func (w Weighted) roomFor(weight int64) Weighted {
	return Weighted{Values: make([]uint32, 0, min(weight, int64(len(w.Values))))}
}

func (w *Weighted) add(from Weighted, i int) {
	if w.Values = append(w.Values, from.Values[i]); from.Weights != nil {
		w.Weights = append(w.Weights, from.Weights[i])
	}
}

// bucketOf returns the bucket that holds a rank, and makes that the rank within it.
func bucketOf(counts []int64, rank *int64) (bucket uint32) {
	for ; *rank > counts[bucket]; bucket++ {
		*rank -= counts[bucket]
	}
	return bucket
}

// Durations returns the percentiles of some jobs' milliseconds.
func (w Weighted) Durations(jobs int64) result.Durations {
	ms := w.Ranked(NearestRank(jobs, 50), NearestRank(jobs, 90), NearestRank(jobs, 95), NearestRank(jobs, 99))
	at := func(i int) float64 { return float64(history.RoundDuration(int64(ms[i]))) / 1000 }
	return result.Durations{P50: at(0), P90: at(1), P95: at(2), P99: at(3)}
}

// Durations returns the percentiles of jobs counted by their milliseconds, or nil without jobs.
func Durations(counts map[int64]int64) *result.Durations {
	var total int64
	for _, count := range counts {
		total += count
	}
	if total == 0 {
		return nil
	}
	ascending := slices.Sorted(maps.Keys(counts))
	at := func(percent int64) float64 {
		i, left := 0, NearestRank(total, percent)
		for ; left > counts[ascending[i]]; i++ {
			left -= counts[ascending[i]]
		}
		return float64(ascending[i]) / 1000
	}
	return &result.Durations{P50: at(50), P90: at(90), P95: at(95), P99: at(99)}
}
