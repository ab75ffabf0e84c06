package replay

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// A job of 400 slots for 100 s, in a reservation of 400.
func oneJob() *testHistory {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	h.add("r", "p", 1000, 400, 100)
	return h
}

func TestHalfTheSlotsDoubleAWideJob(t *testing.T) {
	o := oneJob().replayer(t).first(autoscaled(200))
	near(t, "job time", o.Seconds, 200, 0.01)
	near(t, "unthrottled time", o.UnthrottledSeconds, 100, 0)
	near(t, "slowdown", o.Central.TotalPercent, 100, 0.01)
	near(t, "P95", o.Percentiles.P95, 200, 0)
	near(t, "billed slot-seconds", o.Autoscaled*history.Day, 40_000, 1e-6)
	near(t, "peak demand", o.PeakDemand, 400, 0)
	if o.Pessimistic.TotalPercent <= 100 || o.LowSeconds != 200 || o.HighSeconds <= 200 || o.HighSeconds > 220 {
		t.Errorf("bounds: %+v", o.Performance)
	}
}

func TestRunnableUnitsShowWhatMoreSlotsSave(t *testing.T) {
	h := oneJob()
	h.jobs.Jobs[0].Timeline.Runnable = slices.Repeat([]uint32{400}, 100)
	r := h.replayer(t)
	near(t, "job time at twice the size", r.first(autoscaled(800)).Seconds, 50, 1)
	near(t, "throttled percent", r.SelfCheck("r").ThrottledPercent, 50, 1)
}

func TestWithoutRunnableUnitsAFullReservationMayHideWaiting(t *testing.T) {
	h := oneJob()
	h.jobs.Jobs[0].NoRunnable = true
	r := h.replayer(t)
	now, raised := r.first(), r.first(autoscaled(800))
	if now.Central.TotalPercent != 0 || now.Pessimistic.TotalPercent < 150 || raised.Seconds != 100 {
		t.Errorf("now %+v, and raised %+v", now.Performance, raised.Performance)
	}
	near(t, "the low bound at twice the size", raised.LowSeconds, 48, 4)
	h.reservations[0].Changes[0].MaxSlots = 800
	near(t, "the pessimistic slowdown if it was never full", h.replayer(t).first().Pessimistic.TotalPercent, 0, 0)
}

func TestAnAcceptedGapInTheHistoryIsNotTakenAtItsWorst(t *testing.T) {
	for name, edit := range map[string]func(*history.Job, *Input){
		"no runnable units": func(j *history.Job, in *Input) { j.NoRunnable, in.NoRunnableAccepted = true, true },
		"no timeline":       func(j *history.Job, in *Input) { j.Coarse, in.BurstsAccepted = true, true },
	} {
		h, accepted := oneJob(), Input{}
		edit(h.jobs.Jobs[0], &accepted)
		in := h.input()
		in.NoRunnableAccepted, in.BurstsAccepted = accepted.NoRunnableAccepted, accepted.BurstsAccepted
		r, err := New(t.Context(), in)
		if err != nil {
			t.Fatal(err)
		}
		if wary := h.replayer(t); r.pessimistic != r.central || wary.pessimistic == wary.central {
			t.Errorf("%s: the history should have a pessimistic reading only until that is accepted", name)
		}
	}
}

func TestGrowthWidensJobs(t *testing.T) {
	r := oneJob().replayer(t)
	s := r.scenario()
	s.Reservations[0].Growth = 1.5
	o := r.run(s).Reservations[0]
	near(t, "job time", o.Seconds, 150, 0.01)
	near(t, "peak demand", o.PeakDemand, 600, 0)
}

func TestSlotsAreSharedByProjectFirst(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(1000))
	h.add("r", "one", 0, 200, 100)
	for range 4 {
		h.add("r", "four", 0, 200, 100)
	}
	// Each project has 200 slots until the single job ends. The other then has 60,000 slot-seconds left, and 400 slots.
	o := h.replayer(t).first(autoscaled(400))
	near(t, "the four jobs", o.Projects["four"].Seconds, 4*250, 0.1)
	near(t, "the single job", o.Projects["one"].Seconds, 100, 0.1)
}

