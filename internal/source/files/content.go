package files

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// content is what the files hold. Its fields are exported for gob.
type content struct {
	history.Recorded
	Examples []string                     // a job of each of Tags.Queries
	Unusable map[history.GroupKind]string // why a column that the files have gives no groups
	Detailed map[int64]detailCounts       // by hour
}

// detailCounts counts jobs by the columns that their files have, which are mostly the same for all.
type detailCounts []detailCount

type detailCount struct {
	Known history.Details
	Jobs  int
}

func (d *detailCounts) add(known history.Details) {
	if i := slices.IndexFunc(*d, func(c detailCount) bool { return c.Known == known }); i >= 0 {
		(*d)[i].Jobs++
	} else {
		*d = append(*d, detailCount{known, 1})
	}
}

// mayBeCached is false where the jobs are too many, or an assignment names someone's address.
func (c *content) mayBeCached() bool {
	assigned := slices.Clone(c.Capacity.Unreserved)
	for _, r := range c.Capacity.Reservations {
		assigned = append(assigned, r.Assignments...)
	}
	return c.Stored == nil && !slices.ContainsFunc(assigned, func(a history.Assignment) bool { return a.Principal != "" })
}

// lacksAddresses is true of content from the cache, if the files have any.
func (c *content) lacksAddresses() bool { return len(c.Set.Users) > 1 && c.Set.Users[1] == "" }

// mostlyHas reports whether most jobs of a period are in a file with some columns.
// Otherwise, as in older exports beside newer ones, they would pass for jobs without a value.
func (c *content) mostlyHas(needed history.Details, p history.Period) bool {
	var all, detailed int
	for hour := history.FloorTo(p.Start, history.Hour); hour < p.End; hour += history.Hour {
		for _, count := range c.Detailed[hour] {
			if all += count.Jobs; either(count.Known, needed) == count.Known {
				detailed += count.Jobs
			}
		}
	}
	return 2*detailed >= all
}

// examplesOf returns a job of each query that is listed.
func (c *content) examplesOf(groups *history.Groups) map[string]string {
	listed, examples := map[string]bool{}, map[string]string{}
	for key := range groups.Sums {
		listed[key.Value] = key.Value != ""
	}
	for i, query := range c.Set.Queries {
		if listed[query] {
			examples[query] = c.Examples[i]
		}
	}
	return examples
}
