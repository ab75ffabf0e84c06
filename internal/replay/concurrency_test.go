package replay

import (
	"math/rand/v2"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func withTarget(slots, concurrency int64) history.Settings {
	return history.Settings{MaxSlots: slots, IgnoreIdle: true, Concurrency: concurrency}
}

// Forty jobs of a minute, ten at a time, wait 0, 1, 2 and 3 minutes: 100 minutes in all, of which 40 are running.
func queuedHistory(settings history.Settings) *testHistory {
	h := &testHistory{}
	h.reserve("r", settings)
	h.addQueued("r", 600, 40, 10)
	return h
}

func TestATargetExplainsTheQueue(t *testing.T) {
	r := queuedHistory(withTarget(1000, 10)).replayer(t)
	check := r.SelfCheck("r")
	near(t, "queued percent", check.QueuedPercent, 60, 0.01)
	near(t, "error", check.DurationErrorPercent, 0, 0.01)
	if check.LearntConcurrency != 0 || check.UnexplainedPending != 0 || r.first().QueueKnown {
		t.Errorf("got %+v", check)
	}
	near(t, "slowdown", r.first().Central.TotalPercent, 150, 0.01)
	near(t, "minutes at twice the size", r.first(withTarget(2000, 10)).Seconds/60, 100, 0.01)
	near(t, "minutes at twice the target", r.first(withTarget(1000, 20)).Seconds/60, 60, 0.01)
	near(t, "minutes without one", r.first(autoscaled(1000)).Seconds/60, 40, 0.01)
	near(t, "minutes when each job gets half its slots", r.first(withTarget(100, 10)).Seconds/60, 200, 1)
}

func TestALearntLimitFollowsTheMaximum(t *testing.T) {
	r := queuedHistory(autoscaled(1000)).replayer(t)
	if got := r.SelfCheck("r").LearntConcurrency; got != 10 {
		t.Fatalf("learnt %d", got)
	}
	near(t, "minutes at half the size", r.first(autoscaled(500)).Seconds/60, 180, 0.01)
	raised := r.first(autoscaled(2000))
	near(t, "minutes at twice the size", raised.Seconds/60, 60, 0.01)
	if raised.Pessimistic.TotalPercent < 150 || raised.HighSeconds < 100*60 || raised.PeakDemand < 4000 {
		t.Errorf("the pessimistic bound must gain nothing from a raise: %+v", raised)
	}
}

func TestALimitJustUnderATargetIsLearnt(t *testing.T) {
	r := queuedHistory(withTarget(1000, 11)).replayer(t)
	near(t, "minutes at half the size", r.first(withTarget(500, 11)).Seconds/60, 180, 0.01)
}

func TestAFewQueuedJobsSetOnlyThePessimisticBound(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	h.addQueued("r", 600, 8, 4)
	// Two at a time, eight jobs take 2 + 4 + 6 + 8 minutes, where they took 4 + 8.
	o := h.replayer(t).first(autoscaled(500))
	near(t, "minutes at half the size", o.Seconds/60, 12, 0.01)
	if o.HighSeconds/60 < 20 || o.Pessimistic.TotalPercent < 50 || o.QueueKnown {
		t.Errorf("got %+v", o)
	}
}

func TestAQueueThatAShrinkCausedIsSlowerThanTheLargerSize(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(4000), history.Change{At: testStart + 5000, Settings: autoscaled(1000)})
	h.addQueued("r", 600, 40, 40)
	h.addQueued("r", 9000, 40, 10)
	r := h.replayer(t)
	near(t, "minutes at the smaller size", r.first().Seconds/60, 200, 0.01)
	near(t, "minutes at the larger", r.first(autoscaled(4000)).Seconds/60, 80, 0.01)
}

func TestALimitIsLearntFromASample(t *testing.T) {
	h := &testHistory{sampling: history.Sampling{HeavyClass: 40, OneIn: 4}}
	h.reserve("r", autoscaled(10_000))
	h.addQueued("r", 600, 2000, 200)
	for i := range int64(2000) {
		h.add("r", "p", 5000+20*i, 20, 60)
	}
	for i := range h.jobs.Jobs {
		h.jobs.Jobs[i].Timeline.SlotMs[0] += uint32(i) // Otherwise the sample would treat all alike.
	}
	r := h.replayer(t)
	near(t, "the limit", float64(r.SelfCheck("r").LearntConcurrency), 200, 30)
	// The burst takes 5.5 minutes a job on average, and 10.5 at half the limit. The other jobs take one.
	near(t, "job time at half the size", r.first(autoscaled(5000)).Seconds/r.first().Seconds, 11.5/6.5, 0.25)
}

