//go:build examples

package examples

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const reservationsHeader = "change_timestamp,project_id,reservation_name,action,edition,slot_capacity," +
	"autoscale_max_slots,ignore_idle_slots\n"

const assignmentsHeader = "project_id,reservation_name,job_type,assignee_type,assignee_id\n"

// hourlyJobs is a timeline of a week, in which a project runs one query each hour on so many slots.
func hourlyJobs(project, reservationID string, seconds, slots int, bytesBilled int64) string {
	var rows strings.Builder
	for n := range int64(7 * 24) {
		start := historyStart.Unix() + n*3600
		for second := range int64(seconds) {
			fmt.Fprintf(&rows, "%d,%d,0,%s,job_%d,QUERY,SELECT,%s,%d,%[6]d,%d,%d\n", (start+second)*1000, slots*1000,
				project, n, reservationID, start*1000, (start+int64(seconds))*1000, bytesBilled)
		}
	}
	return "period_start,period_slot_ms,period_estimated_runnable_units,project_id,job_id,job_type,statement_type," +
		"reservation_id,job_creation_time,job_start_time,job_end_time,total_bytes_billed\n" + rows.String()
}

func reservationBlock(location, name string, autoscale int) string {
	return fmt.Sprintf(`resource "google_bigquery_reservation" %q {
		name          = %[1]q
		location      = %q
		slot_capacity = 0
		autoscale { max_slots = %d }
	}
	`, name, location, autoscale)
}

// reviewModule is examples/review on two histories. In each, a project needs 500 of a reservation's 1,000 slots, and
// reads too little to be allowed that much on demand.
func reviewModule(t *testing.T) workspace {
	t.Helper()
	files := map[string]string{"terraform.tfvars": `project = "acme-admin"`}
	for location, name := range map[string]string{"US": "etl", "EU": "bi"} {
		files[location+"/jobs.csv"] = hourlyJobs("acme-"+name, "acme-admin:"+location+"."+name, 60, 500, 10<<20)
		files[location+"/reservations.csv"] = reservationsHeader +
			hour(-24) + ",acme-admin," + name + ",CREATE,ENTERPRISE,0,1000,false\n"
		files[location+"/commitments.json"] = "[]"
		files[location+"/assignments.csv"] = assignmentsHeader +
			"acme-admin," + name + ",QUERY,PROJECT,acme-" + name + "\n"
		files["test_override.tf"] += fmt.Sprintf("provider \"slotestimate\" {\nalias = %q\nhistory_files = [%q]\n}\n",
			strings.ToLower(location), location)
	}
	return newWorkspace(t, "review", files)
}

func TestTheReviewModuleJudgesRealPlans(t *testing.T) {
	t.Parallel()
	const (
		assignment = `resource "google_bigquery_reservation_assignment" "etl" {
			reservation = google_bigquery_reservation.etl.id
			assignee    = "projects/acme-etl"
			job_type    = "QUERY"
		}
		`
		commitment = `resource "google_bigquery_capacity_commitment" "more" {
			slot_count = 100
			plan       = "THREE_YEAR"
		}`
		secret = `resource "terraform_data" "password" { input = "hunter2" }`
	)
	etl, bi := reservationBlock("US", "etl", 1000), reservationBlock("EU", "bi", 1000)
	team, review := copyOf(t, t.TempDir()), reviewModule(t)
	team.write("providers.tf", adminGoogle)
	team.write("terraform.tfstate", stateOf(existingReservation("US", "etl", 1000), existingReservation("EU", "bi", 1000),
		existingAssignment("etl", "US", "etl", "acme-etl")))
	team.initialize()

	for _, c := range []struct{ config, problem, comment string }{
		{etl + bi + assignment + secret, "", "it would change nothing"},
		{reservationBlock("US", "etl", 600) + reservationBlock("EU", "bi", 600) + assignment, "", "1,000 to 600"},
		{etl + bi + assignment + commitment, "", "commits you to 94,608 USD"}, // 100 slots at 0.036 for 26,280 hours
		{
			etl + reservationBlock("EU", "bi", 200) + assignment,
			"`acme-bi` would take over 10% longer in EU.", "review failed",
		},
		{etl + bi, "Jobs would fail in US.", "**Jobs would fail"},
		{
			etl + bi + assignment + reservationBlock("asia-east1", "asia", 100),
			"`google_bigquery_reservation.asia` is not reviewed.", "Not reviewed",
		},
	} {
		team.write("main.tf", c.config)
		printed := review.run("apply", "-auto-approve", "-var=plan_file="+team.savePlan())
		var problems []string
		if err := json.Unmarshal([]byte(review.run("output", "-json", "problems")), &problems); err != nil {
			t.Fatal(err)
		}
		comment := review.run("output", "-raw", "comment")
		if !slices.Equal(problems, slices.DeleteFunc([]string{c.problem}, func(p string) bool { return p == "" })) ||
			!strings.Contains(comment, c.comment) {
			t.Errorf("got %q, want %q, and %q in:\n%s", problems, c.problem, c.comment, comment)
		}
		if strings.Contains(printed+review.read("terraform.tfstate"), "hunter2") {
			t.Error("a value of another resource is in the review")
		}
	}
}
