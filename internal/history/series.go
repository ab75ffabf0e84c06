package history

import "math"

// Series is slot-milliseconds by second. Idle minutes take no memory.
type Series struct {
	start   int64
	minutes []*[Minute]uint32
}

// NewSeries returns an idle series over a period.
func NewSeries(p Period) *Series {
	return &Series{p.Start, make([]*[Minute]uint32, (p.Seconds()+Minute-1)/Minute)}
}

// Add adds usage to a second of the period.
func (s *Series) Add(second int64, slotMs uint32) {
	if slotMs == 0 {
		return
	}
	offset := uint64(second - s.start)
	minute := s.minutes[offset/Minute]
	if minute == nil {
		minute = new([Minute]uint32)
		s.minutes[offset/Minute] = minute
	}
	cell := &minute[offset%Minute]
	*cell = uint32(min(uint64(*cell)+uint64(slotMs), math.MaxUint32))
}

// AddTo adds the usage of the seconds that begin at from, within the period, to slotMs.
func (s *Series) AddTo(slotMs []int64, from int64) {
	for i := 0; i < len(slotMs); {
		offset := int(from-s.start) + i
		n := min(Minute-offset%Minute, len(slotMs)-i)
		if minute := s.minutes[offset/Minute]; minute != nil {
			for k, used := range minute[offset%Minute:][:n] {
				slotMs[i+k] += int64(used)
			}
		}
		i += n
	}
}
