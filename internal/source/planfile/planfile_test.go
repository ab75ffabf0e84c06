package planfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// These tests use plans written out here. Package examples reads those of the real Google provider.

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func planOf(more string, changes ...string) string {
	return `{"format_version": "1.2", "planned_values": {}, ` + more + `"resource_changes": [` +
		strings.Join(changes, ",") + `]}`
}

func readPlan(t *testing.T, more string, changes ...string) scenario.Change {
	t.Helper()
	change, err := Read(save(t, planOf(more, changes...)))
	if err != nil {
		t.Fatal(err)
	}
	return change
}

// entry is a change of the resource "it" in acme-admin. An empty side is null.
func entry(kind, actions, before, after, more string) string {
	side := func(attributes string) string {
		if attributes == "" {
			return "null"
		}
		return `{"project": "acme-admin", ` + attributes + `}`
	}
	return fmt.Sprintf(`{"address": "it", "mode": "managed", "type": %q, "name": "it",
		"change": {"actions": ["%s"], "before": %s, "after": %s%s}}`,
		kind, strings.ReplaceAll(actions, ",", `","`), side(before), side(after), more)
}

const (
	etl    = `"name": "ETL", "edition": "ENTERPRISE", "slot_capacity": 100, "autoscale": [{"max_slots": 200}]`
	toETL  = `"assignee": "folders/1", "job_type": "QUERY", "reservation": "etl"`
	annual = `"name": "projects/1/locations/US/capacityCommitments/7", "slot_count": 100, "plan": "ANNUAL"`

	abandon = `, "deletion_policy": "ABANDON"`
)

var origin = scenario.Origin{Address: "it", Project: "acme-admin", Location: "US"}

func expectChange(t *testing.T, name string, got, want scenario.Change) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", name, diff)
	}
}

func TestAReservationGetsTheSettingsThatThePlanChanges(t *testing.T) {
	type settings = scenario.ReservationChange
	whole := settings{
		Edition: new(history.Enterprise), Baseline: new(int64(100)), AutoscaleMaxSlots: new(int64(200)),
		Mode: new(history.NoScalingMode), IgnoreIdle: new(false), Concurrency: new(int64(0)), Group: new(""),
	}
	const withMode = etl + `, "autoscale": [], "scaling_mode": "ALL_SLOTS", "max_slots": 500`
	change := func(actions, before, after, more string) []string {
		return []string{entry(reservationType, actions, before, after, more)}
	}
	for name, c := range map[string]struct {
		entries []string
		want    settings
	}{
		"created":       {change("create", "", etl, ""), whole},
		"replaced":      {change("delete,create", etl, etl, ""), whole},
		"created first": {change("create,delete", etl, etl, ""), whole},
		"renamed block": {append(change("create", "", etl, ""), change("delete", etl, "", "")...), whole},
		"deleted":       {change("delete", etl, "", ""), settings{Deleted: true}},
		"imported and changed": {
			change("update", etl, etl+`, "concurrency": 5`, `, "importing": {"id": "etl"}`),
			settings{Concurrency: new(int64(5))},
		},
		"sensitive setting stays": {
			change("update", etl, etl+`, "autoscale": []`, `, "after_sensitive": {"slot_capacity": true}`),
			settings{AutoscaleMaxSlots: new(int64(0))},
		},
		"mode set": {
			change("update", etl, withMode, ""), settings{Mode: new(history.AllSlots), MaxSlots: new(int64(500))},
		},
		"mode removed": {
			change("update", withMode, etl, ""),
			settings{Mode: new(history.NoScalingMode), AutoscaleMaxSlots: new(int64(200))},
		},
		"joins a group": {
			change("update", etl, etl+`, "reservation_group": "projects/p/locations/US/reservationGroups/Batch"`, ""),
			settings{Group: new("batch")},
		},
	} {
		c.want.Origin, c.want.Name = origin, "etl"
		expectChange(t, name, readPlan(t, "", c.entries...), scenario.Change{Reservations: []settings{c.want}})
	}
}

func TestWhatLeavesCapacityAloneIsNoChange(t *testing.T) {
	expectChange(t, "all", readPlan(t, "",
		entry(reservationType, "no-op", etl, etl, `, "importing": {"id": "etl"}`),
		entry(reservationType, "forget", etl, "", ""),
		entry(reservationType, "delete", etl+abandon, "", ""),
		entry(reservationType, "update", etl, etl+abandon+`, "labels": {"team": "data"}`, ""),
		entry(assignmentType, "delete", toETL+abandon, "", ""),
		entry(assignmentType, "update", toETL, toETL+abandon, ""),
		entry(commitmentType, "delete", annual+abandon, "", ""),
		entry("google_project", "update", `"folder_id": "1"`, `"folder_id": "1", "name": "Renamed"`, ""),
		entry("google_sql_user", "create", "", `"password": "hunter2"`, ""),
	), scenario.Change{})
}

