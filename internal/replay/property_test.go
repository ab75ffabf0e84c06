package replay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func randomSettings(random *rand.Rand) history.Settings {
	s := history.Settings{Baseline: 50 * random.Int64N(4), IgnoreIdle: random.IntN(3) == 0, Fluid: random.IntN(4) == 0}
	s.MaxSlots = s.Baseline + 50*(1+random.Int64N(1<<random.IntN(6)))
	if random.IntN(3) == 0 {
		s.Concurrency = 1 + random.Int64N(1<<random.IntN(7))
	}
	return s
}

// randomHistory has bursts of uneven jobs, scripts and pipelines, in three reservations and on demand.
func randomHistory(random *rand.Rand) *testHistory {
	h := &testHistory{seconds: 2 * history.Hour}
	if random.IntN(5) == 0 {
		h.sampling = history.Sampling{HeavyClass: 22, OneIn: 4}
	}
	add := func(reservation, project string, at int64) *history.Job {
		j := h.add(reservation, project, at, 1, 1+random.IntN(1<<random.IntN(8)))
		width := 1000 << random.IntN(10)
		for i := range j.Timeline.SlotMs {
			j.Timeline.SlotMs[i] = uint32(random.IntN(width) * min(1, random.IntN(12)))
			j.Timeline.SetRunnable(i, uint32(random.IntN(40)*(random.IntN(10)/9)))
		}
		j.StartedMs += random.Int64N(500)
		j.EndedMs += random.Int64N(500)
		j.External = random.IntN(100) == 0
		j.Trim()
		return j
	}
	for _, name := range []string{"a", "b", "c", history.OnDemand} {
		if name != history.OnDemand {
			h.reserve(name, randomSettings(random))
		}
		for range 6 {
			at, spread := random.Int64N(h.seconds)-60, int64(1)<<random.IntN(12)
			for range random.IntN(60) {
				add(name, fmt.Sprint("project", random.IntN(3)), at+random.Int64N(spread))
			}
		}
		for thread := range random.IntN(4) {
			at, script := int64(1000), uint32(thread*random.IntN(2))
			for range 15 {
				j := add(name, "pipeline", at)
				j.Parent, at = script, j.EndedMs/1000-testStart+1
			}
		}
	}
	return h
}

func randomScenario(r testReplayer, random *rand.Rand) scenario.Scenario {
	s := r.scenario(randomSettings(random), randomSettings(random), randomSettings(random))
	s.Reservations[0].Growth = 1 + float64(random.IntN(2))/2
	for w := range s.Places {
		if random.IntN(4) == 0 {
			s.Places[w] = random.IntN(5) - 2
		}
	}
	return s
}

