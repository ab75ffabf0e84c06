package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// starved is hourly work that could use twice the slots that it gets.
func starved(in string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Every: history.Hour, Seconds: 600, Slots: slots, Runnable: uint32(slots)}
}

// answer is what a recommendation for one reservation must be, with a finding that it must have.
type answer struct {
	status             string
	baseline, maxSlots int64
	code               string
}

func TestSizingRules(t *testing.T) {
	const afterTheWindow = sketch.Week + history.Hour
	small := func() *sketch.History { return week(sketch.Alone(0, 200)).Run(starved("etl", 200)) }
	shrunk := func(ago int64) *sketch.History {
		return week(sketch.Alone(0, 300)).Change("etl", -ago*history.Day, sketch.Alone(0, 200)).Run(starved("etl", 200))
	}
	raised := func(baseline int64) *sketch.History {
		return oversized().Change("etl", afterTheWindow, sketch.Alone(baseline, 3000))
	}
	mode := func(mode history.ScalingMode) *sketch.History {
		settings := history.Settings{Baseline: 500, MaxSlots: 2000, Mode: mode, IgnoreIdle: mode == history.AutoscaleOnly}
		return week(settings).Run(hourly("etl", 400))
	}
	ceiling := func(slots int64) Limits { return Limits{MaxSlotsCeiling: &slots} }
	p95 := func(seconds float64) Limits { return Limits{MaxP95Seconds: &seconds} }
	resize := func(baseline, maxSlots int64, code string) answer {
		return answer{result.Resize, baseline, maxSlots, code}
	}
	keep := func(baseline, maxSlots int64, code string) answer {
		return answer{result.Keep, baseline, maxSlots, code}
	}
	unreachable := func(maxSlots int64) answer {
		return answer{result.TargetUnreachable, 0, maxSlots, "target_unreachable"}
	}
	for name, c := range map[string]struct {
		history *sketch.History
		limits  Limits
		answer
	}{
		"an idle baseline goes":             {oversized(), Limits{}, resize(0, 400, "")},
		"a target allows less":              {oversized(), slowdown(40), resize(0, 300, "")},
		"but only at the pessimistic bound": {oversized(), slowdown(34), resize(0, 350, "")},
		"so does a P95":                     {oversized(), p95(800), resize(0, 200, "")},
		"a saving under 2% is not worth a change": {
			week(sketch.Alone(0, 2000)).Run(hourly("etl", 400)), Limits{}, keep(0, 2000, "rarely_full"),
		},
		"a size that was always small is kept":           {small(), Limits{}, keep(0, 200, "")},
		"one that was larger grows back, and no further": {shrunk(100), Limits{}, resize(0, 300, "")},
		"unless that is over 180 days ago":               {shrunk(200), Limits{}, keep(0, 200, "")},
		"a target raises it":                             {small(), slowdown(10), resize(0, 400, "")},
		"but not for the pessimistic bound alone":        {small(), slowdown(101), keep(0, 200, "")},
		"a ceiling beats a target": {
			small(), Limits{MaxSlowdownPercent: new(10.0), MaxSlotsCeiling: new(int64(320))}, unreachable(300),
		},
		"an impossible P95 lowers no maximum": {oversized(), p95(1), unreachable(2000)},
		"a ceiling beats similar performance": {oversized(), ceiling(200), resize(0, 200, "bounds_slow_jobs")},
		"a floor beats the largest size":      {small(), Limits{MaxSlotsFloor: new(int64(520))}, resize(0, 550, "")},
		"a committed baseline is used": {
			week(sketch.Alone(0, 1000)).Commit("c", 300, -history.Day).Run(hourly("etl", 400)),
			Limits{}, resize(300, 400, ""),
		},
		"a raise since the window's end stands": {raised(500), Limits{}, resize(0, 3000, "recently_raised")},
		"with its baseline":                     {raised(1000), Limits{}, keep(1000, 3000, "recently_raised")},
		"but not against a ceiling":             {raised(500), ceiling(2500), resize(0, 2500, "")},
		"an impossible P95 takes no idle slots away": {
			week(sketch.Sharing(0, 500)).Commit("c", 500, -history.Day).
				Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 20, Slots: 999}).
				Run(sketch.Jobs{In: "etl", At: 100, Every: history.Hour, Seconds: 50, Slots: 1}),
			p95(10), unreachable(500),
		},
		"tiny work still gets a step": {
			week(sketch.Alone(500, 500)).Run(hourly("etl", 0.01)), Limits{}, resize(0, 50, ""),
		},
		"a job that never ends is not starved": {
			oversized().Run(sketch.Jobs{
				In: "etl", Project: "stream", At: -100, Seconds: 2 * sketch.Week, Slots: 1000, Unfinished: true,
			}),
			ceiling(1500), resize(0, 1000, ""),
		},
		"ML_EXTERNAL work is not squeezed": {
			oversized().Run(sketch.Jobs{In: "etl", At: 1000, Every: history.Day, Seconds: 6, Slots: 1500, External: true}),
			Limits{}, resize(0, 1500, "ml_external"),
		},
		// At worst a job of this size does its work in 16 s at 2,300 slots, and 1,400 slots add 10 s to its 360.
		"a JOBS export shrinks only as far as hidden bursts allow": {
			week(sketch.Alone(500, 2000)).
				Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 360, Slots: 100, Coarse: true}),
			Limits{}, resize(0, 850, "no_timeline"),
		},
		"AUTOSCALE_ONLY": {mode(history.AutoscaleOnly), Limits{}, resize(0, 400, "")},
		"IDLE_SLOTS_ONLY needs a baseline to run on": {mode(history.IdleSlotsOnly), Limits{}, resize(400, 450, "")},
	} {
		t.Run(name, func(t *testing.T) {
			expectAnswer(t, smallest(t, c.history, asking(etl, c.limits)), c.status, c.baseline, c.maxSlots)
			got := recommend(t, c.history, asking(etl, c.limits))
			if c.code != "" {
				expectFinding(t, got.Findings, c.code)
			}
			applied := *c.history.Inventory().Reservation("etl").Live
			if applied.Mode != history.NoScalingMode && got.AutoscaleMaxSlots != 0 {
				t.Errorf("autoscale_max_slots is %d under a scaling mode", got.AutoscaleMaxSlots)
			}
			applied.Baseline, applied.MaxSlots = got.BaselineSlots, got.MaxSlots
			if again := recommend(t, c.history.Change("etl", 2*afterTheWindow, applied), asking(etl, c.limits)); again.Changed {
				t.Errorf("once applied, it changes again, to %+v", again.Size)
			}
		})
	}
}

