package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// BucketEnds are the percentiles at which the buckets end.
var BucketEnds = [...]int64{10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100}

const fasterBuckets = 5

// Times sums the durations of a lane's jobs, in seconds.
type Times struct {
	Total       float64
	Buckets     [len(BucketEnds)]float64
	Percentiles result.Durations
	Untimed     float64 // what the window holds of jobs that began before it or have not ended

	// How far off the sums may be because the history does not show how slots are handed over.
	Doubt, FasterHalfDoubt float64
}

// FasterHalf returns the summed durations of the jobs that were observed to be the faster half.
func (t *Times) FasterHalf() (seconds float64) {
	for _, bucket := range t.Buckets[:fasterBuckets] {
		seconds += bucket
	}
	return seconds
}

// Bucket counts the jobs in a band of observed durations.
type Bucket struct{ Jobs, AtPeak int64 }

// ranking puts a lane's jobs in buckets, which they keep in every scenario.
type ranking struct {
	bucketOf []uint8
	buckets  [len(BucketEnds)]Bucket
	jobs     int64
	weights  []uint32 // by job; nil if each counts once
}

func rank(jobs []job) *ranking {
	r := &ranking{bucketOf: make([]uint8, len(jobs))}
	sampled := false
	for i := range jobs {
		r.jobs, sampled = r.jobs+int64(jobs[i].weight), sampled || jobs[i].weight > 1
	}
	byCreation := orderBy(len(jobs), func(i int) uint32 { return jobs[i].created })
	var ranked int64
	bucket := 0
	for _, k := range orderBy(len(jobs), func(k int) uint32 { return jobs[byCreation[k]].observed }) {
		i := byCreation[k]
		weight := int64(jobs[i].weight)
		for ranked += weight; ranked > r.jobs*BucketEnds[bucket]/100; bucket++ {
		}
		r.bucketOf[i] = uint8(bucket)
		r.buckets[bucket].Jobs += weight
		if jobs[i].atPeak {
			r.buckets[bucket].AtPeak += weight
		}
	}
	for i := range jobs {
		if sampled && jobs[i].weight > 0 {
			r.weights = append(r.weights, jobs[i].weight)
		}
	}
	return r
}

const (
	// leastShare keeps an estimate from falling far below the time that the job spent not waiting.
	leastShare = 0.5
	// stubbornSeconds is the waiting that need not have come from congestion.
	stubbornSeconds = 1
)

// estimate returns a job's milliseconds, given how long a replay makes it wait.
func (j *job) estimate(wait float32) float64 {
	observed, change := float64(j.observed), float64(wait-j.real)
	if change < 0 {
		// What the replay got wrong about a wait goes away with the wait.
		change += float64(j.lost-j.real) * change / (float64(j.real) + stubbornSeconds)
		return max(observed+1000*change, leastShare*max(0, observed-1000*float64(j.lost)))
	}
	return observed + 1000*change
}

// times estimates the jobs' durations from what a replay did to each.
func (l *laneRun) times() Times {
	t := l.timesBy(func(i int) float32 { return l.jobs[i].wait(l.effects[i]) })
	for i, e := range l.effects {
		if j := &l.jobs[i]; e.exposure > 0 {
			doubt := float64(j.weight) * float64(j.doubt*e.exposure)
			if t.Doubt += doubt; l.ranking.bucketOf[i] < fasterBuckets {
				t.FasterHalfDoubt += doubt
			}
		}
	}
	return t
}

// timesBy estimates the jobs' durations, given how long each waits.
func (l *lane) timesBy(wait func(i int) float32) (t Times) {
	durations := make([]uint32, 0, len(l.jobs))
	for i := range l.jobs {
		j := &l.jobs[i]
		if j.weight == 0 {
			if !j.standsIn() {
				t.Untimed += float64(j.to-j.from) + float64(wait(i))
			}
			continue
		}
		ms := j.estimate(wait(i))
		t.Buckets[l.ranking.bucketOf[i]] += float64(j.weight) * ms
		durations = append(durations, uint32(min(ms+0.5, math.MaxUint32)))
	}
	for i := range t.Buckets {
		t.Buckets[i] /= 1000
		t.Total += t.Buckets[i]
	}
	if len(durations) > 0 {
		t.Percentiles = usage.Weighted{Values: durations, Weights: l.ranking.weights}.Durations(l.ranking.jobs)
	}
	return t
}
