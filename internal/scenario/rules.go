package scenario

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Rules decide where a job runs: its first route, or else its nearest assignment.
type Rules struct {
	Assignments []Assignment
	Routes      map[int]string // by Workload.Route: the name of a place

	complete bool                // no assignment is missing
	folders  map[string][]string // as in history.Totals
}

// Assignment sends one kind of an assignee's jobs to a place.
type Assignment struct {
	history.Assignment
	Reservation string // or history.OnDemand
}

const (
	projectPrefix      = "projects/"
	folderPrefix       = "folders/"
	organizationPrefix = "organizations/"
)

func rulesOf(location *usage.Location) Rules {
	inventory := location.Inventory
	rules := Rules{complete: inventory.AssignmentsKnown, folders: location.Totals.Folders}
	for _, a := range inventory.Unreserved {
		rules.Assignments = append(rules.Assignments, Assignment{a, history.OnDemand})
	}
	for _, r := range inventory.Reservations {
		for _, a := range r.Assignments {
			if r.Live != nil || len(r.Changes) == 0 {
				rules.Assignments = append(rules.Assignments, Assignment{a, r.Name})
			}
		}
	}
	return rules
}

// Project returns the id of the assignee, if that is a project.
func (a Assignment) Project() (id string, isProject bool) {
	return strings.CutPrefix(a.Assignee, projectPrefix)
}

// covers reports whether the assignment is for a workload's type of job, and for its account.
func (a Assignment) covers(w *Workload) bool {
	return a.JobType == w.JobType && (a.Principal == "" || a.Principal == w.Principal)
}

// at returns the assignment that a workload follows among those of the assignees that pass a test.
// An account's own beats the general one. Exports do not show accounts, so of equals the jobs tell which it is.
func (r Rules) at(w *Workload, isAssignee func(string) bool) (found Assignment, exists bool) {
	for _, a := range r.Assignments {
		better := !exists || a.Principal > found.Principal || a.Principal == found.Principal && a.Reservation == w.Reservation
		if a.covers(w) && isAssignee(a.Assignee) && better {
			found, exists = a, true
		}
	}
	return found, exists
}

func isOrganization(assignee string) bool { return strings.HasPrefix(assignee, organizationPrefix) }

// assignmentOf returns a workload's nearest assignment, if it has one and its folders leave no doubt.
func (r Rules) assignmentOf(w *Workload) (Assignment, bool) {
	possible := r.possible(w)
	return possible[0], len(possible) == 1 && possible[0].Assignee != ""
}

// possible returns the assignments that a workload may follow. There are several only where its folders
// are unknown. The last is the furthest, and is the zero value if the workload may have none.
func (r Rules) possible(w *Workload) (possible []Assignment) {
	folders, known := r.folders[w.Project]
	assignees := []string{projectPrefix + w.Project}
	for _, number := range folders {
		assignees = append(assignees, folderPrefix+number)
	}
	for _, assignee := range assignees {
		if a, exists := r.at(w, func(other string) bool { return other == assignee }); exists {
			return []Assignment{a}
		}
	}
	for _, a := range r.Assignments {
		if !known && a.covers(w) && strings.HasPrefix(a.Assignee, folderPrefix) {
			possible = append(possible, a)
		}
	}
	furthest, _ := r.at(w, isOrganization)
	return append(possible, furthest)
}

// likeliestPlace returns where a workload runs if it cannot stay.
// The organization's assignment is surer than a folder's.
func (r Rules) likeliestPlace(w *Workload) string {
	for _, a := range slices.Backward(r.possible(w)) {
		if a.Assignee != "" && a.Reservation != w.Reservation {
			return a.Reservation
		}
	}
	return history.OnDemand
}

// hasPrincipalFor reports whether some account has an assignment to where a workload ran.
func (r Rules) hasPrincipalFor(w *Workload) bool {
	return slices.ContainsFunc(r.Assignments, func(a Assignment) bool {
		return a.Principal != "" && a.Reservation == w.Reservation && a.JobType == w.JobType
	})
}

// To returns the assignments to a place.
func (r Rules) To(name string) []Assignment {
	return slices.DeleteFunc(slices.Clone(r.Assignments), func(a Assignment) bool { return a.Reservation != name })
}

// ProjectsIn returns the projects that are assigned to a reservation by name.
func (r Rules) ProjectsIn(name string) (ids []string) {
	for _, a := range r.To(name) {
		if id, isProject := a.Project(); isProject {
			ids = append(ids, id)
		}
	}
	return ids
}

// TakesContinuous reports whether a reservation is for continuous queries, and so for no other jobs.
func (r Rules) TakesContinuous(name string) bool {
	return slices.ContainsFunc(r.Assignments, func(a Assignment) bool {
		return a.Reservation == name && a.JobType == history.ContinuousJobs
	})
}

// with returns the rules with an assignment, in place of any other for the same jobs.
func (r Rules) with(a Assignment) Rules {
	r = r.without(a.Assignment)
	r.Assignments = append(r.Assignments, a)
	return r
}

func (r Rules) without(a history.Assignment) Rules {
	r.Assignments = slices.DeleteFunc(slices.Clone(r.Assignments), func(b Assignment) bool { return b.Assignment == a })
	return r
}
