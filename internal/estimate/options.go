package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// addOptions gives each plan its best purchase. Where none pays, that is the recommendation itself.
func (r *recommender) addOptions() {
	r.out.Options[string(history.NoPlan)] = r.option(r.advice.Chosen, history.NoPlan)
	for _, plan := range sizing.Plans {
		r.out.Options[string(plan)] = r.option(cmp.Or(r.advice.Purchases[plan], r.advice.Chosen), plan)
	}
	if pending := pricing.Slots(r.problem.Pending); pending > 0 {
		r.found = append(r.found, finding.Note("commitment_pending",
			"%d committed slots are pending. The recommendation does not count on them, and the options do not buy them again. Plan again once they are active.", pending))
	}
}

func (r *recommender) option(t *sizing.Trial, plan history.Plan) result.Option {
	pool := t.Pool()
	o := result.Option{
		CommitmentSlots: pool.Committed, AdditionalCommitmentSlots: t.Purchase, MonthlyCost: result.Money(t.Bill.Total()),
		CommitmentMonthlyCost: result.Money(t.Bill.Commitments), BaselineMonthlyCost: result.Money(t.Bill.Baseline),
		AutoscaleMonthlyCost: result.Money(t.Bill.Autoscale),
		TermCost:             result.Money(pricing.Monthly(float64(t.Purchase), r.prices.Of(plan)) * pricing.TermMonths(plan)),
	}
	o.Size, o.Reservations = r.sizes(t.Lanes)
	var autoscaled, autoscalable float64
	for _, m := range r.sized {
		autoscaled, autoscalable = autoscaled+t.Outcome[m.lane].Autoscaled, autoscalable+float64(capacity.Autoscalable(t.Lanes[m.lane]))
	}
	o.AutoscaleUtilizationPercent = result.Round(percent(autoscaled, autoscalable))
	if t.Purchase > 0 {
		o.BreakEvenDropPercent = new(r.problem.BreakEvenDropPercent(t, r.advice.Cheapest))
	}

	line := func(label string, slots, price float64) {
		if i := slices.IndexFunc(o.Lines, func(l result.CostLine) bool { return l.Label == label }); i >= 0 {
			slots, o.Lines = slots+o.Lines[i].Slots, slices.Delete(o.Lines, i, i+1)
		}
		if slots > 0 {
			o.Lines = append(o.Lines, result.CostLine{Label: label, Slots: slots, Price: price, MonthlyCost: pricing.Monthly(slots, price)})
		}
	}
	for i, c := range t.Commitments {
		age := "owned"
		if t.Purchase > 0 && i == len(t.Commitments)-1 {
			age = "new"
		}
		line(fmt.Sprintf("%s %s commitment", age, c.Plan), float64(c.Slots), r.prices.Of(c.Plan))
	}
	line("baseline", float64(max(0, pool.Baseline()-pool.Committed))+t.Overtime(), r.prices.PayAsYouGo)
	line("autoscale", t.Autoscaled(), r.prices.PayAsYouGo)
	return o
}

// renewalNotice is how long before its end a commitment that should shrink is warned of.
const renewalNotice = 60 * history.Day

// addRenewals fills the commitments that end last first, since those that end sooner renew beside them.
func (r *recommender) addRenewals() {
	active := slices.DeleteFunc(slices.Clone(r.Commitments), func(c *history.Commitment) bool {
		return c.State != history.Active || c.End == 0 || r.OnDemand
	})
	slices.SortStableFunc(active, func(a, b *history.Commitment) int { return cmp.Compare(b.End, a.End) })
	reliable := !slices.ContainsFunc(r.sized, func(m member) bool { return m.held != "" }) || r.target == noLane && len(r.advice.Tried) > 0
	worth := map[history.Plan]int64{}
	staying := pricing.Slots(r.problem.Pending)
	for _, c := range active {
		plan := history.Annual
		if renewalPlan(c) == history.ThreeYear || renewalPlan(c) == history.NoPlan && c.Plan == history.ThreeYear {
			plan = history.ThreeYear
		}
		if _, known := worth[plan]; !known {
			worth[plan] = r.worthCommitting(plan)
		}
		renewal := result.Renewal{EndTime: history.Format(c.End), RenewalPlan: string(renewalPlan(c)), SlotCount: c.Slots, RenewSlots: c.Slots}
		if reliable {
			renewal.RenewSlots = min(c.Slots, max(0, worth[plan]-staying))
		}
		r.out.Renewals[c.Name], staying = renewal, staying+c.Slots
		if renewal.RenewSlots < c.Slots && renewalPlan(c) != history.NoPlan && c.End-r.window().End <= renewalNotice {
			r.found = append(r.found, finding.Warning("renewal_too_large",
				"Commitment %q renews on %s, but only %d of its %d slots pay for themselves. Before then, set its renewal_plan to NONE or split it, and plan to lower the baselines to match.",
				c.Name, renewal.EndTime, renewal.RenewSlots, c.Slots))
		}
	}
}

// worthCommitting returns the slots that pay at a plan's price. Reservations
// that borrow can take turns on a slot that none of them would fill alone.
func (r *recommender) worthCommitting(plan history.Plan) int64 {
	var borrowers, others []int
	var loads []*history.Series
	for lane, settings := range r.advice.Chosen.Lanes {
		if capacity.Borrows(settings) {
			borrowers, loads = append(borrowers, lane), append(loads, r.loads[lane])
		} else {
			others = append(others, lane)
		}
	}
	shared := r.problem.WorthCommitting(r.advice.Chosen, borrowers, plan)
	if idlePercent := int64(math.Round(100 * (1 - r.prices.Of(plan)/r.prices.PayAsYouGo))); len(borrowers) > 1 && idlePercent > 0 {
		together := usage.NewProfile(r.window(), history.Sum(r.window().Period, loads...)).Over(r.window().Period)
		shared = max(shared, floorTo(int64(together.Percentile(idlePercent)*growthFactor(r.query.GrowthPercent)), capacity.Step))
	}
	return shared + r.problem.WorthCommitting(r.advice.Chosen, others, plan)
}
