package scenario

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Work is a window's jobs, divided so that every scenario runs each workload in one place.
type Work struct {
	Workloads []Workload // sorted by reservation and then by project
	Of        []int32    // by job: its workload, or NoWorkload
}

// NoWorkload is that of a job which the request does not select.
const NoWorkload = -1

// Workload is jobs of one project that really ran in one place, and that no assignment or route tells apart.
// A project may have several in one place.
type Workload struct {
	Reservation           string // or history.OnDemand, history.Elsewhere, or a name that no pool has
	Project               string
	history.ProjectTotals // those of a project's workloads in one place add up to its exact totals there
}

// Divide returns the workloads of the streams that a request wants.
func Divide(request history.Request, totals *history.Totals, set *history.JobSet) *Work {
	w := &Work{Of: slices.Repeat([]int32{NoWorkload}, len(set.Jobs))}
	for stream, sums := range totals.Streams {
		for id, project := range sums.Projects {
			if request.Wants(stream) {
				w.Workloads = append(w.Workloads, Workload{stream.Reservation, id, *project})
			}
		}
	}
	slices.SortFunc(w.Workloads, func(a, b Workload) int {
		return cmp.Or(cmp.Compare(a.Reservation, b.Reservation), cmp.Compare(a.Project, b.Project))
	})
	byName := map[[2]string]int32{}
	for i, workload := range w.Workloads {
		byName[[2]string{workload.Reservation, workload.Project}] = int32(i)
	}
	for i := range set.Jobs {
		job := &set.Jobs[i]
		index, found := byName[[2]string{set.Reservations[job.Reservation], set.Projects[job.Project]}]
		if found && job.Touches(&request.Window) {
			w.Of[i] = index
		}
	}
	return w
}
