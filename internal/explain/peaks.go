package explain

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// peakPeriods returns the longest periods at peak, each with the project that used the most slots in it.
func peakPeriods(h History) []result.PeakPeriod {
	periods := h.Scope.Profile().PeakPeriods(h.Scope.Peaks())
	slotMs := make([]map[string]int64, len(periods))
	for k := range slotMs {
		slotMs[k] = map[string]int64{}
	}
	first := 0
	for _, job := range h.jobs {
		// The jobs come in the order of their creation, and none runs before that.
		for first < len(periods) && periods[first].End < job.CreatedMs/1000 {
			first++
		}
		span := job.Span()
		for k := first; k < len(periods) && periods[k].Start < span.End; k++ {
			if shared := span.Overlap(periods[k].Period); shared.Seconds() > 0 {
				var used int64
				for _, ms := range job.Timeline.SlotMs[shared.Start-span.Start : shared.End-span.Start] {
					used += int64(ms)
				}
				slotMs[k][h.Jobs.Projects[job.Project]] += used * h.Sampling.Weight(job)
			}
		}
	}
	listed := []result.PeakPeriod{}
	for k, period := range periods {
		listed = append(listed, result.PeakPeriod{
			StartTime: history.Format(period.Start), EndTime: history.Format(period.End), PeakSeconds: period.PeakSeconds,
			AverageSlots: result.Round(period.AverageSlots), PeakSlots: period.PeakSlots, LargestProject: largest(slotMs[k]),
		})
	}
	return listed
}

// largest returns the project with the most slot time, or nothing if none has any.
func largest[T int64 | float64](slotMs map[string]T) (project string) {
	var most T
	for _, id := range slices.Sorted(maps.Keys(slotMs)) {
		if slotMs[id] > most {
			project, most = id, slotMs[id]
		}
	}
	return project
}
