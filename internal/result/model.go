package result

// Model is the same jobs at other sizes, or under a proposal.
type Model struct {
	Common
	SelfCheck SelfCheck `tfsdk:"self_check"`

	// These answer for a reservation. With a proposal they are empty or nil.
	Buckets             []Bucket   `tfsdk:"buckets"`   // fastest first
	Scenarios           []Scenario `tfsdk:"scenarios"` // ascending
	Current             *Scenario  `tfsdk:"current"`   // the live settings
	PerformanceMaxSlots *int64     `tfsdk:"performance_max_slots"`
	LastResize          *Resized   `tfsdk:"last_resize"`
	Performance         *Scenario  `tfsdk:"-"` // at PerformanceMaxSlots, which need not be among Scenarios
	SizesAsked          bool       `tfsdk:"-"` // candidate_max_slots chose the scenarios
	BaselineAsked       *int64     `tfsdk:"-"` // baseline_slots
	Scheduled           bool       `tfsdk:"-"` // a timer resizes the reservation, and each scenario takes its place

	// These answer a proposal, and are nil without one.
	Before            *Outlook      `tfsdk:"before"`
	After             *Outlook      `tfsdk:"after"`
	NotReviewed       []NotReviewed `tfsdk:"not_reviewed"`
	NewCommitmentCost *float64      `tfsdk:"new_commitment_cost"` // over the whole terms
	Changes           []string      `tfsdk:"-"`                   // how it differs from today, as phrases
}

// Resized sets what the days before a resize would have predicted beside what was observed after it.
type Resized struct {
	Time              string       `tfsdk:"time"`
	Before            ResizePeriod `tfsdk:"before"`
	Predicted         ResizePeriod `tfsdk:"predicted"`
	Observed          ResizePeriod `tfsdk:"observed"`
	LoadChangePercent float64      `tfsdk:"load_change_percent"` // of slot time a day, from before to after
}

// ResizePeriod is a reservation's figures on one side of a resize.
type ResizePeriod struct {
	Size
	MonthlyCost    *float64 `tfsdk:"monthly_cost"`
	P95Seconds     float64  `tfsdk:"p95_seconds"`
	JobHoursPerDay float64  `tfsdk:"job_hours_per_day"`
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
	AverageDurationSeconds map[string]float64      `tfsdk:"average_duration_seconds"` // by Bucket.Percentile
	JobDurationSeconds     Durations               `tfsdk:"job_duration_seconds"`
	TotalJobHours          float64                 `tfsdk:"total_job_hours"`
	TotalJobHoursLow       float64                 `tfsdk:"total_job_hours_low"`
	TotalJobHoursHigh      float64                 `tfsdk:"total_job_hours_high"`
	JobHoursChange         float64                 `tfsdk:"job_hours_change"`
	JobHoursChangePercent  float64                 `tfsdk:"job_hours_change_percent"`
	AutoscaleSlotHours     float64                 `tfsdk:"autoscale_slot_hours"`
	MonthlyCost            *float64                `tfsdk:"monthly_cost"`
	ByProject              map[string]ProjectSpeed `tfsdk:"by_project"`
	Extrapolated           bool                    `tfsdk:"extrapolated"`
	FreedSlots             int64                   `tfsdk:"-"` // as in Recommendation
}
