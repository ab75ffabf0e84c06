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

// raises are those that would make jobs faster than both today's and the recommended sizes.
type raises struct {
	byReservation map[int]*sizing.Trial
	maxSlots      *int64 // the scope's, with every raise
	tried         []*sizing.Trial
	findings      []finding.Finding
}

func raisesOf(ctx context.Context, s *solution) (p raises, err error) {
	from, free := s.advice.Chosen, s.problem.Free()
	if len(s.all) == 1 && !s.isMove() && s.advice.Current.Scenario.Total().Max > from.Scenario.Total().Max {
		from = s.advice.Current
	}
	p.byReservation, p.tried, err = s.sim.Raises(ctx, from, free)
	if err != nil {
		return p, err
	}
	if tooSmall := outgrown(s); len(tooSmall) > 0 {
		needed, err := s.problem.Needed(ctx, s.advice.Chosen)
		if err != nil {
			return p, err
		}
		var slots int64
		var slowdown float64
		for _, i := range tooSmall {
			p.byReservation[i], slots = needed, slots+needed.Scenario.Reservations[i].MaxSlots
			slowdown = max(slowdown, slowdownOf(&s.advice.Chosen.Outcome.Reservations[i].Performance))
		}
		p.findings = append(
			p.findings,
			finding.GrowthSlowsJobs(s.named(tooSmall...), s.query.GrowthPercent, slowdown, slots),
		)
	}
	if len(p.byReservation) == 0 {
		return p, nil
	}
	var slots int64
	for k, settings := range settingsIn(from, s.all) {
		if raise := p.byReservation[s.places[k]]; raise != nil {
			settings = raise.Scenario.Reservations[s.places[k]].Settings
		}
		slots += settings.MaxSlots
	}
	p.maxSlots = &slots
	if s.loaded.Edition != "" {
		faster := s.named(slices.Collect(maps.Keys(p.byReservation))...)
		p.findings = append(p.findings, finding.FasterAvailable(faster, sizing.FasterPercent))
	}
	return p, nil
}

// outgrown returns the reservations that have no target, and that expected growth makes slower than they were.
func outgrown(s *solution) []int {
	return where(s.advice.Unmet, func(i int) bool {
		r := &s.problem.Reservations[i]
		atCeiling := r.Bounds.Caps(s.advice.Chosen.Scenario.Reservations[i].MaxSlots)
		return s.query.GrowthPercent > 0 && !s.problem.Targeted(i) && !atCeiling
	})
}

const sizeCurvePoints = 12

// sizeCurve returns the cost and job time at the maximums that were tried for a single reservation.
func sizeCurve(s *solution, raises []*sizing.Trial) (curve []result.SizePoint) {
	if len(s.all) != 1 {
		return nil
	}
	i, chosen := s.places[0], s.advice.Chosen
	// The curve shows maximums, so it leaves out the trials of other baselines.
	trials := where(slices.Concat(raises, s.advice.Tried), func(t *sizing.Trial) bool {
		r := &t.Scenario.Reservations[i]
		return r.Baseline == min(chosen.Scenario.Reservations[i].Baseline, r.MaxSlots)
	})
	if s.all[0].live != nil && s.before == s.today.Outcome {
		trials = slices.Insert(trials, 0, s.today)
	}
	for _, t := range slices.Insert(trials, 0, chosen) {
		slots := t.Scenario.Reservations[i].MaxSlots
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