func TestATargetThatTheHistoryNeverHad(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	h.addQueued("r", 600, 40, 40)
	h.add("r", "small", 610, 20, 60)
	r := h.replayer(t)
	// The project that runs the fewest goes first, so the late job takes the first free place.
	o := r.first(withTarget(1000, 10))
	near(t, "the late job's seconds", o.Projects["small"].Seconds, 50+60, 0.01)
	near(t, "the others' minutes", o.Projects["p"].Seconds/60, 10*1+9*2+10*3+10*4+5, 0.01)
	if r.first().QueueKnown {
		t.Error("there was no queue")
	}
}

func TestPendingThatNoQueueExplainsStaysAsItWas(t *testing.T) {
	for _, jobs := range []int{1000, 4000, 60_000} {
		random := rand.New(rand.NewPCG(1, 2))
		h := &testHistory{}
		h.reserve("r", autoscaled(1000))
		for range jobs {
			h.add("r", "batch", 100+random.Int64N(80_000), 1, 30+random.IntN(60)).CreatedMs -= 30_000
		}
		r := h.replayer(t)
		if check := r.SelfCheck("r"); check.LearntConcurrency != 0 || check.UnexplainedPending < 25 {
			t.Errorf("%d jobs: %+v", jobs, check)
		}
		near(t, "job time at another size", r.first(autoscaled(5000)).Seconds, r.first().Seconds, 0)
	}
}

func TestBatchJobsBesideAQueueKeepTheirOwnWait(t *testing.T) {
	h := queuedHistory(autoscaled(1000))
	h.add("r", "batch", 5000, 20, 60).CreatedMs -= 600_000
	o := h.replayer(t).first(autoscaled(8000))
	near(t, "the batch job's minutes", o.Projects["batch"].Seconds/60, 11, 0.01)
	near(t, "the others'", o.Projects["p"].Seconds/60, 40, 0.01)
}

func TestCrowdingIsReportedWithoutAQueue(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	for range 20 {
		h.add("r", "p", 0, 1, 60)
	}
	h.add("r", "p", 1000, 1, 1200)
	r := h.replayer(t)
	near(t, "with 10 slots a job", r.first(autoscaled(200)).CrowdedPercent, 0, 0)
	near(t, "with fewer", r.first(autoscaled(150)).CrowdedPercent, 50, 0.01)
}

func TestTwoJobsCrowdTheSmallestSize(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	h.add("r", "p", 0, 1, 60)
	h.add("r", "p", 0, 1, 60)
	r := h.replayer(t)
	near(t, "at 100 slots", r.first(autoscaled(100)).CrowdedPercent, 0, 0)
	near(t, "at 50", r.first(autoscaled(50)).CrowdedPercent, 100, 0)
}

func TestIdleSlotsDoNotRelieveCrowding(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	h.reserve("lender", history.Settings{Baseline: 1000, MaxSlots: 1000})
	for range 20 {
		h.add("r", "p", 0, 1, 60)
	}
	r := h.replayer(t)
	near(t, "with 10 slots of its own for each job", r.first(history.Settings{MaxSlots: 200}).CrowdedPercent, 0, 0)
	near(t, "with fewer", r.first(history.Settings{MaxSlots: 150}).CrowdedPercent, 100, 0)
	near(t, "with the same reach", r.first(history.Settings{Baseline: 50, MaxSlots: 200}).CrowdedPercent, 0, 0)
}

func TestAQueueThatOutlastsTheWindowIsDrained(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(100_000))
	for range 100 {
		h.add("r", "p", 0, 1000, 500)
	}
	// Each job takes 10,000 s alone on 50 slots.
	near(t, "job time", h.replayer(t).first(withTarget(50, 1)).Seconds, 10_000*100*101/2, 10_000)
}
