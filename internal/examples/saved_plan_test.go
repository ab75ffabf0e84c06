//go:build examples

package examples

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/planfile"
)

// The source has its host, so that OpenTofu finds the same provider.
const (
	requireGoogle = `terraform {
		required_providers {
			google = { source = "registry.terraform.io/hashicorp/google" }
		}
	}
	`
	adminGoogle = requireGoogle + `provider "google" {` + offline + `project = "acme-admin"` + "\n}\n"
)

// existing is a resource of a made-up state: its address without a key, and its attributes in JSON.
type existing struct{ address, attributes string }

func reservationID(location, name string) string {
	return fmt.Sprintf("projects/acme-admin/locations/%s/reservations/%s", location, name)
}

func existingReservation(location, name string, autoscale int) existing {
	return existing{"google_bigquery_reservation." + name, fmt.Sprintf(`"id": %q, "name": %q, "location": %q,
		"edition": "ENTERPRISE", "slot_capacity": 0, "concurrency": 0, "ignore_idle_slots": false,
		"autoscale": [{"max_slots": %d, "current_slots": 0}], "replication_status": []`,
		reservationID(location, name), name, location, autoscale)}
}

func existingAssignment(label, location, reservation, project string) existing {
	id := reservationID(location, reservation)
	return existing{"google_bigquery_reservation_assignment." + label, fmt.Sprintf(`"id": "%s/assignments/1",
		"name": "1", "reservation": %[1]q, "location": %q, "assignee": "projects/%s", "job_type": "QUERY"`,
		id, location, project)}
}

func (e existing) withPolicy(policy string) existing {
	return existing{e.address, e.attributes + `, "deletion_policy": "` + policy + `"`}
}

func stateOf(resources ...existing) string {
	var entries []string
	for _, r := range resources {
		if !strings.Contains(r.attributes, "deletion_policy") {
			r = r.withPolicy("DELETE")
		}
		kind, name, _ := strings.Cut(r.address, ".")
		entries = append(entries, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q,
			"provider": "provider[\"registry.terraform.io/hashicorp/google\"]",
			"instances": [{"attributes": {"project": "acme-admin", %s}}]}`, kind, name, r.attributes))
	}
	return `{"version": 4, "terraform_version": "1.7.0", "serial": 1, "lineage": "made-up", "resources": [` +
		strings.Join(entries, ",") + `]}`
}

// savePlan plans without a refresh, so that the made-up state stands for Google Cloud.
func (w workspace) savePlan() (path string) {
	w.t.Helper()
	w.run("plan", "-refresh=false", "-out=saved")
	w.write("plan.json", w.run("show", "-json", "saved"))
	return filepath.Join(w.dir, "plan.json")
}

// readAs returns a line for each part of a saved plan's change.
func readAs(t *testing.T, path string) (lines []string) {
	t.Helper()
	change, err := planfile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	verb := map[bool]string{false: "set", true: "delete"}
	for _, c := range change.Reservations {
		settings, _ := json.Marshal([]any{c.Edition, c.Baseline, c.AutoscaleMaxSlots})
		lines = append(lines, fmt.Sprintf("%s %s:%s.%s %s", verb[c.Deleted], c.Project, c.Location, c.Name, settings))
	}
	for _, c := range change.Assignments {
		lines = append(lines, fmt.Sprintf("%s %s in %s:%s.%s",
			verb[c.Deleted], c.Assignee, c.Project, c.Location, c.Reservation))
	}
	for _, c := range change.Commitments {
		lines = append(lines, fmt.Sprintf("%s %d %s %s", verb[c.Deleted], c.Slots, c.Edition, c.Plan))
	}
	for _, c := range change.NotReviewed {
		lines = append(lines, "not reviewed "+c.Address)
	}
	return lines
}

// A configuration in testdata says how it must be read, in comments that start so.
const wantPrefix = "# want: "

func TestRealPlansAreReadAsTheirConfigurationsSay(t *testing.T) {
	t.Parallel()
	states := map[string]string{
		"references": stateOf(),
		"one_new":    stateOf(existingReservation("US", "old", 100)),
		"lifecycle": stateOf(
			existingReservation("US", "resized", 100), existingReservation("US", "replaced", 100),
			existingReservation("US", "renamed", 100), existingReservation("US", "moved", 100),
			existingReservation("US", "forgotten", 100), existingReservation("EU", "deleted", 100),
			existingReservation("US", "abandoned", 100).withPolicy("ABANDON"),
			existingReservation("US", "protected", 100).withPolicy("PREVENT"),
			existingAssignment("follows", "US", "replaced", "follows"),
		),
	}
	for _, program := range []string{"terraform", "tofu"} {
		for name, state := range states {
			t.Run(program+"/"+name, func(t *testing.T) {
				w := copyOf(t, filepath.Join("testdata", name))
				w.program = program
				w.write("providers.tf", adminGoogle)
				w.write("terraform.tfstate", state)
				w.initialize()
				var want []string
				for line := range strings.Lines(w.read("main.tf")) {
					if _, wanted, found := strings.Cut(line, wantPrefix); found {
						want = append(want, strings.TrimSpace(wanted))
					}
				}
				got := readAs(t, w.savePlan())
				if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}
