package pipeline

import (
	"math"
	"slices"
)

// gapsMs are the times that a submitter may take from the end of one job to the creation of the next.
var gapsMs = [...]int64{250, 500, 1000, 1500, 2000, 3000, 5000, 8000, 12_000, 20_000, 30_000, 45_000, 60_000}

const (
	// leastScore separates pipelines, which mostly score 0.5 or more, from independent jobs, which score about zero.
	leastScore = 0.25
	// With many threads and long gaps, some job has nearly always just ended, which leaves
	// little room for a score. A lower one then counts if it fills much of that room.
	leastDenseScore  = 0.05
	leastShareOfRoom = 0.4

	// A score must lie some standard deviations beyond chance, so that a few jobs
	// prove nothing. It takes more for a low score, or for one of many that are tried.
	leastDeviations  = 3
	strictDeviations = 5
)

// Evidence is how strongly the times of some jobs show that they wait for each other. It is zero if they do not.
type Evidence struct {
	// Score is the share of jobs created within GapMs after another ended, less the share created that
	// soon before another ended. Independent jobs score zero, however busy their submitter is.
	Score float64
	GapMs int64 // the gap with the best score
}

// IsPipeline reports whether the jobs wait for each other.
func (e Evidence) IsPipeline() bool { return e.GapMs > 0 }

// gapUnitMs divides every gap.
const gapUnitMs = 250

// leastGaps has, for each multiple of gapUnitMs, the index of the least gap that covers it.
var leastGaps = func() (indexes []int) {
	for ms := int64(0); ms <= gapsMs[len(gapsMs)-1]+gapUnitMs; ms += gapUnitMs {
		index, _ := slices.BinarySearch(gapsMs[:], ms)
		indexes = append(indexes, index)
	}
	return indexes
}()

func leastGap(ms int64) int {
	return leastGaps[min((uint64(ms)+gapUnitMs-1)/gapUnitMs, uint64(len(leastGaps)-1))]
}

// tally counts creations by the least gap that covers their distance from an end.
type tally struct {
	after, before, both [len(gapsMs) + 1]int32
	jobs                int32
}

func (t *tally) add(c *creation) {
	since, until := leastGap(c.sinceMs), leastGap(c.untilMs)
	t.after[since]++
	t.before[until]++
	t.both[max(since, until)]++
	t.jobs++
}

func (t *tally) addAll(other *tally) {
	for i := range t.after {
		t.after[i] += other.after[i]
		t.before[i] += other.before[i]
		t.both[i] += other.both[i]
	}
	t.jobs += other.jobs
}

// evidence goes by the counts alone, which a timer can also cause.
func (t *tally) evidence(deviations float64) (best Evidence) {
	jobs := float64(t.jobs)
	var soonAfter, soonBefore, soonBoth float64
	for i, gap := range gapsMs {
		soonAfter, soonBefore = soonAfter+float64(t.after[i]), soonBefore+float64(t.before[i])
		soonBoth += float64(t.both[i])
		excess := soonAfter - soonBefore
		deviation := math.Sqrt(soonAfter + soonBefore - 2*soonBoth)
		plain := excess > leastScore*jobs && excess > deviations*deviation
		dense := excess > leastDenseScore*jobs && excess > leastShareOfRoom*(jobs-soonBefore) &&
			excess > strictDeviations*deviation
		if (plain || dense) && excess/jobs > best.Score {
			best = Evidence{excess / jobs, gap}
		}
	}
	return best
}

// unlessOnTimer returns the evidence of some creations, or none if a timer explains it.
func (e Evidence) unlessOnTimer(creations []creation) Evidence {
	if e.IsPipeline() && onTimer(creations, e.GapMs) {
		return Evidence{}
	}
	return e
}
