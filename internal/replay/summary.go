package replay

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
)

// summary is the durations of a grouping's jobs, in seconds.
type summary struct {
	times
	buckets     [len(BucketEnds)]float64
	percentiles Percentiles
	projects    []projectSummary // in the order of the grouping's members
	days        []times
}

// projectSummary is the durations of a project's jobs in one place, or in several.
type projectSummary struct {
	times
	longestQuery float64
	runs         runTimes

	// These are kept only if the project has jobs in other places too, with which they are then combined.
	slowest durations // those among which its P95 can be, rounded
	runSets []runLengths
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
	possible                 possible
}

func (t *times) add(weight uint32, seconds, margin float64, limits possible, faster bool) {
	t.possible.add(limits)
	t.jobs, t.total, t.margin = t.jobs+int64(weight), t.total+seconds, t.margin+margin
	if weight > 1 {
		t.samplingVariance += seconds * seconds * (1 - 1/float64(weight))
	}
	share := float64(oneIf(faster))
	t.fasterHalf, t.fasterHalfMargin = t.fasterHalf+share*seconds, t.fasterHalfMargin+share*margin
}

// addAll adds all but the P95 of other jobs.
func (t *times) addAll(other *times) {
	t.possible.add(other.possible)
	t.jobs, t.total, t.untimed = t.jobs+other.jobs, t.total+other.total, t.untimed+other.untimed
	t.fasterHalf, t.fasterHalfMargin = t.fasterHalf+other.fasterHalf, t.fasterHalfMargin+other.fasterHalfMargin
	t.margin, t.samplingVariance = t.margin+other.margin, t.samplingVariance+other.samplingVariance
}

// change returns how much longer than it really did a job takes in a replay, in seconds.
func (w *workload) change(j *job, e effect) float32 {
	return j.runChange(w.corrections[j.class].wait(e)) + (e.queued - j.queued)
}

// findResidualShares finds how much of each workload's residuals still holds. They are errors in waiting,
// so all of them holds if the workload waits as much as with the real settings, and none if it never waits.
func (s *simulation) findResidualShares() {
	s.residualShares = make([]float64, len(s.workloads))
	for index, state := range s.stateOf {
		w := &s.workloads[index]
		if state == nil || !w.hasResiduals {
			continue
		}
		var change float64
		for i, e := range w.own(s.effects) {
			change += float64(w.change(&w.jobs[i], e))
		}
		switch {
		case change >= w.realChange:
			s.residualShares[index] = 1
		case change > w.unthrottledChange:
			s.residualShares[index] = (change - w.unthrottledChange) / (w.realChange - w.unthrottledChange)
		}
	}
}

// summarize estimates the durations from a finished simulation. Without one, it sums the observed durations.
func (g *grouping) summarize(s *simulation) summary {
	r, ranking := g.reading, g.ranking()
	sum := summary{projects: make([]projectSummary, len(g.members)), days: make([]times, r.days())}
	all := durations{r.spareDurations.take(len(ranking.ranks))[:0], ranking.weights}
	defer r.spareDurations.giveBack(all.ms)
	for m, member := range g.members {
		own, from := &sum.projects[m], len(all.ms)
		for _, w := range member.workloads {
			g.addWorkload(&sum, own, &all, s, w)
		}
		sum.untimed += own.untimed
		own.rankDurations(all.slice(from, len(all.ms)), member)
		for _, set := range r.runSetsOf(member.workloads) {
			own.runSets = append(own.runSets, r.runLengths(set, s))
		}
		if own.runs = runTimesOf(own.runSets); member.whole() {
			own.runSets = nil
		}
	}
	rank := func(percent int64) int64 { return percentile.Rank(sum.jobs, percent) }
	ms := percentile.Weighted(all.ms, all.weights, rank(50), rank(90), rank(95), rank(99))
	sum.percentiles = Percentiles{rounded(ms[0]), rounded(ms[1]), rounded(ms[2]), rounded(ms[3])}
	sum.p95 = sum.percentiles.P95
	return sum
}

