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
	Assumed                                                // of a single reservation; nil for an edition, but for Edition
	Status                    string                       `tfsdk:"status"`
	Reservations              map[string]ReservationAdvice `tfsdk:"reservations"` // empty for on-demand work
	ByProject                 map[string]ProjectAdvice     `tfsdk:"by_project"`
	CommittedSlots            int64                        `tfsdk:"committed_slots"`
	MonthlyCost               *float64                     `tfsdk:"monthly_cost"`
	CurrentMonthlyCost        *float64                     `tfsdk:"current_monthly_cost"`
	MonthlySavings            *float64                     `tfsdk:"monthly_savings"` // the whole pool's
	OnDemandMonthlyCost       *float64                     `tfsdk:"on_demand_monthly_cost"`
	JobHoursChangePercent     *float64                     `tfsdk:"job_hours_change_percent"` // against the live settings
	JobHoursChangePercentLow  *float64                     `tfsdk:"job_hours_change_percent_low"`
	JobHoursChangePercentHigh *float64                     `tfsdk:"job_hours_change_percent_high"`
	// SlowdownPercent is the worst reservation's, against never being short of slots.
	SlowdownPercent     *float64           `tfsdk:"slowdown_percent"`
	PerformanceMaxSlots *int64             `tfsdk:"performance_max_slots"`
	SelfCheck           *SelfCheck         `tfsdk:"self_check"`
	Options             map[string]Option  `tfsdk:"options"`       // by NONE, ANNUAL and THREE_YEAR
	Renewals            map[string]Renewal `tfsdk:"renewals"`      // by commitment
	ProjectCosts        []ProjectCost      `tfsdk:"project_costs"` // costliest first
	// LoadTrend is nil with under four weeks of history.
	LoadTrend *LoadTrend `tfsdk:"load_trend"`
	// SpendCommitments are by ANNUAL and THREE_YEAR, where one pays.
	SpendCommitments map[string]SpendCommitment `tfsdk:"spend_commitments"`
	// Purchase is the one that is advised, which pays both today and after the opportunities. It may be nil.
	Purchase *Purchase `tfsdk:"purchase"`
	// Best is nil where levers is empty or nothing could be replayed.
	Best *Best `tfsdk:"best"`
	// Opportunities are in the order in which to take them.
	Opportunities []Opportunity `tfsdk:"opportunities"`

	Changed        bool             `tfsdk:"-"` // the slots differ from the live settings, or a move pays
	Reason         string           `tfsdk:"-"` // one sentence on why this status
	Current        map[string]Size  `tfsdk:"-"` // live settings, for those of Reservations that exist
	SizeCurve      []SizePoint      `tfsdk:"-"` // ascending: sizes that the search tried
	CommitmentCost []CommitmentCost `tfsdk:"-"` // ascending
	AllHours       []Interval       `tfsdk:"-"` // as in Utilization
	Targets        []Target         `tfsdk:"-"` // those that the user gave; empty where performance is kept similar
	WorstOff       *WorstOff        `tfsdk:"-"` // nil where nothing gets slower than today
	SlotUse        []SlotUse        `tfsdk:"-"` // by reservation: today against the recommendation
	Shortfall      *Shortfall       `tfsdk:"-"` // nil where the search did not try one step less
	Binding        *Binding         `tfsdk:"-"` // nil unless a target changes nothing, and a looser limit would
	FreedSlots     int64            `tfsdk:"-"` // committed slots that leave the baselines, and can then be borrowed

	CurrentSlowdownPercent *float64 `tfsdk:"-"` // as SlowdownPercent, at the live settings
}

// Assumed is the settings beside the slots that an estimate counts on. Apply them with the slots.
type Assumed struct {
	Edition         string  `tfsdk:"edition"`
	IgnoreIdleSlots *bool   `tfsdk:"ignore_idle_slots"`
	ScalingMode     *string `tfsdk:"scaling_mode"` // nil without one
}

