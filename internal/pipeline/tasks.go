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

func (t *tasks) add(index int, job *history.Job) {
	if job.Parent != 0 {
		if t.scripts == nil {
			t.later, t.scripts = map[int][]int{}, map[uint32]int{}
		}
		if task, begun := t.scripts[job.Parent]; begun {
			t.later[task], t.spans[task].EndedMs = append(t.later[task], index), job.EndedMs
			return
		}
		t.scripts[job.Parent] = len(t.spans)
	}
	t.spans, t.firsts = append(t.spans, Span{job.CreatedMs, job.EndedMs}), append(t.firsts, index)
}

// statements returns all the jobs of a task.
func (t *tasks) statements(task int) []int {
	return append(t.firsts[task:task+1:task+1], t.later[task]...)
}

// fill makes the tasks those of some jobs, in the memory of the last.
func (t *tasks) fill(set *history.JobSet, indexes []int32) {
	*t = tasks{spans: slices.Grow(t.spans[:0], len(indexes)), firsts: slices.Grow(t.firsts[:0], len(indexes))}
	for _, i := range indexes {
		t.add(int(i), set.Jobs[i])
	}
}

// bySubmitter returns the indexes of each one's jobs. Where submitters are unknown, each project is one.
func bySubmitter(set *history.JobSet) [][]int32 {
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
	all := make([][]int32, len(sizes))
	for number, size := range sizes {
		all[number] = make([]int32, 0, size)
	}
	for i, number := range ofJob {
		all[number] = append(all[number], int32(i))
	}
	return all[1:]
}
