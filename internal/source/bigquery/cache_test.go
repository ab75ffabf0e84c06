package bigquery

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

// cachedPlans runs plans that share a cache.
type cachedPlans struct {
	t        *testing.T
	dir      string
	recorded *history.Recorded
	service  *fake.Service
	config   Config
	budget   history.Budget
	sampling history.Sampling
}

func newCachedPlans(t *testing.T, recorded *history.Recorded, options fake.Options) *cachedPlans {
	t.Helper()
	p := &cachedPlans{t: t, dir: t.TempDir(), recorded: recorded, service: serve(t, recorded, options)}
	p.config, p.budget = configFor(p.service), history.DefaultBudget
	p.config.Cache = cache.Open(p.dir)
	return p
}

// plan checks a new plan's answers, and returns the days that each of its queries read, counted from start.
func (p *cachedPlans) plan(request history.Request) map[string][]int64 {
	p.t.Helper()
	before, read := len(p.service.Queries()), map[string][]int64{}
	live := open(p.t, p.config)
	live.budget = p.budget
	expectSame(p.t, p.recorded, live, request, p.sampling)
	for _, query := range p.service.Queries()[before:] {
		for _, day := range query.Days {
			read[query.Name] = append(read[query.Name], day-dayOf(start))
		}
	}
	return read
}

func (p *cachedPlans) expectPlanToRead(request history.Request, want map[string][]int64) {
	p.t.Helper()
	if diff := cmp.Diff(want, p.plan(request)); diff != "" {
		p.t.Errorf("the days read (-want +got):\n%s", diff)
	}
}

var nothing = map[string][]int64{}

func TestASecondPlanReadsNothingAndTomorrowsOneDay(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(30, 60), fake.Options{})
	p.config.Now = time.Unix(now-history.Day, 0)
	today := history.Request{
		Window:       history.NewWindow(history.Period{Start: start, End: end - history.Day}),
		Reservations: everything.Reservations,
	}
	p.plan(today)
	p.expectPlanToRead(today, nothing)
	noon := history.Period{Start: start + 36*history.Hour - 3, End: start + 36*history.Hour}
	p.expectPlanToRead(history.Request{
		Window: history.NewWindow(today.Window.Period, noon), Reservations: []string{"bi"}, Chosen: []string{"beta"},
	}, nothing)

	p.config.Now = time.Unix(now, 0)
	tomorrow := history.Request{
		Window:       history.NewWindow(history.Period{Start: start + history.Day, End: end}),
		Reservations: everything.Reservations,
	}
	p.expectPlanToRead(tomorrow, map[string][]int64{
		"options": {3}, "option_changes": {3}, "changes": {3}, "settings": {3}, "outline": {3}, "bill": {3}, "jobs": {3},
		"folders": {3}, "submitters": {0, 1, 2, 3},
	})
}

func TestOnlyTheMissingDaysAreRead(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(31, 0)
	for day := range int64(4) {
		withJobs(recorded, steadyJob(start+day*history.Day+50, start+day*history.Day+55))
	}
	p := newCachedPlans(t, recorded, fake.Options{})
	p.plan(history.Request{
		Window:       history.NewWindow(wholeWindow.Period, periodOf(dayOf(start)), periodOf(dayOf(start)+2)),
		Reservations: []string{"etl"},
	})
	p.expectPlanToRead(everything, map[string][]int64{"bill": {0, 2}, "jobs": {0, 2}, "submitters": {0, 1, 2, 3}})
}

func TestOnlyTheJobsThatStillRunAreReadAgain(t *testing.T) {
	t.Parallel()
	eachEngine(t, func(t *testing.T, options fake.Options) {
		for _, budget := range []history.Budget{history.DefaultBudget, smallBudget} {
			continuous := steadyJob(end-5, end+5)
			continuous.EndedMs, continuous.Continuous, continuous.Submitter = 0, true, 2
			continuous.Query, continuous.Labels, continuous.User = 3, 1, 2
			p := newCachedPlans(t, withJobs(randomHistory(32, 30), continuous), options)
			p.budget, p.sampling = budget, history.Sampling{HeavyClass: 64, OneIn: 1 << 30}
			if budget != smallBudget {
				p.sampling = history.Sampling{}
			}
			jobQueriesOn := func(day int64) []fake.Query {
				before := len(p.service.Queries())
				p.config.Now = time.Unix(now+day*history.Day, 0)
				p.plan(inDetail)
				p.expectPlanToRead(everything, nothing)
				return queriesNamed("jobs", p.service.Queries()[before:])
			}
			jobQueriesOn(0)
			job := p.recorded.Set.Jobs[len(p.recorded.Set.Jobs)-1]
			for day, endedMs := range []int64{0, (end + 25) * 1000} {
				job.Timeline.SlotMs, job.EndedMs = append(job.Timeline.SlotMs, slices.Repeat([]uint32{7}, 10)...), endedMs
				rereads := slices.DeleteFunc(jobQueriesOn(int64(day+1)), func(query fake.Query) bool {
					return strings.Contains(query.Job.Configuration.Query.Query, "project_id IN (@project_0)") &&
						query.ResultBytes < 700
				})
				if len(rereads) > 0 {
					t.Errorf("more than the running job was read, of days %d", rereads[0].Days)
				}
			}
			if queries := jobQueriesOn(3); len(queries) > 0 {
				t.Error("a job that had ended was read again")
			}
		}
	})
}

