package sizing

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// fewProjects is how many moves are tried one by one. More are tried together, and then in halves.
const fewProjects = 6

// movable is a project that a lever may assign elsewhere. An assignment moves all of its workloads.
type movable struct {
	workloads    []int
	place        int // where most of its work runs
	averageSlots float64
	onDemandCost float64
	needsSlots   bool
	gain         float64 // what a move would save if its slots cost just their price
}

// movables returns the projects that run only in free reservations and on demand, in the order of their ids.
func (l *leverSearch) movables() (projects []*movable) {
	byID, fixed := map[string]*movable{}, map[string]bool{}
	largest := map[string]float64{}
	for index, w := range l.problem.Location.Workloads {
		place := l.best.Setup.Places[index]
		if place == scenario.LeftOut {
			fixed[w.Project] = true
			continue
		}
		if w.Pinned || place != scenario.OnDemand && !l.problem.Reservations[place].Free {
			fixed[w.Project] = true
		}
		m := cmp.Or(byID[w.Project], &movable{})
		if w.AverageSlots >= largest[w.Project] {
			m.place, largest[w.Project] = place, w.AverageSlots
		}
		m.workloads, m.needsSlots = append(m.workloads, index), m.needsSlots || w.NeedsSlots
		m.averageSlots, m.onDemandCost = m.averageSlots+w.AverageSlots, m.onDemandCost+w.OnDemandCost
		byID[w.Project] = m
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if !fixed[id] {
			projects = append(projects, byID[id])
		}
	}
	return projects
}

// slotCost returns the monthly pay-as-you-go price of some average slots.
func (l *leverSearch) slotCost(slots float64) float64 {
	return pricing.Monthly(slots, l.problem.Location.Prices.Rates(l.problem.Edition).PayAsYouGo)
}

// moved returns the best setup with some projects in a place. A reservation
// that this leaves without work gives up its slots, and its baseline follows the work.
func (l *leverSearch) moved(projects []*movable, to int) scenario.Scenario {
	setup := l.best.Setup
	for _, m := range projects {
		setup = setup.Assigning(m.workloads, to)
	}
	for _, i := range l.inUse() {
		if len(setup.WorkloadsIn(i)) > 0 || l.problem.Reservations[i].Pinned {
			continue
		}
		if to != scenario.OnDemand {
			from, into := setup.Reservations[i], setup.Reservations[to]
			// With the 60-second minimum a higher maximum costs more, so the least that may do is tried first.
			slots := max(into.MaxSlots, from.MaxSlots, into.Baseline+from.Baseline)
			if into.Fluid {
				slots = into.MaxSlots + from.MaxSlots
			}
			setup = setup.WithSize(to, scenario.Size{Baseline: into.Baseline + from.Baseline, Max: slots})
		}
		setup = setup.WithSize(i, scenario.Size{})
	}
	return setup
}

// moveEach moves the projects whose move pays, each to the cheapest of some places.
func (l *leverSearch) moveEach(ctx context.Context, projects []*movable, places []int) {
	slices.SortStableFunc(projects, func(a, b *movable) int { return cmp.Compare(b.gain, a.gain) })
	if len(projects) > fewProjects {
		if !l.moveTogether(ctx, projects, places) {
			l.moveEach(ctx, projects[:len(projects)/2], places)
			l.moveEach(ctx, projects[len(projects)/2:], places)
		}
		return
	}
	left := slices.DeleteFunc(slices.Clone(projects), func(m *movable) bool {
		return l.moveTogether(ctx, []*movable{m}, places)
	})
	// Several that each save too little may be worth moving together.
	if len(left) > 1 {
		l.moveTogether(ctx, left, places)
	}
}

// moveTogether moves some projects to the cheapest of some places, and reports whether that paid.
func (l *leverSearch) moveTogether(ctx context.Context, projects []*movable, places []int) bool {
	var cheapest *Trial
	for _, to := range places {
		if !l.canGoOn() {
			break
		}
		if slices.ContainsFunc(projects, func(m *movable) bool { return l.bypasses(m, to) }) {
			continue
		}
		setup := l.moved(projects, to)
		if to != scenario.OnDemand && setup.Reservations[to].Edition == history.Standard && l.trainsModels(setup, to) {
			continue
		}
		t := l.attempt(ctx, setup, l.worthwhileGain())
		if t != nil && (cheapest == nil || t.Bill.Total() < cheapest.Bill.Total()) {
			cheapest = t
		}
	}
	return l.keep(cheapest)
}

