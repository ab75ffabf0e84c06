package result

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// MaxHourly bounds Utilization.Hourly, because Terraform slows badly on long lists.
const MaxHourly = 744

// Utilization is what a scope used.
type Utilization struct {
	Common
	Usage
	Capacity                                          // at the window's end; UtilizationPercent is over the whole window
	P90Slots            float64                       `tfsdk:"p90_slots"`
	P95Slots            float64                       `tfsdk:"p95_slots"`
	SlotHours           float64                       `tfsdk:"slot_hours"`
	SaturatedPercent    *float64                      `tfsdk:"saturated_percent"` // of seconds at peak
	BorrowedSlotHours   *float64                      `tfsdk:"borrowed_slot_hours"`
	BilledSlotHours     *float64                      `tfsdk:"billed_slot_hours"` // baseline, commitments and autoscale
	MonthlyCost         *float64                      `tfsdk:"monthly_cost"`
	PreviousMonthlyCost *float64                      `tfsdk:"previous_monthly_cost"` // nil without a comparison
	JobCount            int64                         `tfsdk:"job_count"`
	JobDurationSeconds  *Durations                    `tfsdk:"job_duration_seconds"` // nil without finished jobs
	Hourly              []Interval                    `tfsdk:"hourly"`               // the last MaxHourly of AllHours
	Daily               []Day                         `tfsdk:"daily"`
	PeakPeriods         []PeakPeriod                  `tfsdk:"peak_periods"` // the ten longest, in time order
	TopProjects         []ProjectUsage                `tfsdk:"top_projects"` // the ten largest, largest first
	ByProject           map[string]ProjectUtilization `tfsdk:"by_project"`
	ByGroup             map[string]Group              `tfsdk:"by_group"`
	SlowestPipelineRuns []PipelineRun                 `tfsdk:"slowest_pipeline_runs"` // the longest first
	Reservations        map[string]Reservation        `tfsdk:"reservations"`
	Commitments         map[string]Commitment         `tfsdk:"commitments"`
	AllHours            []Interval                    `tfsdk:"-"` // wholly excluded hours are absent
	// The lowest and highest maximum of the window. They differ if the scope was resized in it.
	LowestMaxSlots, HighestMaxSlots int64 `tfsdk:"-"`

	GroupBy      history.GroupBy `tfsdk:"-"` // zero without groups
	OnDemandCost float64         `tfsdk:"-"` // the part of MonthlyCost that was billed on demand
	CostBands    []CostBand      `tfsdk:"-"` // by group, or else by project; only for a report
	Causes       []Cause         `tfsdk:"-"` // of the change since the previous window, the largest first
}

// Share is the use and cost of a project or a group. The costs add up to the scope's.
type Share struct {
	SlotHours           float64  `tfsdk:"slot_hours"`
	JobCount            int64    `tfsdk:"job_count"`
	P95Seconds          *float64 `tfsdk:"p95_seconds"`
	PeakSharePercent    float64  `tfsdk:"peak_share_percent"` // of the slot time in the seconds at peak
	OnDemandMonthlyCost *float64 `tfsdk:"on_demand_monthly_cost"`
	MonthlyCost         *float64 `tfsdk:"monthly_cost"`
	PreviousMonthlyCost *float64 `tfsdk:"previous_monthly_cost"`
}

// ProjectUtilization is one project's share.
type ProjectUtilization struct {
	Share
	Pipelines
}

// Group is the share of one query, label value, user or job type.
type Group struct {
	Share
	ExampleJobID *string `tfsdk:"example_job_id"` // of a query
}

// NoValue is the key of the jobs that are in no group.
const NoValue = "(none)"

// MaxGroups bounds Utilization.ByGroup. The cheapest beyond it are summed under Others.
const MaxGroups = 200

// Day is a UTC day, with what was spent on it.
type Day struct {
	Interval
	Cost *float64 `tfsdk:"cost"`
}

// CostBand is what one group or project, the Others or the Unused slots cost by day.
// A comparison adds the days of the window before.
type CostBand struct {
	Name  string
	Spent map[int64]float64 // by the first second of the UTC day
}

