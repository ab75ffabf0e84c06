package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// A size may be applied before the work that it is meant for has moved in, and jobs that name a reservation of their
// own never move. So the neighbors must also keep their rules while that work still runs where it ran.

// beforeMove returns a setup with the work that moves in where it ran, and at the window's load.
func (p *Problem) beforeMove(setup scenario.Scenario) scenario.Scenario {
	setup.Places = p.AssignmentsBeforeMove
	return setup.WithoutGrowth()
}

// borrowingNeighbors returns the reservations that are not sized, and that may use the idle slots of those that are.
func (p *Problem) borrowingNeighbors() (borrowers []int) {
	for i, settings := range p.Base.Pool(p.Edition).Reservations {
		if !p.Reservations[i].Free && capacity.Borrows(settings) {
			borrowers = append(borrowers, i)
		}
	}
	return borrowers
}

// rulesBeforeMove returns the neighbors' rules before the move, or nil if no move could affect a neighbor.
func (p *Problem) rulesBeforeMove(ctx context.Context) (rules, error) {
	borrowers := p.borrowingNeighbors()
	if len(borrowers) == 0 || p.AssignmentsBeforeMove == nil {
		return nil, nil
	}
	before := p.clone()
	before.Base = p.beforeMove(p.Base)
	b, err := before.benchmarks(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(b.rulesFor(before.Base), func(r rule) bool {
		return !slices.Contains(borrowers, r.Places[0])
	}), nil
}

// judgeBeforeMove adds how far a candidate is from those rules.
func (s *search) judgeBeforeMove(ctx context.Context, setup scenario.Scenario, c *candidate) error {
	if s.beforeMove == nil {
		return nil
	}
	outcome, err := s.problem.Location.Evaluator.Run(ctx, s.problem.beforeMove(setup))
	if err != nil {
		return err
	}
	for i, excess := range s.beforeMove.excesses(outcome) {
		c.excesses[i] = max(c.excesses[i], excess)
	}
	return nil
}

// slowedByMove returns the neighbors that a trial, with the work moved in, slows past the rules that they had before.
func (a *adviser) slowedByMove(t *Trial) []int {
	p := a.problem
	before := p.beforeMove(p.Base)
	// The totals of a neighbor that loses work are of other jobs afterwards, so only its projects can be compared.
	unchanged := slices.DeleteFunc(a.beforeMove.centrally(), func(r rule) bool {
		losesWork := !slices.Equal(before.WorkloadsIn(r.Places[0]), p.Base.WorkloadsIn(r.Places[0]))
		return losesWork && (r.Kind == AllJobs || r.Kind == DayJobs)
	})
	return unchanged.broken(t.Outcome, p.borrowingNeighbors())
}
