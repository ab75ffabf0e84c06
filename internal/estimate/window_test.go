package estimate

import (
	"testing"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestALiveWindowEndsAtTheLastSettledBoundary(t *testing.T) {
	for _, c := range []struct {
		now   string
		every Cadence
		want  string
	}{
		{"2026-03-04T05:59:00Z", Daily, "2026-03-03T00:00:00Z"},
		{"2026-03-04T06:00:00Z", Daily, "2026-03-04T00:00:00Z"},
		{"2026-03-08T23:00:00Z", Weekly, "2026-03-02T00:00:00Z"},
		{"2026-03-02T01:00:00Z", Weekly, "2026-02-23T00:00:00Z"},
		{"2026-03-01T08:00:00+09:00", Monthly, "2026-02-01T00:00:00Z"},
	} {
		now := must(time.Parse(time.RFC3339, c.now))
		if got := history.Format(must(Scope{UpdateEvery: c.every}.liveEnd(now))); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWindows(t *testing.T) {
	const day, hour = history.Day, history.Hour
	jobs := func(from, until int64) *sketch.History {
		h := week(sketch.Alone(0, 500)).
			Run(sketch.Jobs{In: "etl", At: from, Until: until, Every: hour, Seconds: 360, Slots: 100})
		h.Inventory().JobSpan = history.Period{Start: sketch.Start + from, End: sketch.Start + until - hour + 360}
		return h
	}
	live := func(h *sketch.History) *sketch.History {
		h.Source().From = history.Traits{FollowsClock: true}
		return h
	}
	pinned := Scope{Reservation: "etl", Days: 7, EndTime: sketch.Start + sketch.Week}
	for name, c := range map[string]struct {
		history    *sketch.History
		scope      Scope
		start, end int64
	}{
		"files end where their jobs end":       {jobs(0, 3*day), Scope{Reservation: "etl", Days: 30}, 0, 3 * day},
		"short gaps at the ends are idle time": {jobs(23*hour, 7*day-22*hour), pinned, 0, 7 * day},
		"long ones are cut off":                {jobs(day, 5*day), pinned, day, 5 * day},
		"a live window starts with the reservation": {
			live(sketch.New(sketch.Week).Change("etl", 4*day+90, sketch.Alone(0, 500)).
				Run(sketch.Jobs{In: "etl", At: 6 * day, Seconds: 1, Slots: 1})),
			pinned, 4 * day, 7 * day,
		},
		"and ends with it": {live(jobs(0, 2*day).Delete("etl", 2*day-90)), pinned, 0, 2 * day},
		"live on-demand work starts with its first job": {
			live(sketch.New(sketch.Week).Run(sketch.Jobs{At: 5*day + 10, Seconds: 1, Slots: 1})), onDemand, 5 * day, 7 * day,
		},
		"and nothing starts before BigQuery's retention": {
			live(jobs(0, 7*day)), Scope{Reservation: "etl", Days: 180}, -172 * day, 7 * day,
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := New(Config{Source: c.history.Source(), Now: time.Unix(sketch.Start+sketch.Week+12*hour, 0)})
			u := must(e.Utilization(t.Context(), UtilizationQuery{Scope: c.scope}))
			if u.WindowStart != history.Format(sketch.Start+c.start) || u.WindowEnd != history.Format(sketch.Start+c.end) {
				t.Errorf("got %s to %s", u.WindowStart, u.WindowEnd)
			}
		})
	}
}

func TestAnExcludedBackfillCountsForNothing(t *testing.T) {
	h := week(sketch.Alone(0, 2000)).Run(hourly("etl", 100)).
		Run(sketch.Jobs{In: "etl", At: history.Day, Seconds: history.Day, Slots: 1900})
	scope := etl
	scope.Exclude = []history.Period{{Start: sketch.Start + history.Day, End: sketch.Start + 2*history.Day}}
	u := utilization(t, h, scope)
	expect(t, "average", u.AverageSlots, 10)
	expect(t, "cost", *u.MonthlyCost, 10*payAsYouGo)
	m := must(estimatorOf(h).Model(t.Context(), ModelQuery{Scope: scope, CandidateMaxSlots: []int64{100}}))
	expect(t, "job hours at 100 slots", m.Scenarios[0].TotalJobHours, 144*0.1)
	expect(t, "cost at 100 slots", *m.Scenarios[0].MonthlyCost, 10*payAsYouGo)
}

func TestWindowsWithNothingInThemAreRefused(t *testing.T) {
	e := estimatorOf(week(sketch.Alone(0, 500)).Run(hourly("etl", 100)))
	_, err := e.Utilization(
		t.Context(),
		UtilizationQuery{Scope: Scope{Reservation: "etl", Days: 7, EndTime: sketch.Start - history.Day}},
	)
	expectArgumentError(t, err, "end_time", "2026-03-02T00:00:00Z")
	always := history.Period{Start: 0, End: 1 << 40}
	_, err = e.Utilization(
		t.Context(),
		UtilizationQuery{Scope: Scope{Reservation: "etl", Days: 7, Exclude: []history.Period{always}}},
	)
	expectArgumentError(t, err, "exclude")
	_, err = Scope{EndTime: 2000}.liveEnd(time.Unix(1000, 0))
	expectArgumentError(t, err, "end_time", "future")
}
