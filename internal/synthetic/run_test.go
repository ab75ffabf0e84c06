package synthetic

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const start = 20_000 * history.Day

// longJob is a job that could use some slots for a long time.
type longJob struct {
	reservation string
	project     uint32
	slots       int64
}

// slotsAtStart returns what each job gets in the first tick.
func slotsAtStart(spec Spec, jobs []longJob) (slots []int64) {
	spec.Period = history.Period{Start: start, End: start + 1}
	s := newScheduler(&spec)
	s.applyChanges(start)
	var running []*job
	for _, j := range jobs {
		work := plan{stages: []stage{{j.slots, 1e6, 100}}}
		running = append(running, s.submit(&arrival{reservation: j.reservation, project: j.project, plan: work}))
	}
	s.step(start * ticksPerSecond)
	for _, j := range running {
		slots = append(slots, j.granted)
	}
	return slots
}

func TestSlotsAreSharedByThePublishedRules(t *testing.T) {
	type settings = history.Settings
	pool := func(committed int64, each ...settings) (spec Spec) {
		for i, s := range each {
			spec.Reservations = append(spec.Reservations, Fixed(string(rune('a'+i)), s))
		}
		spec.Commitments = []history.Commitment{Annual("c", committed, 0)}
		return spec
	}
	fair := func(spec Spec) Spec { spec.ReservationFairness = true; return spec }
	fixed := func(slots int64) settings { return settings{Baseline: slots, MaxSlots: slots} }
	capped := func(mode history.ScalingMode) settings { return settings{Baseline: 200, MaxSlots: 1000, Mode: mode} }
	alone := settings{Baseline: 100, MaxSlots: 100, IgnoreIdle: true}
	otherEdition := pool(0, fixed(500), fixed(100))
	otherEdition.Reservations[0].Edition = history.EnterprisePlus
	target := func(jobs int64) Spec { return pool(0, settings{Baseline: 1000, MaxSlots: 1000, Concurrency: jobs}) }
	dynamic := func(spec Spec, slots int64) Spec { spec.Service.SlotsPerQuery = slots; return spec }
	inA, inB := longJob{"a", 0, 5000}, longJob{"b", 1, 5000}
	twoAndOne := []longJob{inA, {"a", 1, 5000}, {"b", 2, 5000}}
	small := []longJob{{"a", 0, 10}, {"a", 0, 10}, {"a", 1, 10}}

	expect := func(rule string, spec Spec, jobs []longJob, want ...int64) {
		t.Helper()
		if got := slotsAtStart(spec, jobs); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", rule, got, want)
		}
	}
	expect("projects first, then jobs", pool(0, fixed(1000)), []longJob{{"a", 1, 5000}, inA, inA}, 500, 250, 250)
	expect("an unneeded share is passed on", pool(0, fixed(1000)), []longJob{{"a", 1, 100}, inA}, 100, 900)
	expect("an idle baseline is lent", pool(0, fixed(500), fixed(100)), []longJob{inB}, 600)
	expect("a busy baseline is not", pool(0, fixed(500), fixed(100)), []longJob{inA, inB}, 500, 100)
	expect("nor is another edition's", otherEdition, []longJob{inB}, 100)
	expect("spare commitment comes on top", pool(1600, settings{Baseline: 1000, MaxSlots: 1500}), []longJob{inA}, 2100)
	expect("ignoring idle slots still lends", pool(0, alone, fixed(100)), []longJob{{"b", 0, 150}}, 150)
	expect("but does not borrow", pool(900, alone), []longJob{inA}, 100)
	expect("idle slots split by project", pool(900, fixed(0), fixed(0)), twoAndOne, 300, 300, 300)
	expect("or by reservation", fair(pool(900, fixed(0), fixed(0))), twoAndOne, 225, 225, 450)
	expect("a group competes as one", fair(pool(1200, settings{Group: "g"}, settings{Group: "g"}, fixed(0))),
		[]longJob{inA, inB, {"c", 2, 5000}}, 300, 300, 600)
	expect("idle slots only", pool(700, capped(history.IdleSlotsOnly)), []longJob{inA}, 700)
	expect("all slots stay under the maximum", pool(700, capped(history.AllSlots)), []longJob{inA}, 1000)
	expect("on demand, 2,000 a project", Spec{}, []longJob{{"", 0, 5000}, {"", 1, 300}}, 2000, 300)
	expect("the project that runs the fewest dequeues", target(2), small, 10, 0, 10)
	expect("dynamic concurrency follows the maximum", dynamic(target(0), 500), small, 10, 0, 10)
	expect("a higher target does not raise it", dynamic(target(3), 1000), small, 10, 0, 0)
	expect("on demand it counts by project", dynamic(Spec{}, 2000), small, 10, 0, 10)
}

