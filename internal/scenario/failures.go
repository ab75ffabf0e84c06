package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	// onDemandDailyTiB is a project's default quota.
	onDemandDailyTiB = 200
	// LongestQuerySeconds is when BigQuery ends a query.
	LongestQuerySeconds = 6 * history.Hour
)

// How near to Google's limits some work may come, as a share of them.
const (
	AtTheLimits = 1
	RoomToSpare = 0.5 // for advice, since the next weeks' jobs are not quite the window's
)

// Failures returns why BigQuery would refuse or end some jobs in the scenario, as it does not in another.
// Each is a sentence without its period.
func (s Scenario) Failures(before Scenario, share float64) (reasons []string) {
	projects := map[string][]string{}
	for i := range s.Work.Workloads {
		from, to := before.Places[i], s.Places[i]
		var reason string
		switch {
		case to == LeftOut:
		case s.overridesPlus(i) && !before.overridesPlus(i):
			reason = "are assigned to the Enterprise Plus edition, and may name only another reservation of it"
		case from != to || before.EditionOf(from) != s.EditionOf(to):
			reason = s.whyItFails(before, i, share)
		}
		if reason != "" {
			projects[reason] = append(projects[reason], s.Work.Workloads[i].Project)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(projects)) {
		ids := slices.Compact(slices.Sorted(slices.Values(projects[reason])))
		reasons = append(reasons, fmt.Sprintf("Jobs of %s %s", finding.Quoted(ids), reason))
	}
	for place, was := range before.Reservations {
		if r := s.Reservations[place]; r.Failover && r.Baseline < was.Baseline {
			reasons = append(reasons, fmt.Sprintf(
				"After a failover %q is sure of only its baseline, which falls to %d slots", r.Name, r.Baseline))
		}
		if s.Reach(place) >= before.Reach(place) {
			continue
		}
		if queries := s.ContinuousQueries(place); s.Reach(place) < queries*SlotsPerContinuousQuery {
			reasons = append(reasons, fmt.Sprintf("%q would have %d slots, but its %d continuous queries need %d",
				was.Name, s.Reach(place), queries, queries*SlotsPerContinuousQuery))
		}
	}
	return reasons
}

// ContinuousQueries returns the most that run at once in a place.
func (s Scenario) ContinuousQueries(place int) int64 {
	return s.Work.MostAtOnce(slices.DeleteFunc(s.WorkloadsIn(place), func(i int) bool {
		return s.Work.Workloads[i].JobType != history.ContinuousJobs
	}))
}

// overridesPlus reports whether a workload runs outside the Enterprise Plus edition, to which it is assigned.
func (s Scenario) overridesPlus(workload int) bool {
	isPlus := func(place int) bool { return s.EditionOf(place) == history.EnterprisePlus }
	if isPlus(s.Places[workload]) || !slices.ContainsFunc(s.AllPlaces(), isPlus) {
		return false
	}
	w := &s.Work.Workloads[workload]
	if a, assigned := s.Rules.assignmentOf(w); assigned {
		return isPlus(s.Index(a.Reservation))
	}
	_, routed := s.Rules.Routes[w.Route]
	return routed && isPlus(s.Index(s.today.names[workload]))
}

// whyItFails returns why a workload cannot run in its new place or edition, as a predicate, or nothing.
func (s Scenario) whyItFails(before Scenario, workload int, share float64) string {
	w, from, to := &s.Work.Workloads[workload], before.Places[workload], s.Places[workload]
	_, routed := s.Rules.Routes[w.Route]
	leavesPlus := before.EditionOf(from) == history.EnterprisePlus && s.EditionOf(to) != history.EnterprisePlus
	toStandard := s.EditionOf(to) == history.Standard && before.EditionOf(from) != history.Standard
	switch {
	case from >= 0 && s.Reservations[from].Absent && !routed && s.NamesItsPlace(workload):
		return fmt.Sprintf("name %q themselves, which is deleted", s.Name(from))
	case leavesPlus && before.Reservations[from].Failover:
		return "may write to failover datasets, which only the Enterprise Plus edition can"
	case w.JobType == history.ContinuousJobs && (to == OnDemand || toStandard):
		return "are continuous queries, which run only in the Enterprise and Enterprise Plus editions"
	case w.JobType != history.ContinuousJobs && to >= 0 && s.Rules.TakesContinuous(s.Name(to)):
		return fmt.Sprintf("would run in %q, which takes only continuous queries", s.Name(to))
	case toStandard && (w.Needs.TrainsModels || w.JobType == history.ExternalJobs):
		return "use BigQuery ML, which the Standard edition lacks"
	case toStandard && w.Needs.MaterializedViews:
		return "create or refresh materialized views, which the Standard edition cannot"
	case to != OnDemand || w.JobType != history.QueryJobs:
		return ""
	case s.onDemandDisabled(w.Project):
		return "would run on demand, which disable_on_demand_billing forbids"
	case w.Needs.MostCPUPerMiB > share*OnDemandCPUPerMiB && w.Reservation != history.OnDemand:
		return fmt.Sprintf("use more than the %d CPU seconds for each MiB that on-demand billing allows", OnDemandCPUPerMiB)
	case s.mostDailyTiB(w.Project) > share*onDemandDailyTiB:
		return fmt.Sprintf("would read more than the default on-demand quota of %d TiB in a day", onDemandDailyTiB)
	default:
		return ""
	}
}

func (s Scenario) onDemandDisabled(project string) bool {
	return s.location != nil && slices.ContainsFunc(s.location.Inventory.OnDemandDisabled, func(assignee string) bool {
		return assignee == projectPrefix+project || isOrganization(assignee)
	})
}

// mostDailyTiB returns what a project reads on demand on its heaviest day.
func (s Scenario) mostDailyTiB(project string) float64 {
	bytes, most := map[int]int64{}, int64(0)
	for _, i := range s.Work.OfProject(project) {
		for day := 0; s.Places[i] == OnDemand && day < len(s.Work.Workloads[i].Needs.DayBytes); day++ {
			bytes[day] += s.Work.Workloads[i].Needs.DayBytes[day]
			most = max(most, bytes[day])
		}
	}
	return float64(most) / (1 << 40) * cmp.Or(s.OnDemandGrowth, 1)
}
