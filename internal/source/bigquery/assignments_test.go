package bigquery

import (
	"slices"
	"strings"
	"testing"

	pb "cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/genproto/googleapis/type/expr"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
)

func TestAnAssignmentIsReadOrHoldsItsReservation(t *testing.T) {
	t.Parallel()
	const pool = "principal://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/subject/main"
	beta := func(principal string) []history.Assignment {
		return []history.Assignment{{Assignee: "projects/beta", JobType: "QUERY", Principal: principal}}
	}
	for name, c := range map[string]struct {
		edit  func(*pb.Assignment)
		want  []history.Assignment
		holds bool
	}{
		"pending": {func(a *pb.Assignment) { a.State = pb.Assignment_PENDING }, nil, false},
		"user": {
			func(a *pb.Assignment) { a.Principal = "principal://goog/subject/Ann@Example.com" },
			beta("ann@example.com"), false,
		},
		"no address": {func(a *pb.Assignment) { a.Principal = pool }, beta(strings.ToLower(pool)), false},
		"condition":  {func(a *pb.Assignment) { a.Condition = &expr.Expr{Expression: "true"} }, nil, true},
		"precedence": {func(a *pb.Assignment) { a.Precedence = 10 }, beta(""), true},
		"a principal's cap": {
			func(a *pb.Assignment) {
				a.Principal = "principal://goog/subject/ann@example.com"
				a.SchedulingPolicy = &pb.SchedulingPolicy{MaxSlots: new(int64(100))}
			},
			beta("ann@example.com"), true,
		},
	} {
		recorded := randomHistory(10, 5)
		recorded.Capacity.Reservations[1].Assignments = beta("")
		inventory := inventoryOf(t, configFor(serve(t, recorded, fake.Options{Prepared: true, EditAssignment: c.edit})))
		etl := inventory.Reservation("etl")
		holds := slices.ContainsFunc(etl.Findings, func(f finding.Finding) bool { return f.Gravity == finding.Holds })
		if !slices.Equal(etl.Assignments, c.want) || holds != c.holds || etl.ProjectCaps != nil ||
			len(inventory.Reservation("bi").Findings) > 0 {
			t.Errorf("%s: the reservation is %+v", name, etl)
		}
	}
}

func TestProjectCapsAreReadThroughTimeAndHoldNothing(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(10, 5)
	bi, etl := &recorded.Capacity.Reservations[0], &recorded.Capacity.Reservations[1]
	// Only etl has a timeline, so bi's cap is known from today's alone.
	bi.Amend(0, func(s *history.Settings) { s.ProjectCap.Concurrency = 5 })
	etl.Amend(start+history.Day, func(s *history.Settings) { s.ProjectCap = history.ProjectCap{Slots: 100} })
	etl.Amend(start+2*history.Day, func(s *history.Settings) { s.ProjectCap = history.ProjectCap{} })
	etl.ProjectCaps = map[string]history.ProjectCap{"alpha": {Slots: 200}, "delta": {Slots: 100, Concurrency: 2}}
	bi.Findings = []finding.Finding{finding.ProjectCaps("bi", true, nil)}
	etl.Findings = []finding.Finding{finding.ProjectCaps("etl", false, []string{"alpha", "delta"})}
	eachEngine(t, func(t *testing.T, options fake.Options) {
		got := inventoryOf(t, configFor(serve(t, recorded, options))).Reservations
		for i, r := range got {
			want := recorded.Capacity.Reservations[i]
			for second := int64(start - history.Day); second < now; second += history.Hour {
				wanted, _ := want.At(second)
				if settings, _ := r.At(second); settings != wanted {
					t.Fatalf("at %s, %s has %+v, want %+v", history.Format(second), r.Name, settings, wanted)
				}
			}
			r.Created, r.Changes = want.Created, want.Changes
			if diff := cmp.Diff(want, r); diff != "" || anyHolds(r.Findings) {
				t.Errorf("with the findings %v (-recorded +live):\n%s", r.Findings, diff)
			}
		}
	})
}
