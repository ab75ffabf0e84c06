// Package result holds what each data source returns.
//
// A tag names the Terraform attribute; "-" marks what only reports read. A nil
// pointer is null. Money is per 730-hour month, and instants are RFC 3339.
package result

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Common is part of every result.
type Common struct {
	WindowStart string    `tfsdk:"window_start"`
	WindowEnd   string    `tfsdk:"window_end"`
	Currency    string    `tfsdk:"currency"`
	Findings    []Finding `tfsdk:"findings"` // gravest first
	Scope       Scope     `tfsdk:"-"`
}

// Finding is what a reader should know beside a result.
type Finding struct {
	Code    string          `tfsdk:"code"`
	Message string          `tfsdk:"message"`
	Gravity finding.Gravity `tfsdk:"-"`
}

// Scope says what a result is about.
type Scope struct {
	Source        history.Traits
	Location      string
	Reservation   string          // empty for an edition and for on-demand work
	Edition       history.Edition // the scope's, or the one that on-demand work would move to
	OnDemand      bool
	WholeLocation bool // every edition and on-demand work, as for a proposal
	Projects      []string
	Days          float64 // of history, without excluded periods
	Jobs          int64
	GrowthPercent float64 // the change in load that the figures assume
}

// Size is a reservation's slots, or the sum of several reservations'.
type Size struct {
	BaselineSlots     int64 `tfsdk:"baseline_slots"`
	AutoscaleMaxSlots int64 `tfsdk:"autoscale_max_slots"`
	MaxSlots          int64 `tfsdk:"max_slots"`
}

// SizeOf returns the size of some settings. Under a scaling mode the service
// takes max_slots and requires autoscale.max_slots to be unset.
func SizeOf(s history.Settings) Size {
	if s.Mode != history.NoScalingMode {
		return Size{s.Baseline, 0, s.MaxSlots}
	}
	return Size{s.Baseline, s.MaxSlots - s.Baseline, s.MaxSlots}
}

// Durations are percentiles of job duration, in seconds.
type Durations struct {
	P50 float64 `tfsdk:"p50"`
	P90 float64 `tfsdk:"p90"`
	P95 float64 `tfsdk:"p95"`
	P99 float64 `tfsdk:"p99"`
}

// SelfCheck compares the uncorrected replay of the real settings with what happened.
type SelfCheck struct {
	DurationErrorPercent  float64  `tfsdk:"duration_error_percent"`  // signed, of total job time
	AutoscaleErrorPercent *float64 `tfsdk:"autoscale_error_percent"` // signed; nil without a known bill
}

// MaxProjects bounds the maps by project. The smallest beyond it are summed under Others.
const MaxProjects = 200

// Keys of the maps by project that are no project's id.
const (
	Others = "(others)"
	Unused = "(unused)" // the cost of slots in which no job ran at all
)

// NoReservation stands for on-demand work among reservations, as it does in BigQuery's assignments.
const NoReservation = "none"

// Pipelines is how long a project's pipelines run. Both figures are nil if it has none.
type Pipelines struct {
	PipelineMinutes        *float64 `tfsdk:"pipeline_minutes"` // each day's longest run, averaged
	LongestPipelineMinutes *float64 `tfsdk:"longest_pipeline_minutes"`
}

// ProjectSpeed is how fast one project's jobs are under some settings.
type ProjectSpeed struct {
	Pipelines
	TotalJobHours     float64  `tfsdk:"total_job_hours"`
	TotalJobHoursLow  float64  `tfsdk:"total_job_hours_low"`
	TotalJobHoursHigh float64  `tfsdk:"total_job_hours_high"`
	P95Seconds        *float64 `tfsdk:"p95_seconds"` // nil without finished jobs, and for Others
}

// SlotUse sets what some reservations are billed for beside what their jobs use, as averages over the window.
type SlotUse struct {
	Name         string
	UsedSlots    float64
	BilledBefore float64
	BilledAfter  float64
}
