package history

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

const (
	pipelineAccount = iota + 1
	busyAccount
	runSteps = 20
)

// runsAndBusyAccount has a run every two hours, the first of them across a midnight. Their jobs' work varies widely.
// All day, another account submits a job about every second, and among those a script of three statements.
func runsAndBusyAccount(runs int64) *Recorded {
	const midnightMs = 20_000 * Day * 1000
	random := rand.New(rand.NewPCG(1, 2))
	r := &Recorded{Set: JobSet{Projects: []string{"p"}, Reservations: []string{"r"}}}
	add := func(submitter, parent uint32, createdMs int64) (endedMs int64) {
		endedMs = createdMs + 500 + random.Int64N(20_000)
		r.Set.Jobs = append(r.Set.Jobs, &Job{
			CreatedMs: createdMs, EndedMs: endedMs, FirstSecond: createdMs / 1000, Submitter: submitter, Parent: parent,
			Timeline: TimelineOf(Second{SlotMs: 1 + random.Uint32N(1<<random.IntN(21))}),
		})
		return endedMs
	}
	for run := range runs {
		atMs := midnightMs - 100_000 + run*2*Hour*1000
		for range runSteps {
			atMs = add(pipelineAccount, 0, atMs) + random.Int64N(3000)
		}
	}
	for range 10_000 {
		add(busyAccount, 0, midnightMs+random.Int64N(3*Hour*1000))
	}
	for script := range uint32(50) {
		atMs := midnightMs + random.Int64N(3*Hour*1000)
		for range 3 {
			atMs = add(busyAccount, 1+script, atMs) + 100
		}
	}
	r.Set.Sort()
	return r
}

func TestASampleKeepsWholeRunsAndSingleJobsOfABusyAccount(t *testing.T) {
	const runs = 200
	r, sampling := runsAndBusyAccount(runs), Sampling{HeavyClass: 18, OneIn: 4}
	request := Request{Window: NewWindow(Period{0, 1 << 40}), Reservations: []string{"r"}}
	kept, err := r.Jobs(t.Context(), request, sampling)
	if err != nil {
		t.Fatal(err)
	}
	type run struct{ number, weight int64 }
	steps, statements := map[run]int{}, map[run]int{}
	var pipelineJobs, busyJobs int64
	for i := range kept.Jobs {
		switch job := kept.Jobs[i]; {
		case job.Submitter == pipelineAccount:
			steps[run{(job.CreatedMs + Hour*1000) / (2 * Hour * 1000), sampling.Weight(job)}]++
			pipelineJobs += sampling.Weight(job)
		case job.Parent != 0:
			statements[run{int64(job.Parent), sampling.Weight(job)}]++
		case job.RunStartMs != 0:
			t.Fatalf("an independent job is in a run: %+v", job)
		default:
			busyJobs += sampling.Weight(job)
		}
	}
	for want, counts := range map[int]map[run]int{runSteps: steps, 3: statements} {
		for run, count := range counts {
			if count != want {
				t.Errorf("run %+v has %d of its %d jobs", run, count, want)
			}
		}
	}
	// The estimates' standard deviations are about 12% and 2%.
	if len(steps) > runs/2 || len(statements) == 0 || pipelineJobs < runs*runSteps*7/10 ||
		pipelineJobs > runs*runSteps*13/10 || busyJobs < 9400 || busyJobs > 10_600 {
		t.Errorf("%d runs stand for %d jobs, and the busy account's for %d", len(steps), pipelineJobs, busyJobs)
	}
}

func TestARunThatUsesTwoReservationsIsOneRun(t *testing.T) {
	set := &runsAndBusyAccount(1).Set
	set.Reservations = []string{"r", OnDemand}
	for i := range set.Jobs {
		set.Jobs[i].Reservation = uint32(i % 2)
	}
	marked, err := set.WithRuns(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	steps := map[int64]int{}
	for _, job := range marked.Jobs {
		if job.Submitter == pipelineAccount {
			steps[job.RunStartMs]++
		}
	}
	if steps[set.Jobs[0].CreatedMs] != runSteps {
		t.Errorf("the steps are in the runs %v, want all in the first one's", steps)
	}
}

func TestASampleIsTheMarkedJobsThatHaveWeightAndChangesNone(t *testing.T) {
	r, sampling := runsAndBusyAccount(leastShare/runSteps), Sampling{HeavyClass: 18, OneIn: 4}
	before := CopyJobs(r.Set.Jobs)
	marked, err := r.Set.WithRuns(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := slices.DeleteFunc(marked.Jobs, func(job *Job) bool { return sampling.Weight(job) == 0 })
	got, err := r.Jobs(t.Context(), Request{Window: NewWindow(Period{0, 1 << 40}), Reservations: []string{"r"}}, sampling)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.Jobs, want) {
		t.Errorf("the sample's %d jobs are not the %d wanted", len(got.Jobs), len(want))
	}
	if !reflect.DeepEqual(r.Set.Jobs, before) {
		t.Error("the recorded jobs were changed")
	}
}

func TestAScriptIsARunOfItsOwnInABusyPeriodThatIsTooLong(t *testing.T) {
	const firstMs, scriptMs = 1_000_000, 1_000_000 + 20*Hour*1000
	set := &JobSet{}
	for atMs := int64(firstMs); atMs < scriptMs; atMs += 100_000 {
		set.Jobs = append(set.Jobs, &Job{CreatedMs: atMs, EndedMs: atMs + 99_900})
	}
	set.Jobs = append(set.Jobs, &Job{CreatedMs: scriptMs, Parent: 1}, &Job{CreatedMs: scriptMs + Hour*1000, Parent: 1})
	marked, err := set.WithRuns(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, job := range marked.Jobs {
		if want := int64(job.Parent) * scriptMs; job.RunStartMs != want {
			t.Fatalf("the job at %d is in the run from %d, want %d", job.CreatedMs, job.RunStartMs, want)
		}
	}
}

func TestAForeseenSampleIncludesTheRealOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var classes, estimate WorkClasses
		for i := range 30 {
			classes[i].Jobs = random.Int64N(1 << random.IntN(16))
			classes[i].Seconds = classes[i].Jobs * random.Int64N(50)
			// Job times overstate timelines, whose idle ends are cut off.
			estimate[i].Jobs, estimate[i].Seconds = classes[i].Jobs, classes[i].Seconds*(100+random.Int64N(30))/100
		}
		budget := Budget{1 + random.Int64N(50_000), 1 + random.Int64N(1_000_000)}
		actual, foreseen := budget.SampleClasses(&classes), budget.Foresee(&estimate)
		thrice := budget.Times(3)
		if !foreseen.Includes(actual) || !budget.Holds(actual.Kept(&classes)) || !thrice.Holds(foreseen.Kept(&classes)) {
			t.Fatalf("for %+v, the sampling is %+v, and %+v was foreseen", budget, actual, foreseen)
		}
	}
}