func TestMissingDataNeverShrinks(t *testing.T) {
	incomplete := week(sketch.Alone(500, 2000)).Run(hourly("etl", 400))
	incomplete.Inventory().Reservation("etl").Findings = []finding.Finding{finding.BorrowingExceedsJobs("etl")}
	empty := week(sketch.Alone(500, 2000))
	empty.Inventory().JobSpan = history.Period{}
	large := sketch.Alone(500, 2000)
	only := func(jobs sketch.Jobs) *sketch.History {
		jobs.In = "etl"
		return week(large).Run(jobs)
	}
	for name, h := range map[string]*sketch.History{
		"two days": sketch.New(2*history.Day).Reserve("etl", large).Run(hourly("etl", 400)),
		"a young reservation": sketch.New(sketch.Week).Change("etl", 5*history.Day, large).
			Run(sketch.Jobs{In: "etl", At: 6 * history.Day, Seconds: 1, Slots: 1}),
		"no jobs of its own":           week(large).Reserve("other", sketch.Alone(0, 100)).Run(hourly("other", 50)),
		"one job":                      only(sketch.Jobs{At: history.Day, Seconds: 2, Slots: 1}),
		"only jobs that used no slots": only(hourly("etl", 0)),
		"no jobs at all":               empty,
		"only unfinished jobs":         only(sketch.Jobs{Seconds: sketch.Week, Slots: 100, Unfinished: true}),
		"a hole in the files":          only(sketch.Jobs{Every: 6 * history.Day, Seconds: 60, Slots: 100}),
		"a bill without jobs":          only(sketch.Jobs{Every: history.Day, Seconds: 60, Slots: 600}).Bill("etl", 6000),
		"hidden projects":              incomplete,
	} {
		t.Run(name, func(t *testing.T) {
			got := recommend(t, h, asking(etl, slowdown(50)))
			expectAnswer(t, got, result.InsufficientHistory, 500, 2000)
			expectFinding(t, got.Findings, "settings_kept")
			for plan, option := range got.Options {
				if option.Size != got.Size || option.AdditionalCommitmentSlots != 0 {
					t.Errorf("%s offers %+v", plan, option)
				}
			}
		})
	}
}

