package bigquery

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history/historytest"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

func TestAnswersEqualTheRecordedHistory(t *testing.T) {
	t.Parallel()
	noon := func(day int64) int64 { return start + day*history.Day + 12*history.Hour }
	unfinished := steadyJob(end-5, end+5)
	unfinished.EndedMs = 0
	recorded := withJobs(randomHistory(1, 120), unfinished)
	eachEngine(t, func(t *testing.T, options fake.Options) {
		config := configFor(serve(t, recorded, options))
		whole, filtered := open(t, config), open(t, config)
		filtered.budget = smallBudget
		for _, request := range []history.Request{
			everything, inDetail,
			{
				Window:       history.NewWindow(history.Period{Start: start + history.Day, End: end - history.Day}),
				Reservations: []string{"etl"},
			},
			{Window: wholeWindow, Reservations: []string{"bi", "none-such"}, Chosen: []string{"example.com:gamma"}},
			{Window: wholeWindow, Reservations: []string{"bi"}, Details: history.Details{Labels: true}},
			{
				Window: history.NewWindow(history.Period{Start: noon(0) + 1, End: noon(3) - 2},
					history.Period{Start: noon(1) - 3, End: noon(1) + 2},
					history.Period{Start: start + 2*history.Day, End: start + 3*history.Day}),
				Reservations: everything.Reservations,
			},
		} {
			got := expectSame(t, recorded, whole, request, history.Sampling{})
			if len(got.Jobs) < 10 {
				t.Errorf("%+v selects only %d jobs", request, len(got.Jobs))
			}
			expectSame(t, recorded, filtered, request, smallBudget.Sample(got.Totals))
		}
	})
}

func TestALongJobIsFoundAndJoined(t *testing.T) {
	t.Parallel()
	long := steadyJob(start+history.Day-2*chunkSeconds, start+history.Day+50)
	long.Timeline.SlotMs[1000] = 0
	recorded := withJobs(randomHistory(3, 0), long, steadyJob(start-history.Day, start-history.Day+5))
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		request := history.Request{
			Window:       history.NewWindow(history.Period{Start: start + history.Day, End: end}),
			Reservations: []string{"etl"},
		}
		if got := expectSame(t, recorded, open(t, configFor(service)), request, history.Sampling{}); len(got.Jobs) != 1 {
			t.Errorf("%d jobs were found, want the long one", len(got.Jobs))
		}
		for _, query := range service.Queries() {
			if query.Name == "jobs" && query.Days[0] != dayOf(start) {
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
	for _, bytes := range [][2]int64{
		{history.Unknown, history.Unknown}, {0, 0}, {0, 1}, {history.Unknown, 20*history.MiB + 1}, {30 * history.MiB, 5},
	} {
		for _, reason := range []string{"", "stopped", "invalidQuery"} {
			kinds = append(kinds, history.Facts{
				JobType: "QUERY", StatementType: "SELECT", ErrorReason: reason, BytesBilled: bytes[0], BytesProcessed: bytes[1],
			})
		}
	}
	kinds = append(kinds,
		history.Facts{JobType: "QUERY", StatementType: "SCRIPT"},
		history.Facts{JobType: "QUERY", CacheHit: true},
		history.Facts{JobType: "QUERY", Own: true},
		history.Facts{JobType: "QUERY"},
		history.Facts{JobType: "LOAD", BytesProcessed: 99},
		history.Facts{},
		history.Facts{JobType: "QUERY", StatementType: "CREATE_MATERIALIZED_VIEW"},
		history.Facts{JobType: "QUERY", StatementType: "ALTER_MATERIALIZED_VIEW"},
		history.Facts{JobType: "QUERY", StatementType: "DROP_MATERIALIZED_VIEW"},
		history.Facts{JobType: "QUERY", StatementType: "CREATE_MODEL", BytesBilled: history.MiB},
	)

	var jobs []fake.Job
	for place, reservationID := range []string{"", "admin-2:US.etl", "admin:US.bi", "admin:US.etl", "default-pipeline"} {
		for _, facts := range kinds {
			job := steadyJob(start+int64(len(jobs)), start+int64(len(jobs))+1)
			id := fmt.Sprint("job-", len(jobs))
			if facts.Own {
				id = history.OwnJobPrefix + id
			}
			jobs = append(jobs, fake.Job{Times: job, ID: id, Project: "alpha", ReservationID: reservationID, Facts: facts})
			facts.FreePipeline, facts.Reserved = reservationID == "default-pipeline", reservationID != ""
			if facts.Counts() {
				job.Reservation, job.OnDemandBytes, job.TrainsModel = uint32(place), facts.OnDemandBytes(), facts.TrainsModel()
				job.Type, job.MaterializedView = facts.Type(), facts.DefinesView()
				job.External = facts.TrainsModel() && reservationID == "admin:US.bi"
				want.Set.Jobs = append(want.Set.Jobs, &job)
			}
		}
	}
	live := open(t, configFor(serve(t, &served, fake.Options{ExtraJobs: jobs})))
	expectSame(t, want, live, history.Request{Window: wholeWindow, Chosen: []string{"alpha"}}, history.Sampling{})
}

func TestSQLClassifiesReservationIDsAsEverySourceDoes(t *testing.T) {
	t.Parallel()
	var jobs []fake.Job
	for i, c := range historytest.ReservationIDs {
		jobs = append(jobs, fake.Job{
			Times: steadyJob(start+int64(i), start+int64(i)+1), ID: fmt.Sprint("job-", i), Project: "alpha",
			ReservationID: c.ID, Facts: history.Facts{JobType: "QUERY"},
		})
	}
	live := open(t, configFor(serve(t, randomHistory(4, 0), fake.Options{ExtraJobs: jobs})))
	got, err := ask(t, live, history.Request{Window: wholeWindow, Chosen: []string{"alpha"}}, history.Sampling{})
	if err != nil {
		t.Fatal(err)
	}
	places := map[int]string{}
	for _, job := range got.Jobs {
		places[int(job.Job.CreatedMs/1000-start)] = job.Reservation
	}
	for i, c := range historytest.ReservationIDs {
		if place, counted := places[i]; counted == c.Free || place != c.Reservation {
			t.Errorf("a job of %q is in %q (counted: %t), want %+v", c.ID, place, counted, c)
		}
	}
}

func TestDailyLoadComesFromTheOutline(t *testing.T) {
	t.Parallel()
	recorded := withJobs(randomHistory(12, 60), steadyJob(start-9*history.Day+history.Hour, start-9*history.Day+3605))
	recorded.Capacity.JobSpan = history.Period{Start: start - 9*history.Day + history.Hour, End: end}
	window := history.NewWindow(history.Period{Start: end - 180*history.Day, End: end}, periodOf(dayOf(start)-3))
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		live := open(t, configFor(service))
		for _, request := range []history.Request{
			{Window: window, Reservations: everything.Reservations},
			{Window: window, Reservations: []string{"bi"}, Chosen: []string{"beta"}},
		} {
			want, _ := recorded.DailyLoad(t.Context(), request)
			got, err := live.DailyLoad(t.Context(), request)
			// Of 13 days, the first is not whole and one is excluded.
			if err != nil || len(got) != 11 || got[10].SlotMs == 0 || !slices.Equal(got, want) {
				t.Errorf("the days are %v (%v), want %v", got, err, want)
			}
		}
		if got := namesOf(service.Queries()); !slices.Equal(got, []string{"outline"}) {
			t.Errorf("the queries were %q", got)
		}
	})
}

