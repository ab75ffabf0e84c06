package explain

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// These bound the slowest runs, so that one long pipeline does not hide the others.
const (
	maxRuns          = 10
	maxRunsOfProject = 3
)

// startUpMs is how long any job may take to start.
const startUpMs = 2000

// slowestRuns lists the longest pipeline runs, each with its waits and with who had the slots meanwhile.
func slowestRuns(h History, dependencies *pipeline.Dependencies) []result.PipelineRun {
	set, listed := h.Jobs, []result.PipelineRun{}
	for _, run := range longestRuns(h, dependencies) {
		entry := result.PipelineRun{
			Project: set.Projects[set.Jobs[run.Steps[0].Job].Project], StartTime: history.Format(run.StartMs / 1000),
			Minutes: result.Round(float64(run.EndMs-run.StartMs) / 1000 / history.Minute),
		}
		if lost, known := waitsOf(h, run); known {
			var seconds float64
			for _, bySecond := range lost {
				seconds += sum(bySecond)
			}
			entry.WaitingMinutes = new(min(entry.Minutes, result.Round(seconds/history.Minute)))
			if taken, all := slotsDuring(h, run, lost); len(taken) > 0 {
				project := largest(taken)
				entry.SlotsTakenBy, entry.TakenPercent = &project, new(result.Round(usage.Percent(taken[project], all)))
			}
		}
		listed = append(listed, entry)
	}
	return listed
}

func longestRuns(h History, dependencies *pipeline.Dependencies) (longest []*pipeline.Run) {
	if dependencies == nil {
		return nil
	}
	jobs, has, window := h.Jobs.Jobs, h.has(), h.Scope.Location.Window()
	var runs []*pipeline.Run
	for i := range dependencies.Runs {
		run := &dependencies.Runs[i]
		if run.Timed(window) && slices.ContainsFunc(run.Steps, func(s pipeline.Step) bool { return has(jobs[s.Job]) }) {
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b *pipeline.Run) int { return cmp.Compare(b.EndMs-b.StartMs, a.EndMs-a.StartMs) })
	ofProject := map[uint32]int{}
	for _, run := range runs {
		project := jobs[run.Steps[0].Job].Project
		ofProject[project]++
		if ofProject[project] <= maxRunsOfProject && len(longest) < maxRuns {
			longest = append(longest, run)
		}
	}
	return longest
}

func periodOf(run *pipeline.Run) history.Period {
	return history.Period{Start: run.StartMs / 1000, End: run.EndMs/1000 + 1}
}

// criticalPath returns the job that ended a run, the one that it followed, and so on.
func criticalPath(jobs []*history.Job, run *pipeline.Run) (path []*history.Job) {
	step := slices.MaxFunc(run.Steps, func(a, b pipeline.Step) int {
		return cmp.Compare(jobs[a.Job].EndedMs, jobs[b.Job].EndedMs)
	})
	for {
		path = append(path, jobs[step.Job])
		k, found := stepOf(run, step.After)
		if !found || step.After >= step.Job {
			return path
		}
		step = run.Steps[k]
	}
}

func stepOf(run *pipeline.Run, job int) (index int, found bool) {
	return slices.BinarySearchFunc(run.Steps, job, func(s pipeline.Step, job int) int { return cmp.Compare(s.Job, job) })
}

// waitsOf returns the time that a run's critical path lost, by reservation and by second of the run.
//
// A job loses the time that it is queued. While no more slots are to be had, it also loses the part of
// each second that its runnable units make up of all that it could have run.
func waitsOf(h History, run *pipeline.Run) (lost [][]float64, known bool) {
	set, period := h.Jobs, periodOf(run)
	lost = make([][]float64, len(set.Reservations))
	for _, job := range criticalPath(set.Jobs, run) {
		full := fullness(h.Scope.Location, set.Reservations[job.Reservation])
		if full == nil || job.Coarse || job.NoRunnable {
			return nil, false
		}
		if lost[job.Reservation] == nil {
			lost[job.Reservation] = make([]float64, period.Seconds())
		}
		bySecond := lost[job.Reservation]
		for second := (job.CreatedMs + startUpMs) / 1000; second < min(job.StartedMs/1000, period.End); second++ {
			bySecond[second-period.Start] = 1
		}
		for i, units := range job.Timeline.Runnable {
			if second := job.FirstSecond + int64(i); units > 0 && period.Contains(second) && full(second) {
				bySecond[second-period.Start] = float64(units) / (float64(units) + float64(job.Timeline.SlotMs[i])/1000)
			}
		}
	}
	return lost, true
}

