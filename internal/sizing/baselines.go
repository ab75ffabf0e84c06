package sizing

import (
	"context"
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// The baselines are placed anew a few times at most, and only while that saves a share of the bill.
const (
	baselineRounds = 3
	leastRoundGain = 0.01
	// maxGuesses bounds the replays that one placing spends on how many increments pay.
	maxGuesses = 4
)

// committed returns how many increments the commitments have paid for already.
func (s *search) committed(order ranking) int {
	pool := s.base.Resized(order.least).Pool(s.problem.Edition)
	return min(len(order.increments), int(max(0, pool.Committed-pool.Baseline())/capacity.Step))
}

// pays reports whether a step of baseline is worth its price if it saves a step of autoscaling for a share of the time.
func (s *search) pays(share float64) bool {
	rates := s.problem.Simulator.Tariff.Prices.Rates(s.problem.Edition)
	return share*rates.PayAsYouGo > rates.Of(s.plan)*(1+1e-9)
}

// worthwhile returns how many increments pay, if neighbors get some share of the slots that they want.
func (s *search) worthwhile(order ranking, lending float64) int {
	count := s.committed(order)
	for count < len(order.increments) && s.pays(order.increments[count].saved(lending)) {
		count++
	}
	return count
}

// placeBaselines alternates between the baselines that suit the load and the maximums that suit those.
func (s *search) placeBaselines(ctx context.Context) {
	start := s.best
	order := s.rankIncrements(start.Trial)
	wanted := s.take(order, s.worthwhile(order, usualLending))
	if s.fit(ctx, wanted, baselinesStay).violation > 0 {
		s.keepNeededBaselines(ctx, wanted, start.Scenario.Sizes())
	}
	for range baselineRounds {
		before := s.best
		s.improveBaselines(ctx)
		if s.err != nil || s.best.Bill.Total() > (1-leastRoundGain)*before.Bill.Total() {
			return
		}
	}
}

// keepNeededBaselines handles baselines that break the rules at every maximum, as where a neighbor that is not
// being sized borrows them. It bisects between those and larger ones, and fits the maximums at each.
func (s *search) keepNeededBaselines(ctx context.Context, tooLow, larger []scenario.Size) {
	enough := s.fit(ctx, larger, baselinesStay)
	for s.err == nil && enough.violation == 0 {
		between, differs := enough.Scenario.Sizes(), false
		for _, i := range s.free {
			cut := wholeSteps(float64(between[i].Baseline-tooLow[i].Baseline-1) / 2)
			between[i].Baseline -= max(0, cut)
			differs = differs || cut > 0
		}
		if !differs {
			return
		}
		if c := s.fit(ctx, between, baselinesStay); c.violation > 0 {
			tooLow = between
		} else {
			enough = c
		}
	}
}

// improveBaselines places the baselines anew for the best maximums so far, and then fits those again.
func (s *search) improveBaselines(ctx context.Context) {
	before := s.best
	cheapest := s.cheapestCount(ctx, s.rankIncrements(before.Trial))
	if s.err == nil && compareRoughly(cheapest.Bill.Total(), before.Bill.Total()) < 0 {
		s.fit(ctx, s.guessMaximums(before.Scenario, cheapest.Scenario), baselinesStay)
	}
}

// guessMaximums saves the fit some replays: a borrower needs less by about the idle slots that it gains.
func (s *search) guessMaximums(fitted, changed scenario.Scenario) []scenario.Size {
	const mostShare = 0.25 // of its maximum, since a small borrower cannot use them all
	sizes := changed.Sizes()
	lent := func(sc scenario.Scenario, i int) int64 {
		return sc.Pool(s.problem.Edition).Standing() - sc.Reservations[i].Baseline
	}
	for _, i := range s.free {
		if s.borrows(i) {
			sizes[i].Max -= max(0, min(lent(changed, i)-lent(fitted, i), wholeSteps(mostShare*float64(sizes[i].Max))))
		}
	}
	return sizes
}

// cheapestCount returns the cheapest trial of some number of increments. What each
// saves its own reservation is known, and two replays show how much it saves the neighbors.
func (s *search) cheapestCount(ctx context.Context, order ranking) (cheapest *candidate) {
	known := map[int]*candidate{}
	cost := func(count int) float64 {
		if known[count] == nil {
			known[count] = s.judge(ctx, s.take(order, count))
		}
		if cheapest == nil || compareRoughly(known[count].Bill.Total(), cheapest.Bill.Total()) < 0 {
			cheapest = known[count]
		}
		return known[count].Bill.Total()
	}
	if s.problem.Simulator.Tariff.Prices.Spend.HourlyAmount > 0 {
		// Slots that a spend commitment covers save nothing, so only the bill itself tells where to stop.
		least := s.committed(order)
		rises := func(more int) bool { return compareRoughly(cost(least+more+1), cost(least+more)) >= 0 }
		cost(least + sort.Search(s.worthwhile(order, 1)-least, rises))
		return cheapest
	}
	last := s.worthwhile(order, usualLending)
	next := s.worthwhile(order, 0)
	if next == last {
		next = s.worthwhile(order, 1)
	}
	cost(last)
	for guess := 1; guess < maxGuesses && known[next] == nil; guess++ {
		fewer, more := min(last, next), max(last, next)
		lending := s.lendingBetween(order.increments[fewer:more], cost(fewer)-cost(more))
		last, next = next, s.worthwhile(order, lending)
	}
	return cheapest
}

// lendingBetween returns the share of what the neighbors wanted that explains the monthly savings of some increments.
func (s *search) lendingBetween(increments []increment, savings float64) float64 {
	rates := s.problem.Simulator.Tariff.Prices.Rates(s.problem.Edition)
	saved := savings / pricing.Monthly(capacity.Step, rates.PayAsYouGo)
	var wanted float64
	for _, step := range increments {
		saved += rates.Of(s.plan)/rates.PayAsYouGo - step.used
		wanted += step.wanted
	}
	return max(0, saved/max(wanted, 1e-9))
}
