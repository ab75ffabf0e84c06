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

// run sums the jobs of a run or a script.
type run struct {
	first            int // its first job's index
	startMs, untilMs int64
	jobs, slotMs     int64
}

func (r *run) add(job *Job) {
	r.untilMs, r.jobs, r.slotMs = max(r.untilMs, job.untilMs()), r.jobs+1, r.slotMs+job.SlotMs()
}

// mark returns a job with its RunStartMs and RunClass.
func (r *run) mark(job *Job) Job {
	marked := *job
	marked.RunStartMs, marked.RunClass = r.startMs, uint8(WorkClass(r.slotMs/r.jobs))
	return marked
}

func (j *Job) untilMs() int64 { return max(j.EndedMs, j.CreatedMs+1) }

func (j *Job) submitter() uint64 { return uint64(j.Project)<<32 | uint64(j.Submitter) }

// task is a job, or all statements of a script.
type task struct{ fromMs, untilMs int64 }

// busyPeriod is a submitter's latest. Once it is too long to be a run, it lists no tasks or jobs.
type busyPeriod struct {
	task
	tasks []task
	jobs  []int
}

// runFinder goes through sorted jobs, and holds only the busy period that each submitter is in.
type runFinder struct {
	jobs []*Job
	runs []*run // of each job
}

// findRuns returns the run of each of some sorted jobs, which is nil for a job in none.
func findRuns(ctx context.Context, jobs []*Job) ([]*run, error) {
	f, periods := runFinder{jobs, scriptsOf(jobs)}, map[uint64]*busyPeriod{}
	for i, job := range jobs {
		if i%leastShare == 0 && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		period := periods[job.submitter()]
		if period == nil {
			period = &busyPeriod{task: task{job.CreatedMs, job.CreatedMs}}
			periods[job.submitter()] = period
		}
		f.add(period, i)
	}
	for _, period := range periods {
		f.end(period)
	}
	return f.runs, nil
}

// scriptsOf returns each job's script, or nil.
func scriptsOf(jobs []*Job) []*run {
	ofJobs, scripts := make([]*run, len(jobs)), map[[2]uint64]*run{}
	for i, job := range jobs {
		if job.Parent == 0 {
			continue
		}
		key := [2]uint64{job.submitter(), uint64(job.Parent)}
		if ofJobs[i] = scripts[key]; ofJobs[i] == nil {
			ofJobs[i] = &run{first: i, startMs: job.CreatedMs}
			scripts[key] = ofJobs[i]
		}
		ofJobs[i].add(job)
	}
	return ofJobs
}

func (f *runFinder) add(period *busyPeriod, index int) {
	job, script := f.jobs[index], f.runs[index]
	if script == nil || script.first == index {
		next := task{job.CreatedMs, job.untilMs()}
		if script != nil {
			next.untilMs = script.untilMs
		}
		if next.fromMs > period.untilMs+Runs.PauseMs {
			f.end(period)
			period.task = next
		}
		period.untilMs, period.tasks = max(period.untilMs, next.untilMs), append(period.tasks, next)
		if next.fromMs-period.fromMs > Runs.LongestMs {
			period.tasks, period.jobs = period.tasks[:0], period.jobs[:0]
		}
	}
	if len(period.tasks) > 0 {
		period.jobs = append(period.jobs, index)
	}
	if script != nil && script.jobs == 1 {
		f.runs[index] = nil
	}
}

// end makes a period's jobs one run, if it is one, and empties it.
func (f *runFinder) end(period *busyPeriod) {
	if isRun(period.tasks) {
		whole := &run{startMs: period.fromMs}
		for _, index := range period.jobs {
			whole.add(f.jobs[index])
			f.runs[index] = whole
		}
	}
	period.tasks, period.jobs = period.tasks[:0], period.jobs[:0]
}

func isRun(period []task) bool {
	if len(period) <= 1 {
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

// WithRuns returns a copy of some sorted jobs that says which run each is in. It shares their timelines.
func (s *JobSet) WithRuns(ctx context.Context) (*JobSet, error) {
	marked := &JobSet{s.Projects, s.Reservations, CopyJobs(s.Jobs), s.Tags}
	runs, err := findRuns(ctx, s.Jobs)
	for i, r := range runs {
		if r != nil {
			*marked.Jobs[i] = r.mark(s.Jobs[i])
		}
	}
	return marked, err
}
