package estimate

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// levers returns those that were asked for, or else the scope's default.
func (q RecommendationQuery) levers() []Lever {
	switch {
	case q.Levers != nil:
		return q.Levers
	case q.Reservation != "":
		return []Lever{FluidScaling, IdleSharing}
	default:
		return []Lever{FluidScaling, IdleSharing, Assignments}
	}
}

// sharingJobsWithLevers returns a layout that loads the whole location's jobs, if the search for levers will
// need them and they need no sampling. That changes no size, and lets both searches share their replays.
func (e *Estimator) sharingJobsWithLevers(
	ctx context.Context,
	s *subject,
	query RecommendationQuery,
	l layout,
) (layout, error) {
	if len(query.levers()) == 0 {
		return l, nil
	}
	location, err := e.locationOf(ctx, s)
	if err != nil {
		return l, err
	}
	if all := location.totals.SortedStreams(); e.sampling(location, all).KeepsAll() {
		l.data, l.streams = location, all
	}
	return l, nil
}

// locationLayout returns the whole location: the scope's reservations as the
// search for sizes had them, and every other as it is today.
func (found *solution) locationLayout(location *dataset) layout {
	s, pool := found.subject, found.sim.base
	setup := location.todaySetup(s.scope)
	for _, r := range found.all {
		simulated := pool.Reservations[found.index(r)]
		if i := indexOf(setup, r.name); i >= 0 {
			setup.Reservations[i] = simulated
		} else {
			setup.Reservations = append(setup.Reservations, simulated)
		}
	}
	reserved, _ := location.projects(location.streams(func(stream history.Stream) bool {
		return s.scope.OnDemand && stream.Reservation != history.OnDemand
	}))
	movesIn := func(jobs *jobHistory, w workload) bool {
		stream := location.streamOf(w)
		if s.scope.OnDemand {
			// An assignment moves a whole project, so one that runs only some of its jobs on demand stays as it is.
			_, stays := reserved[w.project]
			return !stays && slices.Contains(s.streams, stream)
		}
		return stream.Chosen && location.assignedPlace(jobs, w.project, location.placeToday) != s.targetName()
	}
	place := func(jobs *jobHistory, w workload) string {
		if movesIn(jobs, w) || s.hasMovedIn(w) {
			return s.targetName()
		}
		return location.placeToday(jobs, w)
	}
	return layout{
		data: location, scope: s.scope, streams: location.totals.SortedStreams(), onDemand: true,
		setup: withGrowth(setup, growthFactor(found.query.GrowthPercent)), place: place,
	}
}

// leverProblem returns the sizing problem for the whole location, with the recommended sizes in it.
func (found *solution) leverProblem(sim *simulation) (p *sizing.Problem, recommended []scenario.Size) {
	location := *sim.location
	location.Workloads = slices.Clone(location.Workloads)
	for index := range location.Workloads {
		found.restrict(sim, index, &location.Workloads[index])
	}
	p = new(*found.problem)
	p.Location, p.Base, p.Reservations, recommended = &location, sim.base, nil, sim.base.Sizes()
	p.AssignmentsBeforeMove = nil // A proposal makes its moves together with its resizes.
	for i, r := range sim.base.Reservations {
		reservation := neighborOf(sim.data.reservation(r.Name))
		if k := indexOf(found.sim.base, r.Name); k >= 0 && found.problem.Reservations[k].Free {
			reservation, recommended[i] = found.problem.Reservations[k], found.advice.Chosen.Setup.Sizes()[k]
		}
		p.Reservations = append(p.Reservations, reservation)
	}
	// Steps must fit the quota too. Where the recommendation does not, it has its own warning.
	quota := valueOr(found.query.SlotQuota, sim.data.knownQuota())
	p.Quota = new(max(quota, sim.base.Resized(recommended).Total().Max))
	return p, recommended
}

// restrict keeps the levers from moving work that cannot move, or that is not the scope's to move.
func (found *solution) restrict(sim *simulation, index int, into *sizing.Workload) {
	s, w := found.subject, sim.workload(index)
	ranIn := sim.data.inventory.Reservation(w.reservation)
	_, priced := sim.data.onDemandCost(sim.data.totalsOf(w))
	outOfScope := s.scope.OnDemand && !slices.Contains(s.streams, sim.data.streamOf(w))
	traits := sim.jobs.traits()[w]
	cannotMove := w.project == history.UnknownProject || servesMoreThanQueries(ranIn, w.project) ||
		traits.continuous || traits.external
	costUnknown := sim.base.Places[index] == scenario.LeftOut || w.reservation == history.OnDemand && !priced
	today := sim.data.placeToday(sim.jobs, w)
	into.Pinned = outOfScope || cannotMove || costUnknown || today != w.reservation
	if assigned := sim.data.assignedPlace(sim.jobs, w.project, sim.data.placeToday); assigned != today {
		into.Bypasses = new(placeIn(sim.base, assigned, true))
	}
}

// addBest adds the cheapest proposal that the levers allow, and the steps towards it.
func (e *Estimator) addBest(
	ctx context.Context,
	out *result.Recommendation,
	found *solution,
) ([]finding.Finding, error) {
	levers := found.query.levers()
	if len(levers) == 0 || len(found.problem.Free()) == 0 {
		return nil, nil
	}
	location, err := e.locationOf(ctx, found.subject)
	if err != nil {
		return nil, err
	}
	sim, err := e.simulate(ctx, found.locationLayout(location))
	if err != nil {
		return nil, err
	}
	p, recommended := found.leverProblem(sim)
	today, err := p.Location.Try(ctx, found.locationToday(sim))
	if err != nil {
		return nil, err
	}
	for index, place := range today.Setup.Places {
		if place == scenario.LeftOut && sim.base.Places[index] != scenario.LeftOut {
			return nil, nil // What the work costs today is unknown, and a finding says why.
		}
	}
	best, err := p.Best(ctx, recommended, sizing.Levers{
		FluidScaling: slices.Contains(levers, FluidScaling), Assignments: slices.Contains(levers, Assignments),
		IdleSharing:     slices.Contains(levers, IdleSharing) && !found.borrowingUnknown(),
		StandardEdition: slices.Contains(levers, StandardEdition),
	})
	if err != nil {
		return nil, err
	}
	if found.subject.scope.OnDemand && best.Bill.Total() >= today.Bill.Total() {
		best = today
	}
	steps, best, err := p.Steps(ctx, today, best, recommended)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		out.Opportunities = append(out.Opportunities, sim.opportunity(step))
	}
	if !sim.priced(today.Setup) {
		return onDemandFindings(location.work(location.ranIn(history.OnDemand))), nil
	}
	out.Best = &result.Best{
		Proposal: sim.proposalBetween(today.Setup, best.Setup), MonthlyCost: result.Money(best.Bill.Total()),
		CurrentMonthlyCost: result.Money(today.Bill.Total()), SlotUse: sim.slotUse(today, best, p.Free()),
	}
	return nil, nil
}

// borrowingUnknown reports whether a reservation may borrow already, so that letting it would save nothing.
func (found *solution) borrowingUnknown() bool {
	return slices.ContainsFunc(found.all, func(r sized) bool { return r.known != nil && r.known.BorrowingUnknown })
}
