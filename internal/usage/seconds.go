package usage

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Seconds is a set of the seconds of a period. A nil set is empty.
type Seconds struct {
	period  history.Period
	offsets bitset.BitSet
}

// NewSeconds returns an empty set.
func NewSeconds(period history.Period) *Seconds { return &Seconds{period: period} }

// Add adds a second of the period.
func (s *Seconds) Add(second int64) { s.offsets.Set(uint(second - s.period.Start)) }

// Has reports whether a second is in the set.
func (s *Seconds) Has(second int64) bool {
	return s != nil && s.offsets.Test(uint(second-s.period.Start))
}

// From returns a bit for each of 64 seconds, the first in the lowest.
func (s *Seconds) From(second int64) uint64 {
	switch {
	case s == nil:
		return 0
	case second < s.period.Start:
		return s.offsets.GetWord64AtBit(0) << (s.period.Start - second)
	default:
		return s.offsets.GetWord64AtBit(uint(second - s.period.Start))
	}
}

// SlotMsOf returns the work that a job did in the seconds of the set.
func (s *Seconds) SlotMsOf(job *history.Job) (slotMs int64) {
	if s.Count(job.Span()) == 0 {
		return 0
	}
	for i, used := range job.Timeline.SlotMs {
		if s.Has(job.FirstSecond + int64(i)) {
			slotMs += int64(used)
		}
	}
	return slotMs
}

// Count returns how many of the seconds lie in a period.
func (s *Seconds) Count(p history.Period) int64 {
	if s == nil {
		return 0
	}
	p = p.Overlap(history.Period{Start: s.period.Start, End: s.period.Start + int64(s.offsets.Len())})
	if p.Seconds() == 0 {
		return 0
	}
	return int64(s.offsets.OnesBetween(uint(p.Start-s.period.Start), uint(p.End-s.period.Start)))
}

// All yields the seconds in order.
func (s *Seconds) All(yield func(second int64) bool) {
	if s == nil {
		return
	}
	for offset := range s.offsets.EachSet() {
		if !yield(s.period.Start + int64(offset)) {
			return
		}
	}
}
