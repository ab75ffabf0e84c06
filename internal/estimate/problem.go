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
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
)

// problemOf returns what the search must know of a scope's pool, and the findings that explain its floors.
//
// Its base has the sizes at the window's end, so that applying a neighbor's answer changes no other.
func problemOf(
	ctx context.Context, a *assessment, sim *simulation, today, planned scenario.Scenario,
) (_ *sizing.Problem, findings []finding.Finding, _ error) {
	l := a.loaded
	p := &sizing.Problem{
		Simulator: &sim.Simulator, Base: sizingBase(l, planned, a.all), Edition: l.Pool.Edition,
		Pending: l.Pool.Commitments(history.Pending), ProjectTargets: map[string]sizing.Target{},
		MinSavingsPercent: a.query.MinSavingsPercent, Reservations: make([]sizing.Reservation, len(planned.Reservations)),
	}
	p.RenewalDue = slices.ContainsFunc(l.Pool.Owned.Commitments, l.isDue)
	if l.OnDemand {
		p.Pending = scenario.SpareCommitments(l.Pool, history.Pending)
	}
	for id, t := range a.query.ProjectTargets {
		p.ProjectTargets[id] = sizing.Target{
			SlowdownPercent: t.MaxSlowdownPercent, P95Seconds: t.MaxP95Seconds, PipelineMinutes: t.MaxPipelineMinutes,
		}
	}
	atEnd, err := sim.replayer.Run(ctx, p.Base)
	if err != nil {
		return nil, nil, err
	}
	for place, yardstick := range p.Base.Yardsticks(p.Edition) {
		p.Reservations[place].Yardstick = yardstick
	}
	besides := scenario.LiveSlots(l.Location) - p.Base.Total().Max // in the location, but not in the base
	for _, r := range a.all {
		place, effect := p.Base.Index(r.name), a.trust.EffectOn(r.name)
		besides += p.Base.Reservations[place].MaxSlots - valueOr(r.live, history.Settings{}).MaxSlots
		if !r.free() {
			besides += r.kept.MaxSlots - p.Base.Reservations[place].MaxSlots
			continue
		}
		findings = append(findings, free(&p.Reservations[place], l, p.Base, r, effect, atEnd.Reservations[place])...)
		p.Contingencies = append(p.Contingencies, effect.Contingencies...)
	}
	if quota := a.query.SlotQuota; quota != nil {
		p.Quota = new(*quota - besides)
	}
	if a.trust.EffectOn().MaybeCommitted {
		p.MaybeCommitted = p.Current().Pool(p.Edition).Baseline()
	}
	p.Contingencies = append(p.Contingencies, trust.IdleSlotContingencies(l.Scope, today, p.Base)...)
	return p, findings, nil
}

// sizingBase gives the pool its sizes at the window's end, and the held reservations the settings that they keep.
// The scope's own have today's other settings, since what is returned must suit those.
func sizingBase(l *loaded, sc scenario.Scenario, all []sized) scenario.Scenario {
	for _, known := range l.Pool.Live() {
		place, isNeighbor := sc.Index(known.Name), !l.OnDemand && !slices.Contains(l.Reservations, known)
		if isNeighbor && sc.Reservations[place].Schedule == nil {
			sc = sc.Edited(place, func(r *scenario.Reservation) { r.Settings = known.AtEnd() })
		}
	}
	for _, r := range all {
		switch place := sc.Index(r.name); {
		case r.free() && r.live == nil:
			sc = sc.WithStandIn(l.Scope, place)
		case r.free():
			sc = sc.WithFixedSize(place, scenario.SizeOf(r.known.AtEnd()))
		case r.known == nil || !r.known.Standby:
			// The baseline of one that is yet to be created only looks idle.
			sc = sc.WithSize(place, scenario.SizeOf(r.kept)).Edited(place, func(edited *scenario.Reservation) {
				edited.JobsUnknown = edited.JobsUnknown || r.live == nil && l.Edition != ""
			})
		}
	}
	return sc
}

// free lets the search change a reservation, within its bounds, the effects of the findings and the service's limits.
func free(
	into *sizing.Reservation, l *loaded, base scenario.Scenario, r sized, effect trust.Effect,
	atEnd *replay.ReservationOutcome,
) (findings []finding.Finding) {
	place, live := base.Index(r.name), scenario.SizeOf(valueOr(r.live, history.Settings{}))
	into.Free, into.Bounds = true, r.bounds
	into.Target = sizing.Target{SlowdownPercent: r.limits.MaxSlowdownPercent, P95Seconds: r.limits.MaxP95Seconds}
	yardstick, bounds := valueOr(into.Yardstick, scenario.Yardstick{}), &into.Bounds
	into.Open = yardstick.Open
	// The on-demand limit is Google's and not a budget of the user's, so expected growth raises it.
	if projects := len(base.Work.Projects(base.TakenIn(place))); projects > 0 {
		limit := max(l.PeakSize(), int64(min(projects*capacity.OnDemandProjectSlots, capacity.OnDemandOrganizationSlots)))
		into.Open += capacity.RoundUp(float64(limit) * max(1, base.Reservations[place].Growth))
	}
	raiseFloor := func(slots int64) { bounds.Floor = max(bounds.Floor, min(slots, bounds.Ceiling)) }
	if queries := base.ContinuousQueries(place); queries > 0 || base.Rules.TakesContinuous(r.name) {
		// A maximum above the limit shows that Google has raised it.
		least := queries * scenario.SlotsPerContinuousQuery
		most := max(scenario.ContinuousMaxSlots, history.FloorTo(live.Max, capacity.Step))
		bounds.Ceiling = min(bounds.Ceiling, max(most, bounds.Floor))
		raiseFloor(least)
		findings = append(findings, finding.ContinuousQueries(r.written, queries, least, most))
	}
	// No size saves anything on ML_EXTERNAL work, so none may squeeze it.
	external := capacity.RoundUp(atEnd.ExternalPeak)
	raiseFloor(min(external, cmp.Or(history.FloorTo(yardstick.Max, capacity.Step), external)))
	if effect.KeepMaximum {
		raiseFloor(live.Max)
	}
	if effect.KeepBaseline || base.Reservations[place].Failover {
		bounds.BaselineFloor = max(bounds.BaselineFloor, live.Baseline)
	}
	// An assignment that no lever moves keeps it in use.
	into.Pinned = bounds.Floor > 0 || bounds.BaselineFloor > 0 || base.Reservations[place].Failover ||
		slices.ContainsFunc(base.Rules.To(r.name), func(a scenario.Assignment) bool {
			id, isProject := a.Project()
			return !isProject || a.Principal != "" || len(base.JobTypesOf(id)) > 1
		})
	if r.live == nil {
		return findings
	}
	atWindowEnd, _ := r.known.At(l.Location.Window().End - 1)
	into.Live, into.OutOfBounds = &live, r.excludes(*r.live)
	into.Resized = r.known.WasResized(l.Location.Retained().Start)
	into.Raised = live.Max > atWindowEnd.MaxSlots && l.today.Reservations[place].Schedule == nil
	if into.Raised && live.Max > bounds.Ceiling {
		into.Raised, bounds.Floor = false, bounds.Ceiling
	}
	return findings
}
