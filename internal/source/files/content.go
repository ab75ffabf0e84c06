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
	Detailed []detailedHour
}

type detailedHour struct {
	Start  int64
	Counts detailCounts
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

// mostlyHas reports whether most jobs of a period are in a file with the column for some groups.
// Otherwise, as in older exports beside newer ones, they would pass for jobs without a value.
func (c *content) mostlyHas(kind history.GroupKind, p history.Period) bool {
	var all, detailed int
	for _, h := range c.Detailed {
		if p.Overlap(history.Period{Start: h.Start, End: h.Start + history.Hour}).Seconds() > 0 {
			all += h.Counts.Jobs
			detailed += map[history.GroupKind]int{
				history.ByQuery: h.Counts.Queries, history.ByLabel: h.Counts.Labels,
				history.ByUser: h.Counts.Users, history.ByJobType: h.Counts.Jobs,
			}[kind]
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
