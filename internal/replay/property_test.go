package replay

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/memo"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func randomSettings(random *rand.Rand) history.Settings {
	s := history.Settings{Baseline: 50 * random.Int64N(4), IgnoreIdle: random.IntN(3) == 0, Fluid: random.IntN(4) == 0}
	s.MaxSlots = s.Baseline + 50*(1+random.Int64N(1<<random.IntN(6)))
	if random.IntN(3) == 0 {
		s.Concurrency = 1 + random.Int64N(1<<random.IntN(7))
	}
	if random.IntN(5) == 0 {
		s.ProjectCap = history.ProjectCap{Slots: 100 * random.Int64N(5), Concurrency: 3 * random.Int64N(5)}
	}
	return s
}

// randomResizes keeps all settings but the size, which may be none.
func randomResizes(random *rand.Rand, s history.Settings) (changes []history.Change) {
	at := int64(testStart)
	for range 6 * (random.IntN(3) / 2) {
		size := randomSettings(random)
		if random.IntN(6) == 0 {
			size = history.Settings{}
		}
		at, s.Baseline, s.MaxSlots = at+1+random.Int64N(1200), size.Baseline, size.MaxSlots
		changes = append(changes, history.Change{At: at, Settings: s})
	}
	return changes
}

// randomHistory has bursts of uneven jobs, scripts and pipelines, in three reservations and on demand.
func randomHistory(random *rand.Rand) *testHistory { return randomHours(random, 2) }

func randomHours(random *rand.Rand, hours int64) *testHistory {
	h := &testHistory{seconds: hours * history.Hour}
	if random.IntN(5) == 0 {
		h.sampling = history.Sampling{HeavyClass: 22, OneIn: 4}
	}
	if random.IntN(5) == 0 {
		h.caps = map[string]history.ProjectCap{"project0": {Slots: 150, Concurrency: 4}}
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
			settings := randomSettings(random)
			h.reserve(name, settings, randomResizes(random, settings)...)
		}
		for range 3 * hours {
			at, spread := random.Int64N(h.seconds)-60, int64(1)<<random.IntN(12)
			for range random.IntN(60) {
				add(name, fmt.Sprint("project", random.IntN(3)), at+random.Int64N(spread))
			}
		}
		start := random.Int64N(h.seconds - 3000)
		for thread := range random.IntN(4) {
			at, script := start, uint32(thread*random.IntN(2))
			for range 15 {
				place := name
				if random.IntN(30) == 0 {
					place = []string{"a", "b", history.OnDemand}[random.IntN(3)]
				}
				j := add(place, "pipeline in "+name, at)
				j.Parent, at = script, j.EndedMs/1000-testStart+1
			}
		}
	}
	return h
}

func randomScenario(r testReplayer, random *rand.Rand) scenario.Scenario {
	s := r.scenario(randomSettings(random), randomSettings(random), randomSettings(random))
	s.Reservations[2] = r.asScheduled().Reservations[2]
	s.Reservations[0].Growth = 1 + float64(random.IntN(2))/2
	for w := range s.Places {
		if random.IntN(4) == 0 {
			s.Places[w] = random.IntN(5) - 2
		}
	}
	return s
}

func TestShortcutsChangeNothing(t *testing.T) {
	var compared, batched, joined, cut, kept int
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := randomHours(random, 8).replayer(t)
		for _, place := range r.central.places {
			place.peaks.sharpness = 0.47 * float64(seed%2)
		}
		plans, err := r.plans(new(randomScenario(r, random)))
		if err != nil {
			t.Fatal(err)
		}
		for _, specs := range slices.Concat(plans[0].replays, plans[0].neverShort) {
			specs, err := r.central.prepare(t.Context(), specs)
			if err != nil {
				t.Fatal(err)
			}
			plain, quick := r.central.startReplay(specs), r.central.startReplay(specs)
			quick.batchFrom = 1 + random.IntN(8)
			err = errors.Join(plain.run(t.Context(), 0, plain.end(), (*simulation).runMinute), plain.drain(t.Context()))
			if err != nil {
				t.Fatal(err)
			}
			first, cuts := quick, quick.cuts(2*history.Hour)
			if quick, err = quick.runInStretches(t.Context(), cuts); err != nil {
				t.Fatal(err)
			}
			if cut += min(1, len(cuts)); quick != first {
				kept++
			}
			for set, runs := range plain.progress {
				for i, run := range runs {
					near(t, "the end of a run", quick.progress[set][i].end, run.end, 0.1)
				}
			}
			joined += min(1, len(specs)-1)
			for i, state := range first.all {
				compareStates(t, fmt.Sprintf("seed %d, reservation %d", seed, i), plain, quick, i)
				compared++
				for _, p := range state.projects {
					batched += min(1, int(p.given))
				}
			}
		}
	}
	if compared < 100 || batched < 100 || joined < 20 || kept < 50 || kept == cut {
		t.Errorf("%d reservations and %d batches were compared; %d replays were joined, %d cut and %d kept a cut",
			compared, batched, joined, cut, kept)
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
	near(t, name+": slot time lent", slotSeconds(quick.lenderUse), slotSeconds(plain.lenderUse), 1)
	near(t, name+": overtime", b.overtime.SlotSecondsAbove(0), a.overtime.SlotSecondsAbove(0), 0)
	near(t, name+": peak demand", b.peakDemand, a.peakDemand, 1e-6)
	near(t, name+": overrun", b.overrun, a.overrun, 1e-3)
	near(t, name+": crowded seconds", b.crowdedSeconds, a.crowdedSeconds, 0)
}

