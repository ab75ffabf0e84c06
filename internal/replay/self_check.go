package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// placeCheck is what replaying a place's real settings showed.
type placeCheck struct {
	SelfCheck
	bill billCheck
	// unexplained is the share of a change in job time by which an estimate may be off, on top of the usual error.
	unexplained float64
}

// checkPlace compares the replay of a place's real settings with what is known of it.
func (r *reading) checkPlace(real *spec, state *reservationState) {
	place := r.observed[state.workloads[0]].place
	check := r.checks[place]
	check.bill, check.AutoscaleErrorPercent = r.checkBill(place, real, realLevels(place, state))
	check.LearntConcurrency = place.queue.believed().highest

	var observed, missed, throttled, queued, pending, dropped float64
	for _, index := range state.workloads {
		w := &r.workloads[index]
		dropped += w.droppedSlotMs / float64(max(1, place.slotMs))
		for i := range w.jobs {
			j := &w.jobs[i]
			weight := float64(j.weight)
			observed += weight * j.observedMs / 1000
			missed += weight * float64(j.replayed-j.lost+j.residual)
			throttled -= weight * float64(w.change(j, effect{}))
			queued += weight * float64(j.queued)
			if !place.anyWaited {
				continue
			}
			source := r.sources[j.source]
			if pendingMs := source.StartedMs - source.CreatedMs; pendingMs > StartUpMs {
				pending += weight * max(0, float64(pendingMs-StartUpMs)/1000-float64(j.queued))
			}
		}
	}
	if observed > 0 {
		check.ObservedSeconds, check.DurationErrorPercent = observed, 100*missed/observed
		check.ThrottledPercent, check.QueuedPercent = 100*throttled/observed, 100*queued/observed
		if !state.onDemand && !math.IsInf(state.leastSlotCap, 1) {
			check.ThrottledPercent = 0 // The waits that a cap causes cannot be told apart, and no slots cure them.
		}
		check.UnexplainedPending = 100 * pending / observed
	}
	check.unexplained = unexplainedShare(check.SelfCheck, place.coarseShare(), dropped)
}

// realLevels returns the autoscaling in a replay of a place's real settings. Where those
// changed, the first meter has followed them. Otherwise the spec leaves fluid scaling out.
func realLevels(place *realPlace, state *reservationState) capacity.Levels {
	bills := state.autoscaled.close()
	return bills.under(len(place.epochs) == 1 && place.epochs[0].Reservations[place.index].Fluid).levels
}

// coarseShare returns the share of a place's slot time that has no timeline.
func (p *realPlace) coarseShare() float64 { return float64(p.coarseSlotMs) / float64(max(1, p.slotMs)) }

// SelfCheck is how well the uncorrected replay of the real settings reproduces one place.
type SelfCheck struct {
	ObservedSeconds       float64
	DurationErrorPercent  float64
	AutoscaleErrorPercent *float64 // against Account.Charged, if that is known
	ThrottledPercent      float64  // of job time, what more slots would have saved
	QueuedPercent         float64  // of job time, pending in a queue that the replay reproduces
	UnexplainedPending    float64  // percent of job time, pending for no reason that the replay models
	LearntConcurrency     int64    // the count at which jobs queued, where no target explains it; else zero
}
