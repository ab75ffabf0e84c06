package sizing

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// tryOddLiveSizes tries each live size that lies between whole steps, where no search comes by itself.
func (s *search) tryOddLiveSizes(ctx context.Context) {
	for _, i := range s.free {
		if live := s.problem.Reservations[i].Live; live != nil && s.mayKeep(i, *live) && s.nearest(i, *live) != *live {
			s.judge(ctx, s.best.Scenario.WithSize(i, *live).Sizes())
		}
	}
}

// withoutNeedlessGrowth leaves a reservation at its live maximum where only the pessimistic bound asks for more.
func (a *adviser) withoutNeedlessGrowth(ctx context.Context, s *search) *Trial {
	best, slowAtWorst := s.best, a.rules.broken(a.current.Outcome, s.free)
	sizes := best.Scenario.Sizes()
	for _, i := range slowAtWorst {
		live := a.problem.Reservations[i].Live
		if live != nil && live.Max < sizes[i].Max && !slices.Contains(a.broken, i) && !slices.Contains(a.losing, i) {
			sizes[i] = s.nearest(i, scenario.Size{Baseline: sizes[i].Baseline, Max: live.Max})
		}
	}
	smaller := s.judge(ctx, sizes)
	centrally := a.rules.centrally().distances(smaller.Outcome)
	for i, size := range best.Scenario.Sizes() {
		if smaller.distances[i].isBroken() && (sizes[i] == size || centrally[i].isBroken()) {
			return best.Trial
		}
	}
	return smaller.Trial
}

// MarginPercent is how much more load a maximum that has been resized must have room for, before it is cut again.
// The same jobs look a little different at each size, and a size on the edge would be cut and raised in turn.
const MarginPercent = 20

// withoutMarginalCuts leaves a resized reservation its maximum, unless a step less keeps the rules with a margin.
func (a *adviser) withoutMarginalCuts(ctx context.Context, s *search, best *Trial) *Trial {
	sizes, stressed := best.Scenario.Sizes(), best.Scenario
	var cut []int
	for _, i := range s.free {
		if r := &a.problem.Reservations[i]; r.Resized && a.problem.mayStay(i) && sizes[i].Max < r.Live.Max {
			cut = append(cut, i)
			stressed = stressed.Edited(i, func(edited *scenario.Reservation) {
				edited.MaxSlots = max(edited.MaxSlots, r.Live.Max-capacity.Step)
				edited.Growth *= 1 + MarginPercent/100.0
			})
		}
	}
	if len(cut) == 0 || s.err != nil {
		return best
	}
	outcome, err := a.problem.Simulator.Evaluator.Run(ctx, stressed)
	if err != nil {
		s.err = err
		return best
	}
	for _, i := range a.rules.broken(outcome, cut) {
		sizes[i].Max = a.problem.Reservations[i].Live.Max
	}
	if judged := s.judgeAll(ctx, best.Scenario.Sizes(), s.allowed(sizes)); judged[1].violation <= judged[0].violation {
		return judged[1].Trial
	}
	return best
}

// withoutNeedlessCuts spares the reservations of a changing pool whose lower maximum would save too little.
func (a *adviser) withoutNeedlessCuts(ctx context.Context, s *search, best *Trial) *Trial {
	sizes, allowance := best.Scenario.Sizes(), 0.0
	for _, i := range s.free {
		r, least := &a.problem.Reservations[i], a.current.Cost(i)*a.problem.MinSavingsPercent/100
		onlyMaximumFalls := r.Live != nil && r.Live.Baseline == sizes[i].Baseline && r.Live.Max > sizes[i].Max
		if onlyMaximumFalls && !r.OutOfBounds && a.current.Cost(i)-best.Cost(i) < least {
			sizes[i], allowance = *r.Live, allowance+least
		}
	}
	judged := s.judgeAll(ctx, best.Scenario.Sizes(), sizes)
	chosen, spared := judged[0], judged[1]
	if spared.overQuota || spared.violation > chosen.violation || spared.Bill.Total() >= best.Bill.Total()+allowance {
		return best
	}
	return spared.Trial
}

