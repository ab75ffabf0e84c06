package scenario

import (
	"fmt"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Route sends the queries that match all that it gives to a reservation, whatever their assignments.
type Route struct {
	Reservation string // a name, or history.NoneName
	Project     string
	Labels      history.Labels
	QueryHashes []string
}

// router finds the first route of each job. A job is compared only with the routes that name its hash or
// one of its labels, and with those that name neither.
type router struct {
	set     *history.JobSet
	routes  []Route
	byHash  map[string][]int
	byLabel map[[2]string][]int
	others  []int
}

func newRouter(set *history.JobSet, routes []Route) *router {
	r := &router{set: set, routes: routes, byHash: map[string][]int{}, byLabel: map[[2]string][]int{}}
	for i, route := range routes {
		for _, hash := range route.QueryHashes {
			r.byHash[hash] = append(r.byHash[hash], i)
		}
		switch {
		case len(route.QueryHashes) > 0:
		case route.Labels == "":
			r.others = append(r.others, i)
		default:
			for key, value := range route.Labels.All {
				r.byLabel[[2]string{key, value}] = append(r.byLabel[[2]string{key, value}], i)
			}
		}
	}
	return r
}

// routeOf returns a job's route, counted from one, or zero.
func (r *router) routeOf(job *history.Job) int {
	if len(r.routes) == 0 || job.AssignedAs() != history.QueryJobs {
		return 0
	}
	first, labels := len(r.routes), r.set.LabelsOf(job)
	try := func(routes []int) {
		for _, i := range routes {
			if i < first && r.routes[i].matches(r.set.Projects[job.Project], labels) {
				first = i
			}
		}
	}
	try(r.byHash[r.set.QueryOf(job)])
	try(r.others)
	if len(r.byLabel) > 0 {
		for key, value := range labels.All {
			try(r.byLabel[[2]string{key, value}])
		}
	}
	return (first + 1) % (len(r.routes) + 1)
}

func (r *Route) matches(project string, labels history.Labels) bool {
	for key, wanted := range r.Labels.All {
		if value, found := labels.Get(key); !found || value != wanted {
			return false
		}
	}
	return r.Project == "" || r.Project == project
}

// String says which jobs the route matches.
func (r Route) String() string {
	var parts []string
	if len(r.QueryHashes) > 0 {
		parts = append(parts, "query "+finding.Quoted(r.QueryHashes))
	}
	for key, value := range r.Labels.All {
		parts = append(parts, fmt.Sprintf("label %q = %q", key, value))
	}
	if r.Project != "" {
		parts = append(parts, fmt.Sprintf("project %q", r.Project))
	}
	return strings.Join(parts, ", ")
}
