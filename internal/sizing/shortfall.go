package sizing

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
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
		size, live := scenario.SizeOf(chosen.Scenario.Reservations[i].Settings), a.problem.Reservations[i].Live
		if live != nil && live.Max == size.Max || chosen.Cost(i) < highestCost {
			continue
		}
		smaller := scenario.Size{Baseline: size.Baseline, Max: size.Max - capacity.Step}
		for _, c := range s.tried {
			if scenario.SizeOf(c.Scenario.Reservations[i].Settings) != smaller {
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
		if excess <= most || !slices.Contains(r.Places, reservation) || t.Outcome.Reservations[reservation].Starved {
			continue
		}
		got, _ := r.read(t.Outcome)
		r.Places = []int{reservation}
		most, worst = excess, &Shortfall{
			JobClass: r.JobClass, MaxSlots: t.Scenario.Reservations[reservation].MaxSlots,
			SlowdownPercent: max(got.pessimistic.total, got.pessimistic.fasterHalf),
		}
		if got.pessimistic.seconds > r.limits[0].pessimistic.seconds {
			worst.Seconds = got.pessimistic.seconds
		}
	}
	return worst
}

// Binding is the limit that keeps a target from changing anything, and what loosening it would save.
type Binding struct {
	JobClass
	SlowdownPercent float64 // the looser limit on its reservation
	MonthlySavings  float64
}

// leastLooseLimit is the least slowdown, in percent, that is tried in place of a binding limit.
const leastLooseLimit = 50

// binding sizes the reservations that have a target again, with a looser limit on their slowdown.
// It returns nil if there are none, or if that saves too little as well.
func (a *adviser) binding(ctx context.Context) (*Binding, error) {
	p := a.problem.clone()
	targeted := slices.DeleteFunc(p.Free(), func(i int) bool { return !p.Targeted(i) })
	if len(targeted) == 0 {
		return nil, nil
	}
	looser := float64(leastLooseLimit)
	for _, i := range targeted {
		if given := p.Reservations[i].Target.SlowdownPercent; given != nil {
			looser = max(looser, 2**given)
		}
	}
	for _, i := range targeted {
		p.Reservations[i].Target.SlowdownPercent = &looser
	}
	loosened, err := p.adviser(ctx)
	if err != nil {
		return nil, err
	}
	s, err := loosened.cheapest(ctx, p, terms{p.Base, history.NoPlan}, a.current.Scenario.Sizes())
	if err != nil || loosened.keeps(s.best.Trial) || s.best.Bill.Total() >= a.current.Bill.Total() {
		return nil, err
	}
	slices.SortStableFunc(targeted, func(i, k int) int {
		return cmp.Compare(s.best.Cost(i)-a.current.Cost(i), s.best.Cost(k)-a.current.Cost(k))
	})
	broken := a.rules.mostBroken(s.best.Trial, targeted[0])
	if broken == nil {
		return nil, nil
	}
	return &Binding{broken.JobClass, looser, a.current.Bill.Total() - s.best.Bill.Total()}, nil
}
