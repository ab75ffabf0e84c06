package result

import (
	"cmp"
	"maps"
	"slices"
)

// ProjectKeys returns each project's key in a result: its id or, past the most that are
// listed, Others. The ones that the user named are always listed, and then the largest.
func ProjectKeys(slotMs map[string]int64, named []string) map[string]string {
	rank := func(id string) int {
		if slices.Contains(named, id) {
			return 0
		}
		return 1
	}
	ids := slices.SortedFunc(maps.Keys(slotMs), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(slotMs[b], slotMs[a]), cmp.Compare(a, b))
	})
	keys := map[string]string{Unused: Unused}
	for k, id := range ids {
		keys[id] = id
		if k >= MaxProjects && rank(id) > 0 {
			keys[id] = Others
		}
	}
	return keys
}

// ListedCosts sums the projects' costs by their keys in a result.
func ListedCosts(costs map[string]float64, keys map[string]string) map[string]float64 {
	listed := map[string]float64{}
	for _, id := range slices.Sorted(maps.Keys(costs)) {
		listed[keys[id]] += costs[id]
	}
	return listed
}

// MoneyIf returns an amount for a result, which is null where it is not known.
func MoneyIf(known bool, amount float64) *float64 {
	if !known {
		return nil
	}
	return new(Money(amount))
}

// PipelinesOf returns the lengths of a project's pipelines, given in minutes.
func PipelinesOf(average, longest float64) Pipelines {
	return Pipelines{PipelineMinutes: new(Round(average)), LongestPipelineMinutes: new(Round(longest))}
}
