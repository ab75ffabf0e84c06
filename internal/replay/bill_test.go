package replay

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// billedHistory has a job of 100 slots for 10 s in every tenth minute, each of which is billed some slot-seconds.
// By the autoscaler's rules that is 6,000.
func billedHistory(coarse bool, slotSeconds int64, exact bool) *testHistory {
	h := &testHistory{billed: map[string][]history.BilledMinute{}}
	h.reserve("r", autoscaled(5000))
	for at := int64(0); at < history.Day; at += 10 * history.Minute {
		h.add("r", "p", at, 100, 10).Coarse = coarse
		if slotSeconds > 0 {
			minute := history.BilledMinute{Start: testStart + at, SlotSeconds: slotSeconds, Exact: exact}
			h.billed["r"] = append(h.billed["r"], minute)
		}
	}
	return h
}

func TestTheBillIsFollowedWhereItIsBelieved(t *testing.T) {
	const usualBursts = 650 * 60 // 100 slots at a burstiness of 6.2, rounded up to a step
	for name, c := range map[string]struct {
		coarse bool
		billed int64
		exact  bool
		want   float64
	}{
		"no bill":                             {false, 0, false, 6000},
		"a little more":                       {false, 6600, true, 6600},
		"a little less":                       {false, 5400, true, 5400},
		"a lower bound that is a little less": {false, 5400, false, 6000},
		"a lower bound that is a little more": {false, 6600, false, 6600},
		"far more":                            {false, 12_000, true, 12_000},
		"a lower bound that is far more":      {false, 60_000, false, 60_000},
		"far less":                            {false, 3000, true, 6000},
		"no timeline and no bill":             {true, 0, false, usualBursts},
		"no timeline, and few bursts":         {true, 9000, true, 9000},
		"no timeline, and many":               {true, 70_000, true, 70_000},
		"no timeline, and a high lower bound": {true, 30_000, false, 30_000},
		"no timeline, and a low lower bound":  {true, 6000, false, usualBursts},
	} {
		o := billedHistory(c.coarse, c.billed, c.exact).replayer(t).first()
		near(t, name, o.Autoscaled*10*history.Minute, c.want, 0.01*c.want)
		near(t, name+", in an hour", o.HourlyAutoscaled()[3], o.Autoscaled, 1e-9)
	}
}

// steadyHistory has jobs of an hour each, back to back, and an exact bill of some slots in each minute.
func steadyHistory(s history.Settings, slots float64, coarse bool, billed func(minute int64) int64) *testHistory {
	h := &testHistory{billed: map[string][]history.BilledMinute{}}
	h.reserve("r", s)
	for at := int64(0); at < history.Day; at += history.Minute {
		if at%history.Hour == 0 {
			h.add("r", "p", at, slots, history.Hour).Coarse = coarse
		}
		if billed != nil {
			minute := history.BilledMinute{Start: testStart + at, SlotSeconds: 60 * billed(at/60), Exact: true}
			h.billed["r"] = append(h.billed["r"], minute)
		}
	}
	return h
}

func always(slots int64) func(int64) int64 { return func(int64) int64 { return slots } }

func withBaseline(baseline, slots int64) history.Settings {
	return history.Settings{Baseline: baseline, MaxSlots: slots, IgnoreIdle: true}
}

func TestAHigherBillLiesOnTopOfTheReplay(t *testing.T) {
	r := steadyHistory(autoscaled(2000), 500, false, always(700)).replayer(t)
	near(t, "slots today", r.first().Autoscaled, 700, 0.01)
	// Of the 200 more, 25 are within the replay's error, and go with the autoscaling that they are a share of.
	near(t, "above a baseline that covers the jobs", r.first(withBaseline(500, 2000)).Autoscaled, 175, 1)
	near(t, "under a lower maximum", r.first(autoscaled(600)).Autoscaled, 600, 0.01)
}

