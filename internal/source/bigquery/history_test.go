package bigquery

import (
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

func TestAnswersEqualTheRecordedHistory(t *testing.T) {
	t.Parallel()
	noon := func(day int64) int64 { return start + day*history.Day + 12*history.Hour }
	unfinished := steadyJob(end-5, end+5)
	unfinished.EndedMs = 0
	recorded := withJobs(randomHistory(1, 120), unfinished)
	eachEngine(t, func(t *testing.T, options fake.Options) {
		live := open(t, configFor(serve(t, recorded, options)))
		for _, request := range []history.Request{
			everything,
			{Window: history.NewWindow(history.Period{Start: start + history.Day, End: end - history.Day}), Reservations: []string{"etl"}},
			{Window: wholeWindow, Reservations: []string{"bi", "none-such"}, Chosen: []string{"example.com:gamma"}},
			{
				Window: history.NewWindow(history.Period{Start: noon(0) + 1, End: noon(3) - 2},
					history.Period{Start: noon(1) - 3, End: noon(1) + 2}, history.Period{Start: start + 2*history.Day, End: start + 3*history.Day}),
				Reservations: everything.Reservations,
			},
		} {
			if got := expectSame(t, recorded, live, request, history.Sampling{}); len(got.Jobs) < 10 {
				t.Errorf("%+v selects only %d jobs", request, len(got.Jobs))
			}
		}
	})
}

func TestBigQuerySamplesAsEverySourceDoes(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(2, 120)
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		live := open(t, configFor(service))
		live.wholeDay = history.Budget{}
		request := history.Request{Window: wholeWindow, Reservations: []string{"etl", history.OnDemand}, Chosen: []string{"beta"}}
		var kept, sent []int
		for _, sampling := range []history.Sampling{{}, {HeavyClass: 17, OneIn: 4}} {
			kept = append(kept, len(expectSame(t, recorded, live, request, sampling).Jobs))
			queries := service.Queries()
			sent = append(sent, queries[len(queries)-1].ResultBytes)
		}
		if kept[1] == 0 || 3*kept[1] > 2*kept[0] || 3*sent[1] > 2*sent[0] {
			t.Errorf("without and with sampling, %d jobs were kept and %d bytes sent", kept, sent)
		}
	})
}

// The benchmark's largest history rests on this.
func TestTheFakeRepeatsADay(t *testing.T) {
	t.Parallel()
	once, thrice := withJobs(randomHistory(1, 0), steadyJob(start+10, start+20)), randomHistory(1, 0)
	for day := range int64(3) {
		withJobs(thrice, steadyJob(start+day*history.Day+10, start+day*history.Day+20))
	}
	once.Capacity.JobSpan = history.Period{Start: start + 10, End: start + 20}
	expectSame(t, thrice, open(t, configFor(serve(t, once, fake.Options{Prepared: true, Repeats: 2}))), everything, history.Sampling{})
}

func TestALongJobIsFoundAndJoined(t *testing.T) {
	t.Parallel()
	long := steadyJob(start+history.Day-2*chunkSeconds, start+history.Day+50)
	long.Timeline.SlotMs[1000] = 0
	recorded := withJobs(randomHistory(3, 0), long, steadyJob(start-history.Day, start-history.Day+5))
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		request := history.Request{Window: history.NewWindow(history.Period{Start: start + history.Day, End: end}), Reservations: []string{"etl"}}
		if got := expectSame(t, recorded, open(t, configFor(service)), request, history.Sampling{}); len(got.Jobs) != 1 {
			t.Errorf("%d jobs were found, want the long one", len(got.Jobs))
		}
		for _, query := range service.Queries() {
			if query.Name == "totals" && query.Days[0] != dayOf(start) {
				t.Errorf("the timeline was read for days %d, want them to begin with the long job's", query.Days)
			}
		}
	})
}

func TestTheLookBackReachesAContinuousQuery(t *testing.T) {
	t.Parallel()
	recorded := withJobs(randomHistory(3, 10), steadyJob(start-20*history.Day, start+10))
	service := serve(t, recorded, fake.Options{Prepared: true})
	expectSame(t, recorded, open(t, configFor(service)), everything, history.Sampling{})
}

