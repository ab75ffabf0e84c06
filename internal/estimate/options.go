package estimate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

func optionOf(s *solution, t *sizing.Trial, plan history.Plan) result.Option {
	edition, bill := s.problem.Edition, t.Bill
	rates, pool := s.loaded.tariff.Prices.Rates(edition), t.Scenario.Pool(edition)
	// A spend commitment counts as a commitment, and takes what it covers off the pay-as-you-go slots.
	uncovered := 1 - usage.Percent(bill.Spend.Covered, bill.PayAsYouGo())/100
	o := result.Option{
		CommitmentSlots: pool.Committed, AdditionalCommitmentSlots: t.Purchase, MonthlyCost: result.Money(bill.Total()),
		CommitmentMonthlyCost: result.Money(bill.Commitments + bill.Spend.Fee),
		BaselineMonthlyCost:   result.Money(uncovered * bill.Baseline),
		AutoscaleMonthlyCost:  result.Money(uncovered * bill.Autoscale),
		TermCost:              termCost(pricing.Monthly(float64(t.Purchase), rates.Of(plan)), plan),
		Lines:                 costLines(t, edition, rates),
	}
	o.Size, o.Reservations = sizesOf(&s.assessment, settingsIn(t, s.all))
	var autoscaled, autoscalable float64
	for _, i := range s.places {
		autoscaled += t.Outcome.Reservations[i].Autoscaled
		autoscalable += float64(capacity.Autoscalable(pool.Reservations[i]))
	}
	o.AutoscaleUtilizationPercent = result.Round(min(100, usage.Percent(autoscaled, autoscalable)))
	if t.Purchase > 0 {
		payback := s.problem.Payback(t, s.advice.Cheapest, plan)
		o.BreakEvenDropPercent = new(payback.BreakEvenDropPercent())
		o.MonthlySavings = &result.Savings{
			AsIs: result.Money(payback.At(1)), OnTrend: result.Money(payback.OnTrend(s.problem.Trend, plan)),
			DownQuarter: result.Money(payback.At(0.75)), DownHalf: result.Money(payback.At(0.5)),
		}
	}
	return o
}

func termCost(monthly float64, plan history.Plan) float64 {
	return result.Money(monthly * pricing.TermMonths(plan))
}

// costLines returns the lines of a trial's bill.
func costLines(t *sizing.Trial, edition history.Edition, rates pricing.Rates) (lines []result.CostLine) {
	add := func(label string, cost, price float64) {
		if i := slices.IndexFunc(lines, func(l result.CostLine) bool { return l.Label == label }); i >= 0 {
			cost += lines[i].MonthlyCost
			lines = slices.Delete(lines, i, i+1)
		}
		if cost > 0 {
			slots := cost / pricing.Monthly(1, price)
			lines = append(lines, result.CostLine{Label: label, Slots: slots, Price: price, MonthlyCost: cost})
		}
	}
	commitments := t.Scenario.Commitments[edition]
	for i, c := range commitments {
		age := "owned"
		if t.Purchase > 0 && i == len(commitments)-1 {
			age = "new"
		}
		price := rates.Of(c.Plan)
		add(fmt.Sprintf("%s %s commitment", age, c.Plan), pricing.Monthly(float64(c.Slots), price), price)
	}
	add("baseline", t.Bill.Baseline, rates.PayAsYouGo)
	add("autoscale", t.Bill.Autoscale, rates.PayAsYouGo)
	if net := t.Bill.Spend.Net(); net != 0 {
		lines = append(lines, result.CostLine{Label: "spend commitment, less the slots that it covers", MonthlyCost: net})
	}
	return lines
}

// commitmentChart returns the monthly cost at some totals of committed slots, for a chart.
func commitmentChart(
	ctx context.Context, s *solution, curve *sizing.CommitmentCurve,
) (costs []result.CommitmentCost, _ error) {
	p, chosen := s.problem, s.advice.Chosen
	owned := slices.Concat(p.Base.Commitments[p.Edition], p.Pending)
	rates, from := p.Simulator.Tariff.Prices.Rates(p.Edition), pricing.Slots(owned)
	var points []sizing.CurvePoint
	if len(p.Pending) == 0 {
		points = append(points, sizing.CurvePoint{Slots: from, UncommittedCost: chosen.UncommittedCost()})
	}
	most := from
	for _, plan := range sizing.Plans {
		if t := s.advice.Purchases[plan]; t != nil {
			points = append(points, sizing.CurvePoint{Slots: from + t.Purchase, UncommittedCost: t.UncommittedCost()})
			most = max(most, from+t.Purchase)
		}
	}
	more, err := curve.Points(ctx, from, most)
	for _, point := range append(points, more...) {
		cost := func(plan history.Plan) float64 {
			bought := append(slices.Clone(owned), history.CommitmentChange{Slots: point.Slots - from, Plan: plan})
			return result.Money(rates.Bill(bought, 0, 0).Total() + point.UncommittedCost)
		}
		if !slices.ContainsFunc(costs, func(c result.CommitmentCost) bool { return c.Slots == point.Slots }) {
			costs = append(costs, result.CommitmentCost{
				Slots: point.Slots, Annual: cost(history.Annual), ThreeYear: cost(history.ThreeYear),
			})
		}
	}
	slices.SortFunc(costs, func(a, b result.CommitmentCost) int { return cmp.Compare(a.Slots, b.Slots) })
	return costs, err
}

// purchaseFindings say what to know before signing for a term.
func purchaseFindings(out *result.Recommendation, s *solution) (findings []finding.Finding) {
	if pending := pricing.Slots(s.problem.Pending); pending > 0 {
		findings = append(findings, finding.CommitmentPending(pending))
	}
	offers := len(out.SpendCommitments) > 0
	for _, option := range out.Options {
		offers = offers || option.AdditionalCommitmentSlots > 0
	}
	renews := false
	for _, renewal := range out.Renewals {
		renews = renews || renewal.DueSoon && renewal.BestPlan != nil
	}
	if days := s.loaded.Location.Days(); (offers || renews) && days < 7*sizing.TrendWeeks {
		findings = append(findings, finding.ShortHistoryToBuy(days))
	}
	if trend := out.LoadTrend; trend != nil && trend.Falling {
		findings = append(findings, finding.LoadFalling(-trend.MonthlyChangePercent, trend.Days))
	}
	lowersBill := func(o result.Opportunity) bool { return o.Lever != result.SizeLever }
	if (offers || renews) && slices.ContainsFunc(out.Opportunities, lowersBill) {
		findings = append(findings, finding.StepsBeforeBuying())
	}
	return findings
}
