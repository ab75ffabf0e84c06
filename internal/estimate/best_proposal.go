package estimate

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// exists reports whether a reservation of the setups exists today.
func (sim *simulation) exists(name string) bool {
	r := sim.data.reservation(name)
	return r != nil && r.Live != nil
}

// proposalBetween returns the proposal that turns one setup into another.
func (sim *simulation) proposalBetween(from, to scenario.Scenario) result.Proposal {
	p := result.Proposal{
		Reservations:   map[string]result.ProposedReservation{},
		Assignments:    map[string]string{},
		CommittedSlots: map[string]int64{},
	}
	for i, after := range to.Reservations {
		exists := sim.exists(after.Name)
		if exists && after != from.Reservations[i] || !exists && after.MaxSlots > 0 {
			p.Reservations[after.Name] = proposedChange(from.Reservations[i], after, exists)
		}
	}
	for index, place := range to.Places {
		if place != from.Places[index] {
			p.Assignments[sim.workload(index).project] = placeName(to, place)
		}
	}
	return p
}

func proposedChange(before, after scenario.Reservation, exists bool) (change result.ProposedReservation) {
	if size := result.SizeOf(after.Settings); size != result.SizeOf(before.Settings) || !exists {
		change.BaselineSlots, change.AutoscaleMaxSlots = &size.BaselineSlots, &size.AutoscaleMaxSlots
		switch {
		case after.Mode == history.NoScalingMode:
		case after.MaxSlots == 0: // No scaling mode allows that.
			change.ScalingMode = new(result.NoScalingMode)
		default:
			change.AutoscaleMaxSlots, change.MaxSlots, change.ScalingMode = nil, &size.MaxSlots, new(string(after.Mode))
		}
	}
	if after.Edition != before.Edition || !exists {
		change.Edition = new(string(after.Edition))
	}
	if after.IgnoreIdle != before.IgnoreIdle || !exists || change.Edition != nil && !capacity.HasBaselines(after.Edition) {
		change.IgnoreIdleSlots = &after.IgnoreIdle
	}
	if after.Fluid != before.Fluid {
		change.FluidScaling = &after.Fluid
	}
	return change
}
