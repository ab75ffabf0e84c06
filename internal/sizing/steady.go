package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// tryOddLiveSizes tries each live size that lies between whole steps, where no search comes by itself.
func (s *search) tryOddLiveSizes(ctx context.Context) {
	for _, i := range s.free {
		if live := s.problem.Reservations[i].Live; live != nil && s.mayKeep(i, *live) && s.nearest(i, *live) != *live {
			s.judge(ctx, s.best.Setup.WithSize(i, *live).Sizes())
		}
	}
}

// withoutNeedlessGrowth leaves a reservation at its live maximum where only the pessimistic bound asks for more.
func (a *adviser) withoutNeedlessGrowth(ctx context.Context, s *search) *Trial {
	best, slowAtWorst := s.best, a.rules.broken(a.current.Outcome, s.free)
	sizes := best.Setup.Sizes()
	for _, i := range slowAtWorst {
		live := a.problem.Reservations[i].Live
		if live != nil && live.Max < sizes[i].Max && !slices.Contains(a.broken, i) && !slices.Contains(a.losing, i) {
			sizes[i] = s.nearest(i, scenario.Size{Baseline: sizes[i].Baseline, Max: live.Max})
		}
	}
	smaller := s.judge(ctx, sizes)
	centrally := a.rules.centrally().excesses(smaller.Outcome)
	for i, size := range best.Setup.Sizes() {
		if smaller.excesses[i] > 0 && (sizes[i] == size || centrally[i] > 0) {
			return best.Trial
		}
	}
	return smaller.Trial
}

// withoutNeedlessCuts spares the reservations of a changing pool whose lower maximum would save too little.
func (a *adviser) withoutNeedlessCuts(ctx context.Context, s *search, best *Trial) *Trial {
	sizes, allowance := best.Setup.Sizes(), 0.0
	for _, i := range s.free {
		r, least := &a.problem.Reservations[i], a.current.Cost(i)*a.problem.MinSavingsPercent/100
		onlyMaximumFalls := r.Live != nil && r.Live.Baseline == sizes[i].Baseline && r.Live.Max > sizes[i].Max
		if onlyMaximumFalls && !r.OutOfBounds && a.current.Cost(i)-best.Cost(i) < least {
			sizes[i], allowance = *r.Live, allowance+least
		}
	}
	judged := s.judgeAll(ctx, best.Setup.Sizes(), sizes)
	chosen, spared := judged[0], judged[1]
	if spared.overQuota || spared.violation > chosen.violation || spared.Bill.Total() >= best.Bill.Total()+allowance {
		return best
	}
	return spared.Trial
}

// keeps reports whether the live sizes should stay, because they keep the rules and the best found saves too little.
func (a *adviser) keeps(best *Trial) bool {
	p, scopeCost := a.problem, a.current.Bill.Total()
	for i, r := range p.Reservations {
		if !r.Free {
			scopeCost -= a.current.Cost(i)
		} else if r.Live == nil || r.OutOfBounds {
			return false
		} else if slices.Contains(a.losing, i) && best.Setup.Reservations[i].MaxSlots > r.Live.Max {
			return false
		}
	}
	if slots := a.current.Setup.Total().Max; p.Quota != nil && slots > *p.Quota && best.Setup.Total().Max < slots {
		return false
	}
	if len(a.rules.centrally().closest(best.Outcome).broken(a.current.Outcome, a.broken)) > 0 {
		return false
	}
	savings := a.current.Bill.Total() - best.Bill.Total()
	return savings < 0.01 || savings < scopeCost*p.MinSavingsPercent/100
}
