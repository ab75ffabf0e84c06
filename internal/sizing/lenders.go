package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Two reservations that are each sized alone could each shrink onto the other's
// baseline, while both baselines go. So one that is sized alone must also cope
// without the baselines that no commitment pays for, or do no worse without them than before.

// withoutLenders returns some settings with the neighbours' baselines gone, or nil if that cannot matter.
func (p *Problem) withoutLenders(lanes []history.Settings) []history.Settings {
	free := p.free()
	pool := p.scenario(p.settings(func(*Lane) *history.Settings { return nil }), terms{owned: p.Active}).Pool
	if !p.Alone || len(free) == 0 || !capacity.Borrows(lanes[free[0]]) ||
		pool.Baseline() <= max(pool.Committed, pool.Lanes[free[0]].Baseline) {
		return nil
	}
	lanes = slices.Clone(lanes)
	for i := range lanes {
		if i != free[0] {
			lanes[i].Baseline = 0
		}
	}
	return lanes
}

// ruleWithoutLenders returns the rule of a lane that is sized alone, for when its neighbours lend nothing.
func (p *Problem) ruleWithoutLenders(ctx context.Context, usual rule) (rule, error) {
	lanes := p.withoutLenders(p.largest())
	if lanes == nil {
		return nil, nil
	}
	lane := p.free()[0]
	if p.Lanes[lane].Largest == nil || p.Lanes[lane].TakesWork {
		return usual, nil
	}
	before, err := p.Try(ctx, lanes)
	if err != nil {
		return nil, err
	}
	return rule{usual[0], read(&p.Replayer.Lanes[lane], &before.Outcome[lane]).noSlower()}, nil
}

// Leans reports whether a lane that is sized alone would cost more or run slower without its neighbours' baselines.
func (p *Problem) Leans(ctx context.Context, t *Trial) (bool, error) {
	lanes := p.withoutLenders(t.Lanes)
	if lanes == nil {
		return false, nil
	}
	without, err := p.Try(ctx, lanes)
	if err != nil {
		return false, err
	}
	lent, left := &t.Outcome[p.free()[0]], &without.Outcome[p.free()[0]]
	return left.Autoscaled > 1.05*lent.Autoscaled || left.Times.Total > 1.05*lent.Times.Total, nil
}
