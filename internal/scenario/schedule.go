package scenario

import (
	"math"
	"slices"
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Schedule is the sizes that a timer gave a reservation. One that did not exist had no slots.
type Schedule struct {
	Resizes []Resize // ascending; the first also holds before its time
}

// Resize is a size from one second on.
type Resize struct {
	At int64
	Size
}

// At returns the size in force at a second.
func (s *Schedule) At(second int64) Size {
	after := sort.Search(len(s.Resizes), func(i int) bool { return s.Resizes[i].At > second })
	return s.Resizes[max(0, after-1)].Size
}

// Range returns the lowest and the highest maximum.
func (s *Schedule) Range() (lowest, highest int64) {
	lowest = math.MaxInt64
	for _, resize := range s.Resizes {
		lowest, highest = min(lowest, resize.Max), max(highest, resize.Max)
	}
	return lowest, highest
}

// Epochs returns Pool through a period, which is cut wherever a schedule of the edition resizes a reservation.
func (s Scenario) Epochs(edition history.Edition, period history.Period) (epochs []capacity.Epoch) {
	cuts := []int64{period.Start, period.End}
	scheduled := func(r Reservation) bool { return r.Schedule != nil && r.Edition == edition }
	for _, r := range s.Reservations {
		for i := 0; scheduled(r) && i < len(r.Schedule.Resizes); i++ {
			cuts = append(cuts, min(max(r.Schedule.Resizes[i].At, period.Start), period.End))
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for k, start := range cuts[:len(cuts)-1] {
		pool := s.Pool(edition)
		for i, r := range s.Reservations {
			if scheduled(r) {
				size := r.Schedule.At(start)
				pool.Reservations[i].Baseline, pool.Reservations[i].MaxSlots = size.Baseline, size.Max
			}
		}
		epochs = append(epochs, capacity.Epoch{
			Period: history.Period{Start: start, End: cuts[k+1]}, Pool: pool, Commitments: s.Commitments[edition],
		})
	}
	return epochs
}
