package usage

import (
	"math/bits"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Seconds is a set of the seconds of a period.
type Seconds struct {
	period history.Period
	words  []uint64 // nil while empty
}

// NewSeconds returns an empty set.
func NewSeconds(period history.Period) *Seconds { return &Seconds{period: period} }

// Add adds a second of the period.
func (s *Seconds) Add(second int64) {
	if s.words == nil {
		s.words = make([]uint64, s.period.Seconds()/64+1)
	}
	offset := uint64(second - s.period.Start)
	s.words[offset/64] |= 1 << (offset % 64)
}

// Count returns how many of the seconds lie in a period. A nil set is empty.
func (s *Seconds) Count(p history.Period) (count int64) {
	if s == nil || s.words == nil {
		return 0
	}
	p = p.Overlap(s.period)
	for at, end := p.Start-s.period.Start, p.End-s.period.Start; at < end; {
		width := min(64-at%64, end-at)
		count += int64(bits.OnesCount64(s.words[at/64] >> (at % 64) << (64 - width)))
		at += width
	}
	return count
}

// All yields the seconds in order.
func (s *Seconds) All(yield func(second int64) bool) {
	if s == nil {
		return
	}
	for i, word := range s.words {
		for ; word != 0; word &= word - 1 {
			if !yield(s.period.Start + int64(i*64+bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