// Cause is a group's or a project's part in a change of the bill. That named Unused is the cost of all idle slots.
type Cause struct {
	Name                             string
	Reason                           Reason
	PreviousMonthlyCost, MonthlyCost float64 // without a share of the idle slots
	PreviousJobs, Jobs               float64 // in a window as long as this one
}

// Reason says why some work's cost changed.
type Reason uint8

// The reasons.
const (
	IdleSlots Reason = iota
	Started
	Stopped
	Frequency // it runs more often, or less
	CostPerJob
)

// PipelineRun is one run of a pipeline, and what held it up.
type PipelineRun struct {
	Project        string   `tfsdk:"project"`
	StartTime      string   `tfsdk:"start_time"`
	Minutes        float64  `tfsdk:"minutes"`
	WaitingMinutes *float64 `tfsdk:"waiting_minutes"` // nil where the history does not show waits
	SlotsTakenBy   *string  `tfsdk:"slots_taken_by"`  // nil if no other job had slots while it waited
	TakenPercent   *float64 `tfsdk:"slots_taken_percent"`
}

// Usage summarises per-second totals.
type Usage struct {
	AverageSlots float64 `tfsdk:"average_slots"`
	P50Slots     float64 `tfsdk:"p50_slots"`
	P99Slots     float64 `tfsdk:"p99_slots"`
	PeakSlots    float64 `tfsdk:"peak_slots"`
}

// Capacity is all nil for on-demand work, and where the settings are unknown.
type Capacity struct {
	MaxSlots           *int64   `tfsdk:"max_slots"`
	BaselineSlots      *int64   `tfsdk:"baseline_slots"`
	CommittedSlots     *int64   `tfsdk:"committed_slots"`     // of the whole edition
	UtilizationPercent *float64 `tfsdk:"utilization_percent"` // usage over maximum; above 100 when it borrows
}

// Interval is a UTC hour or day, with the highest capacity that it had.
type Interval struct {
	StartTime string `tfsdk:"start_time"`
	Usage
	Capacity
	PeakSeconds int64 `tfsdk:"-"`
}

// PeakPeriod is a run of seconds at peak, with short dips bridged.
type PeakPeriod struct {
	StartTime    string  `tfsdk:"start_time"`
	EndTime      string  `tfsdk:"end_time"`
	PeakSeconds  int64   `tfsdk:"peak_seconds"`
	AverageSlots float64 `tfsdk:"average_slots"`
	PeakSlots    float64 `tfsdk:"peak_slots"`

	LargestProject string `tfsdk:"largest_project"`
}

// ProjectUsage is one project's part of a scope.
type ProjectUsage struct {
	Project      string  `tfsdk:"project"` // may be history.UnknownProject
	SlotHours    float64 `tfsdk:"slot_hours"`
	SharePercent float64 `tfsdk:"share_percent"`
	JobCount     int64   `tfsdk:"job_count"`
}

// Reservation is a reservation's live settings.
type Reservation struct {
	Size
	Edition         string       `tfsdk:"edition"`
	ScalingMode     *string      `tfsdk:"scaling_mode"`
	IgnoreIdleSlots bool         `tfsdk:"ignore_idle_slots"`
	FluidScaling    bool         `tfsdk:"fluid_scaling"`
	Concurrency     int64        `tfsdk:"concurrency"`
	Group           *string      `tfsdk:"group"`
	Assignments     []Assignment `tfsdk:"assignments"`
}

// Assignment routes one kind of an assignee's jobs to a reservation.
type Assignment struct {
	Assignee string `tfsdk:"assignee"`
	JobType  string `tfsdk:"job_type"`
}

// Commitment is an active or pending commitment.
type Commitment struct {
	Edition     string  `tfsdk:"edition"`
	Plan        string  `tfsdk:"plan"`
	RenewalPlan string  `tfsdk:"renewal_plan"`
	State       string  `tfsdk:"state"`
	SlotCount   int64   `tfsdk:"slot_count"`
	StartTime   *string `tfsdk:"start_time"`
	EndTime     *string `tfsdk:"end_time"`
}
