package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	// longJobSeconds is the length from which a job's bursts show in a bill by the minute.
	longJobSeconds = 5 * history.Minute

	// Larger jobs have more and wider stages than a typical one, so their bursts are sharper, up to a point.
	typicalSlotMs, sizeExponent = 500_000, 0.25
	// largeJobFactor makes the usual peak of a large job 7 times its mean, and the pessimistic one 10.5. In 100 real
	// jobs it was 9.7, whatever their size. Those were chosen for their peaks, and two that were not had 3.0 and 8.9.
	largeJobFactor = 1.35
)

// burstShape is how much faster than its average a job without a timeline works.
type burstShape struct {
	peak float64
	long float64 // likewise in its busiest minutes; the rest of the peak lies inside each of those
}

// apply does the work of an even timeline in the first part of its time, and of each minute.
func (s burstShape) apply(profile []uint32) {
	burst(profile, s.long)
	if s.peak > s.long {
		// A burst that came before the last one's hold had ended would not renew it.
		for minute := range slices.Chunk(profile, capacity.HoldSeconds+1) {
			burst(minute, s.peak/s.long)
		}
	}
}

func burst(profile []uint32, burstiness float64) {
	for i, work := range profile {
		profile[i] = 0
		addWork(profile, float64(i)/burstiness, 1/burstiness, work)
	}
}

// minuteSupply is what the history shows of a reservation's slots in one minute.
type minuteSupply struct {
	used         float64 // on average
	baseline     float64
	unbilled     float64 // the baseline and all that it could have borrowed
	autoscaleMax float64
	billed       float64 // on average
	exact, fluid bool
}

// listSupply prepares a reservation that has jobs without a timeline.
func (r *record) listSupply(place *realPlace) {
	place.supply = make([]minuteSupply, history.CeilTo(r.window.Period.Seconds(), history.Minute)/history.Minute)
	schedule := capacity.NewSchedule(place.epochs)
	for i := range place.supply {
		epoch := schedule.Epoch(r.window.Start + int64(i)*history.Minute)
		settings := epoch.Reservations[place.index]
		reach, standing := epoch.Alone(place.index)
		place.supply[i] = minuteSupply{
			baseline: float64(settings.Baseline), unbilled: float64(standing),
			autoscaleMax: float64(reach - standing), fluid: settings.Fluid,
		}
		if capacity.Borrows(settings) {
			place.supply[i].unbilled = float64(max(standing, epoch.Standing()))
		}
	}
	for _, s := range r.streams {
		if len(s.workloads) > 0 && r.observed[s.workloads[0]].place == place {
			for second, slotMs := range s.totals.Load.Busy {
				place.supply[r.minuteOf(second)].used += float64(slotMs) / 1000 / history.Minute
			}
		}
	}
	if _, known := place.account.Charged(); known {
		for _, billed := range place.account.Billed {
			minute := &place.supply[r.minuteOf(billed.Start)]
			minute.billed, minute.exact = float64(billed.SlotSeconds)/history.Minute, billed.Exact
		}
	}
}

// minuteOf returns the minute of the window that is nearest to a second.
func (r *record) minuteOf(second int64) int64 {
	return (min(max(second, r.window.Start), r.window.End-1) - r.window.Start) / history.Minute
}

// burstShapeOf returns the bursts that a job is taken to have. No reading assumes
// more than an exact bill allows, and the central one assumes no more than there were slots for.
// Neither limit holds if the history shows that the slots ran out.
func (r *reading) burstShapeOf(j *job) burstShape {
	source, observed := r.sources[j.source], &r.observed[j.workload]
	place, span, slotMs := observed.place, source.Span(), float64(source.SlotMs())
	assumed := max(1, r.burstiness[place]*min(math.Pow(slotMs/typicalSlotMs, sizeExponent), largeJobFactor))
	load := slotMs / 1000 / float64(span.Seconds())
	upTo := func(slots float64) float64 { return clamp(slots/load, 1, assumed) }
	even := func(burstiness float64) burstShape { return burstShape{burstiness, burstiness} }
	switch {
	case assumed == 1:
		return even(1)
	case observed.Reservation == history.OnDemand: // Real jobs have peaked at nearly ten times a project's soft limit.
		return even(upTo(float64(r.onDemandSlots)))
	case place.supply == nil || place.account.AtPeak.Count(span) > 0:
		return even(assumed)
	}

	// The hold after a short burst may lie half in each of two minutes.
	isLong, until, split := span.Seconds() >= longJobSeconds, span.End-1+history.Minute, 2.0
	if isLong {
		until, split = span.End-1, 1
	}
	minutes := place.supply[r.minuteOf(span.Start) : r.minuteOf(until)+1]
	var used, leastHeld, mostHeld, reach float64
	exact, fluid := true, false
	for _, m := range minutes {
		if m.billed > 0 && split*m.billed > m.autoscaleMax-capacity.Step {
			return even(assumed)
		}
		used += m.used / float64(len(minutes))
		leastHeld += (m.billed + min(m.billed, m.baseline)) / float64(len(minutes))
		mostHeld, reach = max(mostHeld, m.unbilled+split*m.billed), max(reach, m.unbilled+m.autoscaleMax)
		exact, fluid = exact && m.exact && m.autoscaleMax > 0, fluid || m.fluid
	}
	if isLong {
		load = max(load, used) // The jobs beside it have bursts too.
	}
	shape := even(assumed)
	switch {
	case exact && !fluid: // A fluid bill shows no peak inside a minute.
		shape = even(upTo(mostHeld))
	case !r.pessimistic:
		shape = even(upTo(reach))
	}
	if exact && isLong && leastHeld > 0 {
		shape.long = clamp(mostHeld/leastHeld, 1, shape.peak)
	}
	return shape
}
