package files

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/cache"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

var wholeDay = history.Request{
	Window:       history.NewWindow(history.Period{Start: start, End: start + history.Day}),
	Reservations: []string{"etl", history.OnDemand},
	Details:      history.Details{Queries: true, Labels: true, Users: true},
}

// tagsOf spells out the query, the label "team" and the user of each job.
func tagsOf(t *testing.T, config Config) (tags []string, known history.Details) {
	t.Helper()
	set, err := New(config).Jobs(t.Context(), wholeDay, history.Sampling{})
	if err != nil {
		t.Fatal(err)
	}
	for _, job := range set.Jobs {
		team, _ := set.LabelsOf(job).Get("team")
		tags = append(tags, fmt.Sprintf("%s|%s|%s", set.QueryOf(job), team, set.UserOf(job)))
	}
	return tags, set.Known
}

func TestTagsInEveryForm(t *testing.T) {
	const pairs = `[{"key":"empty","value":""},{"key":"team","value":"none"}]`
	const fromNumPy = "[{'key': 'a', 'value': None}\n {'key': 'team', 'value': 'none'}]"
	jobs := jobList().set("user_email", "Ann@example.com", 1)
	hashed := jobs.set("query_hash", "9f", 1, 2)
	info := jobs.set("query_info", `{"query_hashes":{"normalized_literals":"9f"}}`, 1, 2)
	for name, contents := range map[string][]string{
		"JSON text in CSV":    {hashed.set("labels", pairs, 1).set("labels", "[]", 2).csv()},
		"records in JSON":     {info.set("labels", pairs, 1).jsonLines()},
		"records in CSV":      {info.set("labels", pairs, 1).csv()},
		"a map":               {hashed.set("labels", `{"team":"none"}`, 1).jsonArray()},
		"the console's":       {hashed.set("labels", `{"labels":`+pairs+`}`, 1).csv()},
		"Python's":            {hashed.set("labels", fromNumPy, 1).csv()},
		"beside the timeline": {timeline().csv(), hashed.set("labels", pairs, 1).csv()},
	} {
		t.Run(name, func(t *testing.T) {
			tags, known := tagsOf(t, numbered(contents...).config(t))
			wantEqual(t, "tags", tags, []string{"9f|none|ann@example.com", "9f||", "||"})
			wantEqual(t, "known", known, wholeDay.Details)
		})
	}
}

func TestListsInParquet(t *testing.T) {
	type label struct {
		Key   string `parquet:"key"`
		Value string `parquet:"value"`
	}
	type row struct {
		Project string  `parquet:"project_id"`
		ID      string  `parquet:"job_id"`
		Created int64   `parquet:"creation_time"`
		Ended   int64   `parquet:"end_time"`
		SlotMs  int64   `parquet:"total_slot_ms"`
		Labels  []label `parquet:"labels,list"`
		Folders []int64 `parquet:"folder_numbers,list"`
	}
	config := Config{Paths: []string{filepath.Join(t.TempDir(), "jobs.parquet")}}
	if err := parquet.WriteFile(config.Paths[0], []row{
		{"a", "1", start, start + 1, 5, []label{{"team", "none"}}, []int64{456, 123}},
		{"b", "2", start + 1, start + 2, 5, []label{{"path", "x/y"}, {"team", "bi"}}, nil},
		{"b", "3", start + 2, start + 3, 5, nil, nil},
	}); err != nil {
		t.Fatal(err)
	}
	tags, _ := tagsOf(t, config)
	wantEqual(t, "tags", tags, []string{"|none|", "|bi|", "||"})
	wantEqual(t, "folders", mustLoad(t, config).Folders, map[string][]string{"a": {"456", "123"}, "b": {}})
}

func TestLabelsThatCannotBeReadAreUnknown(t *testing.T) {
	_, known := tagsOf(t, numbered(jobList().set("labels", "team=bi").csv()).config(t))
	wantEqual(t, "known", known, history.Details{})
}

func TestFoldersAreThoseOfTheLatestJob(t *testing.T) {
	jobs := jobList().set("folder_numbers", "[7]", 1).set("folder_numbers", `["456","123"]`, 2).
		set("project_id", "top", 3).set("folder_numbers", "[]", 3)
	for _, content := range []string{jobs.csv(), jobs.jsonLines()} {
		wantEqual(t, "folders", read(t, content).Folders, map[string][]string{"etl-prod": {"456", "123"}, "top": {}})
	}
}

func TestTypesAndMaterializedViews(t *testing.T) {
	jobs := jobList().set("job_type", "LOAD", 1).set("statement_type", "ALTER_MATERIALIZED_VIEW", 2).
		set("job_type", "", 3).set("job_id", "x_materialized_view_refresh_1", 3)
	var got []string
	for _, job := range read(t, jobs.csv()).Set.Jobs {
		got = append(got, fmt.Sprint(job.Type, " ", job.MaterializedView))
	}
	wantEqual(t, "jobs", got, []string{"LOAD false", "QUERY true", "BACKGROUND true"})
}

func TestAQueryHasItsLeastJobAsAnExample(t *testing.T) {
	source := New(numbered(jobList().set("query_hash", "9f", 2, 3).csv()).config(t))
	by := history.GroupBy{Kind: history.ByQuery}
	groups := must(source.Groups(t.Context(), history.GroupRequest{Request: wholeDay, By: by}))
	wantEqual(t, "examples", groups.Examples, map[string]string{"9f": "etl-prod:job_1"})
}

func TestGroupsThatTheFilesCannotGive(t *testing.T) {
	groupsOf := func(kind history.GroupKind, tagBytes int64, contents ...string) (*history.Groups, error) {
		limits := defaultLimits
		limits.tagBytes = tagBytes
		source := newSource(numbered(contents...).config(t), limits)
		return source.Groups(t.Context(), history.GroupRequest{Request: wholeDay, By: history.GroupBy{Kind: kind}})
	}
	hashed := jobList().set("query_hash", "a").set("query_hash", "b", 1)
	if _, err := groupsOf(history.ByQuery, 150, hashed.csv()); !strings.Contains(fmt.Sprint(err), "more different") {
		t.Errorf("past the limit, the error is %v", err)
	}
	wantEqual(t, "other groups", must(groupsOf(history.ByJobType, 150, hashed.csv())).Known, true)
	_, err := groupsOf(history.ByLabel, 1000, hashed.set("labels", "team=bi").csv())
	if !strings.Contains(fmt.Sprint(err), "TO_JSON_STRING") {
		t.Errorf("for labels that are not JSON, the error is %v", err)
	}
	for withHash, want := range map[int]bool{1: false, 2: true} {
		groups := must(groupsOf(history.ByQuery, 1000, timeline().csv(), hashed.rows(1, withHash).csv()))
		wantEqual(t, fmt.Sprint("known from ", withHash, " of 3 jobs"), groups.Known, want)
	}
}

func TestUsersAreReadAgainWhereTheCacheLacksThem(t *testing.T) {
	jobs := jobList().set("user_email", "ann@example.com").set("query_hash", "9f").set("labels", `{"team":"bi"}`)
	config := numbered(jobs.set("padding", strings.Repeat("x", cachedTextBytes)).csv()).config(t)
	config.Cache = cache.Open(t.TempDir())
	for range 2 {
		tags, _ := tagsOf(t, config)
		wantEqual(t, "tags", tags[0], "9f|bi|ann@example.com")
	}
}
