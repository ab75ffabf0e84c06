package explain

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// maxTopProjects bounds the list of the largest projects.
const maxTopProjects = 10

func topProjects(s *usage.Scope) []result.ProjectUsage {
	top, all := []result.ProjectUsage{}, s.Streams.Work()
	for id, project := range s.Streams.Projects() {
		top = append(top, result.ProjectUsage{
			Project: id, SlotHours: slotHours(project.SlotMs), JobCount: project.Jobs,
			SharePercent: result.Round(usage.Percent(float64(project.SlotMs), float64(all.SlotMs))),
		})
	}
	slices.SortFunc(top, func(a, b result.ProjectUsage) int {
		return cmp.Or(cmp.Compare(b.SlotHours, a.SlotHours), cmp.Compare(a.Project, b.Project))
	})
	return top[:min(len(top), maxTopProjects)]
}

// projectLedger has an entry for each of the scope's workloads.
func projectLedger(h History) *ledger {
	l, entryOf := newLedger(h), make([]int32, len(h.Work.Workloads))
	for k, w := range h.Work.Workloads {
		if h.covers(w.Reservation, w.Project) {
			entryOf[k] = int32(len(l.entries))
			l.entries = append(l.entries, entry{heading{w.Project, w.Reservation, 0}, amounts{work: w.ProjectTotals}})
		}
	}
	for i := range h.jobs {
		l.of[i] = entryOf[h.Work.Of[i]]
	}
	return l
}

func byProject(h History, now, before *costs) map[string]result.ProjectUtilization {
	var previous map[string]amounts
	if before != nil {
		previous = before.projects.byName()
	}
	slotMs := map[string]int64{}
	for _, byID := range []map[string]amounts{now.projects.byName(), previous} {
		for id, project := range byID {
			slotMs[id] = max(slotMs[id], project.work.SlotMs)
		}
	}
	delete(slotMs, result.Unused)
	projects := map[string]result.ProjectUtilization{}
	for key, share := range shares(h, now.projects, now.known, previous, result.ProjectKeys(slotMs, h.Scope.Projects)) {
		projects[key] = result.ProjectUtilization{Share: share}
	}
	return projects
}