// The SQL restates history.Facts, so every combination of the facts must agree with it.
func TestSQLCountsAndPricesJobsAsFactsDo(t *testing.T) {
	t.Parallel()
	want := randomHistory(4, 0)
	want.Capacity.Reservations[0].Assignments = []history.Assignment{{Assignee: "projects/alpha", JobType: "ML_EXTERNAL"}}
	served := *want
	var kinds []history.Facts
	for _, bytes := range [][2]int64{{history.Unknown, history.Unknown}, {0, 0}, {0, 1}, {history.Unknown, 20*history.MiB + 1}, {30 * history.MiB, 5}} {
		for _, reason := range []string{"", "stopped", "invalidQuery"} {
			kinds = append(kinds, history.Facts{JobType: "QUERY", StatementType: "SELECT", ErrorReason: reason, BytesBilled: bytes[0], BytesProcessed: bytes[1]})
		}
	}
	kinds = append(kinds, history.Facts{JobType: "QUERY", StatementType: "SCRIPT"}, history.Facts{JobType: "QUERY", CacheHit: true},
		history.Facts{JobType: "QUERY", Own: true}, history.Facts{JobType: "QUERY"}, history.Facts{JobType: "LOAD", BytesProcessed: 99},
		history.Facts{}, history.Facts{JobType: "QUERY", StatementType: "CREATE_MODEL", BytesBilled: history.MiB})

	var jobs []fake.Job
	for place, id := range []string{"", "admin-2:US.etl", "admin:US.bi", "admin:US.etl", "default-pipeline"} {
		for _, facts := range kinds {
			job := steadyJob(start+int64(len(jobs)), start+int64(len(jobs))+1)
			jobs = append(jobs, fake.Job{Times: job, ID: map[bool]string{true: history.OwnJobPrefix}[facts.Own] + "a", Project: "alpha", ReservationID: id, Facts: facts})
			if facts.FreePipeline, facts.Reserved = id == "default-pipeline", id != ""; facts.Counts() {
				job.Reservation, job.OnDemandBytes, job.TrainsModel = uint32(place), facts.OnDemandBytes(), facts.TrainsModel()
				job.External = facts.TrainsModel() && id == "admin:US.bi"
				want.Set.Jobs = append(want.Set.Jobs, job)
			}
		}
	}
	live := open(t, configFor(serve(t, &served, fake.Options{ExtraJobs: jobs})))
	expectSame(t, want, live, history.Request{Window: wholeWindow, Chosen: []string{"alpha"}}, history.Sampling{})
}

func TestHistoryProjectsReadOnlyTheirOwnViews(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(5, 40)
	visible := *recorded
	visible.Set.Jobs = slices.DeleteFunc(slices.Clone(recorded.Set.Jobs), func(job history.Job) bool { return job.Project == 1 })
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		config := configFor(service)
		config.HistoryProjects, config.QueryProject = []string{"example.com:gamma", "alpha", "alpha"}, "runner"
		live := open(t, config)
		expectSame(t, &visible, live, everything, history.Sampling{})
		for _, query := range service.Queries() {
			if strings.Contains(query.Job.Configuration.Query.Query, "ORGANIZATION") || query.Job.JobReference.ProjectId != "runner" {
				t.Errorf("the %s query reads the organization or runs in %s", query.Name, query.Job.JobReference.ProjectId)
			}
		}
		_, err := live.Totals(t.Context(), history.Request{Window: wholeWindow, Chosen: []string{"beta"}})
		expectFailure(t, err, "beta", "Add it to history_projects")
	})
}

func TestTransferForTotalsDoesNotGrowWithJobs(t *testing.T) {
	t.Parallel()
	var sent []int
	for _, copies := range []int{1, 50} {
		recorded := randomHistory(6, 0)
		for i := range int64(10 * copies) {
			job := steadyJob(start+i%10*history.Hour, start+i%10*history.Hour+3)
			job.Timeline.SlotMs[1] = 100_000 / uint32(copies)
			withJobs(recorded, job)
		}
		service := serve(t, recorded, fake.Options{})
		if _, err := open(t, configFor(service)).Totals(t.Context(), everything); err != nil {
			t.Fatal(err)
		}
		sent = append(sent, 0)
		for _, query := range service.Queries() {
			sent[len(sent)-1] += query.ResultBytes
		}
	}
	if sent[1] > sent[0]*11/10 { // the sums have more digits
		t.Errorf("%d bytes were sent for 10 jobs, and %d for 500", sent[0], sent[1])
	}
}

func TestQueriesAreLabelledBoundedAndDiscreet(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(7, 20)
	service := serve(t, recorded, fake.Options{Prepared: true})
	const hostile = "x'); DROP TABLE t; --"
	request := history.Request{Window: wholeWindow, Reservations: []string{"etl", hostile}, Chosen: []string{hostile}}
	expectSame(t, recorded, open(t, configFor(service)), request, history.Sampling{})
	for i, query := range service.Queries() {
		job := query.Job.Configuration
		if !strings.HasPrefix(query.Job.JobReference.JobId, history.OwnJobPrefix) || job.Labels["tool"] != "slotestimate" || job.JobTimeoutMs == 0 {
			t.Errorf("the %s query has id %s, labels %v and timeout %d", query.Name, query.Job.JobReference.JobId, job.Labels, job.JobTimeoutMs)
		}
		if want := DefaultMaximumBytesBilled - int64(i)*fake.BytesBilled; job.Query.MaximumBytesBilled != want {
			t.Errorf("the %s query may bill %d bytes, want %d", query.Name, job.Query.MaximumBytesBilled, want)
		}
		for _, word := range []string{hostile, "user_email", "principal_subject"} {
			if strings.Contains(job.Query.Query, word) {
				t.Errorf("the %s query's text holds %q", query.Name, word)
			}
		}
	}
}

func TestAHugeReadIsSplit(t *testing.T) {
	t.Parallel()
	shares := []float64{0.4, 0.5, 0.2, 3, 0, 0.1}
	r := reading[*outline]{share: func(day int64) float64 { return shares[day] }}
	got, want := r.batches([]int64{0, 1, 2, 3, 4, 5}), [][]int64{{0, 1}, {2}, {3}, {4, 5}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the batches are %d, want %d", got, want)
	}
}
