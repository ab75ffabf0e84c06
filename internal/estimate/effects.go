package estimate

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

func (found *solution) addCosts(out *result.Recommendation) {
	s, growth := found.subject, growthFactor(found.query.GrowthPercent)
	out.MonthlyCost = new(result.Money(found.advice.Chosen.Bill.Total()))
	out.OnDemandMonthlyCost = s.data.onDemandMoney(s.data.work(s.streams), growth)
	if cost, known := found.costToday(); known {
		out.CurrentMonthlyCost = new(result.Money(cost))
		out.MonthlySavings = new(result.Money(*out.CurrentMonthlyCost - *out.MonthlyCost))
	}
	if s.scope.OnDemand || len(s.scope.Projects) > 0 {
		out.ProjectCosts = found.projectCosts(out.ByProject, growth)
	}
	out.SlotUse = found.sim.slotUse(found.today, found.advice.Chosen, found.places())
	out.FreedSlots = freedSlots(found.today.Setup.Pool(s.edition), found.advice.Chosen.Setup.Pool(s.edition))
}

// freedSlots returns how many more committed slots lie outside the baselines after a change, if any can be borrowed.
func freedSlots(before, after capacity.Pool) int64 {
	if !slices.ContainsFunc(after.Reservations, capacity.Borrows) {
		return 0
	}
	return max(0, min(before.Baseline(), after.Committed)-after.Baseline())
}

// projectCosts returns the scope's costliest projects under each billing model.
func (found *solution) projectCosts(advice map[string]result.ProjectAdvice, growth float64) []result.ProjectCost {
	d := found.subject.data
	byID, _ := d.projects(found.subject.streams)
	costs := []result.ProjectCost{}
	for id, project := range byID {
		costs = append(costs, result.ProjectCost{
			Project: id, SlotHours: slotHours(project.SlotMs), OnDemandMonthlyCost: d.onDemandMoney(project, growth),
			CapacityMonthlyCost: valueOr(advice[id].MonthlyCost, 0),
		})
	}
	dearest := func(c result.ProjectCost) float64 {
		return max(c.CapacityMonthlyCost, valueOr(c.OnDemandMonthlyCost, 0))
	}
	slices.SortFunc(costs, func(a, b result.ProjectCost) int {
		return cmp.Or(cmp.Compare(dearest(b), dearest(a)), cmp.Compare(a.Project, b.Project))
	})
	return costs[:min(len(costs), maxTopProjects)]
}

// slotUse sets what some reservations use today beside what they are billed for, before and after a change.
func (sim *simulation) slotUse(before, after *sizing.Trial, places []int) (uses []result.SlotUse) {
	billed := func(t *sizing.Trial, i int) float64 {
		return result.Round(float64(t.Setup.Reservations[i].Baseline) + t.Outcome.Reservations[i].Autoscaled)
	}
	for _, i := range places {
		use := result.SlotUse{
			Name:         after.Setup.Reservations[i].Name,
			BilledBefore: billed(before, i),
			BilledAfter:  billed(after, i),
		}
		workloads := before.Setup.WorkloadsIn(i)
		if len(workloads) == 0 {
			workloads = after.Setup.WorkloadsIn(i)
		}
		for _, index := range workloads {
			use.UsedSlots += sim.location.Workloads[index].AverageSlots * after.Setup.Reservations[i].Growth
		}
		uses = append(uses, use)
	}
	return uses
}

func slowdownOf(p *replay.Performance) float64 {
	return max(p.Central.TotalPercent, p.Central.FasterHalfPercent)
}

func (found *solution) addJobTime(out *result.Recommendation) {
	var now, then, low, high, slowdown, currentSlowdown float64
	for _, i := range found.places() {
		from, to := found.before.Reservations[i], found.advice.Chosen.Outcome.Reservations[i]
		least, most := replay.Change(&from.Performance, &to.Performance)
		now, then, low, high = now+from.Seconds, then+to.Seconds, low+least, high+most
		if !to.Starved && !from.Starved {
			slowdown = max(slowdown, slowdownOf(&to.Performance))
			currentSlowdown = max(currentSlowdown, slowdownOf(&from.Performance))
		}
	}
	out.JobHoursChangePercent = new(result.Round(percent(then-now, now)))
	out.JobHoursChangePercentLow = new(result.RoundDown(percent(low, now)))
	out.JobHoursChangePercentHigh = new(result.RoundUp(percent(high, now)))
	out.SlowdownPercent, out.CurrentSlowdownPercent = new(result.Round(slowdown)), new(result.Round(currentSlowdown))
	out.SelfCheck = new(found.sim.selfCheck(found.subject.origins()))
	out.Targets, out.WorstOff, out.Shortfall = found.targets(), found.worstOff(), found.shortfall()
}

// addReservations adds each reservation's cost and speed, today and with the advice.
func (found *solution) addReservations(out *result.Recommendation, raises performance) {
	chosen := found.advice.Chosen
	for _, r := range found.all {
		advice, listed := out.Reservations[r.written]
		if !listed {
			continue
		}
		i := found.index(r)
		from, to := found.before.Reservations[i], chosen.Outcome.Reservations[i]
		advice.MonthlyCost, advice.P95Seconds = new(result.Money(chosen.Cost(i))), p95Of(to)
		advice.JobHoursChangePercent = new(result.Round(percent(to.Seconds-from.Seconds, from.Seconds)))
		if r.live != nil {
			advice.CurrentMonthlyCost, advice.CurrentP95Seconds = new(result.Money(found.today.Cost(i))), p95Of(from)
		}
		if raise := raises.byReservation[i]; raise != nil {
			advice.PerformanceMaxSlots = new(raise.Setup.Reservations[i].MaxSlots)
			advice.PerformanceExtraCost = result.Money(raise.Cost(i) - chosen.Cost(i))
		}
		out.Reservations[r.written] = advice
	}
}

// byProject returns what the advice does to each project of the pool, whose whole cost they share.
func (found *solution) byProject() map[string]result.ProjectAdvice {
	sim, chosen := found.sim, found.advice.Chosen
	places := chosen.Setup.AllPlaces()
	keys := sim.projectKeys(
		chosen.Setup,
		places,
		slices.Concat(found.query.Projects, sortedKeys(found.query.ProjectTargets)),
	)
	before, after := sim.projectSpeeds(found.before, places, keys), sim.projectSpeeds(chosen.Outcome, places, keys)
	projects := map[string]result.ProjectAdvice{}
	for key, cost := range listedCosts(sim.projectCosts(chosen), keys) {
		from, to := before[key], after[key]
		projects[key] = result.ProjectAdvice{
			ProjectSpeed: to, Current: from, MonthlyCost: new(result.Money(cost)),
			JobHoursChangePercent: result.Round(percent(to.TotalJobHours-from.TotalJobHours, from.TotalJobHours)),
		}
	}
	return projects
}
