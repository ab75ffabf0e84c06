package sizing

import (
	"cmp"
	"context"
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// CommitmentCurve gives what a pool pays beyond its commitments, for any number of committed slots, if its
// baselines are placed to match. It frees every baseline, so it is the same whichever reservations are being sized.
// It is not safe for concurrent use.
type CommitmentCurve struct {
	search *search
	order  ranking
	costs  map[int64]float64
	from   *Trial
}

// CommitmentCurve starts from a trial. Each maximum is raised to the slots
// that the reservation can reach in it, so that none depends on a commitment.
func (p *Problem) CommitmentCurve(t *Trial) *CommitmentCurve {
	freed, from := p.clone(), *t
	for i, r := range t.Scenario.Reservations {
		if r.Edition != p.Edition || r.Schedule != nil {
			freed.Reservations[i] = Reservation{}
			continue
		}
		var floor int64
		if r.Failover {
			floor = r.Baseline
		}
		reach := history.CeilTo(t.Scenario.Reach(i), capacity.Step)
		from.Scenario = from.Scenario.Edited(i, func(edited *scenario.Reservation) {
			edited.Baseline, edited.MaxSlots = 0, reach
			edited.Mode, edited.IgnoreIdle = history.NoScalingMode, !capacity.Borrows(r.Settings)
		})
		bounds := Bounds{Ceiling: max(reach, ampleSlots(t, i)), BaselineFloor: floor}
		freed.Reservations[i] = Reservation{Free: reach > 0, Bounds: bounds}
	}
	s := freed.newSearch(from.Scenario, history.NoPlan, nil)
	return &CommitmentCurve{s, s.rankIncrements(&from), map[int64]float64{}, t}
}

func (c *CommitmentCurve) scenario(slots int64) scenario.Scenario {
	placed := c.search.base.Resized(c.order.least).Pool(c.search.problem.Edition).Baseline()
	sizes := c.search.take(c.order, min(int(max(0, slots-placed)/capacity.Step), len(c.order.increments)))
	return c.search.base.Resized(sizes).WithCommitments(c.search.problem.Edition, history.CommitmentChange{Slots: slots})
}

// UncommittedCost returns the monthly cost of everything but the commitments, with that many slots committed.
func (c *CommitmentCurve) UncommittedCost(ctx context.Context, slots int64) (float64, error) {
	if _, known := c.costs[slots]; !known {
		c.search.effort.add(c.scenario(slots))
		trial, err := c.search.problem.Simulator.Try(ctx, c.scenario(slots))
		if err != nil {
			return 0, err
		}
		c.costs[slots] = trial.UncommittedCost()
	}
	return c.costs[slots], nil
}

// Cost returns the monthly bill with some commitments in place of the edition's. The curve chooses its
// own sizes, so where those cost more than the ones that it starts from, it is shifted down to match.
func (c *CommitmentCurve) Cost(ctx context.Context, commitments ...history.CommitmentChange) (float64, error) {
	p := c.search.problem
	today, todayErr := c.UncommittedCost(ctx, c.from.Scenario.Committed(p.Edition))
	uncommitted, err := c.UncommittedCost(ctx, pricing.Slots(commitments))
	fees := c.from.Bill.Commitments - c.from.Bill.Editions[p.Edition].Commitments +
		p.Simulator.Tariff.Prices.Rates(p.Edition).Bill(commitments, 0, 0).Total()
	return fees + max(0, uncommitted+min(0, c.from.UncommittedCost()-today)), cmp.Or(todayErr, err)
}

// Change returns by how much some commitments, in place of the edition's, change the bill that the curve starts from.
func (c *CommitmentCurve) Change(ctx context.Context, commitments ...history.CommitmentChange) (float64, error) {
	cost, err := c.Cost(ctx, commitments...)
	return cost - c.from.Bill.Total(), err
}

// WorthRenewing returns how many slots, of up to some, save more than a plan's price for as long as it runs.
func (c *CommitmentCurve) WorthRenewing(ctx context.Context, plan history.Plan, upTo int64) (int64, error) {
	p := c.search.problem
	price := pricing.Monthly(capacity.Step, p.Simulator.Tariff.Prices.Rates(p.Edition).Of(plan))
	var failed error
	// Each step saves less than the one below it.
	loses := func(below int) bool {
		without, withoutErr := c.UncommittedCost(ctx, int64(below)*capacity.Step)
		with, withErr := c.UncommittedCost(ctx, int64(below+1)*capacity.Step)
		failed = cmp.Or(failed, withoutErr, withErr)
		return without-with <= price*(1+1e-9)
	}
	// What is cut for a falling load is the whole useful amount, which may be more than is owned.
	steps := capacity.Steps(float64(upTo))
	share := p.Trend.Lasting(plan)
	if share < 1 {
		steps = min(len(c.order.increments), capacity.Steps(float64(upTo)/max(share, 0.01)))
	}
	if steps > 0 && loses(steps-1) {
		steps = sort.Search(steps-1, loses)
	}
	return min(upTo, history.FloorTo(int64(share*float64(steps*capacity.Step)+1e-6), capacity.Step)), failed
}

// CurvePoint is the monthly cost of everything but the commitments, at one number of committed slots.
type CurvePoint struct {
	Slots           int64
	UncommittedCost float64
}

// Points returns up to ten points from some slots on, for a chart. A large pool that shares idle slots gets fewer.
func (c *CommitmentCurve) Points(ctx context.Context, from, interesting int64) (points []CurvePoint, err error) {
	const count, budget = 10, polishEffort / 2
	useful := int64(len(c.order.increments)) * capacity.Step
	span := min(useful, 2*interesting+count*capacity.Step) - from
	stride := max(capacity.Step, history.CeilTo(max(0, span)/count, capacity.Step))
	limit := c.search.effort.spent + budget
	for slots := from; slots <= from+max(0, span); slots += stride {
		if c.search.effort.spent+c.search.effort.of(c.scenario(slots)) > limit {
			continue
		}
		cost, err := c.UncommittedCost(ctx, slots)
		if err != nil {
			return nil, err
		}
		points = append(points, CurvePoint{slots, cost})
	}
	return points, nil
}
