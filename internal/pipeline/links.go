package pipeline

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
)

// Span is the life of a job, or of a whole script.
type Span struct {
	CreatedMs int64
	EndedMs   int64 // zero if unfinished
}

const (
	quarterMs      = 15 * history.Minute * 1000
	quartersPerDay = history.Day * 1000 / quarterMs
)

func quarterOf(ms int64) int { return int(uint64(ms) / quarterMs % quartersPerDay) }

// linker finds the links of one submitter after another, in the same memory.
type linker struct {
	ends      []end
	creations []creation
	after     []int
}

// links returns, for each of a submitter's jobs in the order of creation,
// the index of the one whose end it followed, or NoJob. They last until the next call.
//
// A pipeline may be hidden among far more independent jobs, above all where submitters are
// unknown. Pipelines run on a schedule, so each quarter of an hour of the day is then scored apart.
func (l *linker) links(spans []Span, deviations float64) []int {
	l.ends = endsOf(spans, l.ends)
	l.creations = creationsOf(spans, l.ends, l.creations)
	ends, creations := l.ends, l.creations
	l.after = slices.Grow(l.after[:0], len(spans))
	after := l.after[:len(spans)]
	for i := range after {
		after[i] = NoJob
	}
	var quarters [quartersPerDay]tally
	all := tallyByQuarter(creations, &quarters)
	if evidence := all.evidence(deviations).unlessOnTimer(creations); evidence.IsPipeline() {
		link(after, creations, ends, evidence.GapMs)
		return after
	}
	var evidence [quartersPerDay]Evidence
	for i := range quarters {
		if quarters[i].jobs > strictDeviations*strictDeviations { // Fewer jobs cannot lie that far beyond chance.
			evidence[i] = quarters[i].evidence(strictDeviations)
		}
	}
	for i, some := range inLikelyQuarters(creations, &evidence) {
		if evidence[i].unlessOnTimer(some).IsPipeline() {
			link(after, some, ends, evidence[i].GapMs)
		}
	}
	return after
}

// tallyByQuarter counts the creations into their quarters of an hour, and returns the sum of those.
func tallyByQuarter(creations []creation, quarters *[quartersPerDay]tally) (all tally) {
	for i := range creations {
		quarters[quarterOf(creations[i].ms)].add(&creations[i])
	}
	for i := range quarters {
		if quarters[i].jobs > 0 {
			all.addAll(&quarters[i])
		}
	}
	return all
}

// inLikelyQuarters returns the creations of each quarter of an hour that has evidence of a pipeline.
func inLikelyQuarters(creations []creation, evidence *[quartersPerDay]Evidence) [][]creation {
	if !slices.ContainsFunc(evidence[:], Evidence.IsPipeline) {
		return nil
	}
	quarters := make([][]creation, quartersPerDay)
	for _, c := range creations {
		if i := quarterOf(c.ms); evidence[i].IsPipeline() {
			quarters[i] = append(quarters[i], c)
		}
	}
	return quarters
}

// link finds the end that each of some creations followed, within twice the gap that scored best.
func link(after []int, creations []creation, ends []end, gapMs int64) {
	reachMs, shortestMs := 2*gapMs, shortestGap(creations, ends, gapMs)
	for _, c := range creations {
		if c.sinceMs > reachMs {
			continue
		}
		// Where several jobs have just ended, the latest may be too recent to have set this one off.
		tooRecent, _ := slices.BinarySearchFunc(ends, c.ms-shortestMs+1, func(e end, ms int64) int {
			return cmp.Compare(e.ms, ms)
		})
		if tooRecent > 0 && c.ms-ends[tooRecent-1].ms <= reachMs {
			after[c.job] = ends[tooRecent-1].job
		} else {
			after[c.job] = ends[c.latest].job
		}
	}
}

// shortestGap returns about the least time that a submitter takes, from the jobs
// that had only one end to follow. It is zero if there are too few of those.
func shortestGap(creations []creation, ends []end, gapMs int64) int64 {
	const enough, percent = 10, 5
	var gaps []int64
	for _, c := range creations {
		if c.sinceMs <= gapMs && (c.latest == 0 || c.ms-ends[c.latest-1].ms > gapMs) {
			gaps = append(gaps, c.sinceMs)
		}
	}
	if len(gaps) < enough {
		return 0
	}
	return percentile.Of(gaps, percentile.Rank(int64(len(gaps)), percent))[0]
}

// end is the end of a job.
type end struct {
	ms, createdMs int64
	job           int
}

// endsOf returns the ends of the finished jobs, in order. They lie in the buffer.
func endsOf(spans []Span, buffer []end) []end {
	ends := slices.Grow(buffer[:0], len(spans))
	for i, span := range spans {
		if span.EndedMs != 0 {
			// A job of no duration must not precede itself, or another that was created with it.
			ends = append(ends, end{max(span.EndedMs, span.CreatedMs+1), span.CreatedMs, i})
		}
	}
	// Jobs end in nearly the order of their creation, so short stretches between pauses can be sorted apart.
	for from, to := 0, 1; from < len(ends); from, to = to, to+1 {
		for latestMs := ends[from].ms; to < len(ends) && ends[to].createdMs < latestMs; to++ {
			latestMs = max(latestMs, ends[to].ms)
		}
		slices.SortFunc(ends[from:to], func(a, b end) int { return cmp.Or(cmp.Compare(a.ms, b.ms), a.job-b.job) })
	}
	return ends
}

// creation is the creation of a job, with the nearest ends of other jobs on either side.
type creation struct {
	ms, sinceMs, untilMs int64
	intervalMs           int64 // from the creation of the job that ended last
	job, latest          int32 // the second is that end's index
}

func creationsOf(spans []Span, ends []end, buffer []creation) []creation {
	creations, next := slices.Grow(buffer[:0], len(spans))[:len(spans)], 0
	for i, span := range spans {
		for next < len(ends) && ends[next].ms <= span.CreatedMs {
			next++
		}
		c := creation{ms: span.CreatedMs, sinceMs: math.MaxInt64, untilMs: math.MaxInt64, job: int32(i)}
		if next > 0 {
			latest := ends[next-1]
			c.latest, c.sinceMs, c.intervalMs = int32(next-1), c.ms-latest.ms, c.ms-latest.createdMs
		}
		other := next
		if other < len(ends) && ends[other].job == i {
			other++
		}
		if other < len(ends) {
			c.untilMs = ends[other].ms - c.ms
		}
		if c.sinceMs == 0 {
			c.untilMs = 0 // Where times are rounded, an end at the same time may lie on either side.
		}
		creations[i] = c
	}
	return creations
}
