package estimate

import (
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// targetsOf returns each target that is in force, with what its figure comes to.
func targetsOf(s *solution) (targets []result.Target) {
	chosen := s.advice.Chosen
	add := func(argument, reservation, project string, limit *float64, from, to float64) {
		if limit != nil {
			targets = append(targets, result.Target{
				Argument: argument, Reservation: reservation, Project: project, Limit: *limit,
				Current: result.Round(from), New: result.Round(to),
			})
		}
	}
	for k, r := range s.all {
		if !r.free() {
			continue
		}
		from, to := s.before.Reservations[s.places[k]], chosen.Outcome.Reservations[s.places[k]]
		name := r.written
		if s.loaded.OnDemand {
			name = ""
		}
		add("max_slowdown_percent", name, "", r.limits.MaxSlowdownPercent,
			slowdownOf(&from.Performance), slowdownOf(&to.Performance))
		add("max_p95_seconds", name, "", r.limits.MaxP95Seconds, from.Percentiles.P95, to.Percentiles.P95)
	}
	for _, id := range sortedKeys(s.query.ProjectTargets) {
		target := s.query.ProjectTargets[id]
		from, to := s.before.Projects[id], chosen.Outcome.Projects[id]
		if from == nil || to == nil {
			continue
		}
		add("max_slowdown_percent", "", id, target.MaxSlowdownPercent,
			slowdownOf(&from.Performance), slowdownOf(&to.Performance))
		add("max_p95_seconds", "", id, target.MaxP95Seconds, from.Central.P95Seconds, to.Central.P95Seconds)
		if from.Pipelines != nil && to.Pipelines != nil {
			add("max_pipeline_minutes", "", id, target.MaxPipelineMinutes,
				from.Pipelines.LongestMinutes, to.Pipelines.LongestMinutes)
		}
	}
	return targets
}

// worstOff returns the project, pipeline or day that the advice slows most, of those that lose a minute or more.
func worstOff(s *solution) (worst *result.WorstOff) {
	chosen := s.advice.Chosen
	consider := func(class sizing.JobClass) {
		before, after := class.Performances(s.before), class.Performances(chosen.Outcome)
		if len(before) == 0 || len(after) == 0 || after[0].Seconds-before[0].Seconds < sizing.ExemptSeconds {
			return
		}
		if change := changePercent(before[0].Seconds, after[0].Seconds); worst == nil || change > worst.ChangePercent {
			worst = &result.WorstOff{JobClass: jobClassOf(s, class), ChangePercent: change}
		}
	}
	for _, id := range sortedKeys(chosen.Outcome.Projects) {
		for _, kind := range []sizing.ClassKind{sizing.ProjectJobs, sizing.PipelineJobs} {
			consider(sizing.JobClass{Kind: kind, Places: chosen.Scenario.PlacesOf(id), Project: id})
		}
	}
	for place, outcome := range chosen.Outcome.Reservations {
		for day := range outcome.Days {
			consider(sizing.JobClass{Kind: sizing.DayJobs, Places: []int{place}, Day: day})
		}
	}
	return worst
}

func shortfallOf(s *solution) *result.Shortfall {
	short := s.advice.Shortfall
	if short == nil || len(s.advice.Unmet) > 0 {
		return nil
	}
	return &result.Shortfall{
		JobClass: jobClassOf(s, short.JobClass), MaxSlots: short.MaxSlots,
		SlowdownPercent: result.Round(short.SlowdownPercent), Seconds: result.Round(short.Seconds),
	}
}

func bindingOf(s *solution) *result.Binding {
	binding := s.advice.Binding
	if binding == nil {
		return nil
	}
	return &result.Binding{
		JobClass: jobClassOf(s, binding.JobClass), SlowdownPercent: binding.SlowdownPercent,
		MonthlySavings: result.Money(binding.MonthlySavings),
	}
}

// jobClassOf names a job class by its main reservation.
func jobClassOf(s *solution, class sizing.JobClass) result.JobClass {
	named := result.JobClass{Name: class.Project, Kind: map[sizing.ClassKind]string{
		sizing.ProjectJobs: result.ProjectJobs, sizing.PipelineJobs: result.PipelineJobs, sizing.DayJobs: result.DayJobs,
		sizing.CrowdedJobs: result.CrowdedJobs, sizing.LongestQuery: result.LongestQuery,
	}[class.Kind]}
	if !s.loaded.OnDemand {
		named.Reservation = s.problem.Base.Name(class.Places[0])
	}
	if class.Kind == sizing.DayJobs {
		named.Name = history.Format(s.loaded.Location.Window().Start + int64(class.Day)*history.Day)[:len(time.DateOnly)]
	}
	return named
}
