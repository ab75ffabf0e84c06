package replay

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func TestAProjectsFasterHalfStaysTheSameJobs(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	for i := range int64(4) {
		h.add("r", "p", 2000*i, 100, 10).Type = history.Load
		h.add("r", "p", 2000*i+500, 400, 100)
	}
	r := h.replayer(t)
	s := r.scenario(autoscaled(200))
	loads := slices.IndexFunc(r.Workloads, func(w scenario.Workload) bool { return w.JobType == history.PipelineJobs })
	for _, place := range []int{0, scenario.OnDemand} {
		o := r.run(s.Assigning([]int{loads}, place))
		near(t, "the slowdown of the faster half", o.Projects["p"].Central.FasterHalfPercent, 0, 0)
		near(t, "that of the day's", o.Reservations[0].Days[0].Central.FasterHalfPercent, 0, 0)
		near(t, "that of all", o.Projects["p"].Central.TotalPercent, 100*400.0/440, 0.01)
	}
}

func TestTheOnDemandLimitIsThatOfAllAProjectsWorkloads(t *testing.T) {
	h := &testHistory{}
	h.add(history.OnDemand, "p", 0, 1500, 100)
	h.add(history.OnDemand, "p", 0, 1500, 100).Type = history.Load
	r := h.replayer(t)
	near(t, "job time at twice the work", r.run(r.scenario().Grown(2)).Projects["p"].Seconds, 400, 1)
}

func TestTheLongestQueryLeavesOutTheQueueAndOtherLimits(t *testing.T) {
	h := queuedHistory(withTarget(1000, 10))
	h.add("r", "p", 5000, 1, 900).TrainsModel = true
	h.add("r", "p", 7000, 1, 900).Type = history.Load
	h.add("r", "p", 9000, 1, 900).Continuous = true
	r := h.replayer(t)
	near(t, "as it ran", r.first().Projects["p"].LongestQuerySeconds, 60, 0.01)
	near(t, "with half the slots", r.first(withTarget(100, 10)).Projects["p"].LongestQuerySeconds, 120, 1)
}

func TestACapHoldsAProjectBackAndIsNoLackOfSlots(t *testing.T) {
	capped := history.Settings{MaxSlots: 1000, IgnoreIdle: true, ProjectCap: history.ProjectCap{Slots: 200}}
	h := &testHistory{caps: map[string]history.ProjectCap{"own": {Slots: 300}}}
	h.reserve("r", capped)
	h.add("r", "p", 0, 200, 120).Timeline.Runnable = slices.Repeat([]uint32{800}, 120)
	h.add("r", "own", 1000, 300, 120).Timeline.Runnable = slices.Repeat([]uint32{300}, 120)
	r := h.replayer(t)
	o := r.first()
	near(t, "billed slot-seconds", o.Autoscaled*history.Day, (200+300)*120, 300)
	near(t, "job time", o.Seconds, 240, 0)
	near(t, "slowdown", o.Central.TotalPercent, 0, 0)
	near(t, "peak demand", o.PeakDemand, 300, 0)

	lifted := r.first(autoscaled(1000))
	near(t, "job time without the policy", lifted.Projects["p"].Seconds, 24, 1)
	near(t, "that of the project with its own cap", lifted.Projects["own"].Seconds, 120, 0)
	capped.MaxSlots = 100
	near(t, "slowdown at half the cap", r.first(capped).Projects["p"].Central.TotalPercent, 100, 1)
}

func TestACapOnRunningJobsQueuesOnlyItsProject(t *testing.T) {
	capped := history.Settings{MaxSlots: 1000, IgnoreIdle: true, ProjectCap: history.ProjectCap{Concurrency: 10}}
	h := queuedHistory(capped)
	h.add("r", "other", 610, 20, 60)
	r := h.replayer(t)
	if check := r.SelfCheck("r"); check.LearntConcurrency != 0 || check.UnexplainedPending != 0 {
		t.Errorf("got %+v", check)
	}
	near(t, "slowdown", r.first().Central.TotalPercent, 0, 0)
	near(t, "minutes without the cap", r.first(autoscaled(1000)).Projects["p"].Seconds/60, 40, 0.01)
	capped.ProjectCap.Concurrency = 5
	halved := r.first(capped)
	near(t, "minutes at half the cap", halved.Projects["p"].Seconds/60, 180, 0.01)
	near(t, "the other project's seconds", halved.Projects["other"].Seconds, 60, 0)
}
