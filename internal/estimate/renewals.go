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
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// renewalNotice is how long before its end a commitment calls for a decision.
const renewalNotice = 60 * history.Day

func (d *dataset) endsSoon(c *history.Commitment) bool {
	return c.End != 0 && c.End-d.window().End <= renewalNotice
}

// lapsingSlots returns the committed slots that end soon and do not renew.
func (p *pool) lapsingSlots(d *dataset) (slots int64) {
	for _, c := range p.owned.Commitments {
		if c.State == history.Active && c.RenewalPlan == history.NoPlan && d.endsSoon(c) {
			slots += c.Slots
		}
	}
	return slots
}

// lastsUntil returns the end of a commitment's next term, or of this one if it does not renew.
func lastsUntil(c *history.Commitment) int64 { return c.End + renewalPlan(c).Seconds() }

// renewalCurves price a renewal at the expected load, and choose its slots at no more than the window's.
type renewalCurves struct{ costs, slots *sizing.CommitmentCurve }

// addRenewals fills the commitments that last longest first, since the others renew beside them.
// Those that end soon come last, because the rest are paid for whatever becomes of them.
func (found *solution) addRenewals(
	ctx context.Context, out *result.Recommendation, curves renewalCurves,
) (findings []finding.Finding, err error) {
	s := found.subject
	active := where(s.pool().owned.Commitments, func(c *history.Commitment) bool {
		return c.State == history.Active && c.End != 0 && !s.scope.OnDemand
	})
	slices.SortStableFunc(active, func(a, b *history.Commitment) int { return cmp.Compare(lastsUntil(b), lastsUntil(a)) })
	later := func(c *history.Commitment) bool { return !s.data.endsSoon(c) }
	active = slices.Concat(where(active, later), where(active, s.data.endsSoon))
	staying := slices.Clone(found.problem.Pending)
	for _, c := range active {
		renewal := result.Renewal{
			EndTime: history.Format(c.End), RenewalPlan: string(renewalPlan(c)), SlotCount: c.Slots, RenewSlots: c.Slots,
			Choices: map[string]result.RenewalChoice{}, DueSoon: s.data.endsSoon(c),
		}
		if found.reliable() {
			renewal.Choices, err = found.renewalChoices(ctx, curves, c, staying)
			if err != nil {
				return nil, err
			}
			renewal.RenewSlots, renewal.BestPlan = renewal.Choices[string(likelyPlan(c))].SlotCount, new(
				bestPlan(renewal.Choices),
			)
			findings = append(findings, s.renewalFindings(c, renewal)...)
		}
		out.Renewals[c.Name] = renewal
		staying = append(staying, history.CommitmentChange{Slots: c.Slots, Plan: c.Plan})
	}
	return findings, nil
}

// likelyPlan returns the term for which a commitment renews, or would if it were not set to lapse.
func likelyPlan(c *history.Commitment) history.Plan {
	if renewalPlan(c) == history.ThreeYear || renewalPlan(c) == history.NoPlan && c.Plan == history.ThreeYear {
		return history.ThreeYear
	}
	return history.Annual
}

// renewalChoices prices letting a commitment lapse, and renewing the slots that pay on each plan,
// given the other commitments that stay.
func (found *solution) renewalChoices(
	ctx context.Context, curves renewalCurves, c *history.Commitment, staying []history.CommitmentChange,
) (map[string]result.RenewalChoice, error) {
	rates, others := found.subject.data.prices.Rates(found.subject.edition), pricing.Slots(staying)
	// The curve chooses its own sizes. Where they cost more than the recommended ones, it is shifted down to match.
	chosen := found.advice.Chosen
	today, err := curves.costs.UncommittedCost(ctx, chosen.Setup.Pool(found.subject.edition).Committed)
	if err != nil {
		return nil, err
	}
	shift := min(0, chosen.UncommittedCost()-today)
	cost := func(slots int64, plan history.Plan) (float64, error) {
		uncommitted, err := curves.costs.UncommittedCost(ctx, others+slots)
		committed := rates.Bill(staying, 0, 0).Total() + pricing.Monthly(float64(slots), rates.Of(plan))
		return max(0, uncommitted+shift) + committed, err
	}
	renewing := c.Slots
	if renewalPlan(c) == history.NoPlan {
		renewing = 0
	}
	unattended, err := cost(renewing, renewalPlan(c))
	if err != nil {
		return nil, err
	}
	choices := map[string]result.RenewalChoice{}
	for _, plan := range append([]history.Plan{history.NoPlan}, sizing.Plans...) {
		var slots int64
		if plan != history.NoPlan {
			worth, err := curves.slots.WorthRenewing(ctx, plan, others+c.Slots)
			if err != nil {
				return nil, err
			}
			slots = max(0, worth-others)
		}
		monthly, err := cost(slots, plan)
		if err != nil {
			return nil, err
		}
		choices[string(plan)] = result.RenewalChoice{
			SlotCount: slots, MonthlyCost: result.Money(monthly), MonthlySavings: result.Money(unattended - monthly),
			TermCost: termCost(pricing.Monthly(float64(slots), rates.Of(plan)), plan),
		}
	}
	return choices, nil
}

// bestPlan returns the cheapest choice, and of equals the one that binds the least.
func bestPlan(choices map[string]result.RenewalChoice) string {
	best := string(history.NoPlan)
	for _, plan := range sizing.Plans {
		if choices[string(plan)].MonthlyCost < choices[best].MonthlyCost {
			best = string(plan)
		}
	}
	return best
}

func (s *subject) renewalFindings(c *history.Commitment, renewal result.Renewal) (findings []finding.Finding) {
	if !renewal.DueSoon {
		return nil
	}
	if renewal.RenewSlots < c.Slots && renewalPlan(c) != history.NoPlan {
		findings = append(findings, finding.RenewalTooLarge(c.Name, renewal.EndTime, renewal.RenewSlots, c.Slots))
	}
	best := renewal.Choices[*renewal.BestPlan]
	choice := fmt.Sprintf("renew %d of its %d slots on the %s plan", best.SlotCount, c.Slots, *renewal.BestPlan)
	if best.SlotCount == 0 {
		choice = "let it lapse"
	}
	return append(
		findings,
		finding.CommitmentEnding(c.Name, renewal.EndTime, choice, best.MonthlySavings, s.data.prices.Currency),
	)
}
