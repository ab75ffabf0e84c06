package provider

import (
	"fmt"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

const nullOnDemand = " It is null for on-demand work, for the whole location, and where the settings are not known."

const previousCostDescription = "What it cost in the window before, " + perMonth + ". It is null without " +
	"`compare_with_previous`, and if the history does not cover that window."

func utilizationResults() attributes {
	return merged(usageResults(), capacityResults("at the window's end"), attributes{
		"p90_slots":  computedNumber("In 90% of the seconds, no more than this many slots were in use."),
		"p95_slots":  computedNumber("In 95% of the seconds, no more than this many slots were in use."),
		"slot_hours": computedNumber("The slot-hours that the jobs used over the window."),
		"saturated_percent": computedNumber("The percentage of seconds at peak. A second is at peak when at least 95% " +
			"of the slots that the jobs could get are in use." + nullOnDemand),
		"borrowed_slot_hours": computedNumber("The slot-hours that the jobs got by borrowing idle slots." + nullOnDemand),
		"billed_slot_hours": computedNumber("The slot-hours that were billed over the window, for baselines, " +
			"commitments and autoscaling together." + nullOnDemand),
		"monthly_cost": computedNumber("What the window cost, scaled to an amount " + perMonth + ". A reservation " +
			"pays for its autoscaling and its baseline, and commitments are shared out in proportion to the baselines. It is " +
			"null if a price or the billed amount is not known."),
		"previous_monthly_cost": computedNumber(previousCostDescription),
		"job_count": computedNumber("The number of jobs that were created in the window. The parent jobs of " +
			"scripts and answers from the query cache do not count."),
		"job_duration_seconds": computedObject("How long jobs took, from their creation to their end. It is null if no "+
			"job finished.", durationResults()),
		"hourly": computedList(fmt.Sprintf("Usage and capacity in each UTC hour, oldest first. It holds only the last %d "+
			"hours, because longer lists slow Terraform down.", result.MaxHourly), intervalResults("hour")),
		"daily": computedList("Usage, capacity and cost on each UTC day of the whole window, oldest first.",
			merged(intervalResults("day"), attributes{
				"cost": computedNumber("What was spent on the day, in `currency`. It is not scaled to a month. It is null " +
					"where `monthly_cost` is."),
			})),
		"peak_periods": computedList("The ten longest periods at peak, oldest first. A short dip does not end a period. "+
			"On-demand work and the whole location are at peak at or above their 99th percentile.", attributes{
			"start_time":      computedText("When the period began, in RFC 3339."),
			"end_time":        computedText("The first second after the period, in RFC 3339."),
			"peak_seconds":    computedNumber("How many of the period's seconds were at peak."),
			"average_slots":   usageResults()["average_slots"],
			"peak_slots":      usageResults()["peak_slots"],
			"largest_project": computedText("The id of the project that used the most slots in the period."),
		}),
		"top_projects": computedList("The ten projects that used the most slots, largest first.", attributes{
			"project":       computedText("The project's id. It is empty if the export does not name projects."),
			"slot_hours":    computedNumber("The slot-hours that the project used over the window."),
			"share_percent": computedNumber("The project's percentage of all `slot_hours`."),
			"job_count":     computedNumber("The number of jobs that the project created."),
		}),
		"by_project": byProject("Each project's usage, speed and cost."+projectCostsAddUp,
			merged(shareResults("project"), pipelineResults())),
		"by_group": computedMap(fmt.Sprintf("With `group_by`, each group's usage, speed and cost. Jobs without a value "+
			"are under `%s`. Beyond %d groups, the cheapest are added up under `%s`. The costs add up as those of "+
			"`by_project` do.", result.NoValue, result.MaxGroups, result.Others), merged(shareResults("group"), attributes{
			"example_job_id": computedText("For a query, one of its jobs as `project:job_id`, by which to look up its " +
				"text. It is null for other groups."),
		})),
		"slowest_pipeline_runs": computedList("The longest pipeline runs, longest first: at most three of a project, "+
			"and ten in all.", pipelineRunResults()),
		"reservations": computedMap("The reservations that this result covers, by name, with the settings that they have "+
			"today.", reservationResults()),
		"commitments": computedMap("The active and pending commitments of the editions covered, by name.",
			commitmentResults()),
	})
}

func shareResults(of string) attributes {
	return merged(p95Result(), attributes{
		"slot_hours": computedNumber("The slot-hours that the " + of + " used over the window."),
		"job_count":  computedNumber("The number of the " + of + "'s jobs that were created in the window."),
		"peak_share_percent": computedNumber("The " + of + "'s percentage of the slots that were used in the seconds " +
			"at peak."),
		"on_demand_monthly_cost": computedNumber("What the " + of + "'s jobs would cost under on-demand billing, " +
			perMonth + ". It is null if their bytes or the price are not known."),
		"monthly_cost": computedNumber("What the " + of + " costs, " + perMonth + ". It pays for the fixed slots that " +
			"it used or borrowed, for the autoscaling that it used or caused to be held, and for a share of the idle " +
			"slots." + nullWithoutPrice),
		"previous_monthly_cost": computedNumber(previousCostDescription),
	})
}

func pipelineRunResults() attributes {
	return attributes{
		"project":    computedText("The id of the project whose job began the run."),
		"start_time": computedText("When the run's first job was created, in RFC 3339."),
		"minutes":    computedNumber("How many minutes the run took."),
		"waiting_minutes": computedNumber("How many of those it lost in the queue, or because no more slots were to be " +
			"had. It is null if the history lacks the runnable units or the reservation's size."),
		"slots_taken_by": computedText("The project whose jobs, apart from the run's own, had the most of the slots " +
			"that it waited for. It is null if no other job had any."),
		"slots_taken_percent": computedNumber("That project's percentage of those slots. A small one means that the " +
			"run filled the reservation by itself. It is null where `slots_taken_by` is."),
	}
}

func usageResults() attributes {
	return attributes{
		"average_slots": computedNumber("The average number of slots in use."),
		"p50_slots":     computedNumber("In half of the seconds, no more than this many slots were in use."),
		"p99_slots":     computedNumber("In 99% of the seconds, no more than this many slots were in use."),
		"peak_slots":    computedNumber("The most slots that were in use in any one second."),
	}
}

func capacityResults(when string) attributes {
	return attributes{
		"max_slots":       computedNumber("The maximum slots, baseline included, " + when + "." + nullOnDemand),
		"baseline_slots":  computedNumber("The baseline slots " + when + "." + nullOnDemand),
		"committed_slots": computedNumber("The whole edition's committed slots " + when + "." + nullOnDemand),
		"utilization_percent": computedNumber("Average usage as a percentage of the maximum. Borrowing idle slots can " +
			"take it over 100." + nullOnDemand),
	}
}

func intervalResults(interval string) attributes {
	return merged(usageResults(), capacityResults("at their highest in the "+interval), attributes{
		"start_time": computedText("When the " + interval + " began, in RFC 3339."),
	})
}

func reservationResults() attributes {
	return merged(sizeResults(), attributes{
		"edition": computedText("The reservation's edition, such as `ENTERPRISE`."),
		"scaling_mode": computedText("Which slots may fill the reservation up to its maximum: " +
			alternatives(scalingModes, "`") + ". It is null if no mode is set."),
		"ignore_idle_slots": computedFlag("Whether the reservation is kept from borrowing idle slots."),
		"fluid_scaling":     computedFlag("Whether its autoscaled slots are billed without the 60-second minimum."),
		"concurrency":       computedNumber("The target for the number of jobs that run at once. With 0, BigQuery chooses."),
		"group": computedText("The path of its reservation group, with the outermost group first and `/` " +
			"between the names. It is null if the reservation is in no group."),
		"assignments": computedList("The work that is assigned to the reservation. It is empty if the history does not "+
			"include assignments.", attributes{
			"assignee": computedText("The project, folder or organization that is assigned, such as `projects/acme-etl`."),
			"job_type": computedText("The kind of job that is assigned, such as `QUERY` or `PIPELINE`."),
		}),
	})
}

func commitmentResults() attributes {
	return attributes{
		"edition":      computedText("The commitment's edition, such as `ENTERPRISE`."),
		"plan":         computedText("The length of its term, such as `ANNUAL` or `THREE_YEAR`."),
		"renewal_plan": computedText("The term that follows this one. `NONE` lets the commitment lapse."),
		"state":        computedText("Whether the commitment is `ACTIVE` or `PENDING`."),
		"slot_count":   computedNumber("The number of slots that are committed."),
		"start_time":   computedText("When the commitment began, in RFC 3339. It is null if that is not known."),
		"end_time":     computedText("When the current term ends, in RFC 3339. It is null if that is not known."),
	}
}
