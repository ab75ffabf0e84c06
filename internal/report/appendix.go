package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// appendix has a recommendation's evidence, and the alternatives to its plan.
func (a advice) appendix() []section {
	if a.MonthlyCost == nil {
		return nil
	}
	var maximum *int64 // Nobody can act on the summed maximums of an edition.
	if !a.isPool() && a.Status != result.StayOnDemand {
		maximum = &a.MaxSlots
	}
	opening := section{media: inReports, Title: "Appendix: evidence and alternatives", Notes: []string{joined(" ",
		"Nothing from here on is part of the plan.",
		when(len(a.plan.of(stepped)) > 0, "Its figures are for the recommended sizes without the other steps."),
		when(!a.Scope.OnDemand, described(a.OnDemandMonthlyCost, cost,
			"Billed by the bytes that they read, the jobs of this scope would cost %s a month.")))}}
	hours := newTimeline(a.AllHours)
	return folded(opening, hours.slotsSection(a.Scope, maximum), hours.percentSection(a.Scope), hours.weekSection(),
		a.slotUseSection(), a.sizeChart(), a.renewalsSection(), a.purchasesSection(),
		a.optionsSection(), commitmentCurve(a.Recommendation, a.otherCosts()))
}

// sizeChart compares the sizes that were tried for a single reservation.
func (a advice) sizeChart() section {
	live, exists := a.Current[a.Scope.Reservation]
	var points []sizePoint
	for _, p := range a.SizeCurve {
		p.MonthlyCost += a.otherCosts()
		points = append(points, sizePoint{p, exists && p.MaxSlots == live.MaxSlots, p.MaxSlots == a.MaxSlots})
	}
	return tradeOffSection(points, "Recommended", a.Currency)
}

// slotUseSection sets the slots that are billed beside those that jobs use.
func (a advice) slotUseSection() section {
	if len(a.SlotUse) == 0 {
		return section{}
	}
	atBest := map[string]*float64{}
	if len(a.plan.of(stepped)) > 0 && a.Best != nil {
		for _, use := range a.Best.SlotUse {
			atBest[use.Name] = &use.BilledAfter
		}
	}
	uses := slices.Clone(a.SlotUse)
	slices.SortStableFunc(uses, func(x, y result.SlotUse) int {
		return cmp.Compare(y.BilledBefore-y.UsedSlots, x.BilledBefore-x.UsedSlots)
	})
	s := section{media: inReports, Title: "Billed against used, in average slots"}
	s.Table = newTable(1, "Reservation", "Used", "Billed today", "As recommended", "After every step")
	for _, use := range first(chartedRows, uses) {
		best := atBest[use.Name]
		r := s.Table.add(reservationName(use.Name), amount(use.UsedSlots), amount(use.BilledBefore),
			when(a.Changed, amount(use.BilledAfter)), optional(best, amount))
		r.Bars = []bar{
			newBar(barStyle{"Used", "used"}, 0, use.UsedSlots),
			newBar(barStyle{"Billed today", "today"}, 0, use.BilledBefore),
		}
		if a.Changed {
			r.Bars = append(r.Bars, newBar(barStyle{"As recommended", "recommended"}, 0, use.BilledAfter))
		}
		if best != nil {
			r.Bars = append(r.Bars, newBar(barStyle{"After every step", "best"}, 0, *best))
		}
	}
	s.Notes = []string{joined(" ",
		when(len(uses) > chartedRows, fmt.Sprintf("These are the %d of %d that leave most unused.", chartedRows, len(uses))),
		"A baseline is billed whether or not jobs use it, and autoscaled slots for as long as they are held.",
		"Used is today's figure. A reservation that borrows idle slots can be billed for less.")}
	return s
}
