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

// changeToStandard tries each reservation in the Standard edition, and places the baselines that this frees anew.
func (l *leverSearch) changeToStandard(ctx context.Context) {
	if l.problem.Location.Prices.Standard.PayAsYouGo == 0 {
		return
	}
	reservations := l.inUse()
	slices.SortStableFunc(reservations, func(a, b int) int {
		return cmp.Compare(l.mostSavedInStandard(b), l.mostSavedInStandard(a))
	})
	for k, i := range reservations {
		if k >= fewReservations && !l.canGoOn() || l.mostSavedInStandard(i) <= l.worthwhileGain() {
			continue
		}
		r, bounds := l.best.Setup.Reservations[i], l.problem.Reservations[i].Bounds
		needsEdition := r.Mode != history.NoScalingMode || r.Group != "" || r.Concurrency > 0 ||
			bounds.BaselineFloor > 0 || bounds.Floor > capacity.StandardMaxSlots || l.problem.Reservations[i].Pinned
		if l.err != nil || r.Edition == history.Standard || needsEdition || l.standardIsFull() ||
			l.trainsModels(l.best.Setup, i) {
			continue
		}
		s := l.searchIn(ctx, l.best.Setup.Edited(i, func(r *scenario.Reservation) {
			r.Edition = history.Standard
			r.Settings = capacity.InEdition(r.Edition, r.Settings)
		}))
		s.err = s.run(ctx, l.best.Setup.Sizes())
		l.keep(l.resultOf(s, l.worthwhileGain()))
	}
}

// mostSavedInStandard is about the most that a reservation can save there: the lower price, and its whole baseline.
func (l *leverSearch) mostSavedInStandard(reservation int) float64 {
	slots := l.best.Outcome.Reservations[reservation].Served.Above(0)
	baseline := float64(l.best.Setup.Reservations[reservation].Baseline)
	return l.slotCost(slots+baseline) - pricing.Monthly(slots, l.problem.Location.Prices.Standard.PayAsYouGo)
}

func (l *leverSearch) trainsModels(setup scenario.Scenario, reservation int) bool {
	return slices.ContainsFunc(setup.WorkloadsIn(reservation), func(workload int) bool {
		return l.problem.Location.Workloads[workload].TrainsModels
	})
}

func (l *leverSearch) standardIsFull() bool {
	count := 0
	for _, r := range l.best.Setup.Reservations {
		if r.Edition == history.Standard {
			count++
		}
	}
	return count >= StandardReservations
}

// StandardReservations is how many reservations of that edition one project may have in a location.
const StandardReservations = 10
