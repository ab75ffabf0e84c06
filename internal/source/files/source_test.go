package files

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

func organization(jobsPerDay float64) *history.Recorded {
	return synthetic.Run(synthetic.Spec{
		Seed:   7,
		Period: history.Period{Start: start, End: start + history.Day},
		Reservations: []history.Reservation{
			synthetic.Fixed("etl", history.Settings{Baseline: 100, MaxSlots: 100 + 50*int64(jobsPerDay/500)}),
		},
		Streams: []synthetic.Stream{
			{
				Project:     "etl",
				Projects:    3,
				Reservation: "etl",
				JobsPerDay:  jobsPerDay * 0.8,
				Burst:       4,
				SlotSeconds: 200,
				Spread:      1,
			},
			{Project: "models", Reservation: "etl", JobsPerDay: 5, SlotSeconds: 70_000, External: true},
			{Project: "adhoc", JobsPerDay: jobsPerDay * 0.2, SlotSeconds: 100, Spread: 1},
		},
	})
}

var smallOrganization = sync.OnceValue(func() *history.Recorded { return organization(1000) })

func export(t testing.TB, how synthetic.Export, recorded *history.Recorded) Config {
	t.Helper()
	dir := t.TempDir()
	if err := how.Write(dir, recorded); err != nil {
		t.Fatal(err)
	}
	return Config{Paths: []string{dir}}
}

// shuffle reorders the rows of a CSV export's timeline.
func shuffle(t testing.TB, config Config) Config {
	t.Helper()
	path := filepath.Join(config.Paths[0], "jobs_timeline.csv")
	lines := slices.Collect(strings.Lines(string(must(os.ReadFile(path)))))
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(lines)-1, func(i, k int) { lines[i+1], lines[k+1] = lines[k+1], lines[i+1] })
	if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return config
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// named spells out each job's names and numbers its labels in order, since both may differ between sources.
func named(set *history.JobSet) (jobs []string) {
	submitters, parents := map[uint32]uint32{0: 0}, map[uint32]uint32{0: 0}
	renumber := func(labels map[uint32]uint32, label *uint32) {
		if _, known := labels[*label]; !known {
			labels[*label] = uint32(len(labels))
		}
		*label = labels[*label]
	}
	for _, job := range history.CopyJobs(set.Jobs) {
		renumber(submitters, &job.Submitter)
		renumber(parents, &job.Parent)
		project, reservation := set.Projects[job.Project], set.Reservations[job.Reservation]
		job.Project, job.Reservation, job.Query, job.Labels, job.User = 0, 0, 0, 0, 0
		jobs = append(jobs, fmt.Sprint(project, reservation, *job))
	}
	return jobs
}

func wantSameAnswers(t *testing.T, got history.Source, want *history.Recorded) {
	t.Helper()
	ctx := t.Context()
	inventory, err := got.Inventory(ctx, 0)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "span", inventory.JobSpan, want.Capacity.JobSpan)
	wantEqual(t, "settings", inventory.Reservations[0].Live, want.Capacity.Reservations[0].Live)
	day := history.Period{Start: start, End: start + history.Day}
	for _, request := range []history.Request{
		{Window: history.NewWindow(day), Reservations: []string{"etl", history.OnDemand}},
		{Window: history.NewWindow(day, history.Period{Start: start + 100, End: start + 9000}),
			Chosen: []string{"etl-2", "adhoc"}},
	} {
		totals := must(want.Totals(ctx, request))
		wantEqual(t, "totals", must(got.Totals(ctx, request)), totals)
		for _, budget := range []history.Budget{history.DefaultBudget, {Jobs: 100, Seconds: 1e6}} {
			sampling := budget.Sample(totals)
			wantEqual(t, "jobs", named(must(got.Jobs(ctx, request, sampling))), named(must(want.Jobs(ctx, request, sampling))))
		}
	}
}

func TestEveryFormatAnswersAsRecorded(t *testing.T) {
	for _, how := range []synthetic.Export{
		{Format: synthetic.CSV}, {Format: synthetic.TSV, ByTime: true, Gzip: true},
		{Format: synthetic.JSONLines, ByTime: true},
		{Format: synthetic.JSONArray, Gzip: true}, {Format: synthetic.Parquet},
		{Format: synthetic.Parquet, ByTime: true, Gzip: true},
	} {
		t.Run(fmt.Sprint(how), func(t *testing.T) {
			wantSameAnswers(t, New(export(t, how, smallOrganization())), smallOrganization())
		})
	}
}

func TestCoarseJobsAddUpAsRecorded(t *testing.T) {
	config := export(t, synthetic.Export{JobsOnly: true}, smallOrganization())
	wantSameAnswers(t, New(config), mustLoad(t, config))
}

func TestShuffledRowsAnswerAsRecorded(t *testing.T) {
	wantSameAnswers(t, New(shuffle(t, export(t, synthetic.Export{}, smallOrganization()))), smallOrganization())
}