// addWorkload adds a workload's jobs to the sums of its place and of its project, and lists their durations.
func (g *grouping) addWorkload(sum *summary, own *projectSummary, all *durations, s *simulation, index int) {
	r, ranks := g.reading, g.ranking().ranks
	w := &r.workloads[index]
	var supply supplyRange
	if s != nil {
		supply = s.stateOf[index].supplyRange()
	}
	for i := range w.jobs {
		j := &w.jobs[i]
		ms, margin, longerQueued, limits := j.observedMs, 0.0, float32(0), possible{}
		if s != nil {
			e := s.effects[w.offset+i]
			ms += 1000 * (float64(w.change(j, e)) - s.residualShares[index]*float64(j.residual))
			margin, longerQueued = float64(j.weight)*float64(w.corrections[j.class].margin*e.exposure), e.queued-j.queued
			limits = supply.possible(j, e, ms/1000)
		}
		if j.weight == 0 {
			if !j.isReplica() {
				own.untimed += ms / 1000
				sum.days[j.day].untimed += ms / 1000
			}
			continue
		}
		rank, seconds := ranks[len(all.ms)], float64(j.weight)*ms/1000
		sum.buckets[rank.bucket] += seconds
		sum.add(j.weight, seconds, margin, limits, rank.bucket < fasterBuckets)
		own.add(j.weight, seconds, margin, limits, rank.fasterInProject)
		sum.days[j.day].add(j.weight, seconds, margin, limits, rank.fasterInDay)
		all.ms = append(all.ms, max(0, int64(ms+0.5)))
		if ms > 1000*own.longestQuery {
			own.longestQuery = max(own.longestQuery, limitedSeconds(r.sources[j.source], ms/1000-float64(longerQueued)))
		}
	}
}

// limitedSeconds returns the part of a job's duration that counts towards BigQuery's limit on a query's running time.
func limitedSeconds(source *history.Job, seconds float64) float64 {
	if source.Type != history.Query || source.Continuous || source.TrainsModel {
		return 0
	}
	return seconds - float64(max(0, source.StartedMs-source.CreatedMs))/1000
}

func rounded(ms int64) float64 { return float64(history.RoundDuration(ms)) / 1000 }

// rankDurations finds the P95 of a project's jobs in one place.
func (p *projectSummary) rankDurations(d durations, m member) {
	slower := max(0, m.project.jobs-percentile.Rank(m.project.jobs, 95))
	ms := percentile.Weighted(d.ms, d.weights, percentile.Rank(p.jobs, 95), max(1, p.jobs-slower))
	p.p95 = rounded(ms[0])
	if m.whole() {
		return
	}
	counts := map[int64]uint32{}
	for i := range d.ms {
		if d.ms[i] >= ms[1] {
			counts[history.RoundDuration(d.ms[i])] += d.weight(i)
		}
	}
	for ms, count := range counts { // A percentile does not depend on the order.
		p.slowest.add(ms, count)
	}
}

// combined returns the summary of a project's jobs in several places.
func combined(parts []*projectSummary) *projectSummary {
	all := &projectSummary{}
	for _, part := range parts {
		all.addAll(&part.times)
		all.longestQuery, all.runSets = max(all.longestQuery, part.longestQuery), append(all.runSets, part.runSets...)
		all.slowest.ms = append(all.slowest.ms, part.slowest.ms...)
		all.slowest.weights = append(all.slowest.weights, part.slowest.weights...)
	}
	slower := max(0, all.jobs-percentile.Rank(all.jobs, 95))
	all.p95 = rounded(percentile.Weighted(all.slowest.ms, all.slowest.weights, all.slowest.count()-slower)[0])
	slices.SortStableFunc(all.runSets, func(a, b runLengths) int { return a.set - b.set })
	all.runs = runTimesOf(slices.CompactFunc(all.runSets, func(a, b runLengths) bool { return a.set == b.set }))
	return all
}
