package estimate

import (
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// sizeRange is the maximums that Google's estimator models.
type sizeRange struct{ low, high float64 }

// modelledRange goes from 80% of the window's lowest maximum to 150% of the current one. The reservation may be nil.
func modelledRange(r *usage.Reservation, live history.Settings) sizeRange {
	lowest := live.MaxSlots
	if r != nil {
		for _, epoch := range r.Pool.Epochs {
			if slots := epoch.Reservations[r.Index].MaxSlots; slots > 0 {
				lowest = min(lowest, slots)
			}
		}
	}
	return sizeRange{0.8 * float64(lowest), 1.5 * float64(live.MaxSlots)}
}

// spread returns maximums over the range, with at least one above the current.
func (r sizeRange) spread(current, most int64) []int64 {
	low := max(capacity.Step, capacity.RoundUp(r.low))
	high := max(history.FloorTo(int64(r.high), capacity.Step), history.FloorTo(current, capacity.Step)+capacity.Step)
	high = min(high, most)
	between := func(from, to int64, share float64) int64 {
		return int64(math.Round((float64(from)+share*float64(to-from))/capacity.Step)) * capacity.Step
	}
	all := []int64{
		low,
		between(low, current, 0.5),
		current,
		between(current, high, 0.2),
		between(current, high, 0.5),
		high,
	}
	return where(all, func(slots int64) bool { return slots > 0 })
}

// candidates returns the scenarios to try, by ascending size.
func (m *sizeModel) candidates(query ModelQuery) (all []scenario.Scenario, _ error) {
	maximums, baseline := query.CandidateMaxSlots, valueOr(query.BaselineSlots, m.live.Baseline)
	edition := m.current.Scenario.EditionOf(m.target)
	if !capacity.HasBaselines(edition) && baseline > 0 {
		return nil, &ArgumentError{"baseline_slots", "The Standard edition has no baseline. Leave baseline_slots out."}
	}
	if maximums == nil {
		maximums = m.span.spread(m.live.MaxSlots, scenario.MostSlots(edition))
	}
	for _, slots := range slices.Compact(slices.Sorted(slices.Values(maximums))) {
		size := scenario.Size{Baseline: min(baseline, slots), Max: slots}
		if m.live.Mode != history.NoScalingMode && size.Baseline == slots {
			size.Baseline = max(0, slots-capacity.Step)
		}
		switch {
		case query.CandidateMaxSlots == nil:
		case m.at(size).Reach(m.target) == 0:
			return nil, &ArgumentError{"candidate_max_slots", fmt.Sprintf(
				"At a maximum of %d the reservation could get no slots at all. Try a larger size, or a baseline.", slots)}
		case slots > scenario.MostSlots(edition):
			return nil, &ArgumentError{"candidate_max_slots", fmt.Sprintf(
				"A reservation of its edition has at most %d slots, not %d. Try smaller sizes.",
				scenario.MostSlots(edition), slots)}
		}
		all = append(all, m.at(size))
	}
	return all, nil
}