func TestAssignmentsAndCommitments(t *testing.T) {
	const toNone = toETL + `, "reservation": "projects/other/locations/EU/reservations/none",
		"principal": "principal://goog/subject/Ann@example.com"`
	folder := history.Assignment{Assignee: "folders/1", JobType: "QUERY"}
	ann := history.Assignment{Assignee: "folders/1", JobType: "QUERY", Principal: "ann@example.com"}
	elsewhere := scenario.Origin{Address: `it["(principal)"]`, Project: "other", Location: "EU"}
	expectChange(t, "all", readPlan(t, "",
		entry(assignmentType, "delete", toETL, "", ""),
		strings.Replace(entry(assignmentType, "create", "", toNone, ""), `"it"`, `"it[\"Ann@example.com\"]"`, 1),
		entry(commitmentType, "update", annual, annual+`, "plan": "THREE_YEAR"`, ""),
		entry(commitmentType, "create", "", `"slot_count": 50, "plan": "ANNUAL", "renewal_plan": "NONE"`,
			`, "after_unknown": {"name": true}`),
	), scenario.Change{
		Assignments: []scenario.AssignmentChange{
			{Origin: origin, Assignment: folder, Reservation: "etl", Deleted: true},
			{Origin: elsewhere, Assignment: ann, Reservation: history.NoneName},
		},
		Commitments: []scenario.CommitmentChange{
			{
				Origin: origin, Name: "7", Edition: history.Enterprise, Slots: 100,
				Plan: history.ThreeYear, Replaces: history.Annual,
			},
			{Origin: origin, Edition: history.Enterprise, Slots: 50, Plan: history.Annual},
		},
	})
}

func TestWhatCannotBeModelledIsNamedWithoutItsValues(t *testing.T) {
	const secret = "hunter2"
	update := func(after, more string) string { return entry(reservationType, "update", etl, etl+after, more) }
	assign := func(after, more string) string { return entry(assignmentType, "create", "", toETL+after, more) }
	for reason, change := range map[string]string{
		"autoscale.max_slots is not known": update("", `, "after_unknown": {"autoscale": true}`),
		"slot_capacity is sensitive":       update(`, "slot_capacity": 150`, `, "after_sensitive": {"slot_capacity": true}`),
		"location is sensitive":            update(`, "name": "hunter2"`, `, "after_sensitive": true`),
		"change of secondary_location":     update(`, "secondary_location": "hunter2"`, ""),
		"scaling_mode is not one":          update(`, "scaling_mode": "hunter2"`, ""),
		"not of the usual type":            update(`, "concurrency": "hunter2"`, ""),
		"does not show its project":        update(`, "project": null`, ""),
		"PREVENT":                          entry(reservationType, "delete", etl+`, "deletion_policy": "PREVENT"`, "", ""),
		"left in place":                    entry(reservationType, "delete,create", etl+abandon, etl, ""),
		"assignee is none":                 assign(`, "assignee": "projects/1234"`, ""),
		"a setting that is not modelled":   assign(`, "condition": [{"expression": "hunter2"}]`, ""),
		"does not show which one":          assign("", `, "after_unknown": {"reservation": true}`),
		"change of renewal_plan":           entry(commitmentType, "update", annual, annual+`, "renewal_plan": "ANNUAL"`, ""),
		"plan is neither":                  entry(commitmentType, "create", "", annual+`, "plan": "FLEX"`, ""),
		"this type are not modelled":       entry(groupType, "create", "", `"name": "hunter2"`, ""),
		"another parent":                   entry("google_project", "update", `"org_id": "1"`, `"org_id": "hunter2"`, ""),
	} {
		got := readPlan(t, "", change)
		text := fmt.Sprint(got)
		if len(got.NotReviewed) != 1 || !strings.Contains(text, reason) || strings.Contains(text, secret) ||
			len(got.Reservations)+len(got.Assignments)+len(got.Commitments) > 0 {
			t.Errorf("got %s, want only the reason %q", text, reason)
		}
	}
}

func TestAnAssignmentIsNotReviewedWithoutItsNewReservation(t *testing.T) {
	got := readPlan(t, "", entry(assignmentType, "create", "", toETL, ""),
		entry(reservationType, "create", "", etl, `, "after_unknown": {"slot_capacity": true}`))
	if len(got.NotReviewed) != 2 || len(got.Assignments) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestAnUnknownProjectIsTheProviderBlocks(t *testing.T) {
	const config = `"configuration": {
		"provider_config": {"google-beta.eu": {"expressions": {"project": {"constant_value": "acme-eu"}}}},
		"root_module": {"resources": [{"address": "google_bigquery_reservation.it",
			"provider_config_key": "google-beta.eu", "expressions": {}}]}},`
	got := readPlan(t, config, entry(reservationType, "create", "", etl, `, "after_unknown": {"project": true}`))
	if len(got.Reservations) != 1 || got.Reservations[0].Project != "acme-eu" {
		t.Errorf("got %v", got)
	}
}

func TestAnIncompletePlanIsNoAllClear(t *testing.T) {
	deferred := `"deferred_changes": [{"resource_change": ` + entry(reservationType, "create", "", etl, "") + `}],`
	got := readPlan(t, `"complete": false, `+deferred).NotReviewed
	if len(got) != 2 || got[0].Address != "it" || got[1].Address != wholePlan {
		t.Errorf("got %v", got)
	}
}

func TestOtherFilesGetTheCommandToRun(t *testing.T) {
	for name, content := range map[string]string{
		"empty":       "",
		"binary":      "PK\x03\x04hunter2",
		"state file":  `{"version": 4, "resources": [{"name": "hunter2"}]}`,
		"shown state": `{"format_version": "1.0", "values": {"outputs": {"hunter2": {}}}}`,
		"log":         `{"@message": "hunter2"}` + "\n" + `{"@message": "hunter2"}`,
		"cut off":     planOf("", entry(reservationType, "create", "", etl, ""))[:100],
		"errored":     planOf(`"errored": true, `),
		"later":       planOf(`"format_version": "2.0-hunter2", `),
	} {
		_, err := Read(save(t, content))
		if err == nil || !strings.Contains(err.Error(), "terraform show -json") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPlanRedirectedByPowerShellIsRead(t *testing.T) {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	content, _ := encoder.String(planOf("", entry(reservationType, "delete", etl, "", "")))
	if got, err := Read(save(t, content)); err != nil || len(got.Reservations) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}