// ReservationAdvice is one reservation's recommended settings, and what they do to it.
// The estimates are nil where it was not replayed, and the current ones also where it does not exist yet.
type ReservationAdvice struct {
	Size
	Assumed
	MonthlyCost           *float64 `tfsdk:"monthly_cost"`
	CurrentMonthlyCost    *float64 `tfsdk:"current_monthly_cost"`
	P95Seconds            *float64 `tfsdk:"p95_seconds"`
	CurrentP95Seconds     *float64 `tfsdk:"current_p95_seconds"`
	JobHoursChangePercent *float64 `tfsdk:"job_hours_change_percent"`
	PerformanceMaxSlots   *int64   `tfsdk:"performance_max_slots"`

	PerformanceExtraCost float64 `tfsdk:"-"` // what a month at PerformanceMaxSlots adds to its own cost
	Held                 string  `tfsdk:"-"` // why it was not sized, as a clause; empty if it was
}

// ProjectAdvice is what the recommended settings do to one project. The costs add up to the recommendation's.
type ProjectAdvice struct {
	ProjectSpeed
	MonthlyCost           *float64 `tfsdk:"monthly_cost"`
	JobHoursChangePercent float64  `tfsdk:"job_hours_change_percent"`

	Current ProjectSpeed `tfsdk:"-"`
}

// Target is a limit that the user gave, and what its figure comes to.
type Target struct {
	Argument     string // max_slowdown_percent, max_p95_seconds or max_pipeline_minutes
	Reservation  string // empty for a project's target, and for on-demand work
	Project      string // empty for a reservation's target
	Limit        float64
	Current, New float64 // by the central estimate
}

// The kinds of job class that a change can slow.
const (
	ProjectJobs  = "project"
	PipelineJobs = "pipeline"
	DayJobs      = "day"
	CrowdedJobs  = "crowded"       // the job time with too few slots for each running job
	LongestQuery = "longest query" // of a project, which BigQuery ends after six hours
)

// JobClass is some of a reservation's jobs.
type JobClass struct {
	Kind        string // empty for all of them
	Name        string // a project's id, or a date
	Reservation string
}

// WorstOff is the project, pipeline or day that a recommendation slows most against today.
type WorstOff struct {
	JobClass
	ChangePercent float64
}

// Shortfall is what would break the rules, at the pessimistic bound, if a reservation were one step smaller.
type Shortfall struct {
	JobClass
	MaxSlots        int64
	SlowdownPercent float64
	Seconds         float64 // the P95 or the longest run, if that is what breaks them; otherwise zero
}

// Binding is the job class whose limit keeps a target from changing anything, and what a looser one would save.
type Binding struct {
	JobClass
	SlowdownPercent float64 // as max_slowdown_percent of its reservation
	MonthlySavings  float64
}

// Purchase is a further commitment: of slots, or of an hourly spend.
type Purchase struct {
	Plan           string  `tfsdk:"plan"`
	SlotCount      int64   `tfsdk:"slot_count"`
	HourlyAmount   float64 `tfsdk:"hourly_amount"`
	MonthlySavings float64 `tfsdk:"monthly_savings"` // once every opportunity is taken
	TermCost       float64 `tfsdk:"term_cost"`
}

// LoadTrend is the straight line through up to 180 days of daily slot time.
type LoadTrend struct {
	Days                 int64   `tfsdk:"days"`
	MonthlyChangePercent float64 `tfsdk:"monthly_change_percent"` // of today's load
	Falling              bool    `tfsdk:"falling"`                // by more than chance explains, so purchases are cut
}

// Savings are what a purchase saves a month, or if negative loses, under several futures.
type Savings struct {
	AsIs        float64 `tfsdk:"as_is"`
	OnTrend     float64 `tfsdk:"on_trend"` // averaged over its term
	DownQuarter float64 `tfsdk:"down_quarter"`
	DownHalf    float64 `tfsdk:"down_half"`
}

// SpendCommitment is the best spend-based commitment of one term, in place of a purchase of slots.
type SpendCommitment struct {
	HourlyAmount    float64 `tfsdk:"hourly_amount"`
	DiscountPercent float64 `tfsdk:"discount_percent"`
	MonthlyCost     float64 `tfsdk:"monthly_cost"`
	MonthlySavings  float64 `tfsdk:"monthly_savings"`
	TermCost        float64 `tfsdk:"term_cost"`
}

