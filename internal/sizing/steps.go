package sizing

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// StepKind is the kind of change that a step is mainly about.
type StepKind uint8

// The kinds of step.
const (
	Resize StepKind = iota
	ScaleFluidly
	ShareIdleSlots
	Move
	Merge
	Route
	ChangeEdition
)

// Step is one of the changes on the way from today's scenario to the best, which a user can make on its own.
type Step struct {
	Kind          StepKind
	Before, After *Trial
}

// Savings returns what the step saves a month, on top of those before it.
func (s Step) Savings() float64 { return s.Before.Bill.Total() - s.After.Bill.Total() }

// edit is a step that has not been given its turn yet.
type edit struct {
	kind  StepKind
	apply func(scenario.Scenario) scenario.Scenario
	saves float64 // when it was last replayed
}

// Steps splits the way from today's scenario to another into steps. The recommended sizes come first, unless they are
// for work that has yet to move. Then it takes the largest saving, among the steps that break no rule which the ones
// before them kept. A change that saves nothing is joined to the one that needs it.
func (p *Problem) Steps(
	ctx context.Context, today, best *Trial, recommended []scenario.Size,
) (steps []Step, err error) {
	b, start, err := p.benchmarksFrom(ctx, recommended)
	if err != nil {
		return nil, err
	}
	w, at := way{p.Simulator, b, best.Scenario}, today
	resizes := !slices.EqualFunc(start.Scenario.Reservations, today.Scenario.Reservations, scenario.Reservation.SizedLike)
	if resizes && slices.Equal(start.Scenario.Places, today.Scenario.Places) {
		steps, at = append(steps, Step{Resize, today, start}), start
	}
	first := len(steps)
	for _, left := range w.edits(today.Scenario) {
		for len(left) > 0 {
			next, after, err := w.next(ctx, at, left)
			if err != nil {
				return nil, err
			}
			steps, at, left = append(steps, Step{left[next].kind, at, after}), after, slices.Delete(left, next, next+1)
		}
	}
	last, err := p.Simulator.Try(ctx, at.Scenario.Resized(best.Scenario.Sizes()))
	if err != nil {
		return nil, err
	}
	if step := (Step{Resize, at, last}); !slices.Equal(at.Scenario.Sizes(), last.Scenario.Sizes()) && p.isNeeded(step, w) {
		steps = append(steps, step)
	}
	return append(steps[:first], joined(steps[first:])...), nil
}

// isNeeded reports whether a last resize saves enough for a step, or is what keeps the rules and the bounds.
func (p *Problem) isNeeded(s Step, w way) bool {
	outOfBounds := slices.ContainsFunc(p.Free(), func(i int) bool {
		return p.Reservations[i].OutOfBounds && !p.Reservations[i].Bounds.contain(s.Before.Scenario.Sizes()[i])
	})
	return s.Savings() >= leastGain*s.Before.Bill.Total() || outOfBounds ||
		p.Quota != nil && s.Before.Scenario.Total().Max > *p.Quota || w.violation(s.Before) > w.violation(s.After)
}

// joined returns some steps with each that saves nothing joined to the next or, at the end, to the one before.
func joined(steps []Step) (all []Step) {
	for _, step := range steps {
		if last := len(all) - 1; last >= 0 && all[last].Savings() < 1 {
			step.Before, all = all[last].Before, all[:last]
		}
		all = append(all, step)
	}
	for last := len(all) - 1; last > 0 && all[last].Savings() < 1; last-- {
		all[last-1].After, all = all[last].After, all[:last]
	}
	return all
}

// way leads towards a goal.
type way struct {
	simulator  *Simulator
	benchmarks *benchmarks
	goal       scenario.Scenario
}

