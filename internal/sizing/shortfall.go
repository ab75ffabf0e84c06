package sizing

import (
	"cmp"
	"context"
	"math"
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
// The figure depends on the neighbors too, so it is taken from the trial that is most like the chosen one.
func (a *adviser) shortfall(s *search, chosen *Trial) (found *Shortfall) {
	var highestCost float64
	tried := slices.SortedStableFunc(slices.Values(s.tried), func(x, y *candidate) int {
		return cmp.Compare(slotsApart(x.Trial, chosen), slotsApart(y.Trial, chosen))
	})
	for _, i := range s.free {
		size, live := scenario.SizeOf(chosen.Scenario.Reservations[i].Settings), a.problem.Reservations[i].Live
		if live != nil && live.Max == size.Max || chosen.Cost(i) < highestCost {
			continue
		}
		smaller := scenario.Size{Baseline: size.Baseline, Max: size.Max - capacity.Step}
		for _, c := range tried {
			if scenario.SizeOf(c.Scenario.Reservations[i].Settings) != smaller {
				continue
			}
			if worst := a.rules.mostBroken(c.Trial, i); worst != nil {
				found, highestCost = worst, chosen.Cost(i)
				break
			}
		}
	}
	return found
}

func slotsApart(t, other *Trial) (slots int64) {
	apart := func(a, b int64) int64 { return max(a-b, b-a) }
	for i, r := range t.Scenario.Reservations {
		o := &other.Scenario.Reservations[i]
		slots += apart(r.Baseline, o.Baseline) + apart(r.MaxSlots, o.MaxSlots)
	}
	return slots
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

// looseLimitStep is what the slowdown, in percent, that is tried in place of a binding limit is a multiple of.
const looseLimitStep = 50

// binding sizes the reservations whose targets change nothing again, allowing twice the slowdown
// that they have or are allowed. It returns nil if there are none, or if that saves too little as well.
func (a *adviser) binding(ctx context.Context, chosen *Trial) (*Binding, error) {
	p, sizes := a.problem.clone(), chosen.Scenario.Sizes()
	targeted := slices.DeleteFunc(p.Free(), func(i int) bool {
		live := p.Reservations[i].Live
		return !p.Targeted(i) || live == nil || *live != sizes[i]
	})
	if len(targeted) == 0 {
		return nil, nil
	}
	slowdown, cost := 1.0, 0.0
	for _, i := range targeted {
		got, _ := JobClass{Places: []int{i}}.read(chosen.Outcome)
		slowdown, cost = max(slowdown, got.pessimistic.total, got.pessimistic.fasterHalf), cost+chosen.Cost(i)
		if given := p.Reservations[i].Target.SlowdownPercent; given != nil {
			slowdown = max(slowdown, *given)
		}
	}
	looser := looseLimitStep * math.Ceil(2*slowdown/looseLimitStep)
	for _, i := range targeted {
		p.Reservations[i].Target.SlowdownPercent = &looser
	}
	loosened, err := p.adviser(ctx)
	if err != nil {
		return nil, err
	}
	s, err := loosened.cheapest(ctx, p, terms{p.Base, history.NoPlan}, sizes)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(targeted, func(i, k int) int {
		return cmp.Compare(s.best.Cost(i)-chosen.Cost(i), s.best.Cost(k)-chosen.Cost(k))
	})
	broken, savings := a.rules.mostBroken(s.best.Trial, targeted[0]), chosen.Bill.Total()-s.best.Bill.Total()
	if broken == nil || savings < max(1, cost*p.MinSavingsPercent/100) {
		return nil, nil
	}
	return &Binding{broken.JobClass, looser, savings}, nil
}
