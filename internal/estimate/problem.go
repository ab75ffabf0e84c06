package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// sizingLayout returns the scope's pool, with the held reservations at the settings that they keep.
func (s *subject) sizingLayout(query RecommendationQuery, all []sized) layout {
	var names []string
	for _, r := range all {
		names = append(names, r.name)
	}
	l := s.poolLayout(query.GrowthPercent, names)
	for _, r := range all {
		i := indexOf(l.setup, r.name)
		switch {
		case r.free() && r.known == nil:
			l.setup = l.setup.WithSize(i, scenario.Size{Max: max(capacity.Step, capacity.RoundUp(s.peakSlots()))})
		case r.free(), r.known != nil && r.known.Standby:
		case r.known != nil && r.live != nil && r.kept.MaxSlots == r.live.MaxSlots && r.kept.Baseline == r.live.Baseline:
			l.setup = withSettings(l.setup, i, r.known.simulated(*r.known.Live, s.scope).Settings)
		default:
			l.setup = l.setup.WithSize(i, scenario.SizeOf(r.kept))
		}
	}
	return l
}

// problem returns what the search must know of a simulation, and the findings that explain its floors.
func (s *subject) problem(
	ctx context.Context, query RecommendationQuery, all []sized, sim *simulation,
) (*sizing.Problem, []finding.Finding, error) {
	atEnd, err := sim.replayer.Run(ctx, sim.base)
	if err != nil {
		return nil, nil, err
	}
	p := &sizing.Problem{
		Location: sim.location, Base: sim.base, Edition: s.edition, ProjectTargets: map[string]sizing.Target{},
		Alone: s.scope.Edition == "", MinSavingsPercent: query.MinSavingsPercent,
		Pending:               spareCommitments(s.data.inventory, s.edition, history.Pending),
		AssignmentsBeforeMove: sim.assignmentsBeforeMove(),
	}
	if !s.scope.OnDemand {
		p.Pending, p.Lapsing = s.pool().commitments(history.Pending), s.pool().lapsingSlots(s.data)
	}
	for id, target := range query.ProjectTargets {
		p.ProjectTargets[id] = sizing.Target{
			SlowdownPercent: target.MaxSlowdownPercent,
			P95Seconds:      target.MaxP95Seconds,
			PipelineMinutes: target.MaxPipelineMinutes,
		}
	}
	for _, r := range sim.base.Reservations {
		p.Reservations = append(p.Reservations, neighborOf(sim.data.reservation(r.Name)))
	}
	c := s.cautions(sim, all)
	findings := c.findings
	var names []string
	var othersInBase int64
	for _, r := range where(all, sized.free) {
		i := indexOf(sim.base, r.name)
		free, more := s.freed(sim, r, c, atEnd.Reservations[i])
		if r.known != nil {
			free.Open += r.known.mostOpen()
		}
		p.Reservations[i], findings, names = free, append(findings, more...), append(names, r.name)
	}
	for i, r := range sim.base.Reservations {
		if !p.Reservations[i].Free {
			othersInBase += r.MaxSlots
		}
	}
	if query.SlotQuota != nil {
		p.Quota = new(*query.SlotQuota - s.slotsBesides(all, names) + othersInBase)
	}
	if !s.data.inventory.CommitmentsKnown && !s.scope.accepts(finding.CommitmentsUnknownCode) {
		p.MaybeCommitted = p.Current().Pool(s.edition).Baseline()
	}
	return p, findings, nil
}

// assignmentsBeforeMove returns where each workload ran, or nil if the simulation has every one there.
// A chosen project that has since been assigned to a neighbor is with that neighbor.
func (sim *simulation) assignmentsBeforeMove() (assignments []int) {
	for index, moved := range sim.base.Places {
		w := sim.workload(index)
		place := placeIn(sim.base, sim.data.placeIfEmptied(w), false)
		if sim.data.streamOf(w).Chosen {
			if today := indexOf(sim.base, sim.data.placeToday(sim.jobs, w)); today >= 0 && today != moved {
				place = today
			}
		}
		assignments = append(assignments, place)
	}
	if slices.Equal(assignments, sim.base.Places) {
		return nil
	}
	return assignments
}

