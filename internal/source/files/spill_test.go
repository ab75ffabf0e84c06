package files

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// withLittleMemory returns a source that moves its jobs to disk many times over.
func withLittleMemory(config Config) *source {
	limits := defaultLimits
	limits.heldBytes = 30 << 10
	return newSource(config, limits)
}

func TestJobsOnDiskAnswerAsRecorded(t *testing.T) {
	for name, config := range map[string]Config{
		"job by job": export(t, synthetic.Export{Format: synthetic.Parquet}, smallOrganization()),
		"by time":    export(t, synthetic.Export{ByTime: true}, smallOrganization()),
		"shuffled":   shuffle(t, export(t, synthetic.Export{}, smallOrganization())),
	} {
		t.Run(name, func(t *testing.T) {
			temporary := t.TempDir()
			t.Setenv("TMPDIR", temporary)
			source := withLittleMemory(config)
			wantSameAnswers(t, source, smallOrganization())
			wantEqual(t, "jobs in memory", len(must(source.historyFor(t.Context(), wholeDay)).Set.Jobs), 0)
			wantEqual(t, "files left behind", must(filepath.Glob(filepath.Join(temporary, "*"))), nil)
		})
	}
}

// chains returns a week in which each job starts as another ends, for ten jobs in every seven hours.
func chains() sheet {
	jobs := jobList().rows(1, 0).set("query_hash", "")
	for i := range 240 {
		created := float64(i/10*7*history.Hour + 3550 + i%10*10)
		jobs = jobs.plus(jobList().rows(1, 1).set("job_id", stamp(created)).set("creation_time", stamp(created)).
			set("start_time", "").set("end_time", stamp(created+9.9)).set("query_hash", strings.Repeat("a", i%3)))
	}
	return jobs
}

func TestDaysOnDiskGiveTheSameSampleAndSums(t *testing.T) {
	config, ctx := numbered(chains().csv()).config(t), t.Context()
	held, stored := New(config), withLittleMemory(config)
	request := history.Request{
		Window:       history.NewWindow(history.Period{Start: start + 8*history.Hour, End: start + 6*history.Day}),
		Reservations: []string{"etl"},
	}
	sampling := history.Sampling{HeavyClass: 63, OneIn: 2}
	sample := must(held.Jobs(ctx, request, sampling))
	if len(sample.Jobs) == 0 || sample.Jobs[0].RunStartMs == 0 {
		t.Fatal("the sample has no runs")
	}
	wantEqual(t, "sample", named(must(stored.Jobs(ctx, request, sampling))), named(sample))
	wantEqual(t, "totals", must(stored.Totals(ctx, request)), must(held.Totals(ctx, request)))
	wantEqual(t, "days", must(stored.DailyLoad(ctx, request)), must(held.DailyLoad(ctx, request)))
	byQuery := history.GroupRequest{Request: request, By: history.GroupBy{Kind: history.ByQuery}}
	wantEqual(t, "groups", must(stored.Groups(ctx, byQuery)), must(held.Groups(ctx, byQuery)))
	wantEqual(t, "jobs in memory", len(must(stored.historyFor(ctx, request)).Set.Jobs), 0)
}

func TestAMissingTemporaryFolderSaysWhatToDo(t *testing.T) {
	source := withLittleMemory(numbered(chains().csv()).config(t))
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	if _, err := source.Inventory(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "Set TMPDIR") {
		t.Errorf("the error is %v", err)
	}
}

func TestRowsFarApartTakeNoRoomBetweenThem(t *testing.T) {
	sparse := timeline().rows(1, 2).set("job_end_time", stamp(150*history.Day)).
		set("period_start", stamp(150*history.Day-1), 2)
	rows := sparse.rows(1, 0)
	for _, id := range "abcdefgh" {
		rows = rows.plus(sparse.set("job_id", string(id)))
	}
	limits := defaultLimits
	limits.hourBytes = 32 << 10
	_, err := load(t.Context(), numbered(rows.csv()).config(t), limits)
	if err == nil || !strings.Contains(err.Error(), "longer in all") {
		t.Errorf("the error is %v", err)
	}
	limits.hourBytes = 1 << 10
	_, err = load(t.Context(), numbered(rows.csv()).config(t), limits)
	if err == nil || !strings.Contains(err.Error(), "in the hour from 2026-11-13T08:00:00Z") {
		t.Errorf("the error is %v", err)
	}
}
