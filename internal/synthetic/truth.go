package synthetic

import (
	"cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Truth is a history, with what only the scheduler knows about it.
type Truth struct {
	*history.Recorded
	Origins []Origin      // one for each of Set.Jobs
	Runs    []PipelineRun // the run numbered n is at n-1
}

// Origin says which job of a spec one is.
type Origin struct {
	ID  int // the same under all settings and assignments
	Run int // the number of its pipeline run, from one; zero for an independent job
}

// PipelineRun is one run of a pipeline, from its first job's creation to its last job's end.
type PipelineRun struct {
	Project   string
	CreatedMs int64
	EndedMs   int64 // zero if unfinished
}

// PipelineMinutes returns the length of each UTC day's longest finished run in a project: the average over
// the days that have one, and the longest of all. Both are zero without a run.
func (t *Truth) PipelineMinutes(project string) (average, longest float64) {
	byDay := map[int64]int64{}
	for _, run := range t.Runs {
		if run.Project == project && run.EndedMs > 0 {
			day := run.CreatedMs / 1000 / history.Day
			byDay[day] = max(byDay[day], run.EndedMs-run.CreatedMs)
		}
	}
	var sumMs, longestMs int64
	for _, ms := range byDay {
		sumMs, longestMs = sumMs+ms, max(longestMs, ms)
	}
	const minuteMs = history.Minute * 1000
	return float64(sumMs) / float64(max(1, len(byDay))) / minuteMs, float64(longestMs) / minuteMs
}

// truth ends the simulation.
func (s *scheduler) truth() *Truth {
	s.applyChanges(s.spec.Period.End)
	recorded := &history.Recorded{
		From: history.Traits{Name: "exported files", MayLackJobs: true},
		Capacity: history.Inventory{
			Project: cmp.Or(s.spec.Project, "admin"), Location: cmp.Or(s.spec.Location, "US"),
			Reservations: s.spec.Reservations, Commitments: s.spec.Commitments,
			CommitmentsKnown: true, ReservationFairness: s.spec.ReservationFairness,
		},
		Set:    history.JobSet{Projects: s.workload.projects.list},
		Billed: map[string][]history.BilledMinute{},
	}
	for _, r := range s.reservations {
		s.abandon(r, 0)
		recorded.Set.Reservations = append(recorded.Set.Reservations, r.spec.Name)
		if r.spec.Name != history.OnDemand {
			recorded.Billed[r.spec.Name] = r.autoscaler.minutes(r.spec, s.spec.Period.End)
		}
	}
	recorded.Set.Jobs = s.jobs
	truth := &Truth{Recorded: recorded, Origins: sortTogether(&recorded.Set, s.origins)}
	truth.Runs = s.runsOf(truth)
	recorded.Capacity.JobSpan = spanOf(recorded.Set.Jobs)
	return truth
}

// sortTogether sorts jobs, and returns their origins in the new order.
func sortTogether(set *history.JobSet, origins []Origin) []Origin {
	originOf := make(map[*history.Job]Origin, len(origins))
	for i, job := range set.Jobs {
		originOf[job] = origins[i]
	}
	set.Sort()
	for i, job := range set.Jobs {
		origins[i] = originOf[job]
	}
	return origins
}

func (s *scheduler) runsOf(t *Truth) []PipelineRun {
	runs := make([]PipelineRun, len(s.workload.runs))
	for i, origin := range t.Origins {
		if origin.Run == 0 {
			continue
		}
		job, run := t.Set.Jobs[i], &runs[origin.Run-1]
		run.Project, run.CreatedMs = t.Set.Projects[job.Project], cmp.Or(run.CreatedMs, job.CreatedMs)
		if s.workload.runs[origin.Run-1].running == 0 {
			run.EndedMs = max(run.EndedMs, job.EndedMs)
		}
	}
	return runs
}

// spanOf returns the period from the first to the last second of some sorted jobs.
func spanOf(jobs []*history.Job) (span history.Period) {
	for i := range jobs {
		span = history.Period{Start: jobs[0].CreatedMs / 1000, End: max(span.End, lifetime(jobs[i]).End)}
	}
	return span
}

// lifetime returns the seconds from a job's creation to its end, or to its last work if it has none.
func lifetime(job *history.Job) history.Period {
	created := job.CreatedMs / 1000
	return history.Period{Start: created, End: max(created+1, job.Span().End, (job.EndedMs+999)/1000)}
}