// fullness returns the test of whether a place had no more slots to give in a second, or nil if its size is unknown.
func fullness(location *usage.Location, reservation string) func(second int64) bool {
	if reservation == history.OnDemand {
		streams := location.Streams.In(history.OnDemand)
		return func(second int64) bool {
			var slotMs float64
			for _, stream := range streams {
				slotMs += float64(stream.Load.At(second))
			}
			return usage.OnDemandFull(slotMs / 1000)
		}
	}
	r := location.Reservation(reservation)
	if r == nil {
		return nil
	}
	// A reservation that could get no slots at all is at no peak, and has no load.
	return func(second int64) bool {
		return r.Account().AtPeak.Has(second) || r.Load.At(second) == 0
	}
}

// slotsDuring returns the slots that a run waited for, by the project whose other jobs had them, and their sum with
// the run's own. Each second counts by the time that the run lost in it.
func slotsDuring(h History, run *pipeline.Run, lost [][]float64) (taken map[string]float64, all float64) {
	set, period := h.Jobs, periodOf(run)
	weights := make([][]float64, len(set.Reservations))
	for rival, name := range set.Reservations {
		for victim, bySecond := range lost {
			if bySecond != nil {
				weights[rival] = addRivalry(weights[rival], h.Scope.Location, set.Reservations[victim], name, bySecond, period)
			}
		}
	}
	taken = map[string]float64{}
	for i := 0; i < len(set.Jobs) && set.Jobs[i].CreatedMs <= run.EndMs; i++ {
		job := set.Jobs[i]
		shared := job.Span().Overlap(period)
		if shared.Seconds() == 0 || weights[job.Reservation] == nil {
			continue
		}
		var slotMs float64
		for second := shared.Start; second < shared.End; second++ {
			slotMs += weights[job.Reservation][second-period.Start] * float64(job.Timeline.SlotMs[second-job.FirstSecond])
		}
		slotMs *= float64(h.Sampling.Weight(job))
		all += slotMs
		if _, own := stepOf(run, i); !own && slotMs > 0 {
			taken[set.Projects[job.Project]] += slotMs
		}
	}
	return taken, all
}

// addRivalry adds, for each second, the time lost in one place times the share of a rival's slots that could have gone
// there. That is all of its own, and of a neighbor's the fixed slots that it could have borrowed.
func addRivalry(
	weights []float64, location *usage.Location, victim, rival string, lost []float64, period history.Period,
) []float64 {
	own, other := location.Reservation(victim), location.Reservation(rival)
	if victim != rival && (own == nil || other == nil || own.Pool != other.Pool) {
		return weights
	}
	if weights == nil {
		weights = make([]float64, len(lost))
	}
	if victim == rival {
		for k := range lost {
			weights[k] += lost[k]
		}
		return weights
	}
	schedule := capacity.NewSchedule(own.Pool.Epochs)
	for k := range lost {
		second := period.Start + int64(k)
		epoch, slots := schedule.Epoch(second), float64(other.Load.At(second))/1000
		if lost[k] > 0 && slots > 0 && capacity.Borrows(epoch.Reservations[own.Index]) {
			_, fixed := epoch.Alone(other.Index)
			fixed = min(fixed, epoch.Standing()-epoch.Reservations[own.Index].Baseline)
			weights[k] += lost[k] * min(1, float64(fixed)/slots)
		}
	}
	return weights
}
