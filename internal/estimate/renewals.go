package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// renewalNotice is how long before its end a commitment that should shrink is warned of.
const renewalNotice = 60 * history.Day

// addRenewals fills the commitments that last longest first, since the others renew beside them.
func (r *recommender) addRenewals(ctx context.Context) (findings []finding.Finding, err error) {
	active := slices.DeleteFunc(slices.Clone(r.Commitments), func(c *history.Commitment) bool {
		return c.State != history.Active || c.End == 0 || r.OnDemand
	})
	slices.SortStableFunc(active, func(a, b *history.Commitment) int { return cmp.Compare(lastsUntil(b), lastsUntil(a)) })
	// Jobs that cannot be seen may be what fills a commitment.
	reliable := len(r.advice.Tried) > 0 && !slices.ContainsFunc(r.Reservations, func(x *history.Reservation) bool { return finding.AnyHolds(x.Findings) })
	worth := map[history.Plan]int64{}
	staying := pricing.Slots(r.problem.Pending)
	for _, c := range active {
		plan := history.Annual
		if renewalPlan(c) == history.ThreeYear || renewalPlan(c) == history.NoPlan && c.Plan == history.ThreeYear {
			plan = history.ThreeYear
		}
		if _, known := worth[plan]; !known && reliable {
			if worth[plan], err = r.problem.WorthRenewing(ctx, r.advice.Chosen, plan); err != nil {
				return nil, err
			}
		}
		renewal := result.Renewal{EndTime: history.Format(c.End), RenewalPlan: string(renewalPlan(c)), SlotCount: c.Slots, RenewSlots: c.Slots}
		if reliable {
			renewal.RenewSlots = min(c.Slots, max(0, worth[plan]-staying))
		}
		r.out.Renewals[c.Name], staying = renewal, staying+c.Slots
		if renewal.RenewSlots < c.Slots && renewalPlan(c) != history.NoPlan && c.End-r.window().End <= renewalNotice {
			findings = append(findings, finding.Warning("renewal_too_large",
				"Commitment %q renews on %s, but only %d of its %d slots pay for themselves. Before then, set its renewal_plan to NONE or split it, and plan to lower the baselines to match.",
				c.Name, renewal.EndTime, renewal.RenewSlots, c.Slots))
		}
	}
	return findings, nil
}

// lastsUntil returns the end of a commitment's next term, or of this one if it does not renew.
func lastsUntil(c *history.Commitment) int64 { return c.End + renewalPlan(c).Seconds() }
