package sizing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// slotWorths are what a slot that a query no longer uses may take off the bill, as multiples of its price. Under a
// baseline or a commitment it is less than the price, and where bursts cause slots to be held it is more.
var slotWorths = []float64{1, 0.6, 0.3, 1.6, 3, 10}

// routable is a repeated query or label value that a lever may route.
type routable struct {
	route     int
	workloads []int
	slotCost  [2]float64 // a month, at the pace of each half of the window
	bytesCost [2]float64
}

// gain returns what it would save a month on demand, and on slots, each in the half that favors it least.
func (r *routable) gain(slotWorth float64) (onDemand, onSlots float64) {
	first, second := slotWorth*r.slotCost[0]-r.bytesCost[0], slotWorth*r.slotCost[1]-r.bytesCost[1]
	return min(first, second), -max(first, second)
}

// routables returns the work's routes that are not in use, and whose jobs a lever may move.
func (l *leverSearch) routables() (all []*routable) {
	sc, tariff := l.best.Scenario, l.problem.Simulator.Tariff
	for k := range sc.Work.Routes {
		r := &routable{route: k + 1}
		r.workloads = sc.Work.Where(func(w *scenario.Workload) bool { return w.Route == r.route })
		for _, index := range r.workloads {
			for half, totals := range sc.Work.Workloads[index].Halves {
				r.slotCost[half] += 2 * l.slotCost(float64(totals.SlotMs)/1000/float64(tariff.Window.Seconds()))
				r.bytesCost[half] += 2 * tariff.OnDemandShare(totals, totals)
			}
		}
		_, inUse := sc.Rules.Routes[r.route]
		mustStay := func(index int) bool { return !l.isFree(index) || l.needsSlots(index) }
		if !inUse && !slices.ContainsFunc(r.workloads, mustStay) {
			all = append(all, r)
		}
	}
	return all
}

// route sends the queries that read little for their slot time on demand, and then those that read much to slots.
func (l *leverSearch) route(ctx context.Context) {
	if l.problem.Simulator.Tariff.Prices.PerTiB == 0 {
		return
	}
	l.routeTo(ctx, scenario.OnDemand)
	if places := l.roomiest(); len(places) > 0 {
		l.routeTo(ctx, places[0])
	}
}

// routeInstead goes back to before some projects came off on-demand, and takes
// their best queries first. It keeps that only where it beats the simpler move.
func (l *leverSearch) routeInstead(ctx context.Context, unmoved *Trial) {
	moved, gain := l.best, l.worthwhileGain()
	l.best = unmoved
	l.routeTo(ctx, l.roomiest()[0])
	if l.best != unmoved {
		l.moveFromOnDemand(ctx)
	}
	if l.best.Bill.Total() > moved.Bill.Total()-gain {
		l.best = moved
	}
}

// routeTo replays the set of routes that pays at each worth of a slot, and keeps the cheapest.
// It goes from the price in each direction, for as long as the bill falls.
func (l *leverSearch) routeTo(ctx context.Context, place int) {
	start := l.best
	movable := slices.DeleteFunc(l.routables(), func(r *routable) bool {
		moves := func(index int) bool {
			return (start.Scenario.Places[index] == scenario.OnDemand) != (place == scenario.OnDemand)
		}
		return !slices.ContainsFunc(r.workloads, moves) || l.failsJobs(start.Scenario.Routing([]int{r.route}, place))
	})
	tried := map[string]*Trial{}
	for _, side := range [][]float64{slotWorths[:3], slotWorths[3:]} {
		for k, worth := range side {
			routes := paying(movable, worth, place, scenario.MostRoutes-len(start.Scenario.Rules.Routes))
			key := fmt.Sprint(slices.Sorted(slices.Values(routes)))
			if _, known := tried[key]; known || len(routes) == 0 || l.err != nil {
				continue
			}
			gain := l.worthwhileGain()
			if l.best != start {
				gain /= 5 // The trouble of routing is taken already.
			}
			tried[key] = l.attempt(ctx, start.Scenario.Routing(routes, place), gain)
			if !l.keep(tried[key]) && l.best != start && (k > 0 || worth > 1) {
				break
			}
		}
	}
}

// paying returns up to some routes that would have gained in both halves of the window, the largest gain first.
func paying(all []*routable, slotWorth float64, place, most int) (routes []int) {
	gain := func(r *routable) float64 {
		onDemand, onSlots := r.gain(slotWorth)
		if place == scenario.OnDemand {
			return onDemand
		}
		return onSlots
	}
	largestFirst := func(a, b *routable) int { return cmp.Compare(gain(b), gain(a)) }
	for _, r := range slices.SortedStableFunc(slices.Values(all), largestFirst) {
		if len(routes) < most && gain(r) >= 1 {
			routes = append(routes, r.route)
		}
	}
	return routes
}

// RouteSavings shares what a step saves among its routes. Each is charged
// its change in on-demand cost, and the change in the cost of slots goes by slot time.
func (sim *Simulator) RouteSavings(step Step) map[int]float64 {
	before, after := step.Before.Scenario, step.After.Scenario
	savings, slots := map[int]float64{}, map[int]float64{}
	slotSavings, allSlots := step.Savings(), 0.0
	for index, w := range after.Work.Workloads {
		from, to := before.Places[index], after.Places[index]
		if _, routed := after.Rules.Routes[w.Route]; !routed || (from == scenario.OnDemand) == (to == scenario.OnDemand) {
			continue
		}
		cost := sim.Workloads[index].OnDemandCost * after.OnDemandGrowth
		if to == scenario.OnDemand {
			cost = -cost
		}
		savings[w.Route], slotSavings = savings[w.Route]+cost, slotSavings-cost
		slots[w.Route] += sim.Workloads[index].AverageSlots
		allSlots += sim.Workloads[index].AverageSlots
	}
	for route := range savings {
		savings[route] += slotSavings * slots[route] / cmp.Or(allSlots, 1)
	}
	return savings
}
