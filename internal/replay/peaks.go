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

const (
	shareBits  = 24
	wholeShare = 1 << shareBits
)

func shapeOf(sharpness float64) peakShape {
	edge, spike := min(1, sharpness/edgeSharpness), max(0, sharpness-edgeSharpness)
	return peakShape{int64(wholeShare * edge), int64(wholeShare * spike)}
}

// peakOf estimates the most in use during a second, from its average and those of its neighbors.
func (s peakShape) peakOf(before, slotMs, after int64) int64 {
	rise := slotMs - min(before, after)
	// Work that starts or ends inside the second runs at the higher neighbor's level for part of it.
	edge := min(max(0, max(before, after)-slotMs), max(rise, -rise))
	return slotMs + (s.edge*edge+s.spike*max(0, rise)+wholeShare/2)>>shareBits
}

// slotMsOf returns the work that some slots do in a second.
func slotMsOf(slots float64) int64 { return int64(1000*slots + 0.5) }

// peakFinder follows what a reservation is served, and gives the peak of each second once it has seen the next.
// It must be shown every minute in which something is served, and the next if it holds a second back.
type peakFinder struct {
	peakShape
	epochs []capacity.Epoch // from the current one on
	index  int              // in their settings

	standing, reach, autoscalable int64 // in the current epoch; see capacity.Pool.Alone
	until                         int64 // its end

	before, served, autoscaled int64 // the last two are of the second that is held back
}

func (p *peakFinder) holdsBack() bool { return p.served > 0 }

// raise replaces each second of a minute with the peak of the second before it, and holds the last back.
func (p *peakFinder) raise(start int64, minute *servedMinute) {
	before, served, autoscaled := p.before, p.served, p.autoscaled
	minute.seconds = wholeMinute & (minute.seconds | minute.seconds<<1 | secondSet(oneIf(p.holdsBack())))
	for k, to := minute.seconds.span(); k < to; k++ {
		if second := start + int64(k) - 1; second >= p.until {
			p.enterEpoch(second)
		}
		after, autoscaledAfter := minute.all[k], minute.autoscaled[k]
		var peak, unbilled int64
		if served > 0 {
			if unbilled = served - autoscaled; capacity.StepsOfWork(autoscaled) == 0 {
				unbilled = max(unbilled, p.standing)
			}
			peak = max(served, min(p.peakOf(before, served, after), unbilled+p.autoscalable, p.reach))
		}
		minute.all[k], minute.autoscaled[k] = peak, max(0, peak-unbilled)
		before, served, autoscaled = served, after, autoscaledAfter
	}
	p.before, p.served, p.autoscaled = before, served, autoscaled
}

func (p *peakFinder) enterEpoch(second int64) {
	p.epochs = p.epochs[capacity.EpochAt(p.epochs, second):]
	epoch := &p.epochs[0]
	reach, standing := epoch.Alone(p.index)
	p.reach, p.standing, p.until = 1000*reach, 1000*standing, epoch.End
	p.autoscalable = 1000 * capacity.Autoscalable(epoch.Reservations[p.index])
	if len(p.epochs) == 1 {
		p.until = math.MaxInt64
	}
}