func TestABillIsFollowedWhereTheReplayAutoscalesNothing(t *testing.T) {
	r := steadyHistory(withBaseline(1000, 2000), 500, false, always(100)).replayer(t)
	near(t, "slots today", r.first().Autoscaled, 100, 0.01)
	near(t, "without the baseline", r.first(autoscaled(2000)).Autoscaled, 600, 2)
	near(t, "without autoscaling", r.first(withBaseline(1000, 1000)).Autoscaled, 0, 0)
}

func TestBurstsFollowTheShapeOfTheBill(t *testing.T) {
	firstThird := func(minute int64) int64 { return 3000 * (1 - min(1, minute%60/20)) }
	for name, c := range map[string]struct {
		billed              func(int64) int64
		peak, aboveBaseline float64
	}{
		"flat":                      {always(1000), 1000, 0},
		"a long burst":              {firstThird, 3000, 2000.0 / 3},
		"short bursts all the time": {always(3000), 3000, 2000},
	} {
		o := steadyHistory(autoscaled(5000), 1000, true, c.billed).replayer(t).first(withBaseline(1000, 5000))
		near(t, name+", the peak under any reading", o.PeakDemand, c.peak, 1)
		near(t, name+", slots above a baseline of the average", o.Autoscaled, c.aboveBaseline, 0.05*c.aboveBaseline)
	}
}

func TestAssumedBurstsMakeNoShortageInTheCentralReading(t *testing.T) {
	o := steadyHistory(autoscaled(2000), 500, true, nil).replayer(t).first()
	if o.Central.TotalPercent > 0.01 || o.PeakDemand <= 2000 {
		t.Errorf("jobs are %v%% slower, and want %v slots at worst", o.Central.TotalPercent, o.PeakDemand)
	}
}

func TestThePessimisticReadingAssumesMoreBursts(t *testing.T) {
	r := billedHistory(true, 0, false).replayer(t)
	if o := r.first(); o.AutoscaledAtWorst < 1.3*o.Autoscaled {
		t.Errorf("%v slots at worst, and %v centrally", o.AutoscaledAtWorst, o.Autoscaled)
	}
	if o := r.first(autoscaled(700)); o.Central.TotalPercent != 0 || o.Pessimistic.TotalPercent <= 0 {
		t.Errorf("got %+v and %+v", o.Central, o.Pessimistic)
	}
}

func TestSettingsThatChangedAreReplayedAsTheyWere(t *testing.T) {
	h := &testHistory{billed: map[string][]history.BilledMinute{}}
	fluid := history.Settings{MaxSlots: 400, IgnoreIdle: true, Fluid: true}
	h.reserve("r", autoscaled(100), history.Change{At: testStart + 6000, Settings: fluid})
	h.add("r", "p", 0, 100, 10)
	h.add("r", "p", 12_000, 400, 10)
	h.billed["r"] = []history.BilledMinute{
		{Start: testStart, SlotSeconds: 6000, Exact: true}, {Start: testStart + 12_000, SlotSeconds: 4000, Exact: true},
	}
	r := h.replayer(t)
	near(t, "the error in job time", r.SelfCheck("r").DurationErrorPercent, 0, 0)
	near(t, "the error in the bill", *r.SelfCheck("r").AutoscaleErrorPercent, 0, 1e-9)
	near(t, "slot-seconds, all fluid", r.first().Autoscaled*history.Day, 5000, 1e-6)
	near(t, "job time at the first size", r.first(autoscaled(100)).Seconds, 50, 0.01)
}

func TestUsageAboveTheMaximumIsNeitherBilledNorTakenForWaiting(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	h.add("r", "p", 0, 500, 120)
	r := h.replayer(t)
	near(t, "the error in job time", r.SelfCheck("r").DurationErrorPercent, 0, 0)
	near(t, "billed slot-seconds", r.first().Autoscaled*history.Day, 400*120, 1e-6)
	// For the two minutes in which it was seen, half the size gets half the surplus.
	near(t, "job time at half the size", r.first(autoscaled(200)).Seconds, 120+(60_000-250*120)/200, 0.01)
}

