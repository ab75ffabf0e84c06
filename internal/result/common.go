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
	WindowStart string            `tfsdk:"window_start"`
	WindowEnd   string            `tfsdk:"window_end"`
	Currency    string            `tfsdk:"currency"`
	Findings    []finding.Finding `tfsdk:"findings"` // gravest first
	Subject     Subject           `tfsdk:"-"`
}

// Subject says what a result is about.
type Subject struct {
	Origin        history.Origin
	Location      string
	Reservation   string          // empty for an edition and for on-demand work
	Edition       history.Edition // the scope's, or the one that on-demand work would move to
	OnDemand      bool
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
