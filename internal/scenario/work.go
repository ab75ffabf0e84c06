package scenario

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Work is a window's jobs, divided so that every scenario runs each workload in one place.
type Work struct {
	Jobs      *history.JobSet
	Sampling  history.Sampling
	Routes    []Route    // those by which it is divided
	Workloads []Workload // sorted by reservation and then by project
	Of        []int32    // by job: its workload, or NoWorkload
	Weights   []uint32   // by job: how many it stands for

	byProject map[string][]int
}

// NoWorkload is that of a job which the request does not select.
const NoWorkload = -1

// Workload is jobs of one project that really ran in one place, and that no assignment or route tells apart.
// A project may have several in one place.
type Workload struct {
	Reservation string // or history.OnDemand, history.Elsewhere, or a name that no pool has
	Project     string
	JobType     string // of the assignments that it follows
	Principal   string // the account that runs it, if an assignment names that
	Route       int    // the first of Work.Routes that it matches, counted from one; zero for none

	// The totals of a project's workloads in one place add up to its exact totals there.
	history.ProjectTotals
	Halves  [2]history.ProjectTotals // by the half of the window in which a job was created, as the sample has them
	Needs   Needs
	Created history.Period // from its first job to its last, whatever their routes
}

// Division says which jobs a scenario may have to tell apart, beyond their projects and types.
type Division struct {
	Principals []string
	Routes     []Route
	Continuous []string // reservations that take only continuous queries, which not every export marks
}

// Details returns the columns that the division needs.
func (d Division) Details() history.Details {
	return history.Details{
		Users:   len(d.Principals) > 0,
		Queries: slices.ContainsFunc(d.Routes, func(r Route) bool { return len(r.QueryHashes) > 0 }),
		Labels:  slices.ContainsFunc(d.Routes, func(r Route) bool { return r.Labels != "" }),
	}
}

// Divide returns the workloads of the streams that a request wants.
func Divide(
	request history.Request, totals *history.Totals, set *history.JobSet, sampling history.Sampling, by Division,
) *Work {
	w := &Work{Jobs: set, Sampling: sampling, Routes: by.Routes}
	w.Of, w.Weights = make([]int32, len(set.Jobs)), make([]uint32, len(set.Jobs))
	w.sortJobs(request, by)

	type home struct{ reservation, project string }
	byHome := map[home][]int{}
	for i, workload := range w.Workloads {
		key := home{workload.Reservation, workload.Project}
		byHome[key] = append(byHome[key], i)
	}
	for stream, sums := range totals.Streams {
		for id, exact := range sums.Projects {
			if parts := byHome[home{stream.Reservation, id}]; len(parts) > 0 {
				w.shareTotals(parts, *exact)
			} else if request.Wants(stream) { // The sample has none of its jobs.
				w.Workloads = append(w.Workloads, Workload{
					Reservation: stream.Reservation, Project: id, JobType: history.QueryJobs, ProjectTotals: *exact,
				})
			}
		}
	}
	w.sortWorkloads()
	return w.Indexed()
}

// sortJobs hands each job to its workload, in the order in which the workloads first appear.
func (w *Work) sortJobs(request history.Request, by Division) {
	type key struct {
		reservation, project uint32
		principal, route     int
		jobType              string
	}
	set, selection, router := w.Jobs, w.Jobs.Select(request), newRouter(w.Jobs, by.Routes)
	principals := append([]string{""}, by.Principals...)
	var keys []key
	known, last := map[key]int32{}, make([]int32, len(set.Projects)) // Most jobs are like their project's last.
	for i, job := range set.Jobs {
		if !selection.Has(job) {
			w.Of[i] = NoWorkload
			continue
		}
		k := key{job.Reservation, job.Project, 0, router.routeOf(job), job.AssignedAs()}
		if len(by.Continuous) > 0 && slices.Contains(by.Continuous, set.Reservations[job.Reservation]) {
			k.jobType, k.route = history.ContinuousJobs, 0
		}
		if len(by.Principals) > 0 {
			k.principal = max(0, slices.Index(principals, set.UserOf(job)))
		}
		index, found := last[job.Project], len(keys) > 0
		if !found || keys[index] != k {
			index, found = known[k]
		}
		if !found {
			index, known[k], keys = int32(len(keys)), int32(len(keys)), append(keys, k)
			w.Workloads = append(w.Workloads, Workload{
				Reservation: set.Reservations[k.reservation], Project: set.Projects[k.project], JobType: k.jobType,
				Principal: principals[k.principal], Route: k.route, Created: history.Period{Start: job.CreatedMs / 1000},
			})
		}
		w.Of[i], w.Weights[i], last[job.Project] = index, uint32(w.Sampling.Weight(job)), index
		w.Workloads[index].add(job, &request.Window, int64(w.Weights[i]))
	}
	created := map[key]history.Period{}
	for index, k := range keys {
		k.route = 0
		own := w.Workloads[index].Created
		created[k] = history.Period{Start: cmp.Or(created[k].Start, own.Start), End: max(created[k].End, own.End)}
	}
	for index, k := range keys {
		k.route = 0
		w.Workloads[index].Created = created[k]
	}
}