func slotSeconds(use lenderUse) (sum float64) {
	for _, minute := range use {
		for _, slotMs := range cmp.Or(minute, &idleMinute) {
			sum += float64(slotMs) / 1000
		}
	}
	return sum
}

func TestLendersReplayedApartChangeNothing(t *testing.T) {
	var compared int
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 4))
		r := randomHistory(random).replayer(t)
		s := randomScenario(r, random)
		s.Reservations[1].IgnoreIdle, s.Reservations[2].Schedule = true, nil
		s.Reservations[0].IgnoreIdle, s.Reservations[2].MaxSlots = false, s.Reservations[2].MaxSlots+50
		for w, workload := range r.Workloads { // A lender that shares a pipeline is not replayed apart.
			if strings.HasPrefix(workload.Project, "pipeline") {
				s.Places[w] = s.Places[r.central.projects[workload.Project].workloads[0]]
			}
		}
		plans, err := r.plans(&s)
		if err != nil {
			t.Fatal(err)
		}
		workloads, _ := r.central.assigned(&s)
		if len(plans[0].replays[0][0].lenders) == 0 || len(workloads[0])*len(workloads[1])*len(workloads[2]) == 0 {
			continue
		}
		var reservations []reservationSpec
		var settings []history.Settings
		for i, reservation := range s.Reservations {
			one := r.central.newReservationSpec(reservation.Name, i, workloads[i], reservation.Growth, nil)
			one.index, reservation.Concurrency = i, r.central.queueOf(workloads[i]).believed().limit(reservation.Settings)
			reservations, settings = append(reservations, one), append(settings, reservation.Settings)
		}
		together, err := r.central.replay(t.Context(), []spec{sharedSpec(reservations, []capacity.Epoch{
			epochOf(r.central.window.Period, settings...),
		})})
		if err != nil {
			t.Fatal(err)
		}
		if seed%2 == 0 { // What was forgotten is replayed again.
			r.central.served = memo.NewBounded[replayKey](0, lenderUse.bytes)
		}
		for i, apart := range r.run(s).Reservations {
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

func TestAReplayLeavesTheTimelinesThatItSharesAlone(t *testing.T) {
	timelines := func(jobs []*history.Job) (all []uint32) {
		for _, job := range jobs {
			all = append(all, job.Timeline.SlotMs...)
		}
		return all
	}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 7))
		h := randomHistory(random)
		want := timelines(h.input().Work.Jobs.Jobs)
		r := h.replayer(t)
		r.run(randomScenario(r, random))
		if len(want) == 0 || !slices.Equal(timelines(r.central.sources), want) {
			t.Errorf("seed %d: the history has changed", seed)
		}
	}
}

func TestRealSettingsGiveTheObservedTimes(t *testing.T) {
	for seed := range uint64(15) {
		r := randomHistory(rand.New(rand.NewPCG(seed, 1))).replayer(t)
		// A reservation without jobs and of another edition changes nothing, and nor does forgetting the replay.
		s := r.asScheduled()
		s.Reservations = append(s.Reservations, scenario.Reservation{Name: "other", Edition: history.EnterprisePlus})
		r.forget()
		observed, err := r.Observed(t.Context(), s)
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range r.run(s).Reservations {
			want := observed.Reservations[i]
			if got.Percentiles != want.Percentiles || got.Buckets != want.Buckets {
				t.Errorf("seed %d: %v and %v, want %v and %v", seed, got.Percentiles, got.Buckets, want.Percentiles, want.Buckets)
			}
			for id, p := range got.Projects {
				if p.Pipelines != nil {
					near(t, "pipeline minutes", p.Pipelines.Minutes, want.Projects[id].Pipelines.Minutes, 1e-9)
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
			var byProject, byDay, byBucket float64
			all := []Performance{o.Performance}
			for _, p := range o.Projects {
				byProject, all = byProject+p.Seconds, append(all, p.Performance)
			}
			for _, day := range o.Days {
				byDay, all = byDay+day.Seconds, append(all, day)
			}
			for _, bucket := range o.Buckets {
				byBucket += bucket.Seconds
			}
			for _, sum := range []float64{byProject, byDay, byBucket} {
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
