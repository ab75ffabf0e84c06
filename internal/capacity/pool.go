package capacity

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// StandardMaxSlots is the largest reservation of the Standard edition.
const StandardMaxSlots = 1600

// The soft limits of on-demand work.
const (
	OnDemandProjectSlots      = 2000
	OnDemandOrganizationSlots = 20_000
)

// Pool is the reservations of one edition at one time, which share idle slots.
// A lane is a reservation's index in it.
type Pool struct {
	Lanes               []history.Settings
	Committed           int64
	ReservationFairness bool
}

// Borrows reports whether a reservation may use idle slots.
func Borrows(s history.Settings) bool { return !s.IgnoreIdle && s.Mode != history.AutoscaleOnly }

// Autoscalable returns the most that a reservation can autoscale by.
func Autoscalable(s history.Settings) int64 {
	if s.Mode == history.IdleSlotsOnly {
		return 0
	}
	return s.MaxSlots - s.Baseline
}

// Baseline returns the summed baselines.
func (p Pool) Baseline() (slots int64) {
	for _, lane := range p.Lanes {
		slots += lane.Baseline
	}
	return slots
}

// MaxSlots returns the summed maximums.
func (p Pool) MaxSlots() (slots int64) {
	for _, lane := range p.Lanes {
		slots += lane.MaxSlots
	}
	return slots
}

// Standing returns the slots that are paid for whether used or not.
func (p Pool) Standing() int64 { return max(p.Committed, p.Baseline()) }

// Open returns the most slots that the pool can use at once.
func (p Pool) Open() int64 {
	slots := p.Baseline()
	if slices.ContainsFunc(p.Lanes, Borrows) {
		slots = p.Standing()
	}
	for _, lane := range p.Lanes {
		slots += Autoscalable(lane)
	}
	return slots
}

// Alone returns the most slots that a lane can have while nothing else runs,
// and how many of those are not autoscaled.
func (p Pool) Alone(lane int) (reach, standing int64) {
	s := p.Lanes[lane]
	standing, ceiling := s.Baseline, int64(math.MaxInt64)
	if s.Mode != history.NoScalingMode {
		ceiling = s.MaxSlots
	}
	if Borrows(s) {
		standing = min(p.Standing(), ceiling)
	}
	return min(standing+Autoscalable(s), ceiling), standing
}

// With returns the pool with other settings in one lane.
func (p Pool) With(lane int, settings history.Settings) Pool {
	p.Lanes = slices.Clone(p.Lanes)
	p.Lanes[lane] = settings
	return p
}