func TestOneReplayPricesEveryBaselineAndBothMeters(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	h.add("r", "p", history.Hour, 300, 10)
	r := h.replayer(t)
	for _, c := range []struct {
		baseline int64
		fluid    bool
		want     float64
	}{{0, false, 300 * 60}, {100, false, 200 * 60}, {100, true, 200 * 10}, {400, false, 0}} {
		settings := history.Settings{Baseline: c.baseline, MaxSlots: 400, IgnoreIdle: true, Fluid: c.fluid}
		o := r.first(settings)
		near(t, "billed slot-seconds", o.Autoscaled*history.Day, c.want, 1e-6)
		near(t, "those priced from what was served", o.Served.Above(float64(c.baseline))*history.Day, c.want, 1e-6)
		hours := o.HourlyAutoscaled()
		near(t, "those of the second hour", hours[1]*history.Hour, c.want, 1e-6)
		got, want := r.Replays(r.scenario(settings)), r.Replays(r.scenario())
		if !slices.Equal(got, want) || len(hours) != 24 {
			t.Errorf("%d hours, and the replays %v, want %v", len(hours), got, want)
		}
	}
}

func TestEveryFieldThatChangesAReplayIsInItsKey(t *testing.T) {
	h := oneJob()
	h.reserve("other", history.Settings{Baseline: 100, MaxSlots: 100})
	h.add("other", "q", 0, 10, 10)
	h.add(history.OnDemand, "q", 0, 10, 10)
	r := h.replayer(t)
	for name, edit := range map[string]func(*scenario.Scenario){
		"maximum":     func(s *scenario.Scenario) { s.Reservations[0].MaxSlots = 450 },
		"baseline":    func(s *scenario.Scenario) { s.Reservations[0].Baseline = 50 },
		"idle slots":  func(s *scenario.Scenario) { s.Reservations[0].IgnoreIdle = true },
		"mode":        func(s *scenario.Scenario) { s.Reservations[0].Mode = history.AllSlots },
		"group":       func(s *scenario.Scenario) { s.Reservations[0].Group = "g" },
		"concurrency": func(s *scenario.Scenario) { s.Reservations[0].Concurrency = 3 },
		"project cap": func(s *scenario.Scenario) { s.Reservations[0].ProjectCap.Slots = 100 },
		"schedule": func(s *scenario.Scenario) {
			later := scenario.Resize{At: testStart + 5, Size: scenario.Size{Max: 400}}
			s.Reservations[0].Schedule = &scenario.Schedule{Resizes: []scenario.Resize{{}, later}}
		},
		"growth":  func(s *scenario.Scenario) { s.Reservations[0].Growth = 2 },
		"edition": func(s *scenario.Scenario) { s.Reservations[0].Edition = history.EnterprisePlus },
		"unseen":  func(s *scenario.Scenario) { s.Reservations[1].JobsUnknown = true },
		"commitment": func(s *scenario.Scenario) {
			*s = s.WithCommitments(history.Enterprise, history.CommitmentChange{Slots: 500})
		},
		"assignment":       func(s *scenario.Scenario) { s.Places[0] = 0 },
		"on-demand growth": func(s *scenario.Scenario) { s.OnDemandGrowth = 2 },
	} {
		s := r.scenario(history.Settings{MaxSlots: 400})
		before := r.Replays(s)
		edit(&s)
		if slices.Equal(r.Replays(s), before) {
			t.Errorf("another %s needs no other replay", name)
		}
	}
}

func TestIdleSlotsPassOnlyWithinAnEdition(t *testing.T) {
	h := oneJob()
	h.reserve("lender", history.Settings{Baseline: 200, MaxSlots: 200})
	h.add("lender", "q", 5000, 10, 10)
	r := h.replayer(t)
	s := r.scenario(history.Settings{MaxSlots: 200})
	o := r.run(s).Reservations[0]
	near(t, "job time with a lender", o.Seconds, 100, 0.01)
	near(t, "slot-seconds billed", o.Autoscaled*history.Day, 200*100, 1e-6)
	near(t, "slot-seconds without idle slots", o.Served.Above(0)*history.Day, 400*100, 1e-6)
	s.Reservations[1].Edition = history.EnterprisePlus
	near(t, "job time without", r.run(s).Reservations[0].Seconds, 200, 0.01)
}

