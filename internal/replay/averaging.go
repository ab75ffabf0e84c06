package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// KnownSeconds returns, by workload, the time over which its load is averaged. That is the life of its
// reservation, so that a young one's days do not pass for a month. But if a project's work from before
// then is assigned somewhere too, the two make up one load, which must not count twice.
func (r *Replayer) KnownSeconds(places []int) []int64 {
	window := r.central.window.Seconds()
	seconds := make([]int64, len(places))
	for i := range seconds {
		seconds[i] = cmp.Or(r.central.observed[i].place.seconds, window)
	}
	if !slices.ContainsFunc(seconds, func(life int64) bool { return life < window }) {
		return seconds
	}
	longest := map[string]int64{}
	for i, w := range r.central.observed {
		if places[i] != scenario.LeftOut {
			longest[w.Project] = max(longest[w.Project], seconds[i])
		}
	}
	for i, w := range r.central.observed {
		if w.Project != history.UnknownProject {
			seconds[i] = max(seconds[i], longest[w.Project])
		}
	}
	return seconds
}

// averagingSeconds returns the time that turns some workloads' slot time into the sum of their average slots.
func (r *Replayer) averagingSeconds(workloads []int, known []int64) float64 {
	var slotMs, slotMsPerSecond float64
	for _, i := range workloads {
		weight := float64(max(1, r.central.observed[i].SlotMs))
		slotMs, slotMsPerSecond = slotMs+weight, slotMsPerSecond+weight/float64(known[i])
	}
	return math.Round(slotMs / slotMsPerSecond)
}
