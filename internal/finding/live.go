package finding

import (
	"slices"
	"strings"
)

// These findings come from reading the live service.
var (
	partialHistory           = define("partial_history", Holds)
	failoverSecondary        = define("failover_secondary", Holds)
	assignmentNotModelled    = define("assignment_not_modelled", Holds)
	idleSplitUnknown         = define("idle_split_unknown", Holds)
	projectOptionsUnreadable = define("project_options_unreadable", Weakens)
	queriesInReservation     = define("queries_in_reservation", Weakens)
	fluidScalingUndated      = define("fluid_scaling_undated", Informs)
	projectCaps              = define("project_caps", Informs)
)

// PartialHistory says that some assignees' jobs may be missing from history_projects.
func PartialHistory(reservation string, assignees []string) Finding {
	return partialHistory.say("Reservation %s also serves %s, which history_projects may not cover, so its usage "+
		"may be understated and it is not resized. Remove history_projects to read the organization's views, "+
		"or list every assigned project in it.", reservation, someAssignees(assignees))
}

// FailoverSecondary says that a reservation is a standby, whose jobs run in another location.
func FailoverSecondary(reservation, primaryLocation string) Finding {
	return failoverSecondary.say("Reservation %s is the standby of a failover reservation whose jobs run in %s. "+
		"Here it is free, lends no slots and is not resized. Size it in that location.", reservation, primaryLocation)
}

// AssignmentNotModelled says that a reservation has assignments whose effect the replay cannot know.
func AssignmentNotModelled(reservation string, assignees []string) Finding {
	return assignmentNotModelled.say("Reservation %s has an assignment for %s with a condition, a precedence, or a "+
		"cap on anything but one whole project. Which jobs that applies to is unknown, so the reservation is not "+
		"resized. If it was the same for the whole window, you can add \"assignment_not_modelled\" to "+
		"accept_findings.", reservation, someAssignees(assignees))
}

// ProjectCaps says that a reservation limits every project, or some.
func ProjectCaps(reservation string, everyProject bool, projects []string) Finding {
	if everyProject {
		projects = []string{"each project"}
	}
	return projectCaps.say("Reservation %s caps the slots or the queries of %s. The replay keeps those caps, so "+
		"more slots do not help a project that is at its cap. Raise the cap to speed it up.",
		reservation, someAssignees(projects))
}

func someAssignees(names []string) string {
	const mostShown = 5
	if len(names) > mostShown {
		names = append(slices.Clone(names[:mostShown]), "others")
	}
	return strings.Join(names, ", ")
}

// ProjectOptionsUnreadable says that fluid scaling and reservation-based fairness are unknown.
func ProjectOptionsUnreadable(project string) Finding {
	return projectOptionsUnreadable.say("The options of project %s could not be read, so fluid scaling is assumed "+
		"to be off, and reservation-based fairness too unless a group or a scaling mode implies it. Grant "+
		"bigquery.config.get (roles/bigquery.jobUser) on that project, or set fluid_scaling_reservations.", project)
}

// IdleSplitUnknown says that a reservation competes for idle slots under a rule that could not be read.
func IdleSplitUnknown(reservation, project string) Finding {
	return idleSplitUnknown.say("Reservation %s competes with others for idle slots, and it is unknown whether they "+
		"are split by project or by reservation, so it is not resized. Grant bigquery.config.get "+
		"(roles/bigquery.jobUser) on project %s. If enable_reservation_based_fairness is off there, you can add "+
		"\"idle_split_unknown\" to accept_findings instead.", reservation, project)
}

// QueriesInReservation says that the provider's own queries use a reservation's slots.
func QueriesInReservation(reservation, queryProject string) Finding {
	return queriesInReservation.say("The provider's queries run in reservation %s, since project %s is assigned to "+
		"it. They can slow its jobs and make it autoscale, and maximum_bytes_billed does not bound that cost. "+
		"Set query_project to a project that runs on demand or in another reservation.", reservation, queryProject)
}

// FluidScalingUndated says that it is unknown since when a reservation has had fluid scaling.
func FluidScalingUndated(reservation, project string) Finding {
	return fluidScalingUndated.say("Reservation %s is taken to have had fluid scaling for the whole window, since "+
		"the changes to project %s's options could not be read, which takes bigquery.config.update. "+
		"If it was switched on within the window, leave the time before that out with days or exclude.",
		reservation, project)
}
