package replay

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Most steps start as soon as one of six threads is free. Some wait for a later end, as if for a model that they need.
func TestARunNeverHasMoreStepsGoingThanThreads(t *testing.T) {
	for seed := range uint64(10) {
		random, h := rand.New(rand.NewPCG(seed, 0)), &testHistory{}
		h.reserve("r", autoscaled(5000))
		free := make([]int64, 6)
		for range 200 {
			if slices.Sort(free); random.IntN(4) == 0 {
				free[0] = free[1]
			}
			seconds := 20 + random.IntN(200)
			h.add("r", "dbt", free[0], float64(10+990*random.IntN(2)), seconds)
			free[0] += int64(seconds) + 1
		}
		// Six jobs are never crowded on 60 slots, and seven are.
		if o := h.replayer(t).first(history.Settings{Baseline: 60, MaxSlots: 60, IgnoreIdle: true}); o.CrowdedPercent > 0 {
			t.Errorf("seed %d: more than six ran for %.1f%% of the job time", seed, o.CrowdedPercent)
		}
	}
}
