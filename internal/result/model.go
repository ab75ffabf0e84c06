package result

// Model is the same jobs at other sizes.
type Model struct {
	Common
	Buckets             []Bucket   `tfsdk:"buckets"`   // fastest first
	Scenarios           []Scenario `tfsdk:"scenarios"` // ascending
	Current             Scenario   `tfsdk:"current"`   // the live settings
	PerformanceMaxSlots *int64     `tfsdk:"performance_max_slots"`
	SelfCheck           SelfCheck  `tfsdk:"self_check"`
	Performance         *Scenario  `tfsdk:"-"` // at PerformanceMaxSlots, which need not be among Scenarios
}

// Bucket is a band of jobs, ranked by observed duration.
type Bucket struct {
	Percentile             string  `tfsdk:"percentile"` // "p10" to "p100"
	JobCount               int64   `tfsdk:"job_count"`
	AverageDurationSeconds float64 `tfsdk:"average_duration_seconds"`
	PeakJobPercent         float64 `tfsdk:"peak_job_percent"` // of its jobs, those that ran in a second at peak
}

// Scenario is the estimate at one size. Job hours are over the window, and
// changes are against Model.Current.
type Scenario struct {
	Size
	AverageDurationSeconds map[string]float64 `tfsdk:"average_duration_seconds"` // by Bucket.Percentile
	JobDurationSeconds     Durations          `tfsdk:"job_duration_seconds"`
	TotalJobHours          float64            `tfsdk:"total_job_hours"`
	TotalJobHoursLow       float64            `tfsdk:"total_job_hours_low"`
	TotalJobHoursHigh      float64            `tfsdk:"total_job_hours_high"`
	JobHoursChange         float64            `tfsdk:"job_hours_change"`
	JobHoursChangePercent  float64            `tfsdk:"job_hours_change_percent"`
	AutoscaleSlotHours     float64            `tfsdk:"autoscale_slot_hours"`
	MonthlyCost            *float64           `tfsdk:"monthly_cost"`
	Extrapolated           bool               `tfsdk:"extrapolated"`
}