// slotsBesides returns the maximums, summed over every edition, that reservations other than some will have.
func (s *subject) slotsBesides(all []sized, names []string) (slots int64) {
	names = slices.Clone(names)
	for _, r := range where(all, func(r sized) bool { return !r.free() }) {
		names, slots = append(names, r.name), slots+r.kept.MaxSlots
	}
	return slots + s.data.liveSlots(names)
}

// neighborOf returns a reservation that the search may not change. It may be nil.
func neighborOf(r *reservation) (neighbor sizing.Reservation) {
	if r == nil {
		return neighbor
	}
	if r.Live != nil {
		neighbor.Live = new(scenario.SizeOf(*r.Live))
	}
	neighbor.Largest = r.benchmark()
	return neighbor
}

// freed lets the search change a reservation, within its bounds, the cautions and the service's limits.
func (s *subject) freed(
	sim *simulation, r sized, c cautions, atEnd *replay.ReservationOutcome,
) (free sizing.Reservation, findings []finding.Finding) {
	i, listed := indexOf(sim.base, r.name), s.data.inventory.Reservation(r.name)
	free = neighborOf(r.known)
	free.Free, free.Bounds = true, r.bounds
	free.Target = sizing.Target{SlowdownPercent: r.limits.MaxSlowdownPercent, P95Seconds: r.limits.MaxP95Seconds}
	free.TakenIn = where(
		sim.base.WorkloadsIn(i),
		func(index int) bool { return sim.workload(index).reservation != r.name },
	)
	free.Open = s.openToMovedWork(free.TakenIn, sim.base.Reservations[i].Growth)
	raiseFloor := func(slots int64) {
		free.Bounds.Floor = max(free.Bounds.Floor, min(slots, free.Bounds.Ceiling))
	}
	live := valueOr(free.Live, scenario.Size{})
	if queries := sim.continuousQueries(r.name); queries > 0 || takesContinuous(listed) {
		// A maximum above the limit shows that Google has raised it.
		most := max(continuousMaxSlots, history.FloorTo(live.Max, capacity.Step), free.Bounds.Floor)
		free.Bounds.Ceiling = min(free.Bounds.Ceiling, most)
		raiseFloor(queries * slotsPerContinuousQuery)
		findings = append(findings, finding.ContinuousQueries(r.written, queries, queries*slotsPerContinuousQuery, most))
		free.Pinned = true
	}
	// No size saves anything on ML_EXTERNAL work, so none may squeeze it.
	if external := capacity.RoundUp(atEnd.ExternalPeak); external > 0 {
		raiseFloor(min(external, cmp.Or(history.FloorTo(valueOr(free.Largest, scenario.Size{}).Max, capacity.Step), external)))
		free.Pinned = true
	}
	if c.keepMaximum[r.name] {
		raiseFloor(live.Max)
	}
	if c.keepBaseline[r.name] {
		free.Bounds.BaselineFloor = max(free.Bounds.BaselineFloor, live.Baseline)
	}
	free.Pinned = free.Pinned || inherits(listed) || !takesOnlyQueries(listed) ||
		free.Bounds.Floor > 0 || free.Bounds.BaselineFloor > 0
	if r.live == nil {
		return free, findings
	}
	if !s.scope.accepts(finding.BillMismatchCode) {
		free.HiddenShare = r.known.hiddenShare()
	}
	free.OutOfBounds, free.Raised = r.excludes(*r.live), r.known.raised()
	if free.Raised && live.Max > free.Bounds.Ceiling {
		free.Raised, free.Bounds.Floor = false, free.Bounds.Ceiling
	}
	return free, findings
}

// openToMovedWork returns the slots that were open to work that moves in from elsewhere.
// The on-demand limit is Google's and not a budget of the user's, so expected growth raises it.
func (s *subject) openToMovedWork(workloads []int, growth float64) int64 {
	if len(workloads) == 0 {
		return 0
	}
	limit := min(len(workloads)*capacity.OnDemandProjectSlots, capacity.OnDemandOrganizationSlots)
	return capacity.RoundUp(max(s.peakSlots(), float64(limit)) * max(1, growth))
}
