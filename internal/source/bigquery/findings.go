package bigquery

import (
	"maps"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// reservationFindings says where the history is not the whole story of a reservation.
func (c *Config) reservationFindings(r *history.Reservation, today *listing, before *past) (found []finding.Finding) {
	if hidden := c.hiddenAssignees(r, before.projectNumbers); len(hidden) > 0 {
		found = append(found, finding.PartialHistory(r.Name, hidden))
	}
	if r.Standby {
		found = append(found, finding.FailoverSecondary(r.Name, today.reservations[r.Name].GetPrimaryLocation()))
	}
	if unmodelled := today.unmodelledAssignees(r.Name); len(unmodelled) > 0 {
		found = append(found, finding.AssignmentNotModelled(r.Name, unmodelled))
	}
	if len(r.ProjectCaps) > 0 || r.Live != nil && r.Live.ProjectCap != (history.ProjectCap{}) {
		everyProject := r.Live.ProjectCap != history.ProjectCap{}
		found = append(found, finding.ProjectCaps(r.Name, everyProject, slices.Sorted(maps.Keys(r.ProjectCaps))))
	}
	if id, err := history.ParseReservationID(before.queriesRanIn); err == nil && id.NameIn(c.Project) == r.Name {
		found = append(found, finding.QueriesInReservation(r.Name, c.QueryProject))
	}
	return found
}

// hiddenAssignees returns those whose jobs may be missing. An organization's views
// miss none: an assignee must be in the reservation's organization. A folder's
// projects cannot be listed with BigQuery's roles, so a folder is never known to be covered.
func (c *Config) hiddenAssignees(r *history.Reservation, visibleNumbers []string) (hidden []string) {
	if !c.byProject() {
		return nil
	}
	for _, a := range r.Assignments {
		project, isProject := strings.CutPrefix(a.Assignee, "projects/")
		if !isProject || !slices.Contains(c.HistoryProjects, project) && !slices.Contains(visibleNumbers, project) {
			hidden = append(hidden, a.Assignee)
		}
	}
	return asSet(hidden)
}

// holdRivalBorrowers holds the sizes that depend on how idle slots are split, for when that is unknown.
// The split matters only in an edition that has idle slots and several reservations that borrow them.
func holdRivalBorrowers(inventory *history.Inventory) {
	borrowers, lends := map[history.Edition][]*history.Reservation{}, map[history.Edition]bool{}
	for _, c := range inventory.Commitments {
		lends[c.Edition] = lends[c.Edition] || c.State == history.Active
	}
	for i := range inventory.Reservations {
		r := &inventory.Reservations[i]
		if r.Live == nil || r.Standby {
			continue
		}
		lends[r.Edition] = lends[r.Edition] || r.Live.Baseline > 0
		if !r.Live.IgnoreIdle {
			borrowers[r.Edition] = append(borrowers[r.Edition], r)
		}
	}
	for edition, rivals := range borrowers {
		if lends[edition] && len(rivals) > 1 {
			for _, r := range rivals {
				r.Findings = append(r.Findings, finding.IdleSplitUnknown(r.Name, inventory.Project))
			}
		}
	}
}
