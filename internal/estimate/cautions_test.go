package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// oversized would be shrunk from 500 and 2,000 slots to 0 and 400, if nothing spoke against it.
func oversized() *sketch.History { return week(sketch.Alone(500, 2000)).Run(hourly("etl", 400)) }

// withSecondProject reports the bill of oversized, and of a project that is not in the history.
func withSecondProject(borrowed bool) *sketch.History {
	return oversized().Report("etl", func(at int64) history.BilledMinute {
		switch {
		case at%history.Hour != 120:
			return history.BilledMinute{Exact: true}
		case borrowed:
			return history.BilledMinute{Exact: true, Borrowed: 1500 * history.Minute}
		default:
			return history.BilledMinute{Exact: true, SlotSeconds: 1500 * history.Minute}
		}
	})
}

func edited(h *sketch.History, name string, edit func(*history.Reservation)) *sketch.History {
	edit(h.Inventory().Reservation(name))
	return h
}

func TestWhatTheHistoryLeavesUnknownIsTakenAtItsWorst(t *testing.T) {
	noCommitments := oversized()
	noCommitments.Inventory().CommitmentsKnown = false
	unknownNeighbor := oversized().Run(hourly("other", 900))
	inventory := unknownNeighbor.Inventory()
	inventory.Reservations = append(inventory.Reservations, history.Reservation{Name: "other"})
	blind := func(slots float64) *sketch.History {
		return week(sketch.Alone(500, 2000)).
			Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 360, Slots: 400, NoRunnable: true}).
			Run(sketch.Jobs{In: "etl", At: 1800, Every: history.Day, Seconds: 10, Slots: slots, NoRunnable: true})
	}
	for name, c := range map[string]struct {
		history            *sketch.History
		code               finding.Code // shows it
		accept             finding.Code // lifts it; default: the same
		baseline, maxSlots int64
	}{
		"the bill shows a missing project": {withSecondProject(false), "jobs_missing", "", 500, 2000},
		"so do borrowed slots":             {withSecondProject(true), "jobs_missing", "", 500, 2000},
		"so do the assignments": {
			oversized().Assign("etl", "etl-prod", "other"), "assigned_project_missing", "", 500, 2000,
		},
		"a baseline may be committed":       {noCommitments, "commitments_unknown", "", 500, 500},
		"a neighbor's settings are missing": {unknownNeighbor, "settings_unknown", "", 500, 500},
		"a borrower has no jobs in the files": {
			oversized().Reserve("bi", sketch.Sharing(0, 50)), "neighbor_unseen", "", 500, 500,
		},
		"it was full, with no runnable units": {blind(2000), "maximum_kept", "no_runnable_units", 0, 2000},
		"a neighbor may borrow": {
			edited(oversized().Reserve("bi", sketch.Sharing(0, 500)).Run(hourly("bi", 100)), "bi",
				func(r *history.Reservation) { r.BorrowingUnknown = true }),
			"neighbor_unseen", "no_ignore_idle_slots", 500, 500,
		},
	} {
		t.Run(name, func(t *testing.T) {
			query := asking(etl, slowdown(20))
			query.MinSavingsPercent = 0
			got := smallest(t, c.history, query)
			expectFinding(t, got.Findings, string(c.code))
			if got.BaselineSlots < c.baseline || got.MaxSlots < c.maxSlots {
				t.Errorf("got %+v, want at least %d and %d", got.Size, c.baseline, c.maxSlots)
			}
			query.AcceptFindings = []finding.Code{c.code, c.accept}
			lifted := smallest(t, c.history, query)
			if lifted.BaselineSlots != 0 || lifted.MaxSlots >= 2000 {
				t.Errorf("once accepted, it is still %+v: %v", lifted.Size, lifted.Findings)
			}
			for _, f := range lifted.Findings {
				if f.Code == string(c.code) && f.Gravity != finding.Informs {
					t.Errorf("an accepted finding still warns: %+v", f)
				}
			}
		})
	}
	if got := smallest(t, blind(500), asking(etl, Limits{})); got.MaxSlots > 500 {
		t.Errorf("one that was never full shows all its demand, and is kept at %d", got.MaxSlots)
	}
}