func TestAutoscalerBill(t *testing.T) {
	type need struct{ second, slots int64 }
	for name, c := range map[string]struct {
		fluid bool
		needs []need
		want  int64
	}{
		"one slot bills fifty for a minute":       {false, []need{{0, 1}}, 50 * 60},
		"a new peak restarts the hold":            {false, []need{{0, 100}, {30, 200}}, 100*30 + 200*60},
		"a lower one does not":                    {false, []need{{0, 100}, {30, 100}}, 100 * 60},
		"after the hold, the level follows":       {false, []need{{0, 100}, {60, 50}}, 100*60 + 50},
		"the limit caps it":                       {false, []need{{0, 5000}}, 1000 * 60},
		"fluid scaling keeps steps, but no holds": {true, []need{{0, 60}, {30, 10}}, 100 + 50},
	} {
		a := autoscaler{service: &Service{}, fluid: c.fluid}
		for _, n := range c.needs {
			a.scale(n.second*ticksPerSecond, n.slots, 1000)
		}
		var got int64
		for _, minute := range a.minutes(&history.Reservation{}, 0) {
			got += minute.SlotSeconds
		}
		if got != c.want {
			t.Errorf("%s: billed %d slot-seconds, want %d", name, got, c.want)
		}
	}
}

// The job is two stages of ten units, each of half a second, with slots to spare.
func TestUnitsWaitBesideFreeSlots(t *testing.T) {
	for name, c := range map[string]struct {
		service  Service
		ms       int64
		runnable uint32 // after the first second
	}{
		"at once":           {Service{}, 1000, 0},
		"a dispatch":        {Service{DispatchSeconds: 1, SlotsPerUnit: 2}, 3000, 5},
		"a slow autoscaler": {Service{ScaleUpSeconds: 1}, 2000, 10},
	} {
		s := newScheduler(&Spec{
			Period: history.Period{Start: start, End: start + 1}, Service: c.service,
			Reservations: []history.Reservation{Fixed("a", history.Settings{MaxSlots: 1000})},
		})
		s.applyChanges(start)
		s.submit(&arrival{reservation: "a", plan: plan{stages: []stage{{10, 10, 5}, {10, 10, 5}}}})
		for tick := int64(start * ticksPerSecond); tick != never; {
			tick = s.step(tick)
		}
		job := s.jobs[0]
		if ms := job.EndedMs - job.StartedMs; ms != c.ms || job.Timeline.RunnableAt(0) != c.runnable {
			t.Errorf("%s: it takes %d ms, with the timeline %v", name, ms, job.Timeline)
		}
	}
}

func TestASecondIsBilledForItsPeakOrItsAverage(t *testing.T) {
	for averages, want := range map[bool]int64{false: 500, true: 100} {
		a := autoscaler{service: &Service{BillsAverages: averages}, fluid: true}
		a.scale(0, 500, 1000)
		a.use(2)
		if got := a.minutes(&history.Reservation{}, 0)[0].SlotSeconds; got != want {
			t.Errorf("with averages %t, 500 slots for 0.2 s are billed as %d", averages, got)
		}
	}
}

func busySpec(seed uint64) Spec {
	return Spec{
		Seed: seed, Period: history.Period{Start: start, End: start + 2*history.Hour},
		Reservations: []history.Reservation{Fixed("etl", history.Settings{MaxSlots: 200})},
		Streams: []Stream{
			{
				Project: "p", Projects: 3, Reservation: "etl", JobsPerDay: 1500, Burst: 2,
				SlotSeconds: 900, Spread: 1, Parallelism: 200,
			},
			{Project: "adhoc", JobsPerDay: 200, SlotSeconds: 100, Spread: 1},
		},
	}
}

// workByID returns the slot time and bytes of each finished job.
func workByID(truth *Truth) map[int][2]int64 {
	work := map[int][2]int64{}
	for i, job := range truth.Set.Jobs {
		if job.EndedMs > 0 {
			work[truth.Origins[i].ID] = [2]int64{job.SlotMs(), job.OnDemandBytes}
		}
	}
	return work
}

func TestAllSettingsRunTheSameWorkWithinTheirLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := busySpec(rapid.Uint64().Draw(t, "seed"))
		spec.Streams = append(spec.Streams, Stream{
			Project: "dbt", Reservation: "etl", Every: history.Hour, SlotSeconds: 500, Spread: 1,
			Pipeline: Pipeline{Steps: 12, Threads: rapid.IntRange(1, 4).Draw(t, "threads")},
		})
		spec.Service.UnitsKeepSlots = rapid.Bool().Draw(t, "units keep slots")
		spec.Service.DispatchSeconds = rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "dispatch")
		spec.Service.ScaleUpSeconds = rapid.SampledFrom([]float64{0, 0.5}).Draw(t, "scale-up")
		slots, target := 50*rapid.Int64Range(1, 10).Draw(t, "steps"), rapid.Int64Range(1, 20).Draw(t, "target")
		limited := Simulate(spec.Assigned("adhoc", "etl").Changed("etl", func(s *history.Settings) {
			s.MaxSlots, s.Concurrency = slots, target
		}))
		want := workByID(Simulate(spec.Assigned("dbt", history.OnDemand)))
		if got := workByID(limited); len(got) != len(limited.Set.Jobs) || !maps.Equal(got, want) {
			t.Fatalf("the work of %d jobs differs from that of %d", len(got), len(want))
		}
		used := map[int64]int64{}
		for _, job := range limited.Set.Jobs {
			for k, slotMs := range job.Timeline.SlotMs {
				used[job.FirstSecond+int64(k)] += int64(slotMs)
			}
		}
		if peak := slices.Max(slices.Collect(maps.Values(used))); peak > slots*1000 {
			t.Fatalf("%d slot-ms in one second", peak)
		}
		if most := mostAtOnce(limited.Set.Jobs); most > int(target) {
			t.Fatalf("%d jobs ran at once", most)
		}
	})
}