func TestTakingInProjectsDoesNotForgetTheLargestSize(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Change("etl", -30*history.Day, sketch.Alone(0, 200)).Run(starved("etl", 200)).
		Run(sketch.Jobs{Project: "adhoc", At: 1800, Seconds: 1, Slots: 1})
	scope := Scope{Reservation: "etl", Projects: []string{"adhoc"}, Days: 7}
	expectAnswer(t, recommend(t, h, asking(scope, Limits{})), result.Resize, 0, 400)
}

func TestOnDemandWorkIsSizedForItsGrowth(t *testing.T) {
	query := asking(onDemand, Limits{})
	query.GrowthPercent = 100
	h := sketch.New(sketch.Week).Run(sketch.Jobs{Project: "adhoc", Every: history.Hour, Seconds: 360, Slots: 1500})
	got := recommend(t, h, query)
	if got.MaxSlots < 2850 || *got.JobHoursChangePercent > 5 {
		t.Errorf("%d slots change job time by %v%%", got.MaxSlots, *got.JobHoursChangePercent)
	}
}

func TestAMisspeltProjectHoldsTheSize(t *testing.T) {
	h := week(sketch.Alone(500, 2000)).Run(hourly("etl", 100))
	got := recommend(t, h, asking(Scope{Reservation: "etl", Projects: []string{"adhco"}, Days: 7}, Limits{}))
	expectAnswer(t, got, result.InsufficientHistory, 500, 2000)
	expectFinding(t, got.Findings, "project_without_jobs")
}

func TestAMoveIntoAnExistingReservationSavesTheOnDemandBill(t *testing.T) {
	h := week(sketch.Alone(0, 500)).Run(hourly("etl", 500)).
		Run(sketch.Jobs{Project: "adhoc", At: 1800, Every: history.Hour, Seconds: 360, Slots: 500, Bytes: 1 << 40})
	query := asking(Scope{Reservation: "etl", Projects: []string{"adhoc"}, Days: 7}, Limits{})
	expect(t, "savings", *recommend(t, h, query).MonthlySavings, 730*6.25-50*payAsYouGo)
	h.Inventory().Reservation("etl").Assignments = []history.Assignment{{Assignee: "projects/adhoc", JobType: "QUERY"}}
	expect(t, "savings once it is assigned", *recommend(t, h, query).MonthlySavings, 0)
}

func TestNothingToKeepNeedsAFallback(t *testing.T) {
	h := week(sketch.Alone(0, 500)).Run(hourly("etl", 100))
	scope := Scope{Reservation: "new", Projects: []string{"none"}, Days: 7}
	_, err := estimatorOf(h).Recommendation(t.Context(), asking(scope, Limits{}))
	expectArgumentError(t, err, "fallback", `"new"`)
	got := recommend(t, h, asking(scope, Limits{Fallback: &Fallback{BaselineSlots: 50, AutoscaleMaxSlots: 200}}))
	expectAnswer(t, got, result.InsufficientHistory, 50, 250)
	expectFinding(t, got.Findings, "fallback_used")
}

func TestStandardHasNoBaselineOrCommitmentAndStopsAt1600(t *testing.T) {
	h := week(sketch.Sharing(0, 1000)).Run(starved("etl", 1000))
	h.Inventory().Reservation("etl").Edition = history.Standard
	got := recommend(t, h, asking(etl, slowdown(5)))
	expectAnswer(t, got, result.TargetUnreachable, 0, 1600)
	if got.Options["THREE_YEAR"].CommitmentSlots != 0 {
		t.Errorf("got %+v", got.Options)
	}
}

