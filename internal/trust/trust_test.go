package trust

import (
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// examined returns the scope of etl in a history, today's scenario, and the report on them before any replay.
func examined(t *testing.T, h *sketch.History, accepted ...finding.Code) (*usage.Scope, scenario.Scenario, Report) {
	t.Helper()
	source := h.Source()
	request := history.Request{Window: history.NewWindow(h.Inventory().JobSpan)}
	for _, r := range h.Inventory().Reservations {
		request.Reservations = append(request.Reservations, r.Name)
	}
	totals, jobs := must(source.Totals(t.Context(), request)), must(source.Jobs(t.Context(), request, history.Sampling{}))
	location := usage.NewLocation(source.Traits(), h.Inventory(), request, totals, nil)
	scope := location.Scope(usage.Selector{Reservation: "etl"}, "")
	work := scenario.Divide(request, totals, jobs, history.Sampling{}, scenario.Division{})
	today := scenario.Today(location).Running(work)
	return scope, today, Examine(scope, pricing.Contract{}.Resolve("US"), Question{Days: 7, Accepted: accepted})
}

func codesOf(r Report) (codes []finding.Code) {
	for _, f := range r.Findings() {
		codes = append(codes, f.Code)
	}
	return codes
}

func hourly(in string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Every: history.Hour, Seconds: 60, Slots: slots}
}

func etlAt(settings history.Settings) *sketch.History {
	return sketch.New(sketch.Week).Reserve("etl", settings)
}

func TestAReplayThatMissesWhatHappenedKeepsTheMaximum(t *testing.T) {
	for name, c := range map[string]struct {
		check  replay.SelfCheck
		coarse bool
		code   finding.Code // empty if the maximum may fall
	}{
		"job times that are well off":     {replay.SelfCheck{DurationErrorPercent: -20}, false, "replay_mismatch"},
		"job times that are near":         {replay.SelfCheck{DurationErrorPercent: -10}, false, ""},
		"waits that no limit explains":    {replay.SelfCheck{UnexplainedPending: 8}, false, "jobs_queued"},
		"a few such waits":                {replay.SelfCheck{UnexplainedPending: 2}, false, ""},
		"a bill above the assumed bursts": {replay.SelfCheck{AutoscaleErrorPercent: new(-50.0)}, true, "bill_mismatch"},
		"a bill near them":                {replay.SelfCheck{AutoscaleErrorPercent: new(-20.0)}, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			jobs := hourly("etl", 100)
			jobs.Coarse = c.coarse
			replayed := func(accepted ...finding.Code) Report {
				scope, today, r := examined(t, etlAt(sketch.Alone(0, 2000)).Run(jobs), accepted...)
				checks := func(string) replay.SelfCheck { return c.check }
				return r.Replayed(scope, today, checks).Shrinking(scope, today, checks)
			}
			got := replayed()
			kept := got.EffectOn("etl").KeepMaximum
			if kept != (c.code != "") || kept && !slices.Contains(codesOf(got), c.code) {
				t.Errorf("the maximum is kept: %t, with %v", kept, codesOf(got))
			}
			if c.code != "" && replayed(c.code).EffectOn("etl").KeepMaximum {
				t.Error("it is kept even once the finding is accepted")
			}
		})
	}
}

// inBusyMinutes reports the same for each minute in which an hourly job runs, and nothing for the others.
func inBusyMinutes(h *sketch.History, minute history.BilledMinute) *sketch.History {
	minute.Exact = true
	return h.Report("etl", func(at int64) history.BilledMinute {
		if at%history.Hour == 0 {
			return minute
		}
		return history.BilledMinute{Exact: true}
	})
}

func TestOnlyWhatTheJobsCannotExplainIsASignOfMissingOnes(t *testing.T) {
	busy := func(minute history.BilledMinute) *sketch.History {
		return inBusyMinutes(etlAt(sketch.Sharing(500, 2000)).Run(hourly("etl", 480)), minute)
	}
	borrowing := func(h *sketch.History) *sketch.History {
		return h.Reserve("bi", sketch.Sharing(0, 0)).Run(hourly("bi", 20))
	}
	for name, c := range map[string]struct {
		history *sketch.History
		missing bool
	}{
		"peaks just over the baseline":       {busy(history.BilledMinute{SlotSeconds: 150 * 60}), false},
		"a bill far over it":                 {busy(history.BilledMinute{SlotSeconds: 600 * 60}), true},
		"slots lent to a neighbor's jobs":    {borrowing(busy(history.BilledMinute{Lent: 20 * 60})), false},
		"slots lent to jobs that nobody ran": {borrowing(busy(history.BilledMinute{Lent: 200 * 60})), true},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, r := examined(t, c.history)
			effect := r.EffectOn("etl")
			if slices.Contains(codesOf(r), "jobs_missing") != c.missing || (effect.Hold != "") != c.missing ||
				effect.NoPurchase != c.missing {
				t.Errorf("got %+v, with %v", effect, codesOf(r))
			}
		})
	}
}

func TestUsageIsAboveCapacityOnlyBeyondEveryIdleSlot(t *testing.T) {
	for slots, want := range map[float64]bool{500: false, 700: true} {
		h := etlAt(sketch.Sharing(0, 100)).Run(hourly("etl", slots)).
			Reserve("lender", sketch.Alone(500, 500)).Run(hourly("lender", 200))
		if _, _, r := examined(t, h); slices.Contains(codesOf(r), "usage_above_capacity") != want {
			t.Errorf("%v slots give %v", slots, codesOf(r))
		}
	}
}