func mostAtOnce(jobs []*history.Job) (most int) {
	for _, job := range jobs {
		running := 0
		for _, other := range jobs {
			if other.StartedMs <= job.StartedMs && job.StartedMs < other.EndedMs {
				running++
			}
		}
		most = max(most, running)
	}
	return most
}

func TestRunningUnitsMayKeepTheirSlots(t *testing.T) {
	// The first job's units take ten seconds, and the second job arrives after one.
	for keep, want := range map[bool]int64{false: 50, true: 0} {
		spec := Spec{
			Period: history.Period{Start: start, End: start + 1}, Service: Service{UnitsKeepSlots: keep},
			Reservations: []history.Reservation{Fixed("a", history.Settings{Baseline: 100, MaxSlots: 100})},
		}
		s, tick := newScheduler(&spec), int64(start*ticksPerSecond)
		s.applyChanges(start)
		var last *job
		for range 2 {
			last = s.submit(&arrival{reservation: "a", plan: plan{stages: []stage{{1000, 1e6, 200}}}})
			tick = s.step(tick)
		}
		if last.granted != want {
			t.Errorf("with UnitsKeepSlots %t, the second job gets %d slots, want %d", keep, last.granted, want)
		}
	}
}

func TestSettingsApplyFromTheirSecondOn(t *testing.T) {
	const middle = start + history.Hour
	spec := Spec{
		Period:       history.Period{Start: start, End: middle + history.Hour},
		Reservations: []history.Reservation{Fixed("etl", history.Settings{MaxSlots: 50})},
		Streams: []Stream{
			{Project: "p", Reservation: "etl", Every: 600, Burst: 3, SlotSeconds: 20, Parallelism: 5, Stages: 1},
		},
	}
	spec.Reservations[0].Amend(middle, func(s *history.Settings) { s.Fluid, s.Concurrency = true, 1 })
	recorded := Run(spec)
	if before, after := mostAtOnce(recorded.Set.Jobs[:18]), mostAtOnce(recorded.Set.Jobs[18:]); before != 3 || after != 1 {
		t.Errorf("%d jobs ran at once before the target of 1, and %d after it", before, after)
	}
	var billed [2]int64
	for _, minute := range recorded.Billed["etl"] {
		billed[(minute.Start-start)/history.Hour] += minute.SlotSeconds
	}
	if held := int64(6 * 50 * holdSeconds); billed[0] != held || billed[1] == 0 || billed[1] > held/2 {
		t.Errorf("billed %v slot-seconds, want %d and then under half of that", billed, held)
	}
}

func TestOverlappingPeriodsCreateTheSameJobs(t *testing.T) {
	created := func(spec Spec) (ms []int64) {
		for _, job := range Run(spec).Set.Jobs {
			if job.CreatedMs >= (start+history.Hour)*1000 {
				ms = append(ms, job.CreatedMs)
			}
		}
		return ms
	}
	later := busySpec(1)
	later.Period.Start += history.Hour
	if want := created(busySpec(1)); len(want) == 0 || !slices.Equal(created(later), want) {
		t.Error("the second hour's jobs depend on where the period starts")
	}
	if !reflect.DeepEqual(Run(later), Run(later)) {
		t.Error("two runs differ")
	}
}

func TestJobsRunOnDemandWhileTheirReservationDoesNotExist(t *testing.T) {
	spec, life := busySpec(1), history.Period{Start: start + 1800, End: start + 5400}
	etl := &spec.Reservations[0]
	spec.Streams, etl.Created = spec.Streams[:1], life.Start
	etl.Changes = append(etl.Changes, history.Change{At: life.End, Deleted: true})
	set := Run(spec).Set
	for _, job := range set.Jobs {
		reserved := set.Reservations[job.Reservation] == "etl"
		if reserved != life.Contains(job.CreatedMs/1000) || job.EndedMs == 0 {
			t.Errorf("job created at %d: reserved %t, ended at %d", job.CreatedMs, reserved, job.EndedMs)
		}
	}
}