func TestBoundsThatLeaveNoSlotsAreRefused(t *testing.T) {
	h := week(history.Settings{Baseline: 500, MaxSlots: 1000, Mode: history.IdleSlotsOnly}).Run(hourly("etl", 40))
	_, err := estimatorOf(h).Recommendation(t.Context(), asking(etl, Limits{MaxSlotsCeiling: new(int64(50))}))
	expectArgumentError(t, err, "max_slots_ceiling", "no slots")
}

func TestReservedWorkMovingToANewReservationDoesNotStayOnDemand(t *testing.T) {
	scope := Scope{Reservation: "new", Projects: []string{"etl-prod"}, Days: 7}
	h := week(sketch.Alone(0, 500)).Run(hourly("etl", 400))
	expectAnswer(t, recommend(t, h, asking(scope, Limits{})), result.Resize, 0, 400)
}

func TestGrowthIsSizedFor(t *testing.T) {
	query := asking(etl, slowdown(0))
	query.GrowthPercent = 50
	expectAnswer(t, recommend(t, week(sketch.Alone(0, 400)).Run(hourly("etl", 400)), query), result.Resize, 0, 600)
}

func TestOnDemandInBothDirections(t *testing.T) {
	work := func(in string, bytes int64) sketch.Jobs {
		return sketch.Jobs{In: in, Project: "adhoc", Every: history.Hour, Seconds: 360, Slots: 500, Bytes: bytes}
	}
	const capacityCost = 50 * payAsYouGo

	move := recommend(t, sketch.New(sketch.Week).Run(work("", 1<<40)), asking(onDemand, Limits{}))
	expectAnswer(t, move, result.Resize, 0, 500)
	expect(t, "savings", *move.MonthlySavings, 730*6.25-capacityCost)
	expect(t, "the project on slots", move.ProjectCosts[0].CapacityMonthlyCost, capacityCost)

	cheap := recommend(t, sketch.New(sketch.Week).Run(work("", 1<<30)), asking(onDemand, Limits{}))
	expectAnswer(t, cheap, result.StayOnDemand, 0, 500)
	unpriced := recommend(t, sketch.New(sketch.Week).Run(work("", history.Unknown)), asking(onDemand, Limits{}))
	expectAnswer(t, unpriced, result.StayOnDemand, 0, 500)

	impossible := asking(onDemand, Limits{MaxP95Seconds: new(1.0)})
	expectAnswer(t, recommend(t, sketch.New(sketch.Week).Run(work("", 1<<30)), impossible), result.StayOnDemand, 0, 500)

	toStandard := asking(onDemand, Limits{})
	toStandard.TargetEdition = history.Standard
	standard := recommend(t, sketch.New(sketch.Week).Run(work("", 1<<40)), toStandard)
	expect(t, "cost on Standard", *standard.MonthlyCost, 50*0.04*730)

	back := recommend(t, week(sketch.Alone(0, 500)).Run(work("etl", 1<<37)), asking(etl, Limits{}))
	expect(t, "reserved jobs on demand", *back.OnDemandMonthlyCost, 730*6.25/8)
	expectFinding(t, back.Findings, "on_demand_cheaper")
	unknown := recommend(t, week(sketch.Alone(0, 500)).Run(work("etl", history.Unknown)), asking(etl, Limits{}))
	if unknown.OnDemandMonthlyCost != nil {
		t.Errorf("jobs without byte counts cost %v on demand", *unknown.OnDemandMonthlyCost)
	}
}

