package scenario

import (
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Package examples plans instructions with the real Google provider.

func expectSteps(t *testing.T, today Scenario, change Change, phrases ...string) string {
	t.Helper()
	whole := mustApply(t, today, change).Since(today).Instructions()
	rest := strings.Join(strings.Fields(whole), " ")
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", phrase, whole)
		}
	}
	return whole
}

func TestSlotsAreAddedBeforeJobsMoveAndTakenAwayAfter(t *testing.T) {
	how := expectSteps(t, office(t, nil), Change{
		Reservations: []ReservationChange{
			{Name: "etl", AutoscaleMaxSlots: new(int64(0))}, {Name: "dev", AutoscaleMaxSlots: new(int64(300))},
		},
		Assignments: []AssignmentChange{assigning("projects/ci", "dev")},
	},
		`"dev" { project = "acme-admin" location = "EU"`, "autoscale { max_slots = 300 }",
		"Google refuses a second one", "--destination_reservation_id=dev acme-admin:EU.etl.ASSIGNMENT_ID",
		"reservation = google_bigquery_reservation.dev.id",
		`"etl" { project = "acme-admin" location = "EU"`, "slot_capacity = 100")
	if strings.Count(how, "autoscale {") != 1 {
		t.Errorf("an autoscale block of no slots never settles:\n%s", how)
	}
}

func TestAnotherEditionIsCreatedBesideTheOldReservation(t *testing.T) {
	today := office(t, func(i *history.Inventory) {
		ann := queriesOf("projects/looker")
		ann.Principal = "ann@example.com"
		i.Reservation("etl").Assignments = append(i.Reservation("etl").Assignments, ann)
	})
	how := expectSteps(t, today, Change{Reservations: []ReservationChange{
		{Name: "etl", Edition: new(history.Standard), Baseline: new(int64(0))},
	}},
		`name = "etl-standard" edition = "STANDARD"`, `assignee = "projects/ci"`, `assignee = "projects/dbt"`,
		`one account's queries of "projects/looker" to "etl-standard"`, `reservation "etl" has no assignments`)
	if strings.Contains(how, "@") || strings.Count(how, "assignee ") != 2 {
		t.Errorf("one account's assignment is named, or is made everybody's:\n%s", how)
	}
}

func TestSQLIsPlainAloneAndACommentBesideHCL(t *testing.T) {
	const statement = "ALTER PROJECT `acme-admin` SET OPTIONS (`region-eu.preflight_fluid_autoscaling_reservations` = " +
		`["bi", "etl"]);`
	today := office(t, func(i *history.Inventory) { i.Reservation("bi").Live.Fluid = true })
	fluid := ReservationChange{Name: "etl", Fluid: new(true)}
	how := expectSteps(t, today, Change{Reservations: []ReservationChange{fluid}}, "-- ")
	if !strings.Contains(how, "\n"+statement) {
		t.Errorf("the statement is not plain:\n%s", how)
	}
	fluid.Baseline = new(int64(200))
	expectSteps(t, today, Change{Reservations: []ReservationChange{fluid}}, "slot_capacity = 200", "# "+statement)
}

func TestNamesStayText(t *testing.T) {
	today := office(t, func(i *history.Inventory) { i.Project = "a`; DROP TABLE b" })
	how := expectSteps(t, today, Change{
		Reservations: []ReservationChange{{Name: "etl", Fluid: new(true)}},
		Assignments:  []AssignmentChange{{Assignment: queriesOf("projects/${file(\"a\")}\nb"), Reservation: "bi"}},
	}, "`ADMIN_PROJECT`", `assignee = "projects/$${file(\"a\")}\nb"`)
	if strings.Contains(how, "DROP") {
		t.Errorf("a name has become code:\n%s", how)
	}
}