func TestAPeakIsEstimatedFromTheSecondsBesideIt(t *testing.T) {
	for name, c := range map[string]struct{ before, slots, after, sharpness, want float64 }{
		"averages are billed":           {0, 100, 400, 0, 100},
		"steady work has none":          {100, 100, 100, 1, 100},
		"a spike":                       {0, 100, 0, 0.6, 150},
		"work that starts halfway":      {0, 200, 400, 0.1, 400},
		"work that starts in the next":  {100, 100, 400, 0.5, 100},
		"a pause inside the one second": {400, 300, 400, 0.5, 400},
	} {
		peak := shapeOf(c.sharpness).peakOf(slotMsOf(c.before), slotMsOf(c.slots), slotMsOf(c.after))
		near(t, name, float64(peak)/1000, c.want, 1e-9)
	}
}

// spikyHistory has a second of 200 slots each hour, and a bill for a peak of 400.
func spikyHistory() *testHistory {
	h := &testHistory{billed: map[string][]history.BilledMinute{}}
	h.reserve("r", autoscaled(2000))
	for at := int64(0); at < history.Day; at += history.Hour {
		h.add("r", "p", at, 200, 1)
		minute := history.BilledMinute{Start: testStart + at, SlotSeconds: 400 * 60, Exact: true}
		h.billed["r"] = append(h.billed["r"], minute)
	}
	return h
}

func TestPeaksInsideASecondAreBilledOnlyWhereTheyCanBe(t *testing.T) {
	r := spikyHistory().replayer(t)
	perHour := func(s history.Settings) float64 { return r.first(s).Autoscaled * history.Hour }
	near(t, "today", perHour(autoscaled(2000)), 400*60, 0.01)
	near(t, "the error of a replay without them", *r.SelfCheck("r").AutoscaleErrorPercent, -50, 0.01)
	near(t, "under a maximum that cuts them", perHour(autoscaled(250)), 250*60, 0.01)
	near(t, "above a baseline that covers the averages", perHour(withBaseline(300, 2000)), 100*60, 0.01)
	near(t, "with fluid scaling", perHour(history.Settings{MaxSlots: 2000, Fluid: true}), 400, 0.01)
}

// Work starts late in a minute's last second. The hold begins then, and is no longer, so the total shows no peak.
func TestTheMinutesOfABillShowPeaksThatItsTotalHides(t *testing.T) {
	for firstMinute, wantFluid := range map[int64]float64{400: 400 + 400, 200: 200 + 400} {
		h := &testHistory{billed: map[string][]history.BilledMinute{"r": {
			{Start: testStart, SlotSeconds: firstMinute, Exact: true},
			{Start: testStart + 60, SlotSeconds: 400*60 + 200 - firstMinute, Exact: true},
		}}}
		h.reserve("r", autoscaled(2000))
		h.add("r", "p", 59, 400, 2).Timeline.SlotMs[0] = 200_000
		o := h.replayer(t).first(history.Settings{MaxSlots: 2000, Fluid: true})
		near(t, "with fluid scaling", o.Autoscaled*history.Day, wantFluid, 0.02*wantFluid)
	}
}

func TestWorkFromWhereNoBillShowsPeaksHasThoseOfTheRest(t *testing.T) {
	h := spikyHistory()
	h.reserve("fixed", withBaseline(1000, 1000))
	h.add("fixed", "q", 0, 200, 1)
	r := h.replayer(t)
	o := r.run(r.scenario(autoscaled(2000), autoscaled(1000))).Reservations[1]
	near(t, "slot-seconds", o.Autoscaled*history.Day, 400*60, 1)
}

func TestLargeJobsWithoutATimelinePeakAsRealOnesDo(t *testing.T) {
	for _, place := range []string{"r", history.OnDemand} {
		for _, seconds := range []int{70, 3500} {
			h := &testHistory{}
			h.reserve("r", autoscaled(50_000))
			h.add(place, "p", 0, 2100, seconds).Coarse = true
			r := h.replayer(t)
			s := r.scenario()
			s.Places[0] = 0
			levels := r.run(s).Reservations[0].Served.Levels
			near(t, "the peak over the mean", float64(len(levels)-1)*50/2100, 7, 0.1)
			near(t, "the job time that more slots would save", r.SelfCheck(place).ThrottledPercent, 0, 0.1)
		}
	}
}
