package estimate

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// tryToday replays the pool as it is today, and returns how fast the scope's jobs are today.
func (found *solution) tryToday(ctx context.Context) (today *sizing.Trial, before *replay.Outcome, err error) {
	sim := found.sim
	today, err = sim.location.Try(ctx, found.poolToday())
	if err != nil {
		return nil, nil, err
	}
	if slices.Equal(today.Setup.Places, sim.base.Places) {
		return today, today.Outcome, nil
	}
	before, err = sim.replayer.Observed(ctx, sim.base)
	return today, before, err
}

// withLiveSizes returns a setup in which the scope's reservations have their live sizes, or no slots if they are new.
func (found *solution) withLiveSizes(setup scenario.Scenario) scenario.Scenario {
	for _, r := range found.all {
		i := indexOf(setup, r.name)
		if r.live != nil {
			setup = withSettings(setup, i, r.known.simulated(*r.known.Live, found.subject.scope).Settings)
			continue
		}
		setup = setup.WithSize(i, scenario.Size{})
	}
	return setup
}

// poolToday returns the scope's pool as it is today, with the work that has yet to move where it ran.
func (found *solution) poolToday() scenario.Scenario {
	s, setup := found.subject, found.withLiveSizes(found.problem.Current())
	if !s.yetToMove() {
		return setup
	}
	moved := s.movedStreams()
	setup.Places = slices.Clone(setup.Places)
	for index := range setup.Places {
		if w := found.sim.workload(index); slices.Contains(moved, s.data.streamOf(w)) {
			setup.Places[index] = placeIn(setup, w.reservation, false)
		}
	}
	return setup
}

// locationToday returns a simulation's whole location as it is today, which is where a proposal starts from.
func (found *solution) locationToday(sim *simulation) scenario.Scenario {
	setup := found.withLiveSizes(sim.base)
	setup.Places = slices.Clone(setup.Places)
	for index := range setup.Places {
		if w := sim.workload(index); !found.subject.hasMovedIn(w) {
			setup.Places[index] = placeIn(setup, sim.data.placeToday(sim.jobs, w), true)
		}
	}
	return setup
}

// hasMovedIn reports whether the jobs alone show that a workload has moved into the scope's
// reservation. Where its project is assigned by name, that assignment says where it runs.
func (s *subject) hasMovedIn(w workload) bool {
	stream := s.data.streamOf(w)
	if !stream.Chosen || !slices.Contains(s.movedStreams(), stream) {
		return false
	}
	_, assigned := s.data.assignedReservation(w.project)
	return !assigned && !s.yetToMove() && !s.data.ranLately(stream)
}

// yetToMove reports whether some of the scope's work still runs elsewhere.
func (s *subject) yetToMove() bool {
	r := s.reservation()
	if len(s.movedStreams()) == 0 || s.isMove() {
		return s.isMove()
	}
	unassigned := func(project string) bool { return !slices.Contains(assignedProjects(r.Reservation, ""), project) }
	_, existed := r.At(s.data.window().End - 1)
	return existed && slices.ContainsFunc(s.scope.Projects, unassigned) &&
		slices.ContainsFunc(s.movedStreams(), s.data.ranLately)
}

// isMove reports whether the scope's work has no reservation of its own today.
func (s *subject) isMove() bool {
	r := s.reservation()
	return len(s.movedStreams()) > 0 && (r == nil || r.Live == nil)
}

// costToday returns the monthly cost of the pool and of the scope's work that still runs on demand, if it is known.
func (found *solution) costToday() (cost float64, known bool) {
	s := found.subject
	cost, known = found.today.Bill.Total(), s.isMove() ||
		slices.ContainsFunc(found.all, func(r sized) bool { return r.live != nil })
	if work := s.onDemandWork(); s.yetToMove() && work != (history.ProjectTotals{}) {
		onDemand, priced := s.data.onDemandCost(work)
		cost, known = cost+onDemand*growthFactor(found.query.GrowthPercent), known && priced
	}
	return cost, known
}
