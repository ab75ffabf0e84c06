package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func modelResults() attributes {
	const (
		emptyWithChange = " It is empty without `reservation`."
		nullWithChange  = " It is null without `reservation`."
		wholeLocation   = " It covers every edition and on-demand work, and is null with `reservation`."
	)
	return attributes{
		"buckets": computedList("The jobs, split into bands by how long they really took, fastest first. A job is in one "+
			"band only, and stays in it in every scenario. Bands without jobs are left out."+emptyWithChange, attributes{
			"percentile": computedText("The percentile at which the band ends: `p10` to `p90`, `p95`, `p99` or " +
				"`p100`. For example, `p95` holds the jobs between the 90th and the 95th percentile."),
			"job_count":                computedNumber("The number of jobs in the band."),
			"average_duration_seconds": computedNumber("How many seconds the band's jobs really took, on average."),
			"peak_job_percent": computedNumber("The percentage of the band's jobs that ran while the reservation was " +
				"at peak, with at least 95% of the slots open to it in use."),
		}),
		"scenarios": computedList("The estimate for each size that was tried, smallest first."+
			emptyWithChange, scenarioResults()),
		"current": computedObject("The estimate for the settings that the reservation has today."+
			nullWithChange, scenarioResults()),
		"performance_max_slots": computedNumber("The smallest maximum, in slots, at which total job hours would be 5% " +
			"lower than today. It is null if no size does that, and without `reservation`."),
		"self_check": computedObject(selfCheckDescription, selfCheckResults()),
		"last_resize": computedObject("Whether the reservation's last resize did what the replay would have predicted. It "+
			"is null unless the window has at least three days on each side of a resize.", attributes{
			"time":   computedText("When the reservation was resized, in RFC 3339."),
			"before": computedObject("What really happened in the days before the resize.", resizePeriodResults()),
			"predicted": computedObject("What the replay predicts for the new size, using only the days before the "+
				"resize.", resizePeriodResults()),
			"observed": computedObject("What really happened in the days after the resize.", resizePeriodResults()),
			"load_change_percent": computedNumber("How much more slot time the jobs used in a day after the resize than " +
				"before it, in percent. A large change explains a gap between `predicted` and `observed`."),
		}),
		"before": computedObject("Cost and speed under today's settings."+wholeLocation, outlookResults()),
		"after": computedObject("Cost and speed of the same jobs once the plan or the proposal is applied."+
			wholeLocation, outlookResults()),
		"not_reviewed": computedList("The changes of `plan_file` that bear on capacity and are not in `after`, such as "+
			"those of another location. It is empty without a plan.", attributes{
			"address": computedText("The resource's address in the plan."),
			"reason":  computedText("Why the change could not be reviewed."),
		}),
		"new_commitment_cost": computedNumber("What the change obliges you to pay for commitments over their whole " +
			"terms, in `currency`. It is null with a `reservation`." + nullWithoutPrice),
	}
}

func scenarioResults() attributes {
	return merged(sizeResults(), jobHoursResults(), attributes{
		"average_duration_seconds": computedMapOf(types.NumberType, "How many seconds the jobs of each band take, on "+
			"average. The keys are the `percentile` values of `buckets`."),
		"job_duration_seconds": computedObject("How long jobs take, from their creation to their "+
			"end.", durationResults()),
		"job_hours_change": computedNumber("How many more hours the jobs take in all than under `current`. It is " +
			"negative if they are faster."),
		"job_hours_change_percent": computedNumber("How much longer the jobs take in all than under `current`, in " +
			"percent. It is negative if they are faster."),
		"autoscale_slot_hours": computedNumber("The autoscaled slot-hours that would be billed over the window."),
		"monthly_cost": computedNumber("What the reservation costs at this size, " + perMonth + "." +
			nullWithoutPrice),
		"by_project": byProject("How fast each project's jobs are at this size.", projectSpeedResults()),
		"extrapolated": computedFlag("Whether the size is outside the range that Google's console models. Such an " +
			"estimate is less certain."),
	})
}

func resizePeriodResults() attributes {
	return merged(sizeResults(), attributes{
		"monthly_cost":      computedNumber("What the reservation costs, " + perMonth + "." + nullWithoutPrice),
		"p95_seconds":       computedNumber("95% of the jobs finish within this many seconds."),
		"job_hours_per_day": computedNumber("The durations of an average day's jobs added up, in hours."),
	})
}

func outlookResults() attributes {
	return merged(jobHoursResults(), attributes{
		"monthly_cost": computedNumber("What the whole location costs, " + perMonth + "." + nullWithoutPrice),
		"reservations": computedMap("Each reservation's size, cost and speed, by its name. On-demand work is under `"+
			result.NoReservation+"`.",
			merged(sizeResults(), p95Result(), attributes{
				"edition":         computedText("The reservation's edition. It is null for on-demand work."),
				"monthly_cost":    computedNumber("What the reservation costs, " + perMonth + "." + nullWithoutPrice),
				"total_job_hours": jobHoursResults()["total_job_hours"],
			})),
		"by_project": byProject("Each project's cost and speed."+projectCostsAddUp,
			merged(projectSpeedResults(), projectCostResult(), attributes{
				"reservation": computedText("The reservation in which most of the project's work runs, or `" +
					result.NoReservation + "` for on demand. It is null for an entry that is not one project."),
			})),
	})
}
