package sizing

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
)

// ClassKind says which jobs a rule is about.
type ClassKind uint8

// The kinds of job class. The zero value is all the jobs of a place.
const (
	AllJobs ClassKind = iota
	ProjectJobs
	PipelineJobs
	DayJobs
	CrowdedJobs // This is a reservation's job time with too few slots for each running job.
)

// JobClass is the jobs that one rule protects: those of a reservation, a project, its pipelines or a day.
type JobClass struct {
	Kind   ClassKind
	Places []int // where they run: one place, or all those between which a lever has moved projects
	Index  int   // the workload of a project or a pipeline, or the day
}

// WorkloadOf returns what an outcome says of a workload in a place, or nil.
func WorkloadOf(outcome *replay.Outcome, place, workload int) *replay.WorkloadOutcome {
	all := outcome.Of(place).Workloads
	i, found := slices.BinarySearchFunc(all, workload, func(w replay.WorkloadOutcome, wanted int) int {
		return cmp.Compare(w.Workload, wanted)
	})
	if !found {
		return nil
	}
	return &all[i]
}

// Performance returns how fast the job class is in one of its places, or nil if it has no jobs there.
func (c JobClass) Performance(outcome *replay.Outcome, place int) *replay.Performance {
	all := outcome.Of(place)
	switch c.Kind {
	case DayJobs:
		if c.Index < len(all.Days) {
			return &all.Days[c.Index]
		}
	case ProjectJobs:
		if w := WorkloadOf(outcome, place, c.Index); w != nil {
			return &w.Performance
		}
	case PipelineJobs:
		if w := WorkloadOf(outcome, place, c.Index); w != nil && w.Pipelines != nil {
			return &w.Pipelines.Performance
		}
	default:
		return &all.Performance
	}
	return nil
}

// read returns how fast the job class is, and the seconds that it takes when it is never short of slots.
func (c JobClass) read(outcome *replay.Outcome) (r reading, unthrottled float64) {
	var weights float64
	for _, place := range c.Places {
		performance := c.Performance(outcome, place)
		if performance == nil || len(outcome.Of(place).Workloads) == 0 {
			continue
		}
		if outcome.Of(place).Starved {
			return reading{starvedSpeed, starvedSpeed}, 0
		}
		here, weight := c.readingOf(outcome, place, performance), max(performance.UnthrottledSeconds, 1e-9)
		weights += weight
		unthrottled += performance.UnthrottledSeconds
		r = r.towards(here, weight/weights)
	}
	return r, unthrottled
}

func (c JobClass) readingOf(outcome *replay.Outcome, place int, performance *replay.Performance) reading {
	speedOf := func(s replay.Speed) speed { return speed{s.TotalPercent, s.FasterHalfPercent, s.P95Seconds} }
	r := reading{speedOf(performance.Central), speedOf(performance.Pessimistic)}
	switch c.Kind {
	case PipelineJobs:
		pipelines := WorkloadOf(outcome, place, c.Index).Pipelines
		r.central.seconds = pipelines.LongestMinutes * history.Minute
		r.pessimistic.seconds = pipelines.LongestMinutesAtWorst * history.Minute
	case CrowdedJobs:
		crowded := speed{total: outcome.Of(place).CrowdedPercent}
		r = reading{crowded, crowded}
	}
	return r
}

// towards moves a reading a share of the way to another, which is how a weighted mean grows.
func (r reading) towards(other reading, share float64) reading {
	move := func(from, to speed) speed {
		return speed{
			from.total + share*(to.total-from.total), from.fasterHalf + share*(to.fasterHalf-from.fasterHalf),
			from.seconds + share*(to.seconds-from.seconds),
		}
	}
	return reading{move(r.central, other.central), move(r.pessimistic, other.pessimistic)}
}
