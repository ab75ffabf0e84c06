package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// maxFailedMerges is how many merges in a row may fail before less likely ones are given up.
const maxFailedMerges = 3

// merge moves all of a reservation's projects into a larger one, the likeliest pairs first.
func (l *leverSearch) merge(ctx context.Context) {
	tried := map[[2]int]bool{}
	for failures := 0; l.canGoOn() && failures < maxFailedMerges; {
		projects := map[int][]*movable{}
		for _, m := range l.movables() {
			projects[m.place] = append(projects[m.place], m)
		}
		var pair [2]int
		most, inUse := l.worthwhileGain(), l.inUse()
		found := false
		for _, from := range inUse {
			if !l.canEmpty(from, projects[from]) {
				continue
			}
			for _, into := range inUse {
				if gain := l.mostSavedByMerging(from, into); gain > most && !tried[[2]int{from, into}] {
					pair, most, found = [2]int{from, into}, gain, true
				}
			}
		}
		if !found {
			return
		}
		tried[pair], tried[[2]int{pair[1], pair[0]}] = true, true
		failures++
		if l.moveTogether(ctx, projects[pair[0]], []int{pair[1]}) {
			failures = 0
		}
	}
}

// canEmpty reports whether moving some projects would leave a reservation with no work and no purpose.
func (l *leverSearch) canEmpty(reservation int, projects []*movable) bool {
	if l.problem.Reservations[reservation].Pinned || l.best.Scenario.Reservations[reservation].Concurrency > 0 {
		return false
	}
	return !slices.ContainsFunc(l.best.Scenario.WorkloadsIn(reservation), func(workload int) bool {
		return !slices.ContainsFunc(projects, func(m *movable) bool { return slices.Contains(m.workloads, workload) })
	})
}

// mostSavedByMerging bounds what a merge can save: the slots that both reservations round up to or hold,
// and the other's idle baseline if this one cannot borrow it. It favors moving the smaller into the larger.
func (l *leverSearch) mostSavedByMerging(from, into int) float64 {
	a, b := l.best.Scenario.Reservations[from], l.best.Scenario.Reservations[into]
	if from == into || a.Edition != b.Edition || b.Concurrency > 0 || b.Mode == history.IdleSlotsOnly ||
		l.best.Scenario.Rules.TakesContinuous(b.Name) {
		return 0
	}
	saved := min(l.best.BillOf(from).Autoscale, l.best.BillOf(into).Autoscale)
	if a.Fluid && b.Fluid {
		together := min(usedShare(l.best, from, a.Baseline), usedShare(l.best, into, b.Baseline))
		saved = min(saved, l.slotCost(capacity.Step*together))
	}
	if !capacity.Borrows(a.Settings) && b.Baseline > 0 {
		saved += l.best.BillOf(from).Autoscale
	}
	if !capacity.Borrows(b.Settings) && a.Baseline > 0 {
		saved += l.best.BillOf(into).Autoscale
	}
	if a.MaxSlots > b.MaxSlots {
		saved *= 0.99
	}
	return saved
}
