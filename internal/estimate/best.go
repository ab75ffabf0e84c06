package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
)

// way is the steps from today to the cheapest scenario of the whole location that the levers allow.
type way struct {
	sim      *simulation
	problem  *sizing.Problem
	steps    []sizing.Step
	today    *sizing.Trial
	end      *sizing.Trial // nil where there are no levers, or the location's cost is unknown
	findings []finding.Finding

	startsAsAdvised bool // the first step does just what the recommendation does
}

func (e *Estimator) wayToBest(ctx context.Context, s *solution) (w way, err error) {
	l, query := s.loaded, s.query
	if len(query.levers()) == 0 || len(s.problem.Free()) == 0 {
		return w, nil
	}
	w.sim = new(*s.sim)
	w.sim.Tariff, w.sim.Editions = l.tariff, history.Editions
	if !e.sampling(l.Location.Streams).KeepsAll() {
		if w.sim, err = e.simulate(ctx, l, l.Location.Streams, nil, query.uses(Routing)); err != nil {
			return w, err
		}
	}
	today := w.sim.today
	for _, r := range s.problem.Base.Reservations[len(today.Reservations):] {
		today = today.Adding(r.Name, r.Edition)
	}
	today = today.Grown(growthFactor(query.GrowthPercent))
	if !w.sim.priced(today) {
		return way{findings: trust.OnDemand(today.Work.Sum(today.WorkloadsIn(scenario.OnDemand)))}, nil
	}
	problem, recommended := leverProblem(s, w.sim, today)
	for i, place := range today.Places {
		if place == scenario.LeftOut && problem.Base.Places[i] != scenario.LeftOut {
			return way{}, nil // What the work costs today is unknown, and a finding says why.
		}
	}
	if w.today, err = w.sim.Try(ctx, today); err != nil {
		return w, err
	}
	// Work that has only just moved stays, and so does work that is not the scope's.
	mayMove := func(i int) bool {
		ran := &today.Work.Workloads[i]
		return today.Places[i] == today.Index(ran.Reservation) &&
			(!l.OnDemand || l.Streams.Has(l.Location.Request.StreamOf(ran.Reservation, ran.Project)))
	}
	// A reservation that may borrow already would save nothing by it.
	borrowingUnknown := slices.ContainsFunc(s.all, func(r sized) bool {
		return r.known != nil && r.known.BorrowingUnknown
	})
	best, err := problem.Best(ctx, recommended, sizing.Levers{
		FluidScaling: query.uses(FluidScaling), IdleSharing: query.uses(IdleSharing) && !borrowingUnknown,
		Assignments: query.uses(Assignments), Routing: query.uses(Routing), StandardEdition: query.uses(StandardEdition),
	}, mayMove)
	if err != nil {
		return w, err
	}
	w.problem, w.end = problem, w.today
	if l.OnDemand && best.Bill.Total() >= w.today.Bill.Total() {
		return w, nil
	}
	start, err := w.sim.Try(ctx, problem.Base.Resized(recommended))
	if err != nil {
		return w, err
	}
	if startsWithMove(s, w.today, start, best) {
		w.steps, w.end = []sizing.Step{{Kind: sizing.Move, Before: w.today, After: start}}, start
	}
	steps, err := problem.Steps(ctx, w.end, best, recommended)
	if w.steps = append(w.steps, steps...); len(w.steps) > 0 {
		w.end = w.steps[len(w.steps)-1].After
		w.startsAsAdvised = len(w.steps[0].After.Scenario.Since(start.Scenario).Phrases()) == 0
	}
	return w, err
}

// startsWithMove reports whether the recommendation moves work, and the best scenario builds on that very move.
func startsWithMove(s *solution, today, start, best *sizing.Trial) bool {
	place := s.places[0]
	moved, savings := start.Scenario.TakenIn(place), today.Bill.Total()-start.Bill.Total()
	return !slices.Equal(start.Scenario.Places, today.Scenario.Places) &&
		len(moved) == len(s.problem.Base.TakenIn(place)) &&
		!slices.ContainsFunc(moved, func(i int) bool { return best.Scenario.Places[i] != place }) &&
		(!s.loaded.OnDemand || savings > 0)
}

