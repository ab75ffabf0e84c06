package usage

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	peakShare      = 0.95 // of the slots open to a scope
	bridgedSeconds = 5 * history.Minute
	maxPeakPeriods = 10
)

// OnDemandFull reports whether on-demand work used nearly all the slots that one project can get.
func OnDemandFull(slots float64) bool { return atPeak(slots, capacity.OnDemandProjectSlots) }

func atPeak(slots, open float64) bool { return open > 0 && slots >= peakShare*open-1e-9 }

// PoolPeaks returns the seconds in which a whole pool was nearly full.
func (p *Profile) PoolPeaks(epochs []capacity.Epoch) *Seconds {
	peaks, open := NewSeconds(p.window.Period), float64(epochs[0].Open())
	for second, slotMs := range p.load.Busy {
		for second >= epochs[0].End {
			epochs = epochs[1:]
			open = float64(epochs[0].Open())
		}
		if atPeak(float64(slotMs)/1000, open) {
			peaks.Add(second)
		}
	}
	return peaks
}

// SecondsFrom returns the busy seconds that used at least some slots.
func (p *Profile) SecondsFrom(slots float64) *Seconds {
	peaks, least := NewSeconds(p.window.Period), uint32(math.Round(slots*1000))
	for second, slotMs := range p.load.Busy {
		if slotMs >= least {
			peaks.Add(second)
		}
	}
	return peaks
}

// PeakPeriod is a run of seconds at peak, with short dips bridged.
type PeakPeriod struct {
	history.Period
	PeakSeconds             int64
	AverageSlots, PeakSlots float64
}

// PeakPeriods returns the runs with the most seconds at peak, in time order.
func (p *Profile) PeakPeriods(peaks *Seconds) (periods []PeakPeriod) {
	for second := range peaks.All {
		if len(periods) == 0 || second-periods[len(periods)-1].End > bridgedSeconds {
			periods = append(periods, PeakPeriod{Period: history.Period{Start: second}})
		}
		last := &periods[len(periods)-1]
		last.End, last.PeakSeconds = second+1, last.PeakSeconds+1
	}
	slices.SortStableFunc(periods, func(a, b PeakPeriod) int { return cmp.Compare(b.PeakSeconds, a.PeakSeconds) })
	periods = periods[:min(len(periods), maxPeakPeriods)]
	slices.SortFunc(periods, func(a, b PeakPeriod) int { return cmp.Compare(a.Start, b.Start) })
	for i := range periods {
		period := &periods[i]
		var sum, highest int64
		for second := period.Start; second < period.End; second++ {
			slotMs := int64(p.load.At(second))
			sum, highest = sum+slotMs, max(highest, slotMs)
		}
		period.AverageSlots = float64(sum) / 1000 / float64(p.window.SecondsOf(period.Period))
		period.PeakSlots = float64(highest) / 1000
	}
	return periods
}
