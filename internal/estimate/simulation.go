package estimate

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// simulation is some jobs, ready to be tried in any scenario of the location. It does not change once it is made.
type simulation struct {
	sizing.Simulator
	location *usage.Location
	replayer *replay.Replayer
	today    scenario.Scenario
}

// simulate loads the jobs of some streams. If it may route, it tells apart the queries that are likeliest to gain.
func (e *Estimator) simulate(
	ctx context.Context, l *loaded, streams usage.Streams, change *scenario.Change, mayRoute bool,
) (*simulation, error) {
	j, err := e.loadJobs(ctx, l.Location, streams)
	if err != nil {
		return nil, err
	}
	by := scenario.DivisionFor(l.Location.Inventory, change)
	if mayRoute {
		by.Routes = scenario.RouteCandidates(j.set, j.request, j.sampling, scenario.RoutePrices{
			SlotMs: l.tariff.Prices.Rates(l.Pool.Edition).PayAsYouGo / history.Hour / 1000,
			Byte:   l.tariff.Prices.PerTiB / (1 << 40),
		})
	}
	replayer, work, err := e.replayer(ctx, l, j, by)
	if err != nil {
		return nil, err
	}
	sim := &simulation{location: l.Location, replayer: replayer, today: l.today.Running(work)}
	sim.Simulator = sizing.Simulator{Evaluator: replayer, Tariff: l.tariff, Editions: history.Editions}
	onDemand := l.Location.Streams.In(history.OnDemand).Work()
	for i, seconds := range replayer.KnownSeconds(sim.today.Places) {
		w := &work.Workloads[i]
		whole := w.ProjectTotals
		if w.Reservation == history.OnDemand {
			whole = onDemand
		}
		_, priced := l.tariff.OnDemand(whole)
		sim.Workloads = append(sim.Workloads, sizing.Workload{
			AverageSlots: float64(w.SlotMs) / 1000 / float64(seconds), Priced: priced,
			OnDemandCost: l.tariff.OnDemandShare(w.ProjectTotals, whole) * float64(l.tariff.Window.Seconds()) / float64(seconds),
		})
	}
	return sim, nil
}

// only returns the simulation that bills one edition, and on-demand work.
func (sim simulation) only(edition history.Edition) *simulation {
	sim.Tariff, sim.Editions = sim.Tariff.Only(edition, sim.location), []history.Edition{edition}
	return &sim
}

func growthFactor(percent float64) float64 { return 1 + percent/100 }

// priced reports whether every price that a scenario's bill depends on is known.
func (sim *simulation) priced(sc scenario.Scenario) bool {
	unpricedWork := func(i int) bool {
		return !sim.Workloads[i].Priced && sc.Work.Workloads[i].JobType == history.QueryJobs
	}
	return !slices.ContainsFunc(sc.WorkloadsIn(scenario.OnDemand), unpricedWork) &&
		!slices.ContainsFunc(sc.Reservations, func(r scenario.Reservation) bool {
			return slices.Contains(sim.Editions, r.Edition) && sim.Tariff.Prices.Rates(r.Edition).PayAsYouGo == 0
		})
}

// selfCheck weighs the errors of the places in which some streams ran by their job time and their bills.
func (sim *simulation) selfCheck(streams usage.Streams) (check result.SelfCheck) {
	var jobTime, jobTimeError, charged, chargedError float64
	for _, name := range streams.Reservations() {
		own := sim.replayer.SelfCheck(name)
		jobTime += own.ObservedSeconds
		jobTimeError += own.ObservedSeconds * own.DurationErrorPercent / 100
		if r := sim.location.Reservation(name); r != nil && own.AutoscaleErrorPercent != nil {
			bill, _ := r.Account().Charged()
			charged, chargedError = charged+bill, chargedError+bill**own.AutoscaleErrorPercent/100
		}
	}
	check.DurationErrorPercent = result.Round(usage.Percent(jobTimeError, jobTime))
	if charged > 0 {
		check.AutoscaleErrorPercent = new(result.Round(usage.Percent(chargedError, charged)))
	}
	return check
}