func TestShortcutsChangeNothing(t *testing.T) {
	var compared, batched int
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := randomHistory(random).replayer(t)
		plans, err := r.plans(new(randomScenario(r, random)))
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range plans[0].specs {
			if err := r.central.prepare(t.Context(), &spec); err != nil {
				t.Fatal(err)
			}
			plain := r.central.newSimulation(&spec, shortcuts{batchFrom: math.MaxInt})
			quick := r.central.newSimulation(&spec, shortcuts{skip: true, batchFrom: 1 + random.IntN(8)})
			for _, s := range []*simulation{plain, quick} {
				if err := s.run(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			for i, state := range quick.all {
				if state == nil {
					continue
				}
				compareStates(t, fmt.Sprintf("seed %d, reservation %d", seed, i), plain, quick, i)
				compared++
				for _, p := range state.projects {
					batched += min(1, int(p.given))
				}
			}
		}
	}
	if compared < 100 || batched < 100 {
		t.Errorf("only %d reservations and %d batches were compared", compared, batched)
	}
}

// Twenty jobs need 200 slots to be uncrowded. They pause while only 50 are open, in the second half of a minute.
func TestJobsThatPauseAreCrowdedAllTheSame(t *testing.T) {
	small := history.Settings{MaxSlots: 50}
	for name, reserve := range map[string]func(*testHistory){
		"the lender takes its slots back": func(h *testHistory) {
			h.reserve("a", small)
			h.reserve("lender", history.Settings{Baseline: 500, MaxSlots: 500, IgnoreIdle: true})
			h.add("lender", "q", 90, 500, 30)
		},
		"the reservation shrinks": func(h *testHistory) {
			h.reserve("a", history.Settings{MaxSlots: 500}, history.Change{At: testStart + 90, Settings: small})
		},
	} {
		h := &testHistory{seconds: history.Hour}
		reserve(h)
		for range 20 {
			clear(h.add("a", "p", 60, 1, 61).Timeline.SlotMs[30:60])
		}
		r := h.replayer(t).central
		for _, spec := range r.realSpecs() {
			if spec.mayLend {
				continue
			}
			err := r.prepareAndSimulate(t.Context(), spec, func(s *simulation) {
				if got := s.all[0].crowdedSeconds; got < 20*30 {
					t.Errorf("%s: the jobs are crowded for %v seconds, want 600 or more", name, got)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func compareStates(t *testing.T, name string, plain, quick *simulation, reservation int) {
	t.Helper()
	a, b := plain.all[reservation], quick.all[reservation]
	for i := range a.jobs {
		want, got := plain.effects[i], quick.effects[i]
		for _, pair := range [][2]float32{
			{want.delay, got.delay}, {want.queued, got.queued}, {want.moved, got.moved}, {want.exposure, got.exposure},
		} {
			if math.Abs(float64(pair[0]-pair[1])) > 0.02+1e-4*math.Abs(float64(pair[0])) {
				t.Fatalf("%s, job %d: %+v with shortcuts, %+v without", name, i, got, want)
			}
		}
	}
	if !reflect.DeepEqual(a.autoscaled.close(), b.autoscaled.close()) ||
		!reflect.DeepEqual(a.served.close(), b.served.close()) {
		t.Errorf("%s: the bills differ", name)
	}
	near(t, name+": overtime", b.overtime.Close().SlotSecondsAbove(0), a.overtime.Close().SlotSecondsAbove(0), 0)
	near(t, name+": crowded seconds", b.crowdedSeconds, a.crowdedSeconds, 0)
}

func TestLendersReplayedApartChangeNothing(t *testing.T) {
	var compared int
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 4))
		r := randomHistory(random).replayer(t)
		s := randomScenario(r, random)
		s.Reservations[1].IgnoreIdle = true
		plans, err := r.plans(&s)
		if err != nil {
			t.Fatal(err)
		}
		if len(plans[0].specs[0].lenders) == 0 {
			continue
		}
		var reservations []reservationSpec
		var settings []history.Settings
		workloads, _ := r.central.assigned(&s)
		for i, reservation := range s.Reservations {
			one := r.central.newReservationSpec(reservation.Name, i, workloads[i], reservation.Growth)
			one.index = i
			reservations, settings = append(reservations, one), append(settings, reservation.Settings)
		}
		together, err := r.central.replay(t.Context(), new(sharedSpec(reservations, []capacity.Epoch{
			epochOf(r.central.window.Period, settings...),
		})))
		if err != nil {
			t.Fatal(err)
		}
		r.central.served.bytes += int(seed%2) * 2 * cachedBytes // What was forgotten is replayed again.
		for i, apart := range r.run(s).Reservations {
			if together[i] == nil {
				continue
			}
			name := fmt.Sprintf("seed %d, reservation %d", seed, i)
			near(t, name+": job time", apart.Seconds, together[i].total, 1e-4*together[i].total)
			bill := together[i].autoscaled.under(s.Reservations[i].Fluid).levels
			served := together[i].served.under(s.Reservations[i].Fluid).levels
			near(t, name+": served", apart.Served.Levels.SlotSecondsAbove(0), served.SlotSecondsAbove(0), 50)
			check := r.central.checks[r.central.places[s.Reservations[i].Name]].bill
			if check == (billCheck{standing: check.standing}) {
				near(t, name+": billed", apart.Autoscaled*float64(r.h.seconds), bill.SlotSecondsAbove(0), 50)
			}
			compared++
		}
	}
	if compared < 40 {
		t.Errorf("only %d reservations were compared", compared)
	}
}

func TestRealSettingsGiveTheObservedTimes(t *testing.T) {
	for seed := range uint64(15) {
		r := randomHistory(rand.New(rand.NewPCG(seed, 1))).replayer(t)
		// A reservation without jobs and of another edition changes nothing, and nor does forgetting the replay.
		s := r.scenario()
		s.Reservations = append(s.Reservations, scenario.Reservation{Name: "other", Edition: history.EnterprisePlus})
		r.central.replays = rememberedReplays{}
		observed, err := r.Observed(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range r.run(s).Reservations {
			want := observed.Reservations[i]
			if got.Percentiles != want.Percentiles || got.Buckets != want.Buckets {
				t.Errorf("seed %d: %v and %v, want %v and %v", seed, got.Percentiles, got.Buckets, want.Percentiles, want.Buckets)
			}
			for k, w := range got.Workloads {
				if w.Pipelines != nil {
					near(t, "pipeline minutes", w.Pipelines.Minutes, want.Workloads[k].Pipelines.Minutes, 1e-9)
				}
			}
		}
	}
}

func TestFiguresAddUpAndLieWithinTheirBounds(t *testing.T) {
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 2))
		r := randomHistory(random).replayer(t)
		outcome := r.run(randomScenario(r, random))
		for _, o := range append(outcome.Reservations, outcome.OnDemand) {
			var byWorkload, byDay, byBucket float64
			all := []Performance{o.Performance}
			for _, w := range o.Workloads {
				byWorkload, all = byWorkload+w.Seconds, append(all, w.Performance)
			}
			for _, day := range o.Days {
				byDay, all = byDay+day.Seconds, append(all, day)
			}
			for _, bucket := range o.Buckets {
				byBucket += bucket.Seconds
			}
			for _, sum := range []float64{byWorkload, byDay, byBucket} {
				near(t, "a sum of job time", sum, o.Seconds, 1e-9*o.Seconds)
			}
			for _, p := range all {
				low, high := Change(&p, &p)
				if !(p.LowSeconds <= p.Seconds && p.Seconds <= p.HighSeconds) || low != 0 || high != 0 ||
					!(p.Pessimistic.TotalPercent >= p.Central.TotalPercent-1e-9) {
					t.Errorf("seed %d: %+v", seed, p)
				}
			}
		}
	}
}

func TestNobodyIsSlowedAtPeakDemand(t *testing.T) {
	for seed := range uint64(15) {
		r := randomHistory(rand.New(rand.NewPCG(seed, 3))).replayer(t)
		slots := int64(r.first(autoscaled(100)).PeakDemand) + 1
		near(t, fmt.Sprintf("seed %d: the slowdown", seed), r.first(autoscaled(slots)).Central.TotalPercent, 0, 0.05)
	}
}
