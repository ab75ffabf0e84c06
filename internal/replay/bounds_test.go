package replay

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// A job on its own takes at least its work over the slots, and at most its real duration on top of that.
func TestTheBoundsOfLoneJobsArePossible(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		slots, size := 50*rapid.Int64Range(4, 40).Draw(rt, "used"), 50*rapid.Int64Range(2, 40).Draw(rt, "size")
		coarse, units := rapid.Bool().Draw(rt, "coarse"), rapid.Uint32Range(0, 5000).Draw(rt, "units")
		h := &testHistory{seconds: 6 * history.Hour}
		h.reserve("r", autoscaled(slots+50*rapid.Int64Range(0, 20).Draw(rt, "spare")))
		for at := range int64(6) {
			job := h.add("r", "p", at*history.Hour, float64(slots), 60)
			if job.Coarse = coarse; !coarse {
				job.Timeline.Runnable = slices.Repeat([]uint32{units}, 59)
			}
		}
		o, least := h.replayer(t).first(autoscaled(size)), 6*60*float64(slots)/float64(size)
		if !slices.IsSorted([]float64{0.98 * least, o.LowSeconds, o.Seconds + 1e-6, o.HighSeconds + 2e-6, least + 6*60 + 1}) {
			rt.Fatalf("%v (%v to %v) for work of %v seconds", o.Seconds, o.LowSeconds, o.HighSeconds, least)
		}
	})
}
