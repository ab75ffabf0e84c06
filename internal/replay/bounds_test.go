package replay

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// A job on its own takes at least its work over the slots, and at most its real duration on top of that.
func TestTheBoundsOfLoneJobsArePossible(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		slots, size := 200+50*random.Int64N(37), 100+50*random.Int64N(39)
		coarse, units := random.IntN(2) == 0, random.Uint32N(5000)
		h := &testHistory{seconds: 6 * history.Hour}
		h.reserve("r", autoscaled(slots+50*random.Int64N(2)*random.Int64N(20)))
		for at := range int64(6) {
			job := h.add("r", "p", at*history.Hour, float64(slots), 60)
			if job.Coarse = coarse; !coarse {
				job.Timeline.Runnable = slices.Repeat([]uint32{units}, 59)
			}
		}
		// A replay moves in whole seconds, so it may be that far off for each job.
		o, least := h.replayer(t).first(autoscaled(size)), 6*60*float64(slots)/float64(size)
		if !slices.IsSorted([]float64{least - 6, o.LowSeconds, o.Seconds + 1e-6, o.HighSeconds + 2e-6, least + 6*61}) {
			t.Errorf("seed %d: %v (%v to %v) for work of %v seconds", seed, o.Seconds, o.LowSeconds, o.HighSeconds, least)
		}
	}
}
