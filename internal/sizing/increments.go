package sizing

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// usualLending is the share of the borrowers' autoscaling that a step of baseline is first taken to
// replace. They get it only while its owner is idle, and only one at a time. Replays then correct the guess.
const usualLending = 0.4

// increment is one more step of one reservation's baseline.
type increment struct {
	reservation int
	used        float64 // the share of the time in which the reservation would otherwise autoscale into it
	wanted      float64 // the summed shares of the time in which its neighbors would borrow it
}

// saved returns the share of the time for which the increment saves a step of autoscaling.
func (i increment) saved(lending float64) float64 { return i.used + lending*i.wanted }

// ranking is every useful increment above the least baselines that are allowed, the most valuable first.
type ranking struct {
	least      []scenario.Size
	increments []increment
}

// usedShare returns the share of the time that a reservation needs the step above some slots.
func usedShare(t *Trial, reservation int, slots int64) float64 {
	served := t.Outcome.Reservations[reservation].Served
	return (served.Above(float64(slots)) - served.Above(float64(slots+capacity.Step))) / capacity.Step
}

// rankIncrements ranks the increments by the demand that a trial served. It needs no replay.
func (s *search) rankIncrements(t *Trial) ranking {
	order := ranking{least: t.Scenario.Sizes()}
	for _, i := range s.free {
		order.least[i] = s.nearest(i, scenario.Size{Max: order.least[i].Max})
	}
	sizes := slices.Clone(order.least)
	for {
		next, found := s.nextIncrement(t, sizes)
		if !found {
			return order
		}
		order.increments = append(order.increments, next)
		sizes[next.reservation].Baseline += capacity.Step
	}
}

func (s *search) nextIncrement(t *Trial, sizes []scenario.Size) (best increment, found bool) {
	var baselines int64
	for i, size := range sizes {
		if s.base.Reservations[i].Edition == s.problem.Edition {
			baselines += size.Baseline
		}
	}
	used := make([]float64, len(sizes))
	var wanted float64
	for i, size := range sizes {
		if s.borrows(i) {
			// About half of the neighbors' baselines are idle when it needs them.
			used[i] = usedShare(t, i, size.Baseline+(baselines-size.Baseline)/2)
			wanted += used[i]
		} else {
			used[i] = usedShare(t, i, size.Baseline)
		}
	}
	for _, i := range s.free {
		next := increment{i, used[i], wanted}
		if s.borrows(i) {
			next.wanted -= used[i]
		}
		allowed := s.nearest(i, scenario.Size{Baseline: sizes[i].Baseline + capacity.Step}).Baseline > sizes[i].Baseline
		if allowed && next.saved(usualLending) > max(1e-9, best.saved(usualLending)) {
			best, found = next, true
		}
	}
	return best, found
}

func (s *search) borrows(reservation int) bool {
	r := &s.base.Reservations[reservation]
	return r.Edition == s.problem.Edition && capacity.Borrows(r.Settings)
}

// take returns the sizes with the first increments added to the baselines.
func (s *search) take(order ranking, count int) []scenario.Size {
	sizes := slices.Clone(order.least)
	for _, step := range order.increments[:count] {
		sizes[step.reservation].Baseline += capacity.Step
	}
	return s.allowed(sizes)
}
