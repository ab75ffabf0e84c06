package sizing

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Shortfall is the rule that keeps a reservation from being one step smaller, with its figure at the pessimistic bound.
type Shortfall struct {
	JobClass
	MaxSlots        int64
	SlowdownPercent float64
	Seconds         float64 // the P95 or the longest run, if that is what breaks the rule; otherwise zero
}

// shortfall returns why the costliest resized reservation is no smaller, or nil if no trial of the search shows it.
func (a *adviser) shortfall(s *search, chosen *Trial) (found *Shortfall) {
	var highestCost float64
	for _, i := range s.free {
		size, live := scenario.SizeOf(chosen.Setup.Reservations[i].Settings), a.problem.Reservations[i].Live
		if live != nil && live.Max == size.Max || chosen.Cost(i) < highestCost {
			continue
		}
		smaller := scenario.Size{Baseline: size.Baseline, Max: size.Max - capacity.Step}
		for _, c := range s.tried {
			if scenario.SizeOf(c.Setup.Reservations[i].Settings) != smaller {
				continue
			}
			if worst := a.rules.mostBroken(c.Trial, i); worst != nil {
				found, highestCost = worst, chosen.Cost(i)
			}
		}
	}
	return found
}

func (all rules) mostBroken(t *Trial, reservation int) (worst *Shortfall) {
	var most float64
	for _, r := range all {
		excess := r.excess(t.Outcome)
		if excess <= most || !slices.Equal(r.Places, []int{reservation}) || t.Outcome.Reservations[reservation].Starved {
			continue
		}
		got, _ := r.read(t.Outcome)
		most, worst = excess, &Shortfall{
			JobClass: r.JobClass, MaxSlots: t.Setup.Reservations[reservation].MaxSlots,
			SlowdownPercent: max(got.pessimistic.total, got.pessimistic.fasterHalf),
		}
		if got.pessimistic.seconds > r.limits[0].pessimistic.seconds {
			worst.Seconds = got.pessimistic.seconds
		}
	}
	return worst
}
