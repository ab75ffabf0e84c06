package history

import (
	"context"
	"slices"
)

// RunRule says which jobs a sample keeps or drops together.
//
// A task is a job, or all statements of a script. A submitter's tasks form busy periods, wherever they
// ran. A busy period is a run if more of its tasks were created soon after another ended than soon before.
// That is never so for independent jobs, however many. A script outside such a period is a run too.
//
// The rule is looser than the replay's search for dependencies, so that a sample breaks no
// pipeline that the search would find, and it is simple enough for BigQuery to apply as well.
type RunRule struct {
	PauseMs   int64   // a longer pause ends a busy period
	LongestMs int64   // a busy period that goes on for longer is no run, so a day and its neighbors decide
	GapsMs    []int64 // what "soon" may mean
	OneIn     int64   // the excess must be over one task in so many
}

// Runs is the rule that every source follows.
var Runs = RunRule{
	PauseMs: 120_000, LongestMs: 18 * Hour * 1000, OneIn: 8,
	GapsMs: []int64{250, 500, 1000, 2000, 4000, 8000, 15_000, 30_000, 60_000},
}

// task is a job, or all statements of a script.
type task struct {
	fromMs, untilMs int64
	jobs            []*Job
}

// markRuns sets RunStartMs and RunClass. The jobs are sorted.
func (s *JobSet) markRuns(ctx context.Context) error {
	type submitter struct{ project, submitter uint32 }
	groups := map[submitter][]*Job{}
	for _, job := range s.Jobs {
		key := submitter{job.Project, job.Submitter}
		groups[key] = append(groups[key], job)
	}
	for _, jobs := range groups {
		for tasks := tasksOf(jobs); len(tasks) > 0; {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			period := firstBusyPeriod(tasks)
			tasks = tasks[len(period):]
			if isRun(period) {
				markRun(period)
				continue
			}
			for i := range period {
				if len(period[i].jobs) > 1 {
					markRun(period[i : i+1])
				}
			}
		}
	}
	return nil
}

func tasksOf(jobs []*Job) []task {
	tasks, scripts := make([]task, 0, len(jobs)), map[uint32]int{}
	for i, job := range jobs {
		untilMs := max(job.EndedMs, job.CreatedMs+1)
		if place, begun := scripts[job.Parent]; begun {
			tasks[place].jobs = append(tasks[place].jobs, job)
			tasks[place].untilMs = max(tasks[place].untilMs, untilMs)
			continue
		}
		if job.Parent != 0 {
			scripts[job.Parent] = len(tasks)
		}
		tasks = append(tasks, task{job.CreatedMs, untilMs, jobs[i : i+1 : i+1]})
	}
	return tasks
}

func firstBusyPeriod(tasks []task) []task {
	busyUntilMs := tasks[0].untilMs
	for i, t := range tasks {
		if t.fromMs > busyUntilMs+Runs.PauseMs {
			return tasks[:i]
		}
		busyUntilMs = max(busyUntilMs, t.untilMs)
	}
	return tasks
}

func isRun(period []task) bool {
	if len(period) == 1 || period[len(period)-1].fromMs-period[0].fromMs > Runs.LongestMs {
		return false
	}
	ends := make([]int64, len(period))
	for i, t := range period {
		ends[i] = t.untilMs
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)
	excess := make([]int64, len(Runs.GapsMs))
	for _, t := range period {
		next, _ := slices.BinarySearch(ends, t.fromMs+1)
		last := next - 1
		if ends[next] == t.untilMs { // A task's own end is no evidence.
			next++
		}
		for i, gapMs := range Runs.GapsMs {
			if last >= 0 && t.fromMs-ends[last] <= gapMs {
				excess[i]++
			}
			if next < len(ends) && ends[next]-t.fromMs <= gapMs {
				excess[i]--
			}
		}
	}
	return Runs.OneIn*slices.Max(excess) > int64(len(period))
}

func markRun(tasks []task) {
	var jobs, slotMs int64
	for _, t := range tasks {
		for _, job := range t.jobs {
			jobs++
			slotMs += job.SlotMs()
		}
	}
	for _, t := range tasks {
		for _, job := range t.jobs {
			job.RunStartMs, job.RunClass = tasks[0].fromMs, uint8(WorkClass(slotMs/jobs))
		}
	}
}