func TestOptionalColumnsAreOptional(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(13, 20)
	service := serve(t, recorded, fake.Options{MissingColumns: []string{
		"reservation_group_path", "max_slots", "scaling_mode", "target_job_concurrency", "primary_location",
		"per_second_details", "continuous", "period_estimated_runnable_units", "folder_numbers", "scheduling_policy",
	}})
	want := randomHistory(13, 20)
	for _, job := range want.Set.Jobs {
		job.Timeline.Runnable, job.NoRunnable = nil, true
		job.Trim()
	}
	keepLowerBounds(want)
	want.Folders = nil
	live := open(t, configFor(service))
	expectSame(t, want, live, everything, history.Sampling{})
	inventory, _ := live.Inventory(t.Context(), end)
	if *inventory.Reservation("etl").Live != *want.Capacity.Reservations[1].Live {
		t.Errorf("the settings are %+v", inventory.Reservation("etl").Live)
	}

	service = serve(t, recorded, fake.Options{MissingColumns: []string{"period_slot_ms"}})
	_, err := ask(t, open(t, configFor(service)), everything, history.Sampling{})
	expectFailure(t, err, "the jobs query failed", "period_slot_ms")
}

func TestHistoryProjectsReadOnlyTheirOwnViews(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(5, 40)
	visible := *recorded
	visible.Set.Jobs = slices.DeleteFunc(slices.Clone(recorded.Set.Jobs), func(job *history.Job) bool {
		return job.Project == 1
	})
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		config := configFor(service)
		config.HistoryProjects, config.QueryProject = []string{"example.com:gamma", "alpha", "alpha"}, "runner"
		live := open(t, config)
		expectSame(t, &visible, live, everything, history.Sampling{})
		for _, query := range service.Queries() {
			if strings.Contains(query.Job.Configuration.Query.Query, "ORGANIZATION") ||
				query.Job.JobReference.ProjectId != "runner" {
				t.Errorf("the %s query reads the organization or runs in %s", query.Name, query.Job.JobReference.ProjectId)
			}
		}
		_, err := live.Totals(t.Context(), history.Request{Window: wholeWindow, Chosen: []string{"beta"}})
		expectFailure(t, err, "beta", "Add it to history_projects")
	})
}

func TestQueriesAreLabelledAndBounded(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(7, 20)
	service := serve(t, recorded, fake.Options{Prepared: true})
	request := history.Request{Window: wholeWindow, Reservations: []string{"etl", hostile}, Chosen: []string{hostile}}
	expectSame(t, recorded, open(t, configFor(service)), request, history.Sampling{})
	for i, query := range service.Queries() {
		job := query.Job.Configuration
		if !strings.HasPrefix(query.Job.JobReference.JobId, history.OwnJobPrefix) || job.Labels["tool"] != "slotestimate" ||
			job.JobTimeoutMs == 0 {
			t.Errorf("the %s query has id %s, labels %v and timeout %d",
				query.Name, query.Job.JobReference.JobId, job.Labels, job.JobTimeoutMs)
		}
		if want := DefaultMaximumBytesBilled - int64(i)*fake.BytesBilled; job.Query.MaximumBytesBilled != want {
			t.Errorf("the %s query may bill %d bytes, want %d", query.Name, job.Query.MaximumBytesBilled, want)
		}
		if strings.Contains(job.Query.Query, hostile) {
			t.Errorf("the %s query's text holds what the user wrote", query.Name)
		}
	}
}
