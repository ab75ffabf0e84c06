package scenario

import (
	"slices"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

func queriesOf(assignee string) history.Assignment {
	return history.Assignment{Assignee: assignee, JobType: history.QueryJobs}
}

// office is a location in which projects ci and dbt are assigned to etl, and folder 1, which holds ci and looker, to
// bi. The edit may be nil.
func office(t *testing.T, edit func(*history.Inventory)) Scenario {
	t.Helper()
	h := sketch.New(history.Day).Reserve("bi", sketch.Sharing(0, 500)).Reserve("etl", sketch.Sharing(100, 1000)).
		Assign("etl", "ci", "dbt").Commit("annual", 100, 0)
	for project, in := range map[string]string{"ci": "etl", "dbt": "etl", "looker": "bi"} {
		h.Run(sketch.Jobs{In: in, Project: project, Every: history.Hour, Seconds: 10, Slots: 50})
	}
	source := h.Source()
	inventory := &source.Capacity
	inventory.Project, inventory.Location, inventory.AssignmentsKnown = "acme-admin", "EU", true
	inventory.Reservation("bi").Assignments = []history.Assignment{queriesOf("folders/1")}
	if edit != nil {
		edit(inventory)
	}
	request := history.Request{Window: history.NewWindow(inventory.JobSpan), Reservations: []string{"bi", "etl"}}
	totals, err := source.Totals(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	totals.Folders = map[string][]string{"ci": {"2", "1"}, "dbt": {}, "looker": {"1"}}
	return Today(usage.NewLocation(source.From, inventory, request, totals, nil)).
		Running(Divide(request, totals, &source.Set, history.Sampling{}, Division{}))
}

func planned(address string) Origin { return Origin{address, "acme-admin", "eu"} }

func assigning(assignee, reservation string) AssignmentChange {
	return AssignmentChange{Origin: planned(assignee), Assignment: queriesOf(assignee), Reservation: reservation}
}

func unassigning(assignee, reservation string) AssignmentChange {
	c := assigning(assignee, reservation)
	c.Deleted = true
	return c
}

func deleting(name string) []ReservationChange {
	return []ReservationChange{{Origin: planned(name), Name: name, Deleted: true}}
}

func mustApply(t *testing.T, today Scenario, change Change) *Applied {
	t.Helper()
	applied, err := today.Apply(&change)
	if err != nil {
		t.Fatal(err)
	}
	return applied
}

func addressesLeft(a *Applied) (addresses []string) {
	for _, left := range a.NotReviewed {
		addresses = append(addresses, left.Address)
	}
	return addresses
}

func TestWorkFollowsItsNearestAssignment(t *testing.T) {
	type moves = []AssignmentChange
	for name, c := range map[string]struct {
		change Change
		want   [3]string // where ci, dbt and looker run
	}{
		"no change":         {Change{}, [3]string{"etl", "etl", "bi"}},
		"falls to a folder": {Change{Assignments: moves{unassigning("projects/ci", "etl")}}, [3]string{"bi", "etl", "bi"}},
		"falls to on demand": {
			Change{Assignments: moves{unassigning("projects/dbt", "etl")}}, [3]string{"etl", history.OnDemand, "bi"},
		},
		"falls to the organization": {
			Change{Assignments: moves{assigning("organizations/9", "bi"), unassigning("projects/dbt", "etl")}},
			[3]string{"etl", "bi", "bi"},
		},
		"the nearer folder wins": {
			Change{Assignments: moves{unassigning("projects/ci", "etl"), assigning("folders/2", history.NoneName)}},
			[3]string{history.OnDemand, "etl", "bi"},
		},
		"created before it is deleted": {
			Change{
				Reservations: deleting("bi"),
				Assignments:  moves{assigning("folders/1", "etl"), unassigning("folders/1", "bi")},
			},
			[3]string{"etl", "etl", "etl"},
		},
	} {
		applied := mustApply(t, office(t, nil), c.change)
		var got [3]string
		for i, project := range []string{"ci", "dbt", "looker"} {
			got[i] = applied.Name(applied.PlacesOf(project)[0])
		}
		if got != c.want || len(applied.NotReviewed) > 0 {
			t.Errorf("%s: they run in %q, want %q; not reviewed: %v", name, got, c.want, applied.NotReviewed)
		}
	}
}

func TestAChangeKeepsWhatItLeavesOut(t *testing.T) {
	today := office(t, func(i *history.Inventory) { i.Reservation("bi").Live.Group = "all/batch" })
	applied := mustApply(t, today, Change{Reservations: []ReservationChange{
		{Origin: planned("etl"), Name: "ETL", Baseline: new(int64(200)), Group: new("batch")},
	}})
	want := sketch.Sharing(200, 1100) // The 900 slots of autoscaling stay on top of the baseline.
	want.Group = "all/batch"
	if got := applied.Reservations[applied.Index("etl")].Settings; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if today.Reservations[today.Index("etl")].Baseline != 100 {
		t.Error("today has changed too")
	}
}

func TestWhatCannotBeModelledIsListedAndChangesNothing(t *testing.T) {
	resize := func(origin Origin, name string) Change {
		return Change{Reservations: []ReservationChange{{Origin: origin, Name: name, Baseline: new(int64(50))}}}
	}
	ann := assigning("projects/new", "bi")
	ann.Principal = "ann@example.com"
	for name, c := range map[string]struct {
		change Change
		want   []string
	}{
		"another location":    {resize(Origin{"it", "acme-admin", "US"}, "etl"), []string{"it"}},
		"another project":     {resize(Origin{"it", "secret", "EU"}, "etl"), []string{"it"}},
		"unknown reservation": {resize(planned("it"), "dev"), []string{"it"}},
		"replaced by an assignment to nothing": {
			Change{Assignments: []AssignmentChange{unassigning("projects/ci", "etl"), assigning("projects/ci", "dev")}},
			[]string{"projects/ci"},
		},
		"an account, without user_email": {Change{Assignments: []AssignmentChange{ann}}, []string{"projects/new"}},
		"a deletion whose assignment may move": {
			Change{Reservations: deleting("bi"), NotReviewed: []NotReviewed{{Address: "folder"}}}, []string{"folder", "bi"},
		},
		"a commitment before its end": {Change{Commitments: []CommitmentChange{
			{Origin: planned("it"), Slots: 100, Plan: history.Annual, Deleted: true},
		}}, []string{"it"}},
	} {
		today := office(t, nil)
		applied := mustApply(t, today, c.change)
		if got := addressesLeft(applied); !slices.Equal(got, c.want) {
			t.Errorf("%s: not reviewed: %q, want %q", name, got, c.want)
		}
		if !slices.Equal(applied.Reservations, today.Reservations) || !slices.Equal(applied.Places, today.Places) ||
			applied.Committed(history.Enterprise) != 100 {
			t.Errorf("%s: it would %q", name, applied.Since(today).Phrases())
		}
		for _, left := range applied.NotReviewed {
			if strings.Contains(left.Reason, "secret") || strings.Contains(left.Reason, "@") {
				t.Errorf("%s: the reason gives a value away: %s", name, left.Reason)
			}
		}
	}
}

func TestNewTermsAreListed(t *testing.T) {
	today := office(t, nil)
	applied := mustApply(t, today, Change{Commitments: []CommitmentChange{
		{Origin: planned("longer"), Slots: 100, Plan: history.ThreeYear, Replaces: history.Annual},
		{Origin: planned("more"), Slots: 50, Plan: history.ThreeYear},
	}})
	phrases := applied.Since(today).Phrases()
	if len(applied.NewTerms) != 2 || !slices.Contains(phrases, "commit to 150 more ENTERPRISE slots for three years") {
		t.Errorf("got %v and %q", applied.NewTerms, phrases)
	}
}

func TestWhatGoogleWouldRefuseIsAnError(t *testing.T) {
	bi := func(c ReservationChange) Change {
		c.Origin, c.Name = planned("bi"), "bi"
		return Change{Reservations: []ReservationChange{c}}
	}
	for want, change := range map[string]Change{
		"bi is deleted while folders/1 is still assigned": {Reservations: deleting("bi")},
		"with an assignment that it cannot take":          bi(ReservationChange{Edition: new(history.Standard)}),
		"bi.baseline_slots is 70":                         bi(ReservationChange{Baseline: new(int64(70))}),
		"bi.max_slots is needed":                          bi(ReservationChange{Mode: new(history.AllSlots)}),
		"steps of 50": {
			Commitments: []CommitmentChange{{Origin: planned("it"), Slots: 70, Plan: history.Annual}},
		},
	} {
		if _, err := office(t, nil).Apply(&change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
