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

// billOverstated reports whether the rules give a reservation of the pool far more autoscaling than was billed.
func (s *subject) billOverstated() bool {
	return !s.scope.accepts(finding.BillMismatchCode) &&
		slices.ContainsFunc(s.pool().neighbors(""), func(r *reservation) bool {
			return r.billError() > 100*usage.BillTolerance
		})
}

// reliable reports whether the pool's whole load is in the history.
// Jobs that cannot be seen may be what fills a commitment.
func (found *solution) reliable() bool {
	s := found.subject
	return len(found.advice.Tried) > 0 && !s.billOverstated() &&
		!slices.ContainsFunc(s.pool().reservations, func(r *reservation) bool {
			return !s.scope.OnDemand && r.incomplete(s.scope.AcceptFindings)
		})
}

// addCommitments adds the purchases, the renewals and the trend that they follow.
func (found *solution) addCommitments(ctx context.Context, out *result.Recommendation) ([]finding.Finding, error) {
	advice, p := found.advice, found.problem
	// Expected growth raises no commitment.
	ungrown, err := p.WithoutGrowth(ctx, advice.Chosen)
	if err != nil {
		return nil, err
	}
	// Where no purchase pays, a plan's option is the recommendation itself.
	out.Options[string(history.NoPlan)] = found.option(advice.Chosen, history.NoPlan)
	for _, plan := range sizing.Plans {
		out.Options[string(plan)] = found.option(cmp.Or(advice.Purchases[plan], advice.Chosen), plan)
		if offer, pays := found.spendCommitment(ungrown, plan); pays {
			out.SpendCommitments[string(plan)] = offer
		}
	}
	if trend := p.Trend; trend.Days > 0 {
		monthly := percent(trend.PerDay*pricing.HoursPerMonth/24, cmp.Or(trend.Today, 1))
		out.LoadTrend = &result.LoadTrend{
			Days:                 trend.Days,
			MonthlyChangePercent: result.Round(monthly),
			Falling:              trend.Falling,
		}
	}
	curve := p.CommitmentCurve(advice.Chosen)
	curves := renewalCurves{costs: curve, slots: curve}
	if ungrown != advice.Chosen {
		curves.slots = p.CommitmentCurve(ungrown)
	}
	findings, err := found.addRenewals(ctx, out, curves)
	if err == nil && found.query.ForReport && capacity.HasBaselines(p.Edition) && len(advice.Tried) > 0 {
		out.CommitmentCost, err = found.commitmentCosts(ctx, curve)
	}
	return findings, err
}

func (found *solution) option(t *sizing.Trial, plan history.Plan) result.Option {
	s, bill := found.subject, t.Bill
	rates, pool := s.data.prices.Rates(s.edition), t.Setup.Pool(s.edition)
	// A spend commitment counts as a commitment, and takes what it covers off the pay-as-you-go slots.
	uncovered := 1 - percent(bill.Spend.Covered, bill.PayAsYouGo())/100
	o := result.Option{
		CommitmentSlots: pool.Committed, AdditionalCommitmentSlots: t.Purchase, MonthlyCost: result.Money(bill.Total()),
		CommitmentMonthlyCost: result.Money(bill.Commitments + bill.Spend.Fee),
		BaselineMonthlyCost:   result.Money(uncovered * bill.Baseline),
		AutoscaleMonthlyCost:  result.Money(uncovered * bill.Autoscale),
		TermCost:              termCost(pricing.Monthly(float64(t.Purchase), rates.Of(plan)), plan),
		Lines:                 costLines(t, s.edition, rates),
	}
	o.Size, o.Reservations = s.sizes(found.all, found.settings(t))
	var autoscaled, autoscalable float64
	for _, i := range found.places() {
		autoscaled += t.Outcome.Reservations[i].Autoscaled
		autoscalable += float64(capacity.Autoscalable(pool.Reservations[i]))
	}
	o.AutoscaleUtilizationPercent = result.Round(min(100, percent(autoscaled, autoscalable)))
	if t.Purchase > 0 {
		payback := found.problem.Payback(t, found.advice.Cheapest, plan)
		o.BreakEvenDropPercent = new(payback.BreakEvenDropPercent())
		o.MonthlySavings = &result.Savings{
			AsIs: result.Money(payback.At(1)), OnTrend: result.Money(payback.OnTrend(found.problem.Trend, plan)),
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
	commitments := t.Setup.Commitments[edition]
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

// spendCommitment returns the best spend commitment of a term at the recommended sizes, and whether one pays.
func (found *solution) spendCommitment(t *sizing.Trial, plan history.Plan) (_ result.SpendCommitment, pays bool) {
	if !found.reliable() || found.problem.MaybeCommitted > 0 {
		return result.SpendCommitment{}, false
	}
	best, savings := found.problem.SpendCommitment(t, plan)
	return result.SpendCommitment{
		HourlyAmount: result.Money(best.HourlyAmount), DiscountPercent: best.DiscountPercent,
		MonthlyCost: result.Money(found.advice.Chosen.Bill.Total() - savings), MonthlySavings: result.Money(savings),
		TermCost: termCost(best.HourlyAmount*pricing.HoursPerMonth, plan),
	}, savings >= 1
}

// commitmentCosts returns the monthly cost at some totals of committed slots, for a chart.
func (found *solution) commitmentCosts(
	ctx context.Context, curve *sizing.CommitmentCurve,
) (costs []result.CommitmentCost, _ error) {
	p, chosen := found.problem, found.advice.Chosen
	owned := slices.Concat(p.Base.Commitments[p.Edition], p.Pending)
	rates, from := p.Location.Prices.Rates(p.Edition), pricing.Slots(owned)
	var points []sizing.CurvePoint
	if len(p.Pending) == 0 {
		points = append(points, sizing.CurvePoint{Slots: from, UncommittedCost: chosen.UncommittedCost()})
	}
	most := from
	for _, plan := range sizing.Plans {
		if t := found.advice.Purchases[plan]; t != nil {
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
func (found *solution) purchaseFindings(out *result.Recommendation) (findings []finding.Finding) {
	if pending := pricing.Slots(found.problem.Pending); pending > 0 {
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
	if days := found.subject.data.days(); (offers || renews) && days < 7*sizing.TrendWeeks {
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
