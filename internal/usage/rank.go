package usage

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// NearestRank returns the rank, from one, of a percentile among some values.
func NearestRank(count, percent int64) int64 { return max(1, (count*percent+99)/100) }

// Nth returns the value of a rank, from one, among values of at most highest.
// Each counts as often as its weight says, or once if weights is nil. It narrows
// by eight bits a pass: sorting a month of seconds takes longer than reading them.
func Nth(values, weights []uint32, rank int64, highest uint32) uint32 {
	var lowest uint32
	for width := uint(bits.Len32(highest)); width > 0; {
		width -= min(width, 8)
		var counts [256]int64
		if weights == nil {
			for _, value := range values {
				counts[uint8((value-lowest)>>(width%32))]++
			}
		}
		for i, weight := range weights {
			counts[uint8((values[i]-lowest)>>(width%32))] += int64(weight)
		}
		digit := 0
		for ; rank > counts[digit]; digit++ {
			rank -= counts[digit]
		}
		lowest += uint32(digit) << width
		var keptWeights []uint32
		kept := make([]uint32, 0, min(counts[digit], int64(len(values))))
		for i, value := range values {
			if (value-lowest)>>(width%32) == 0 {
				kept = append(kept, value)
				if weights != nil {
					keptWeights = append(keptWeights, weights[i])
				}
			}
		}
		if values, weights = kept, keptWeights; len(values) == 1 {
			return values[0]
		}
	}
	return lowest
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