func TestARefusedOptionsQueryRunsOnceADay(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(38, 10), fake.Options{Prepared: true})
	p.service.Inject(fake.Fault{On: fake.RunJob, Query: "options", Refusal: accessDenied})
	p.plan(everything)
	p.expectPlanToRead(everything, nothing)
	if codes := codesOf(inventoryOf(t, p.config).Findings); !slices.Equal(codes, []string{"project_options_unreadable"}) {
		t.Errorf("from the cache, the findings are %q", codes)
	}
	p.service.Inject()
	p.config.Now = time.Unix(now+history.Day, 0)
	if findings := inventoryOf(t, p.config).Findings; len(findings) > 0 {
		t.Errorf("a day after the role was granted, the findings are %v", findings)
	}
}

// Renaming every account must change no byte of the cache, so none can depend on an address.
func TestNothingOfAnAddressReachesTheCacheUnasked(t *testing.T) {
	t.Parallel()
	cached := func(rename uint32) (lines []string) {
		recorded := randomHistory(39, 40)
		for i := range recorded.Set.Jobs {
			recorded.Set.Jobs[i].Submitter += rename
			recorded.Set.Jobs[i].User = 0 // The fake then makes an address of the number.
		}
		p := newCachedPlans(t, recorded, fake.Options{})
		request := everything
		request.Details = history.Details{Queries: true, Labels: true}
		p.plan(request)
		paths, _ := filepath.Glob(filepath.Join(p.dir, "*.slotestimate"))
		for _, path := range paths {
			var key cache.Key
			if _, err := hex.Decode(key[:], []byte(filepath.Base(path)[:2*len(key)])); err != nil {
				t.Fatal(err)
			}
			for _, rows := range loadEntry(p.config.Cache, key) {
				lines = append(lines, rows.Lines...)
			}
		}
		// BigQuery may order a row's records as it likes.
		return asSet(strings.Split(strings.Join(lines, ","), ","))
	}
	first := cached(1)
	if diff := cmp.Diff(first, cached(1000)); diff != "" || len(first) < 100 {
		t.Errorf("of %d values, these differ:\n%s", len(first), diff)
	}
}

func TestADayThatJustEndedIsNotSettled(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(33, 30), fake.Options{Prepared: true})
	p.config.Now = time.Unix(end+history.SettleSeconds-1, 0)
	p.plan(everything)
	p.expectPlanToRead(everything, map[string][]int64{
		"changes": {3}, "settings": {3}, "outline": {3}, "bill": {3}, "folders": {3}, "jobs": {3},
		"submitters": {0, 1, 2, 3},
	})
}

func TestWhatChangesTheAnswerChangesTheKey(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(34, 60), fake.Options{Prepared: true})
	p.plan(everything)
	for name, change := range map[string]func(*Config){
		"history_projects": func(c *Config) { c.HistoryProjects = p.recorded.Set.Projects },
		"query_project":    func(c *Config) { c.QueryProject = "runner" },
		"location":         func(c *Config) { c.Location = "EU" },
		"caller":           func(c *Config) { c.Auth.ImpersonateServiceAccount = "sizer@example.com" },
		"endpoint":         func(c *Config) { c.BigQueryEndpoint = p.service.URL + "/bigquery/v2" },
	} {
		config, before := p.config, len(p.service.Queries())
		change(&config)
		if _, err := open(t, config).Totals(t.Context(), history.Request{Window: wholeWindow}); err != nil {
			t.Fatal(err)
		}
		if got := namesOf(p.service.Queries()[before:]); !slices.Contains(got, "outline") {
			t.Errorf("after a change of %s, the queries were %q", name, got)
		}
	}
	p.config.Auth.AccessToken = fake.RenewedToken
	p.expectPlanToRead(everything, nothing)

	for _, sampling := range []history.Sampling{
		{HeavyClass: 20, OneIn: 4}, {HeavyClass: 20, OneIn: 2}, {HeavyClass: 10, OneIn: 2},
	} {
		for _, reservation := range []string{"bi", "etl"} {
			live := open(t, p.config)
			live.budget = smallBudget
			expectSame(t, p.recorded, live, history.Request{Window: wholeWindow, Reservations: []string{reservation}}, sampling)
		}
	}
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"truncated": func(content []byte) []byte { return content[:len(content)-7] },
		"emptied":   func([]byte) []byte { return nil },
		"altered":   func(content []byte) []byte { content[len(content)-2] ^= 1; return content },
	} {
		p := newCachedPlans(t, randomHistory(35, 30), fake.Options{Prepared: true})
		first := p.plan(everything)
		paths, _ := filepath.Glob(filepath.Join(p.dir, "*"))
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
				t.Fatalf("%s is not private: %v", path, err)
			}
			content, _ := os.ReadFile(path)
			if err := os.WriteFile(path, damage(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		t.Log(name)
		p.expectPlanToRead(everything, first)
		p.expectPlanToRead(everything, nothing)
	}
}

func TestACacheThatCannotBeWrittenCostsOnlyTime(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(36, 30), fake.Options{Prepared: true})
	file := filepath.Join(p.dir, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p.config.Cache = cache.Open(filepath.Join(file, "below"))
	p.expectPlanToRead(everything, p.plan(everything))
}

func TestConcurrentReadsShareOneFetchAndConcurrentPlansOneCache(t *testing.T) {
	t.Parallel()
	const plans = 3
	p := newCachedPlans(t, randomHistory(37, 60), fake.Options{Prepared: true})
	var readers sync.WaitGroup
	for range plans {
		live := open(t, p.config)
		for range 4 {
			readers.Go(func() { expectSame(t, p.recorded, live, everything, history.Sampling{}) })
		}
	}
	readers.Wait()
	queries, lists := len(p.service.Queries()), p.service.Calls(fake.ListReservations)
	if queries > len(firstQueries)*plans || lists != plans {
		t.Errorf("%d plans ran %d queries and listed the reservations %d times", plans, queries, lists)
	}
	p.expectPlanToRead(everything, nothing)
}
