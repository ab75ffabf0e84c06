package estimate

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// simulation is some jobs, ready to be tried under any setup. It does not change once it is made.
type simulation struct {
	data     *dataset
	jobs     *jobHistory
	replayer *replay.Replayer
	location *sizing.Location
	base     scenario.Scenario
}

func (e *Estimator) simulate(ctx context.Context, l layout) (*simulation, error) {
	jobs, err := e.jobHistory(ctx, l.data, l.streams)
	if err != nil {
		return nil, err
	}
	replayer, err := e.replayer(ctx, l.data, jobs)
	if err != nil {
		return nil, err
	}
	var editions []history.Edition
	for _, r := range l.setup.Reservations {
		editions = append(editions, r.Edition)
	}
	sim := &simulation{data: l.data, jobs: jobs, replayer: replayer, base: l.setup}
	sim.location = &sizing.Location{
		Evaluator: replayer, Prices: l.data.prices, Hours: l.data.hours(), Elsewhere: l.data.elsewhere(editions),
	}
	if l.onDemand {
		sim.location.Elsewhere = sizing.Elsewhere{} // The setup is the whole location.
	}
	onDemandWork := l.data.work(l.data.ranIn(history.OnDemand))
	for index := range replayer.Workloads {
		sim.base.Places = append(sim.base.Places, placeIn(l.setup, l.place(jobs, sim.workload(index)), l.onDemand))
	}
	for index, seconds := range replayer.KnownSeconds(sim.base.Places) {
		priced := l.data.priceWorkload(sim.workload(index), seconds, onDemandWork)
		sim.location.Workloads = append(sim.location.Workloads, priced)
	}
	sim.location.Schedules, err = sim.schedules(ctx, l.scope)
	return sim, err
}

// priceWorkload takes the seconds over which the workload's load is averaged.
func (d *dataset) priceWorkload(w workload, seconds int64, onDemandWork history.ProjectTotals) sizing.Workload {
	work := d.totalsOf(w)
	cost, known := d.onDemandCost(work)
	if w.reservation == history.OnDemand {
		cost = d.onDemandShare(work, onDemandWork)
	}
	return sizing.Workload{
		Project: w.project, AverageSlots: float64(work.SlotMs) / 1000 / float64(seconds),
		OnDemandCost: cost * float64(d.window().Seconds()) / float64(seconds), TrainsModels: work.ModelBytes > 0,
		// Work that reads no bytes is loads and background jobs, which are not queries and have no on-demand price.
		NeedsSlots: !known || work.ModelBytes > 0 || work.OnDemandBytes == 0,
	}
}

// placeIn returns where a name lies in a setup.
func placeIn(setup scenario.Scenario, name string, onDemand bool) int {
	if name == history.OnDemand && onDemand {
		return scenario.OnDemand
	}
	if i := indexOf(setup, name); i >= 0 {
		return i
	}
	return scenario.LeftOut
}

// indexOf returns the index of a reservation in a setup, or -1.
func indexOf(setup scenario.Scenario, name string) int {
	return slices.IndexFunc(setup.Reservations, func(r scenario.Reservation) bool { return r.Name == name })
}

func (sim *simulation) workload(index int) workload {
	return workload{sim.replayer.Workloads[index].Reservation, sim.replayer.Workloads[index].Project}
}

func (sim *simulation) workloadsIn(setup scenario.Scenario, place int) (workloads []workload) {
	for _, index := range setup.WorkloadsIn(place) {
		workloads = append(workloads, sim.workload(index))
	}
	return workloads
}

// priced reports whether every price that a setup's bill depends on is known.
func (sim *simulation) priced(setup scenario.Scenario) bool {
	var onDemand history.ProjectTotals
	for _, w := range sim.workloadsIn(setup, scenario.OnDemand) {
		onDemand = onDemand.Plus(sim.data.totalsOf(w))
		if _, known := sim.data.onDemandCost(sim.data.totalsOf(w)); !known && w.reservation != history.OnDemand {
			return false
		}
	}
	if _, known := sim.data.onDemandCost(onDemand); !known && onDemand.Jobs > 0 {
		return false
	}
	return !slices.ContainsFunc(setup.Reservations, func(r scenario.Reservation) bool {
		return sim.data.prices.Rates(r.Edition).PayAsYouGo == 0
	})
}
