// Package capacity holds BigQuery's rules for handing out and billing slots.
package capacity

import "math"

// Claimants are those who share a supply equally.
type Claimants struct {
	Wants  []float64
	Counts []float64 // how many have each want; nil for one each
	Greedy float64   // how many more take whatever they are given
}

// FairLevel returns the most that any one claimant gets when supply is split
// equally and unneeded shares are passed on. It is infinite if every want fits.
// A guess near the answer, such as the last second's, saves passes.
func (c *Claimants) FairLevel(supply, guess float64) float64 {
	if len(c.Wants) == 1 && c.Counts == nil && c.Greedy == 0 && c.Wants[0] > supply {
		return supply
	}
	level := guess
	if !(guess < supply) {
		level = 0
	}
	for before := -1.0; ; {
		met, short := c.under(level)
		switch {
		case short == 0 && !(met > supply):
			return math.Inf(1)
		case short == 0:
			level = 0
		case short == before || math.Abs(supply-met-short*level) <= 1e-10*supply:
			return level
		default:
			// Newton's step. The sum is concave, so it lands at or below the answer.
			level, before = max(0, (supply-met)/short), short
		}
	}
}

// under returns the wants that a level meets, summed, and how many claimants it leaves short.
func (c *Claimants) under(level float64) (met, short float64) {
	if c.Counts != nil {
		for i, want := range c.Wants {
			if want > level {
				short += c.Counts[i]
			} else {
				met += c.Counts[i] * want
			}
		}
		return met, short + c.Greedy
	}
	// Wants are never negative, so they compare as their bits do. That needs no branch, which would be mispredicted.
	count, limit := 0, math.Float64bits(level)
	for _, want := range c.Wants {
		bits, over := math.Float64bits(want), 0
		if bits > limit {
			bits, over = 0, 1
		}
		met, count = met+math.Float64frombits(bits), count+over
	}
	return met, float64(count) + c.Greedy
}

// share is one claimant's part of a weighted split.
type share struct{ want, weight, got float64 }

// split gives each share its weighted fair part of supply.
func split(shares []share, supply float64) {
	if len(shares) == 1 {
		shares[0].got = min(shares[0].want, supply)
		return
	}
	for level := 0.0; ; {
		left, weight := supply, 0.0
		for i := range shares {
			s := &shares[i]
			s.got = min(s.want, level*s.weight)
			if s.got < s.want {
				weight += s.weight
			} else {
				left -= s.want
			}
		}
		if weight == 0 || left/weight <= level {
			return
		}
		level = left / weight
	}
}
