package sizing

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// StepKind is the kind of change that a step makes.
type StepKind uint8

// The kinds of step.
const (
	Resize StepKind = iota
	ScaleFluidly
	ShareIdleSlots
	Move
	Merge
	ChangeEdition
)

// Step is one of the changes between two setups, which a user can make on its own.
type Step struct {
	Kind         StepKind
	Reservations []int // those that it changes; of a merge, the one that it empties
	Workloads    []int // those that it moves
	To           int   // their new place

	Before, After *Trial
}

// Savings returns what the step saves a month, on top of those before it.
func (s Step) Savings() float64 { return s.Before.Bill.Total() - s.After.Bill.Total() }

// Steps splits the way from today's setup to another into steps. It takes the largest saving first, among the steps
// that break no rule that the ones before them kept. It also returns where they end, which omits a needless last cut.
func (p *Problem) Steps(ctx context.Context, today, best *Trial, recommended []scenario.Size) (_ []Step, end *Trial, _ error) {
	b, _, err := p.benchmarksFrom(ctx, recommended)
	if err != nil {
		return nil, nil, err
	}
	r := route{p.Location, b, best.Setup}
	left, taken, at := p.differences(today.Setup, best.Setup), []Step{}, today
	// A step seldom saves more for coming later, so what it last saved bounds it, and few need another replay.
	bound := slices.Repeat([]float64{math.Inf(1)}, len(left))
	for len(left) > 0 {
		next, err := r.next(ctx, at, left, bound)
		if err != nil {
			return nil, nil, err
		}
		step := left[next]
		left, bound, at = slices.Delete(left, next, next+1), slices.Delete(bound, next, next+1), step.After
		if !slices.Equal(step.Before.Setup.Reservations, at.Setup.Reservations) || len(step.Workloads) > 0 {
			taken = append(taken, step)
		}
	}
	if !slices.Equal(at.Setup.Reservations, best.Setup.Reservations) {
		taken = append(taken, Step{Kind: Resize, Before: at, After: best})
	}
	if last := len(taken) - 1; last > 0 && p.isNeedlessCut(taken[last], r) {
		return taken[:last], taken[last].Before, nil
	}
	return taken, best, nil
}

// isNeedlessCut reports whether a step only lowers maximums, for a gain that the steps before it have made trifling.
func (p *Problem) isNeedlessCut(s Step, r route) bool {
	lowersMaximum := func(from, to scenario.Size) bool { return from.Baseline == to.Baseline && from.Max >= to.Max }
	trifling := s.Kind == Resize && s.Savings() < leastGain*s.Before.Bill.Total() &&
		slices.EqualFunc(s.Before.Setup.Sizes(), s.After.Setup.Sizes(), lowersMaximum)
	forced := slices.ContainsFunc(p.Reservations, func(r Reservation) bool { return r.OutOfBounds }) ||
		p.Quota != nil && s.Before.Setup.Total().Max > *p.Quota || r.violation(s.Before) > r.violation(s.After)
	return trifling && !forced
}

// differences returns the steps between two setups, in no order and not yet replayed.
func (p *Problem) differences(from, to scenario.Scenario) []Step {
	steps := []Step{{Kind: Resize}}
	fluid, sharing := Step{Kind: ScaleFluidly}, Step{Kind: ShareIdleSlots}
	for i, after := range to.Reservations {
		before := from.Reservations[i]
		if after.Fluid != before.Fluid {
			fluid.Reservations = append(fluid.Reservations, i)
		}
		if after.Edition != before.Edition {
			steps = append(steps, Step{Kind: ChangeEdition, Reservations: []int{i}})
		} else if after.IgnoreIdle != before.IgnoreIdle {
			sharing.Reservations = append(sharing.Reservations, i)
		}
	}
	for _, step := range []Step{fluid, sharing} {
		if len(step.Reservations) > 0 {
			steps = append(steps, step)
		}
	}
	return append(steps, p.movesBetween(from, to)...)
}

