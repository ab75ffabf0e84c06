package estimate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// performance is the raises that would make jobs faster than both today's and the recommended sizes.
type performance struct {
	byReservation map[int]*sizing.Trial
	maxSlots      *int64 // the scope's, with every raise
	tried         []*sizing.Trial
	findings      []finding.Finding
}

func (found *solution) performance(ctx context.Context) (p performance, err error) {
	from, free := found.advice.Chosen, found.problem.Free()
	if len(found.all) == 1 && !found.subject.isMove() && found.advice.Current.Setup.Total().Max > from.Setup.Total().Max {
		from = found.advice.Current
	}
	p.byReservation, p.tried, err = found.sim.location.Raises(ctx, from, free)
	if err != nil {
		return p, err
	}
	if outgrown := found.outgrown(); len(outgrown) > 0 {
		needed, err := found.problem.Needed(ctx, found.advice.Chosen)
		if err != nil {
			return p, err
		}
		var slots int64
		var slowdown float64
		for _, i := range outgrown {
			p.byReservation[i], slots = needed, slots+needed.Setup.Reservations[i].MaxSlots
			slowdown = max(slowdown, slowdownOf(&found.advice.Chosen.Outcome.Reservations[i].Performance))
		}
		p.findings = append(
			p.findings,
			finding.GrowthSlowsJobs(found.named(outgrown), found.query.GrowthPercent, slowdown, slots),
		)
	}
	if len(p.byReservation) == 0 {
		return p, nil
	}
	var slots int64
	for k, settings := range found.settings(from) {
		if raise := p.byReservation[found.index(found.all[k])]; raise != nil {
			settings = raise.Setup.Reservations[found.index(found.all[k])].Settings
		}
		slots += settings.MaxSlots
	}
	p.maxSlots = &slots
	if found.subject.scope.Edition != "" {
		faster := found.named(slices.Collect(maps.Keys(p.byReservation)))
		p.findings = append(p.findings, finding.FasterAvailable(faster, sizing.FasterPercent))
	}
	return p, nil
}

// outgrown returns the reservations that have no target, and that expected growth makes slower than they were.
func (found *solution) outgrown() []int {
	return where(found.advice.Unmet, func(i int) bool {
		r := &found.problem.Reservations[i]
		atCeiling := r.Bounds.Caps(found.advice.Chosen.Setup.Reservations[i].MaxSlots)
		return found.query.GrowthPercent > 0 && !found.problem.Targeted(i) && !atCeiling
	})
}

const sizeCurvePoints = 12

// sizeCurve returns the cost and job time at the maximums that were tried for a single reservation.
func (found *solution) sizeCurve(raises []*sizing.Trial) (curve []result.SizePoint) {
	if len(found.all) != 1 {
		return nil
	}
	i, chosen := found.index(found.all[0]), found.advice.Chosen
	// The curve shows maximums, so it leaves out the trials of other baselines.
	trials := where(slices.Concat(raises, found.advice.Tried), func(t *sizing.Trial) bool {
		r := &t.Setup.Reservations[i]
		return r.Baseline == min(chosen.Setup.Reservations[i].Baseline, r.MaxSlots)
	})
	if found.all[0].live != nil && !found.subject.yetToMove() {
		trials = slices.Insert(trials, 0, found.today)
	}
	for _, t := range slices.Insert(trials, 0, chosen) {
		slots := t.Setup.Reservations[i].MaxSlots
		if len(curve) < sizeCurvePoints &&
			!slices.ContainsFunc(curve, func(p result.SizePoint) bool { return p.MaxSlots == slots }) {
			curve = append(curve, result.SizePoint{
				MaxSlots: slots, MonthlyCost: t.Bill.Total(), TotalJobHours: t.Outcome.Reservations[i].Seconds / history.Hour,
			})
		}
	}
	slices.SortFunc(curve, func(a, b result.SizePoint) int { return cmp.Compare(a.MaxSlots, b.MaxSlots) })
	return curve
}
