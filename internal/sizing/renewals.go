package sizing

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Futures price commitments for the loads that they must pay under, since they cannot be undone.
type Futures struct {
	Today      *CommitmentCurve // with the recommended sizes
	Ungrown    *CommitmentCurve // likewise, at no more than the window's load
	AfterSteps *CommitmentCurve // once every step is taken; nil if none changes more than sizes
}

// Final returns the curve of the settings that the advice ends at.
func (f Futures) Final() *CommitmentCurve { return cmp.Or(f.AfterSteps, f.Today) }

// worth returns how many slots, of up to some, pay on a plan in every future.
func (f Futures) worth(ctx context.Context, plan history.Plan, upTo int64) (slots int64, err error) {
	slots, err = f.Ungrown.WorthRenewing(ctx, plan, upTo)
	if err != nil || f.AfterSteps == nil {
		return slots, err
	}
	return f.AfterSteps.WorthRenewing(ctx, plan, slots)
}

// Renewal is what can be done with a commitment at its end.
type Renewal struct {
	Choices    map[history.Plan]Choice
	Best       history.Plan
	Unattended float64 // today's monthly bill, if nobody acts
}

// Choice is a number of slots to renew, and today's monthly bill with them.
type Choice struct {
	Slots int64
	Cost  float64
}

// Renewal weighs letting a commitment lapse against renewing the slots that pay on each plan, beside those that stay.
// The best is the cheapest at the end of the advice, and of equals the one that binds the least.
func (f Futures) Renewal(
	ctx context.Context, c *history.Commitment, staying []history.CommitmentChange,
) (Renewal, error) {
	var failed error
	cost := func(curve *CommitmentCurve, slots int64, plan history.Plan) float64 {
		cost, err := curve.Cost(ctx, append(slices.Clip(staying), history.CommitmentChange{Slots: slots, Plan: plan})...)
		failed = cmp.Or(failed, err)
		return cost
	}
	lapse, others := cost(f.Today, 0, history.NoPlan), pricing.Slots(staying)
	r := Renewal{Choices: map[history.Plan]Choice{history.NoPlan: {0, lapse}}, Best: history.NoPlan, Unattended: lapse}
	if plan := usage.RenewalPlan(c); plan != history.NoPlan {
		r.Unattended = cost(f.Today, c.Slots, plan)
	}
	least := cost(f.Final(), 0, history.NoPlan)
	for _, plan := range Plans {
		worth, err := f.worth(ctx, plan, others+c.Slots)
		slots := max(0, worth-others)
		r.Choices[plan], failed = Choice{slots, cost(f.Today, slots, plan)}, cmp.Or(failed, err)
		if final := cost(f.Final(), slots, plan); final < least-0.005 && r.Choices[plan].Cost < lapse {
			r.Best, least = plan, final
		}
	}
	return r, failed
}

// Purchase is a further commitment, of slots or of spend.
type Purchase struct {
	Plan           history.Plan
	Slots          int64
	Spend          pricing.SpendCommitment
	MonthlySavings float64 // at the end of the advice
}

// Paying returns what of each of some purchases for today also pays after the steps.
func (f Futures) Paying(ctx context.Context, forToday []Purchase) (paying []Purchase, _ error) {
	for _, purchase := range forToday {
		var err error
		if f.AfterSteps != nil {
			purchase, err = f.afterSteps(ctx, purchase)
		}
		if err != nil {
			return nil, err
		}
		if purchase.MonthlySavings >= 1 {
			paying = append(paying, purchase)
		}
	}
	return paying, nil
}

// afterSteps cuts a purchase to what pays once the steps are taken, and gives its savings then.
func (f Futures) afterSteps(ctx context.Context, purchase Purchase) (Purchase, error) {
	p, t := f.AfterSteps.search.problem, f.AfterSteps.from
	if purchase.Slots == 0 {
		after, _ := p.SpendCommitment(t, purchase.Plan)
		purchase.Spend.HourlyAmount = min(purchase.Spend.HourlyAmount, after.HourlyAmount)
		purchase.MonthlySavings = -purchase.Spend.Bill(p.uncoveredHourly(t)).Net()
		return purchase, nil
	}
	owned := slices.Concat(t.Scenario.Commitments[p.Edition], p.Pending)
	worth, worthErr := f.AfterSteps.WorthRenewing(ctx, purchase.Plan, pricing.Slots(owned)+purchase.Slots)
	purchase.Slots = history.FloorTo(max(0, worth-pricing.Slots(owned)), capacity.Step)
	without, withoutErr := f.AfterSteps.Cost(ctx, owned...)
	bought := history.CommitmentChange{Slots: purchase.Slots, Plan: purchase.Plan}
	with, err := f.AfterSteps.Cost(ctx, append(owned, bought)...)
	purchase.MonthlySavings = without - with
	return purchase, cmp.Or(worthErr, withoutErr, err)
}
