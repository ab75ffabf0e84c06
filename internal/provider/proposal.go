package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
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
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "Changes to the location's reservations, assignments and commitments, which are replayed " +
			"together. Whatever you leave out stays as it is. The outcome is in `before` and `after`. A change that Google " +
			"would refuse, or that leaves jobs without slots, is an error. Check the spelling of the names inside: Terraform " +
			"silently drops those that it does not know." + reservationOrProposal,
		Validators: []validator.Object{objectvalidator.ConflictsWith(
			path.MatchRoot("projects"), path.MatchRoot("candidate_max_slots"), path.MatchRoot("baseline_slots"),
		)},
		Attributes: proposalArguments(),
	}
}

func proposalArguments() attributes {
	notOnDemand := textRule{
		stringvalidator.NoneOfCaseInsensitive(result.NoReservation), "another name, since that one means on demand",
	}
	return attributes{
		"reservations": optionalMap("The reservations to change, by name, in any letter case. A name that does not exist "+
			"yet creates a reservation, which is of the Enterprise edition unless you say otherwise. By default none changes.",
			proposedReservationArguments(),
			mapvalidator.NoNullValues(), mapvalidator.KeysAre(reservationName, notOnDemand)),
		"assignments": optionalMapOf(types.StringType, "The projects to move. Map each project id to the name of a "+
			"reservation, or to `"+result.NoReservation+"` for on-demand billing. By default no project moves.",
			mapvalidator.NoNullValues(), mapvalidator.KeysAre(projectID),
			mapvalidator.ValueStringsAre(reservationNameOrID)),
		"committed_slots": optionalMapOf(types.Float64Type, "The total that each edition would have under commitment, in "+
			"slots. The keys are editions. With fewer slots than today, the rest are taken to have ended. With more, the "+
			"extra slots are bought for one year, and must be "+aMultipleOfStep+". By default the commitments stay as they are.",
			mapvalidator.NoNullValues(), mapvalidator.KeysAre(oneOf(history.Editions)),
			mapvalidator.ValueFloat64sAre(proposedSlots)),
		"routes": schema.ListNestedAttribute{
			Optional: true,
			MarkdownDescription: "Queries that choose their own reservation. A query follows the first route that it " +
				"matches in every part given, and otherwise its assignments. By default there is none.",
			NestedObject: schema.NestedAttributeObject{
				Validators: requires("reservation"),
				Attributes: attributes{
					"reservation":  optionalText("Where the queries run. There is no default.", reservationNameOrID),
					"project":      optionalText("The project that runs them. The default is any.", projectID),
					"labels":       optionalMapOf(types.StringType, "Labels that they all have. The default is any."),
					"query_hashes": optionalList(types.StringType, "Their hashes. The default is any."),
				},
			},
		},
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

func proposedReservationArguments() attributes {
	const unchanged = " By default it stays as it is."
	return attributes{
		"edition": optionalText("The reservation's edition: "+alternatives(history.Editions, "`")+"."+
			unchanged, oneOf(history.Editions)),
		"baseline_slots": optionalNumber("The baseline, which the Google provider calls `slot_capacity`, in slots. A "+
			"new value must be "+aMultipleOfStep+", unless commitments cover all of the edition's baselines."+
			unchanged, proposedSlots),
		"autoscale_max_slots": optionalNumber("The most that autoscaling may add to the baseline, in slots. A new "+
			"value must be "+aMultipleOfStep+"."+unchanged, proposedSlots),
		"max_slots": optionalNumber("The maximum with the baseline included, in slots. If the part above the baseline "+
			"changes, it must be "+aMultipleOfStep+". Use it with a `scaling_mode`, in place of `autoscale_max_slots`."+
			unchanged, proposedSlots),
		"scaling_mode": optionalText("Which slots may fill the reservation up to `max_slots`: "+
			alternatives(scalingModes, "`")+". `"+result.NoScalingMode+"` removes the mode."+
			unchanged, oneOf(scalingModesOrNone)),
		"ignore_idle_slots": optionalFlag("Whether the reservation is kept from borrowing idle slots." + unchanged),
		"fluid_scaling": optionalFlag("Whether its autoscaled slots are billed without the 60-second minimum." +
			unchanged),
		"target_job_concurrency": optionalNumber("The number of jobs that may run at once, or 0 to let BigQuery choose. "+
			"The Google provider calls it `concurrency`."+unchanged,
			wholeBetween(0, estimate.MaxSlots)),
	}
}

// canonicalProposal spells editions, modes and ids as the estimator expects. Reservation names keep their letter case.
func canonicalProposal(given *result.Proposal, admin adminProject, problems *diag.Diagnostics) *result.Proposal {
	if given == nil {
		return nil
	}
	at := path.Root("proposal")
	if given.Reservations == nil && given.Assignments == nil && given.CommittedSlots == nil && given.Routes == nil {
		problems.Append(setsNothing(at, proposalArguments()))
	}
	problems.Append(checkDistinctKeys(given.Reservations, strings.ToLower, at.AtName("reservations"))...)
	problems.Append(checkDistinctKeys(given.Assignments, bareProject, at.AtName("assignments"))...)
	problems.Append(checkDistinctKeys(given.CommittedSlots, strings.ToUpper, at.AtName("committed_slots"))...)

	proposal := &result.Proposal{
		Reservations:   map[string]result.ProposedReservation{},
		Assignments:    map[string]string{},
		CommittedSlots: map[string]int64{},
	}
	for name, reservation := range given.Reservations {
		if reservation == (result.ProposedReservation{}) {
			problems.Append(setsNothing(at.AtName("reservations").AtMapKey(name), proposedReservationArguments()))
		}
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
		entry := at.AtName("routes").AtListIndex(i).AtName("reservation")
		route.Reservation = admin.reservation(route.Reservation, entry, problems)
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
