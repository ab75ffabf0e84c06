package estimate

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// modelProposal replays the whole location as it is today, and as a proposal would leave it.
func (e *Estimator) modelProposal(ctx context.Context, s *subject, query ModelQuery) (*result.Model, error) {
	d, proposal := s.data, *query.Proposal
	today := withGrowth(d.todaySetup(s.scope), growthFactor(query.GrowthPercent))
	// The settings are checked before any job is read, so that a mistake in them is reported at once.
	proposed, changes, err := d.withProposedCapacity(today, proposal)
	if err != nil {
		return nil, err
	}
	place := func(jobs *jobHistory, w workload) string {
		// Deleting a project's assignment is how most are moved on demand, and leaves nothing else to show it.
		if strings.EqualFold(proposal.Assignments[w.project], result.NoReservation) && d.unassigned(w) {
			return history.OnDemand
		}
		return d.placeToday(jobs, w)
	}
	sim, err := e.simulate(ctx, layout{
		data: d, scope: s.scope, streams: s.streams, setup: today, onDemand: true, place: place,
	})
	if err != nil {
		return nil, err
	}
	proposed.Places = sim.base.Places
	proposed, moves, err := sim.withProposedAssignments(proposed, proposal.Assignments, place)
	if err != nil {
		return nil, err
	}
	model := &result.Model{
		Buckets: []result.Bucket{}, Scenarios: []result.Scenario{},
		SelfCheck: sim.selfCheck(s.origins()), Changes: append(changes, moves...),
	}
	keys := sim.projectKeys(proposed, proposed.AllPlaces(), sortedKeys(proposal.Assignments))
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		model.Before, err = sim.outlook(groupCtx, sim.base, keys)
		return err
	})
	group.Go(func() (err error) {
		model.After, err = sim.outlook(groupCtx, proposed, keys)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var onDemand history.ProjectTotals
	for _, w := range sim.workloadsIn(proposed, scenario.OnDemand) {
		onDemand = onDemand.Plus(d.totalsOf(w))
	}
	model.Common = s.common(query.GrowthPercent, slices.Concat(
		e.historyFindings(s), sim.findings(s.origins()), onDemandFindings(onDemand), sim.movedJobFindings(proposed),
		d.quotaFindings(d.liveSlots(nil)+proposed.Total().Max-today.Total().Max, nil),
	))
	return model, nil
}

// outlook describes the whole location under a setup.
func (sim *simulation) outlook(
	ctx context.Context, setup scenario.Scenario, keys map[string]string,
) (*result.Outlook, error) {
	t, err := sim.location.Try(ctx, setup)
	if err != nil {
		return nil, err
	}
	priced := sim.priced(setup)
	o := &result.Outlook{
		MonthlyCost: moneyIf(priced, t.Bill.Total()), Reservations: map[string]result.ReservationOutlook{},
		ByProject: map[string]result.ProjectOutlook{},
	}
	for _, edition := range history.Editions {
		pool := setup.Pool(edition)
		o.CommittedSlots += pool.Committed
		o.UncommittedBaseline += pool.UncommittedBaseline()
	}
	var total jobTime
	for _, place := range setup.AllPlaces() {
		outcome := t.Outcome.Of(place)
		total = total.plus(&outcome.Performance)
		entry := result.ReservationOutlook{
			TotalJobHours: result.Round(outcome.Seconds / history.Hour),
			P95Seconds:    p95Of(outcome),
		}
		if place != scenario.OnDemand {
			r := &setup.Reservations[place]
			entry.Size, entry.Edition = result.SizeOf(r.Settings), new(string(r.Edition))
			entry.MonthlyCost = moneyIf(sim.data.prices.Rates(r.Edition).PayAsYouGo > 0, t.Cost(place))
		} else if len(setup.WorkloadsIn(place)) > 0 {
			entry.MonthlyCost = moneyIf(priced, t.Bill.OnDemand)
		} else {
			continue
		}
		o.Reservations[placeName(setup, place)] = entry
	}
	o.TotalJobHours, o.TotalJobHoursLow, o.TotalJobHoursHigh = total.hours()
	speeds, places := sim.projectSpeeds(t.Outcome, setup.AllPlaces(), keys), sim.mainPlaces(setup)
	for key, cost := range listedCosts(sim.projectCosts(t), keys) {
		project := result.ProjectOutlook{ProjectSpeed: speeds[key], MonthlyCost: moneyIf(priced, cost)}
		if place, isProject := places[key]; isProject {
			project.Reservation = new(placeName(setup, place))
		}
		o.ByProject[key] = project
	}
	return o, nil
}

// placeName returns a place as a proposal names it.
func placeName(setup scenario.Scenario, place int) string {
	if place == scenario.OnDemand {
		return result.NoReservation
	}
	return setup.Reservations[place].Name
}

// mainPlaces returns, by project, where most of its slot time runs.
func (sim *simulation) mainPlaces(setup scenario.Scenario) map[string]int {
	places, most := map[string]int{}, map[string]int64{}
	for index, w := range sim.replayer.Workloads {
		if place := setup.Places[index]; place != scenario.LeftOut && w.SlotMs >= most[w.Project] {
			places[w.Project], most[w.Project] = place, w.SlotMs
		}
	}
	return places
}