// leverProblem returns the sizing problem for the whole location, and the recommended sizes in it.
func leverProblem(
	s *solution, sim *simulation, today scenario.Scenario,
) (_ *sizing.Problem, recommended []scenario.Size) {
	p, l := *s.problem, s.loaded
	p.Simulator, p.Base, recommended = &sim.Simulator, today, today.Sizes()
	for _, place := range s.places {
		recommended[place] = s.advice.Chosen.Scenario.Sizes()[place]
		p.Base = p.Base.Edited(place, func(r *scenario.Reservation) {
			*r = s.problem.Base.Reservations[place]
			r.Growth = today.OnDemandGrowth
		})
	}
	// An assignment moves a whole project, so one that runs only some of its jobs on demand stays as it is.
	// So does one whose jobs would fail.
	for _, id := range sortedKeys(l.Streams.Projects()) {
		joins := slices.Contains(l.Projects, id) && !l.OnDemand || l.Edition == "" && today.IsGone(l.Reservation) ||
			l.OnDemand && slices.Equal(today.PlacesOf(id), []int{scenario.OnDemand})
		if !joins || id == history.UnknownProject {
			continue
		}
		if moved := p.Base.Moving([]string{id}, s.places[0]); len(moved.Failures(p.Base, scenario.AtTheLimits)) == 0 {
			p.Base = moved
		}
	}
	// A proposal makes its moves together with its resizes.
	p.Contingencies = where(p.Contingencies, func(c scenario.Contingency) bool { return !c.Neighbors })
	// Steps must fit the quota too. Where the recommendation does not, it has its own warning.
	quota := valueOr(s.query.SlotQuota, scenario.KnownQuota(l.Location))
	p.Quota = new(max(quota, p.Base.Resized(recommended).Total().Max))
	return &p, recommended
}

func bestOf(w way, renewals map[string]result.Renewal) *result.Best {
	longTerm := result.Money(w.end.Bill.Total())
	for _, name := range sortedKeys(renewals) {
		longTerm -= renewals[name].SavesOnBill
	}
	return &result.Best{
		Proposal:    proposalOf(w.end.Scenario.Since(w.today.Scenario)),
		MonthlyCost: result.Money(w.end.Bill.Total()), CurrentMonthlyCost: result.Money(w.today.Bill.Total()),
		LongTermMonthlyCost: result.Money(longTerm),
		SlotUse:             slotUse(w.sim, w.today, w.end, w.problem.Free()),
	}
}

// stepLevers are by the kind of step.
var stepLevers = map[sizing.StepKind]Lever{
	sizing.Resize: result.SizeLever, sizing.ScaleFluidly: FluidScaling, sizing.ShareIdleSlots: IdleSharing,
	sizing.Move: Assignments, sizing.Merge: Assignments, sizing.Route: Routing, sizing.ChangeEdition: StandardEdition,
}

func opportunitiesOf(w way) []result.Opportunity {
	opportunities := []result.Opportunity{}
	for i, step := range w.steps {
		difference := step.After.Scenario.Since(step.Before.Scenario)
		o := result.Opportunity{
			Lever: string(stepLevers[step.Kind]), Description: difference.Sentence(), How: difference.Instructions(),
			Risk: riskOf(step), MonthlySavings: result.Money(step.Savings()), Routes: []result.RouteSavings{},
			Recommended: i == 0 && w.startsAsAdvised,
		}
		savings := w.sim.RouteSavings(step)
		for _, route := range difference.Routes {
			o.Routes = append(o.Routes, result.RouteSavings{
				Route: routeOf(step.After.Scenario, route), MonthlySavings: result.Money(savings[route]),
			})
		}
		slices.SortStableFunc(o.Routes, func(a, b result.RouteSavings) int {
			return cmp.Compare(b.MonthlySavings, a.MonthlySavings)
		})
		opportunities = append(opportunities, o)
	}
	return opportunities
}

func riskOf(step sizing.Step) string {
	destination := "The jobs then share that reservation's slots, and a heavy day runs slower instead of costing more."
	if step.After.Bill.OnDemand > step.Before.Bill.OnDemand {
		destination = "On-demand billing has no cost ceiling, so set a daily quota of bytes. " +
			"Features that need an edition stop working."
	}
	return map[sizing.StepKind]string{
		sizing.Resize:         "The sizes suit the window's load. A heavier month would run slower until they are raised.",
		sizing.ScaleFluidly:   "It changes only the bill, by ending the 60-second minimum.",
		sizing.ShareIdleSlots: "Their owners take borrowed slots back at once, so job times vary more.",
		sizing.Move:           destination,
		sizing.Merge:          "The projects give up their isolation: one's heavy day can slow the others.",
		sizing.Route:          "A query's hash changes with its tables, so plan again after it is edited. " + destination,
		sizing.ChangeEdition: "Standard has no baseline, and lacks features that the history cannot show: customer-managed " +
			"keys, VPC Service Controls, fine-grained access control, BI Engine, and cached results shared between users.",
	}[step.Kind]
}
