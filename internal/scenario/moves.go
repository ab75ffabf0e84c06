package scenario

import (
	"maps"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Moving returns the scenario with every type of some projects' jobs assigned to a place.
// A project that is there already keeps the jobs that it sends elsewhere on purpose.
func (s Scenario) Moving(projects []string, place int) Scenario {
	for _, project := range projects {
		for _, jobType := range s.JobTypesOf(project) {
			own := history.Assignment{Assignee: projectPrefix + project, JobType: jobType}
			if !slices.ContainsFunc(s.today.rules.Assignments, func(a Assignment) bool { return a.Assignment == own }) {
				s.Rules = s.Rules.without(own) // A move back to where it is today needs no assignment.
			}
			if s.assignedPlace(project, jobType) != s.Name(place) {
				s.Rules = s.Rules.with(Assignment{own, s.Name(place)})
			}
		}
	}
	s, _ = s.placed()
	return s
}

// JobTypesOf returns the types of job that a project runs or has an assignment for, and always queries.
func (s Scenario) JobTypesOf(project string) []string {
	types := []string{history.QueryJobs}
	for _, i := range s.Work.OfProject(project) {
		types = append(types, s.Work.Workloads[i].JobType)
	}
	for _, a := range s.Rules.Assignments {
		if a.Assignee == projectPrefix+project {
			types = append(types, a.JobType)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(types)))
}

// assignedUnder returns where some rules assign a workload, if that is known. To have no assignment counts
// as on demand only where some of the project's jobs bear that out, since an export may lack one.
func (s Scenario) assignedUnder(rules Rules, w *Workload) (name string, known bool) {
	if a, assigned := rules.assignmentOf(w); assigned {
		return a.Reservation, true
	}
	runsOnDemand := func(i int) bool {
		return s.Work.Workloads[i].JobType == w.JobType && s.today.names[i] == history.OnDemand
	}
	return history.OnDemand,
		rules.complete && len(rules.possible(w)) == 1 && slices.ContainsFunc(s.Work.OfProject(w.Project), runsOnDemand)
}

// assignedPlace returns where one type of a project's jobs is assigned. If no assignment says, most of them do.
func (s Scenario) assignedPlace(project, jobType string) string {
	if name, known := s.assignedUnder(s.Rules, &Workload{Project: project, JobType: jobType}); known {
		return name
	}
	slotMs, most := map[string]int64{}, history.OnDemand
	for _, i := range s.Work.OfProject(project) {
		if w, name := &s.Work.Workloads[i], s.today.names[i]; w.JobType == jobType && w.Principal == "" {
			slotMs[name] += w.SlotMs + 1
			if slotMs[name] >= slotMs[most] {
				most = name
			}
		}
	}
	return most
}

// Routing returns the scenario with some of the work's routes, counted from one, leading to a place.
func (s Scenario) Routing(routes []int, place int) Scenario {
	all := map[int]string{}
	maps.Copy(all, s.Rules.Routes)
	for _, route := range routes {
		all[route] = s.Name(place)
	}
	s.Rules.Routes = all
	s, _ = s.placed()
	return s
}

// WithoutIdleRoutes returns the scenario without the routes that send jobs where they would run anyway.
func (s Scenario) WithoutIdleRoutes() Scenario {
	unrouted := s
	unrouted.Rules.Routes = nil
	unrouted, _ = unrouted.placed()
	needed := map[int]string{}
	for i, w := range s.Work.Workloads {
		if s.Places[i] != unrouted.Places[i] {
			needed[w.Route] = s.Rules.Routes[w.Route]
		}
	}
	s.Rules.Routes = needed
	return s
}

// placed returns the scenario with each workload where its rules send it, and the workloads for which that is unsure.
func (s Scenario) placed() (_ Scenario, unsure []int) {
	s.Places = make([]int, len(s.Work.Workloads))
	for i := range s.Work.Workloads {
		name, routed := s.Rules.Routes[s.Work.Workloads[i].Route]
		if !routed {
			var sure bool
			name, sure = s.assignedTo(i)
			if !sure {
				unsure = append(unsure, i)
			}
		}
		s.Places[i] = s.Index(name)
	}
	return s, unsure
}

// assignedTo returns where a workload runs once today's assignments have become the scenario's.
func (s Scenario) assignedTo(workload int) (name string, sure bool) {
	w, today := &s.Work.Workloads[workload], s.today.names[workload]
	before, after := s.today.rules.possible(w), s.Rules.possible(w)
	place := s.Index(today)
	deleted := place >= 0 && s.Reservations[place].Absent
	if !deleted && (slices.Equal(before, after) || s.NamesItsPlace(workload)) {
		return today, true
	}
	// Where its folders are unknown, the place in which it runs may tell which assignment it follows.
	followed := slices.DeleteFunc(slices.Clone(before), func(a Assignment) bool { return a.Reservation != today })
	var places []string
	for _, a := range after {
		if mayFollow(a, before, followed, after) {
			places = append(places, a.Reservation)
		}
	}
	// An assignment that the history lacks may be nearer than any but the project's own, or the one that it follows.
	nearest := after[0].Assignee
	sure = len(slices.Compact(places)) == 1 && (s.Rules.complete || nearest == projectPrefix+w.Project ||
		slices.ContainsFunc(followed, func(a Assignment) bool { return a.Assignee == nearest && nearest != "" }))
	switch {
	case sure:
		return places[0], true
	case deleted:
		return s.Rules.likeliestPlace(w), false
	default:
		return today, false
	}
}

// mayFollow reports whether a workload may follow an assignment, given those that it may have followed before.
func mayFollow(a Assignment, before, followed, after []Assignment) bool {
	sameAssignee := func(a Assignment) func(Assignment) bool {
		return func(b Assignment) bool { return a.Assignee == b.Assignee }
	}
	isFolder := func(a Assignment) bool { return strings.HasPrefix(a.Assignee, folderPrefix) }
	if len(after) == 1 || len(followed) == 0 || isFolder(a) && !slices.ContainsFunc(before, sameAssignee(a)) {
		return true
	}
	return slices.ContainsFunc(followed, func(was Assignment) bool {
		if was.Assignee == "" || isOrganization(was.Assignee) {
			return !isFolder(a)
		}
		// Once its own assignment has gone, any other folder may be above it.
		return was.Assignee == a.Assignee || !slices.ContainsFunc(after, sameAssignee(was))
	})
}

// NamesItsPlace reports whether a workload runs elsewhere than it is assigned today, so that no assignment moves it.
func (s Scenario) NamesItsPlace(workload int) bool {
	name, known := s.assignedUnder(s.today.rules, &s.Work.Workloads[workload])
	return known && name != s.today.names[workload]
}

// FollowsItsProject reports whether a workload runs wherever its project's general assignment sends it.
func (s Scenario) FollowsItsProject(workload int) bool {
	w := &s.Work.Workloads[workload]
	_, routed := s.Rules.Routes[w.Route]
	a, _ := s.Rules.assignmentOf(w)
	return !routed && a.Principal == "" && !s.NamesItsPlace(workload)
}

// AssignedPlace returns where a project's queries are assigned.
func (s Scenario) AssignedPlace(project string) int {
	return s.Index(s.assignedPlace(project, history.QueryJobs))
}

// TakenIn returns the workloads that run in a place, and that really ran in another.
func (s Scenario) TakenIn(place int) []int {
	ranThere := func(i int) bool { return s.Work.Workloads[i].Reservation == s.Name(place) }
	return slices.DeleteFunc(s.WorkloadsIn(place), ranThere)
}
