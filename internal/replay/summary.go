package replay

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
)

// placeResult is what is kept of one reservation's replay.
type placeResult struct {
	facts *groupingFacts
	summary
	autoscaled, served bothBills
	overtime           capacity.Levels
	crowdedSeconds     float64
}

// summary is the durations of a grouping's jobs, in seconds.
type summary struct {
	times
	buckets     [len(BucketEnds)]float64
	percentiles Percentiles
	workloads   []workloadSummary // in the order of the grouping's
	days        []times
}

type workloadSummary struct {
	times
	slowest durations
	runs    runTimes
}

// runTimes has each day's longest run as a job, and the summed lengths of all runs as the faster half.
type runTimes struct {
	times
	minutes pipeline.Minutes
}

// times sums the durations of some jobs.
type times struct {
	jobs       int64
	total      float64
	fasterHalf float64
	p95        float64
	untimed    float64 // what the window holds of jobs that began before it or have not ended

	// How far off the sums may be because the history does not show how slots are handed over.
	margin, fasterHalfMargin float64
	samplingVariance         float64 // of the total
}

func (t *times) add(weight uint32, seconds, margin float64, faster bool) {
	t.jobs, t.total, t.margin = t.jobs+int64(weight), t.total+seconds, t.margin+margin
	if weight > 1 {
		t.samplingVariance += seconds * seconds * (1 - 1/float64(weight))
	}
	if faster {
		t.fasterHalf, t.fasterHalfMargin = t.fasterHalf+seconds, t.fasterHalfMargin+margin
	}
}

// results sums up a finished simulation, by reservation.
func (s *simulation) results() []*placeResult {
	results := make([]*placeResult, len(s.all))
	for i, r := range s.all {
		if r == nil {
			continue
		}
		result := &placeResult{
			facts: r.facts(), summary: r.summarize(s.effects, func(w int) []runProgress { return s.progress[w] }),
			autoscaled: r.autoscaled.close(), served: r.served.close(),
			overtime: r.overtime.Close(), crowdedSeconds: r.crowdedSeconds,
		}
		if !r.shared {
			result.served = result.autoscaled
		}
		results[i] = result
	}
	return results
}

// change returns how much longer than it really did a job takes in a replay, in seconds.
func (w *workload) change(j *job, e effect) float32 {
	return j.runChange(w.corrections[j.class].wait(e)) + (e.queued - j.queued)
}

// residualShare returns how much of the residuals still holds in a replay. They are errors in waiting,
// so all of them holds if the workload waits as much as with the real settings, and none if it never waits.
func (w *workload) residualShare(effects []effect) float64 {
	if !w.hasResiduals {
		return 0
	}
	var change float64
	for i, e := range effects {
		change += float64(w.change(&w.jobs[i], e))
	}
	if change >= w.realChange {
		return 1
	}
	return max(0, change-w.unthrottledChange) / (w.realChange - w.unthrottledChange)
}

