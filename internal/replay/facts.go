package replay

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// groupingFacts is what holds for a grouping in every scenario. It is small, and outlives the grouping.
type groupingFacts struct {
	workloads             []int
	buckets               [len(BucketEnds)]Bucket
	observed, unthrottled summary

	peakSlots, externalPeak float64
	peakJobs                int64 // at least as many as run at once if none is ever short
	continuousQueries       int64
}

func (g *grouping) findFacts() *groupingFacts {
	r := g.reading
	none := r.newEffects(g)
	defer r.spare.Put(&none)
	f := &groupingFacts{
		workloads: g.workloads, buckets: g.ranking().buckets,
		observed:     g.summarize(nil, func(int) []runProgress { return nil }),
		unthrottled:  g.summarize(none, func(w int) []runProgress { return r.workloads[w].unthrottledRuns }),
		externalPeak: float64(g.externalLoad().Peak()) / 1000,
	}
	var peak uint32
	for _, minute := range g.peaks {
		peak, f.peakJobs = max(peak, minute.slotMs), max(f.peakJobs, int64(minute.jobs))
	}
	steps, spans := g.unthrottledSteps()
	for second, slotMs := range steps.Busy {
		peak = max(peak, history.AddSlotMs(slotMs, g.load.At(second)))
	}
	f.peakSlots, f.peakJobs = float64(peak)/1000, f.peakJobs+mostAtOnce(spans)

	var continuous []history.Period
	for _, w := range g.workloads {
		continuous = append(continuous, r.observed[w].continuous...)
	}
	f.continuousQueries = mostAtOnce(continuous)
	return f
}

// unthrottledSteps returns the load of the workloads' pipelines if they are never short, and when each step runs.
func (g *grouping) unthrottledSteps() (load *history.Series, spans []history.Period) {
	r := g.reading
	for _, index := range g.workloads {
		w := &r.workloads[index]
		for i, step := range w.steps {
			if load == nil {
				load = history.NewSeries(r.window.Period)
			}
			j := &r.jobs[step.job]
			first := clamp(j.movedFirst(w.unthrottledMoves[i]), 0, float64(r.window.Period.Seconds()-int64(j.seconds())))
			start := r.window.Start + int64(first)
			load.AddRun(start, r.work[j.from:j.to])
			spans = append(spans, history.Period{Start: start, End: start + int64(j.seconds()) + 1})
		}
	}
	return load, spans
}

// mostAtOnce returns the most periods that share a second.
func mostAtOnce(periods []history.Period) (most int64) {
	var starts, ends []int64
	for _, p := range periods {
		starts, ends = append(starts, p.Start), append(ends, max(p.End, p.Start+1))
	}
	slices.Sort(starts)
	slices.Sort(ends)
	ended := 0
	for i, start := range starts {
		for ends[ended] <= start {
			ended++
		}
		most = max(most, int64(i+1-ended))
	}
	return most
}
