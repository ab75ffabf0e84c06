package result

// The statuses of a recommendation.
const (
	Resize              = "resize"
	Keep                = "keep"
	InsufficientHistory = "insufficient_history"
	TargetUnreachable   = "target_unreachable"
	StayOnDemand        = "stay_on_demand"
)

// Recommendation is settings that are ready to apply, and the case for them.
// The estimates are nil, and Options is empty, where there is no history to replay.
type Recommendation struct {
	Common
	Size
	Status                    string             `tfsdk:"status"`
	Reservations              map[string]Size    `tfsdk:"reservations"` // empty for on-demand work
	CommittedSlots            int64              `tfsdk:"committed_slots"`
	MonthlyCost               *float64           `tfsdk:"monthly_cost"`
	CurrentMonthlyCost        *float64           `tfsdk:"current_monthly_cost"`
	MonthlySavings            *float64           `tfsdk:"monthly_savings"` // the whole pool's
	OnDemandMonthlyCost       *float64           `tfsdk:"on_demand_monthly_cost"`
	JobHoursChangePercent     *float64           `tfsdk:"job_hours_change_percent"` // against the live settings
	JobHoursChangePercentLow  *float64           `tfsdk:"job_hours_change_percent_low"`
	JobHoursChangePercentHigh *float64           `tfsdk:"job_hours_change_percent_high"`
	SlowdownPercent           *float64           `tfsdk:"slowdown_percent"` // the worst reservation's, against never being short of slots
	PerformanceMaxSlots       *int64             `tfsdk:"performance_max_slots"`
	SelfCheck                 *SelfCheck         `tfsdk:"self_check"`
	Options                   map[string]Option  `tfsdk:"options"`       // by NONE, ANNUAL and THREE_YEAR
	Renewals                  map[string]Renewal `tfsdk:"renewals"`      // by commitment
	ProjectCosts              []ProjectCost      `tfsdk:"project_costs"` // costliest first

	Changed        bool             `tfsdk:"-"` // the slots differ from the live settings, or a move pays
	Reason         string           `tfsdk:"-"` // one sentence on why this status
	Current        map[string]Size  `tfsdk:"-"` // live settings, for those of Reservations that exist
	SizeCurve      []SizePoint      `tfsdk:"-"` // ascending: sizes that the search tried
	CommitmentCost []CommitmentCost `tfsdk:"-"` // ascending
	AllHours       []Interval       `tfsdk:"-"` // as in Utilization
}

// Option is the cheapest way to serve the work with one kind of purchase.
type Option struct {
	Size
	Reservations                map[string]Size `tfsdk:"reservations"`
	CommitmentSlots             int64           `tfsdk:"commitment_slots"`
	AdditionalCommitmentSlots   int64           `tfsdk:"additional_commitment_slots"`
	CommitmentMonthlyCost       float64         `tfsdk:"commitment_monthly_cost"`
	BaselineMonthlyCost         float64         `tfsdk:"baseline_monthly_cost"` // baseline beyond commitments
	AutoscaleMonthlyCost        float64         `tfsdk:"autoscale_monthly_cost"`
	AutoscaleUtilizationPercent float64         `tfsdk:"autoscale_utilization_percent"`
	MonthlyCost                 float64         `tfsdk:"monthly_cost"`
	TermCost                    float64         `tfsdk:"term_cost"`               // what the purchase obliges, over its whole term
	BreakEvenDropPercent        *float64        `tfsdk:"break_even_drop_percent"` // nil without a purchase
	Lines                       []CostLine      `tfsdk:"-"`                       // they add up to MonthlyCost
}

// CostLine is slots × price per slot-hour × 730 hours.
type CostLine struct {
	Label       string  // such as "new ANNUAL commitment"
	Slots       float64 // an average, for autoscale
	Price       float64
	MonthlyCost float64
}

// Renewal says how much of a commitment to keep when its term ends.
type Renewal struct {
	EndTime     string `tfsdk:"end_time"`
	RenewalPlan string `tfsdk:"renewal_plan"`
	SlotCount   int64  `tfsdk:"slot_count"`
	RenewSlots  int64  `tfsdk:"renew_slots"`
}

// ProjectCost is one project under each billing model.
type ProjectCost struct {
	Project             string   `tfsdk:"project"`
	SlotHours           float64  `tfsdk:"slot_hours"`
	OnDemandMonthlyCost *float64 `tfsdk:"on_demand_monthly_cost"`
	CapacityMonthlyCost float64  `tfsdk:"capacity_monthly_cost"` // its share of MonthlyCost, by slot time
}

// SizePoint is cost and job time at one maximum (an edition's: the sum).
type SizePoint struct {
	MaxSlots      int64
	MonthlyCost   float64
	TotalJobHours float64
}

// CommitmentCost is the monthly cost with the pool's commitments raised to Slots.
type CommitmentCost struct {
	Slots             int64
	Annual, ThreeYear float64
}
