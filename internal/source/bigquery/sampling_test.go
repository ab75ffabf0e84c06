package bigquery

import (
	"math/rand/v2"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

// withPipelines adds runs of eight steps, some of which cross a midnight, and a busy account's independent jobs.
// Each job runs in etl or on demand.
func withPipelines(r *history.Recorded) *history.Recorded {
	random := rand.New(rand.NewPCG(3, 4))
	add := func(submitter uint32, fromMs int64, slotMs uint32) {
		job := steadyJob(fromMs/1000, fromMs/1000+1)
		job.CreatedMs, job.StartedMs, job.EndedMs = fromMs, fromMs, fromMs+1+random.Int64N(1000-fromMs%1000)
		job.Submitter, job.Timeline.SlotMs[0], job.Reservation = submitter, slotMs, 3*random.Uint32N(2)
		r.Set.Jobs = append(r.Set.Jobs, &job)
	}
	for run := range int64(15) {
		for step := range int64(8) {
			add(10, (start+(run+1)*6*history.Hour-4+step)*1000+run, 1<<(run+step%3))
		}
	}
	for range 100 {
		add(11, (start+history.Hour)*1000+random.Int64N(100_000), 1000)
	}
	return withJobs(r)
}

func TestBigQuerySamplesAsEverySourceDoesInOneScan(t *testing.T) {
	t.Parallel()
	recorded := withPipelines(randomHistory(2, 60))
	request := history.Request{
		Window:       wholeWindow,
		Reservations: []string{"etl", history.OnDemand},
		Chosen:       []string{"beta"},
	}
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		live := open(t, configFor(service))
		live.budget = history.Budget{Jobs: 80, Seconds: 10_000}
		totals, err := live.Totals(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		sampling := live.budget.Sample(totals)
		kept := expectSame(t, recorded, live, request, sampling).Jobs
		if scans := len(queriesNamed("jobs", service.Queries())); scans != 1 || len(kept) < 20 || len(kept) > 120 {
			t.Errorf("%d scans kept %d jobs under %+v", scans, len(kept), sampling)
		}
		// One scan also serves each reservation alone, with the finer sampling that it gets, and the whole location.
		for _, names := range [][]string{{"etl"}, {history.OnDemand}, {}, everything.Reservations} {
			other := history.Request{Window: wholeWindow, Reservations: names, Chosen: request.Chosen}
			totals, _ := recorded.Totals(t.Context(), other)
			expectSame(t, recorded, live, other, live.budget.Sample(totals))
		}
		if scans := len(queriesNamed("jobs", service.Queries())); scans != 1 {
			t.Errorf("other requests took %d more scans", scans-1)
		}
		// A sampling that was not foreseen takes a second scan. This one keeps every job, with its run.
		expectSame(t, recorded, live, request, history.Sampling{OneIn: 2})
	})
}

func TestANightlyRunKeepsItsSubmitterAcrossMidnightsAndIdleDays(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(1, 0)
	for _, second := range []int64{start + history.Day - 2, start + history.Day + 1, start + 3*history.Day + 9} {
		for submitter := range uint32(2) { // They tie for the first job of each day.
			job := steadyJob(second, second+1+int64(submitter))
			job.Submitter = 1 + submitter
			withJobs(recorded, job)
		}
	}
	live := open(t, configFor(serve(t, recorded, fake.Options{})))
	for i, job := range expectSame(t, recorded, live, everything, history.Sampling{}).Jobs {
		if job.Job.Submitter != uint32(1+i%2) {
			t.Errorf("job %d has submitter %d", i, job.Job.Submitter)
		}
	}
}

func TestTransferIsBoundedByTheBudget(t *testing.T) {
	t.Parallel()
	var sent []int
	for _, copies := range []int64{5, 50} {
		recorded := randomHistory(6, 0)
		for i := range 10 * copies {
			job := steadyJob(start+i%10*history.Hour, start+i%10*history.Hour+3)
			job.Timeline.SlotMs[1] = uint32(100_000 + i)
			recorded.Set.Jobs = append(recorded.Set.Jobs, &job)
		}
		service := serve(t, withJobs(recorded), fake.Options{})
		live := open(t, configFor(service))
		live.budget = smallBudget
		if _, err := live.Totals(t.Context(), everything); err != nil {
			t.Fatal(err)
		}
		sent = append(sent, queriesNamed("jobs", service.Queries())[0].ResultBytes)
	}
	if sent[1] > 2*sent[0] {
		t.Errorf("%d bytes were sent for 50 jobs, and %d for 500", sent[0], sent[1])
	}
}
