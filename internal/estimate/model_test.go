package estimate

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func model(t *testing.T, h *sketch.History, query ModelQuery) *result.Model {
	t.Helper()
	return must(estimatorOf(h).Model(t.Context(), query))
}

func TestAReservationThatOnlyBorrowsIsOfferedSlotsOfItsOwn(t *testing.T) {
	h := week(history.Settings{}).Reserve("lender", history.Settings{Baseline: 200, MaxSlots: 200}).
		Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 600, Slots: 200, Runnable: 200})
	m := model(t, h, ModelQuery{Scope: etl})
	// With 250 slots for 200, its jobs take a fifth less time.
	expect(t, "the size on offer", float64(valueOr(m.PerformanceMaxSlots, 0)), 50)
}

func TestModel(t *testing.T) {
	h := week(sketch.Alone(200, 1000)).
		Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 600, Slots: 1000, Runnable: 1000})
	m := model(t, h, ModelQuery{Scope: etl, CandidateMaxSlots: []int64{1500, 100, 1000}})
	small, same, large := m.Scenarios[0], m.Scenarios[1], m.Scenarios[2]
	if small.Size != (result.Size{BaselineSlots: 100, MaxSlots: 100}) || !small.Extrapolated || large.Extrapolated ||
		*m.PerformanceMaxSlots != 1100 {
		t.Errorf("got %+v and %+v, and a raise to %d", small, large, *m.PerformanceMaxSlots)
	}
	expect(t, "unchanged job hours", same.TotalJobHours, 28)
	expect(t, "change at 1,500", large.JobHoursChangePercent, -100.0/3)
	expect(t, "P50 at 1,500", large.AverageDurationSeconds["p50"], 400)
	expect(t, "cost now", *m.Current.MonthlyCost, (200+800.0/6)*payAsYouGo)
	expect(t, "jobs at peak", m.Buckets[0].PeakJobPercent, 100)
	expectFinding(t, m.Findings, "extrapolated")
	expectFinding(t, m.Findings, "throttled_history")
}

