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
	if l.problem.Simulator.Tariff.Prices.Standard.PayAsYouGo == 0 {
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
		r, limits := l.best.Scenario.Reservations[i], l.problem.Reservations[i]
		standard := l.best.Scenario.Edited(i, func(r *scenario.Reservation) {
			r.Edition, r.Baseline = history.Standard, 0
			r.Settings = capacity.InEdition(r.Edition, r.Settings)
		})
		// The new reservation has another name, so jobs that name this one would fail.
		namesIt := func(workload int) bool { return !standard.FollowsItsProject(workload) }
		isBound := limits.Pinned || slices.ContainsFunc(standard.WorkloadsIn(i), namesIt) ||
			limits.Bounds.Floor > scenario.MostSlots(history.Standard)
		if l.err != nil || r.Edition == history.Standard || isBound ||
			standard.CheckStandard(scenario.Origin{}, i) != nil || l.failsJobs(standard) {
			continue
		}
		s := l.searchIn(ctx, standard)
		s.err = s.run(ctx, l.best.Scenario.Sizes())
		l.keep(l.resultOf(s, l.worthwhileGain()))
	}
}

// mostSavedInStandard is about the most that a reservation can save there: the lower price, and its whole baseline.
func (l *leverSearch) mostSavedInStandard(reservation int) float64 {
	slots := l.best.Outcome.Reservations[reservation].Served.Above(0)
	baseline := float64(l.best.Scenario.Reservations[reservation].Baseline)
	saved := min(l.slotCost(slots+baseline), l.best.Bill.PayAsYouGo()) // Commitments are paid for anyway.
	return saved - pricing.Monthly(slots, l.problem.Simulator.Tariff.Prices.Standard.PayAsYouGo)
}
