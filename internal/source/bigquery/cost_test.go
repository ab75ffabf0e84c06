package bigquery

import (
	"regexp"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

// typicalTexts are values of the job views' STRING columns. Any other is taken to be as long as a job's id.
var typicalTexts = map[string]string{
	"project_id": "acme-analytics-prod", "job_id": "job_0f8fad5b-d9cb-469f-a165-70867728950e",
	"user_email":     "dbt-runner@acme-analytics-prod.iam.gserviceaccount.com",
	"reservation_id": "acme-admin-prod:US.dashboards", "job_type": "QUERY", "statement_type": "SELECT",
	"state": "DONE", "error_result": "", // Only its reason is read, which is nearly always NULL.
	"query_info": strings.Repeat("9f2c", 16), // Only its hash is read.
	// Four labels, where each key and value is billed two bytes more.
	"labels": "dbt_invocation_id  0f8fad5b-d9cb-469f-a165-70867728950e  " +
		"model  fct_orders_daily  team  analytics  env  prod",
	"folder_numbers": strings.Repeat("8 bytes ", 3),
}

const windowDays, secondsPerJob = 30, 23

// rowBytes returns what a query is billed for each row of a view, by the documented sizes of the columns that it names.
func rowBytes(sql, view string) (bytes int) {
	sql = regexp.MustCompile(`--.*`).ReplaceAllString(sql, "")
	before, after, found := strings.Cut(sql, "."+view+"\n")
	if !found {
		return 0
	}
	filter, _, _ := strings.Cut(after, "\n")
	selection := before[strings.LastIndex(before, "\n  SELECT"):] + filter
	for _, column := range fake.Columns(view) {
		if !regexp.MustCompile(`\b` + column.Name + `\b`).MatchString(selection) {
			continue
		}
		switch typical, known := typicalTexts[column.Name]; {
		case known:
			bytes += 2 + len(typical)
		case column.Type.Kind == "TYPE_BOOL":
			bytes++
		case column.Type.Kind == "TYPE_INT64", column.Type.Kind == "TYPE_TIMESTAMP":
			bytes += 8
		default:
			bytes += 2 + len(typicalTexts["job_id"])
		}
	}
	return bytes
}

func TestAFirstPlanIsBilledUnder170BytesForEachJobSecond(t *testing.T) {
	t.Parallel()
	expectBilledUnder(t, 170, everything)
}

func TestAFirstPlanThatRoutesIsBilledUnder200BytesForEachJobSecond(t *testing.T) {
	t.Parallel()
	request := everything
	request.Details = history.Details{Queries: true, Labels: true}
	expectBilledUnder(t, 200, request)
}

func TestGroupsAreBilledUnder120BytesForEachJobSecond(t *testing.T) {
	t.Parallel()
	for _, by := range groupings {
		made, err := sqlTerms{config: &Config{}, days: []int64{0}, GroupBy: by.Kind}.statement("groups", nil)
		billed := rowBytes(made.sql, "JOBS_TIMELINE_BY_ORGANIZATION") +
			rowBytes(made.sql, "JOBS_BY_ORGANIZATION")/secondsPerJob
		if t.Logf("by %s: %d bytes a job-second", by.Kind, billed); err != nil || billed < 90 || billed >= 120 {
			t.Errorf("that is too far from what the guide says (%v)", err)
		}
	}
}

func expectBilledUnder(t *testing.T, most float64, request history.Request) {
	t.Helper()
	for _, budget := range []history.Budget{history.DefaultBudget, smallBudget} {
		service := serve(t, randomHistory(70, 100), fake.Options{Prepared: true})
		live := open(t, configFor(service))
		live.budget = budget
		totals, err := live.Totals(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := ask(t, live, request, budget.Sample(totals)); err != nil {
			t.Fatal(err)
		}
		var billed float64
		var scans int
		for _, query := range service.Queries() {
			sql, days := query.Job.Configuration.Query.Query, float64(windowDays)
			timelineDays := days
			switch {
			case query.Name == "outline":
				days = history.RetentionDays
			case query.Name == "folders":
				timelineDays = float64(len(query.Days))
			case strings.Contains(sql, "@around_"):
				days += 2
			}
			perJob, perSecond := rowBytes(sql, "JOBS_BY_ORGANIZATION"), rowBytes(sql, "JOBS_TIMELINE_BY_ORGANIZATION")
			billed += (float64(perSecond)*timelineDays + float64(perJob)*days/secondsPerJob) / windowDays
			if timelineDays > 1 {
				scans += strings.Count(sql, ".JOBS_TIMELINE")
			}
			t.Logf("%s: %d bytes a job, %d a job-second", query.Name, perJob, perSecond)
		}
		t.Logf("in all: %.0f bytes a job-second", billed)
		if scans != 1 || billed < 100 || billed >= most {
			t.Errorf("the timeline is scanned %d times, and a job-second is billed %.0f bytes", scans, billed)
		}
	}
}
