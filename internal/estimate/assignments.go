package estimate

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// assignedReservation returns where a project's queries are assigned by name, or else history.OnDemand.
// An assignment to no reservation counts as one.
func (d *dataset) assignedReservation(project string) (name string, assigned bool) {
	for i := range d.inventory.Reservations {
		if r := &d.inventory.Reservations[i]; r.Live != nil && slices.Contains(assignedProjects(r, "QUERY"), project) {
			return r.Name, true
		}
	}
	return history.OnDemand, slices.Contains(history.AssignedProjects(d.inventory.Unreserved, "QUERY"), project)
}

// emptied reports whether a reservation has been deleted, or has been left with no way to get a slot.
func (r *reservation) emptied() bool {
	return r.Live == nil || !r.Standby && r.Live.MaxSlots == 0 && !capacity.Borrows(*r.Live)
}

// placeIfEmptied returns where a workload ran or, if it can run there no longer, where its project is assigned.
func (d *dataset) placeIfEmptied(w workload) string {
	if r := d.reservation(w.reservation); r == nil || !r.emptied() {
		return w.reservation
	}
	if place, assigned := d.assignedReservation(w.project); assigned {
		return place
	}
	// The views do not say which folder a project is in, so the organization's assignment is the surer one.
	for _, parent := range []string{"organizations/", "folders/"} {
		for _, r := range d.inventory.Reservations {
			if r.Live != nil && r.Name != w.reservation && slices.ContainsFunc(r.Assignments, func(a history.Assignment) bool {
				return a.JobType == "QUERY" && strings.HasPrefix(a.Assignee, parent)
			}) {
				return r.Name
			}
		}
	}
	return history.OnDemand
}

// placeToday returns where a workload's jobs would run today. A job can name a reservation of its
// own, so a project that went on using two places at once is not taken to have moved.
func (d *dataset) placeToday(jobs *jobHistory, w workload) string {
	if r := d.reservation(w.reservation); r != nil && r.emptied() {
		return d.placeIfEmptied(w)
	}
	if slices.Contains(assignedProjects(d.inventory.Reservation(w.reservation), ""), w.project) {
		return w.reservation
	}
	place, assigned := d.assignedReservation(w.project)
	if !assigned {
		return w.reservation
	}
	// An assignment takes a while to reach every job.
	there := jobs.traits()[workload{place, w.project}]
	if there.firstCreatedMs == 0 || there.firstCreatedMs > jobs.traits()[w].lastCreatedMs-history.Hour*1000 {
		return place
	}
	return w.reservation
}

// assignedPlace returns where a project's assignment sends its jobs, given where each workload runs today. Unless it
// is assigned by name, that is where its largest workload runs. Assigning it there again would move none of its jobs.
func (d *dataset) assignedPlace(jobs *jobHistory, project string, placeOf placement) string {
	place, assigned := d.assignedReservation(project)
	if assigned {
		return place
	}
	var most int64
	for _, stream := range d.totals.SortedStreams() {
		if work := d.totals.Streams[stream].Projects[project]; work != nil && work.SlotMs >= most {
			place, most = placeOf(jobs, workload{stream.Reservation, project}), work.SlotMs
		}
	}
	return place
}

// departureFindings say if a notable part of a reservation's load is of projects that are assigned elsewhere today.
// It is still sized for that load, since their jobs may go on naming it.
func (r *reservation) departureFindings() []finding.Finding {
	byID, all := r.data.projects(r.streams())
	var slotMs int64
	departed := where(sortedKeys(byID), func(id string) bool {
		_, assigned := r.data.assignedReservation(id)
		return assigned && !slices.Contains(assignedProjects(r.Reservation, ""), id)
	})
	for _, id := range departed {
		slotMs += byID[id].SlotMs
	}
	share := percent(float64(slotMs), float64(all.SlotMs))
	if r.emptied() || share <= notablePercent {
		return nil
	}
	return []finding.Finding{finding.ProjectMovedOut(r.Name, departed, share)}
}

// inherits reports whether a reservation serves a folder or an organization, and so projects that are not named.
func inherits(r *history.Reservation) bool {
	return r != nil && slices.ContainsFunc(r.Assignments, func(a history.Assignment) bool {
		return !strings.HasPrefix(a.Assignee, "projects/")
	})
}

// unassigned reports whether the assignments are known, and none can route a project's queries to a reservation.
func (d *dataset) unassigned(w workload) bool {
	known := d.source.FollowsClock || slices.ContainsFunc(d.inventory.Reservations, func(r history.Reservation) bool {
		return len(r.Assignments) > 0
	})
	place, _ := d.assignedReservation(w.project)
	return known && place == history.OnDemand && !inherits(d.inventory.Reservation(w.reservation))
}

// takesContinuous reports whether a reservation has an assignment for continuous queries.
func takesContinuous(r *history.Reservation) bool {
	return r != nil &&
		slices.ContainsFunc(r.Assignments, func(a history.Assignment) bool { return a.JobType == "CONTINUOUS" })
}

// takesOnlyQueries reports whether a reservation has no assignment that on-demand or Standard could not take over.
func takesOnlyQueries(r *history.Reservation) bool {
	return r == nil || !slices.ContainsFunc(r.Assignments, func(a history.Assignment) bool {
		return a.JobType != "QUERY" && a.JobType != "PIPELINE"
	})
}

// servesMoreThanQueries reports whether a reservation may run a project's
// other jobs, which would not follow its queries.
func servesMoreThanQueries(r *history.Reservation, project string) bool {
	return r != nil && slices.ContainsFunc(r.Assignments, func(a history.Assignment) bool {
		return a.JobType != "QUERY" && (a.Assignee == "projects/"+project || !strings.HasPrefix(a.Assignee, "projects/"))
	})
}
