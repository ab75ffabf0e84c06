package replay

import (
	"cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// views are the figures of the same jobs that an outcome is made from.
type views[T any] [5]*T

const (
	asObserved = iota
	asCentral
	asPessimistic
	neverShortCentral
	neverShortPessimistic
)

func partOf[T, P any](whole views[T], part func(*T) *P) (parts views[P]) {
	for i, view := range whole {
		parts[i] = part(view)
	}
	return parts
}

func performanceIn(v views[times], unexplained float64, starved bool) Performance {
	return performanceOf(
		estimate{v[asCentral], v[neverShortCentral]}, estimate{v[asPessimistic], v[neverShortPessimistic]},
		v[asObserved], unexplained, starved)
}

// projectTimes is the durations of a project's jobs in one place.
type projectTimes struct {
	views[projectSummary]
	workloads []int
	starved   bool
}

// describe turns the finished plans of a scenario into its outcome.
func (r *Replayer) describe(s *scenario.Scenario, plans [2]*plan) *Outcome {
	o := &Outcome{
		Reservations: make([]*ReservationOutcome, len(s.Reservations)),
		Projects:     make(map[string]*ProjectOutcome, len(r.central.projects)),
	}
	knownSeconds, split := r.KnownSeconds(s.Places), map[string][]projectTimes{}
	for _, place := range s.AllPlaces() {
		own := &ReservationOutcome{}
		if place == scenario.OnDemand {
			o.OnDemand = own
		} else {
			o.Reservations[place] = own
		}
		central, pessimistic := plans[0].places[place], plans[1].places[place]
		if central == nil {
			continue
		}
		summaries := r.describeTimes(own, central, pessimistic)
		for m, member := range central.neverShort.facts.members {
			id := member.project.id
			times := projectTimes{workloads: member.workloads, starved: own.Starved}
			times.views = partOf(summaries, func(s *summary) *projectSummary { return &s.projects[m] })
			project := r.describeProject(times)
			own.Projects[id], o.Projects[id] = project, project
			if !member.whole() {
				split[id] = append(split[id], times)
			}
		}
		if central.result != nil && place != scenario.OnDemand {
			seconds := r.averagingSeconds(central.result.facts.workloads, knownSeconds)
			describeSlots(own, &s.Reservations[place], central, pessimistic, seconds)
		}
	}
	for id, parts := range split {
		if len(parts) > 1 {
			o.Projects[id] = r.describeProject(together(parts))
		}
	}
	return o
}

// together combines a project's times in several places.
func together(parts []projectTimes) (all projectTimes) {
	for view := range all.views {
		summaries := make([]*projectSummary, len(parts))
		for i, part := range parts {
			summaries[i] = part.views[view]
		}
		all.views[view] = combined(summaries)
	}
	for _, part := range parts {
		all.workloads, all.starved = append(all.workloads, part.workloads...), all.starved || part.starved
	}
	return all
}

// describeTimes fills in how fast the jobs of a place are. A place without a result has its observed durations.
func (r *Replayer) describeTimes(o *ReservationOutcome, central, pessimistic *placeReplay) views[summary] {
	facts := central.neverShort.facts
	v := views[summary]{
		asObserved: &facts.observed, asCentral: &facts.observed, asPessimistic: &pessimistic.neverShort.facts.observed,
		neverShortCentral: &central.neverShort.summary, neverShortPessimistic: &pessimistic.neverShort.summary,
	}
	if central.result != nil {
		v[asCentral], v[asPessimistic] = &central.result.summary, &pessimistic.result.summary
		o.Starved = central.result.starved || pessimistic.result.starved
	}
	o.Buckets, o.Percentiles = facts.buckets, v[asCentral].percentiles
	for i, seconds := range v[asCentral].buckets {
		o.Buckets[i].Seconds = seconds
	}
	o.PeakDemand = central.peakGrowth * max(central.neverShort.peakDemand, pessimistic.neverShort.peakDemand)
	o.ExternalPeak = facts.externalPeak

	unexplained := r.unexplainedIn(facts.workloads)
	o.Performance = performanceIn(partOf(v, func(s *summary) *times { return &s.times }), unexplained, o.Starved)
	o.Days = make([]Performance, len(facts.observed.days))
	for day := range o.Days {
		o.Days[day] = performanceIn(partOf(v, func(s *summary) *times { return &s.days[day] }), unexplained, o.Starved)
	}
	o.Projects = make(map[string]*ProjectOutcome, len(facts.members))
	return v
}

func (r *Replayer) describeProject(p projectTimes) *ProjectOutcome {
	v, unexplained := p.views, r.unexplainedIn(p.workloads)
	jobs := partOf(v, func(s *projectSummary) *times { return &s.times })
	o := &ProjectOutcome{
		Performance: performanceIn(jobs, unexplained, p.starved), LongestQuerySeconds: v[asCentral].longestQuery,
	}
	if v[asObserved].runs.jobs == 0 {
		return o
	}
	runs := performanceIn(partOf(v, func(s *projectSummary) *times { return &s.runs.times }), unexplained, p.starved)
	minutes := v[asCentral].runs.minutes
	longest := max(minutes.Longest, v[asPessimistic].runs.minutes.Longest)
	o.Pipelines = &Pipelines{
		Performance: runs, Minutes: minutes.Average, LongestMinutes: minutes.Longest,
		LongestMinutesAtWorst: runs.basis.atWorst(longest, v[neverShortCentral].runs.minutes.Longest),
	}
	if p.starved {
		o.Pipelines.LongestMinutesAtWorst = starvedPercent
	}
	return o
}

// unexplainedIn averages placeCheck.unexplained over the job time of some workloads.
func (r *Replayer) unexplainedIn(workloads []int) float64 {
	var unexplained, seconds float64
	for _, w := range workloads {
		unexplained, seconds = unexplained+r.unexplained[w]*r.jobSeconds[w], seconds+r.jobSeconds[w]
	}
	return unexplained / cmp.Or(seconds, 1)
}

// describeSlots fills in what a reservation uses and pays for, on average over some seconds.
func describeSlots(
	o *ReservationOutcome, reservation *scenario.Reservation, central, pessimistic *placeReplay, seconds float64,
) {
	result, name := central.result, reservation.Name
	if central.queue.jobsPerSlot > 0 {
		o.PeakDemand = max(o.PeakDemand, float64(central.neverShort.peakJobs)/central.queue.jobsPerSlot)
	}
	o.QueueKnown = central.queue.believed().jobsPerSlot > 0
	if jobSeconds := result.total + result.untimed; jobSeconds > 0 {
		o.CrowdedPercent = min(100, 100*result.crowdedSeconds/jobSeconds)
	}

	autoscaled := func(p *placeReplay) float64 {
		return p.billed(name, p.result.autoscaled.under(reservation.Fluid).levels, seconds) / seconds
	}
	o.Autoscaled = autoscaled(central)
	o.AutoscaledAtWorst = max(o.Autoscaled, autoscaled(pessimistic))
	o.Served = Demand{Levels: result.served.under(reservation.Fluid).levels, Seconds: seconds}
	o.Overtime = central.overtime(name) / seconds
	hours := result.autoscaled.under(reservation.Fluid).hours
	o.HourlyAutoscaled = func() []float64 {
		slots := make([]float64, len(hours))
		for i, hour := range hours {
			levels := make(capacity.Levels, len(hour))
			for level, seconds := range hour {
				levels[level] = int64(seconds)
			}
			slots[i] = central.billed(name, levels, history.Hour) / history.Hour
		}
		return slots
	}
}

// overtime returns the slot-seconds that no setting pays for. The overrun of the real settings was an error.
func (p *placeReplay) overtime(name string) float64 {
	slotSeconds, overrun := p.result.overtime.SlotSecondsAbove(0), p.result.overrun
	if !p.keepsBaseline {
		slotSeconds -= p.result.overtime.SlotSecondsAbove(p.scale.standing)
	}
	if place := p.reading.places[name]; place != nil {
		overrun -= *p.reading.overruns[place]
	}
	return slotSeconds + max(0, overrun)
}

// billed returns the slot-seconds that a reservation of some name pays for some seconds of its replay.
func (p *placeReplay) billed(name string, levels capacity.Levels, seconds float64) float64 {
	var bill billCheck
	if place := p.reading.places[name]; place != nil {
		bill = p.reading.checks[place].bill
	}
	return bill.correct(levels, seconds, p.scale)
}