// edits returns those that lead from a scenario to the goal, apart from sizes, in two groups. Changes of edition
// come last, because the reservations that they create have other names than those that earlier steps use.
func (w way) edits(from scenario.Scenario) [2][]edit {
	var first, last []edit
	add := func(to *[]edit, kind StepKind, apply func(scenario.Scenario) scenario.Scenario) {
		if d := apply(from).Since(from); len(d.Reservations)+len(d.Assigned)+len(d.Routes) > 0 {
			*to = append(*to, edit{kind, apply, math.Inf(1)})
		}
	}
	copying := func(setting func(into, goal *scenario.Reservation)) func(scenario.Scenario) scenario.Scenario {
		return func(sc scenario.Scenario) scenario.Scenario {
			for i, goal := range w.goal.Reservations {
				if !sc.Reservations[i].Absent {
					sc = sc.Edited(i, func(r *scenario.Reservation) { setting(r, &goal) })
				}
			}
			return sc
		}
	}
	add(&first, ScaleFluidly, copying(func(r, goal *scenario.Reservation) { r.Fluid = goal.Fluid }))
	add(&first, ShareIdleSlots, copying(func(r, goal *scenario.Reservation) {
		r.IgnoreIdle = r.IgnoreIdle && (goal.IgnoreIdle || goal.Edition != r.Edition)
	}))
	difference := w.goal.Since(from)
	for _, place := range w.goal.AllPlaces() {
		for _, projects := range w.moves(difference, place) {
			kind := Move
			if places := from.PlacesOf(projects[0]); place >= 0 && len(places) > 0 && w.isEmptied(places[0]) {
				kind = Merge
			}
			add(&first, kind, func(sc scenario.Scenario) scenario.Scenario { return w.sized(sc.Moving(projects, place), place) })
		}
		routes := slices.DeleteFunc(slices.Clone(difference.Routes), func(route int) bool {
			return w.goal.Rules.Routes[route] != w.goal.Name(place)
		})
		if len(routes) > 0 {
			add(&first, Route, func(sc scenario.Scenario) scenario.Scenario { return w.sized(sc.Routing(routes, place), place) })
		}
		if w.goal.EditionOf(place) != from.EditionOf(place) {
			add(&last, ChangeEdition, func(sc scenario.Scenario) scenario.Scenario {
				return sc.Edited(place, func(r *scenario.Reservation) { *r = w.goal.Reservations[place] })
			})
		}
	}
	return [2][]edit{first, last}
}

func (w way) isEmptied(place int) bool { return place >= 0 && w.goal.Reservations[place].MaxSlots == 0 }

// moves returns the projects that move to a place: those of each emptied
// reservation together, and the others one by one unless they are many.
func (w way) moves(difference scenario.Difference, to int) (groups [][]string) {
	var others []string
	byOrigin := map[int][]string{}
	for _, a := range difference.Assigned {
		id, _ := a.Project()
		if a.Reservation != w.goal.Name(to) || a.JobType != history.QueryJobs {
			continue
		}
		if origin := difference.Before.AssignedPlace(id); w.isEmptied(origin) {
			byOrigin[origin] = append(byOrigin[origin], id)
		} else {
			others = append(others, id)
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(byOrigin)) {
		groups = append(groups, byOrigin[origin])
	}
	if len(others) > fewProjects {
		return append(groups, others)
	}
	return slices.AppendSeq(groups, slices.Chunk(others, 1))
}

// sized returns a scenario in which work has moved to a place, with the sizes that this brings.
func (w way) sized(sc scenario.Scenario, to int) scenario.Scenario {
	for i := range sc.Reservations {
		if w.isEmptied(i) && len(sc.WorkloadsIn(i))+len(sc.Rules.To(sc.Name(i))) == 0 {
			sc = sc.WithSize(i, scenario.Size{})
		}
	}
	switch {
	case to == scenario.OnDemand:
	case sc.Reservations[to].Absent:
		sc = sc.Edited(to, func(r *scenario.Reservation) { *r = w.goal.Reservations[to] })
	case sc.Reservations[to].MaxSlots < w.goal.Reservations[to].MaxSlots:
		sc = sc.WithSize(to, w.goal.Sizes()[to])
	}
	return sc
}

// raised returns a scenario with the maximums that the goal raises.
func (w way) raised(sc scenario.Scenario) scenario.Scenario {
	for i, goal := range w.goal.Sizes() {
		if r := sc.Reservations[i]; !r.Absent && r.MaxSlots < goal.Max {
			sc = sc.WithSize(i, goal)
		}
	}
	return sc
}

// next replays the edits that may save the most, and returns the one to take with its trial. An edit
// seldom saves more for coming later, so what it last saved bounds it, and few need another replay.
func (w way) next(ctx context.Context, at *Trial, edits []edit) (chosen int, best *Trial, _ error) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(b.saves, a.saves) })
	allowed, leastHarm := w.violation(at)+1e-6, math.Inf(1)
	for k := 0; k < len(edits) && (leastHarm > 0 || edits[k].saves > edits[chosen].saves); k++ {
		after, err := w.simulator.Try(ctx, edits[k].apply(at.Scenario))
		if err == nil && w.violation(after) > allowed {
			after, err = w.simulator.Try(ctx, w.raised(after.Scenario))
		}
		if err != nil {
			return 0, nil, err
		}
		edits[k].saves = at.Bill.Total() - after.Bill.Total()
		harm := max(0, w.violation(after)-allowed)
		if best == nil || harm < leastHarm || harm == leastHarm && edits[k].saves > edits[chosen].saves {
			chosen, best, leastHarm = k, after, harm
		}
	}
	return chosen, best, nil
}

// violation returns how far a trial is from the rules, which is without end if it would fail jobs.
func (w way) violation(t *Trial) float64 {
	if len(t.Scenario.Failures(w.benchmarks.base, scenario.AtTheLimits)) > 0 {
		return math.MaxFloat32
	}
	return violation(w.benchmarks.rulesFor(t.Scenario).centrally().distances(t.Outcome))
}
