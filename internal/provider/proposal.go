package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

var (
	scalingModes       = []history.ScalingMode{history.AutoscaleOnly, history.IdleSlotsOnly, history.AllSlots}
	scalingModesOrNone = append(slices.Clone(scalingModes), result.NoScalingMode)
)

// proposedSlots leaves the steps to the estimator, since they depend on today's settings and commitments.
var proposedSlots = wholeBetween(0, estimate.MaxSlots)

func proposalArgument() schema.Attribute {
	proposedName := textRule{func(name string) bool {
		return reservationName.allows(name) && !strings.EqualFold(name, result.NoReservation)
	}, bareName + `, and not "` + result.NoReservation + `", which means on demand`}
	return optionalShape(object{
		"reservations": optionalKey(mapOf{key: proposedName, element: proposedReservationKeys()},
			"The reservations to change, by name, in any letter case. A name that does not exist yet creates a "+
				"reservation, which is of the Enterprise edition unless you say otherwise. By default none changes."),
		"assignments": optionalKey(mapOf{key: projectID, element: reservationNameOrID},
			"The projects to move. Map each project id to the name of a reservation, or to `"+result.NoReservation+"` for "+
				"on-demand billing. By default no project moves."),
		"committed_slots": optionalKey(mapOf{key: oneOf(history.Editions), element: proposedSlots},
			"The total that each edition would have under commitment, in slots. The keys are editions. With fewer slots "+
				"than today, the rest are taken to have ended. With more, the extra slots are bought for one year, and must "+
				"be "+aMultipleOfStep+". By default the commitments stay as they are."),
		"routes": optionalKey(listOf{routeKeys()}, "Queries that choose their own reservation. A query follows the first "+
			"route that it matches in every part given, and otherwise its assignments. Each route needs at least one of "+
			"`project`, `labels` and `query_hashes`."+noneByDefault),
	}, "Changes to the location's reservations, assignments and commitments, which are replayed together. Whatever you "+
		"leave out stays as it is. The outcome is in `before` and `after`. A change that Google would refuse is an error."+
		exactlyOneQuestion)
}

func proposedReservationKeys() object {
	const unchanged = " By default it stays as it is."
	return object{
		"edition": optionalKey(oneOf(history.Editions), "The reservation's edition: "+
			alternatives(history.Editions, "`")+"."+unchanged),
		"baseline_slots": {
			shape: proposedSlots, googleName: "slot_capacity",
			description: "The baseline, in slots. A new value must be " + aMultipleOfStep + ", unless commitments cover all " +
				"of the edition's baselines." + unchanged,
		},
		"autoscale_max_slots": optionalKey(proposedSlots, "The most that autoscaling may add to the baseline, in slots. A "+
			"new value must be "+aMultipleOfStep+"."+unchanged),
		"max_slots": optionalKey(proposedSlots, "The maximum with the baseline included, in slots. If the part above the "+
			"baseline changes, it must be "+aMultipleOfStep+". Use it with a `scaling_mode`, in place of "+
			"`autoscale_max_slots`."+unchanged),
		"scaling_mode": optionalKey(oneOf(scalingModesOrNone), "Which slots may fill the reservation up to `max_slots`: "+
			alternatives(scalingModes, "`")+". `"+result.NoScalingMode+"` removes the mode."+unchanged),
		"ignore_idle_slots": optionalKey(boolean{}, "Whether the reservation is kept from borrowing idle slots."+unchanged),
		"fluid_scaling": optionalKey(boolean{}, "Whether its autoscaled slots are billed without the 60-second minimum."+
			unchanged),
		"target_job_concurrency": {
			shape: wholeBetween(0, estimate.MaxSlots), googleName: "concurrency",
			description: "The number of jobs that may run at once, or 0 to let BigQuery choose." + unchanged,
		},
	}
}

func routeKeys() object {
	return object{
		"reservation": requiredKey(reservationNameOrID, "The reservation in which the queries run, or `"+
			result.NoReservation+"` for on-demand billing."),
		"project": optionalKey(projectID, "The id of the project that runs them. The default is any project."),
		"labels": optionalKey(mapOf{key: notBlank, element: anyText}, "Job labels, all of which a query must have. By "+
			"default labels do not matter."),
		"query_hashes": optionalKey(listOf{notBlank}, "Values of `query_info.query_hashes.normalized_literals`, one of "+
			"which a query must have. By default, or if the list is empty, the hash does not matter."),
	}
}

func routeResults() schema.Attribute {
	return computedList("The queries to send to another reservation, or to on-demand billing.", attributes{
		"reservation": computedText("Where the queries run, or `" + result.NoReservation + "` for on demand."),
		"project":     computedText("The project that runs them. It is null for any project."),
		"labels":      computedMapOf(types.StringType, "The labels that they all have."),
		"query_hashes": schema.ListAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: "Their `normalized_literals` hashes.",
		},
	})
}

// canonicalProposal spells editions, modes and ids as the estimator expects. Reservation names keep their letter case.
func canonicalProposal(given *result.Proposal, admin adminProject, problems *diag.Diagnostics) *result.Proposal {
	if given == nil {
		return nil
	}
	at := path.Root("proposal")
	problems.Append(checkDistinctKeys(given.Reservations, strings.ToLower, at.AtName("reservations"))...)
	problems.Append(checkDistinctKeys(given.Assignments, bareProject, at.AtName("assignments"))...)
	problems.Append(checkDistinctKeys(given.CommittedSlots, strings.ToUpper, at.AtName("committed_slots"))...)

	proposal := &result.Proposal{
		Reservations:   map[string]result.ProposedReservation{},
		Assignments:    map[string]string{},
		CommittedSlots: map[string]int64{},
	}
	for name, reservation := range given.Reservations {
		reservation.Edition, reservation.ScalingMode = upper(reservation.Edition), upper(reservation.ScalingMode)
		proposal.Reservations[name] = reservation
	}
	for _, project := range slices.Sorted(maps.Keys(given.Assignments)) {
		entry := at.AtName("assignments").AtMapKey(project)
		proposal.Assignments[bareProject(project)] = admin.reservation(given.Assignments[project], entry, problems)
	}
	for edition, slots := range given.CommittedSlots {
		proposal.CommittedSlots[strings.ToUpper(edition)] = slots
	}
	for i, route := range given.Routes {
		entry := at.AtName("routes").AtListIndex(i)
		if route.Project == nil && len(route.Labels) == 0 && len(route.QueryHashes) == 0 {
			problems.Append(invalid(entry, "would match every query. Give it a project, labels or query_hashes, or remove it."))
		}
		route.Reservation = admin.reservation(route.Reservation, entry.AtName("reservation"), problems)
		if route.Project != nil {
			route.Project = new(bareProject(*route.Project))
		}
		proposal.Routes = append(proposal.Routes, route)
	}
	return proposal
}

func upper(text *string) *string {
	if text == nil {
		return nil
	}
	return new(strings.ToUpper(*text))
}
