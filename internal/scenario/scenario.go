package sizing

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
)

// Setup is a location's settings, assignments and commitments. Its methods return copies, and change nothing.
type Setup struct {
	Reservations   []replay.Reservation
	Assignments    []int // as in replay.Scenario
	Commitments    map[history.Edition][]history.CommitmentChange
	OnDemandGrowth float64
}

// Size is a reservation's baseline, and its maximum with that baseline included.
type Size struct{ Baseline, Max int64 }

// SizeOf returns the size of some settings.
func SizeOf(s history.Settings) Size { return Size{s.Baseline, s.MaxSlots} }

// Scenario returns what a replay needs of the setup.
func (s Setup) Scenario() replay.Scenario {
	committed := map[history.Edition]int64{}
	for edition, commitments := range s.Commitments {
		committed[edition] = pricing.Slots(commitments)
	}
	return replay.Scenario{
		Reservations: s.Reservations, Committed: committed, Assignments: s.Assignments, OnDemandGrowth: s.OnDemandGrowth,
	}
}

// Pool returns the reservations of an edition. Those of other editions keep their places, with no slots.
func (s Setup) Pool(edition history.Edition) capacity.Pool {
	pool := capacity.Pool{Committed: pricing.Slots(s.Commitments[edition])}
	for _, r := range s.Reservations {
		settings := history.Settings{IgnoreIdle: true}
		if r.Edition == edition {
			settings = r.Settings
		}
		pool.Reservations = append(pool.Reservations, settings)
	}
	return pool
}

// Reach returns the most slots that a reservation can have while nothing else runs.
func (s Setup) Reach(reservation int) int64 {
	reach, _ := s.Pool(s.Reservations[reservation].Edition).Alone(reservation)
	return reach
}

// Sizes returns each reservation's size.
func (s Setup) Sizes() []Size {
	sizes := make([]Size, len(s.Reservations))
	for i, r := range s.Reservations {
		sizes[i] = SizeOf(r.Settings)
	}
	return sizes
}

// Total returns the summed sizes.
func (s Setup) Total() (total Size) {
	for _, r := range s.Reservations {
		total = Size{total.Baseline + r.Baseline, total.Max + r.MaxSlots}
	}
	return total
}

// Resized returns the setup with other sizes.
func (s Setup) Resized(sizes []Size) Setup {
	s.Reservations = slices.Clone(s.Reservations)
	for i, size := range sizes {
		s.Reservations[i].Baseline, s.Reservations[i].MaxSlots = size.Baseline, size.Max
	}
	return s
}

// Edited returns the setup with one reservation changed.
func (s Setup) Edited(reservation int, edit func(*replay.Reservation)) Setup {
	s.Reservations = slices.Clone(s.Reservations)
	edit(&s.Reservations[reservation])
	return s
}

// WithSize returns the setup with one reservation at another size.
func (s Setup) WithSize(reservation int, size Size) Setup {
	return s.Edited(reservation, func(r *replay.Reservation) { r.Baseline, r.MaxSlots = size.Baseline, size.Max })
}

// WithCommitments returns the setup with other commitments in an edition.
func (s Setup) WithCommitments(edition history.Edition, commitments ...history.CommitmentChange) Setup {
	all := map[history.Edition][]history.CommitmentChange{}
	maps.Copy(all, s.Commitments)
	all[edition], s.Commitments = commitments, all
	return s
}

// Buying returns the setup with more commitments in an edition, after those that it has.
func (s Setup) Buying(edition history.Edition, commitments ...history.CommitmentChange) Setup {
	return s.WithCommitments(edition, slices.Concat(s.Commitments[edition], commitments)...)
}

// Assigning returns the setup with some workloads in another place.
func (s Setup) Assigning(workloads []int, place int) Setup {
	s.Assignments = slices.Clone(s.Assignments)
	for _, workload := range workloads {
		s.Assignments[workload] = place
	}
	return s
}

// WorkloadsIn returns the workloads that are assigned to a place: a reservation, or replay.OnDemand.
func (s Setup) WorkloadsIn(place int) (workloads []int) {
	for workload, assigned := range s.Assignments {
		if assigned == place {
			workloads = append(workloads, workload)
		}
	}
	return workloads
}

// Places returns the reservations, and then replay.OnDemand.
func (s Setup) Places() []int {
	places := make([]int, 0, len(s.Reservations)+1)
	for i := range s.Reservations {
		places = append(places, i)
	}
	return append(places, replay.OnDemand)
}

// OutcomeOf returns what an outcome says of a place.
func OutcomeOf(outcome *replay.Outcome, place int) *replay.ReservationOutcome {
	if place == replay.OnDemand {
		return outcome.OnDemand
	}
	return outcome.Reservations[place]
}
