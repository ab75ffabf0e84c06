package bigquery

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
)

// maxNamesShown keeps a message short.
const maxNamesShown = 5

// reservationFindings says where the history is not the whole story of a reservation.
func (c *Config) reservationFindings(name string, today *listing, visibleNumbers []string) (findings []finding.Finding) {
	if hidden := c.hiddenAssignees(name, today, visibleNumbers); len(hidden) > 0 {
		if len(hidden) > maxNamesShown {
			hidden = append(hidden[:maxNamesShown], "others")
		}
		findings = append(findings, finding.Hold("partial_history",
			"Reservation %s also serves %s, which history_projects may not cover, so its usage may be understated and it is not resized. "+
				"Remove history_projects to read the organization's views, or list every assigned project in it.",
			name, strings.Join(hidden, ", ")))
	}
	listed := today.reservations[name]
	if primary := listed.GetPrimaryLocation(); primary != "" && !strings.EqualFold(primary, c.Location) {
		findings = append(findings, finding.Hold("failover_secondary",
			"Reservation %s is the standby of a failover reservation whose jobs run in %s, so it is not resized. Size it in that location.",
			name, primary))
	}
	capped := listed.GetSchedulingPolicy().GetMaxSlots() > 0
	for _, a := range today.assignments[name] {
		capped = capped || a.GetSchedulingPolicy().GetMaxSlots() > 0
	}
	if capped {
		findings = append(findings, finding.Warning("project_caps",
			"Reservation %s caps the slots of single projects, which the replay does not model, so it may overstate what more slots gain. "+
				"Raise the caps together with the maximum.", name))
	}
	return findings
}

// hiddenAssignees returns those whose jobs may be missing. An organization's views
// miss none: an assignee must be in the reservation's organization. A folder's
// projects cannot be listed with BigQuery's roles, so a folder is never known to be covered.
func (c *Config) hiddenAssignees(name string, today *listing, visibleNumbers []string) (hidden []string) {
	if len(c.HistoryProjects) == 0 {
		return nil
	}
	for _, a := range today.assignmentsOf(name) {
		project, isProject := strings.CutPrefix(a.Assignee, "projects/")
		if !isProject || !slices.Contains(c.HistoryProjects, project) && !slices.Contains(visibleNumbers, project) {
			hidden = append(hidden, a.Assignee)
		}
	}
	return asSet(hidden)
}
