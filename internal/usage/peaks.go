package usage

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

const (
	peakShare      = 0.95 // of the slots open to a scope
	bridgedSeconds = 5 * history.Minute
	maxPeakPeriods = 10
)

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

// PeakPeriods returns the runs with the most seconds at peak, in time order.
func (p *Profile) PeakPeriods(peaks *Seconds) []result.PeakPeriod {
	type run struct {
		history.Period
		seconds int64
	}
	var runs []run
	for second := range peaks.All {
		if len(runs) == 0 || second-runs[len(runs)-1].End > bridgedSeconds {
			runs = append(runs, run{Period: history.Period{Start: second}})
		}
		last := &runs[len(runs)-1]
		last.End, last.seconds = second+1, last.seconds+1
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.seconds, a.seconds) })
	runs = runs[:min(len(runs), maxPeakPeriods)]
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.Start, b.Start) })

	periods := []result.PeakPeriod{}
	for _, r := range runs {
		var sum, highest int64
		for second := r.Start; second < r.End; second++ {
			slotMs := int64(p.load.At(second))
			sum, highest = sum+slotMs, max(highest, slotMs)
		}
		periods = append(periods, result.PeakPeriod{
			StartTime: history.Format(r.Start), EndTime: history.Format(r.End), PeakSeconds: r.seconds,
			AverageSlots: result.Round(float64(sum) / 1000 / float64(p.window.SecondsOf(r.Period))),
			PeakSlots:    float64(highest) / 1000,
		})
	}
	return periods
}