func TestNoSizeCountsOnIdleSlotsThatMayNotBeBorrowed(t *testing.T) {
	h := week(sketch.Sharing(0, 1500)).Commit("c", 1000, -history.Day).Run(hourly("etl", 800))
	expectAnswer(t, smallest(t, h, asking(etl, Limits{MaxSlotsCeiling: new(int64(1000))})), result.Resize, 0, 50)
	edited(h, "etl", func(r *history.Reservation) { r.BorrowingUnknown = true })
	got := smallest(t, h, asking(etl, Limits{}))
	expectAnswer(t, got, result.Resize, 800, 800)
	if !*got.IgnoreIdleSlots {
		t.Error("it does not say that it assumed no borrowing")
	}
}

func TestABaselineThatMayBeCommittedIsNotBoughtAgain(t *testing.T) {
	h := week(sketch.Alone(500, 1000)).Run(flat("etl", 800))
	h.Inventory().CommitmentsKnown = false
	option := recommend(t, h, asking(etl, slowdown(0))).Options["ANNUAL"]
	expect(t, "the purchase", float64(option.AdditionalCommitmentSlots), 300)
}

func TestAveragesAloneShrinkAReservationOnlyOnce(t *testing.T) {
	coarse := sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 360, Slots: 40, Coarse: true}
	first := smallest(t, week(sketch.Alone(500, 5000)).Run(coarse), asking(etl, Limits{}))
	if first.MaxSlots < 200 || first.MaxSlots > 1000 {
		t.Fatalf("an average of 40 slots gets %d", first.MaxSlots)
	}
	coarse.Slots = 10
	again := week(sketch.Alone(500, 5000)).Change("etl", -history.Hour, sketch.Alone(100, first.MaxSlots)).Run(coarse)
	expectAnswer(t, smallest(t, again, asking(etl, Limits{})), result.Resize, 0, first.MaxSlots)
}

func TestAFailoverStandbyIsFreeAndLendsNothing(t *testing.T) {
	h := week(sketch.Sharing(0, 500)).Reserve("standby", sketch.Sharing(1000, 1000)).Run(flat("etl", 400))
	edited(h, "standby", func(r *history.Reservation) { r.Standby = true })
	expect(t, "the edition's cost", *utilization(t, h, enterprise).MonthlyCost, 400*payAsYouGo)
	got := recommend(t, h, asking(enterprise, Limits{}))
	expect(t, "the recommendation's", *got.MonthlyCost, 400*payAsYouGo)
	expect(t, "the purchase", float64(got.Options["ANNUAL"].AdditionalCommitmentSlots), 400)
	if standby := got.Reservations["standby"]; standby.BaselineSlots != 1000 || *standby.MonthlyCost != 0 {
		t.Errorf("got %+v", standby)
	}
}

// onATimer has 1,000 slots from 09:00 to 18:00 and 100 otherwise, until some time.
func onATimer(until int64) *sketch.History {
	h := week(sketch.Alone(100, 100)).Run(hourly("etl", 90))
	for day := int64(0); day+9*history.Hour < until; day += history.Day {
		h.Change("etl", day+9*history.Hour, sketch.Alone(1000, 1000))
		if day+18*history.Hour < until {
			h.Change("etl", day+18*history.Hour, sketch.Alone(100, 100))
		}
	}
	return h
}

func TestAReservationOnATimerCostsWhatWasPaidAndKeepsItsSize(t *testing.T) {
	const paid = (9*1000 + 15*100) / 24.0 * payAsYouGo
	for until, live := range map[int64]int64{sketch.Week: 100, sketch.Week + 12*history.Hour: 1000} {
		h := onATimer(until)
		got := recommend(t, h, asking(etl, Limits{}))
		expectAnswer(t, got, result.InsufficientHistory, live, live)
		expectFinding(t, got.Findings, "resized_on_schedule")
		expect(t, "the current cost", *got.CurrentMonthlyCost, paid)
		expect(t, "the model's", *model(t, h, ModelQuery{Scope: etl}).Current.MonthlyCost, paid)
		expect(t, "a proposal's", *propose(t, h, result.Proposal{}).Before.MonthlyCost, paid)
	}
}

