package sizing

import (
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
	CrowdedJobs  // This is a reservation's job time with too few slots for each running job.
	LongestQuery // This is a project's, which BigQuery ends after six hours.
)

// JobClass is the jobs that one rule protects: those of a reservation, a project, its pipelines or a day.
type JobClass struct {
	Kind    ClassKind
	Places  []int // where they run, the main one first
	Project string
	Day     int
}

// Performances returns how fast the job class is: in all, or in each of its places that has some of it.
func (c JobClass) Performances(outcome *replay.Outcome) (all []*replay.Performance) {
	switch project := outcome.Projects[c.Project]; {
	case project == nil:
	case c.Kind != PipelineJobs:
		return append(all, &project.Performance)
	case project.Pipelines != nil:
		return append(all, &project.Pipelines.Performance)
	}
	for _, place := range c.Places {
		switch here := outcome.Of(place); {
		case len(here.Projects) == 0 || c.Project != "":
		case c.Kind != DayJobs:
			all = append(all, &here.Performance)
		case c.Day < len(here.Days):
			all = append(all, &here.Days[c.Day])
		}
	}
	return all
}

// read returns how fast the job class is, and the seconds that it takes when it is never short of slots.
func (c JobClass) read(outcome *replay.Outcome) (got speeds, unthrottled float64) {
	if slices.ContainsFunc(c.Places, func(place int) bool { return outcome.Of(place).Starved }) {
		return speeds{starvedSpeed, starvedSpeed}, 0
	}
	var weights float64
	for _, performance := range c.Performances(outcome) {
		weight := max(performance.UnthrottledSeconds, 1e-9)
		weights, unthrottled = weights+weight, unthrottled+performance.UnthrottledSeconds
		got = got.towards(c.speedsOf(outcome, performance), weight/weights)
	}
	return got, unthrottled
}

func (c JobClass) speedsOf(outcome *replay.Outcome, performance *replay.Performance) speeds {
	speedOf := func(s replay.Speed) speed { return speed{s.TotalPercent, s.FasterHalfPercent, s.P95Seconds} }
	got := speeds{speedOf(performance.Central), speedOf(performance.Pessimistic)}
	switch c.Kind {
	case PipelineJobs:
		pipelines := outcome.Projects[c.Project].Pipelines
		got.central.seconds = pipelines.LongestMinutes * history.Minute
		got.pessimistic.seconds = pipelines.LongestMinutesAtWorst * history.Minute
	case LongestQuery:
		longest := speed{seconds: outcome.Projects[c.Project].LongestQuerySeconds}
		got = speeds{longest, longest}
	case CrowdedJobs:
		crowded := speed{total: outcome.Of(c.Places[0]).CrowdedPercent}
		got = speeds{crowded, crowded}
	}
	return got
}

// towards moves some speeds a share of the way to others, which is how a weighted mean grows.
func (r speeds) towards(other speeds, share float64) speeds {
	move := func(from, to speed) speed {
		return speed{
			from.total + share*(to.total-from.total), from.fasterHalf + share*(to.fasterHalf-from.fasterHalf),
			from.seconds + share*(to.seconds-from.seconds),
		}
	}
	return speeds{move(r.central, other.central), move(r.pessimistic, other.pessimistic)}
}
