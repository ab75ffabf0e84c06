package sizing

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// The worst case is a setup without the idle slots that may soon be gone, and with the load that a bill hints at.
// The idle slots are those of a commitment that is about to lapse and, for a reservation that is sized alone, its
// neighbors' uncommitted baselines, which may be shrinking in the same plan. In the worst case a reservation
// must still keep its rules, or be no slower than its largest size would be.

// leansOnNeighbors reports whether a reservation that is sized alone can borrow baselines that no commitment pays for.
func (p *Problem) leansOnNeighbors() bool {
	free, pool := p.Free(), p.Base.Pool(p.Edition)
	return p.Alone && len(free) > 0 && capacity.Borrows(pool.Reservations[free[0]]) &&
		pool.Baseline() > max(pool.Committed-p.Lapsing, pool.Reservations[free[0]].Baseline)
}

// withoutNeighbors returns a setup in which only the free reservations have baselines.
func (p *Problem) withoutNeighbors(setup scenario.Scenario) scenario.Scenario {
	sizes := setup.Sizes()
	for i := range sizes {
		if !p.Reservations[i].Free && setup.Reservations[i].Edition == p.Edition {
			sizes[i].Baseline = 0
		}
	}
	return setup.Resized(sizes)
}

func (p *Problem) worstCase(setup scenario.Scenario) scenario.Scenario {
	if p.leansOnNeighbors() {
		setup = p.withoutNeighbors(setup)
	}
	for i, r := range p.Reservations {
		if r.HiddenShare > 0 {
			setup = setup.Edited(i, func(e *scenario.Reservation) { e.Growth = cmp.Or(e.Growth, 1) * (1 + r.HiddenShare) })
		}
	}
	lasting := pricing.Slots(setup.Commitments[p.Edition]) - p.Lapsing
	return setup.WithCommitments(p.Edition, history.CommitmentChange{Slots: lasting})
}

// worstCaseRules returns the rules of a setup's worst case, or nil if that is the setup itself.
func (p *Problem) worstCaseRules(ctx context.Context, b *benchmarks, setup scenario.Scenario) (rules, error) {
	hidesLoad := slices.ContainsFunc(p.Reservations, func(r Reservation) bool { return r.HiddenShare > 0 })
	if p.Lapsing == 0 && !p.leansOnNeighbors() && !hidesLoad {
		return nil, nil
	}
	largest, err := p.Location.Evaluator.Run(ctx, p.worstCase(p.largest()))
	if err != nil {
		return nil, err
	}
	worst := *b
	worst.largest, worst.targetsToo = largest, true
	return slices.DeleteFunc(worst.rulesFor(setup), func(r rule) bool { return r.Kind == CrowdedJobs }), nil
}

// slowedByLapse returns the free reservations whose live sizes will break their rules when a commitment lapses.
// Nobody may be planning on that day, so they grow before it.
func (p *Problem) slowedByLapse(ctx context.Context, b *benchmarks) ([]int, error) {
	if p.Lapsing == 0 {
		return nil, nil
	}
	worst, err := p.worstCaseRules(ctx, b, p.Base)
	if err != nil {
		return nil, err
	}
	outcome, err := p.Location.Evaluator.Run(ctx, p.worstCase(p.Current()))
	if err != nil {
		return nil, err
	}
	return worst.centrally().broken(outcome, p.Free()), nil
}

// judgeWorstCase adds how far a candidate is from those rules.
func (s *search) judgeWorstCase(ctx context.Context, setup scenario.Scenario, c *candidate) error {
	if s.worst == nil || !slices.ContainsFunc(s.free, func(i int) bool { return c.excesses[i] <= 0 }) {
		return nil
	}
	outcome, err := s.problem.Location.Evaluator.Run(ctx, s.problem.worstCase(setup))
	if err != nil {
		return err
	}
	excesses := s.worst.excesses(outcome)
	for _, i := range s.free {
		// A maximum at its ceiling cannot be raised, so it need not pass the worst case.
		if !s.bounds[i].Caps(setup.Reservations[i].MaxSlots) {
			c.excesses[i] = max(c.excesses[i], excesses[i])
		}
	}
	return nil
}

// Leans reports whether a reservation that is sized alone would cost more or run slower without its neighbors.
func (p *Problem) Leans(ctx context.Context, t *Trial) (bool, error) {
	if !p.leansOnNeighbors() {
		return false, nil
	}
	without, err := p.Location.Try(ctx, p.withoutNeighbors(t.Setup))
	if err != nil {
		return false, err
	}
	const notable = 1 + SimilarPercent/100.0
	lent, left := t.Outcome.Reservations[p.Free()[0]], without.Outcome.Reservations[p.Free()[0]]
	return left.Autoscaled > notable*lent.Autoscaled || left.Seconds > notable*lent.Seconds, nil
}