func TestWhatCountsAsASchedule(t *testing.T) {
	resized := func(days int64, sizes func(day int64) int64) *sketch.History {
		h := sketch.New(days*history.Day).Reserve("etl", sketch.Alone(0, 500)).Run(hourly("etl", 90))
		for day := range days {
			h.Change("etl", day*history.Day+7*history.Hour, sketch.Alone(0, sizes(day)))
		}
		return h
	}
	weekends := resized(28, func(day int64) int64 { return 500 - 400*(day%7/5) })
	expectFinding(t, utilization(t, weekends, Scope{Reservation: "etl", Days: 28}).Findings, "resized_on_schedule")
	applied := resized(28, func(day int64) int64 { return 500 + 50*(day%3/2) })
	if has(utilization(t, applied, Scope{Reservation: "etl", Days: 28}).Findings, "resized_on_schedule") {
		t.Error("applying a recommendation every morning is taken for a schedule")
	}
}

func TestContinuousQueriesGetTenSlotsEachAndAtMostFiveHundred(t *testing.T) {
	queries := func(slots float64, runnable uint32) *sketch.History {
		h := week(sketch.Alone(300, 400)).Run(sketch.Jobs{
			In: "etl", Every: history.Day, Count: 20, Seconds: history.Day - 100, Slots: slots, Runnable: runnable,
		})
		return edited(h, "etl", func(r *history.Reservation) {
			r.Assignments = []history.Assignment{{Assignee: "projects/etl-prod", JobType: "CONTINUOUS"}}
		})
	}
	quiet := smallest(t, queries(1, 0), asking(etl, slowdown(5)))
	expectAnswer(t, quiet, result.Resize, 0, 200)
	expectFinding(t, quiet.Findings, "continuous_queries")
	expect(t, "the maximum of busy ones", float64(smallest(t, queries(20, 40), asking(etl, slowdown(5))).MaxSlots), 500)
}

func TestTheQuotaCountsEveryEdition(t *testing.T) {
	h := week(sketch.Alone(0, 500)).Reserve("dev", sketch.Alone(0, 300)).Run(starved("etl", 500))
	edited(h, "dev", func(r *history.Reservation) { r.Edition = history.Standard })
	query := asking(etl, slowdown(5))
	query.SlotQuota = new(int64(1000))
	expectAnswer(t, recommend(t, h, query), result.TargetUnreachable, 0, 700)

	query.SlotQuota = nil
	for location, warns := range map[string]bool{"europe-west3": true, "EU": false} {
		h.Inventory().Location = location
		if got := recommend(t, h, query); has(got.Findings, "over_default_quota") != warns {
			t.Errorf("%s: %d slots give %v", location, got.MaxSlots, got.Findings)
		}
	}
	h.Inventory().Location = "europe-west3"
	edited(h, "dev", func(r *history.Reservation) { r.Changes[0].MaxSlots = 1600 }).
		Change("dev", -history.Day, sketch.Alone(0, 300))
	if has(recommend(t, h, query).Findings, "over_default_quota") {
		t.Error("it warns, although the maximums once added up to more")
	}
}

func TestTheAssumedSettingsAreReturned(t *testing.T) {
	query := asking(onDemand, Limits{})
	query.TargetEdition = history.Standard
	adhoc := sketch.New(sketch.Week).Run(sketch.Jobs{Project: "a", Every: history.Hour, Seconds: 60, Slots: 100})
	got := recommend(t, adhoc, query)
	if got.Edition != "STANDARD" || !*got.IgnoreIdleSlots || got.ScalingMode != nil {
		t.Errorf("got %+v", got.Assumed)
	}
	h := week(history.Settings{MaxSlots: 500, Mode: history.AllSlots}).Run(hourly("etl", 100))
	capped := recommend(t, h, asking(enterprise, Limits{})).Reservations["etl"]
	if *capped.IgnoreIdleSlots || *capped.ScalingMode != "ALL_SLOTS" {
		t.Errorf("got %+v", capped.Assumed)
	}
}

func TestGrowthWithoutATargetIsNotKeptInSilence(t *testing.T) {
	query := asking(etl, Limits{})
	query.GrowthPercent = 200
	got := recommend(t, week(sketch.Alone(0, 500)).Run(hourly("etl", 500)), query)
	expectFinding(t, got.Findings, "growth_slows_jobs")
	expect(t, "the size on offer", float64(*got.PerformanceMaxSlots), 1450)
}
