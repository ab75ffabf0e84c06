package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// The bounds are set to hold the truth in simulations of many kinds of load. There the error of
// total job time grows about as the root of the change: small changes hang on bursts inside
// a second, and large ones on plain queueing.
const (
	rootError      = 0.045
	leastError     = 0.0002
	throttledError = 0.2 // how much wider they are for a history that is all waiting
	// throttledPessimism widens the bounds for sizing, which compares two estimates and must not undershoot.
	throttledPessimism = 1.5

	samplingDeviations = 2 // standard deviations, by which a sample's total may be off

	// These are shares of a change.
	coarseError   = 0.5  // where no job has a timeline
	pipelineError = 0.1  // where every job is a step, whose dependencies are only inferred
	learntError   = 0.25 // where all job time was spent in a queue whose limit no target explains
)

// starvedPercent is a slowdown worse than any that a replay gives, but no worse than itself.
const starvedPercent = 1e15

// unexplainedShare returns by what share of a change the estimates for a place's jobs may be off,
// given the shares of its slot time that have no timeline and that sampling dropped.
func unexplainedShare(check SelfCheck, coarse, dropped float64) float64 {
	percent := math.Abs(check.DurationErrorPercent) + check.UnexplainedPending
	if check.LearntConcurrency > 0 {
		percent += learntError * check.QueuedPercent
	}
	return percent/100 + coarseError*coarse + dropped*dropped
}

// uncertainty is how much the history of some jobs leaves open.
type uncertainty struct {
	unexplained float64 // see placeCheck
	throttled   float64 // the share of observed job time that more slots would have saved
}

// margin returns by how much an estimate may be off, given the time that it was derived from.
func (u uncertainty) margin(from, to, throttledWeight float64) float64 {
	if from <= 0 || to <= 0 {
		return 0
	}
	usual := to * rootError * (1 + throttledWeight*u.throttled) * math.Sqrt(math.Abs(math.Log(to/from)))
	return usual + u.unexplained*math.Abs(to-from)
}

// atWorst returns the pessimistic bound of a time, given what it would be if never short of slots.
func (u uncertainty) atWorst(seconds, unthrottled float64) float64 {
	return seconds + u.margin(min(seconds, unthrottled), seconds, throttledPessimism)
}

// possible is the least and the most seconds that some jobs can take, whatever a replay gets wrong.
type possible struct {
	least, most float64
	alone       int64 // the jobs that never compete for slots; the most is known only for those
}

func (p *possible) add(more possible) {
	p.least, p.most, p.alone = p.least+more.least, p.most+more.most, p.alone+more.alone
}

// supplyRange is the recorded work that a reservation can do in a second for a job on its own, at worst and at best.
type supplyRange struct{ assured, reach float64 }

func (r *reservationState) supplyRange() supplyRange {
	assured, most := r.leastSlotCap, 0.0
	for _, epoch := range r.pool.epochs {
		settings := epoch.Reservations[r.index]
		reach, _ := epoch.Alone(r.index)
		assured, most = min(assured, float64(settings.Baseline+capacity.Autoscalable(settings))), max(most, float64(reach))
	}
	if r.onDemand {
		most = math.Inf(1) // Its limits are soft.
	}
	return supplyRange{assured * r.perSlot, most * r.perSlot}
}

// possible returns the limits of a job that is estimated to take some seconds. No job is quicker than its work on all
// the slots. One that never competes for them is no slower than its work on the assured ones, plus its real duration.
func (s supplyRange) possible(j *job, e effect, seconds float64) possible {
	work, weight := max(1, float64(j.slotMs)), float64(j.weight)
	limits := possible{least: weight * min(seconds, work/s.reach)}
	if e.exposure == 0 && e.queued == 0 {
		limits.most, limits.alone = weight*max(seconds, work/s.assured+j.observedMs/1000), int64(j.weight)
	}
	return limits
}

// boundsBasis is what Change needs beyond the central estimate.
type boundsBasis struct {
	uncertainty
	pessimisticExtra          float64 // how much more the pessimistic reading gives
	margin, pessimisticMargin float64 // see times
}

// Change returns bounds, in seconds, on how the summed durations of the same jobs change from one outcome to another.
// It is (0, 0) between equal outcomes.
func Change(from, to *Performance) (low, high float64) {
	a, b := &from.basis, &to.basis
	u := uncertainty{max(a.unexplained, b.unexplained), max(a.throttled, b.throttled)}
	bounds := func(before, after, handover float64) (low, high float64) {
		margin := u.margin(before, after, throttledError) + math.Abs(handover)
		return after - before - margin, after - before + margin
	}
	low, high = bounds(from.Seconds, to.Seconds, b.margin-a.margin)
	otherLow, otherHigh := bounds(
		from.Seconds+a.pessimisticExtra, to.Seconds+b.pessimisticExtra, b.pessimisticMargin-a.pessimisticMargin)
	return min(low, otherLow), max(high, otherHigh)
}

// estimate is the times of some jobs under one reading.
type estimate struct{ got, unthrottled *times }

// speed returns the slowdowns, with a share of the margin for handing over added.
func (e estimate) speed(marginShare float64) Speed {
	slowdown := func(seconds, least float64) float64 {
		if least <= 0 {
			return 0
		}
		return 100 * (seconds/least - 1)
	}
	got, least := e.got, e.unthrottled
	total := got.total + marginShare*got.margin
	// Jobs without a duration count too, or a continuous query could be starved unnoticed.
	return Speed{
		TotalPercent:      slowdown(total+got.untimed, least.total+least.untimed),
		FasterHalfPercent: slowdown(got.fasterHalf+marginShare*got.fasterHalfMargin, least.fasterHalf),
		P95Seconds:        got.p95 * (1 + slowdown(total, got.total)/100),
	}
}

// performanceOf bounds the estimates of some jobs under the two readings.
func performanceOf(central, pessimistic estimate, observed *times, unexplained float64, starved bool) Performance {
	u := uncertainty{unexplained: unexplained}
	if observed.total > 0 {
		u.throttled = max(0, 1-central.unthrottled.total/observed.total)
	}
	p := Performance{
		Jobs: central.got.jobs, Seconds: central.got.total, UnthrottledSeconds: central.unthrottled.total,
		basis: boundsBasis{u, pessimistic.got.total - central.got.total, central.got.margin, pessimistic.got.margin},
	}
	low, high := Change(&Performance{Seconds: observed.total}, &p)
	limits, least := central.got.possible, leastError*observed.total
	sampling := samplingDeviations * math.Sqrt(central.got.samplingVariance)
	p.LowSeconds = max(0, max(limits.least, observed.total+low-least)-sampling)
	p.HighSeconds = observed.total + high + least + sampling
	if other := pessimistic.got.possible; limits.alone == p.Jobs && other.alone == p.Jobs {
		p.HighSeconds = min(p.HighSeconds, max(limits.most, other.most)+sampling)
	}
	if starved {
		p.Central = Speed{starvedPercent, starvedPercent, starvedPercent}
		p.Pessimistic = p.Central
		return p
	}
	a, b := central.speed(1), pessimistic.speed(1)
	percentAtWorst := func(a, b float64) float64 { return u.atWorst(100+max(a, b), 100) - 100 }
	p.Central, p.Pessimistic = central.speed(0), Speed{
		TotalPercent:      percentAtWorst(a.TotalPercent, b.TotalPercent),
		FasterHalfPercent: percentAtWorst(a.FasterHalfPercent, b.FasterHalfPercent),
		P95Seconds:        u.atWorst(max(a.P95Seconds, b.P95Seconds), central.unthrottled.p95),
	}
	return p
}
