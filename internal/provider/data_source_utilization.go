package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func newUtilization() datasource.DataSource {
	return &dataSource[estimate.Scope, result.Utilization]{
		kind: "utilization",
		description: "What a reservation, an edition or on-demand work used, against what it had. Usage is the total of the jobs' slots " +
			"in each second, with idle seconds counted as zero, and percentiles are nearest-rank.",
		attributes: func() attributes { return merged(scopeArguments(), utilizationResults()) },
		query:      func(_ argument, scope estimate.Scope) estimate.Scope { return scope },
		answer:     (*estimate.Estimator).Utilization,
		outline: func(r *result.Utilization) outline {
			return outline{common: r.Common, document: report.Utilization(r)}
		},
	}
}

const nullOnDemand = " Null for on-demand work, and where the settings are unknown."

func utilizationResults() attributes {
	return merged(usageResults(), capacityResults("at the window's end"), attributes{
		"p90_slots":  computedNumber("90th percentile of usage, in slots."),
		"p95_slots":  computedNumber("95th percentile of usage, in slots."),
		"slot_hours": computedNumber("Usage over the window, in slot-hours."),
		"saturated_percent": computedNumber("Percentage of seconds at peak: with at least 95% of the slots open to the scope in use." +
			nullOnDemand),
		"borrowed_slot_hours": computedNumber("Usage served by idle slots, in slot-hours over the window." + nullOnDemand),
		"billed_slot_hours":   computedNumber("Baseline, commitments and autoscaling billed, in slot-hours over the window." + nullOnDemand),
		"monthly_cost": computedNumber("Cost " + perMonth + ", scaled from the window. A reservation bears its autoscaling and its " +
			"baseline, with commitments shared out by baseline. Null where a price or the billed amount is unknown."),
		"job_count": computedNumber("Number of jobs created in the window, without script parents and cache hits."),
		"job_duration_seconds": computedObject("Time from a job's creation to its end, in seconds. Null without finished jobs.",
			durationResults()),
		"hourly": computedList(fmt.Sprintf("The window's last %d UTC hours at most, oldest first.", result.MaxHourly), intervalResults("hour")),
		"daily":  computedList("Every UTC day of the window, oldest first.", intervalResults("day")),
		"peak_periods": computedList("The ten longest runs of seconds at peak, with short dips bridged, oldest first. "+
			"On-demand work is at peak when usage is at or above its 99th percentile.", attributes{
			"start_time":    computedText("Start, in RFC 3339."),
			"end_time":      computedText("End, in RFC 3339, exclusive."),
			"peak_seconds":  computedNumber("Time at peak, in seconds."),
			"average_slots": computedNumber("Mean usage, in slots."),
			"peak_slots":    computedNumber("Highest usage in one second, in slots."),
		}),
		"top_projects": computedList("The ten projects that used most, largest first.", attributes{
			"project":       computedText("Project id. Empty if an export has none."),
			"slot_hours":    computedNumber("Usage over the window, in slot-hours."),
			"share_percent": computedNumber("Percentage of the scope's usage."),
			"job_count":     computedNumber("Number of jobs."),
		}),
		"reservations": computedMap("The scope's reservations with their live settings, by name.", reservationResults()),
		"commitments":  computedMap("The edition's active and pending commitments, by name.", commitmentResults()),
	})
}

func usageResults() attributes {
	return attributes{
		"average_slots": computedNumber("Mean usage, in slots."),
		"p50_slots":     computedNumber("Median usage, in slots."),
		"p99_slots":     computedNumber("99th percentile of usage, in slots."),
		"peak_slots":    computedNumber("Highest usage in one second, in slots."),
	}
}

func capacityResults(when string) attributes {
	return attributes{
		"max_slots":           computedNumber("Maximum slots, baseline included, " + when + "." + nullOnDemand),
		"baseline_slots":      computedNumber("Baseline slots " + when + "." + nullOnDemand),
		"committed_slots":     computedNumber("The whole edition's committed slots " + when + "." + nullOnDemand),
		"utilization_percent": computedNumber("Mean usage, in percent of the maximum; over 100 when idle slots are borrowed." + nullOnDemand),
	}
}

func intervalResults(interval string) attributes {
	return merged(usageResults(), capacityResults("at their highest in the "+interval), attributes{
		"start_time": computedText("Start of the " + interval + ", in RFC 3339."),
	})
}

func reservationResults() attributes {
	return merged(sizeResults(), attributes{
		"edition":           computedText("Edition, such as `ENTERPRISE`."),
		"scaling_mode":      computedText("`AUTOSCALE_ONLY`, `IDLE_SLOTS_ONLY` or `ALL_SLOTS`. Null without one."),
		"ignore_idle_slots": computedFlag("Whether it declines to borrow idle slots."),
		"fluid_scaling":     computedFlag("Whether it scales down without the 60-second minimum."),
		"concurrency":       computedNumber("Target number of concurrent jobs; 0 is automatic."),
		"group":             computedText("Path of its reservation group, outermost first and joined by `/`. Null without one."),
		"assignments": computedList("Its assignments, where the source has them.", attributes{
			"assignee": computedText("Project, folder or organization, such as `projects/acme-etl`."),
			"job_type": computedText("Kind of job, such as `QUERY` or `PIPELINE`."),
		}),
	})
}

func commitmentResults() attributes {
	return attributes{
		"edition":      computedText("Edition, such as `ENTERPRISE`."),
		"plan":         computedText("Term, such as `ANNUAL` or `THREE_YEAR`."),
		"renewal_plan": computedText("Term that follows this one; `NONE` lets it lapse."),
		"state":        computedText("`ACTIVE` or `PENDING`."),
		"slot_count":   computedNumber("Committed slots."),
		"start_time":   computedText("Start, in RFC 3339. Null if unknown."),
		"end_time":     computedText("End of the current term, in RFC 3339. Null if unknown."),
	}
}
