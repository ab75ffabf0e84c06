//go:build examples

package examples

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// These turn an example's providers from the live service to the sample.
const (
	offlineGoogle  = `provider "google" {` + offline + "}\n"
	sampleProvider = `provider "slotestimate" {
		project  = null
		location = null
		sample   = true
	}`
	sampleVariables = "project = \"sample-admin\"\nlocation = \"US\"\n"
)

func onSample(t *testing.T, example, variables string) workspace {
	t.Helper()
	return newWorkspace(t, example, map[string]string{
		"test_override.tf": offlineGoogle + sampleProvider,
		"terraform.tfvars": sampleVariables + variables,
	})
}

func planOnSample(t *testing.T, example, variables string) plan {
	t.Helper()
	return onSample(t, example, variables).plan()
}

type size struct {
	Baseline  int64 `json:"baseline_slots"`
	Autoscale int64 `json:"autoscale_max_slots"`
}

// recommended returns the size that the plan's recommendation gives a reservation.
func (p plan) recommended(t *testing.T, reservation string) size {
	t.Helper()
	var recommendation struct{ Reservations map[string]size }
	for _, read := range p.PriorState.Values.RootModule.Resources {
		if read.Type == "slotestimate_recommendation" {
			if err := json.Unmarshal(read.Values, &recommendation); err != nil {
				t.Fatal(err)
			}
		}
	}
	if recommendation.Reservations[reservation] == (size{}) {
		t.Fatalf("no slots are recommended for %s:\n%s", reservation, p.printed)
	}
	return recommendation.Reservations[reservation]
}

func (p plan) expectReservation(t *testing.T, label string, want size) {
	t.Helper()
	after := p.changes()["google_bigquery_reservation."+label].After
	got := size{Baseline: after.SlotCapacity}
	for _, block := range after.Autoscale {
		got.Autoscale += block.MaxSlots
	}
	if got != want || want.Autoscale == 0 && len(after.Autoscale) > 0 {
		t.Errorf("%s is planned as %+v, want %+v:\n%s", label, after, want, p.printed)
	}
}

func (p plan) expectSettings(t *testing.T, label, edition string, ignoreIdleSlots bool) {
	t.Helper()
	after := p.changes()["google_bigquery_reservation."+label].After
	if after.Edition != edition || after.IgnoreIdleSlots != ignoreIdleSlots {
		t.Errorf("%s is planned as %+v, want %s and ignore_idle_slots = %t", label, after, edition, ignoreIdleSlots)
	}
}

func (p plan) expectCheck(t *testing.T, name, want string) {
	t.Helper()
	if got := p.checkStatus(name); got != want {
		t.Errorf("check %s is %s, want %s:\n%s", name, got, want, p.printed)
	}
}

