package estimate

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// layout is what a simulation starts from.
type layout struct {
	data    *dataset
	scope   Scope
	streams []history.Stream  // whose jobs are loaded
	setup   scenario.Scenario // without assignments
	// A workload is left out if its place is not in the setup, or if it is on demand and onDemand is false.
	place    placement
	onDemand bool
}

// placement returns the name of a workload's reservation, or history.OnDemand.
type placement func(jobs *jobHistory, w workload) string

// simulated returns a reservation with some settings, or with those that stand for its schedule.
func (r *reservation) simulated(settings history.Settings, scope Scope) scenario.Reservation {
	if scheduled, isScheduled := r.timer(scope); isScheduled {
		settings = scheduled
	}
	return scenario.Reservation{
		Name: r.Name, Edition: r.Edition, Settings: settings, Growth: 1,
		Unseen: r.unseen(scope.AcceptFindings),
	}
}

// newReservation returns one that does not exist yet, with no slots.
func newReservation(name string, edition history.Edition) scenario.Reservation {
	return scenario.Reservation{
		Name: name, Edition: edition, Settings: capacity.InEdition(edition, history.Settings{}), Growth: 1,
	}
}

func growthFactor(percent float64) float64 { return 1 + percent/100 }

// withGrowth returns a setup in which all work is multiplied by a factor.
func withGrowth(setup scenario.Scenario, factor float64) scenario.Scenario {
	setup.Reservations, setup.OnDemandGrowth = slices.Clone(setup.Reservations), factor
	for i := range setup.Reservations {
		setup.Reservations[i].Growth = factor
	}
	return setup
}

// todaySetup returns every reservation of a dataset that exists today, with its live settings, and the commitments.
func (d *dataset) todaySetup(scope Scope) scenario.Scenario {
	setup := scenario.Scenario{OnDemandGrowth: 1}
	for _, p := range d.pools {
		for _, r := range p.neighbors("") {
			setup.Reservations = append(setup.Reservations, r.simulated(*r.Live, scope))
		}
		setup = setup.WithCommitments(p.edition, p.commitments(history.Active)...)
	}
	return setup
}

// targetName returns the name of the reservation that a scope of one would have. On-demand work gets a free one.
func (s *subject) targetName() string {
	name := s.scope.Reservation
	if s.scope.OnDemand {
		for name = "slots"; s.data.inventory.Reservation(name) != nil; {
			name += "-new"
		}
	}
	return name
}

// poolLayout returns the scope's pool with the sizes that it had at the window's end. The
// scope's own reservations have today's other settings, since what is returned must suit those.
func (s *subject) poolLayout(growthPercent float64, newNames []string) layout {
	d, p, target := s.data, s.pool(), s.targetName()
	l := layout{data: d, scope: s.scope, streams: s.streams, setup: scenario.Scenario{OnDemandGrowth: 1}}
	l.place = func(_ *jobHistory, w workload) string {
		if s.scope.Edition == "" && slices.Contains(s.streams, d.streamOf(w)) {
			return target
		}
		return d.placeIfEmptied(w)
	}
	commitments := spareCommitments(d.inventory, s.edition, history.Active)
	if !s.scope.OnDemand {
		commitments = p.commitments(history.Active)
		l.streams = d.streams(func(stream history.Stream) bool {
			r := d.reservation(stream.Reservation)
			return slices.Contains(s.streams, stream) || r != nil && r.pool == p
		})
		for _, r := range where(p.reservations, func(r *reservation) bool { return r.Live != nil || r.Name == target }) {
			l.setup.Reservations = append(l.setup.Reservations, s.simulatedAtEnd(r))
		}
	}
	for _, name := range append(slices.Clone(newNames), target) {
		if name != "" && indexOf(l.setup, name) < 0 {
			r := newReservation(name, s.edition)
			r.Unseen = name != target && p.anyBorrows(name)
			// On-demand work is sized apart from the pool, so it must take no idle slots that others count on.
			r.IgnoreIdle = r.IgnoreIdle || s.scope.OnDemand && len(commitments) == 0
			l.setup.Reservations = append(l.setup.Reservations, r)
		}
	}
	for i := range l.setup.Reservations {
		if r := &l.setup.Reservations[i]; s.scope.Edition != "" || r.Name == target {
			r.Growth = growthFactor(growthPercent)
		}
	}
	l.setup = l.setup.WithCommitments(s.edition, commitments...)
	return l
}

func (s *subject) simulatedAtEnd(r *reservation) scenario.Reservation {
	settings := r.atEnd()
	if slices.Contains(s.reservations, r) && r.Live != nil {
		size := scenario.SizeOf(settings)
		settings = *r.Live
		settings.Baseline, settings.MaxSlots = size.Baseline, size.Max
	}
	simulated := r.simulated(settings, s.scope)
	if r.Name == s.scope.Reservation {
		simulated.Unseen = false
	}
	return simulated
}

// withSettings returns a setup in which one reservation has other settings.
func withSettings(setup scenario.Scenario, reservation int, settings history.Settings) scenario.Scenario {
	return setup.Edited(reservation, func(r *scenario.Reservation) { r.Settings = settings })
}