func TestBucketsEndAtTheirRanks(t *testing.T) {
	h := week(sketch.Alone(0, 1000))
	for i := range int64(7) {
		h.Run(sketch.Jobs{In: "etl", At: i * history.Day, Seconds: 7 - i, Slots: 10})
	}
	var names []string
	for i, bucket := range model(t, h, ModelQuery{Scope: etl}).Buckets {
		names = append(names, bucket.Percentile)
		expect(t, bucket.Percentile, bucket.AverageDurationSeconds, float64(i+1))
	}
	if want := []string{"p20", "p30", "p50", "p60", "p80", "p90", "p100"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestDefaultCandidatesSpanGooglesRange(t *testing.T) {
	h := week(sketch.Alone(0, 500)).Change("etl", history.Day, sketch.Alone(0, 1000)).Run(hourly("etl", 100))
	var sizes []int64
	for _, s := range model(t, h, ModelQuery{Scope: etl}).Scenarios {
		sizes = append(sizes, s.MaxSlots)
		if s.Extrapolated {
			t.Errorf("%d is extrapolated", s.MaxSlots)
		}
	}
	if want := []int64{400, 700, 1000, 1100, 1250, 1500}; !slices.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}

func TestAnotherBaselineAndGrowth(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Run(hourly("etl", 400))
	m := model(t, h, ModelQuery{
		Scope: etl, CandidateMaxSlots: []int64{400, 600}, BaselineSlots: new(int64(100)), GrowthPercent: 50,
	})
	expect(t, "change at 400", m.Scenarios[0].JobHoursChangePercent, 50)
	expect(t, "cost at 600", *m.Scenarios[1].MonthlyCost, (100+50)*payAsYouGo)
}

func TestACommittedBaselineIsSunk(t *testing.T) {
	h := week(sketch.Alone(500, 500)).Commit("c", 500, -history.Day).Run(hourly("etl", 100))
	m := model(t, h, ModelQuery{Scope: etl, CandidateMaxSlots: []int64{100}})
	expect(t, "cost at 100 slots", *m.Scenarios[0].MonthlyCost, 500*annual)
}

func TestWorkThatABaselineLeavesUndoneIsStillBilled(t *testing.T) {
	h := week(sketch.Alone(500, 500)).Run(flat("etl", 500))
	m := model(t, h, ModelQuery{Scope: etl, CandidateMaxSlots: []int64{400}})
	expect(t, "cost at 400 slots", *m.Scenarios[0].MonthlyCost, 500*payAsYouGo)
	expect(t, "its autoscaling", m.Scenarios[0].AutoscaleSlotHours, 0)
}

func TestProjectsJoinAReservationWhereverTheyRan(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Reserve("other", sketch.Alone(0, 1000)).
		Run(hourly("etl", 200)).Run(hourly("other", 200)).
		Run(sketch.Jobs{Project: "adhoc", Every: history.Hour, Seconds: 360, Slots: 200})
	query := ModelQuery{
		Scope:             Scope{Reservation: "etl", Projects: []string{"adhoc", "other-prod"}, Days: 7},
		CandidateMaxSlots: []int64{300},
	}
	expect(t, "job hours of three projects at 300 slots", model(t, h, query).Scenarios[0].TotalJobHours, 3*168*0.2)

	query.Reservation = "new"
	m := model(t, h, query)
	expect(t, "job hours of two in a new reservation", m.Scenarios[0].TotalJobHours, 2*168*0.1*400/300)
	expect(t, "the size that stands for today", float64(m.Current.MaxSlots), 400)
}

func TestOnDemandWorkWasHeldToItsLimit(t *testing.T) {
	h := sketch.New(sketch.Week).
		Run(sketch.Jobs{Project: "adhoc", Every: history.Hour, Seconds: 600, Slots: 2000, Runnable: 2000})
	scope := Scope{Reservation: "new", Projects: []string{"adhoc"}, Days: 7}
	m := model(t, h, ModelQuery{Scope: scope, CandidateMaxSlots: []int64{2000, 3000}})
	expect(t, "job hours at 2,000", m.Scenarios[0].TotalJobHours, 28)
	expect(t, "job hours at 3,000", m.Scenarios[1].TotalJobHours, 28*2.0/3)
}

func TestBoundsWidenWithUncertainty(t *testing.T) {
	width := func(jobs sketch.Jobs, code string) float64 {
		jobs.In, jobs.Every, jobs.Seconds, jobs.Slots = "etl", history.Hour, 300, 600
		m := model(t, week(sketch.Alone(0, 1000)).Run(jobs), ModelQuery{Scope: etl, CandidateMaxSlots: []int64{400}})
		if code != "" {
			expectFinding(t, m.Findings, code)
		}
		return m.Scenarios[0].TotalJobHoursHigh - m.Scenarios[0].TotalJobHoursLow
	}
	plain := width(sketch.Jobs{}, "")
	for code, jobs := range map[string]sketch.Jobs{
		"no_timeline": {Coarse: true}, "jobs_queued": {Pending: 100}, "replay_mismatch": {Runnable: 3000},
	} {
		if got := width(jobs, code); got < 1.2*plain {
			t.Errorf("with %s the bounds are %v apart, and %v without", code, got, plain)
		}
	}
}

func TestStandardsLimits(t *testing.T) {
	h := week(sketch.Sharing(0, 1600)).Run(hourly("etl", 100))
	h.Inventory().Reservation("etl").Edition = history.Standard
	scenarios := model(t, h, ModelQuery{Scope: etl}).Scenarios
	expect(t, "the largest default", float64(scenarios[len(scenarios)-1].MaxSlots), 1600)
	_, err := estimatorOf(h).Model(t.Context(), ModelQuery{Scope: etl, CandidateMaxSlots: []int64{2000}})
	expectArgumentError(t, err, "candidate_max_slots", "1600")
	_, err = estimatorOf(h).Model(t.Context(), ModelQuery{Scope: etl, BaselineSlots: new(int64(100))})
	expectArgumentError(t, err, "baseline_slots")
}
