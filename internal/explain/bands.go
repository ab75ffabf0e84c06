package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// maxBands is how many groups or projects a chart tells apart.
const maxBands = 6

// costBands divides the days of some windows among the costliest names, the others and the idle slots.
func costBands(windows ...*days) []result.CostBand {
	used := map[string]float64{}
	for _, d := range windows {
		for name, own := range d.ledger.byName() {
			used[name] += own.charge.Used
		}
	}
	maps.DeleteFunc(used, func(name string, cost float64) bool { return cost == 0 || name == result.Others })
	names := slices.SortedFunc(maps.Keys(used), func(a, b string) int {
		return cmp.Or(cmp.Compare(used[b], used[a]), cmp.Compare(a, b))
	})
	names = names[:min(len(names), maxBands)]
	var bands []result.CostBand
	for _, name := range slices.Concat(names, []string{result.Others, result.Unused}) {
		bands = append(bands, result.CostBand{Name: name, Spent: map[int64]float64{}})
	}
	for _, d := range windows {
		for i, spent := range d.bands(names) {
			for k, day := range d.periods {
				bands[i].Spent[day.Start] += result.Round(spent[k])
			}
		}
	}
	return slices.DeleteFunc(bands, func(b result.CostBand) bool {
		return slices.Max(slices.Collect(maps.Values(b.Spent))) == 0
	})
}

// bands returns the daily cost of each name, then that of the others, and then that of the idle slots.
func (d *days) bands(names []string) (bands [][]float64) {
	for _, name := range names {
		bands = append(bands, d.used(func(e *entry) bool { return e.name == name }))
	}
	others := d.used(func(e *entry) bool { return !slices.Contains(names, e.name) })
	bands = append(bands, others)

	used, idle, allIdle := d.used(func(*entry) bool { return true }), make([]float64, len(d.periods)), d.ledger.unused
	for _, e := range d.ledger.entries {
		allIdle += e.charge.Idle
	}
	for k := range idle {
		idle[k] = max(0, d.spent[k]-used[k])
	}
	if allIdle = billing.Spent(allIdle, d.seconds); sum(idle) > allIdle {
		idle = apportion(allIdle, idle, nil)
	}
	// A job counts on the day of its creation, and its slots on that of their use, so each day is scaled to its cost.
	for k := range idle {
		if used[k] == 0 {
			others[k] = d.spent[k] - idle[k]
			continue
		}
		for _, band := range bands {
			band[k] *= (d.spent[k] - idle[k]) / used[k]
		}
	}
	return append(bands, idle)
}
