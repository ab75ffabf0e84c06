// Package usage measures what really happened: load, peaks and the bill.
package usage

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// Profile is a scope's usage, arranged for statistics by UTC hour and day.
type Profile struct {
	window history.Window
	load   *history.Series
	busy   []uint32 // slot-milliseconds of the seconds that have any, in time order
	hours  []int    // where each hour starts in busy, and where the last ends
}

// NewProfile arranges the usage of a window.
func NewProfile(window history.Window, load *history.Series) *Profile {
	p := &Profile{window: window, load: load}
	minutes := 0
	for second := window.Start; second < window.End; second += history.Minute {
		if load.MinuteAt(second) != nil {
			minutes++
		}
	}
	p.busy = make([]uint32, 0, minutes*history.Minute)
	nextHour := window.Start / history.Hour * history.Hour
	for second, slotMs := range load.Busy {
		for ; nextHour <= second; nextHour += history.Hour {
			p.hours = append(p.hours, len(p.busy))
		}
		p.busy = append(p.busy, slotMs)
	}
	for ; nextHour < window.End+history.Hour; nextHour += history.Hour {
		p.hours = append(p.hours, len(p.busy))
	}
	return p
}

// Spread is the usage of some seconds.
type Spread struct {
	busy    []uint32
	seconds int64 // idle ones included
	peak    uint32
	SlotMs  int64
}

// Over returns the usage of the UTC hours that a period touches.
func (p *Profile) Over(period history.Period) Spread {
	period = period.Overlap(p.window.Period)
	first := p.window.Start / history.Hour
	from, to := p.hours[period.Start/history.Hour-first], p.hours[(period.End-1)/history.Hour-first+1]
	s := Spread{busy: p.busy[from:to], seconds: p.window.SecondsOf(period)}
	for _, slotMs := range s.busy {
		s.SlotMs, s.peak = s.SlotMs+int64(slotMs), max(s.peak, slotMs)
	}
	return s
}

// Percentiles returns the slots of some ascending, nearest-rank percentiles.
func (s Spread) Percentiles(percents ...int64) []float64 {
	var ranks []int64
	for _, percent := range percents {
		if rank := NearestRank(s.seconds, percent) - (s.seconds - int64(len(s.busy))); rank > 0 {
			ranks = append(ranks, rank)
		}
	}
	slots := make([]float64, len(percents)) // the first may lie among the idle seconds
	for i, slotMs := range (Weighted{Values: s.busy}).Ranked(ranks...) {
		slots[len(percents)-len(ranks)+i] = float64(slotMs) / 1000
	}
	return slots
}

// Usage returns the figures that every interval has.
func (s Spread) Usage() result.Usage {
	at := s.Percentiles(50, 99)
	return result.Usage{
		AverageSlots: result.Round(float64(s.SlotMs) / 1000 / float64(s.seconds)),
		P50Slots:     at[0], P99Slots: at[1], PeakSlots: float64(s.peak) / 1000,
	}
}

// Intervals describes each UTC hour or day that is not wholly excluded. It asks for
// the seconds at peak last, so that they can be found meanwhile.
func (p *Profile) Intervals(length int64, limits Limits, atPeak func() *Seconds) []result.Interval {
	intervals := []result.Interval{}
	var periods []history.Period
	for start := p.window.Start / length * length; start < p.window.End; start += length {
		period := history.Period{Start: start, End: start + length}
		if spread := p.Over(period); spread.seconds > 0 {
			intervals = append(intervals, result.Interval{
				StartTime: history.Format(start), Usage: spread.Usage(),
				Capacity: limits.Over(p.window, period, spread.SlotMs),
			})
			periods = append(periods, period)
		}
	}
	for i, period := range periods {
		intervals[i].PeakSeconds = atPeak().Count(period)
	}
	return intervals
}
