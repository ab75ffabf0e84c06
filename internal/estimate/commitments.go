package estimate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// commitments are the purchases and renewals that a pool could make, and those that are advised.
type commitments struct {
	options  map[string]result.Option
	spend    map[string]result.SpendCommitment
	renewals map[string]result.Renewal
	purchase *result.Purchase
	chart    []result.CommitmentCost
	findings []finding.Finding
}

func commitmentsOf(ctx context.Context, s *solution, w way) (c commitments, err error) {
	p, chosen := s.problem, s.advice.Chosen
	// Expected growth raises no commitment.
	ungrown, err := p.WithoutGrowth(ctx, chosen)
	if err != nil {
		return c, err
	}
	futures := sizing.Futures{Today: p.CommitmentCurve(chosen)}
	futures.Ungrown = futures.Today
	if ungrown != chosen {
		futures.Ungrown = p.CommitmentCurve(ungrown)
	}
	if slices.ContainsFunc(w.steps, func(step sizing.Step) bool { return step.Kind != sizing.Resize }) {
		futures.AfterSteps = w.problem.CommitmentCurve(w.end)
	}
	// Where no purchase pays, a plan's option is the recommendation itself.
	c.options = map[string]result.Option{string(history.NoPlan): optionOf(s, chosen, history.NoPlan)}
	c.spend = map[string]result.SpendCommitment{}
	var offers []sizing.Purchase
	for _, plan := range sizing.Plans {
		option := optionOf(s, cmp.Or(s.advice.Purchases[plan], chosen), plan)
		if c.options[string(plan)] = option; option.MonthlySavings != nil {
			offers = append(offers, sizing.Purchase{
				Plan: plan, Slots: option.AdditionalCommitmentSlots, MonthlySavings: option.MonthlySavings.AsIs,
			})
		}
		if spend, savings := p.SpendCommitment(ungrown, plan); savings >= 1 && !s.noPurchase() && p.MaybeCommitted == 0 {
			offers = append(offers, sizing.Purchase{Plan: plan, Spend: spend, MonthlySavings: savings})
			c.spend[string(plan)] = result.SpendCommitment{
				HourlyAmount: result.Money(spend.HourlyAmount), DiscountPercent: spend.DiscountPercent,
				MonthlyCost: result.Money(chosen.Bill.Total() - savings), MonthlySavings: result.Money(savings),
				TermCost: termCost(spend.HourlyAmount*pricing.HoursPerMonth, plan),
			}
		}
	}
	if c.renewals, err = renewalsOf(ctx, s, futures); err != nil {
		return c, err
	}
	mayBuy := true // Nothing more is bought while a commitment is due, or has slots that do not pay.
	for _, name := range sortedKeys(c.renewals) {
		r := c.renewals[name]
		c.findings = append(c.findings, renewalFindings(name, r)...)
		mayBuy = mayBuy && !r.DueSoon && r.BestPlan != nil && r.Choices[*r.BestPlan].SlotCount == r.SlotCount
	}
	if mayBuy {
		offers, err = futures.Paying(ctx, offers)
		c.advise(s, offers)
	}
	if err == nil && s.query.ForReport && len(s.advice.Purchases) > 0 {
		c.chart, err = commitmentChart(ctx, s, futures.Today)
	}
	return c, err
}

// advise notes the slots that pay on each plan, and names the best offer unless it saves too little for a term.
func (c *commitments) advise(s *solution, paying []sizing.Purchase) {
	most := s.advice.Chosen.Bill.Total() * s.query.MinSavingsPercent / 100
	for _, offer := range paying {
		plan := string(offer.Plan)
		option := c.options[plan]
		option.AdvisedCommitmentSlots += offer.Slots
		c.options[plan] = option
		if offer.MonthlySavings <= most {
			continue
		}
		price := s.loaded.tariff.Prices.Rates(s.problem.Edition).Of(offer.Plan)
		monthly := pricing.Monthly(float64(offer.Slots), price) + offer.Spend.HourlyAmount*pricing.HoursPerMonth
		most, c.purchase = offer.MonthlySavings, &result.Purchase{
			Plan: plan, SlotCount: offer.Slots, HourlyAmount: result.Money(offer.Spend.HourlyAmount),
			MonthlySavings: result.Money(offer.MonthlySavings), TermCost: termCost(monthly, offer.Plan),
		}
	}
}

// isDue reports whether a commitment ends so soon that it calls for a decision.
func (l *loaded) isDue(c *history.Commitment) bool {
	return c.State == history.Active && c.End != 0 && c.End-l.Location.Window().End <= scenario.RenewalNotice
}

