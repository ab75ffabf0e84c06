package replay

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
)

// fasterBuckets hold the faster half of the jobs.
const fasterBuckets = 5

// ranking orders a grouping's jobs by their observed durations. They keep their ranks in every scenario.
// Only jobs that have a duration are in it, in the order of grouping.jobs.
type ranking struct {
	ranks   []rank
	weights []uint32 // nil if each job counts once
	buckets [len(BucketEnds)]Bucket
	jobs    int64
}

type rank struct {
	bucket uint8
	halves
}

// halves says whether a job is among the faster half of its project's, and of its real place's on its day.
// No scenario changes those.
type halves struct{ fasterInProject, fasterInDay bool }

// durations are milliseconds, each of which counts as often as its weight says, or once without weights.
type durations struct {
	ms      []int64
	weights []uint32
}

func (d *durations) add(ms int64, weight uint32) {
	d.ms, d.weights = append(d.ms, ms), append(d.weights, weight)
}

func (d *durations) weight(i int) uint32 {
	if d.weights == nil {
		return 1
	}
	return d.weights[i]
}

func (d *durations) count() (jobs int64) {
	if d.weights == nil {
		return int64(len(d.ms))
	}
	for _, weight := range d.weights {
		jobs += int64(weight)
	}
	return jobs
}

func (d *durations) slice(from, to int) durations {
	if d.weights == nil {
		return durations{ms: d.ms[from:to]}
	}
	return durations{d.ms[from:to], d.weights[from:to]}
}

func (g *grouping) rank() *ranking {
	var count int
	for _, w := range g.workloads {
		count += len(g.reading.workloads[w].jobs)
	}
	observed := durations{g.reading.spareDurations.take(count)[:0], make([]uint32, 0, count)}
	defer g.reading.spareDurations.giveBack(observed.ms)
	jobs := make([]int32, 0, count)
	jobAt := func(i int) *job { return &g.reading.jobs[jobs[i]] }
	for index, j := range g.jobs {
		if j.weight > 0 {
			jobs = append(jobs, int32(index))
			observed.add(int64(j.observedMs), j.weight)
		}
	}
	r := &ranking{ranks: make([]rank, len(jobs)), jobs: observed.count()}
	if r.jobs > int64(len(jobs)) {
		r.weights = observed.weights
	}

	for i, bucket := range bands(observed, func(i int) int32 { return jobAt(i).source }, BucketEnds[:]...) {
		r.ranks[i] = rank{bucket, g.reading.halves[jobAt(i).source]}
		r.buckets[bucket].Jobs += int64(observed.weights[i])
		if jobAt(i).atPeak {
			r.buckets[bucket].AtPeak += int64(observed.weights[i])
		}
	}
	return r
}

// hasDuration reports whether a job was created in the window, and has ended.
func (r *record) hasDuration(source *history.Job) bool {
	return source.EndedMs != 0 && r.window.Contains(source.CreatedMs/1000)
}

const noDuration = -1

// rankCohorts tells a function of each job that has a duration whether it is in the faster half of its cohort.
func (r *record) rankCohorts(durationsMs []int64, count int, cohortOf func(source int) int, note func(*halves, bool)) {
	cohorts, sizes := make([][]int32, count), make([]int, count)
	for source, ms := range durationsMs {
		if ms != noDuration {
			sizes[cohortOf(source)]++
		}
	}
	var largest int
	for i, size := range sizes {
		cohorts[i], largest = make([]int32, 0, size), max(largest, size)
	}
	for source, ms := range durationsMs {
		if ms != noDuration {
			cohort := &cohorts[cohortOf(source)]
			*cohort = append(*cohort, int32(source))
		}
	}
	room := durations{make([]int64, largest), make([]uint32, largest)}
	for _, sources := range cohorts {
		own := room.slice(0, len(sources))
		for k, i := range sources {
			own.ms[k], own.weights[k] = durationsMs[i], r.weights[i]
		}
		for k, half := range bands(own, func(k int) int32 { return int32(k) }, 50) {
			note(&r.halves[sources[k]], half == 0)
		}
	}
}

func (r *record) rankProjects(durationsMs []int64) {
	r.rankCohorts(durationsMs, len(r.observed),
		func(source int) int { return r.observed[r.workloadOf[source]].project.workloads[0] },
		func(h *halves, faster bool) { h.fasterInProject = faster })
}

// rankDays takes the days on which the jobs were created, and changes those of steps to their runs'.
func (r *record) rankDays(durationsMs []int64, days []uint16) {
	for _, set := range r.runSets {
		for _, run := range set.runs {
			for _, s := range run.Steps {
				days[s.Job] = r.dayOf(run.StartMs)
			}
		}
	}
	count := r.days()
	r.rankCohorts(durationsMs, len(r.places)*count,
		func(source int) int { return r.observed[r.workloadOf[source]].place.number*count + int(days[source]) },
		func(h *halves, faster bool) { h.fasterInDay = faster })
}

// bands returns, for each job, how many of some percentiles it lies beyond. Band P ends
// at rank floor(n·P/100), and jobs of the same duration rank in their order of creation.
func bands(d durations, created func(i int) int32, percents ...int64) []uint8 {
	jobs, lastRanks := d.count(), make([]int64, len(percents))
	for b, percent := range percents {
		lastRanks[b] = jobs * percent / 100
	}
	edges := percentile.Weighted(d.ms, d.weights, lastRanks...)
	band := make([]uint8, len(d.ms))
	var ties []int
	within := make([]int64, len(edges)+1) // by band, of the jobs that tie with no edge
	for i, ms := range d.ms {
		b := 0
		for _, edge := range edges { // Counting a few edges is quicker than a search, whose branches are random.
			b += oneIf(edge < ms)
		}
		band[i] = uint8(b)
		if b < len(edges) && edges[b] == ms {
			ties = append(ties, i)
		} else {
			within[b] += int64(d.weights[i])
		}
	}
	slices.SortFunc(ties, func(a, b int) int {
		if d.ms[a] != d.ms[b] {
			return cmp.Compare(d.ms[a], d.ms[b])
		}
		return cmp.Compare(created(a), created(b))
	})
	var rank int64
	counted := 0
	for _, i := range ties {
		for ; counted <= int(band[i]); counted++ {
			rank += within[counted]
		}
		rank += int64(d.weights[i])
		b, _ := slices.BinarySearch(lastRanks, rank)
		band[i] = uint8(b)
	}
	return band
}
