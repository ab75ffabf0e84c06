package estimate

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Defaults and limits of the arguments.
const (
	DefaultDays              = 30
	DefaultMinDays           = 7
	DefaultMinSavingsPercent = 2
	MaxCandidates            = 100
	MaxSlots                 = 1_000_000
	MinGrowthPercent         = -90
	MaxGrowthPercent         = 1000
)

// Cadence is how often an unpinned live window moves.
type Cadence string

// The cadences. Weeks start on Monday.
const (
	Daily   Cadence = "day"
	Weekly  Cadence = "week"
	Monthly Cadence = "month"
)

// Scope is the arguments of every data source, validated and with defaults
// applied. At most one of Reservation, Edition and OnDemand is set, and none stands for the whole location.
type Scope struct {
	Reservation string
	Edition     history.Edition
	OnDemand    bool
	Projects    []string
	Days        int64
	EndTime     int64 // zero if not pinned
	UpdateEvery Cadence
	Exclude     []history.Period

	AcceptFindings []finding.Code
}

// ModelQuery is the arguments of slotestimate_model.
type ModelQuery struct {
	Scope
	CandidateMaxSlots []int64 // nil for the default spread
	BaselineSlots     *int64
	Proposal          *result.Proposal
	Plan              *scenario.Change // a saved plan, in place of a proposal
	GrowthPercent     float64
}

// Limits are one reservation's targets, bounds and fallback. Nil means not given.
type Limits struct {
	MaxSlowdownPercent *float64
	MaxP95Seconds      *float64
	MaxSlotsFloor      *int64
	MaxSlotsCeiling    *int64
	BaselineSlotsFloor *int64
	Fallback           *Fallback
}

// ProjectTarget replaces one project's default limit. Nil means not given.
type ProjectTarget struct{ MaxSlowdownPercent, MaxP95Seconds, MaxPipelineMinutes *float64 }

// Lever is something beyond sizes that the best proposal may change.
type Lever string

// The levers.
const (
	FluidScaling    Lever = "fluid_scaling"
	IdleSharing     Lever = "idle_sharing"
	Assignments     Lever = "assignments"
	Routing         Lever = "routing"
	StandardEdition Lever = "standard_edition"
)

// Levers lists every lever.
var Levers = []Lever{FluidScaling, IdleSharing, Assignments, Routing, StandardEdition}

// Fallback is the settings to return where there are none to keep.
type Fallback struct{ BaselineSlots, AutoscaleMaxSlots int64 }

// RecommendationQuery is the arguments of slotestimate_recommendation.
type RecommendationQuery struct {
	Scope
	Limits                              // of each reservation, where Overrides does not say otherwise
	Overrides         map[string]Limits // for an edition
	ProjectTargets    map[string]ProjectTarget
	Levers            []Lever // nil for the scope's default; empty turns the search off
	MinSavingsPercent float64
	MinDays           float64
	SlotQuota         *int64
	GrowthPercent     float64
	TargetEdition     history.Edition // of on-demand work, and of a reservation that does not exist yet
	ForReport         bool            // adds what only a report shows, and what takes replays of its own
}

// ArgumentError is a fault that the user mends by changing a top-level argument.
type ArgumentError struct {
	Attribute string
	Message   string
}

func (e *ArgumentError) Error() string { return e.Message }

func (s Scope) selector() usage.Selector {
	return usage.Selector{Reservation: s.Reservation, Edition: s.Edition, OnDemand: s.OnDemand, Projects: s.Projects}
}

// levers returns those that were asked for, or else the scope's default.
func (q RecommendationQuery) levers() []Lever {
	switch {
	case q.Levers != nil:
		return q.Levers
	case q.Reservation != "":
		return []Lever{FluidScaling, IdleSharing}
	case q.OnDemand:
		return []Lever{FluidScaling, IdleSharing, Assignments}
	default:
		return []Lever{FluidScaling, IdleSharing, Assignments, Routing}
	}
}

func (q RecommendationQuery) uses(lever Lever) bool { return slices.Contains(q.levers(), lever) }

// lowered returns reservations' names as the history spells them.
func lowered(names []string) (lower []string) {
	for _, name := range names {
		lower = append(lower, strings.ToLower(name))
	}
	return lower
}
