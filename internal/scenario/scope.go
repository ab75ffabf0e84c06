package scenario

import (
	"cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// ForScope returns a scope's pool as it is today, and with all of the scope's work in its reservation. The scope's work
// grows by a factor. Both leave other work out, and have places for some new reservations.
func (s Scenario) ForScope(scope *usage.Scope, growth float64, newNames []string) (today, planned Scenario) {
	edition, target := scope.Pool.Edition, scope.Target()
	for _, name := range append(newNames, target) {
		s = s.Adding(name, edition)
	}
	s.OnDemandGrowth = growth
	for place, r := range s.Reservations {
		if r.Edition == scope.Edition || r.Name == target {
			s = s.Edited(place, func(r *Reservation) { r.Growth = growth })
		}
	}
	joining := s.Work.Where(func(w *Workload) bool {
		stream := scope.Location.Request.StreamOf(w.Reservation, w.Project)
		return scope.Edition == "" && scope.Streams.Has(stream) && (scope.OnDemand || stream.Chosen || s.IsGone(target))
	})
	if scope.OnDemand {
		s = s.apart(s.Index(target)).Assigning(joining, OnDemand)
	}
	planned = s.Assigning(joining, s.Index(target))
	planned = planned.Without(func(_, place int) bool { return planned.EditionOf(place) != edition })
	return s.Without(func(workload, place int) bool {
		return planned.Places[workload] == LeftOut || place >= 0 && s.EditionOf(place) != edition
	}), planned
}

// WithStandIn gives a deleted reservation its last settings, and a new one enough for a scope's peak.
func (s Scenario) WithStandIn(scope *usage.Scope, place int) Scenario {
	if !s.Reservations[place].Absent {
		return s
	}
	known := s.location.Reservation(s.Name(place))
	if known == nil {
		return s.WithSize(place, Size{Max: scope.PeakSize()})
	}
	return s.Edited(place, func(r *Reservation) { r.Settings, r.Absent = known.AtEnd(), false })
}

// StreamsFor returns the streams that a replay of a scope's pool needs, with any whose work may run in it today.
func (s Scenario) StreamsFor(scope *usage.Scope) usage.Streams {
	if scope.OnDemand {
		return scope.Streams
	}
	inPool := func(name string) bool {
		r := s.location.Reservation(name)
		return r != nil && r.Pool == scope.Pool
	}
	return s.Related(s.location.Streams.Where(func(stream usage.Stream) bool {
		for id := range stream.Projects {
			w := &Workload{Reservation: stream.Reservation, Project: id, JobType: history.QueryJobs}
			if assignment, assigned := s.Rules.assignmentOf(w); assigned && inPool(assignment.Reservation) {
				return true
			}
		}
		return scope.Streams.Has(stream.Stream) || inPool(stream.Reservation) || s.IsGone(stream.Reservation)
	}))
}

// Related returns some streams together with those that may hold other steps of their projects' pipelines.
func (s Scenario) Related(streams usage.Streams) usage.Streams {
	projects := streams.Projects()
	return s.location.Streams.Where(func(stream usage.Stream) bool {
		for id := range stream.Projects {
			if _, shared := projects[id]; shared {
				return true
			}
		}
		return streams.Has(stream.Stream)
	})
}

// FirstSeen returns when a scope is first known to have existed in its window.
func FirstSeen(s *usage.Scope) int64 {
	period, r := s.Location.Window().Period, &history.Reservation{}
	switch {
	case len(s.Streams) == 0 || s.Edition != "" || s.WholeLocation():
		return period.Start
	case !s.OnDemand && len(s.Projects) == 0:
		r = cmp.Or(s.Location.Inventory.Reservation(s.Reservation), r)
	case !s.Location.Source.FollowsClock:
		return period.Start
	}
	if IsTemporary(s.Location.Inventory, r, period) {
		return period.Start
	}
	return usage.FirstSeen(r, s.Load(), period)
}

// WhileAlive returns the part of a period in which a scope's reservations existed, if there is any.
func WhileAlive(s usage.Selector, inventory *history.Inventory, period history.Period) history.Period {
	if s.OnDemand || len(s.Projects) > 0 {
		return period
	}
	alive := history.Period{Start: period.End, End: period.Start}
	for i := range inventory.Reservations {
		r := &inventory.Reservations[i]
		life := usage.Lifetime(r, period)
		if IsTemporary(inventory, r, period) {
			life = period // The time between its lives is part of its pattern.
		}
		if life.Seconds() > 0 && (r.Name == s.Reservation || usage.EditionOf(r.Edition) == s.Edition) {
			alive = history.Period{Start: min(alive.Start, life.Start), End: max(alive.End, life.End)}
		}
	}
	if alive.Seconds() == 0 {
		return period
	}
	return alive
}