func (w *Workload) add(job *history.Job, window *history.Window, weight int64) {
	own := job.TotalsIn(window)
	for _, figure := range figuresOf(&own) {
		*figure *= weight
	}
	w.ProjectTotals, w.Created.End = w.Plus(own), job.CreatedMs/1000
	half := HalfOf(job, window)
	w.Halves[half] = w.Halves[half].Plus(own)
	w.Needs.add(job, own, weight, window)
}

// HalfOf returns the half of a window in which a job was created: zero or one.
func HalfOf(job *history.Job, window *history.Window) int {
	if 2*(job.CreatedMs/1000) < window.Start+window.End {
		return 0
	}
	return 1
}

func figuresOf(t *history.ProjectTotals) [5]*int64 {
	return [...]*int64{&t.Jobs, &t.SlotMs, &t.OnDemandBytes, &t.ModelBytes, &t.UnpricedSlotMs}
}

// shareTotals scales what the sample gives some workloads, so that they add up to their exact totals.
func (w *Work) shareTotals(parts []int, exact history.ProjectTotals) {
	var sampled history.ProjectTotals
	for _, i := range parts {
		sampled = sampled.Plus(w.Workloads[i].ProjectTotals)
	}
	for f, left := range figuresOf(&exact) {
		scale := float64(*left) / float64(max(1, *figuresOf(&sampled)[f]))
		for _, i := range parts {
			figure := figuresOf(&w.Workloads[i].ProjectTotals)[f]
			*figure = min(*left, int64(math.Round(float64(*figure)*scale)))
			*left -= *figure
		}
		*figuresOf(&w.Workloads[parts[0]].ProjectTotals)[f] += *left
	}
}

func (w *Work) sortWorkloads() {
	order, sorted := make([]int32, len(w.Workloads)), make([]Workload, len(w.Workloads))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, k int32) int {
		a, b := &w.Workloads[i], &w.Workloads[k]
		return cmp.Or(
			cmp.Compare(a.Reservation, b.Reservation), cmp.Compare(a.Project, b.Project), cmp.Compare(a.JobType, b.JobType),
			cmp.Compare(a.Principal, b.Principal), cmp.Compare(a.Route, b.Route),
		)
	})
	newIndex := make([]int32, len(order))
	for to, from := range order {
		sorted[to], newIndex[from] = w.Workloads[from], int32(to)
	}
	for i, from := range w.Of {
		if from != NoWorkload {
			w.Of[i] = newIndex[from]
		}
	}
	w.Workloads = sorted
}

// Indexed returns the work, once its workloads can be found by project.
func (w *Work) Indexed() *Work {
	w.byProject = map[string][]int{}
	for i, workload := range w.Workloads {
		w.byProject[workload.Project] = append(w.byProject[workload.Project], i)
	}
	return w
}

// OfProject returns a project's workloads.
func (w *Work) OfProject(id string) []int { return w.byProject[id] }

// Where returns the workloads that pass a test.
func (w *Work) Where(wanted func(*Workload) bool) (indexes []int) {
	for i := range w.Workloads {
		if wanted(&w.Workloads[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Projects returns the ids of some workloads' projects, sorted.
func (w *Work) Projects(workloads []int) (ids []string) {
	for _, i := range workloads {
		ids = append(ids, w.Workloads[i].Project)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// Sum adds some workloads up.
func (w *Work) Sum(workloads []int) (sum history.ProjectTotals) {
	for _, i := range workloads {
		sum = sum.Plus(w.Workloads[i].ProjectTotals)
	}
	return sum
}

// MostAtOnce returns the most jobs of some workloads that were running or pending at one time.
func (w *Work) MostAtOnce(workloads []int) (most int64) {
	type event struct{ ms, change int64 }
	var events []event
	for i := 0; i < len(w.Of) && len(workloads) > 0; i++ {
		if job := w.Jobs.Jobs[i]; slices.Contains(workloads, int(w.Of[i])) {
			weight := int64(w.Weights[i])
			events = append(events, event{job.CreatedMs, weight}, event{cmp.Or(job.EndedMs, math.MaxInt64), -weight})
		}
	}
	slices.SortFunc(
		events,
		func(a, b event) int { return cmp.Or(cmp.Compare(a.ms, b.ms), cmp.Compare(a.change, b.change)) },
	)
	var running int64
	for _, e := range events {
		running += e.change
		most = max(most, running)
	}
	return most
}
