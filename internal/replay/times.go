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
	weights  []uint32 // of the jobs that count; nil if each does once
}

// rank finds the duration at which each bucket ends. Of jobs with just that duration, the earlier ones fit in.
func rank(jobs []*job) *ranking {
	r := &ranking{bucketOf: make([]uint8, len(jobs))}
	observed, weights := make([]uint32, 0, len(jobs)), make([]uint32, 0, len(jobs))
	for _, j := range jobs {
		if j.weight > 0 {
			r.jobs, observed, weights = r.jobs+int64(j.weight), append(observed, j.observed), append(weights, j.weight)
		}
	}
	if r.jobs == 0 {
		return r
	}
	var lastRanks, room [len(BucketEnds)]int64 // for jobs of a bucket's last duration, or longer
	for b, percent := range BucketEnds {
		room[b] = r.jobs * percent / 100
		lastRanks[b] = max(1, room[b])
	}
	if r.jobs > int64(len(observed)) {
		r.weights = weights
	}
	ends := [len(BucketEnds)]uint32(usage.Weighted{Values: observed, Weights: r.weights}.Ranked(lastRanks[:]...))
	var shorter [len(BucketEnds) + 1]int64
	for i, ms := range observed {
		shorter[countBelow(&ends, int64(ms)+1)] += int64(weights[i])
	}
	for b := range room {
		room[b], shorter[b+1] = room[b]-shorter[b], shorter[b+1]+shorter[b]
	}
	for i, j := range jobs {
		if j.weight == 0 {
			continue
		}
		bucket := countBelow(&ends, int64(j.observed))
		for b := bucket; b < len(ends) && ends[b] == j.observed; b++ {
			if room[b] -= int64(j.weight); room[b] < 0 {
				bucket++
			}
		}
		r.bucketOf[i] = uint8(bucket)
		r.buckets[bucket].Jobs += int64(j.weight)
		if j.atPeak {
			r.buckets[bucket].AtPeak += int64(j.weight)
		}
	}
	return r
}

func countBelow(ends *[len(BucketEnds)]uint32, ms int64) (count int) {
	for _, end := range ends {
		count += int(uint64(int64(end)-ms) >> 63)
	}
	return count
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
func (l *laneResult) times() Times {
	var doubt, fasterHalfDoubt float64
	t := l.timesBy(func(j *job, i int) float32 {
		e := l.effects[i]
		own := float64(j.weight) * float64(j.doubt*e.exposure)
		if doubt += own; own > 0 && l.ranking.bucketOf[i] < fasterBuckets {
			fasterHalfDoubt += own
		}
		return j.wait(e)
	})
	t.Doubt, t.FasterHalfDoubt = doubt, fasterHalfDoubt
	return t
}

// timesBy estimates the jobs' durations, given how long each waits.
func (l *lane) timesBy(wait func(j *job, i int) float32) (t Times) {
	durations := make([]uint32, 0, len(l.jobs))
	for i, j := range l.jobs {
		if j.weight == 0 {
			if !j.standsIn() {
				t.Untimed += float64(j.to-j.from) + float64(wait(j, i))
			}
			continue
		}
		ms := j.estimate(wait(j, i))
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
