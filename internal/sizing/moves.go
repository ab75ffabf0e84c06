package sizing

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// fewProjects is how many moves are tried one by one. More are tried together, and then in halves.
const fewProjects = 6

// movable is a project that a lever may assign elsewhere.
type movable struct {
	id           string
	workloads    []int // those that follow its assignment
	place        int   // where most of them run
	averageSlots float64
	onDemandCost float64
	needsSlots   bool
	gain         float64 // what a move would save if its slots cost just their price
}

// isFree reports whether a lever may take a workload from where it is.
func (l *leverSearch) isFree(workload int) bool {
	place := l.best.Scenario.Places[workload]
	if place == scenario.OnDemand {
		return l.mayMove(workload) && l.problem.Simulator.Workloads[workload].Priced
	}
	return place != scenario.LeftOut && l.mayMove(workload) && l.problem.Reservations[place].Free
}

// needsSlots reports whether it is unknown what a workload would cost on demand.
// Training costs more than its bytes say.
func (l *leverSearch) needsSlots(workload int) bool {
	w := &l.problem.Base.Work.Workloads[workload]
	return !l.problem.Simulator.Workloads[workload].Priced || w.Needs.TrainsModels
}

// movables returns the projects that run only queries, in free reservations and on demand, in the order of their ids.
func (l *leverSearch) movables() (projects []*movable) {
	sc := l.best.Scenario
	named := sc.Work.Where(func(w *scenario.Workload) bool { return w.Project != history.UnknownProject })
	for _, id := range sc.Work.Projects(named) {
		m, free, slots := &movable{id: id}, len(sc.JobTypesOf(id)) == 1, map[int]float64{}
		for _, index := range sc.Work.OfProject(id) {
			if !sc.FollowsItsProject(index) {
				continue
			}
			w, place := l.problem.Simulator.Workloads[index], sc.Places[index]
			m.workloads = append(m.workloads, index)
			free, m.needsSlots = free && l.isFree(index), m.needsSlots || l.needsSlots(index)
			m.averageSlots, m.onDemandCost = m.averageSlots+w.AverageSlots, m.onDemandCost+w.OnDemandCost
			slots[place] += w.AverageSlots
			if slots[place] >= slots[m.place] {
				m.place = place
			}
		}
		m.needsSlots = m.needsSlots || m.onDemandCost == 0 // An export without job types shows loads as such queries.
		if free && len(m.workloads) > 0 {
			projects = append(projects, m)
		}
	}
	return projects
}

// slotCost returns the monthly pay-as-you-go price of some average slots.
func (l *leverSearch) slotCost(slots float64) float64 {
	return pricing.Monthly(slots, l.problem.Simulator.Tariff.Prices.Rates(l.problem.Edition).PayAsYouGo)
}

// moved returns the best scenario with some projects in a place. A reservation
// that this leaves without work gives up its slots, and its baseline follows the work.
func (l *leverSearch) moved(projects []*movable, to int) scenario.Scenario {
	var ids []string
	for _, m := range projects {
		ids = append(ids, m.id)
	}
	sc := l.best.Scenario.Moving(ids, to)
	for _, i := range l.inUse() {
		if len(sc.WorkloadsIn(i)) > 0 || l.problem.Reservations[i].Pinned {
			continue
		}
		if to != scenario.OnDemand {
			from, into := sc.Reservations[i], sc.Reservations[to]
			// With the 60-second minimum a higher maximum costs more, so the least that may do is tried first.
			slots := max(into.MaxSlots, from.MaxSlots, into.Baseline+from.Baseline)
			if into.Fluid {
				slots = into.MaxSlots + from.MaxSlots
			}
			sc = sc.WithSize(to, scenario.Size{Baseline: into.Baseline + from.Baseline, Max: slots})
		}
		// A reservation can be deleted only once the projects that ran nothing have left it too.
		sc = sc.Moving(sc.Rules.ProjectsIn(sc.Name(i)), to).WithSize(i, scenario.Size{})
	}
	return sc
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
		t := l.attempt(ctx, l.moved(projects, to), l.worthwhileGain())
		if t != nil && (cheapest == nil || t.Bill.Total() < cheapest.Bill.Total()) {
			cheapest = t
		}
	}
	return l.keep(cheapest)
}

// moveToOnDemand tries the projects that read few bytes for their slot time. Then it tries those that may still
// pay because of the slots that they cause to be held: each reservation's together, and the costliest one by one.
func (l *leverSearch) moveToOnDemand(ctx context.Context) {
	if l.problem.Simulator.Tariff.Prices.PerTiB == 0 {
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

	left := reserved(func(*movable) bool { return true })
	for _, i := range l.inUse() {
		projects, cost := slices.DeleteFunc(slices.Clone(left), func(m *movable) bool { return m.place != i }), 0.0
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
	baseline := l.slotCost(float64(l.best.Scenario.Reservations[reservation].Baseline))
	return min(l.best.Bill.PayAsYouGo(), l.best.BillOf(reservation).Autoscale+baseline)
}

// mostHeld returns the most unused slots, on average, that a project can cause to be billed.
func (l *leverSearch) mostHeld(m *movable) float64 {
	r := l.best.Scenario.Reservations[m.place]
	if !r.Fluid {
		return float64(r.MaxSlots)
	}
	project := l.best.Outcome.Of(m.place).Projects[m.id]
	return capacity.Step * (project.Seconds + float64(project.Jobs)) / float64(l.problem.Simulator.Tariff.Window.Seconds())
}

// fewReservations is how many places are tried for work that comes off on-demand.
const fewReservations = 3

// moveFromOnDemand tries the projects that read many bytes for their slot
// time and then, if committed slots are going spare, the costliest of the others.
func (l *leverSearch) moveFromOnDemand(ctx context.Context) {
	places := l.roomiest()
	var likely, others []*movable
	for _, m := range l.movables() {
		m.gain = m.onDemandCost - l.slotCost(m.averageSlots)
		switch {
		case m.place != scenario.OnDemand:
		case m.gain > 0:
			likely = append(likely, m)
		case m.onDemandCost > l.worthwhileGain() && l.best.Scenario.Pool(l.problem.Edition).Committed > 0:
			m.gain, others = m.onDemandCost, append(others, m)
		}
	}
	l.moveEach(ctx, likely, places)
	l.moveEach(ctx, others, places)
}

// roomiest returns the few reservations that are likeliest to have room for more work.
func (l *leverSearch) roomiest() []int {
	sc := l.best.Scenario
	places := slices.DeleteFunc(l.inUse(), func(i int) bool { return sc.Rules.TakesContinuous(sc.Name(i)) })
	slices.SortStableFunc(places, func(a, b int) int {
		first, second := sc.Reservations[a], sc.Reservations[b]
		return cmp.Or(cmp.Compare(second.Baseline, first.Baseline), cmp.Compare(second.MaxSlots, first.MaxSlots))
	})
	return places[:min(len(places), fewReservations)]
}
