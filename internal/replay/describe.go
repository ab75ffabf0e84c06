package replay

import (
	"cmp"
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// placeEstimate is the durations in one place under one reading.
type placeEstimate struct {
	facts *groupingFacts
	*summary
}

// describeTimes turns the durations in one place, under the two readings, into its outcome.
func (r *Replayer) describeTimes(central, pessimistic placeEstimate, starved bool) *ReservationOutcome {
	facts := central.facts
	performance := func(unexplained float64, pick func(*summary) *times) Performance {
		return performanceOf(
			estimate{pick(central.summary), pick(&facts.unthrottled)},
			estimate{pick(pessimistic.summary), pick(&pessimistic.facts.unthrottled)},
			pick(&facts.observed), unexplained, starved)
	}
	o := &ReservationOutcome{
		Buckets: facts.buckets, Percentiles: central.percentiles, Starved: starved,
		Workloads: make([]WorkloadOutcome, len(facts.workloads)), Days: make([]Performance, len(central.days)),
		PeakDemand: max(facts.peakSlots, pessimistic.facts.peakSlots), ExternalPeak: facts.externalPeak,
		ContinuousQueries: facts.continuousQueries,
	}
	for i, seconds := range central.buckets {
		o.Buckets[i].Seconds = seconds
	}
	var unexplainedSeconds, allSeconds float64
	for m, index := range facts.workloads {
		unexplained, observed := r.unexplained[index], &facts.observed.workloads[m]
		unexplainedSeconds += unexplained * (observed.total + observed.untimed)
		allSeconds += observed.total + observed.untimed
		w := &o.Workloads[m]
		w.Workload, w.slowest = index, central.workloads[m].slowest
		w.Performance = performance(unexplained, func(s *summary) *times { return &s.workloads[m].times })
		if observed.runs.jobs == 0 {
			continue
		}
		runs := performance(unexplained, func(s *summary) *times { return &s.workloads[m].runs.times })
		minutes := central.workloads[m].runs.minutes
		longest := max(minutes.Longest, pessimistic.workloads[m].runs.minutes.Longest)
		w.Pipelines = &Pipelines{
			Performance: runs, Minutes: minutes.Average, LongestMinutes: minutes.Longest,
			LongestMinutesAtWorst: runs.basis.atWorst(longest, facts.unthrottled.workloads[m].runs.minutes.Longest),
		}
		if starved {
			w.Pipelines.LongestMinutesAtWorst = starvedPercent
		}
	}
	unexplained := unexplainedSeconds / cmp.Or(allSeconds, 1)
	o.Performance = performance(unexplained, func(s *summary) *times { return &s.times })
	for day := range o.Days {
		o.Days[day] = performance(unexplained, func(s *summary) *times { return &s.days[day] })
	}
	return o
}

// describe turns the replays of one place, under the two readings, into its outcome.
func (r *Replayer) describe(
	s *scenario.Scenario, place int, central, pessimistic *placeReplay, knownSeconds []int64,
) *ReservationOutcome {
	o := r.describeTimes(
		placeEstimate{central.result.facts, &central.result.summary},
		placeEstimate{pessimistic.result.facts, &pessimistic.result.summary},
		central.reach == 0 || pessimistic.reach == 0)
	if place == scenario.OnDemand {
		o.PeakDemand *= cmp.Or(s.OnDemandGrowth, 1)
		return o
	}
	reservation, result := &s.Reservations[place], central.result
	o.PeakDemand *= cmp.Or(reservation.Growth, 1)
	if central.queue.jobsPerSlot > 0 {
		o.PeakDemand = max(o.PeakDemand, float64(result.facts.peakJobs)/central.queue.jobsPerSlot)
	}
	o.QueueKnown = central.queue.believed().jobsPerSlot > 0
	if seconds := result.total + result.untimed; seconds > 0 {
		o.CrowdedPercent = min(100, 100*result.crowdedSeconds/seconds)
	}

	seconds := r.averagingSeconds(result.facts.workloads, knownSeconds)
	autoscaled := func(p *placeReplay) float64 {
		return p.billed(reservation.Name, p.result.autoscaled.under(reservation.Fluid).levels, seconds) / seconds
	}
	o.Autoscaled = autoscaled(central)
	o.AutoscaledAtWorst = max(o.Autoscaled, autoscaled(pessimistic))
	o.Served = Demand{Levels: result.served.under(reservation.Fluid).levels, Seconds: seconds, Growth: 1}
	standing := float64(central.standing)
	if central.spec.shared() {
		standing = math.Inf(1) // What it borrowed was metered as it went.
	}
	o.Overtime = (result.overtime.SlotSecondsAbove(0) - result.overtime.SlotSecondsAbove(standing)) / seconds
	name, hours := reservation.Name, result.autoscaled.under(reservation.Fluid).hours
	o.HourlyAutoscaled = func() []float64 {
		slots := make([]float64, len(hours))
		for i, hour := range hours {
			levels := make(capacity.Levels, len(hour))
			for step, seconds := range hour {
				levels[step] = float64(seconds)
			}
			slots[i] = central.billed(name, levels, history.Hour) / history.Hour
		}
		return slots
	}
	return o
}

// billed returns the slot-seconds that a reservation of some name pays for some seconds of its replay.
func (p *placeReplay) billed(name string, levels capacity.Levels, seconds float64) float64 {
	var bill billCheck
	if place := p.reading.places[name]; place != nil {
		bill = p.reading.checks[place].bill
	}
	return bill.correct(levels, seconds, scale{float64(p.spec.standing), float64(p.standing), float64(p.reach)})
}
