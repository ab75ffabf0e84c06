package estimate

import (
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// sizeRange is the maximums that Google's estimator models.
type sizeRange struct{ low, high float64 }

// modelledRange goes from 80% of the window's lowest maximum to 150% of the current one. The reservation may be nil.
func modelledRange(r *reservation, live history.Settings) sizeRange {
	lowest := live.MaxSlots
	if r != nil {
		for _, epoch := range r.pool.epochs {
			if slots := epoch.Reservations[r.index].MaxSlots; slots > 0 {
				lowest = min(lowest, slots)
			}
		}
	}
	return sizeRange{0.8 * float64(lowest), 1.5 * float64(live.MaxSlots)}
}

// spread returns maximums over the range, with at least one above the current.
func (r sizeRange) spread(current int64, standard bool) []int64 {
	low := max(capacity.Step, capacity.RoundUp(r.low))
	high := max(history.FloorTo(int64(r.high), capacity.Step), history.FloorTo(current, capacity.Step)+capacity.Step)
	if standard {
		high = min(high, capacity.StandardMaxSlots)
	}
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

// candidates returns the sizes to try, ascending.
func (m *sizeModel) candidates(query ModelQuery, span sizeRange) (sizes []scenario.Size, err error) {
	maximums, baseline := query.CandidateMaxSlots, m.live.Baseline
	standard := !capacity.HasBaselines(m.sim.base.Reservations[m.target].Edition)
	if query.BaselineSlots != nil {
		baseline = *query.BaselineSlots
	}
	if standard && baseline > 0 {
		return nil, &ArgumentError{"baseline_slots", "The Standard edition has no baseline. Leave baseline_slots out."}
	}
	if maximums == nil {
		maximums = span.spread(m.live.MaxSlots, standard)
	}
	for _, slots := range slices.Compact(slices.Sorted(slices.Values(maximums))) {
		size := scenario.Size{Baseline: min(baseline, slots), Max: slots}
		if m.live.Mode != history.NoScalingMode && size.Baseline == slots {
			size.Baseline = max(0, slots-capacity.Step)
		}
		switch {
		case query.CandidateMaxSlots == nil:
		case m.sim.base.WithSize(m.target, size).Reach(m.target) == 0:
			return nil, &ArgumentError{"candidate_max_slots", fmt.Sprintf(
				"At a maximum of %d the reservation could get no slots at all. Try a larger size, or a baseline.", slots)}
		case standard && slots > capacity.StandardMaxSlots:
			return nil, &ArgumentError{"candidate_max_slots", fmt.Sprintf(
				"A Standard reservation has at most %d slots, not %d. Try smaller sizes.", capacity.StandardMaxSlots, slots)}
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}
