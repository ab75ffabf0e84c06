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

// peakShape is a sharpness as the shares of an edge and of a spike that count, in parts of wholeShare.
// Peaks are found in whole slot-milliseconds, whose minimums and maximums take far less time than those of floats.
type peakShape struct{ edge, spike int64 }

const wholeShare = 1 << 24

func shapeOf(sharpness float64) peakShape {
	edge, spike := min(1, sharpness/edgeSharpness), max(0, sharpness-edgeSharpness)
	return peakShape{int64(wholeShare * edge), int64(wholeShare * spike)}
}

// peakOf estimates the most in use during a second, from its average and those of its neighbors.
func (s peakShape) peakOf(before, slotMs, after int64) int64 {
	rise := slotMs - min(before, after)
	// Work that starts or ends inside the second runs at the higher neighbor's level for part of it.
	edge := min(max(0, max(before, after)-slotMs), max(rise, -rise))
	return slotMs + (s.edge*edge+s.spike*max(0, rise)+wholeShare/2)/wholeShare
}

// slotMsOf returns the work that some slots do in a second.
func slotMsOf(slots float64) int64 { return int64(1000*slots + 0.5) }

// peakFinder follows what a reservation is served, and gives the peak of each second once it has seen the next.
// It takes a second that it is not shown for idle.
type peakFinder struct {
	peakShape
	epochs []capacity.Epoch // from the current one on
	index  int              // in their settings

	standing, reach, autoscalable int64 // in the current epoch; see capacity.Pool.Alone

	second, until      int64 // the one that is held back, and the end of the current epoch
	before             int64
	served, autoscaled int64
}

// next holds a second back. It returns the one that it held before, and the most that this was served and autoscaled.
func (p *peakFinder) next(second, served, autoscaled int64) (held, peak, peakAutoscaled int64) {
	if p.second >= p.until {
		p.enterEpoch()
	}
	before, after := p.served, served
	if second > p.second+1 {
		before, after = 0, 0
	}
	if p.served > 0 {
		unbilled := p.served - p.autoscaled
		if capacity.StepsOfWork(p.autoscaled) == 0 {
			unbilled = max(unbilled, p.standing)
		}
		peak = max(p.served, min(p.peakOf(p.before, p.served, after), unbilled+p.autoscalable, p.reach))
		peakAutoscaled = max(0, peak-unbilled)
	}
	held, p.second, p.before, p.served, p.autoscaled = p.second, second, before, served, autoscaled
	return held, peak, peakAutoscaled
}

// flush is next, given that the second after the one that is held back is idle.
func (p *peakFinder) flush() (held, peak, peakAutoscaled int64) { return p.next(p.second+1, 0, 0) }

func (p *peakFinder) enterEpoch() {
	for len(p.epochs) > 1 && p.second >= p.epochs[0].End {
		p.epochs = p.epochs[1:]
	}
	epoch := &p.epochs[0]
	reach, standing := epoch.Alone(p.index)
	p.reach, p.standing, p.until = 1000*reach, 1000*standing, epoch.End
	p.autoscalable = 1000 * capacity.Autoscalable(epoch.Reservations[p.index])
	if len(p.epochs) == 1 {
		p.until = math.MaxInt64
	}
}
