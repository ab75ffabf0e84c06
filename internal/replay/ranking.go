package replay

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
)

// fasterBuckets hold the faster half of the jobs.
const fasterBuckets = 5

// ranking places a grouping's jobs by their observed durations. They keep their places in every scenario.
// Only jobs that have a duration are in it, in the order of grouping.jobs.
type ranking struct {
	ranks   []rank
	weights []uint32 // nil if each job counts once
	buckets [len(BucketEnds)]Bucket
	jobs    int64
}

type rank struct {
	bucket                        uint8
	fasterInWorkload, fasterInDay bool
}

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
	observed := durations{make([]int64, 0, count), make([]uint32, 0, count)}
	jobs := make([]*job, 0, count)
	byDay := make([][]int32, g.reading.days())
	for _, j := range g.jobs {
		if j.weight > 0 {
			byDay[j.day] = append(byDay[j.day], int32(len(jobs)))
			jobs = append(jobs, j)
			observed.add(int64(j.observedMs), j.weight)
		}
	}
	r := &ranking{ranks: make([]rank, len(jobs)), jobs: observed.count()}
	if r.jobs > int64(len(jobs)) {
		r.weights = observed.weights
	}

	for i, bucket := range bands(observed, func(i int) int32 { return jobs[i].source }, BucketEnds[:]...) {
		r.ranks[i].bucket = bucket
		r.buckets[bucket].Jobs += int64(observed.weights[i])
		if jobs[i].atPeak {
			r.buckets[bucket].AtPeak += int64(observed.weights[i])
		}
	}
	for from, to := 0, 0; from < len(jobs); from = to {
		for to < len(jobs) && jobs[to].workload == jobs[from].workload {
			to++
		}
		for i, half := range bands(observed.slice(from, to), func(i int) int32 { return int32(i) }, 50) {
			r.ranks[from+i].fasterInWorkload = half == 0
		}
	}
	var day durations
	for _, ofDay := range byDay {
		day.ms, day.weights = day.ms[:0], day.weights[:0]
		for _, i := range ofDay {
			day.add(observed.ms[i], observed.weights[i])
		}
		for i, half := range bands(day, func(i int) int32 { return jobs[ofDay[i]].source }, 50) {
			r.ranks[ofDay[i]].fasterInDay = half == 0
		}
	}
	return r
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
		b, tie := slices.BinarySearch(edges, ms)
		band[i] = uint8(b)
		if tie {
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
