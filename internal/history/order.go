package history

import (
	"cmp"
	"slices"
)

// Sort orders the jobs by creation and then by content, so that the order in
// which they were read changes no result.
func (s *JobSet) Sort() { slices.SortFunc(s.Jobs, s.compare) }

func (s *JobSet) compare(a, b *Job) int {
	if a.CreatedMs != b.CreatedMs {
		return cmp.Compare(a.CreatedMs, b.CreatedMs)
	}
	return cmp.Or(
		cmp.Compare(s.Projects[a.Project], s.Projects[b.Project]),
		cmp.Compare(s.Reservations[a.Reservation], s.Reservations[b.Reservation]),
		cmp.Compare(a.EndedMs, b.EndedMs),
		cmp.Compare(a.StartedMs, b.StartedMs),
		cmp.Compare(a.FirstSecond, b.FirstSecond),
		slices.Compare(a.Timeline.SlotMs, b.Timeline.SlotMs),
		slices.Compare(a.Timeline.Runnable, b.Timeline.Runnable),
		cmp.Compare(a.OnDemandBytes, b.OnDemandBytes),
		compareFlags(a.External, b.External), compareFlags(a.TrainsModel, b.TrainsModel),
		compareFlags(a.Coarse, b.Coarse), compareFlags(a.Continuous, b.Continuous),
		cmp.Compare(a.Type, b.Type), compareFlags(a.MaterializedView, b.MaterializedView),
		cmp.Compare(s.QueryOf(a), s.QueryOf(b)), cmp.Compare(s.LabelsOf(a), s.LabelsOf(b)),
	)
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}
