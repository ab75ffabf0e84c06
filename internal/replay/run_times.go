package replay

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
)

// runLengths is how long the timed runs of one set take, in seconds.
type runLengths struct {
	set     int
	total   float64
	longest pipeline.DailyLongest
}

// runLengths estimates them from a finished simulation. Without one, it takes the observed lengths.
func (r *reading) runLengths(set int, s *simulation) runLengths {
	lengths := runLengths{set: set, longest: pipeline.DailyLongest{}}
	var residualShare float64
	if s != nil {
		residualShare = s.residualShareOf(r.runSets[set].workloads)
	}
	for i, run := range r.runSets[set].runs {
		if !run.timed {
			continue
		}
		seconds := float64(run.EndMs-run.StartMs) / 1000
		if s != nil {
			later := s.progress[set][i].end - r.sinceStart(run.EndMs)
			seconds = max(0, seconds+(later-residualShare*r.linkedRuns[set][i].residual))
		}
		lengths.longest.Add(run.StartMs, seconds)
		lengths.total += seconds
	}
	return lengths
}

// residualShareOf averages the shares of some workloads, by how long each really waited.
func (s *simulation) residualShareOf(workloads []int) float64 {
	var shares, weights float64
	for _, index := range workloads {
		w := &s.workloads[index]
		weight := 1 + max(0, w.realChange-w.unthrottledChange)
		shares, weights = shares+weight*s.residualShares[index], weights+weight
	}
	return shares / weights
}

// runTimes has each day's longest run as a job, and the summed lengths of all runs as the faster half.
type runTimes struct {
	times
	minutes pipeline.Minutes
}

func runTimesOf(sets []runLengths) (sum runTimes) {
	longest := pipeline.DailyLongest{}
	for _, set := range sets {
		sum.fasterHalf += set.total
		for day, seconds := range set.longest {
			longest[day] = max(longest[day], seconds)
		}
	}
	if len(longest) == 0 {
		return sum
	}
	sum.jobs, sum.minutes = int64(len(longest)), longest.Minutes()
	sum.total = sum.minutes.Average * history.Minute * float64(sum.jobs)
	sum.p95 = slices.Sorted(maps.Values(longest))[percentile.Rank(sum.jobs, 95)-1]
	return sum
}