// sameCostShare is how much more than the cheapest some settings may cost, for being nearer to today's.
const sameCostShare = 0.0025

// nearestToToday takes back the changes that do not pay.
func (a *adviser) nearestToToday(ctx context.Context, s *search, from, cheapest *Trial) *Trial {
	at := s.judge(ctx, from.Scenario.Sizes())
	mostCost, violation := max(from.Bill.Total(), (1+sameCostShare)*cheapest.Bill.Total()), at.violation
	try := func(sizes []scenario.Size) bool {
		c := s.judge(ctx, s.allowed(sizes))
		if c.overQuota || c.detour || c.violation > violation || c.Bill.Total() > mostCost {
			return false
		}
		at = c
		return true
	}
	try(a.withLiveBaselines(at.Scenario))
	limit := s.effort.spent + polishEffort/2
	for _, i := range s.free {
		live := a.problem.Reservations[i].Live
		for figure := 0; figure < 2 && live != nil; figure++ {
			start := at.Scenario.Sizes()
			distance := [2]int64{live.Baseline - start[i].Baseline, live.Max - start[i].Max}[figure]
			fails := func(steps int) bool {
				sizes, slots := slices.Clone(start), int64(steps+1)*capacity.Step
				by := min(max(distance, -slots), slots)
				if figure == 0 {
					sizes[i].Baseline += by
					sizes[i].Max = max(sizes[i].Max, sizes[i].Baseline+headroom(s.base.Reservations[i].Mode))
				} else {
					sizes[i].Max += by
				}
				return s.effort.spent+s.effort.of(s.base.Resized(sizes)) > limit || !try(sizes)
			}
			// Mostly the first step costs too much, or the whole way costs nothing.
			if steps := capacity.Steps(math.Abs(float64(distance))); steps > 0 && !fails(0) && fails(steps-1) {
				sort.Search(steps-1, fails)
			}
		}
	}
	return at.Trial
}

// withLiveBaselines returns a scenario's sizes with the baselines that are paid for anyway where they are today.
func (a *adviser) withLiveBaselines(sc scenario.Scenario) []scenario.Size {
	p, sizes := a.problem, sc.Sizes()
	pool := sc.Pool(p.Edition)
	spare := pool.Standing() - pool.Baseline()
	for _, i := range p.Free() {
		if live := p.Reservations[i].Live; live != nil && sizes[i].Baseline > live.Baseline {
			spare, sizes[i].Baseline = spare+sizes[i].Baseline-live.Baseline, live.Baseline
		}
	}
	for _, i := range p.Free() {
		if live := p.Reservations[i].Live; live != nil {
			more := min(spare, live.Baseline-sizes[i].Baseline)
			spare, sizes[i].Baseline = spare-more, sizes[i].Baseline+more
			sizes[i].Max = max(sizes[i].Max, sizes[i].Baseline+headroom(sc.Reservations[i].Mode))
		}
	}
	return sizes
}

// keeps reports whether the live sizes should stay, because they keep the rules and the best found saves too little.
func (a *adviser) keeps(best *Trial) bool {
	p, scopeCost := a.problem, a.current.Bill.Total()
	for i, r := range p.Reservations {
		if !r.Free {
			scopeCost -= a.current.Cost(i)
		} else if r.Live == nil || r.OutOfBounds {
			return false
		} else if slices.Contains(a.losing, i) && best.Scenario.Reservations[i].MaxSlots > r.Live.Max {
			return false
		}
	}
	if slots := a.current.Scenario.Total().Max; p.Quota != nil && slots > *p.Quota && best.Scenario.Total().Max < slots {
		return false
	}
	if len(a.rules.centrally().closest(best.Outcome).broken(a.current.Outcome, a.broken)) > 0 {
		return false
	}
	savings := a.current.Bill.Total() - best.Bill.Total()
	return savings < max(0.01, sameCostShare*best.Bill.Total(), scopeCost*p.MinSavingsPercent/100)
}