func TestFingerprint(t *testing.T) {
	config := numbered(timeline().csv()).config(t)
	path := filepath.Join(config.Paths[0], "export-0")
	of := func(config Config) string { return must(New(config).Fingerprint(t.Context())) }
	first := of(config)
	wantEqual(t, "the same files", of(config), first)
	others := []string{of(Config{Paths: config.Paths, Project: "acme"}), of(Config{Paths: config.Paths, Location: "US"})}
	rewrite(t, path, "360001", "360009")
	others = append(others, of(config))
	if slices.Contains(others, first) {
		t.Errorf("%s is among %s", first, others)
	}
}

// rewrite edits a file but keeps its size and time.
func rewrite(t *testing.T, path, from, to string) {
	t.Helper()
	modified := must(os.Stat(path)).ModTime()
	err := os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), from, to, 1)), 0o600)
	if err := errors.Join(err, os.Chtimes(path, modified, modified)); err != nil {
		t.Fatal(err)
	}
}

func TestParsedHistoryIsCached(t *testing.T) {
	config, dir := export(t, synthetic.Export{}, smallOrganization()), t.TempDir()
	config.Cache = cache.Open(dir)
	parsed := mustLoad(t, config)

	fingerprinted := New(config)
	must(fingerprinted.Fingerprint(t.Context()))
	moved := config.Paths[0] + "-moved"
	if err := os.Rename(config.Paths[0], moved); err != nil {
		t.Fatal(err)
	}
	wantSameAnswers(t, fingerprinted, smallOrganization()) // with no file left to parse
	if err := os.Rename(moved, config.Paths[0]); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "from the cache", mustLoad(t, config), parsed)

	for _, entry := range must(filepath.Glob(filepath.Join(dir, "*"))) {
		if err := os.Truncate(entry, 100); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "with a damaged entry", mustLoad(t, config), parsed)
	}

	rewrite(t, filepath.Join(config.Paths[0], "jobs_timeline.csv"), "QUERY", "QUERI")
	wantRefusal(t, config, "job_type")
}

func TestAFileThatChangesWhileItIsRead(t *testing.T) {
	config := numbered(timeline().csv()).config(t)
	source := New(config)
	must(source.Fingerprint(t.Context()))
	if err := os.WriteFile(filepath.Join(config.Paths[0], "export-0"), []byte(jobList().csv()), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := source.Inventory(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("the error is %v", err)
	}
}

func TestCancellingOneCallerSparesTheOthers(t *testing.T) {
	source := New(export(t, synthetic.Export{}, smallOrganization()))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 10 {
		if _, err := source.Inventory(cancelled, 0); !errors.Is(err, context.Canceled) {
			t.Fatalf("the error is %v", err)
		}
	}
	var group sync.WaitGroup
	inventories := make([]*history.Inventory, 3)
	for i := range inventories {
		group.Go(func() { inventories[i] = must(source.Inventory(t.Context(), 0)) })
	}
	group.Wait()
	if inventories[0] != inventories[1] || inventories[1] != inventories[2] {
		t.Error("the files were read more than once")
	}
}

// cancelledAtProgress ends as soon as its work reports some.
type cancelledAtProgress struct {
	context.Context
	cancel  context.CancelFunc
	tracker *progress.Tracker
}

func (c cancelledAtProgress) Value(key any) any {
	if c.tracker.Phase().Done > 0 {
		c.cancel()
	}
	return c.Context.Value(key)
}

func TestReadingStopsWhenItIsCancelledMidway(t *testing.T) {
	header, body, _ := strings.Cut(timeline().csv(), "\n")
	source := New(numbered(header + "\n" + strings.Repeat(body, 10_000)).config(t))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx, tracker := progress.Track(ctx)
	_, err := source.Inventory(cancelledAtProgress{ctx, cancel, tracker}, 0)
	phase := tracker.Phase()
	if !errors.Is(err, context.Canceled) || phase.Name != "reading history_files" || phase.Done > phase.Total/2 {
		t.Errorf("it ended at %+v, with the error %v", phase, err)
	}
	wantEqual(t, "a later caller's span", must(source.Inventory(t.Context(), 0)).JobSpan.Start, start+7)
}

func BenchmarkRead(b *testing.B) {
	recorded := organization(50_000)
	run := func(name string, how synthetic.Export, change func(testing.TB, Config) Config) {
		b.Run(name, func(b *testing.B) {
			config := change(b, export(b, how, recorded))
			for b.Loop() {
				mustLoad(b, config)
			}
		})
	}
	unchanged := func(_ testing.TB, config Config) Config { return config }
	for _, format := range []synthetic.Format{synthetic.CSV, synthetic.JSONLines, synthetic.JSONArray, synthetic.Parquet} {
		run(string(format), synthetic.Export{Format: format}, unchanged)
	}
	run("gzip", synthetic.Export{Gzip: true}, unchanged)
	run("shuffled", synthetic.Export{}, shuffle)
}
