// Package pipeline finds the jobs that wait for each other.
//
// BigQuery's views hold no dependencies, but the times show them: the steps of a
// pipeline are created just after other jobs of the same submitter have ended.
package pipeline

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Dependencies are the pipeline runs among some jobs. A nil value has none.
type Dependencies struct {
	Runs []Run // by their first job

	jobs *history.JobSet
}

// Run is jobs of one submitter and project that wait for each other, wherever each of them ran.
type Run struct {
	Steps   []Step // in the order of creation
	StartMs int64  // when the first was created
	EndMs   int64  // when the last ended; zero if one is unfinished
}

// Step is one job of a run.
type Step struct {
	Job   int // index into the job set
	After int // the job whose end it followed, or NoJob if it kept a time of its own
	// InScript is true where After is the statement before it in a script, so it waits for that very job.
	// Any other step may have waited for several jobs, or just for one of its submitter's threads.
	InScript bool
}

// NoJob is the After of a step that follows none.
const NoJob = -1

// longestRunMs cuts the work of a submitter who never rests into runs of a day.
const longestRunMs = history.Day * 1000

// Infer finds which jobs wait for which. The jobs are sorted.
func Infer(jobs *history.JobSet, sampling history.Sampling) *Dependencies {
	d := &Dependencies{jobs: jobs}
	var linker linker
	var own tasks
	for _, submitted := range bySubmitter(jobs) {
		own.fill(submitted)
		if sampling.KeepsAll() {
			d.addRuns(&own, linker.links(own.spans, leastDeviations))
			continue
		}
		after := slices.Repeat([]int{NoJob}, len(own.spans))
		wholes, deviations := keptWhole(jobs.Jobs, &own, sampling)
		for _, whole := range wholes {
			spans := make([]Span, len(whole))
			for k, i := range whole {
				spans[k] = own.spans[i]
			}
			for k, earlier := range linker.links(spans, deviations) {
				if earlier != NoJob {
					after[whole[k]] = whole[earlier]
				}
			}
		}
		d.addRuns(&own, after)
	}
	slices.SortFunc(d.Runs, func(a, b Run) int { return cmp.Compare(a.Steps[0].Job, b.Steps[0].Job) })
	return d
}

// keptWhole returns the sets of a submitter's tasks in which sampling has broken no link, and how far beyond chance
// their scores must lie. Sampling keeps whatever looks like a run, so among many independent jobs it
// keeps lucky ones too. Unless nearly all tasks are in such runs, each must therefore prove itself.
func keptWhole(jobs []*history.Job, own *tasks, sampling history.Sampling) (sets [][]int, deviations float64) {
	const nearlyAll = 0.9
	all := make([]int, len(own.spans))
	for i := range all {
		all[i] = i
	}
	var weight, weightInRuns, lastStartMs int64
	for i, job := range own.firsts {
		first := jobs[job]
		weight += sampling.Weight(first)
		if first.RunStartMs == 0 {
			continue
		}
		if first.RunStartMs != lastStartMs {
			sets, lastStartMs = append(sets, nil), first.RunStartMs
		}
		sets[len(sets)-1] = append(sets[len(sets)-1], i)
		weightInRuns += sampling.Weight(first)
	}
	switch {
	case weight == int64(len(all)): // Every task is heavy.
		return [][]int{all}, leastDeviations
	case float64(weightInRuns) >= nearlyAll*float64(weight):
		return [][]int{slices.Concat(sets...)}, leastDeviations
	default:
		return sets, strictDeviations
	}
}

// addRuns gathers linked tasks into runs, given the task that each follows. A script without links is a run too.
func (d *Dependencies) addRuns(own *tasks, after []int) {
	tasks := own.spans
	followed := make([]bool, len(tasks))
	for _, earlier := range after {
		if earlier != NoJob {
			followed[earlier] = true
		}
	}
	linked := slices.Contains(followed, true)
	if !linked && own.later == nil {
		return
	}
	var run []int // tasks
	var busyUntil int64
	for i, t := range tasks {
		if !linked || after[i] == NoJob && !followed[i] && !startsWithFollowed(tasks, followed, i) {
			if own.later[i] != nil {
				d.addRun(own, after, []int{i})
			}
			continue
		}
		resumes := after[i] == NoJob && t.CreatedMs > busyUntil
		if len(run) > 0 && (resumes || t.CreatedMs-tasks[run[0]].CreatedMs >= longestRunMs) {
			d.addRun(own, after, run)
			run = run[:0]
		}
		run, busyUntil = append(run, i), max(busyUntil, t.EndedMs)
	}
	if len(run) > 0 {
		d.addRun(own, after, run)
	}
}

// startsWithFollowed reports whether a task was created along with one that others follow.
// A run's first tasks start together, and nothing need wait for the longest of them.
func startsWithFollowed(tasks []Span, followed []bool, i int) bool {
	const togetherMs, neighbors = 2000, 16
	for k := max(0, i-neighbors); k < min(len(tasks), i+neighbors); k++ {
		if followed[k] && abs(tasks[k].CreatedMs-tasks[i].CreatedMs) <= togetherMs {
			return true
		}
	}
	return false
}

func (d *Dependencies) addRun(own *tasks, after, indexes []int) {
	run, finished := Run{StartMs: own.spans[indexes[0]].CreatedMs}, true
	for _, task := range indexes {
		step := Step{After: NoJob}
		if _, inRun := slices.BinarySearch(indexes, after[task]); inRun {
			earlier := own.statements(after[task])
			step.After = earlier[len(earlier)-1]
		}
		for _, i := range own.statements(task) {
			step.Job = i
			run.Steps = append(run.Steps, step)
			endedMs := d.jobs.Jobs[i].EndedMs
			run.EndMs, finished = max(run.EndMs, endedMs), finished && endedMs != 0
			step = Step{After: i, InScript: true}
		}
	}
	if !finished {
		run.EndMs = 0
	}
	if len(run.Steps) > 1 {
		slices.SortFunc(run.Steps, func(a, b Step) int { return cmp.Compare(a.Job, b.Job) })
		d.Runs = append(d.Runs, run)
	}
}

func abs(ms int64) int64 { return max(ms, -ms) }
