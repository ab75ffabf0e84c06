package provider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

func TestTheSampleExplainsItsRise(t *testing.T) {
	state, warnings := applyForWarnings(t, testNow, lines(`provider "slotestimate" {;sample = true;};`)+
		data("utilization", "rise", `days = 7; group_by = "Query"; compare_with_previous = true; show_in_plan = "always"
			report_format = "html"`)+
		data("utilization", "teams", `group_by = "label:team"; report_format = "csv"`)+
		data("utilization", "typo", `days = 1; group_by = "label:teem"`)+
		data("utilization", "month", `compare_with_previous = true; group_by = "job_type"`)+
		data("utilization", "users", `days = 1; group_by = "user"`))

	if summary := state.text("rise.summary"); !phrasesInOrder("The bill rose by", "query", "which is new.",
		"(1,008 jobs)", "sample-marketing:job_").MatchString(summary) {
		t.Errorf("the summary is:\n%s", summary)
	}
	if !strings.Contains(fmt.Sprint(warnings), "Slot utilization for the whole location") {
		t.Errorf("the warnings are %v", warnings)
	}
	state.expectCostsAddUp("rise")
	rows := strings.Split(state.text("teams.report"), "\n")
	if len(rows) != 7 || !strings.HasPrefix(rows[1], "platform,") {
		t.Errorf("the chargeback is %q", rows)
	}
	state.expect("month.previous_monthly_cost", nil)
	state.expect("month.by_group.QUERY.previous_monthly_cost", nil)
	state.expectNumbers(map[string]float64{
		"month.by_group.QUERY.monthly_cost": state.number("teams.monthly_cost"),
		"typo.by_group.(none).monthly_cost": state.number("typo.monthly_cost"),
	})
	for label, code := range map[string]string{"month": "no_previous_window", "typo": "no_group_values"} {
		if codes := state.at(label).findingCodes(); !slices.Contains(codes, code) {
			t.Errorf("%s has the findings %v", label, codes)
		}
	}
	for _, label := range []string{"rise", "teams", "month", "users"} {
		if has := strings.Contains(fmt.Sprint(state.at(label).value), "@example.com"); has != (label == "users") {
			t.Errorf("%s has an address: %v", label, has)
		}
	}
}

func TestTheWholeLocationOfExports(t *testing.T) {
	state := applyConfig(t, testNow, hourlyExports(t, "")+data("utilization", "all", `on_demand = false`))
	state.at("all").expectNumbers(map[string]float64{
		"monthly_cost": locationCost, "daily.3.cost": locationCost * 24 / 730, "slot_hours": 336,
		"by_project.etl-prod.monthly_cost": etlCost + commitmentCost, "by_project.adhoc.monthly_cost": adhocCost,
	})
}

func TestBadGroupsAndFormatsSayWhatToDo(t *testing.T) {
	provider := hourlyExports(t, "")
	for config, phrases := range map[string][]string{
		data("utilization", "it", `group_by = "query"`):                   {"Invalid group_by", "Export", "query_hash"},
		data("utilization", "it", `group_by = "label:team"`):              {"Invalid group_by", "Export labels"},
		data("utilization", "it", `group_by = "label:"`):                  {"Invalid group_by", `"label:team"`},
		data("utilization", "it", `projects = ["adhoc"]`):                 {"needs reservation or on_demand"},
		data("model", "it", `reservation = "etl"; report_format = "csv"`): {"Invalid report_format", `"html"`},
	} {
		expectError(t, testNow, provider+config, phrases...)
	}
}

func TestLiveAndFilesExplainABillAlike(t *testing.T) {
	t.Parallel()
	recorded := synthetic.Run(liveOrganization())
	recorded.Billed = nil
	set := &recorded.Set
	set.Tags = history.Tags{
		Queries: []string{"", "aaaa", "bbbb"}, Users: []string{"", "ann@example.com"},
		Labels: []history.Labels{"", history.LabelsOf(map[string]string{"team": "bi", "tool": "dbt"})},
		Known:  history.Details{Queries: true, Labels: true, Users: true},
	}
	for i := range set.Jobs {
		set.Jobs[i].Query, set.Jobs[i].Labels, set.Jobs[i].User = uint32(i%3), uint32(i%2), 1
	}
	service, err := fake.Start(recorded, fake.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Close)
	folder := t.TempDir()
	if err := (synthetic.Export{}).Write(folder, recorded); err != nil {
		t.Fatal(err)
	}
	window := fmt.Sprintf(`days = 2; end_time = %q; compare_with_previous = true;`, history.Format(liveEnd))
	config := data("utilization", "query", window+`group_by = "query"`) +
		data("utilization", "team", window+`group_by = "label:team"; edition = "ENTERPRISE"`)
	live := applyConfig(t, testNow, liveProvider(service, "us", t.TempDir(), "")+config)
	files := applyConfig(t, testNow,
		fmt.Sprintf("provider \"slotestimate\" {\nhistory_files = [%q]\ncache_dir = \"\"\n}\n", folder)+config)

	// An example is any job of the history that was read, and files are read whole.
	examples := cmpopts.IgnoreMapEntries(func(name string, _ any) bool { return name == "example_job_id" })
	for _, path := range []string{"query.by_group", "query.daily", "team.by_group", "team.by_project"} {
		if diff := cmp.Diff(files.at(path).value, live.at(path).value, examples); diff != "" {
			t.Errorf("%s, -files +live:\n%s", path, diff)
		}
	}
	if live.number("team.by_group.bi.previous_monthly_cost") <= 0 ||
		live.text("query.by_group.aaaa.example_job_id") == "" {
		t.Errorf("got %v", live.at("query.by_group").value)
	}
}
