package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// contingency is a further scenario that a size must pass, with the rules that hold in it.
type contingency struct {
	scenario.Contingency
	rules rules
	live  scenario.Scenario // what it makes of the live sizes
}

// contingenciesOf returns the problem's contingencies, for a search in a scenario.
func (b *benchmarks) contingenciesOf(ctx context.Context, sc scenario.Scenario) (all []contingency, err error) {
	for _, c := range b.problem.Contingencies {
		own, base := b, b.base
		// Where it places the jobs differently, they are compared with the same jobs in the same places.
		base.Places = c.Edit(base).Places
		if !slices.Equal(base.Places, b.base.Places) {
			own, err = b.problem.benchmarks(ctx, base)
		}
		if err != nil {
			return nil, err
		}
		inIt := slices.DeleteFunc(own.rulesFor(c.Edit(sc)), func(r rule) bool { return r.Kind == CrowdedJobs })
		all = append(all, contingency{c, inIt, c.Edit(b.problem.Current())})
	}
	return all, nil
}

// bearsOn reports whether a reservation must pass a contingency, in which a candidate has become a scenario.
func (s *search) bearsOn(c contingency, sc scenario.Scenario, reservation int) bool {
	r := &s.problem.Reservations[reservation]
	if !r.Free {
		return c.Neighbors
	}
	// A maximum at its ceiling cannot be raised, and a doubt alone raises none.
	isCut := r.Live == nil || sc.Reach(reservation) < c.live.Reach(reservation)
	return !s.bounds[reservation].Caps(sc.Reservations[reservation].MaxSlots) && (c.Certain || isCut)
}

// judgeContingencies adds how far a candidate is from their rules.
func (s *search) judgeContingencies(ctx context.Context, sc scenario.Scenario, judged *candidate) error {
	for _, c := range s.contingencies {
		edited := c.Edit(sc)
		var judging []int
		for i := range sc.Reservations {
			if !judged.distances[i].isBroken() && s.bearsOn(c, edited, i) {
				judging = append(judging, i)
			}
		}
		if len(judging) == 0 {
			continue
		}
		outcome, err := s.problem.Simulator.Evaluator.Run(ctx, edited)
		if err != nil {
			return err
		}
		distances := c.rules.distances(outcome)
		for _, i := range judging {
			judged.distances[i] = judged.distances[i].worse(distances[i])
		}
		judged.alsoReplayed = append(judged.alsoReplayed, edited)
	}
	return nil
}

// failingCertainties returns the free reservations whose live sizes will break their rules when
// a contingency comes true. Nobody may be planning on that day, so they grow before it.
func (a *adviser) failingCertainties(ctx context.Context) (failing []int, _ error) {
	for _, c := range a.contingencies {
		if !c.Certain {
			continue
		}
		outcome, err := a.problem.Simulator.Evaluator.Run(ctx, c.live)
		if err != nil {
			return nil, err
		}
		failing = append(failing, c.rules.centrally().broken(outcome, a.problem.Free())...)
	}
	return failing, nil
}

// slowedByMove returns the neighbors that a trial slows past the rules that they have while work is yet to move in.
func (a *adviser) slowedByMove(t *Trial) (slowed []int) {
	for _, c := range a.contingencies {
		for i, r := range a.problem.Reservations {
			stays := func(workload int) bool { return t.Scenario.Places[workload] == i }
			losesWork := slices.ContainsFunc(c.live.WorkloadsIn(i), func(workload int) bool { return !stays(workload) })
			// The totals of a neighbor that loses work are of other jobs afterwards, so only its projects can be compared.
			comparable := slices.DeleteFunc(c.rules.centrally(), func(r rule) bool {
				return losesWork && r.Project == "" || r.Project != "" && !slices.Equal(t.Scenario.PlacesOf(r.Project), r.Places)
			})
			if c.Neighbors && !r.Free {
				slowed = append(slowed, comparable.broken(t.Outcome, []int{i})...)
			}
		}
	}
	return slowed
}
