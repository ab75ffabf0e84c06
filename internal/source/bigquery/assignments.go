package bigquery

import (
	"cmp"
	"slices"
	"strings"

	pb "cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// assignmentsOf leaves out those without a job type, which only cap a project,
// and those with a condition, which would pass for routing all of their assignee's jobs.
func (l *listing) assignmentsOf(name string) (assignments []history.Assignment) {
	for _, a := range l.assignments[name] {
		if a.GetJobType() != pb.Assignment_JOB_TYPE_UNSPECIFIED && a.GetCondition().GetExpression() == "" {
			assignments = append(assignments, history.Assignment{
				Assignee: a.GetAssignee(), JobType: a.GetJobType().String(),
				Principal: history.PrincipalAddress(a.GetPrincipal()),
			})
		}
	}
	slices.SortFunc(assignments, func(a, b history.Assignment) int {
		return cmp.Or(cmp.Compare(a.Assignee, b.Assignee), cmp.Compare(a.JobType, b.JobType),
			cmp.Compare(a.Principal, b.Principal))
	})
	return slices.Compact(assignments)
}

func capOf(policy *pb.SchedulingPolicy) history.ProjectCap {
	return history.ProjectCap{Slots: policy.GetMaxSlots(), Concurrency: policy.GetConcurrency()}
}

// isModelled reports whether it is known which jobs an assignment routes or caps.
func isModelled(a *pb.Assignment) bool {
	isWholeProject := strings.HasPrefix(a.GetAssignee(), "projects/") && a.GetPrincipal() == ""
	return a.GetCondition().GetExpression() == "" && a.GetPrecedence() == 0 &&
		(isWholeProject || capOf(a.GetSchedulingPolicy()) == history.ProjectCap{})
}

func (l *listing) unmodelledAssignees(name string) (assignees []string) {
	for _, a := range l.assignments[name] {
		if !isModelled(a) {
			assignees = append(assignees, a.GetAssignee())
		}
	}
	return asSet(assignees)
}

// projectCapsOf returns the caps that assignments give, by project. Of several for one limit, the lowest holds.
func (l *listing) projectCapsOf(name string) (caps map[string]history.ProjectCap) {
	lowest := func(a, b int64) int64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	for _, a := range l.assignments[name] {
		given := capOf(a.GetSchedulingPolicy())
		if given == (history.ProjectCap{}) || !isModelled(a) {
			continue
		}
		if caps == nil {
			caps = map[string]history.ProjectCap{}
		}
		project := strings.TrimPrefix(a.GetAssignee(), "projects/")
		caps[project] = history.ProjectCap{
			Slots: lowest(given.Slots, caps[project].Slots), Concurrency: lowest(given.Concurrency, caps[project].Concurrency),
		}
	}
	return caps
}

// externalReservations returns those with an ML_EXTERNAL assignment. See history.Facts.External.
func (l *listing) externalReservations() (names []string) {
	for name, assignments := range l.assignments {
		if slices.ContainsFunc(assignments, func(a *pb.Assignment) bool {
			return a.GetJobType() == pb.Assignment_ML_EXTERNAL
		}) {
			names = append(names, name)
		}
	}
	return asSet(names)
}
