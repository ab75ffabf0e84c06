package sizing

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// rulesFor returns the rules of a scenario, which may place the jobs differently from the base.
func (b *benchmarks) rulesFor(sc scenario.Scenario) (all rules) {
	var exchanged []int
	for _, place := range sc.AllPlaces() {
		switch workloads := sc.WorkloadsIn(place); {
		case !slices.Equal(workloads, b.base.WorkloadsIn(place)):
			exchanged = append(exchanged, place)
			all = append(all, b.mixedRules(place, workloads)...)
		case len(workloads) > 0:
			all = append(all, rule{JobClass: JobClass{Places: []int{place}}, limits: b.reservationLimits(place)})
			all = append(all, b.dayRules([]int{place})...)
		}
		all = append(all, b.crowdingRules(place)...)
	}
	for _, project := range slices.Sorted(maps.Keys(b.atEnd.Projects)) {
		all = append(all, b.projectRules(project, sc.PlacesOf(project))...)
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
		days = max(days, len(b.atEnd.Of(place).Days))
	}
	target := b.origin(places[0]).Target
	for day := range days {
		class := JobClass{Kind: DayJobs, Places: places, Day: day}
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

// queryTimeShare is how much of BigQuery's limit on a query's time a smaller size may leave it needing.
const queryTimeShare = 0.8

// projectRules returns the rules of a project's jobs and of its pipelines, wherever they run.
func (b *benchmarks) projectRules(project string, places []int) (all rules) {
	from, outcome := b.base.PlacesOf(project), b.atEnd.Projects[project]
	target := b.problem.ProjectTargets[project]
	if outcome.Pipelines == nil {
		target.PipelineMinutes = nil // A deadline that nothing can be held to replaces no limit.
	}
	add := func(kind ClassKind, seconds *float64) {
		before, r := JobClass{Kind: kind, Places: from, Project: project}, rule{}
		r.JobClass = JobClass{Kind: kind, Places: places, Project: project}
		switch {
		case kind == LongestQuery:
			r.limits = []speeds{limitOf(nil, seconds)}
		case !target.Given():
			r.limits = b.classLimits(before)
		case target.SlowdownPercent == nil && seconds == nil:
			return
		default:
			r.limits = b.targeted(before, limitOf(target.SlowdownPercent, seconds))
		}
		all = append(all, r)
	}
	add(ProjectJobs, target.P95Seconds)
	add(LongestQuery, new(max(queryTimeShare*scenario.LongestQuerySeconds, outcome.LongestQuerySeconds)))
	switch {
	case outcome.Pipelines == nil:
	case target.PipelineMinutes == nil:
		add(PipelineJobs, nil)
	default:
		add(PipelineJobs, new(*target.PipelineMinutes*history.Minute))
	}
	return all
}

// mixedRules returns the rule of a place whose workloads are not those of the base. Together, they may
// take as long as each was allowed where it was, and they keep the lowest P95 that any of them was held to.
func (b *benchmarks) mixedRules(place int, workloads []int) rules {
	var limit speeds
	var weights float64
	p95 := anySpeed.seconds
	for _, workload := range workloads {
		w, from := &b.base.Work.Workloads[workload], b.base.Places[workload]
		before, target := JobClass{Kind: ProjectJobs, Places: []int{from}, Project: w.Project}, b.origin(from).Target
		allowance := speed{total: SimilarPercent}
		if target.SlowdownPercent != nil {
			allowance.total = *target.SlowdownPercent
		}
		if target.P95Seconds != nil {
			p95 = min(p95, *target.P95Seconds)
		}
		allowed, references := speeds{allowance, allowance}, b.accepted
		if !target.Given() {
			references = append(b.references(before), references...)
		}
		for _, outcome := range references {
			got, _ := before.read(outcome)
			allowed.central.total = max(allowed.central.total, got.central.total)
			allowed.pessimistic.total = max(allowed.pessimistic.total, got.pessimistic.total)
		}
		_, weight := before.read(b.atEnd)
		weight *= float64(w.Jobs+1) / float64(b.base.Work.Sum(b.base.Work.OfProject(w.Project)).Jobs+1)
		if weight > 0 {
			weights += weight
			limit = limit.towards(allowed, weight/weights)
		}
	}
	if weights == 0 {
		return nil
	}
	limit = limit.losingAtMost(noSlowerPercent)
	limit.central.seconds, limit.pessimistic.seconds = p95, p95
	return rules{{JobClass: JobClass{Places: []int{place}}, limits: []speeds{limit}}}
}

// crowdingRules keep a reservation that has never queued jobs from shrinking to where it might.
func (b *benchmarks) crowdingRules(place int) rules {
	if !b.origin(place).Free || b.atEnd.Of(place).QueueKnown {
		return nil
	}
	class := JobClass{Kind: CrowdedJobs, Places: []int{place}}
	limits := similarTo(class, append([]*replay.Outcome{b.atEnd}, b.accepted...))
	return rules{{JobClass: class, limits: slices.Insert(limits, 0, limitOf(new(float64(CrowdedPercent)), nil))}}
}
