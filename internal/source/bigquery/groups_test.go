package bigquery

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

var groupings = []history.GroupBy{
	{Kind: history.ByQuery}, {Kind: history.ByUser}, {Kind: history.ByJobType},
	{Kind: history.ByLabel, Label: "team"}, {Kind: history.ByLabel, Label: hostile},
}

func expectSameGroups(t *testing.T, want, live history.Source, request history.GroupRequest) *history.Groups {
	t.Helper()
	wanted, wantedErr := want.Groups(t.Context(), request)
	got, err := live.Groups(t.Context(), request)
	if err := cmp.Or(wantedErr, err); err != nil {
		t.Fatal(err)
	}
	if diff := gocmp.Diff(wanted.Sums, got.Sums); diff != "" || wanted.Known != got.Known {
		t.Fatalf("for %+v, known is %t (-want +got):\n%s", request, got.Known, diff)
	}
	return got
}

func TestGroupsEqualTheRecordedOnesOnASampledHistory(t *testing.T) {
	t.Parallel()
	const noon = start + history.Day + 12*history.Hour
	recorded := randomHistory(80, 150)
	service := serve(t, recorded, fake.Options{})
	live := open(t, configFor(service))
	live.budget = smallBudget
	cut := history.NewWindow(history.Period{Start: start + history.Day, End: end - 12*history.Hour},
		history.Period{Start: noon - 2, End: noon + 1})
	for _, request := range []history.Request{
		everything, {Window: cut, Reservations: []string{"etl"}, Chosen: []string{"beta"}},
	} {
		for _, by := range groupings {
			got := expectSameGroups(t, recorded, live, history.GroupRequest{Request: request, By: by, Keep: []string{hostile}})
			if len(got.Sums) < 10 || len(got.Examples) > 0 != (by.Kind == history.ByQuery) {
				t.Errorf("by %+v, there are %d sums and the examples %q", by, len(got.Sums), got.Examples)
			}
		}
	}
	for _, query := range service.Queries() {
		if query.Name == "jobs" || strings.Contains(query.Job.Configuration.Query.Query, hostile) {
			t.Errorf("the %s query downloads jobs, or its text holds what the user wrote", query.Name)
		}
	}
	before := history.NewWindow(history.Period{Start: start - 9*history.Day, End: start - 5*history.Day})
	expectSameGroups(t, recorded, live, history.GroupRequest{Request: history.Request{Window: before}, By: groupings[0]})
}

// manyQueries has more of them than are listed, and many that tie by each measure.
func manyQueries() *history.Recorded {
	recorded, random := randomHistory(81, 0), rand.New(rand.NewPCG(8, 1))
	for i := range 600 {
		recorded.Set.Queries = append(recorded.Set.Queries, fmt.Sprintf("%x", i*7919%1000))
	}
	for range 1000 {
		from := start + random.Int64N(end-start-1)
		job := steadyJob(from, from+1)
		job.Project, job.Query = random.Uint32N(3), random.Uint32N(uint32(len(recorded.Set.Queries)))
		job.Timeline.SlotMs[0], job.OnDemandBytes = 1000<<random.IntN(3), history.MinimumBytesBilled<<random.IntN(3)
		recorded.Set.Jobs = append(recorded.Set.Jobs, &job)
	}
	return withJobs(recorded)
}

func TestBigQueryListsTheLargestGroupsAndSumsTheRest(t *testing.T) {
	t.Parallel()
	recorded := manyQueries()
	request := history.GroupRequest{Request: everything, By: groupings[0], Keep: recorded.Set.Queries[:40]}
	got := expectSameGroups(t, recorded, open(t, configFor(serve(t, recorded, fake.Options{}))), request)
	examples, others := map[string]string{}, 0
	for i, job := range recorded.Set.Jobs {
		query, id := recorded.Set.QueryOf(job), fmt.Sprint(recorded.Set.Projects[job.Project], ":job_", i)
		day := history.FloorTo(job.CreatedMs/1000, history.Day)
		key := history.GroupKey{Reservation: "etl", Project: recorded.Set.Projects[job.Project], Value: query, Day: day}
		if _, listed := got.Sums[key]; !listed {
			others++
		} else if query != "" {
			examples[query] = min(id, cmp.Or(examples[query], id))
		}
	}
	if diff := gocmp.Diff(examples, got.Examples); diff != "" || others < 100 {
		t.Errorf("%d jobs are in no listed group, and the examples differ by:\n%s", others, diff)
	}
}

func TestGroupsOfASplitQueryAreStillExact(t *testing.T) {
	t.Parallel()
	recorded := manyQueries()
	service := serve(t, recorded, fake.Options{Limits: fake.Limits{Days: 2}})
	request := history.GroupRequest{Request: everything, By: groupings[0]}
	config := configFor(service)
	live := open(t, config)
	got, err := live.Groups(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	// Which of the smaller values are listed may differ, so the sums are made again from the jobs.
	listed, want := map[string]bool{"": true}, map[history.GroupKey]history.ProjectTotals{}
	for key := range got.Sums {
		listed[key.Value] = true
	}
	for _, job := range recorded.Set.Jobs {
		key := history.GroupKey{
			Reservation: "etl", Project: recorded.Set.Projects[job.Project], Value: recorded.Set.QueryOf(job),
			Day: history.FloorTo(job.CreatedMs/1000, history.Day),
		}
		if !listed[key.Value] {
			key.Value, key.Other = "", true
		}
		want[key] = want[key].Plus(job.TotalsIn(&wholeWindow))
	}
	if diff := gocmp.Diff(want, got.Sums); diff != "" || len(listed) < history.LargestGroups {
		t.Errorf("%d values are listed (-want +got):\n%s", len(listed), diff)
	}
	request.By.Kind = history.ByJobType
	expectSameGroups(t, recorded, live, request)
}

func TestGroupsAreCachedUntilARunningJobMayHaveEnded(t *testing.T) {
	t.Parallel()
	running := steadyJob(end-5, end+5)
	running.EndedMs, running.OnDemandBytes = 0, history.Unknown
	p := newCachedPlans(t, withJobs(randomHistory(82, 20), running), fake.Options{})
	queriesOn := func(day int64, by history.GroupBy) int {
		before := len(p.service.Queries())
		p.config.Now = time.Unix(now+day*history.Day, 0)
		expectSameGroups(t, p.recorded, open(t, p.config), history.GroupRequest{Request: everything, By: by})
		return len(queriesNamed("groups", p.service.Queries()[before:]))
	}
	team, other := groupings[3], groupings[4]
	got := []int{queriesOn(0, team), queriesOn(0, team), queriesOn(0, other)}
	job := p.recorded.Set.Jobs[len(p.recorded.Set.Jobs)-1]
	job.EndedMs, job.OnDemandBytes = (end+25)*1000, history.MinimumBytesBilled
	got = append(got, queriesOn(1, team), queriesOn(2, team))
	if diff := gocmp.Diff([]int{1, 0, 1, 1, 0}, got); diff != "" {
		t.Errorf("the queries of each plan (-want +got):\n%s", diff)
	}
}
