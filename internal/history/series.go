package history

import "math"

// Series is slot-milliseconds by second. Idle minutes take no memory, and a
// nil Series is idle throughout.
type Series struct {
	start   int64
	minutes []*[Minute]uint32
}

// NewSeries returns an idle series over a period.
func NewSeries(p Period) *Series {
	return &Series{p.Start, make([]*[Minute]uint32, (p.Seconds()+Minute-1)/Minute)}
}

// minuteFrom returns what is left of a second's minute, to add to.
func (s *Series) minuteFrom(second int64) []uint32 {
	offset := uint64(second - s.start)
	minute := &s.minutes[offset/Minute]
	if *minute == nil {
		*minute = new([Minute]uint32)
	}
	return (*minute)[offset%Minute:]
}

// AddSlotMs adds two amounts of a second, stopping at the most that one can hold.
func AddSlotMs(a, b uint32) uint32 { return uint32(min(uint64(a)+uint64(b), math.MaxUint32)) }

// Add adds usage to a second of the period.
func (s *Series) Add(second int64, slotMs uint32) {
	if slotMs > 0 {
		cell := &s.minuteFrom(second)[0]
		*cell = AddSlotMs(*cell, slotMs)
	}
}

// AddRun adds usage to consecutive seconds of the period.
func (s *Series) AddRun(from int64, slotMs []uint32) {
	for len(slotMs) > 0 {
		cells := s.minuteFrom(from)
		cells = cells[:min(len(cells), len(slotMs))]
		for k := range cells {
			cells[k] = AddSlotMs(cells[k], slotMs[k])
		}
		from, slotMs = from+int64(len(cells)), slotMs[len(cells):]
	}
}

// AddAll adds another series of the same period.
func (s *Series) AddAll(other *Series) {
	for m, minute := range other.minutes {
		if minute != nil {
			s.AddRun(s.start+int64(m*Minute), minute[:])
		}
	}
}

// absorb is AddAll for a series that is of no more use.
func (s *Series) absorb(other *Series) {
	for m, minute := range other.minutes {
		if s.minutes[m] == nil {
			s.minutes[m], other.minutes[m] = minute, nil
		}
	}
	s.AddAll(other)
}

// At returns the usage of a second, which is none outside the period.
func (s *Series) At(second int64) uint32 {
	if minute := s.MinuteAt(second); minute != nil {
		return minute[uint64(second-s.start)%Minute]
	}
	return 0
}

// MinuteAt returns the sixty seconds that hold this one, counted from the
// period's start, or nil if they are idle.
func (s *Series) MinuteAt(second int64) *[Minute]uint32 {
	if s == nil {
		return nil
	}
	if index := uint64(second-s.start) / Minute; index < uint64(len(s.minutes)) {
		return s.minutes[index]
	}
	return nil
}

// Busy yields each second that has usage, in order.
func (s *Series) Busy(yield func(second int64, slotMs uint32) bool) {
	if s == nil {
		return
	}
	for m, minute := range s.minutes {
		if minute == nil {
			continue
		}
		for k, slotMs := range minute {
			if slotMs > 0 && !yield(s.start+int64(m*Minute+k), slotMs) {
				return
			}
		}
	}
}

// Bytes returns about how much memory the series takes.
func (s *Series) Bytes() int {
	bytes := 8 * len(s.minutes)
	for _, minute := range s.minutes {
		if minute != nil {
			bytes += 4 * Minute
		}
	}
	return bytes
}

// Peak returns the usage of the busiest second.
func (s *Series) Peak() (slotMs uint32) {
	for _, used := range s.Busy {
		slotMs = max(slotMs, used)
	}
	return slotMs
}

// Sum adds up series of one period. The result may be one of them.
func Sum(p Period, series ...*Series) *Series {
	if len(series) == 1 {
		return series[0]
	}
	sum := NewSeries(p)
	for _, s := range series {
		sum.AddAll(s)
	}
	return sum
}
