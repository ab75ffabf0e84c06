package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// A timeline has each second's average, and the autoscaler may answer a peak inside it. Such peaks come
// where usage changes, so they are estimated from the seconds on either side. How high they are is their
// sharpness, which is fitted to the bill. At zero the autoscaler bills averages.

// edgeSharpness is the sharpness at which the only peaks are where work starts or ends inside a second.
// Beyond it, a second that rises above a neighbor also has a spike.
const edgeSharpness = 0.1

// peakOf estimates the most slots in use during a second, from its average and those of its neighbors.
func peakOf(before, slots, after, sharpness float64) float64 {
	lower, higher := min(before, after), max(before, after)
	// Work that starts or ends inside the second runs at the higher neighbor's level for part of it.
	edge := min(max(0, higher-slots), math.Abs(slots-lower))
	return slots + min(1, sharpness/edgeSharpness)*edge + max(0, sharpness-edgeSharpness)*max(0, slots-lower)
}

// peakFinder follows what a reservation is served, and gives the peak of each second once it has seen the next.
// It takes a second that it is not shown for idle.
type peakFinder struct {
	sharpness float64
	epochs    []capacity.Epoch // from the current one on
	index     int              // in their settings

	standing, reach, autoscalable float64 // in the current epoch; see capacity.Pool.Alone

	second, until      int64 // the one that is held back, and the end of the current epoch
	before             float64
	served, autoscaled float64
}

// next takes a second's slots, and returns the most that the second before was served and autoscaled.
func (p *peakFinder) next(served, autoscaled float64) (peak, peakAutoscaled float64) {
	if p.second >= p.until {
		p.enterEpoch()
	}
	if p.served > 0 {
		unbilled := p.served - p.autoscaled
		if p.autoscaled <= capacity.Dust {
			unbilled = max(unbilled, p.standing)
		}
		peak = peakOf(p.before, p.served, served, p.sharpness)
		peak = max(p.served, min(peak, unbilled+p.autoscalable, p.reach))
		peakAutoscaled = max(0, peak-unbilled)
	}
	p.second, p.before, p.served, p.autoscaled = p.second+1, p.served, served, autoscaled
	return peak, peakAutoscaled
}

func (p *peakFinder) enterEpoch() {
	for len(p.epochs) > 1 && p.second >= p.epochs[0].End {
		p.epochs = p.epochs[1:]
	}
	epoch := &p.epochs[0]
	reach, standing := epoch.Alone(p.index)
	p.reach, p.standing, p.until = float64(reach), float64(standing), epoch.End
	p.autoscalable = float64(capacity.Autoscalable(epoch.Reservations[p.index]))
	if len(p.epochs) == 1 {
		p.until = math.MaxInt64
	}
}

// peakBiller takes the most that a second was served, and the most that it autoscaled.
type peakBiller func(second int64, served, autoscaled float64)

// observe takes a second's slots, and passes on the peak of the one that was held back.
func (p *peakFinder) observe(second int64, served, autoscaled float64, bill peakBiller) {
	if second > p.second+1 {
		p.flush(bill)
		p.second, p.before = second-1, 0
	}
	if peak, peakAutoscaled := p.next(served, autoscaled); peak > 0 {
		bill(second-1, peak, peakAutoscaled)
	}
}

// flush passes on the peak of the second that was held back, given that the next is idle.
func (p *peakFinder) flush(bill peakBiller) {
	if p.served > 0 {
		p.observe(p.second+1, 0, 0, bill)
	}
}
