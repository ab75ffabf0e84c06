package bigquery

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// The test histories have jobs on four days, and are read at noon on the fifth.
const (
	start = 20_600 * history.Day
	end   = start + 4*history.Day
	now   = end + 12*history.Hour
)

var (
	wholeWindow = history.NewWindow(history.Period{Start: start, End: end})
	everything  = history.Request{Window: wholeWindow, Reservations: []string{history.OnDemand, "bi", "etl"}}
	inDetail    = history.Request{Window: wholeWindow, Reservations: everything.Reservations, Details: allDetails}
)

// randomHistory has jobs of every shape, many of them around a midnight or a noon.
func randomHistory(seed uint64, jobs int) *history.Recorded {
	etl := synthetic.Fixed("etl", history.Settings{Baseline: 100, MaxSlots: 300})
	etl.Assignments = []history.Assignment{
		{Assignee: "projects/alpha", JobType: "QUERY"},
		{Assignee: "projects/beta", JobType: "QUERY"},
	}
	bi := synthetic.Fixed("bi", history.Settings{MaxSlots: 200, IgnoreIdle: true})
	r := &history.Recorded{
		Capacity: history.Inventory{
			Project: "admin", Location: "US", CommitmentsKnown: true, Reservations: []history.Reservation{bi, etl},
			Commitments:      []history.Commitment{synthetic.Annual("annual", 100, start-50*history.Day)},
			Unreserved:       []history.Assignment{{Assignee: "projects/example.com:gamma", JobType: "QUERY"}},
			AssignmentsKnown: true,
		},
		Set: history.JobSet{
			Projects:     []string{"alpha", "beta", "example.com:gamma"},
			Reservations: []string{history.OnDemand, history.Elsewhere, "bi", "etl"},
			Tags: history.Tags{
				Queries: []string{"", "9f2c", "0a1b", "77ee"},
				Labels: []history.Labels{
					"", history.LabelsOf(map[string]string{"team": "data", "model": "orders"}),
					history.LabelsOf(map[string]string{"team": hostile}), history.LabelsOf(map[string]string{"team": ""}),
					history.LabelsOf(map[string]string{hostile: "größe"}),
				},
				Users: []string{"", "ann@example.com", "bob@example.com", "dbt@alpha.iam.gserviceaccount.com"},
				Known: allDetails,
			},
		},
		Folders: map[string][]string{"alpha": {"9007199254740993", "12"}, "beta": {"12"}, "example.com:gamma": {}},
		Billed:  map[string][]history.BilledMinute{},
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for range jobs {
		r.Set.Jobs = append(r.Set.Jobs, new(randomJob(random)))
	}
	tagJobs(r.Set.Jobs, rand.New(rand.NewPCG(seed, 2)))
	r.Set.Sort()
	for second := int64(start); second < end; second += 3 * history.Hour {
		for _, minute := range []int64{second, second + 3*history.Hour - history.Minute} {
			billed := history.BilledMinute{Start: minute, SlotSeconds: random.Int64N(4) * 1000, Exact: random.IntN(5) > 0}
			if billed.Exact && random.IntN(3) == 0 {
				billed.Borrowed, billed.Lent = random.Int64N(500), random.Int64N(500)
			}
			r.Billed["etl"] = append(r.Billed["etl"], billed)
		}
	}
	return r
}

func randomJob(random *rand.Rand) history.Job {
	created := start + random.Int64N(end-start-history.Minute)
	if random.IntN(2) == 0 {
		created = start + random.Int64N(8)*12*history.Hour - random.Int64N(8)
	}
	job := history.Job{
		CreatedMs: created*1000 + random.Int64N(1000), Project: random.Uint32N(3), Reservation: random.Uint32N(4),
		OnDemandBytes: (10 + random.Int64N(1000)) * history.MiB, TrainsModel: random.IntN(10) == 0,
		Submitter: random.Uint32N(4),
	}
	job.StartedMs = job.CreatedMs + random.Int64N(3000)
	job.FirstSecond = job.StartedMs / 1000
	for i := range random.IntN(8) {
		job.Timeline.SlotMs = append(job.Timeline.SlotMs, random.Uint32N(2)*random.Uint32N(1<<random.IntN(22)))
		job.Timeline.SetRunnable(i, random.Uint32N(2)*random.Uint32N(500))
	}
	job.EndedMs = max(job.StartedMs, job.Span().End*1000) + random.Int64N(4000)
	if kind := random.IntN(10); kind == 0 {
		job.OnDemandBytes = history.Unknown
	} else if kind == 1 && !job.TrainsModel && job.Reservation > 0 {
		job.External, job.OnDemandBytes = true, 0
	}
	if job.Submitter != 0 && random.IntN(4) == 0 {
		job.Parent = uint32(created/history.Hour)*4 + job.Submitter
	}
	job.Trim()
	return job
}

// hostile is text that breaks whatever does not keep it as text.
const hostile = `x,1,"'); DROP TABLE t; --`

func tagJobs(jobs []*history.Job, random *rand.Rand) {
	for _, job := range jobs {
		job.Query, job.Labels, job.User = random.Uint32N(4), random.Uint32N(5), job.Submitter
		if job.External || job.TrainsModel {
			continue
		}
		job.MaterializedView = random.IntN(10) == 0
		if job.Reservation > 0 && random.IntN(4) == 0 {
			job.Type, job.OnDemandBytes = history.JobType(1+random.IntN(4)), 0
		}
	}
}

// steadyJob uses one slot of etl from one second to another.
func steadyJob(from, to int64) history.Job {
	return history.Job{
		CreatedMs:   from * 1000,
		StartedMs:   from * 1000,
		EndedMs:     to * 1000,
		FirstSecond: from,
		Reservation: 3,
		Timeline: history.Timeline{
			SlotMs: slices.Repeat([]uint32{1000}, int(to-from)),
		},
		OnDemandBytes: history.MinimumBytesBilled,
	}
}

// keepLowerBounds leaves of a bill what period_autoscale_slot_seconds says. The fake's is half of the levels.
func keepLowerBounds(r *history.Recorded) {
	for i, minute := range r.Billed["etl"] {
		if minute.Exact {
			r.Billed["etl"][i] = history.BilledMinute{Start: minute.Start, SlotSeconds: minute.SlotSeconds / 2}
		}
	}
}

func withJobs(r *history.Recorded, jobs ...history.Job) *history.Recorded {
	for _, job := range jobs {
		r.Set.Jobs = append(r.Set.Jobs, &job)
	}
	r.Set.Sort()
	return r
}

func serve(t testing.TB, r *history.Recorded, options fake.Options) *fake.Service {
	t.Helper()
	service, err := fake.Start(r, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Close)
	return service
}

func configFor(service *fake.Service) Config {
	return Config{
		Project:                "admin",
		Location:               "us",
		Now:                    time.Unix(now, 0),
		Timeout:                5 * time.Minute,
		Auth:                   Auth{AccessToken: fake.AccessToken},
		BigQueryEndpoint:       service.BigQueryEndpoint,
		ReservationEndpoint:    service.URL + "/v1/",
		IAMCredentialsEndpoint: service.URL,
	}
}

// open returns a source, as a new plan would have, that pauses only briefly between tries.
func open(t testing.TB, config Config) *source {
	t.Helper()
	opened, err := New(config)
	s, ok := opened.(*source)
	if err != nil || !ok {
		t.Fatal(err)
	}
	s.service.firstPause = time.Millisecond
	return s
}

// namedJob is a job apart from its set.
type namedJob struct {
	Project, Reservation string
	Query, User          string
	Labels               history.Labels
	Job                  history.Job
}

// answers is all that a plan reads.
type answers struct {
	Totals *history.Totals
	Jobs   []namedJob
}

func ask(t testing.TB, s history.Source, request history.Request, sampling history.Sampling) (answers, error) {
	t.Helper()
	if _, err := s.Inventory(t.Context(), request.Window.End); err != nil {
		return answers{}, err
	}
	totals, err := s.Totals(t.Context(), request)
	if err != nil {
		return answers{}, err
	}
	set, err := s.Jobs(t.Context(), request, sampling)
	if err != nil {
		return answers{}, err
	}
	got, folders := answers{Totals: totals}, map[string][]string{}
	for _, stream := range totals.Streams { // A source may know the folders of other projects too.
		for project := range stream.Projects {
			if numbers, known := totals.Folders[project]; known {
				folders[project] = numbers
			}
		}
	}
	totals.Folders = folders
	type label struct{ project, number uint32 }
	submitters, parents := map[label]uint32{}, map[label]uint32{}
	for _, job := range history.CopyJobs(set.Jobs) {
		// Labels are opaque, so each source's are numbered anew in the order of the jobs.
		if job.Submitter != 0 {
			job.Submitter = numberOf(submitters, label{job.Project, job.Submitter})
		}
		if job.Parent != 0 {
			job.Parent = numberOf(parents, label{job.Project, job.Parent})
		}
		named := namedJob{Project: set.Projects[job.Project], Reservation: set.Reservations[job.Reservation], Job: *job}
		if request.Details.Queries {
			named.Query = set.QueryOf(job)
		}
		if request.Details.Labels {
			named.Labels = set.LabelsOf(job)
		}
		if request.Details.Users {
			named.User = set.UserOf(job)
		}
		named.Job.Project, named.Job.Reservation, named.Job.Query, named.Job.Labels, named.Job.User = 0, 0, 0, 0, 0
		got.Jobs = append(got.Jobs, named)
	}
	return got, nil
}

// sameSeries is far quicker than comparing each minute by reflection.
var sameSeries = gocmp.Comparer(func(a, b *history.Series) bool { return reflect.DeepEqual(a, b) })

func expectSame(
	t testing.TB, want *history.Recorded, live history.Source, request history.Request, sampling history.Sampling,
) answers {
	t.Helper()
	wanted, wantedErr := ask(t, want, request, sampling)
	got, err := ask(t, live, request, sampling)
	if err := cmp.Or(wantedErr, err); err != nil {
		t.Fatal(err)
	}
	if s, isLive := live.(*source); isLive && s.config.byProject() {
		clear(wanted.Totals.Folders) // A project's own timeline has none.
	}
	if !reflect.DeepEqual(wanted, got) {
		if diff := gocmp.Diff(wanted, got, sameSeries, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("for %+v and %+v (-recorded +live):\n%s", request, sampling, diff)
		}
	}
	return got
}

func expectFailure(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("there was no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error lacks %q: %v", phrase, err)
		}
	}
}

// firstQueries are those of a plan with an empty cache.
var firstQueries = []string{
	"outline", "settings", "changes", "options", "option_changes", "bill", "folders", "jobs", "submitters",
}

// queriesNamed returns the queries of one name.
func queriesNamed(name string, queries []fake.Query) []fake.Query {
	return slices.DeleteFunc(slices.Clone(queries), func(query fake.Query) bool { return query.Name != name })
}

// smallBudget makes a source filter even the test histories.
var smallBudget = history.Budget{Jobs: 16, Seconds: 1000}

func namesOf(queries []fake.Query) (names []string) {
	for _, query := range queries {
		names = append(names, query.Name)
	}
	return names
}

// eachEngine runs a test on the real SQL and on the prepared answers, which keeps those true.
func eachEngine(t *testing.T, test func(*testing.T, fake.Options)) {
	t.Helper()
	for name, prepared := range map[string]bool{"ZetaSQL": false, "prepared": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, fake.Options{Prepared: prepared, Now: time.Unix(now, 0)})
		})
	}
}
