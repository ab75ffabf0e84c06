package sizing

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Plans are the commitments that can be bought.
var Plans = []history.Plan{history.Annual, history.ThreeYear}

// runFromFitted searches for a purchase, from sizes whose maximums are the least for their baselines.
func (s *search) runFromFitted(ctx context.Context, start []scenario.Size) error {
	s.judge(ctx, s.allowed(start))
	if s.err == nil {
		s.improveBaselines(ctx)
	}
	return s.err
}

// purchases finds the best use of each plan, starting from the cheapest sizes without one. Their sizes
// then compete without the purchase too, so that no plan beats buying nothing by more than its discount.
func (a *adviser) purchases(ctx context.Context, without *search, plans []history.Plan) ([]*Trial, error) {
	trials, err := eachAtOnce(ctx, plans, func(ctx context.Context, plan history.Plan) (*Trial, error) {
		return a.purchase(ctx, plan, without.best.Scenario.Sizes())
	})
	if err != nil {
		return nil, err
	}
	for _, t := range trials {
		without.judge(ctx, without.allowed(t.Scenario.Sizes()))
	}
	return trials, without.err
}

// purchase returns the best purchase on a plan for the window's load, cut to what a falling load will leave of it.
// Expected growth does not raise it, since a commitment can be topped up but not undone.
func (a *adviser) purchase(ctx context.Context, plan history.Plan, start []scenario.Size) (*Trial, error) {
	p := a.problem
	best, err := a.purchaseWithoutGrowth(ctx, plan, start)
	if err != nil {
		return nil, err
	}
	owned := p.Base.Buying(p.Edition, p.Pending...)
	lasting := p.lastingBeyond(p.coveredSlots(owned), float64(best.Purchase), plan)
	slots := history.FloorTo(int64(lasting+1e-6), capacity.Step)
	if slots >= best.Purchase && !p.Base.Grows() {
		return best, nil
	}
	if slots > 0 {
		owned = owned.Buying(p.Edition, history.CommitmentChange{Slots: slots, Plan: plan})
	}
	s, err := a.cheapest(ctx, p, terms{owned, history.NoPlan}, start)
	if err != nil {
		return nil, err
	}
	cut := *a.withoutNeedlessGrowth(ctx, s)
	cut.Purchase = slots
	return &cut, s.err
}

func (a *adviser) purchaseWithoutGrowth(
	ctx context.Context, plan history.Plan, start []scenario.Size,
) (_ *Trial, err error) {
	p := a.problem
	if p.Base.Grows() {
		p = p.clone()
		p.Base = p.Base.WithoutGrowth()
		a, err = p.adviser(ctx)
		if err != nil {
			return nil, err
		}
	}
	s, err := a.cheapest(ctx, p, terms{p.Base.Buying(p.Edition, p.Pending...), plan}, start)
	if err != nil {
		return nil, err
	}
	return a.withoutNeedlessGrowth(ctx, s), s.err
}

// lastingBeyond returns how much of a further commitment a falling load leaves useful. What is covered is used first.
func (p *Problem) lastingBeyond(covered, further float64, plan history.Plan) float64 {
	return max(0, p.Trend.Lasting(plan)*(covered+further)-covered)
}

// coveredSlots returns the slots that are paid for already, by commitments of either kind.
func (p *Problem) coveredSlots(sc scenario.Scenario) float64 {
	prices := p.Simulator.Tariff.Prices
	return float64(sc.Committed(p.Edition)) + prices.Spend.Covers()/prices.Rates(p.Edition).PayAsYouGo
}

// WithoutGrowth returns a trial of the same settings at no more than the window's load.
func (p *Problem) WithoutGrowth(ctx context.Context, t *Trial) (*Trial, error) {
	if !t.Scenario.Grows() {
		return t, nil
	}
	return p.Simulator.Try(ctx, t.Scenario.WithoutGrowth())
}

// thatPay returns, by plan, the purchases that cost less than buying nothing. Pending
// commitments change the bill whatever is bought, so with those every trial stays.
func (p *Problem) thatPay(purchases []*Trial, advice *Advice) map[history.Plan]*Trial {
	rates := p.Simulator.Tariff.Prices.Rates(p.Edition)
	without := min(advice.Chosen.Bill.Total(), advice.Cheapest.Bill.Total())
	byPlan := map[history.Plan]*Trial{}
	for k, t := range purchases {
		pays := t.Purchase > 0 && rates.Of(Plans[k]) < rates.PayAsYouGo && t.Bill.Total() < without
		if pays || len(p.Pending) > 0 {
			byPlan[Plans[k]] = t
		}
	}
	return byPlan
}

// SpendCommitment returns the best further spend commitment of a term for a trial that
// has no growth, and what it saves a month. A falling load cuts it, as it does a purchase of slots.
func (p *Problem) SpendCommitment(t *Trial, plan history.Plan) (_ pricing.SpendCommitment, savings float64) {
	hourly := p.uncoveredHourly(t)
	best := pricing.BestSpendCommitment(hourly, pricing.SpendDiscountPercent(plan))
	covered := p.coveredSlots(t.Scenario) * p.Simulator.Tariff.Prices.Rates(p.Edition).PayAsYouGo
	best.HourlyAmount = p.lastingBeyond(covered, best.Covers(), plan) * (1 - best.DiscountPercent/100)
	return best, -best.Bill(hourly).Net()
}

// uncoveredHourly returns the pay-as-you-go cost of each hour of a trial that no spend commitment covers.
func (p *Problem) uncoveredHourly(t *Trial) []float64 {
	hourly := p.Simulator.Tariff.Hourly(t.Bill.Pools)
	for hour := range hourly {
		hourly[hour] = max(0, hourly[hour]-p.Simulator.Tariff.Prices.Spend.Covers())
	}
	return hourly
}
