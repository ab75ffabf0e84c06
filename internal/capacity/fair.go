// Package capacity holds BigQuery's rules for handing out and billing slots.
package capacity

import "math"

// FairLevel returns the most that any one claimant gets when supply is split
// equally and unneeded shares are passed on. It is infinite if every want fits.
// Besides wants there are greedy claimants, who take whatever they are given.
// A guess near the answer, such as the last second's, saves passes.
func FairLevel(wants []float64, greedy int, supply, guess float64) float64 {
	equal := supply / float64(len(wants)+greedy)
	level := equal
	if guess > equal && guess < supply {
		level = guess
	}
	for {
		given, short := float64(greedy)*level, greedy
		for _, want := range wants {
			if want > level {
				want = level
				short++
			}
			given += want
		}
		switch {
		case short == 0 && !(given > supply):
			return math.Inf(1)
		case short == 0:
			level = equal
		case math.Abs(supply-given) <= 1e-10*supply:
			return level
		default:
			// Newton's step. The sum is concave, so it lands at or below the answer.
			level = max(equal, level+(supply-given)/float64(short))
		}
	}
}

// share is one claimant's part of a weighted split.
type share struct{ want, weight, got float64 }

// split gives each share its weighted fair part of supply.
func split(shares []share, supply float64) {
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
