package sizing

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// bracket looks for the smallest maximum that passes a test, taking it that larger ones pass too.
type bracket struct {
	least, most   int64
	fails, passes int64   // the nearest seen on either side; zero if none
	excess, room  float64 // by how many percent those failed and passed
	stride        int64   // of the next move while only one side is known
	probe         int64
	lastWidth     int64
}

func newBracket(least, most, guess int64) bracket {
	return bracket{least: least, most: most, probe: min(max(guess, least), most), stride: capacity.Step}
}

// bracketAbove starts from a size that is known to fail by some amount, and guesses that some share more will do.
func bracketAbove(fails, most int64, excess, more float64) bracket {
	b := newBracket(fails+capacity.Step, most, fails+wholeSteps(float64(fails)*more))
	b.fails, b.excess, b.stride = fails, excess, b.probe-fails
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
	larger, roomThere := b.passes, b.room
	if excess > 0 {
		b.fails, b.excess = b.probe, excess
	} else {
		b.passes, b.room = b.probe, -excess
	}
	switch {
	case b.done():
		b.probe = max(b.passes, b.fails)
	case b.fails == 0:
		b.stepDown(larger, roomThere)
	case b.passes == 0:
		b.probe = min(b.most, b.fails+b.stride)
		b.stride = max(2*b.stride, wholeSteps(float64(b.fails)/8))
	default:
		b.interpolate()
	}
}

// roomToHalve is the room, in percent, from which the next probe is half the size.
const roomToHalve = 5

// stepDown goes further the more room is left. Going down by more than half
// would replay a hopeless size, which is the slowest kind.
func (b *bracket) stepDown(larger int64, roomThere float64) {
	stride := max(b.stride, wholeSteps(float64(b.passes)/2*min(1, b.room/roomToHalve)))
	if lost := roomThere - b.room; larger > 0 && lost > 0 && !math.IsInf(lost, 0) {
		// The room shrinks faster the smaller the size, so it runs out above where this line says.
		inverse := 1/float64(b.passes) + b.room/lost*(1/float64(b.passes)-1/float64(larger))
		stride = min(stride, b.passes-wholeSteps(1/inverse))
	}
	b.probe = min(b.passes-capacity.Step, max(b.least, b.passes-stride, wholeSteps(float64(b.passes)/2)))
	b.stride = max(3*b.stride, wholeSteps(float64(b.passes)/8))
}

// interpolate guesses where the excess is zero. It halves the bracket instead where guesses have not narrowed it.
func (b *bracket) interpolate() {
	width, share := b.passes-b.fails, 0.5
	narrowing := b.lastWidth == 0 || 2*width <= b.lastWidth
	if guess := b.excess / (b.excess + b.room); narrowing && b.room > classNoSlowerPercent && guess < 1 {
		share = guess
	}
	// Waiting falls about as the inverse of the size.
	probe := wholeSteps(1 / ((1-share)/float64(b.fails) + share/float64(b.passes)))
	b.probe, b.lastWidth = min(max(probe, b.fails+capacity.Step), b.passes-capacity.Step), width
}

func wholeSteps(slots float64) int64 { return int64(math.Round(slots/capacity.Step)) * capacity.Step }
