package result

// Proposal is a change to a location's capacity. What it leaves out stays as it is.
type Proposal struct {
	Reservations   map[string]ProposedReservation `tfsdk:"reservations"`    // a new name creates one
	Assignments    map[string]string              `tfsdk:"assignments"`     // by project: a reservation, or NoReservation
	CommittedSlots map[string]int64               `tfsdk:"committed_slots"` // by edition
	Routes         []Route                        `tfsdk:"routes"`          // a job follows the first that it matches
}

// ProposedReservation is the settings that a proposal changes. Nil leaves one as it is.
type ProposedReservation struct {
	Edition              *string `tfsdk:"edition"`
	BaselineSlots        *int64  `tfsdk:"baseline_slots"`
	AutoscaleMaxSlots    *int64  `tfsdk:"autoscale_max_slots"`
	MaxSlots             *int64  `tfsdk:"max_slots"`
	ScalingMode          *string `tfsdk:"scaling_mode"` // NoScalingMode takes the mode off
	IgnoreIdleSlots      *bool   `tfsdk:"ignore_idle_slots"`
	FluidScaling         *bool   `tfsdk:"fluid_scaling"`
	TargetJobConcurrency *int64  `tfsdk:"target_job_concurrency"`
}

// NoScalingMode is how the service spells the absence of a scaling mode.
const NoScalingMode = "SCALING_MODE_UNSPECIFIED"

// Outlook is the whole location under some settings: every edition, and on-demand work.
type Outlook struct {
	MonthlyCost       *float64                      `tfsdk:"monthly_cost"`
	TotalJobHours     float64                       `tfsdk:"total_job_hours"`
	TotalJobHoursLow  float64                       `tfsdk:"total_job_hours_low"`
	TotalJobHoursHigh float64                       `tfsdk:"total_job_hours_high"`
	Reservations      map[string]ReservationOutlook `tfsdk:"reservations"` // on-demand work is under NoReservation
	ByProject         map[string]ProjectOutlook     `tfsdk:"by_project"`   // the costs add up to MonthlyCost

	CommittedSlots, UncommittedBaseline int64 `tfsdk:"-"`
}

// ReservationOutlook is one reservation's part of an Outlook.
type ReservationOutlook struct {
	Size
	Edition       *string  `tfsdk:"edition"` // nil for on-demand work
	MonthlyCost   *float64 `tfsdk:"monthly_cost"`
	TotalJobHours float64  `tfsdk:"total_job_hours"`
	P95Seconds    *float64 `tfsdk:"p95_seconds"`
}

// ProjectOutlook is one project's part of an Outlook.
type ProjectOutlook struct {
	ProjectSpeed
	Reservation *string  `tfsdk:"reservation"` // where most of its work runs; nil for Others and Unused
	MonthlyCost *float64 `tfsdk:"monthly_cost"`
}

// NotReviewed is a change of a saved plan that could not be modelled.
type NotReviewed struct {
	Address string `tfsdk:"address"`
	Reason  string `tfsdk:"reason"`
}

// Route sends the queries that match all that it gives to a reservation.
type Route struct {
	Reservation string            `tfsdk:"reservation"` // or NoReservation
	Project     *string           `tfsdk:"project"`
	Labels      map[string]string `tfsdk:"labels"`
	QueryHashes []string          `tfsdk:"query_hashes"`
}
