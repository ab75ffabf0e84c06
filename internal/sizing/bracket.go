package sizing

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// bracket looks for the smallest maximum that passes a test, taking it that larger ones pass too.
type bracket struct {
	least, most   int64
	fails, passes int64   // the nearest seen on either side; zero if none
	above, below  float64 // by how much those failed and passed
	stride        int64   // of the next move while only one side is known
	probe         int64
	lastWidth     int64
}

func newBracket(least, most, guess int64) bracket {
	return bracket{least: least, most: most, probe: min(max(guess, least), most), stride: capacity.Step}
}

// bracketAbove starts from a size that is known to fail by some amount.
func bracketAbove(fails, most int64, excess float64) bracket {
	b := newBracket(fails+capacity.Step, most, fails+capacity.RoundUp(float64(fails)/8))
	b.fails, b.above, b.stride = fails, excess, b.probe-fails
	return b
}

func (b *bracket) done() bool {
	return b.passes == b.least || b.fails == b.most || b.fails > 0 && b.passes-b.fails == capacity.Step
}

// record takes the probe's result, which fails if it is positive, and picks the next probe or the answer.
func (b *bracket) record(excess float64) {
	if b.done() {
		return
	}
	if excess > 0 {
		b.fails, b.above = b.probe, excess
	} else {
		b.passes, b.below = b.probe, -excess
	}
	steps := func(slots float64) int64 { return int64(math.Round(slots/capacity.Step)) * capacity.Step }
	switch width := b.passes - b.fails; {
	case b.done():
		b.probe = max(b.passes, b.fails)
	case b.fails == 0:
		// Going down by more than half would replay a hopeless size, which is the slowest kind.
		b.probe = max(b.least, b.passes-b.stride, steps(float64(b.passes)/2))
		b.stride = max(2*b.stride, steps(float64(b.stride*b.stride)/capacity.Step), steps(float64(b.passes)/8))
	case b.passes == 0:
		b.probe = min(b.most, b.fails+b.stride)
		b.stride = max(2*b.stride, steps(float64(b.fails)/8))
	default:
		share := 0.5
		if interpolated := b.above / (b.above + b.below); (b.lastWidth == 0 || 2*width <= b.lastWidth) && b.below > noSlowerPercent && interpolated < 1 {
			share = interpolated
		}
		// Waiting falls about as the inverse of the size.
		probe := steps(1 / ((1-share)/float64(b.fails) + share/float64(b.passes)))
		b.probe, b.lastWidth = min(max(probe, b.fails+capacity.Step), b.passes-capacity.Step), width
	}
}
