package synthetic

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// cohort is work units with the same time left.
type cohort struct{ units, ticks int64 }

// job is a job on its way through its stages.
type job struct {
	record  history.Job
	stages  []stage  // the current one first
	cohorts []cohort // the current stage's unfinished units, in the order in which they get slots
	units   int64    // in cohorts
	demand  int64    // slots that it could use now
	granted int64
}

// beginStage queues the current stage's units. One in six takes half as long and
// one in twelve twice, so that a stage thins out instead of ending at once.
func (j *job) beginStage() {
	s := j.stages[0]
	j.units, j.cohorts = max(1, s.units), j.cohorts[:0]
	odd := s.units / 12
	for _, c := range [...]cohort{{2 * odd, (s.unitTicks + 1) / 2}, {j.units - 3*odd, s.unitTicks}, {odd, 2 * s.unitTicks}} {
		if c.units > 0 {
			j.cohorts = append(j.cohorts, c)
		}
	}
	j.demand = min(s.width, j.units)
}

// moving returns the units that advance. A pause is one unit that needs no slot.
func (j *job) moving() int64 {
	if j.stages[0].width == 0 {
		return 1
	}
	return j.granted
}

// ticksToEvent returns how long the job can run on its grant before a unit ends.
func (j *job) ticksToEvent() int64 {
	soonest, slots := int64(never), j.moving()
	for i := 0; slots > 0; i++ {
		soonest = min(soonest, j.cohorts[i].ticks)
		slots -= j.cohorts[i].units
	}
	return soonest
}

// advance runs the job for some ticks within one second, and reports whether it
// ended. A unit that loses its slot keeps its progress.
func (j *job) advance(tick, ticks int64) (ended bool) {
	timeline := &j.record.Timeline
	for j.record.Span().End <= tick/ticksPerSecond {
		timeline.SlotMs = append(timeline.SlotMs, 0)
	}
	timeline.SlotMs[timeline.Len()-1] += uint32(j.granted * ticks * tickMs)
	timeline.SetRunnable(timeline.Len()-1, uint32(j.demand-j.granted)) // a sample: the second's last value stands

	kept, slots := 0, j.moving()
	for i := 0; i < len(j.cohorts); i++ {
		c := j.cohorts[i]
		if slots > 0 {
			if c.units > slots {
				j.cohorts = slices.Insert(j.cohorts, i+1, cohort{c.units - slots, c.ticks})
				c.units = slots
			}
			slots -= c.units
			c.ticks -= ticks
		}
		switch {
		case c.ticks == 0:
			j.units -= c.units
		case kept > 0 && j.cohorts[kept-1].ticks == c.ticks:
			j.cohorts[kept-1].units += c.units
		default:
			j.cohorts[kept] = c
			kept++
		}
	}
	j.cohorts, j.demand = j.cohorts[:kept], min(j.stages[0].width, j.units)
	if j.units > 0 {
		return false
	}
	if j.stages = j.stages[1:]; len(j.stages) == 0 {
		j.record.EndedMs = (tick + ticks) * tickMs
		return true
	}
	j.beginStage()
	return false
}
