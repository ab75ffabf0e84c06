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
// Its methods name a reservation by its index.
type Pool struct {
	Reservations        []history.Settings
	Committed           int64
	ReservationFairness bool
}

// HasBaselines reports whether an edition has baselines, commitments, idle slots and concurrency targets.
func HasBaselines(edition history.Edition) bool { return edition != history.Standard }

// InEdition returns settings as they take effect in an edition. A Standard reservation never borrows.
func InEdition(edition history.Edition, s history.Settings) history.Settings {
	s.IgnoreIdle = s.IgnoreIdle || !HasBaselines(edition)
	return s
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
	for i := range p.Reservations {
		slots += p.Reservations[i].Baseline
	}
	return slots
}

// MaxSlots returns the summed maximums.
func (p Pool) MaxSlots() (slots int64) {
	for _, reservation := range p.Reservations {
		slots += reservation.MaxSlots
	}
	return slots
}

// Standing returns the slots that are paid for whether used or not.
func (p Pool) Standing() int64 { return max(p.Committed, p.Baseline()) }

// UncommittedBaseline returns the baseline slots that no commitment covers.
func (p Pool) UncommittedBaseline() int64 { return max(0, p.Baseline()-p.Committed) }

// SharesByReservation reports whether idle slots are split equally among reservations, not among projects.
// The service accepts a scaling mode only under that kind of fairness.
func (p Pool) SharesByReservation() bool {
	hasMode := func(s history.Settings) bool { return s.Mode != history.NoScalingMode }
	return p.ReservationFairness || slices.ContainsFunc(p.Reservations, hasMode)
}

// Open returns the most slots that the pool can use at once.
func (p Pool) Open() int64 {
	slots := p.Baseline()
	if slices.ContainsFunc(p.Reservations, Borrows) {
		slots = p.Standing()
	}
	for _, reservation := range p.Reservations {
		slots += Autoscalable(reservation)
	}
	return slots
}

// Alone returns the most slots that a reservation can have while nothing else runs,
// and how many of those are not autoscaled.
func (p Pool) Alone(reservation int) (reach, standing int64) {
	return alone(p.Reservations[reservation], p.Standing())
}

func alone(s history.Settings, poolStanding int64) (reach, standing int64) {
	standing, ceiling := s.Baseline, int64(math.MaxInt64)
	if s.Mode != history.NoScalingMode {
		ceiling = s.MaxSlots
	}
	if Borrows(s) {
		standing = min(poolStanding, ceiling)
	}
	return min(standing+Autoscalable(s), ceiling), standing
}

// With returns the pool with other settings in one reservation.
func (p Pool) With(reservation int, settings history.Settings) Pool {
	p.Reservations = slices.Clone(p.Reservations)
	p.Reservations[reservation] = settings
	return p
}
