package provider

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func savedPlan(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("plan_file = %q", path)
}

func resizeIn(location string) string {
	const side = `{"name": "etl", "project": "acme-admin", "location": %q, "autoscale": [{"max_slots": %d}]}`
	return fmt.Sprintf(`{"address": "google_bigquery_reservation.%s", "mode": "managed",
		"type": "google_bigquery_reservation", "change": {"actions": ["update"], "before": `+side+`, "after": `+side+`}}`,
		location, location, 950, location, 200)
}

func TestAPlanIsReviewedLikeAProposalAndKeepsItsSecrets(t *testing.T) {
	const secret = "hunter2"
	cache := t.TempDir()
	plan := savedPlan(t, `{"format_version": "1.2", "variables": {"password": {"value": "hunter2"}},
		"resource_changes": [`+resizeIn("US")+`,`+resizeIn("EU")+`,
			{"address": "google_bigquery_reservation_assignment.ann", "mode": "managed",
			"type": "google_bigquery_reservation_assignment", "change": {"actions": ["create"], "after": {
				"assignee": "projects/adhoc", "job_type": "QUERY", "principal": "principal://goog/subject/hunter2@acme.com",
				"reservation": "projects/acme-admin/locations/US/reservations/etl"}}},
			{"address": "google_bigquery_reservation.other", "mode": "managed", "type": "google_bigquery_reservation",
			"change": {"actions": ["delete"], "before": {"name": "etl", "project": "hunter2"},
				"before_sensitive": {"project": true}}},
			{"address": "google_sql_user.it", "mode": "managed", "type": "google_sql_user",
			"change": {"actions": ["create"], "after": {"password": "hunter2"}}}]}`)
	provider := regexp.MustCompile(`cache_dir\s*= ".*"`).
		ReplaceAllLiteralString(hourlyExports(t, ""), fmt.Sprintf("cache_dir = %q", cache))
	state, warnings := applyForWarnings(t, testNow, provider+
		data("model", "plan", plan+`; report_format = "html"`)+
		proposal("same", changeETL("autoscale_max_slots = 200")))

	state.expectNumbers(map[string]float64{
		"plan.after.reservations.etl.autoscale_max_slots": 200,
		"plan.after.monthly_cost":                         state.number("same.after.monthly_cost"),
		"plan.new_commitment_cost":                        0,
	})
	left := fmt.Sprint(state.at("plan.not_reviewed").value)
	if !strings.Contains(left, "reservation.EU") || !strings.Contains(left, "reservation.other") ||
		strings.Contains(left, "reservation.US") || len(state.list("same.not_reviewed")) > 0 {
		t.Errorf("not reviewed: %s", left)
	}
	kept, cached := fmt.Sprint(state.value, warnings), 0
	err := filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			kept, cached = kept+string(content), cached+1
		}
		return err
	})
	if err != nil || cached == 0 || strings.Contains(kept, secret) {
		t.Errorf("the secret is in the state, a warning or the %d cached files (%v)", cached, err)
	}
}

func TestAPlanMayAssignAProjectWithoutJobs(t *testing.T) {
	state := applyConfig(t, testNow, hourlyExports(t, "")+data("model", "it", savedPlan(t, `{"format_version": "1.2",
		"resource_changes": [{"address": "it", "mode": "managed", "type": "google_bigquery_reservation_assignment",
			"change": {"actions": ["create"], "after": {
				"assignee": "projects/fresh", "job_type": "QUERY", "project": "acme-admin", "reservation": "etl"}}}]}`)))
	if summary := state.text("it.summary"); !phrasesInOrder("fresh", "has no history").MatchString(summary) {
		t.Errorf("the summary does not say that the project has no history:\n%s", summary)
	}
}

func TestAFileThatIsNoPlanGetsTheCommandToRun(t *testing.T) {
	expectMistakes(t, "model", []mistake{
		{savedPlan(t, "PK\x03\x04"), "terraform show -json tfplan > plan.json"},
		{`plan_file = "missing.json"`, "terraform show -json tfplan > plan.json"},
	})
}
