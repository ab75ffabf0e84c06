package bigquery

import (
	"os"
	"path/filepath"
	"slices"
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
}

func newCachedPlans(t *testing.T, recorded *history.Recorded, options fake.Options) *cachedPlans {
	t.Helper()
	p := &cachedPlans{t: t, dir: t.TempDir(), recorded: recorded, service: serve(t, recorded, options)}
	p.config = configFor(p.service)
	p.config.Cache = cache.Open(p.dir)
	return p
}

// plan checks a new plan's answers, and returns the days that each of its queries read, counted from start.
func (p *cachedPlans) plan(request history.Request) map[string][]int64 {
	p.t.Helper()
	before, read := len(p.service.Queries()), map[string][]int64{}
	expectSame(p.t, p.recorded, open(p.t, p.config), request, history.Sampling{})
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
	today := history.Request{Window: history.NewWindow(history.Period{Start: start, End: end - history.Day}), Reservations: everything.Reservations}
	p.plan(today)
	p.expectPlanToRead(today, nothing)
	p.expectPlanToRead(history.Request{Window: history.NewWindow(history.Period{Start: start + history.Day, End: end - history.Day}), Reservations: []string{"bi"}}, nothing)

	p.config.Now = time.Unix(now, 0)
	tomorrow := history.Request{Window: history.NewWindow(history.Period{Start: start + history.Day, End: end}), Reservations: everything.Reservations}
	p.expectPlanToRead(tomorrow, map[string][]int64{"options": {3}, "changes": {3}, "outline": {3}, "totals": {3}, "jobs": {3}})
}

func TestOnlyTheMissingDaysAreRead(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(31, 0)
	for day := range int64(4) {
		withJobs(recorded, steadyJob(start+day*history.Day+50, start+day*history.Day+55))
	}
	p := newCachedPlans(t, recorded, fake.Options{})
	p.plan(history.Request{Window: history.NewWindow(wholeWindow.Period, periodOf(dayOf(start)), periodOf(dayOf(start)+2)), Reservations: []string{"etl"}})
	p.expectPlanToRead(everything, map[string][]int64{"totals": {0, 2}, "jobs": {0, 2}})
}

func TestADayWithARunningJobIsNotSettled(t *testing.T) {
	t.Parallel()
	running := steadyJob(end-5, end+5)
	running.EndedMs = 0
	eachEngine(t, func(t *testing.T, options fake.Options) {
		p := newCachedPlans(t, withJobs(randomHistory(32, 30), running), options)
		p.plan(everything)
		p.expectPlanToRead(everything, map[string][]int64{"outline": {3}, "totals": {3}, "jobs": {3}})

		p.config.Now = time.Unix(now+abandonedSeconds, 0) // a job that has been silent for so long is not running
		p.plan(everything)
		p.expectPlanToRead(everything, nothing)
	})
}

func TestADayThatJustEndedIsNotSettled(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(33, 30), fake.Options{Prepared: true})
	p.config.Now = time.Unix(end+settleSeconds-1, 0)
	p.plan(everything)
	p.expectPlanToRead(everything, map[string][]int64{"changes": {3}, "outline": {3}, "totals": {3}, "jobs": {3}})
}

func TestWhatChangesTheAnswerChangesTheKey(t *testing.T) {
	t.Parallel()
	p := newCachedPlans(t, randomHistory(34, 60), fake.Options{Prepared: true})
	p.plan(everything)
	for name, change := range map[string]func(*Config){
		"history_projects": func(c *Config) { c.HistoryProjects = p.recorded.Set.Projects },
		"query_project":    func(c *Config) { c.QueryProject = "runner" },
		"location":         func(c *Config) { c.Location = "EU" },
		"endpoint":         func(c *Config) { c.BigQueryEndpoint = p.service.URL + "/bigquery/v2" },
	} {
		config, before := p.config, len(p.service.Queries())
		change(&config)
		if _, err := open(t, config).Totals(t.Context(), history.Request{Window: wholeWindow}); err != nil {
			t.Fatal(err)
		}
		if got := namesOf(p.service.Queries()[before:]); !slices.Equal(got, []string{"outline", "totals"}) {
			t.Errorf("after a change of %s, the queries were %q", name, got)
		}
	}
	p.plan(history.Request{Window: wholeWindow, Chosen: []string{"alpha"}})
	p.plan(history.Request{Window: wholeWindow, Chosen: []string{"beta"}})
	noon := int64(start + 36*history.Hour)
	p.expectPlanToRead(history.Request{Window: history.NewWindow(wholeWindow.Period, history.Period{Start: noon - 3, End: noon}), Reservations: []string{"etl"}},
		map[string][]int64{"totals": {1}})

	for _, sampling := range []history.Sampling{{HeavyClass: 20, OneIn: 4}, {HeavyClass: 20, OneIn: 2}, {HeavyClass: 10, OneIn: 2}} {
		for _, reservation := range []string{"bi", "etl"} {
			live := open(t, p.config)
			live.wholeDay = history.Budget{}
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
	if queries, lists := len(p.service.Queries()), p.service.Calls(fake.ListReservations); queries > 5*plans || lists != plans {
		t.Errorf("%d plans ran %d queries and listed the reservations %d times", plans, queries, lists)
	}
	p.expectPlanToRead(everything, nothing)
}
