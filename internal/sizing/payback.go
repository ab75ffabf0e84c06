package sizing

import (
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
)

// Payback says what a purchase saves a month as the load changes.
type Payback struct {
	with         *Trial
	fee, avoided float64 // a month: what it costs, and the pay-as-you-go slots that it replaces today
	most         float64 // no slot saves more than it would cost all month at pay-as-you-go
	owned        float64 // the share of the baselines that other commitments cover
}

// Payback compares a trial that makes a purchase on a plan with one that does not.
func (p *Problem) Payback(with, without *Trial, plan history.Plan) Payback {
	rates, slots := p.Simulator.Tariff.Prices.Rates(p.Edition), float64(with.Purchase)
	fee, most := pricing.Monthly(slots, rates.Of(plan)), pricing.Monthly(slots, rates.PayAsYouGo)
	return Payback{
		with: with, fee: fee, most: most, avoided: min(fee+without.Bill.Total()-with.Bill.Total(), most),
		owned: max(0, 1-slots/float64(max(1, with.Scenario.Pool(p.Edition).Baseline()))),
	}
}

// covered returns the average slots that the purchase takes off the autoscaler, with every job scaled by a factor.
func (b Payback) covered(load float64) (slots float64) {
	for i, r := range b.with.Scenario.Reservations {
		served, baseline := b.with.Outcome.Reservations[i].Served, float64(r.Baseline)
		slots += load * (served.Above(b.owned*baseline/load) - served.Above(baseline/load))
	}
	return slots
}

// At returns the monthly savings at a multiple of the window's load. Load can
// change by running more or less often, or higher or lower, and the worse of the two counts.
func (b Payback) At(load float64) float64 {
	share := max(0, load)
	if now := b.covered(1); now > 0 && load > 0 {
		share = min(share, b.covered(load)/now)
	}
	return min(b.most, b.avoided*share) - b.fee
}

// OnTrend returns the monthly savings over a term, on average, if the load follows a trend.
func (b Payback) OnTrend(trend Trend, plan history.Plan) (savings float64) {
	months := pricing.TermMonths(plan)
	for month := 0.5; month < months; month++ {
		savings += b.At(trend.LoadAfter(month*pricing.HoursPerMonth/24)) / months
	}
	return savings
}

// BreakEvenDropPercent returns how far the load may fall before the purchase costs more than it saves.
func (b Payback) BreakEvenDropPercent() float64 {
	const finest = 1000
	drop := sort.Search(finest, func(drop int) bool { return b.At(1-float64(drop+1)/finest) < -1e-9*b.fee })
	return 100 * float64(drop) / finest
}
