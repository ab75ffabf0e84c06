package replay

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// addWaiting adds a job of 20 seconds in each ten minutes of some hours, which has units waiting all the while.
func (h *testHistory) addWaiting(fromHour, toHour int64, slots float64, units uint32) {
	for at := fromHour * history.Hour; at < toHour*history.Hour; at += 10 * history.Minute {
		h.add("r", "p", at, slots, 20).Timeline.Runnable = slices.Repeat([]uint32{units}, 20)
	}
}

func TestWaitsBesideFreeSlotsAreNoSlowdown(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	h.addWaiting(0, 24, 100, 100)
	r := h.replayer(t)
	near(t, "the error in job time", r.SelfCheck("r").DurationErrorPercent, 0, 0)
	for _, slots := range []int64{100, 1000, 5000} {
		o := r.first(autoscaled(slots))
		near(t, "job time", o.Seconds, 144*20, 0.01)
		near(t, "slowdown", o.Central.TotalPercent, 0, 0.01)
	}
}

// Free jobs wait as long as they work. Those in a full reservation work for 5 s, so with room they would take 10.
func TestOnlyTheWaitBeyondTheBackgroundIsThrottling(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(200))
	h.addWaiting(0, 12, 150, 150)
	h.addWaiting(12, 24, 200, 600)
	near(t, "job time with room", h.replayer(t).first(autoscaled(5000)).Seconds, 72*20+72*10, 40)
}

func TestAWaitAtAProjectsCapIsNoBackgroundWait(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", history.Settings{MaxSlots: 1000, IgnoreIdle: true, ProjectCap: history.ProjectCap{Slots: 100}})
	h.addWaiting(0, 24, 100, 100)
	r := h.replayer(t)
	near(t, "the error in job time", r.SelfCheck("r").DurationErrorPercent, 0, 3)
	near(t, "job time without the cap", r.first(autoscaled(1000)).Seconds, 144*10, 50)
}

// Something that the history lacks holds this job back.
func TestALongWaitBesideFreeSlotsFailsTheSelfCheck(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	for hour := range int64(24) {
		h.add("r", "p", hour*history.Hour, 100, 300).Timeline.Runnable = slices.Repeat([]uint32{900}, 300)
	}
	if off := h.replayer(t).SelfCheck("r").DurationErrorPercent; off > -15 {
		t.Errorf("the replay is off by only %.1f%%", off)
	}
}
