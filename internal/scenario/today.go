package scenario

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Today returns a location with its live settings, schedules, commitments and assignments. It has no work yet.
func Today(location *usage.Location) Scenario {
	s := Scenario{location: location, OnDemandGrowth: 1, Rules: rulesOf(location)}
	for _, pool := range location.Pools {
		for _, r := range pool.Reservations {
			if schedule := ScheduleOf(location, r); r.Live != nil || schedule != nil {
				s.Reservations = append(s.Reservations, Reservation{
					Name: r.Name, Edition: r.Edition, Settings: r.Latest(), Schedule: schedule, Growth: 1, Failover: r.Failover,
				})
			}
		}
		s = s.WithCommitments(pool.Edition, pool.Commitments(history.Active)...)
	}
	return s
}

// placement is where each workload runs, by name, under some rules.
type placement struct {
	names []string
	rules Rules
}

// Running returns today's scenario with some work, each workload in the place where it would run today.
func (s Scenario) Running(work *Work) Scenario {
	s.Work, s.today, s.Places = work, &placement{rules: s.Rules}, nil
	for i := range work.Workloads {
		name := s.whereToday(&work.Workloads[i])
		s.today.names, s.Places = append(s.today.names, name), append(s.Places, s.Index(name))
	}
	return s
}

// whereToday returns where a workload ran, unless it has moved since. A job can name
// a reservation of its own, so a project that went on using two places at once has not moved.
func (s Scenario) whereToday(w *Workload) string {
	assignment, assigned := s.Rules.assignmentOf(w)
	switch {
	case s.isTemporary(w.Reservation):
		return w.Reservation
	case s.IsGone(w.Reservation):
		return s.Rules.likeliestPlace(w)
	case assigned && w.Reservation == history.Elsewhere && assignment.Assignee != projectPrefix+w.Project:
		return w.Reservation // The other administration project has the nearer assignment.
	case !s.Work.Jobs.Known.Users && s.Rules.hasPrincipalFor(w):
		return w.Reservation // These may be that account's jobs.
	}
	successor, alongside := w, false
	for _, i := range s.Work.OfProject(w.Project) {
		other := &s.Work.Workloads[i]
		if other.JobType != w.JobType || other.Principal != w.Principal || other.Created.Start == 0 {
			continue
		}
		// An assignment takes a while to reach every job.
		follows := other.Created.Start > w.Created.End-history.Hour
		alongside = alongside || other.Reservation == assignment.Reservation && !follows
		if follows && other.Created.End > successor.Created.End && !s.IsGone(other.Reservation) {
			successor = other
		}
	}
	switch {
	case assigned && !alongside:
		return assignment.Reservation
	case !assigned && w.Created.End != 0 && w.Created.End < s.location.Window().End-history.Day &&
		!s.isTemporary(successor.Reservation):
		return successor.Reservation
	default:
		return w.Reservation
	}
}

// IsGone reports whether a reservation of the window has been deleted, or has been left with no way to get a slot.
func (s Scenario) IsGone(name string) bool {
	r := s.location.Reservation(name)
	return r != nil && !s.isTemporary(name) &&
		(r.Live == nil || !r.Standby && r.Live.MaxSlots == 0 && !capacity.Borrows(*r.Live) && !s.isScheduled(name))
}

func (s Scenario) isScheduled(name string) bool {
	place := s.Index(name)
	return place >= 0 && s.Reservations[place].Schedule != nil
}

func (s Scenario) isTemporary(name string) bool {
	return s.isScheduled(name) &&
		IsTemporary(s.location.Inventory, s.location.Reservation(name).Reservation, s.location.Window().Period)
}

// DivisionFor returns what a location's assignments, and a change that may be nil, can tell apart.
func DivisionFor(inventory *history.Inventory, change *Change) (by Division) {
	all := slices.Clone(inventory.Unreserved)
	for _, r := range inventory.Reservations {
		all = append(all, r.Assignments...)
		isContinuous := func(a history.Assignment) bool { return a.JobType == history.ContinuousJobs }
		if slices.ContainsFunc(r.Assignments, isContinuous) {
			by.Continuous = append(by.Continuous, r.Name)
		}
	}
	if change != nil {
		by.Routes = change.Routes
		for _, c := range change.Assignments {
			all = append(all, c.Assignment)
		}
	}
	for _, a := range all {
		if a.Principal != "" && !slices.Contains(by.Principals, a.Principal) {
			by.Principals = append(by.Principals, a.Principal)
		}
	}
	return by
}