func TestEveryExampleHasATest(t *testing.T) {
	tested := []string{
		"README.md", "advice-only", "commitment", "data-sources", "demo", "find-savings", "move-off-on-demand", "pool",
		"provider", "reservation", "review",
	}
	entries, err := os.ReadDir(filepath.Join(root, "examples"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !slices.Contains(tested, entry.Name()) {
			t.Errorf("no test plans examples/%s", entry.Name())
		}
	}
}

func TestOversizedReservationShrinks(t *testing.T) {
	t.Parallel()
	p := planOnSample(t, "reservation", `reservation = "sample-bi"`)
	want := p.recommended(t, "sample-bi")
	p.expectReservation(t, "this", want)
	if want.Baseline+want.Autoscale >= 2000 ||
		!strings.Contains(p.printed, "Slot recommendation for reservation sample-bi") {
		t.Errorf("2,000 slots should shrink, and the plan should say why:\n%s", p.printed)
	}
}

func TestNewReservationGetsTheFallback(t *testing.T) {
	t.Parallel()
	planOnSample(t, "reservation", `reservation = "new"`).expectReservation(t, "this", size{0, 400})
}

// onReservation plans an example on a history with one reservation, etl, whose row ends in the given settings.
func onReservation(t *testing.T, example, variables, settings string) workspace {
	t.Helper()
	return newWorkspace(t, example, map[string]string{
		"history/jobs.json": flatJobs(8, 500),
		"history/reservations.csv": "change_timestamp,project_id,reservation_name,action,slot_capacity," +
			"edition,ignore_idle_slots,autoscale_max_slots,scaling_mode,max_slots\n" +
			hour(-24) + ",acme-admin,etl,CREATE,0," + settings + "\n",
		"test_override.tf": offlineGoogle + `provider "slotestimate" { history_files = ["history"] }`,
		"terraform.tfvars": "project = \"acme-admin\"\nlocation = \"US\"\n" + variables,
	})
}

func TestExamplesApplyTheAssumedSettings(t *testing.T) {
	t.Parallel()
	for example, c := range map[string]struct{ variables, label string }{
		"reservation":        {`reservation = "etl"`, "this"},
		"pool":               {`reservations = { etl = {} }`, `pool["etl"]`},
		"move-off-on-demand": {"reservation = \"etl\"\nprojects = [\"acme-etl\"]", "this"},
		"advice-only":        {"reservation = \"etl\"\nbaseline_slots = 0\nautoscale_max_slots = 1000", "this"},
	} {
		onReservation(t, example, c.variables, "ENTERPRISE,true,1000,,").plan().
			expectSettings(t, c.label, "ENTERPRISE", true)
	}
}

func TestAScalingModeStopsThePlan(t *testing.T) {
	t.Parallel()
	w := onReservation(t, "reservation", `reservation = "etl"`, "ENTERPRISE,true,0,AUTOSCALE_ONLY,1000")
	if printed, err := w.try("plan"); err == nil || !strings.Contains(printed, "Only google-beta can size") {
		t.Errorf("the google provider cannot set max_slots, so the plan should fail:\n%s", printed)
	}
}

func TestPoolSizesEachReservation(t *testing.T) {
	t.Parallel()
	p := planOnSample(t, "pool", `reservations = {
		sample-bi  = { max_slowdown_percent = 10 }
		sample-etl = { max_slots_floor = 700, max_slots_ceiling = 700 }
		new        = {}
	}`)
	etl := p.recommended(t, "sample-etl")
	p.expectReservation(t, `pool["sample-bi"]`, p.recommended(t, "sample-bi"))
	p.expectReservation(t, `pool["sample-etl"]`, size{etl.Baseline, 700 - etl.Baseline})
	p.expectReservation(t, `pool["new"]`, size{0, 200})
	p.expectCheck(t, "whole_pool", "pass")
}

func TestPoolWarnsOfReservationsManagedElsewhere(t *testing.T) {
	t.Parallel()
	planOnSample(t, "pool", `reservations = { sample-bi = {} }`).expectCheck(t, "whole_pool", "fail")
}

func TestMoveAssignsEachProject(t *testing.T) {
	t.Parallel()
	p := planOnSample(t, "move-off-on-demand",
		"reservation = \"analysis\"\nprojects = [\"sample-science\", \"sample-marketing\"]")
	p.expectReservation(t, "this", p.recommended(t, "analysis"))
	for _, project := range []string{"sample-science", "sample-marketing"} {
		got := p.changes()[`google_bigquery_reservation_assignment.queries["`+project+`"]`].After.Assignee
		if got != "projects/"+project {
			t.Errorf("the assignee of %s is %q", project, got)
		}
	}
}

func TestAdviceWarnsAndChangesNothing(t *testing.T) {
	t.Parallel()
	p := planOnSample(t, "advice-only", "reservation = \"sample-bi\"\nbaseline_slots = 0\nautoscale_max_slots = 2000")
	p.expectReservation(t, "this", size{0, 2000})
	p.expectCheck(t, "well_sized", "fail")
}

func TestAdviceIsSilentWithoutHistory(t *testing.T) {
	t.Parallel()
	p := planOnSample(t, "advice-only", "reservation = \"new\"\nbaseline_slots = 100\nautoscale_max_slots = 0")
	p.expectReservation(t, "this", size{100, 0})
	p.expectCheck(t, "well_sized", "pass")
}
