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

// onSample turns an example's providers from the live service to the sample.
const onSample = `
provider "google" {` + offline + `}
provider "slotestimate" {
  project  = null
  location = null
  sample   = true
}`

func planOnSample(t *testing.T, example, variables string) plan {
	t.Helper()
	return newWorkspace(t, example, map[string]string{
		"test_override.tf": onSample,
		"terraform.tfvars": "project = \"sample-admin\"\nlocation = \"US\"\n" + variables,
	}).plan()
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

func (p plan) expectCheck(t *testing.T, name, want string) {
	t.Helper()
	if got := p.checkStatus(name); got != want {
		t.Errorf("check %s is %s, want %s:\n%s", name, got, want, p.printed)
	}
}

func TestEveryExampleHasATest(t *testing.T) {
	tested := []string{"README.md", "advice-only", "commitment", "data-sources", "demo", "move-off-on-demand", "pool", "provider", "reservation"}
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
	if want.Baseline+want.Autoscale > 1000 || !strings.Contains(p.printed, "Slot recommendation for reservation sample-bi") {
		t.Errorf("2,000 slots should at least halve, and the plan should say why:\n%s", p.printed)
	}
}

func TestNewReservationGetsTheFallback(t *testing.T) {
	t.Parallel()
	planOnSample(t, "reservation", `reservation = "new"`).expectReservation(t, "this", size{0, 400})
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
	p := planOnSample(t, "move-off-on-demand", "reservation = \"analysis\"\nprojects = [\"sample-science\", \"sample-marketing\"]")
	p.expectReservation(t, "this", p.recommended(t, "analysis"))
	for _, project := range []string{"sample-science", "sample-marketing"} {
		if got := p.changes()[`google_bigquery_reservation_assignment.queries["`+project+`"]`].After.Assignee; got != "projects/"+project {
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
