package replay

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Outcome is what a scenario does. Callers do not change it.
type Outcome struct {
	Reservations []*ReservationOutcome      // as in the scenario; never nil, zero for one without jobs
	OnDemand     *ReservationOutcome        // likewise; it bills no slots
	Projects     map[string]*ProjectOutcome // by id: its jobs and its runs in every place that is not left out
}

// ReservationOutcome is what a scenario does to the jobs that it assigns to one place.
type ReservationOutcome struct {
	Performance
	Buckets     [len(BucketEnds)]Bucket
	Percentiles Percentiles
	Projects    map[string]*ProjectOutcome // by id: its jobs here, and its runs that have a step here
	// Days are by UTC day from the one in which the window starts. A job counts on the
	// day on which it, or its run, was really created. Their P95Seconds are zero, and their
	// faster halves are those of the places in which the jobs really ran.
	Days []Performance

	// Autoscaled is the slots billed on average, scaled to the reported bill where that is believed.
	Autoscaled        float64
	AutoscaledAtWorst float64 // likewise, under the pessimistic reading
	// HourlyAutoscaled returns the same for each hour from the window's start. It is nil without jobs.
	HourlyAutoscaled func() []float64

	Overtime float64 // other slots used after the window's end, or after its schedule took all away, on average
	Served   Demand
	Starved  bool // it has no slots, ever or when one of its jobs starts, so its times mean nothing
	// PeakDemand is the slots, growth included, at which it is never short under any reading.
	// Here and in every slowdown, a wait that a project's cap causes is no lack of slots.
	PeakDemand     float64
	ExternalPeak   float64 // the most that its ML_EXTERNAL work used
	CrowdedPercent float64 // of its job time, that with so many jobs running that a queue might form
	QueueKnown     bool    // the history shows how its size limits the running jobs
}

// BucketEnds are the percentiles at which the buckets end.
var BucketEnds = [...]int64{10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100}

// Bucket is a band of observed durations.
type Bucket struct {
	Jobs, AtPeak int64
	Seconds      float64 // summed, in this outcome
}

// Percentiles are job durations in seconds, rounded by history.RoundDuration.
type Percentiles struct{ P50, P90, P95, P99 float64 }

// ProjectOutcome is what a scenario does to a project. Its faster half is the same jobs in every scenario.
type ProjectOutcome struct {
	Performance
	Pipelines *Pipelines // nil without any
	// LongestQuerySeconds is the longest that a finished query runs, without
	// its time in the queue. Continuous queries and CREATE_MODEL have other limits.
	LongestQuerySeconds float64
}

// Pipelines is what a scenario does to a project's pipeline runs.
type Pipelines struct {
	// Performance is that of each day's longest run, as if it were one job.
	// Its FasterHalfPercent is the slowdown of all runs' summed lengths.
	Performance
	Minutes               float64 // each day's longest run, averaged
	LongestMinutes        float64
	LongestMinutesAtWorst float64 // at the pessimistic bound
}

// Performance is how fast some jobs are.
type Performance struct {
	Jobs                    int64   // that have a duration
	Seconds                 float64 // their summed durations
	LowSeconds, HighSeconds float64 // bounds on that
	UnthrottledSeconds      float64 // the same jobs never short of slots and never queued for want of them
	Central, Pessimistic    Speed

	basis boundsBasis
}

// Speed is the figures that the sizing rules read.
type Speed struct {
	TotalPercent      float64 // slowdown of total job time against never being short, jobs without a duration included
	FasterHalfPercent float64 // likewise, of the half of these jobs that were observed to be faster
	P95Seconds        float64
}

// Demand is the slots that a reservation would autoscale to if it had no baseline and no idle slots.
type Demand struct {
	Levels  capacity.Levels
	Seconds float64
}

// Above returns the average slots billed above a baseline.
func (d Demand) Above(baseline float64) float64 {
	if len(d.Levels) == 0 {
		return 0
	}
	return d.Levels.SlotSecondsAbove(baseline) / d.Seconds
}

// Of returns what the outcome says of a place.
func (o *Outcome) Of(place int) *ReservationOutcome {
	if place == scenario.OnDemand {
		return o.OnDemand
	}
	return o.Reservations[place]
}
