package pipeline

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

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

// bySubmitter goes through the jobs as they lie in memory. Where submitters are unknown, each project is one.
func bySubmitter(set *history.JobSet) []tasks {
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
	all := make([]tasks, len(sizes))
	for number, size := range sizes {
		all[number] = tasks{spans: make([]Span, 0, size), firsts: make([]int, 0, size)}
	}
	for i, number := range ofJob {
		all[number].add(i, set.Jobs[i])
	}
	return all[1:]
}