// movesBetween returns a step for each merge and each moved project or,
// where those are many, each place that they go to.
func (p *Problem) movesBetween(from, to scenario.Scenario) (steps []Step) {
	type destination struct {
		place   int
		project string
	}
	merges, moves := map[int][]int{}, map[destination][]int{}
	for workload, place := range to.Places {
		origin := from.Places[workload]
		switch {
		case origin == place:
		case origin >= 0 && place >= 0 && len(to.WorkloadsIn(origin)) == 0 &&
			(merges[origin] == nil || to.Places[merges[origin][0]] == place):
			merges[origin] = append(merges[origin], workload)
		default:
			key := destination{place, p.Location.Workloads[workload].Project}
			moves[key] = append(moves[key], workload)
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(merges)) {
		workloads := merges[origin]
		steps = append(steps, Step{
			Kind: Merge, Reservations: []int{origin}, Workloads: workloads, To: to.Places[workloads[0]],
		})
	}
	byPlace := func(a, b destination) int {
		return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.project, b.project))
	}
	for k, key := range slices.SortedFunc(maps.Keys(moves), byPlace) {
		if last := len(steps) - 1; len(moves) > fewProjects && k > 0 && steps[last].To == key.place {
			steps[last].Workloads = append(steps[last].Workloads, moves[key]...)
		} else {
			steps = append(steps, Step{Kind: Move, Workloads: moves[key], To: key.place})
		}
	}
	return steps
}

// route takes steps towards a setup.
type route struct {
	location   *Location
	benchmarks *benchmarks
	goal       scenario.Scenario
}

// next replays the steps that may save the most, and returns the one to take. It updates their trials and bounds.
func (r route) next(ctx context.Context, at *Trial, steps []Step, bound []float64) (int, error) {
	order := make([]int, len(steps))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(bound[b], bound[a]) })
	chosen, leastHarmful, leastHarm, violation := -1, -1, math.Inf(1), r.violation(at)
	for _, k := range order {
		if chosen >= 0 && bound[k] <= bound[chosen] {
			break
		}
		after, err := r.location.Try(ctx, r.take(at.Setup, steps[k]))
		if err != nil {
			return 0, err
		}
		steps[k].Before, steps[k].After = at, after
		bound[k] = steps[k].Savings()
		harm := r.violation(after) - violation
		if harm <= 1e-6 && (chosen < 0 || bound[k] > bound[chosen]) {
			chosen = k
		}
		if leastHarmful < 0 || harm < leastHarm {
			leastHarmful, leastHarm = k, harm
		}
	}
	if chosen < 0 {
		return leastHarmful, nil
	}
	return chosen, nil
}

func (r route) violation(t *Trial) (sum float64) {
	for _, excess := range r.benchmarks.rulesFor(t.Setup).centrally().excesses(t.Outcome) {
		sum += max(0, excess)
	}
	return sum
}

// take returns a setup after a step. A step brings the sizes that it needs with it.
func (r route) take(setup scenario.Scenario, step Step) scenario.Scenario {
	goalSize := func(i int) scenario.Size { return scenario.SizeOf(r.goal.Reservations[i].Settings) }
	switch step.Kind {
	case Resize:
		for i := range setup.Reservations {
			// A reservation that is yet to be emptied, filled or given another edition is resized by that step.
			emptied := goalSize(i).Max == 0 || len(setup.WorkloadsIn(i)) == 0
			if !emptied && setup.Reservations[i].Edition == r.goal.Reservations[i].Edition {
				setup = setup.WithSize(i, goalSize(i))
			}
		}
	case Move, Merge:
		setup = setup.Assigning(step.Workloads, step.To)
		for i := range setup.Reservations {
			if goalSize(i).Max == 0 && len(setup.WorkloadsIn(i)) == 0 {
				setup = setup.WithSize(i, scenario.Size{})
			}
		}
		if step.To != scenario.OnDemand && setup.Reservations[step.To].MaxSlots < goalSize(step.To).Max {
			setup = setup.WithSize(step.To, goalSize(step.To))
		}
	default:
		for _, i := range step.Reservations {
			setup = setup.Edited(i, func(edited *scenario.Reservation) { r.copySetting(step.Kind, i, edited) })
		}
	}
	return setup
}

func (r route) copySetting(kind StepKind, reservation int, into *scenario.Reservation) {
	goal := r.goal.Reservations[reservation]
	switch kind {
	case ScaleFluidly:
		into.Fluid = goal.Fluid
	case ShareIdleSlots:
		into.IgnoreIdle = goal.IgnoreIdle
	default:
		goal.Fluid = into.Fluid
		*into = goal
	}
}