// renewalsOf fills the commitments that last longest first, since the others renew beside them.
// Those that end soon come last, because the rest are paid for whatever becomes of them.
func renewalsOf(ctx context.Context, s *solution, futures sizing.Futures) (map[string]result.Renewal, error) {
	l, renewals := s.loaded, map[string]result.Renewal{}
	active := where(l.Pool.Owned.Commitments, func(c *history.Commitment) bool {
		return c.State == history.Active && !l.OnDemand
	})
	lastsUntil := func(c *history.Commitment) int64 { return c.End + usage.RenewalPlan(c).Seconds() }
	slices.SortStableFunc(active, func(a, b *history.Commitment) int { return cmp.Compare(lastsUntil(b), lastsUntil(a)) })
	active = slices.Concat(where(active, func(c *history.Commitment) bool { return !l.isDue(c) }), where(active, l.isDue))

	rates, staying := l.tariff.Prices.Rates(l.Pool.Edition), slices.Clone(s.problem.Pending)
	for _, c := range active {
		renewal := result.Renewal{
			EndTime: history.Format(c.End), RenewalPlan: string(usage.RenewalPlan(c)), SlotCount: c.Slots, RenewSlots: c.Slots,
			Choices: map[string]result.RenewalChoice{}, DueSoon: l.isDue(c),
		}
		if c.End != 0 && !s.noPurchase() {
			weighed, err := futures.Renewal(ctx, c, staying)
			if err != nil {
				return nil, err
			}
			for plan, choice := range weighed.Choices {
				renewal.Choices[string(plan)] = result.RenewalChoice{
					SlotCount: choice.Slots, MonthlyCost: result.Money(choice.Cost),
					MonthlySavings: result.Money(weighed.Unattended - choice.Cost),
					TermCost:       termCost(pricing.Monthly(float64(choice.Slots), rates.Of(plan)), plan),
				}
			}
			renewal.RenewSlots, renewal.BestPlan = weighed.Choices[likelyPlan(c)].Slots, new(string(weighed.Best))
		}
		if staying = append(staying, history.CommitmentChange{Slots: c.Slots, Plan: c.Plan}); c.End != 0 {
			renewals[c.Name] = renewal
		}
	}
	return renewals, addFinalSavings(ctx, futures.Final(), renewals, active, s.problem.Pending)
}

// addFinalSavings settles the commitments as advised, in the order in which they end, and notes what each saves.
func addFinalSavings(
	ctx context.Context, final *sizing.CommitmentCurve, renewals map[string]result.Renewal,
	active []*history.Commitment, pending []history.CommitmentChange,
) error {
	slices.SortFunc(active, func(a, b *history.Commitment) int {
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Name, b.Name))
	})
	var owned []history.CommitmentChange
	for _, c := range active {
		owned = append(owned, history.CommitmentChange{Slots: c.Slots, Plan: c.Plan})
	}
	var before float64
	for i, c := range active {
		r := renewals[c.Name]
		if r.BestPlan == nil {
			continue
		}
		owned[i].Slots = 0
		lapsed, lapseErr := final.Change(ctx, slices.Concat(owned, pending)...)
		owned[i] = history.CommitmentChange{Slots: r.Choices[*r.BestPlan].SlotCount, Plan: history.Plan(*r.BestPlan)}
		after, err := final.Change(ctx, slices.Concat(owned, pending)...)
		if err := cmp.Or(lapseErr, err); err != nil {
			return err
		}
		r.SavesOnBill, r.SavesOverLapse, before = result.Money(before-after), result.Money(lapsed-after), after
		renewals[c.Name] = r
	}
	return nil
}

// likelyPlan returns the term for which a commitment renews, or would if it were not set to lapse.
func likelyPlan(c *history.Commitment) history.Plan {
	if plan := usage.RenewalPlan(c); plan == history.ThreeYear || plan == history.NoPlan && c.Plan == history.ThreeYear {
		return history.ThreeYear
	}
	return history.Annual
}

func renewalFindings(name string, renewal result.Renewal) (findings []finding.Finding) {
	if !renewal.DueSoon || renewal.BestPlan == nil {
		return nil
	}
	best := renewal.Choices[*renewal.BestPlan]
	choice := fmt.Sprintf("renew %d of its %d slots on the %s plan", best.SlotCount, renewal.SlotCount, *renewal.BestPlan)
	if best.SlotCount == 0 {
		choice = "let it lapse"
	}
	if renewal.RenewSlots < renewal.SlotCount && renewal.RenewalPlan != string(history.NoPlan) {
		findings = append(findings, finding.RenewalTooLarge(name, renewal.EndTime, choice))
	}
	return append(findings, finding.CommitmentEnding(name, renewal.EndTime, choice))
}

func loadTrendOf(trend sizing.Trend) *result.LoadTrend {
	if trend.Days == 0 {
		return nil
	}
	monthly := usage.Percent(trend.PerDay*pricing.HoursPerMonth/24, cmp.Or(trend.Today, 1))
	return &result.LoadTrend{Days: trend.Days, MonthlyChangePercent: result.Round(monthly), Falling: trend.Falling}
}