func TestThePessimisticReadingBorrowsNothingFromAnUnseenNeighbor(t *testing.T) {
	h := oneJob()
	h.reserve("lender", history.Settings{Baseline: 200, MaxSlots: 200})
	h.unseen = "lender"
	o := h.replayer(t).first(history.Settings{MaxSlots: 200})
	near(t, "central slowdown", o.Central.TotalPercent, 0, 0)
	near(t, "pessimistic slowdown", o.Pessimistic.TotalPercent, 105, 5)
}

func TestOnDemandLimitsEachProject(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(8000))
	h.add("r", "a", 0, 4000, 100)
	h.add("r", "b", 0, 1500, 100)
	h.add(history.OnDemand, "seen at 3,000", 0, 3000, 100)
	r := h.replayer(t)
	s := r.scenario()
	s.Places = []int{scenario.OnDemand, scenario.OnDemand, scenario.OnDemand}
	o := r.run(s)
	for i, want := range []float64{100, 200, 100} {
		near(t, r.Workloads[i].Project, o.OnDemand.Projects[r.Workloads[i].Project].Seconds, want, 0.01)
	}
	if o.OnDemand.Autoscaled != 0 || o.Reservations[0].Jobs != 0 {
		t.Errorf("on demand bills %v slots, and %d jobs stay", o.OnDemand.Autoscaled, o.Reservations[0].Jobs)
	}
}

func TestOnDemandLimitsTheOrganization(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(40_000))
	for project := range 20 {
		h.add("r", string(rune('a'+project)), 0, 2000, 100)
	}
	r := h.replayer(t)
	s := r.scenario()
	s.Places = slices.Repeat([]int{scenario.OnDemand}, 20)
	near(t, "P50", r.run(s).OnDemand.Percentiles.P50, 200, 0)
}

func TestWorkMovesIntoANewReservation(t *testing.T) {
	h := oneJob()
	h.add(history.OnDemand, "q", 1000, 400, 100)
	h.add(history.Elsewhere, "left out", 1000, 400, 100)
	r := h.replayer(t)
	s := r.scenario()
	created := scenario.Reservation{Name: "new", Edition: history.Standard, Settings: autoscaled(400)}
	s.Reservations = append(s.Reservations, created)
	s.Places = []int{1, scenario.LeftOut, 1}
	o := r.run(s).Reservations[1]
	near(t, "job time", o.Seconds, 400, 0.01)
	near(t, "billed slot-seconds", o.Autoscaled*history.Day, 80_000, 1e-6)
}

func TestAProjectsP95SpansItsWorkloads(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	for i := range 100 {
		place := "r"
		if i == 99 || i == 97 || i == 3 {
			place = history.OnDemand
		}
		h.add(place, "p", int64(i*i*7), 1, i+1)
	}
	r := h.replayer(t)
	o := r.run(r.scenario())
	near(t, "P95 of both", o.Projects["p"].Central.P95Seconds, 95, 0)
	near(t, "P95 of one", o.OnDemand.Projects["p"].Central.P95Seconds, 100, 0)
}

func TestDaysAreKeptApart(t *testing.T) {
	h := oneJob()
	h.seconds = 2 * history.Day
	h.add("r", "p", history.Day+5, 100, 900)
	o := h.replayer(t).first(autoscaled(200))
	near(t, "the first day's slowdown", o.Days[0].Central.TotalPercent, 100, 0.01)
	near(t, "the second's", o.Days[1].Central.TotalPercent, 0, 0)
	near(t, "the whole's", o.Central.TotalPercent, 10, 0.01)
}

func TestBucketsBreakTiesByCreation(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(400))
	for i := range int64(10) {
		slots := 100.0
		if i == 2 {
			slots = 400
		}
		h.add("r", string(rune('z'-i)), i*1000, slots, 10)
	}
	o := h.replayer(t).first(autoscaled(100))
	if want := (Bucket{Jobs: 1, AtPeak: 1, Seconds: 40}); o.Buckets[2] != want || o.Buckets[11].Jobs != 1 {
		t.Errorf("buckets %v, want the third to be %v", o.Buckets, want)
	}
}

