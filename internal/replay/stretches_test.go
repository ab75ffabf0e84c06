package replay

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The warm-up before the second hour sees nothing running. But at 100 slots the first job
// takes over three hours, so what that stretch made of the pipeline does not count.
func TestAStretchThatABacklogReachesIsReplayedAgain(t *testing.T) {
	h := &testHistory{seconds: 6 * history.Hour}
	h.reserve("r", autoscaled(2000))
	h.add("r", "p", 0, 2000, 600)
	for thread := range int64(4) {
		h.addChain("r", "dbt", 2*history.Hour+600+13*thread, 10)
	}
	h.add("r", "p", 5*history.Hour+600, 200, 100)
	r := h.replayer(t)
	plans, err := r.plans(new(r.scenario(autoscaled(100))))
	if err != nil {
		t.Fatal(err)
	}
	specs, err := r.central.prepare(t.Context(), plans[0].replays[0])
	if err != nil {
		t.Fatal(err)
	}
	replay := func(cuts ...int) (s *simulation, keptACut bool) {
		first := r.central.startReplay(specs)
		if s, err = first.runInStretches(t.Context(), cuts); err != nil {
			t.Fatal(err)
		}
		return s, s != first
	}
	whole, _ := replay()
	if _, kept := replay(2 * history.Hour); kept {
		t.Error("a cut inside the backlog is kept")
	}
	cut, kept := replay(2*history.Hour, 5*history.Hour)
	if !kept {
		t.Error("the cut after the backlog is not kept")
	}
	compareStates(t, "with cuts", whole, cut, 0)
}
