package scenario

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// AsItRan returns one pool with its settings at the window's end and its work where it ran. Other work is left out.
func (s Scenario) AsItRan(pool *usage.Pool) Scenario {
	s = s.Without(func(int, int) bool { return true })
	for _, known := range pool.Reservations {
		s = s.Adding(known.Name, pool.Edition)
		settings, existed := known.At(pool.Window.End - 1)
		place := s.Index(known.Name)
		s = s.Edited(place, func(r *Reservation) { r.Settings, r.Absent = settings, !existed })
		s = s.Assigning(s.Work.Where(func(w *Workload) bool { return existed && w.Reservation == known.Name }), place)
	}
	return s
}

// WithoutBaselinesBeside returns the scenario in which no other reservation of one's edition has a baseline.
func (s Scenario) WithoutBaselinesBeside(place int) Scenario {
	sizes := s.Sizes()
	for i, r := range s.Reservations {
		if i != place && r.Edition == s.EditionOf(place) && r.Schedule == nil {
			sizes[i].Baseline = 0
		}
	}
	return s.Resized(sizes)
}

// apart returns the scenario of a new reservation without the rest of its pool,
// in which it has the spare committed slots to itself. It must take no idle slots that others count on.
func (s Scenario) apart(place int) Scenario {
	edition := s.EditionOf(place)
	spare := SpareCommitments(s.location.Pool(edition), history.Active)
	s = s.WithCommitments(edition, spare...)
	s.Reservations = slices.Clone(s.Reservations)
	for i := range s.Reservations {
		if r := &s.Reservations[i]; i == place {
			r.IgnoreIdle = r.IgnoreIdle || len(spare) == 0
		} else if r.Edition == edition {
			r.Settings, r.Schedule, r.Absent = history.Settings{IgnoreIdle: true}, nil, true
		}
	}
	return s.Without(func(int, int) bool { return true })
}

// SpareCommitments returns a pool's commitments in a state, less the slots that its reservations can use.
func SpareCommitments(pool *usage.Pool, state history.CommitmentState) (spare []history.CommitmentChange) {
	var taken int64
	for _, r := range pool.Live() {
		if capacity.Borrows(*r.Live) {
			return nil
		}
		taken += r.Live.Baseline
	}
	for _, c := range pool.Owned.Commitments {
		if c.State != history.Active && c.State != history.Pending {
			continue
		}
		if c.Slots > taken && c.State == state {
			spare = append(spare, history.CommitmentChange{Slots: c.Slots - taken, Plan: c.Plan})
		}
		taken = max(0, taken-c.Slots)
	}
	return spare
}
