package sizing

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// rulesFor returns the rules of a setup, which may assign the jobs differently from the base.
func (b *benchmarks) rulesFor(setup scenario.Scenario) (all rules) {
	base := b.problem.Base
	var exchanged []int
	for _, place := range setup.AllPlaces() {
		workloads := setup.WorkloadsIn(place)
		if slices.Equal(workloads, base.WorkloadsIn(place)) {
			all = append(all, rule{JobClass: JobClass{Places: []int{place}}, limits: b.reservationLimits(place)})
			all = append(all, b.dayRules([]int{place})...)
		} else {
			exchanged = append(exchanged, place)
			all = append(all, b.mixedRules(place, workloads)...)
		}
		for _, workload := range workloads {
			all = append(all, b.workloadRules(workload, place)...)
		}
		all = append(all, b.crowdingRules(place)...)
	}
	if len(exchanged) > 0 {
		all = append(all, b.dayRules(exchanged)...)
	}
	return all
}

// dayRules returns a rule for each day of some places, which have the same jobs between them as in the base.
func (b *benchmarks) dayRules(places []int) (all rules) {
	days := 0
	for _, place := range places {
		days = max(days, len(b.largest.Of(place).Days))
	}
	target := b.targetOf(places[0])
	for day := range days {
		class := JobClass{DayJobs, places, day}
		r := rule{JobClass: class, relative: target.SlowdownPercent == nil && target.P95Seconds != nil}
		if len(places) > 1 {
			r = rule{JobClass: class, limits: b.similar(class, ClassAllowance*SimilarPercent)}
		} else {
			r.limits = b.classLimits(class)
		}
		all = append(all, r)
	}
	return all
}

// workloadRules returns the rules of a workload's jobs and of its pipelines, wherever it runs.
func (b *benchmarks) workloadRules(workload, place int) (all rules) {
	from := b.problem.Base.Places[workload]
	outcome := WorkloadOf(b.largest, from, workload)
	if outcome == nil {
		return nil
	}
	target := b.problem.ProjectTargets[b.problem.Location.Workloads[workload].Project]
	if outcome.Pipelines == nil {
		target.PipelineMinutes = nil // A deadline that nothing can be held to replaces no limit.
	}
	add := func(kind ClassKind, seconds *float64) {
		before := JobClass{kind, []int{from}, workload}
		r := rule{JobClass: JobClass{kind, []int{place}, workload}}
		switch {
		case !target.Given() || !b.origin(from).Free:
			r.limits = b.classLimits(before)
		case target.SlowdownPercent == nil && seconds == nil:
			return
		default:
			r.limits = b.targeted(before, limitOf(target.SlowdownPercent, seconds))
		}
		all = append(all, r)
	}
	add(ProjectJobs, target.P95Seconds)
	switch {
	case outcome.Pipelines == nil:
	case target.PipelineMinutes == nil:
		add(PipelineJobs, nil)
	default:
		add(PipelineJobs, new(*target.PipelineMinutes*60))
	}
	return all
}

// mixedRules returns the rule of a place whose workloads are not those of the base. Together, they may
// take as long as each was allowed where it was, and they keep the lowest P95 that any of them was held to.
func (b *benchmarks) mixedRules(place int, workloads []int) rules {
	var limit reading
	var weights float64
	p95 := anySpeed.seconds
	for _, workload := range workloads {
		from := b.problem.Base.Places[workload]
		before, target := JobClass{ProjectJobs, []int{from}, workload}, b.targetOf(from)
		allowance := speed{total: SimilarPercent}
		if target.SlowdownPercent != nil {
			allowance.total = *target.SlowdownPercent
		}
		if target.P95Seconds != nil {
			p95 = min(p95, *target.P95Seconds)
		}
		allowed, bars := reading{allowance, allowance}, b.accepted
		if !target.Given() {
			bars = append(b.bars(before), bars...)
		}
		for _, outcome := range bars {
			bar, _ := before.read(outcome)
			allowed.central.total = max(allowed.central.total, bar.central.total)
			allowed.pessimistic.total = max(allowed.pessimistic.total, bar.pessimistic.total)
		}
		if _, weight := before.read(b.largest); weight > 0 {
			weights += weight
			limit = limit.towards(allowed, weight/weights)
		}
	}
	if weights == 0 {
		return nil
	}
	limit = limit.losingAtMost(noSlowerPercent)
	limit.central.seconds, limit.pessimistic.seconds = p95, p95
	return rules{{JobClass: JobClass{Places: []int{place}}, limits: []reading{limit}}}
}

// crowdingRules keep a reservation that has never queued jobs from shrinking to where it might.
func (b *benchmarks) crowdingRules(place int) rules {
	if !b.origin(place).Free || b.atEnd.Of(place).QueueKnown {
		return nil
	}
	class := JobClass{Kind: CrowdedJobs, Places: []int{place}}
	limits := []reading{limitOf(new(float64(CrowdedPercent)), nil)}
	return rules{
		{JobClass: class, limits: append(limits, similarTo(class, append([]*replay.Outcome{b.atEnd}, b.accepted...))...)},
	}
}
