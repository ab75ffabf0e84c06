package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/explain"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// describe returns the advice with what it costs and does, and with what else could be done.
func (e *Estimator) describe(ctx context.Context, s *solution) (*result.Recommendation, []finding.Finding, error) {
	l, chosen := s.loaded, s.advice.Chosen
	findRaises := begin(func() (raises, error) { return raisesOf(ctx, s) })
	findProjects := begin(func() (map[string]result.ProjectAdvice, error) { return projectAdvice(s), nil })
	way, wayErr := e.wayToBest(ctx, s)
	terms, termsErr := commitmentsOf(ctx, s, way)
	leaning, leaningErr := leaningFindings(ctx, s)
	faster, raisesErr := findRaises()
	byProject, _ := findProjects()
	if err := cmp.Or(wayErr, termsErr, leaningErr, raisesErr); err != nil {
		return nil, nil, err
	}
	out := recommendationOf(&s.assessment, chosen)
	out.AllHours, out.ByProject, out.SelfCheck = explain.Hours(l.Scope), byProject, new(s.sim.selfCheck(l.Streams))
	out.PerformanceMaxSlots, out.SizeCurve = faster.maxSlots, sizeCurve(s, faster.tried)
	out.Targets, out.WorstOff, out.Shortfall, out.Binding = targetsOf(s), worstOff(s), shortfallOf(s), bindingOf(s)
	out.Options, out.SpendCommitments, out.Renewals = terms.options, terms.spend, terms.renewals
	out.LoadTrend, out.CommitmentCost, out.Purchase = loadTrendOf(s.problem.Trend), terms.chart, terms.purchase
	addCosts(out, s)
	addJobTime(out, s)
	addReservations(out, s, faster)
	findings := slices.Concat(trust.OnDemand(l.Streams.Work()), faster.findings, terms.findings, leaning, way.findings)
	if way.end != nil {
		out.Best, out.Opportunities = bestOf(way, terms.renewals), opportunitiesOf(way)
	}
	failing := failures(s.today, chosen)
	findings = append(findings, failing...)
	if len(s.problem.Free()) > 0 {
		findings = append(findings, decide(out, s, len(failing) > 0)...)
	}
	if len(failing) > 0 || out.Status == result.StayOnDemand && len(out.Opportunities) == 0 {
		out.Purchase = nil // It would save only against settings that nobody should apply.
	}
	return out, append(findings, purchaseFindings(out, s)...), nil
}

func addCosts(out *result.Recommendation, s *solution) {
	l, chosen, growth := s.loaded, s.advice.Chosen, growthFactor(s.query.GrowthPercent)
	onDemand := func(work history.ProjectTotals) *float64 {
		cost, known := l.tariff.OnDemand(work)
		return result.MoneyIf(known, growth*cost)
	}
	out.MonthlyCost, out.OnDemandMonthlyCost = new(result.Money(chosen.Bill.Total())), onDemand(l.Streams.Work())
	if exists := s.isMove() || len(out.Current) > 0; exists && s.sim.priced(s.today.Scenario) {
		out.CurrentMonthlyCost = new(result.Money(s.today.Bill.Total()))
		out.MonthlySavings = new(result.Money(*out.CurrentMonthlyCost - *out.MonthlyCost))
	}
	out.SlotUse = slotUse(s.sim, s.today, chosen, s.places)
	out.FreedSlots = freedSlots(s.today.Scenario.Pool(l.Pool.Edition), chosen.Scenario.Pool(l.Pool.Edition))
	if !l.OnDemand && len(l.Projects) == 0 {
		return
	}
	for id, project := range l.Streams.Projects() {
		out.ProjectCosts = append(out.ProjectCosts, result.ProjectCost{
			Project: id, SlotHours: result.Round(float64(project.SlotMs) / 1000 / history.Hour),
			OnDemandMonthlyCost: onDemand(project), CapacityMonthlyCost: valueOr(out.ByProject[id].MonthlyCost, 0),
		})
	}
	const mostListed = 10
	dearest := func(c result.ProjectCost) float64 {
		return max(c.CapacityMonthlyCost, valueOr(c.OnDemandMonthlyCost, 0))
	}
	slices.SortFunc(out.ProjectCosts, func(a, b result.ProjectCost) int {
		return cmp.Or(cmp.Compare(dearest(b), dearest(a)), cmp.Compare(a.Project, b.Project))
	})
	out.ProjectCosts = out.ProjectCosts[:min(len(out.ProjectCosts), mostListed)]
}

func addJobTime(out *result.Recommendation, s *solution) {
	var now, then, low, high, slowdown, currentSlowdown float64
	for _, i := range s.places {
		from, to := s.before.Reservations[i], s.advice.Chosen.Outcome.Reservations[i]
		least, most := replay.Change(&from.Performance, &to.Performance)
		now, then, low, high = now+from.Seconds, then+to.Seconds, low+least, high+most
		if !to.Starved && !from.Starved {
			slowdown = max(slowdown, slowdownOf(&to.Performance))
			currentSlowdown = max(currentSlowdown, slowdownOf(&from.Performance))
		}
	}
	out.JobHoursChangePercent = new(changePercent(now, then))
	out.JobHoursChangePercentLow = new(result.RoundDown(usage.Percent(low, now)))
	out.JobHoursChangePercentHigh = new(result.RoundUp(usage.Percent(high, now)))
	out.SlowdownPercent, out.CurrentSlowdownPercent = new(result.Round(slowdown)), new(result.Round(currentSlowdown))
}

// addReservations adds each reservation's cost and speed, today and with the advice.
func addReservations(out *result.Recommendation, s *solution, faster raises) {
	chosen := s.advice.Chosen
	for k, r := range s.all {
		advice, listed := out.Reservations[r.written]
		if !listed {
			continue
		}
		i := s.places[k]
		from, to := s.before.Reservations[i], chosen.Outcome.Reservations[i]
		advice.MonthlyCost, advice.P95Seconds = new(result.Money(chosen.Cost(i))), p95Of(to)
		advice.JobHoursChangePercent = new(changePercent(from.Seconds, to.Seconds))
		if r.live != nil {
			advice.CurrentMonthlyCost, advice.CurrentP95Seconds = new(result.Money(s.today.Cost(i))), p95Of(from)
		}
		if raise := faster.byReservation[i]; raise != nil {
			advice.PerformanceMaxSlots = new(raise.Scenario.Reservations[i].MaxSlots)
			advice.PerformanceExtraCost = result.Money(raise.Cost(i) - chosen.Cost(i))
		}
		out.Reservations[r.written] = advice
	}
}

// projectAdvice returns what the advice does to each project of the pool, whose whole cost they share.
func projectAdvice(s *solution) map[string]result.ProjectAdvice {
	chosen := s.advice.Chosen
	named := slices.Concat(s.query.Projects, sortedKeys(s.query.ProjectTargets))
	keys := projectKeys(chosen.Scenario, chosen.Outcome.Projects, named)
	before, projects := projectSpeeds(s.before.Projects, keys), map[string]result.ProjectAdvice{}
	for key, after := range outlookOf(s.sim, chosen, keys).ByProject {
		projects[key] = result.ProjectAdvice{
			ProjectSpeed: after.ProjectSpeed, Current: before[key], MonthlyCost: after.MonthlyCost,
			JobHoursChangePercent: changePercent(before[key].TotalJobHours, after.TotalJobHours),
		}
	}
	return projects
}
