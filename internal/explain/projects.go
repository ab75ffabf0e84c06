package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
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

// projectLedger has an entry for each project in each of the scope's reservations.
func projectLedger(h History) *ledger {
	l, indexes := newLedger(h), map[heading]int32{}
	for _, stream := range h.Scope.Streams {
		for _, id := range slices.Sorted(maps.Keys(stream.Projects)) {
			e := entry{heading{name: id, reservation: stream.Reservation}, amounts{work: *stream.Projects[id]}}
			indexes[e.heading], l.entries = int32(len(l.entries)), append(l.entries, e)
		}
	}
	byPlace := make([][]int32, len(h.Jobs.Reservations))
	for i, job := range h.jobs {
		if byPlace[job.Reservation] == nil {
			for _, id := range h.Jobs.Projects {
				index, found := indexes[heading{name: id, reservation: h.Jobs.Reservations[job.Reservation]}]
				if !found {
					index = billing.NoPart
				}
				byPlace[job.Reservation] = append(byPlace[job.Reservation], index)
			}
		}
		l.of[i] = byPlace[job.Reservation][job.Project]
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