// bypasses reports whether a project is assigned to a place already, and runs some jobs elsewhere all the same.
func (l *leverSearch) bypasses(m *movable, place int) bool {
	return slices.ContainsFunc(m.workloads, func(workload int) bool {
		bypassed := l.problem.Location.Workloads[workload].Bypasses
		return bypassed != nil && *bypassed == place
	})
}

// moveToOnDemand tries the projects that read few bytes for their slot time. Then it tries those that may still
// pay because of the slots that they cause to be held: each reservation's together, and the costliest one by one.
func (l *leverSearch) moveToOnDemand(ctx context.Context) {
	if l.problem.Location.Prices.PerTiB == 0 {
		return
	}
	onDemand := []int{scenario.OnDemand}
	reserved := func(wanted func(*movable) bool) []*movable {
		return slices.DeleteFunc(l.movables(), func(m *movable) bool {
			if m.place == scenario.OnDemand || m.needsSlots {
				return true
			}
			m.gain = min(l.slotCost(m.averageSlots), l.best.Bill.PayAsYouGo()) - m.onDemandCost
			return !wanted(m)
		})
	}
	l.moveEach(ctx, reserved(func(m *movable) bool { return m.gain > 0 }), onDemand)

	for _, i := range l.inUse() {
		projects, cost := reserved(func(m *movable) bool { return m.place == i }), 0.0
		for _, m := range projects {
			cost += m.onDemandCost
		}
		if len(projects) > 1 && cost < l.avoidable(i)-l.worthwhileGain() {
			l.moveTogether(ctx, projects, onDemand)
		}
	}
	wasteful := reserved(func(m *movable) bool {
		tried := m.gain > 0
		m.gain = min(l.avoidable(m.place), l.slotCost(m.averageSlots+l.mostHeld(m))) - m.onDemandCost
		return !tried && m.gain > l.worthwhileGain()
	})
	slices.SortStableFunc(wasteful, func(a, b *movable) int { return cmp.Compare(b.gain, a.gain) })
	for _, m := range wasteful[:min(len(wasteful), fewProjects)] {
		l.moveTogether(ctx, []*movable{m}, onDemand)
	}
}

// avoidable returns the most that a reservation's work leaving could take off the bill.
// Its baseline may be committed, but can then take the place of a neighbor's autoscaling.
func (l *leverSearch) avoidable(reservation int) float64 {
	baseline := l.slotCost(float64(l.best.Setup.Reservations[reservation].Baseline))
	return min(l.best.Bill.PayAsYouGo(), l.best.Bills[reservation].Autoscale+baseline)
}

// mostHeld returns the most unused slots, on average, that a project can cause to be billed.
func (l *leverSearch) mostHeld(m *movable) float64 {
	r := l.best.Setup.Reservations[m.place]
	if !r.Fluid {
		return float64(r.MaxSlots)
	}
	var jobSeconds float64
	for _, workload := range m.workloads {
		if w := WorkloadOf(l.best.Outcome, m.place, workload); w != nil {
			jobSeconds += w.Seconds + float64(w.Jobs)
		}
	}
	return capacity.Step * jobSeconds / float64(len(l.problem.Location.Hours)*history.Hour)
}

// fewReservations is how many places are tried for work that comes off on-demand.
const fewReservations = 3

// moveFromOnDemand tries the projects that read many bytes for their slot
// time and then, if committed slots are going spare, the costliest of the others.
func (l *leverSearch) moveFromOnDemand(ctx context.Context) {
	places := l.inUse()
	slices.SortStableFunc(places, func(a, b int) int {
		first, second := l.best.Setup.Reservations[a], l.best.Setup.Reservations[b]
		return cmp.Or(cmp.Compare(second.Baseline, first.Baseline), cmp.Compare(second.MaxSlots, first.MaxSlots))
	})
	places = places[:min(len(places), fewReservations)]
	var likely, others []*movable
	for _, m := range l.movables() {
		m.gain = m.onDemandCost - l.slotCost(m.averageSlots)
		switch {
		case m.place != scenario.OnDemand:
		case m.gain > 0:
			likely = append(likely, m)
		case m.onDemandCost > l.worthwhileGain() && l.best.Setup.Pool(l.problem.Edition).Committed > 0:
			m.gain, others = m.onDemandCost, append(others, m)
		}
	}
	l.moveEach(ctx, likely, places)
	l.moveEach(ctx, others, places)
}