func TestAReservationWithoutSlotsIsStarved(t *testing.T) {
	o := oneJob().replayer(t).first(autoscaled(0))
	if !o.Starved || o.Central.TotalPercent < 1e9 || o.Projects["p"].Pessimistic.P95Seconds < 1e9 {
		t.Errorf("got %+v", o)
	}
}

func TestAnUnfinishedJobCountsInTheSlowdown(t *testing.T) {
	h := oneJob()
	h.jobs.Jobs[0].EndedMs, h.jobs.Jobs[0].Continuous = 0, true
	o := h.replayer(t).first(autoscaled(200))
	near(t, "slowdown", o.Central.TotalPercent, 100, 0.01)
	if o.Jobs != 0 {
		t.Errorf("%d jobs with a duration", o.Jobs)
	}
}

func TestExternalWorkIsServedFirst(t *testing.T) {
	h := oneJob()
	h.reservations[0].Changes[0].MaxSlots = 600
	h.add("r", "p", 1000, 200, 1000).External = true
	o := h.replayer(t).first(autoscaled(400))
	near(t, "job time", o.Seconds, 200, 0.01)
	near(t, "external peak", o.ExternalPeak, 200, 0)
}

func TestDurationsGoBeyondFiftyDays(t *testing.T) {
	h := oneJob()
	h.seconds = 70 * history.Day
	h.jobs.Jobs[0].EndedMs = h.jobs.Jobs[0].CreatedMs + 60*history.Day*1000
	o := h.replayer(t).first()
	near(t, "job time", o.Seconds, 60*history.Day, 0)
	near(t, "P99", o.Percentiles.P99, 60*history.Day, 0)
}

func TestABacklogIsDrainedAndBilled(t *testing.T) {
	h := &testHistory{}
	h.reserve("r", autoscaled(50_000))
	h.add("r", "p", 0, 50_000, 5000)
	o := h.replayer(t).first(history.Settings{Baseline: 50, MaxSlots: 50, IgnoreIdle: true})
	near(t, "job time", o.Seconds, 5_000_000, 1)
	near(t, "slot-seconds after the window", o.Overtime*history.Day, 50*(5_000_000-history.Day), 100)
}

func TestSampledJobsKeepTheLoadAndTheSlowdown(t *testing.T) {
	h := &testHistory{seconds: 2 * history.Hour}
	h.reserve("r", autoscaled(2000))
	for i := range int64(8000) {
		h.add("r", []string{"a", "b"}[i%2], i*7%3600, float64(10+i%17), 10+int(i%11))
	}
	whole := h.replayer(t).first(autoscaled(550))
	h.sampling = history.Sampling{HeavyClass: 40, OneIn: 4}
	sampled := h.replayer(t).first(autoscaled(550))
	near(t, "billed slots", sampled.Autoscaled, whole.Autoscaled, 0.02*whole.Autoscaled)
	near(t, "slowdown", sampled.Central.TotalPercent, whole.Central.TotalPercent, 0.15*whole.Central.TotalPercent)
}

func TestBadAssignmentsAreRefused(t *testing.T) {
	r := oneJob().replayer(t)
	for _, assignments := range [][]int{nil, {1}, {-3}} {
		s := r.scenario()
		s.Places = assignments
		if _, err := r.Run(t.Context(), s); err == nil {
			t.Errorf("%v is accepted", assignments)
		}
	}
}

func TestCancelledWorkStopsAndIsNotRemembered(t *testing.T) {
	h := oneJob()
	r := h.replayer(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(ctx, h.input()); !errors.Is(err, context.Canceled) {
		t.Errorf("New: %v", err)
	}
	if _, err := r.Run(ctx, r.scenario(autoscaled(200))); !errors.Is(err, context.Canceled) {
		t.Errorf("Run: %v", err)
	}
	near(t, "job time", r.first(autoscaled(200)).Seconds, 200, 0.01)
}