func TestOneConfigurationServesBeforeDuringAndAfterAMove(t *testing.T) {
	query := asking(Scope{Reservation: "new", Projects: []string{"adhoc"}, Days: 7}, Limits{})
	movedAt := func(day int64) *sketch.History {
		h := sketch.New(sketch.Week).Change("new", day*history.Day, sketch.Sharing(0, 500))
		for at := int64(0); at < sketch.Week; at += history.Hour {
			jobs := sketch.Jobs{Project: "adhoc", At: at, Seconds: 360, Slots: 500, Bytes: 1 << 40}
			if at >= day*history.Day {
				jobs.In = "new"
			}
			h.Run(jobs)
		}
		return h
	}
	before := movedAt(9)
	before.Inventory().Reservations = nil
	expectAnswer(t, recommend(t, before, query), result.Resize, 0, 500)
	for _, day := range []int64{8, 4, -1} {
		expectAnswer(t, recommend(t, movedAt(day), query), result.Keep, 0, 500)
	}
}

// nightly adds a chain of ten steps that each want 1,000 slots for a minute, and start a second after the last.
func nightly(h *sketch.History) *sketch.History {
	for step := range int64(10) {
		h.Run(sketch.Jobs{In: "etl", Project: "dbt", At: 1000 + 61*step, Every: history.Day, Seconds: 60, Slots: 1000})
	}
	return h
}

func TestADeadlineReplacesAProjectsDefaultLimit(t *testing.T) {
	h := nightly(week(sketch.Alone(500, 2000)).Run(hourly("etl", 100)))
	query := asking(etl, slowdown(30))
	// On its own, the chain may take twice 30% longer. At 650 slots it takes 54% longer, and over 60% at worst.
	expect(t, "the maximum without a deadline", float64(smallest(t, h, query).MaxSlots), 700)

	query.ProjectTargets = map[string]ProjectTarget{"dbt": {MaxPipelineMinutes: new(23.0)}}
	expectAnswer(t, smallest(t, h, query), result.Resize, 0, 500)
	query.MaxSlotsCeiling = new(int64(500))
	got := recommend(t, h, query)
	expectAnswer(t, got, result.Resize, 0, 500)
	expect(t, "the run", *got.ByProject["dbt"].LongestPipelineMinutes, (10*120+9)/60.0)
	deadline := got.Targets[len(got.Targets)-1]
	expect(t, "the run today", deadline.Current, (10*60+9)/60.0)
	if worst := got.WorstOff; worst.Name != "dbt" || deadline.Argument != "max_pipeline_minutes" {
		t.Errorf("got %+v and %+v", worst, got.Targets)
	}
}

func TestATargetThatHasNothingToHoldProtectsNoLess(t *testing.T) {
	h, query := week(sketch.Alone(500, 2000)).Run(hourly("etl", 400)), asking(etl, Limits{})
	query.ProjectTargets = map[string]ProjectTarget{"etl-prod": {MaxPipelineMinutes: new(500.0)}}
	got := smallest(t, h, query)
	expectAnswer(t, got, result.Resize, 0, 400)
	expectFinding(t, got.Findings, "pipeline_not_found")

	query.ProjectTargets = map[string]ProjectTarget{"elt-prod": {MaxP95Seconds: new(1.0)}}
	expectAnswer(t, smallest(t, h, query), result.InsufficientHistory, 500, 2000)
}

func TestABaselineFloorBeatsEveryRule(t *testing.T) {
	h := week(sketch.Alone(0, 200)).Run(hourly("etl", 100))
	expectAnswer(t, recommend(t, h, asking(etl, Limits{BaselineSlotsFloor: new(int64(270))})), result.Resize, 300, 300)
	limits := Limits{BaselineSlotsFloor: new(int64(300)), MaxSlotsCeiling: new(int64(250))}
	_, err := estimatorOf(h).Recommendation(t.Context(), asking(etl, limits))
	expectArgumentError(t, err, "baseline_slots_floor", "300", "250")
}

func TestTheRuleThatOneStepLessWouldBreakIsNamed(t *testing.T) {
	query := asking(etl, Limits{MaxSlowdownPercent: new(30.0), MaxSlotsCeiling: new(int64(700))})
	got := recommend(t, nightly(week(sketch.Alone(500, 2000)).Run(hourly("etl", 100))), query)
	if s := got.Shortfall; s.MaxSlots != got.MaxSlots-50 || s.Name != "dbt" || s.SlowdownPercent <= 60 {
		t.Errorf("at %d slots, got %+v", got.MaxSlots, s)
	}
}
