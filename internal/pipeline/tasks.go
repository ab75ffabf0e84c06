package pipeline

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// tasks are what one submitter starts and then waits for, in the order of
// creation. Each is one job, or the statements of one script.
type tasks struct {
	spans   []Span
	firsts  []int          // each one's first job, as an index into the job set
	later   map[int][]int  // the other jobs of each script that has any
	scripts map[uint32]int // the task of each parent
}

// submission is the little that is needed of a job. A submitter's lie together, where its jobs do not.
type submission struct {
	Span
	index  int32 // into the job set
	parent uint32
}

func (t *tasks) add(job *submission) {
	index := int(job.index)
	if job.parent != 0 {
		if t.scripts == nil {
			t.later, t.scripts = map[int][]int{}, map[uint32]int{}
		}
		if task, begun := t.scripts[job.parent]; begun {
			t.later[task], t.spans[task].EndedMs = append(t.later[task], index), job.EndedMs
			return
		}
		t.scripts[job.parent] = len(t.spans)
	}
	t.spans, t.firsts = append(t.spans, job.Span), append(t.firsts, index)
}

// statements returns all the jobs of a task.
func (t *tasks) statements(task int) []int {
	return append(t.firsts[task:task+1:task+1], t.later[task]...)
}

// fill makes the tasks those of some jobs, in the memory of the last.
func (t *tasks) fill(jobs []submission) {
	*t = tasks{spans: slices.Grow(t.spans[:0], len(jobs)), firsts: slices.Grow(t.firsts[:0], len(jobs))}
	for i := range jobs {
		t.add(&jobs[i])
	}
}

// bySubmitter returns each one's jobs. Where submitters are unknown, each project is one.
func bySubmitter(set *history.JobSet) [][]submission {
	type key struct{ project, submitter uint32 }
	type numbered struct {
		key
		number int32 // from one
	}
	numbers, lastOfProject := map[key]int32{}, make([]numbered, len(set.Projects))
	ofJob, sizes := make([]int32, len(set.Jobs)), []int{0}
	for i, job := range set.Jobs {
		k, last := key{job.Project, job.Submitter}, &lastOfProject[job.Project]
		if last.key != k || last.number == 0 {
			if numbers[k] == 0 {
				numbers[k], sizes = int32(len(sizes)), append(sizes, 0)
			}
			*last = numbered{k, numbers[k]}
		}
		ofJob[i] = last.number
		sizes[last.number]++
	}
	all := make([][]submission, len(sizes))
	for number, size := range sizes {
		all[number] = make([]submission, 0, size)
	}
	for i, number := range ofJob {
		job := set.Jobs[i]
		all[number] = append(all[number], submission{Span{job.CreatedMs, job.EndedMs}, int32(i), job.Parent})
	}
	return all[1:]
}
