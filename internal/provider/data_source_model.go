package provider

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func newModel() datasource.DataSource {
	return &dataSource[estimate.ModelQuery, result.Model]{
		kind: "model",
		description: "How long a reservation's jobs would have taken, and what they would have cost, at other sizes. " +
			"It replays the window's jobs under BigQuery's rules for fair sharing, idle slots and autoscaling.",
		attributes: func() attributes { return merged(modelArguments(), modelResults()) },
		query:      readModelQuery,
		replays:    true,
		answer:     (*estimate.Estimator).Model,
		outline:    func(r *result.Model) outline { return outline{common: r.Common, document: report.Model(r)} },
	}
}

func modelArguments() attributes {
	return merged(windowArguments(), attributes{
		"reservation": schema.StringAttribute{Required: true, MarkdownDescription: reservationDescription},
		"projects":    projectsArgument("Project ids: " + addedProjectsDescription + ". Default: none."),
		"candidate_max_slots": schema.ListAttribute{
			Optional: true, ElementType: types.NumberType,
			MarkdownDescription: fmt.Sprintf("Up to %d maximums to try, in slots, baseline included, as multiples of %d. "+
				"One under the baseline lowers the baseline to match. Default: a spread over Google's range, from 80%% of the "+
				"window's lowest maximum to 150%% of the current one.", estimate.MaxCandidates, slotStep),
		},
		"baseline_slots": optionalNumber(fmt.Sprintf("Baseline to try in every scenario, in slots, as a multiple of %d. "+
			"Default: the live baseline.", slotStep)),
		"growth_percent": growthArgument(),
	})
}

func readModelQuery(config argument, scope estimate.Scope) estimate.ModelQuery {
	candidates := config.field("candidate_max_slots")
	candidates.refuseEmpty("List at least one size, or leave it out for a spread over Google's range.")
	sizes := listOf(candidates, func(a argument) *int64 { return a.slots(slotStep) })
	slices.Sort(sizes)
	if sizes = slices.Compact(sizes); len(sizes) > estimate.MaxCandidates {
		candidates.reject("lists %d sizes, and the limit is %d. Use wider steps.", len(sizes), estimate.MaxCandidates)
	}
	return estimate.ModelQuery{
		Scope:             scope,
		CandidateMaxSlots: sizes,
		BaselineSlots:     config.field("baseline_slots").slots(0),
		GrowthPercent:     readGrowth(config),
	}
}

func modelResults() attributes {
	return attributes{
		"buckets": computedList("Disjoint bands of jobs, ranked by observed duration, fastest first. "+
			"A job keeps its bucket in every scenario, and empty buckets are left out.", attributes{
			"percentile":               computedText("Where the band ends: `p10` to `p90`, `p95`, `p99` or `p100`."),
			"job_count":                computedNumber("Number of jobs."),
			"average_duration_seconds": computedNumber("Mean observed duration, in seconds."),
			"peak_job_percent":         computedNumber("Percentage of its jobs that ran in a second at peak."),
		}),
		"scenarios": computedList("The estimate at each candidate size, ascending.", scenarioResults()),
		"current":   computedObject("The estimate at the live settings.", scenarioResults()),
		"performance_max_slots": computedNumber("The smallest larger maximum that cuts total job hours by 5%, in slots. " +
			"Null if none does."),
		"self_check": computedObject("The uncorrected replay of the real settings, against what really happened.", selfCheckResults()),
	}
}

func scenarioResults() attributes {
	return merged(sizeResults(), attributes{
		"average_duration_seconds": schema.MapAttribute{
			Computed: true, ElementType: types.NumberType, MarkdownDescription: "Mean job duration in seconds, by the bucket's `percentile`.",
		},
		"job_duration_seconds":     computedObject("Time from a job's creation to its end, in seconds.", durationResults()),
		"total_job_hours":          computedNumber("Sum of the jobs' durations over the window, in hours."),
		"total_job_hours_low":      computedNumber("Optimistic bound on `total_job_hours`, in hours."),
		"total_job_hours_high":     computedNumber("Pessimistic bound on `total_job_hours`, in hours."),
		"job_hours_change":         computedNumber("`total_job_hours` less that of `current`, in hours."),
		"job_hours_change_percent": computedNumber("`job_hours_change`, in percent of the job hours of `current`."),
		"autoscale_slot_hours":     computedNumber("Autoscaled slots billed over the window, in slot-hours."),
		"monthly_cost":             computedNumber("Cost " + perMonth + ". Null without a known price."),
		"extrapolated":             computedFlag("Whether the size lies outside the range that Google's console models."),
	})
}