// Best is the cheapest proposal found that keeps the rules. Its costs are the whole location's.
type Best struct {
	Proposal           Proposal `tfsdk:"proposal"`
	MonthlyCost        float64  `tfsdk:"monthly_cost"`
	CurrentMonthlyCost float64  `tfsdk:"current_monthly_cost"`
	// LongTermMonthlyCost is MonthlyCost once each commitment has ended or been renewed as advised.
	LongTermMonthlyCost float64 `tfsdk:"long_term_monthly_cost"`

	SlotUse []SlotUse `tfsdk:"-"` // by reservation: today against the proposal
}

// SizeLever stands for a step that changes only sizes.
const SizeLever = "size"

// Opportunity is one step from today's settings towards Best.
type Opportunity struct {
	Lever          string         `tfsdk:"lever"` // one of the levers, or SizeLever
	Description    string         `tfsdk:"description"`
	How            string         `tfsdk:"how"` // HCL or SQL, in several lines
	Risk           string         `tfsdk:"risk"`
	MonthlySavings float64        `tfsdk:"monthly_savings"` // on top of the steps before it
	Routes         []RouteSavings `tfsdk:"routes"`          // the largest saving first

	Recommended bool `tfsdk:"-"` // it does just what the recommendation's own sizes do
}

// RouteSavings is one route of a step, with its share of what the step saves.
type RouteSavings struct {
	Route
	MonthlySavings float64 `tfsdk:"monthly_savings"`
}

// Option is the cheapest way to serve the work with one kind of purchase.
type Option struct {
	Size
	Reservations                map[string]Size `tfsdk:"reservations"`
	CommitmentSlots             int64           `tfsdk:"commitment_slots"`
	AdditionalCommitmentSlots   int64           `tfsdk:"additional_commitment_slots"`
	AdvisedCommitmentSlots      int64           `tfsdk:"advised_commitment_slots"`
	CommitmentMonthlyCost       float64         `tfsdk:"commitment_monthly_cost"`
	BaselineMonthlyCost         float64         `tfsdk:"baseline_monthly_cost"` // baseline beyond commitments
	AutoscaleMonthlyCost        float64         `tfsdk:"autoscale_monthly_cost"`
	AutoscaleUtilizationPercent float64         `tfsdk:"autoscale_utilization_percent"`
	MonthlyCost                 float64         `tfsdk:"monthly_cost"`
	// TermCost is what the purchase obliges, over its whole term.
	TermCost             float64  `tfsdk:"term_cost"`
	BreakEvenDropPercent *float64 `tfsdk:"break_even_drop_percent"` // nil without a purchase
	// MonthlySavings is against the cheapest settings without one; nil likewise.
	MonthlySavings *Savings   `tfsdk:"monthly_savings"`
	Lines          []CostLine `tfsdk:"-"` // they add up to MonthlyCost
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
	RenewSlots  int64  `tfsdk:"renew_slots"` // for its own renewal plan

	// The choices at its end are keyed by NONE, ANNUAL and THREE_YEAR. They are empty,
	// and BestPlan is nil, where the history cannot be relied on.
	Choices  map[string]RenewalChoice `tfsdk:"choices"`
	BestPlan *string                  `tfsdk:"best_plan"`

	DueSoon bool `tfsdk:"-"` // it ends within 60 days of the window
	// These are what BestPlan saves a month once every step is taken, and the commitments that end earlier are settled.
	SavesOnBill, SavesOverLapse float64 `tfsdk:"-"`
}

// RenewalChoice is one way to go on when a commitment ends, with baselines to match.
type RenewalChoice struct {
	SlotCount      int64   `tfsdk:"slot_count"`
	MonthlyCost    float64 `tfsdk:"monthly_cost"`    // of the whole edition
	MonthlySavings float64 `tfsdk:"monthly_savings"` // against what happens if nobody acts
	TermCost       float64 `tfsdk:"term_cost"`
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
