package estimate

import (
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// targets returns each target that is in force, with what its figure comes to.
func (found *solution) targets() (targets []result.Target) {
	chosen := found.advice.Chosen
	add := func(argument, reservation, project string, limit *float64, from, to float64) {
		if limit != nil {
			targets = append(targets, result.Target{
				Argument: argument, Reservation: reservation, Project: project, Limit: *limit,
				Current: result.Round(from), New: result.Round(to),
			})
		}
	}
	for _, r := range where(found.all, sized.free) {
		from, to := found.before.Reservations[found.index(r)], chosen.Outcome.Reservations[found.index(r)]
		name := r.written
		if found.subject.scope.OnDemand {
			name = ""
		}
		add("max_slowdown_percent", name, "", r.limits.MaxSlowdownPercent,
			slowdownOf(&from.Performance), slowdownOf(&to.Performance))
		add("max_p95_seconds", name, "", r.limits.MaxP95Seconds, from.Percentiles.P95, to.Percentiles.P95)
	}
	for _, id := range sortedKeys(found.query.ProjectTargets) {
		target := found.query.ProjectTargets[id]
		from, to := found.projectFigures(found.before, id), found.projectFigures(chosen.Outcome, id)
		if to.hasJobs {
			add("max_slowdown_percent", "", id, target.MaxSlowdownPercent, from.slowdown, to.slowdown)
			add("max_p95_seconds", "", id, target.MaxP95Seconds, from.p95, to.p95)
		}
		if to.longestMinutes > 0 {
			add("max_pipeline_minutes", "", id, target.MaxPipelineMinutes, from.longestMinutes, to.longestMinutes)
		}
	}
	return targets
}

// projectFigures are those that a project's targets limit, in the reservations that are sized.
type projectFigures struct {
	hasJobs                       bool
	slowdown, p95, longestMinutes float64
}

func (found *solution) projectFigures(outcome *replay.Outcome, id string) (figures projectFigures) {
	for _, i := range found.problem.Free() {
		for _, w := range outcome.Reservations[i].Workloads {
			if found.sim.workload(w.Workload).project != id {
				continue
			}
			figures.hasJobs = true
			figures.slowdown = max(figures.slowdown, slowdownOf(&w.Performance))
			figures.p95 = max(figures.p95, w.Central.P95Seconds)
			if w.Pipelines != nil {
				figures.longestMinutes = max(figures.longestMinutes, w.Pipelines.LongestMinutes)
			}
		}
	}
	return figures
}

// worstOff returns the project, pipeline or day that the advice slows most, of those that lose a minute or more.
func (found *solution) worstOff() (worst *result.WorstOff) {
	chosen := found.advice.Chosen
	for i, outcome := range chosen.Outcome.Reservations {
		consider := func(kind sizing.ClassKind, index int) {
			class := sizing.JobClass{Kind: kind, Places: []int{i}, Index: index}
			from, to := class.Performance(found.before, i), class.Performance(chosen.Outcome, i)
			if from == nil || to == nil || to.Seconds-from.Seconds < sizing.ExemptSeconds {
				return
			}
			change := result.Round(percent(to.Seconds-from.Seconds, from.Seconds))
			if worst == nil || change > worst.ChangePercent {
				worst = &result.WorstOff{JobClass: found.describe(class), ChangePercent: change}
			}
		}
		for _, w := range outcome.Workloads {
			consider(sizing.ProjectJobs, w.Workload)
			consider(sizing.PipelineJobs, w.Workload)
		}
		for day := range outcome.Days {
			consider(sizing.DayJobs, day)
		}
	}
	return worst
}

func (found *solution) shortfall() *result.Shortfall {
	s := found.advice.Shortfall
	if s == nil || len(found.advice.Unmet) > 0 {
		return nil
	}
	return &result.Shortfall{
		JobClass: found.describe(s.JobClass), MaxSlots: s.MaxSlots,
		SlowdownPercent: result.Round(s.SlowdownPercent), Seconds: result.Round(s.Seconds),
	}
}

// describe names a job class of one reservation.
func (found *solution) describe(class sizing.JobClass) (named result.JobClass) {
	if !found.subject.scope.OnDemand {
		named.Reservation = found.sim.base.Reservations[class.Places[0]].Name
	}
	switch class.Kind {
	case sizing.ProjectJobs:
		named.Kind, named.Name = result.ProjectJobs, found.sim.workload(class.Index).project
	case sizing.PipelineJobs:
		named.Kind, named.Name = result.PipelineJobs, found.sim.workload(class.Index).project
	case sizing.DayJobs:
		day := found.subject.data.window().Start + int64(class.Index)*history.Day
		named.Kind, named.Name = result.DayJobs, history.Format(day)[:len(time.DateOnly)]
	case sizing.CrowdedJobs:
		named.Kind = result.CrowdedJobs
	}
	return named
}
