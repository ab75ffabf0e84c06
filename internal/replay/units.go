package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Google does not say how many slots a runnable unit would use, but a stage's
// end shows it. While its queue drains, the work still to come over the units
// still waiting is the work of one unit. Once the queue is empty, usage dies
// away over the time that one unit takes. Work over time is slots.
const (
	queueSeconds    = 3  // a drained queue had units for at least this long
	lookBackSeconds = 12 // earlier units may belong to another stage
	tailSeconds     = 3  // a shorter tail is too coarse to time
	tailShare       = 0.2
	leastSlots      = 10
	tailAllowance   = 0.85 // the tail times the slower units; set on simulated stages
	drainingShare   = 0.8  // of its highest, below which a queue is no longer refilled
	priorStages     = 10   // with few stages to go by, stay near one slot a unit
)

// Real timelines show 2.2 to 2.6 slots for an active unit. An estimate far outside that has timed something else.
const leastSlotsPerUnit, mostSlotsPerUnit = 0.2, 3

// slotsPerUnit estimates from some jobs what one runnable unit would have used.
func slotsPerUnit(jobs []observedJob) float64 {
	var work, seconds, stages float64
	for _, source := range jobs {
		timeline := &source.Timeline
		for k := queueSeconds; k < min(timeline.Len(), len(timeline.Runnable)+1); k++ {
			if timeline.RunnableAt(k) > 0 || timeline.Runnable[k-1] == 0 ||
				source.workload.fullnessIn(source.FirstSecond+int64(k-2), 1) != full {
				continue
			}
			if unitWork, tail := workPerUnit(timeline, k), tailTime(timeline, k-1); unitWork > 0 && tail > 0 {
				work, seconds, stages = work+unitWork, seconds+tail, stages+1
			}
		}
	}
	if stages == 0 {
		return 1
	}
	slots := math.Pow(tailAllowance*work/seconds, stages/(stages+priorStages))
	return clamp(slots, leastSlotsPerUnit, mostSlotsPerUnit)
}

// workPerUnit returns the slot-seconds of a unit in a queue that drained in some second, or zero.
func workPerUnit(timeline *history.Timeline, last int) float64 {
	first := last
	for first > max(0, last-lookBackSeconds) && timeline.Runnable[first-1] > 0 {
		first--
	}
	if last-first < queueSeconds {
		return 0
	}
	refilled := drainingShare * float64(slices.Max(timeline.Runnable[first:last]))
	toCome := float64(timeline.SlotMs[last]) / 2
	var work, units float64
	for k := last - 1; units == 0 || k >= first && float64(timeline.Runnable[k+1]) < refilled; k-- {
		work, units = work+toCome, units+float64(timeline.Runnable[k])
		toCome += float64(timeline.SlotMs[k])
	}
	return work / units / 1000
}

// tailTime returns how long the last units ran on for, after the last second
// with a queue, or zero if the timeline does not show that.
func tailTime(timeline *history.Timeline, queued int) float64 {
	tail := timeline.SlotMs[queued+1:]
	full := float64(max(timeline.SlotMs[queued], tail[0]))
	length := 1
	for length < len(tail) && timeline.RunnableAt(queued+1+length) == 0 &&
		tail[length] <= tail[length-1] && tail[length-1] > 0 {
		length++
	}
	if full < leastSlots*1000 || length < tailSeconds {
		return 0
	}
	level := full * tailShare
	area := min(level, float64(tail[length-1])) / 2
	for k := 1; k < length; k++ {
		switch before, after := float64(tail[k-1]), float64(tail[k]); {
		case before <= level:
			area += (before + after) / 2
		case after < level:
			area += (level + after) / 2 * (level - after) / (before - after)
		}
	}
	return area / level
}

// unitSeconds estimates how long the work units that fill the slots run for,
// from how usage dies away after each peak. It is zero if no job shows that.
func unitSeconds(jobs []observedJob) float64 {
	var seconds, weight float64
	for _, source := range jobs {
		timeline, slotMs := &source.Timeline, source.Timeline.SlotMs
		for k := 1; k+1 < len(slotMs); k++ {
			isPeak := slotMs[k] > slotMs[k-1] || timeline.RunnableAt(k-1) > 0
			if !isPeak || timeline.RunnableAt(k) > 0 || slotMs[k+1] > slotMs[k] {
				continue
			}
			if tail := tailTime(timeline, k-1); tail > 0 {
				work := float64(slotMs[k])
				seconds, weight = seconds+work*tail, weight+work
			}
		}
	}
	if weight == 0 {
		return 0
	}
	return seconds / weight
}

// enoughJobs is how many it takes to tell how work units behave.
const enoughJobs = 50_000

// sampleOf returns an even sample of some workloads' jobs that have a timeline.
func (r *record) sampleOf(workloads []int) (sample []observedJob) {
	var count, seen int
	for _, w := range workloads {
		count += len(r.observed[w].jobs)
	}
	for _, w := range workloads {
		for _, source := range r.observed[w].jobs {
			if seen%(1+count/enoughJobs) == 0 && !r.sources[source].Coarse {
				sample = append(sample, observedJob{r.sources[source], &r.observed[w]})
			}
			seen++
		}
	}
	return sample
}
