package bigquery

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

func writeCSV(t *testing.T, path string, table zetasql.Table) {
	t.Helper()
	records := make([][]string, 1+len(table.Rows))
	for i, column := range table.Columns {
		records[0] = append(records[0], column.Name)
		for k, row := range table.Rows {
			records[k+1] = append(records[k+1], row[i].Text())
		}
	}
	var content bytes.Buffer
	if err := csv.NewWriter(&content).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

// guideQueries returns the queries of the guide to exporting.
func guideQueries(t *testing.T) (queries []string) {
	t.Helper()
	guide, err := os.ReadFile("../../../docs/guides/exporting-history.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllSubmatch(guide, -1) {
		queries = append(queries, string(block[1]))
	}
	return queries
}

func evaluate(t *testing.T, service *fake.Service, query string) zetasql.Table {
	t.Helper()
	today := strings.NewReplacer("acme-admin", "admin", "CURRENT_TIMESTAMP()", fmt.Sprintf("TIMESTAMP_SECONDS(%d)", now))
	table, err := service.Evaluate(t.Context(), today.Replace(query))
	if err != nil || len(table.Rows) == 0 {
		t.Fatalf("%s\ngave no rows: %v", query, err)
	}
	return table
}

// export runs some queries, and opens their results: all of them, without JOBS, and without the timeline.
func export(t *testing.T, service *fake.Service, queries []string) (whole, exact, coarse history.Source) {
	t.Helper()
	var paths, exactPaths, coarsePaths []string
	for i, query := range queries {
		path := filepath.Join(t.TempDir(), fmt.Sprint(i, ".csv"))
		writeCSV(t, path, evaluate(t, service, query))
		paths = append(paths, path)
		if !strings.Contains(query, ".JOBS_BY_") {
			exactPaths = append(exactPaths, path)
		}
		if !strings.Contains(query, ".JOBS_TIMELINE") {
			coarsePaths = append(coarsePaths, path)
		}
	}
	open := func(paths []string) history.Source { return files.New(files.Config{Paths: paths, Project: "admin"}) }
	return open(paths), open(exactPaths), open(coarsePaths)
}

// exportedHistory has a resize in the window, and nothing older than the exports reach.
func exportedHistory() *history.Recorded {
	recorded := randomHistory(50, 100)
	etl := &recorded.Capacity.Reservations[1]
	resized := changing("etl", sized(start-90*history.Day, 0, 500), sized(start+history.Day+30, 100, 300))
	resized.Assignments = etl.Assignments
	*etl = resized
	return recorded
}

// expectExportsOf checks what some queries export from a served history.
func expectExportsOf(t *testing.T, served, want *history.Recorded, queries []string) {
	t.Helper()
	script := fake.Job{
		Times: steadyJob(start, start+9), ID: "parent", Project: "alpha",
		Facts: history.Facts{JobType: "QUERY", StatementType: "SCRIPT"},
	}
	service := serve(t, served, fake.Options{ExtraJobs: []fake.Job{script}})
	whole, exact, coarse := export(t, service, queries)
	expectSame(t, want, whole, everything, history.Sampling{})
	wanted := expectSame(t, want, exact, everything, history.Sampling{})
	inventory, err := exact.Inventory(t.Context(), end)
	if err != nil {
		t.Fatal(err)
	}
	ofFilesAlone := cmpopts.IgnoreFields(history.Inventory{}, "JobSpan", "Findings")
	ofLiveAlone := cmpopts.IgnoreFields(history.Reservation{}, "Findings")
	if diff := cmp.Diff(inventoryOf(t, configFor(service)), inventory, ofFilesAlone, ofLiveAlone); diff != "" {
		t.Errorf("-live +files:\n%s", diff)
	}
	got, err := ask(t, coarse, everything, history.Sampling{})
	if err != nil {
		t.Fatal(err)
	}
	for stream, sums := range wanted.Totals.Streams {
		if diff := cmp.Diff(sums.Durations, got.Totals.Streams[stream].Durations); diff != "" {
			t.Errorf("the durations of %v (-timeline +jobs):\n%s", stream, diff)
		}
	}
}

func TestTheExportGuidesQueriesGiveTheSameHistory(t *testing.T) {
	t.Parallel()
	recorded := exportedHistory()
	recorded.Capacity.Reservations[1].Amend(start+2*history.Day, func(s *history.Settings) { s.ProjectCap.Slots = 100 })
	expectExportsOf(t, recorded, recorded, guideQueries(t))
}

func TestTheSameHistoryGivesTheSameTagsAndGroupsLiveAndFromFiles(t *testing.T) {
	t.Parallel()
	recorded, queries := exportedHistory(), guideQueries(t)
	for i, query := range queries { // The guide says to add it.
		queries[i] = strings.Replace(query, " continuous,", " continuous, user_email,", 1)
	}
	service := serve(t, recorded, fake.Options{})
	exported, _, _ := export(t, service, queries)
	expectSame(t, recorded, exported, inDetail, history.Sampling{})
	live, request := open(t, configFor(service)), everything
	request.Window = history.NewWindow(history.Period{Start: start + history.Day, End: end - 12*history.Hour})
	for _, by := range groupings {
		expectSameGroups(t, exported, live, history.GroupRequest{Request: request, By: by})
	}
}

func TestSyntheticExportsCarryTagsTypesFoldersAndCaps(t *testing.T) {
	t.Parallel()
	recorded, capped := exportedHistory(), history.ProjectCap{Slots: 100}
	recorded.Capacity.JobSpan = wholeWindow.Period
	recorded.Capacity.Reservations[1].Amend(0, func(s *history.Settings) { s.ProjectCap = capped })
	recorded.Set.Jobs = slices.DeleteFunc(recorded.Set.Jobs, func(job *history.Job) bool {
		return recorded.Set.Reservations[job.Reservation] == history.Elsewhere
	})
	for i := range recorded.Billed["etl"] { // Those exports have no idle slots.
		recorded.Billed["etl"][i].Borrowed, recorded.Billed["etl"][i].Lent = 0, 0
	}
	for _, format := range []synthetic.Format{synthetic.CSV, synthetic.JSONLines, synthetic.Parquet} {
		folder := t.TempDir()
		if err := (synthetic.Export{Format: format}).Write(folder, recorded); err != nil {
			t.Fatal(err)
		}
		exported := files.New(files.Config{Paths: []string{folder}})
		expectSame(t, recorded, exported, inDetail, history.Sampling{})
		if inventory, _ := exported.Inventory(t.Context(), end); inventory.Reservation("etl").Live.ProjectCap != capped {
			t.Errorf("from %s, etl has %+v", format, inventory.Reservation("etl").Live)
		}
	}
}

func releasedQueries(t *testing.T, format string) (queries []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", format, "*.sql"))
	for _, path := range paths {
		query, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		queries = append(queries, string(query))
	}
	return queries
}

func TestExportsOfFormatVersion1StillOpen(t *testing.T) {
	t.Parallel()
	want := exportedHistory()
	for i := range want.Set.Jobs {
		want.Set.Jobs[i].Submitter, want.Set.Jobs[i].Parent = 0, 0
	}
	keepLowerBounds(want)
	want.Folders = nil
	expectExportsOf(t, exportedHistory(), want, releasedQueries(t, "format1"))
}

func TestExportsOfFormatVersion2StillOpen(t *testing.T) {
	t.Parallel()
	want := exportedHistory()
	want.Folders = nil
	expectExportsOf(t, exportedHistory(), want, releasedQueries(t, "format2"))
}

func TestTheExportOfReservationChangesIsBounded(t *testing.T) {
	t.Parallel()
	const day = history.Day
	recorded := randomHistory(51, 0)
	recorded.Capacity.Reservations = []history.Reservation{changing("etl",
		sized(now-400*day, 0, 100), sized(now-300*day, 0, 200), sized(now-200*day, 0, 300), sized(now-10*day, 0, 400))}
	queries := guideQueries(t)
	i := slices.IndexFunc(queries, func(query string) bool { return strings.Contains(query, ".RESERVATION_CHANGES") })
	var ages []int64
	for _, row := range evaluate(t, serve(t, recorded, fake.Options{}), queries[i]).Rows {
		ages = append(ages, (now-*row[0].Int64/1000)/day)
	}
	// The fake logs a step of the autoscaler after each change.
	slices.Sort(ages)
	if !slices.Equal(ages, []int64{10, 200}) {
		t.Errorf("the rows are %d days old, want the one change and what was in force before it", ages)
	}
}
