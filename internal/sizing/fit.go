package sizing

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// fitting says what happens to the baselines while the maximums are fitted.
type fitting bool

const (
	baselinesStay fitting = false
	// baselineFollows gives a reservation that cannot autoscale a baseline just under its maximum.
	baselineFollows fitting = true
)

// maxRepairs bounds how often, for each reservation, the search for a maximum starts again.
const maxRepairs = 3

// fit finds the smallest maximums that keep the rules with some baselines, starting from the maximums
// given. It fits all free reservations at once, so that one replay of a pool serves each of them.
func (s *search) fit(ctx context.Context, sizes []scenario.Size, baselines fitting) *candidate {
	sizes = s.allowed(sizes)
	follows := func(i int) bool { return baselines == baselineFollows && s.cannotAutoscale(i) }
	brackets := make([]bracket, len(sizes))
	open := func(i int, least int64) {
		// A bracket counts in whole steps, so above a baseline of 120 a probe of 550 stands for a maximum of 520.
		whole := func(slots int64) int64 { return history.CeilTo(slots, capacity.Step) }
		enough := s.ample(i) + headroom(s.base.Reservations[i].Mode) + sizes[i].Baseline%capacity.Step
		most := s.nearest(i, scenario.Size{Baseline: sizes[i].Baseline, Max: max(least, enough)}).Max
		brackets[i] = newBracket(whole(min(least, most)), whole(most), whole(sizes[i].Max))
	}
	for _, i := range s.free {
		if follows(i) {
			sizes[i].Baseline = 0
		}
		least := s.nearest(i, scenario.Size{Baseline: sizes[i].Baseline}).Max
		if s.onlyRaisesFluid && s.base.Reservations[i].Fluid && !follows(i) && s.best != nil && !s.best.overQuota {
			least = sizes[i].Max
		}
		open(i, least)
	}
	for repairs := 0; ; {
		settled := true
		for _, i := range s.free {
			probe := brackets[i].probe
			if follows(i) {
				sizes[i].Baseline = probe - capacity.Step
			}
			sizes[i] = s.nearest(i, scenario.Size{Baseline: sizes[i].Baseline, Max: probe})
			settled = settled && brackets[i].done()
		}
		c := s.judge(ctx, sizes)
		if s.err != nil {
			return c
		}
		for _, i := range s.free {
			b, d := &brackets[i], s.distanceOf(c, i)
			// A size that passed may fail once the neighbors have found theirs.
			if b.done() && d.isBroken() && b.probe < b.most && repairs < maxRepairs*len(s.free) {
				open(i, b.probe+capacity.Step)
				settled, repairs = false, repairs+1
			} else {
				b.record(d.isBroken(), d.ratio)
			}
		}
		if settled {
			return s.withinQuota(ctx, c)
		}
	}
}

// distanceOf returns how far a free reservation is from being large enough. If it is sized alone,
// its neighbors' rules count too, since the sooner its jobs end, the sooner they can borrow its baseline.
func (s *search) distanceOf(c *candidate, reservation int) distance {
	worst := c.distances[reservation]
	for _, d := range c.distances {
		if len(s.free) == 1 && d.isBroken() {
			worst = worst.worse(d)
		}
	}
	return worst
}

// withinQuota cuts the free reservations, a step at a time from whichever has kept the largest share.
func (s *search) withinQuota(ctx context.Context, c *candidate) *candidate {
	if !c.overQuota {
		return c
	}
	wanted, sizes := c.Scenario.Sizes(), c.Scenario.Sizes()
	for over := c.Scenario.Total().Max - *s.problem.Quota; over > 0; {
		cut, largestShare := -1, 0.0
		var smaller scenario.Size
		for _, i := range s.free {
			slots := sizes[i].Max - capacity.Step
			baseline := min(sizes[i].Baseline, slots-headroom(s.base.Reservations[i].Mode))
			next := s.nearest(i, scenario.Size{Baseline: baseline, Max: slots})
			if share := float64(slots) / float64(wanted[i].Max); next.Max < sizes[i].Max && share > largestShare {
				cut, largestShare, smaller = i, share, next
			}
		}
		if cut < 0 {
			break
		}
		over -= sizes[cut].Max - smaller.Max
		sizes[cut] = smaller
	}
	return s.judge(ctx, sizes)
}
