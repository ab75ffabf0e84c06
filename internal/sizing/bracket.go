package sizing

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// bracket looks for the smallest maximum that passes a test, taking it that larger ones pass too.
// A slowdown falls about as a power of the size, so this is the secant method on logarithms, guarded by bisection.
type bracket struct {
	least, most   int64
	fails, passes observation // the nearest on either side; their slots are zero if there is none
	probe         int64
	stride        int64 // the least move while only one side is known
	lastWidth     int64
}

// observation is a maximum, and the logarithm of how many times its allowance the jobs were slowed at it.
type observation struct {
	slots    int64
	logRatio float64
}

// usualPower is that by which a slowdown is taken to fall until two sizes show better.
const usualPower = 3

func newBracket(least, most, guess int64) bracket {
	return bracket{least: least, most: most, probe: min(max(guess, least), most), stride: capacity.Step}
}

func (b *bracket) done() bool {
	return b.passes.slots == b.least || b.fails.slots == b.most ||
		b.fails.slots > 0 && b.passes.slots-b.fails.slots == capacity.Step
}

// record takes the probe's result, and picks the next probe or the answer.
func (b *bracket) record(failed bool, ratio float64) {
	if b.done() {
		return
	}
	side, seen := &b.passes, observation{b.probe, math.Log(min(max(ratio, 1e-3), 1e3))}
	if failed {
		side = &b.fails
	}
	before := *side
	*side = seen
	switch {
	case b.done():
		b.probe = max(b.passes.slots, b.fails.slots)
	case b.fails.slots == 0: // Going down by more than half would replay a hopeless size, which is the slowest kind.
		b.probe = max(b.least, wholeSteps(float64(seen.slots)/2), seen.slots-b.move(seen.slots-seen.threshold(before)))
	case b.passes.slots == 0:
		b.probe = min(b.most, 2*seen.slots, seen.slots+b.move(seen.threshold(before)-seen.slots))
	default:
		b.narrow()
	}
}

// move returns how far to go while only one side is known. Each move lengthens the least of the next,
// so that guesses on a flat curve cannot creep, and one that is too short to help doubles it.
func (b *bracket) move(guess int64) int64 {
	if guess > b.stride {
		b.stride += capacity.Step
		return guess
	}
	b.stride *= 2
	return b.stride / 2
}

// threshold guesses the smallest maximum that passes, from two observations. The other may be none.
func (o observation) threshold(other observation) int64 {
	const leastPower = 0.1
	power := float64(usualPower)
	if other.slots > 0 {
		power = max(leastPower, (o.logRatio-other.logRatio)/math.Log(float64(other.slots)/float64(o.slots)))
	}
	return capacity.RoundUp(float64(o.slots) * math.Exp(min(o.logRatio/power, 10)))
}

// narrow probes between the two sides. It halves the bracket where guesses have not narrowed it.
func (b *bracket) narrow() {
	low, high := b.fails.slots, b.passes.slots
	probe := b.fails.threshold(b.passes)
	if b.lastWidth > 0 && 2*(high-low) > b.lastWidth {
		probe = wholeSteps(math.Sqrt(float64(low * high)))
	}
	b.probe, b.lastWidth = min(max(probe, low+capacity.Step), high-capacity.Step), high-low
}

func wholeSteps(slots float64) int64 { return int64(math.Round(slots/capacity.Step)) * capacity.Step }