// summarize estimates the durations from the effects on every job and the ends of each workload's runs.
// Without effects, it sums the observed durations.
func (g *grouping) summarize(effects []effect, runs func(workload int) []runProgress) summary {
	r, ranking := g.reading, g.ranking()
	sum := summary{workloads: make([]workloadSummary, len(g.workloads)), days: make([]times, r.days())}
	all := durations{make([]int64, 0, len(ranking.ranks)), ranking.weights}
	for m, index := range g.workloads {
		w, own, from := &r.workloads[index], &sum.workloads[m], len(all.ms)
		var residualShare float64
		if effects != nil {
			residualShare = w.residualShare(w.own(effects))
		}
		for i := range w.jobs {
			j := &w.jobs[i]
			ms, margin := j.observedMs, 0.0
			if effects != nil {
				e := effects[w.offset+i]
				ms += 1000 * (float64(w.change(j, e)) - residualShare*float64(j.residual))
				margin = float64(j.weight) * float64(w.corrections[j.class].margin*e.exposure)
			}
			if j.weight == 0 {
				if !j.isReplica() {
					own.untimed += ms / 1000
					sum.days[j.day].untimed += ms / 1000
				}
				continue
			}
			rank, seconds := ranking.ranks[len(all.ms)], float64(j.weight)*ms/1000
			sum.buckets[rank.bucket] += seconds
			sum.add(j.weight, seconds, margin, rank.bucket < fasterBuckets)
			own.add(j.weight, seconds, margin, rank.fasterInWorkload)
			sum.days[j.day].add(j.weight, seconds, margin, rank.fasterInDay)
			all.ms = append(all.ms, max(0, int64(ms+0.5)))
		}
		sum.untimed += own.untimed
		own.rankDurations(all.slice(from, len(all.ms)), r.observed[index].projectJobs)
		if len(w.runs) > 0 {
			own.runs = r.summarizeRuns(w, runs(index), residualShare)
		}
	}
	rank := func(percent int64) int64 { return percentile.Rank(sum.jobs, percent) }
	ms := percentile.Weighted(all.ms, all.weights, rank(50), rank(90), rank(95), rank(99))
	sum.percentiles = Percentiles{rounded(ms[0]), rounded(ms[1]), rounded(ms[2]), rounded(ms[3])}
	sum.p95 = sum.percentiles.P95
	return sum
}

func rounded(ms int64) float64 { return float64(history.RoundDuration(ms)) / 1000 }

// rankDurations finds a workload's P95. Where its project has other workloads, and at most
// some jobs in all, it also keeps the durations among which the project's P95 can be.
func (w *workloadSummary) rankDurations(d durations, projectJobs int64) {
	slower := projectJobs - percentile.Rank(projectJobs, 95)
	ms := percentile.Weighted(d.ms, d.weights, percentile.Rank(w.jobs, 95), max(1, w.jobs-max(0, slower)))
	w.p95 = rounded(ms[0])
	for i := 0; i < len(d.ms) && projectJobs > 0; i++ {
		if d.ms[i] >= ms[1] {
			w.slowest.add(d.ms[i], d.weight(i))
		}
	}
}

// ProjectP95 returns the P95 of the jobs of several workloads of one project, which may run in different places.
func ProjectP95(workloads []*WorkloadOutcome) float64 {
	var slowest durations
	var jobs int64
	var highest float64
	complete := true
	for _, w := range workloads {
		slowest.ms, slowest.weights = append(slowest.ms, w.slowest.ms...), append(slowest.weights, w.slowest.weights...)
		jobs, highest = jobs+w.Jobs, max(highest, w.Central.P95Seconds)
		complete = complete && (w.Jobs == 0 || len(w.slowest.ms) > 0)
	}
	if !complete {
		return highest // This is exact for a project's only workload.
	}
	slower := jobs - percentile.Rank(jobs, 95)
	return rounded(percentile.Weighted(slowest.ms, slowest.weights, slowest.count()-slower)[0])
}

// summarizeRuns estimates the lengths of a workload's runs from their ends. Without ends, it takes the observed ones.
func (r *reading) summarizeRuns(w *workload, ends []runProgress, residualShare float64) (sum runTimes) {
	longest := pipeline.DailyLongest{}
	for i, run := range w.runs {
		if !run.timed {
			continue
		}
		seconds := float64(run.EndMs-run.StartMs) / 1000
		if ends != nil {
			seconds = max(0, seconds+(ends[i].end-r.sinceStart(run.EndMs)-residualShare*run.residual))
		}
		longest.Add(run.StartMs, seconds)
		sum.fasterHalf += seconds
	}
	if len(longest) == 0 {
		return sum
	}
	sum.jobs, sum.minutes = int64(len(longest)), longest.Minutes()
	sum.total = sum.minutes.Average * history.Minute * float64(sum.jobs)
	sum.p95 = slices.Sorted(maps.Values(longest))[percentile.Rank(sum.jobs, 95)-1]
	return sum
}
