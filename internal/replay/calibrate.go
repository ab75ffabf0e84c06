package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The loop shares slots fairly at once, but BigQuery may not stop work units that are running. A job
// whose share rises then waits for others to hand slots over. How long is learnt from the history.
const (
	// workClasses is how many sizes of job are told apart. Each has four times the work of the one before.
	workClasses = 12
	// handoverTrust is the share of the unexplained waiting that is put down to
	// handing over. The rest stays with each job as it was observed.
	handoverTrust = 0.8
	// The priors weigh as much as this much evidence.
	priorExposure = 1
	priorSeconds  = 20
	// A history that was never full does not show whether running units are
	// stopped. The estimate then lies halfway, and the bounds reach both ends.
	priorStickiness  = 0.5
	stickinessSpread = 0.5
)

func classOf(slotMs int64) uint8 { return uint8(min(history.WorkClass(slotMs/1000)/2, workClasses-1)) }

// exposure measures how much a job depends on others handing slots over, given how much its share rose.
// scarcity is zero unless its reservation is short of slots, and then the inverse of its supply.
func exposure(rise, scarcity float64) float64 {
	return math.Sqrt(max(0, rise) * scarcity)
}

// stickyHandover returns the seconds that a job of some class waits for each unit
// of exposure if running units are never stopped. It is fitted to simulations.
func stickyHandover(unitSeconds float64, class int) float64 {
	return 2.2 * math.Sqrt(unitSeconds) * min(1, math.Exp2(4.3-float64(class)))
}

// correction turns what a replay did to a job into its wait for slots.
type correction struct {
	handover float32 // seconds for each unit of exposure
	margin   float32 // how far off that may be
}

func (c correction) wait(e effect) float32 {
	// The conversion forbids fused arithmetic, so that equal effects give equal waits.
	return e.delay + float32(c.handover*e.exposure)
}

// evidence sums the jobs of one class that ran while their reservation was full.
type evidence struct{ unexplained, exposure float64 }

// calibrate learns from a replay of the real settings and start times. The waiting that it
// does not explain, in jobs of each size, tells how far the scheduler is from instant fairness.
func (r *reading) calibrate(g *grouping, effects []effect) {
	var classes [workClasses]evidence
	for i, j := range g.jobs {
		if e := effects[i]; e.exposure > 0 && !j.isReplica() && !j.coarse {
			class := &classes[j.class]
			class.unexplained += float64(j.lost - e.delay)
			class.exposure += float64(e.exposure)
		}
	}
	var unitSeconds float64
	for _, w := range g.workloads {
		unitSeconds = max(unitSeconds, r.observed[w].stream.unitSeconds)
	}
	corrections := correctionsOf(classes, unitSeconds)
	for _, w := range g.workloads {
		r.workloads[w].corrections = &corrections
	}
	for i, j := range g.jobs {
		j.replayed = corrections[j.class].wait(effects[i])
		if j.coarse {
			j.lost = min(j.replayed, float32(j.observedMs/1000*(1-1/r.burstShapeOf(j).peak)))
		}
		if j.weight == 0 {
			j.observedMs = 1000 * (float64(j.seconds) + float64(j.replayed) + float64(r.queued[j.source]))
		}
	}
}

func correctionsOf(classes [workClasses]evidence, unitSeconds float64) (corrections [workClasses]correction) {
	// Only small jobs tell how sticky slots are: large ones wait for other reasons too.
	seen, expected := priorStickiness*priorSeconds, float64(priorSeconds)
	for i, class := range classes[:workClasses/2] {
		seen, expected = seen+class.unexplained, expected+stickyHandover(unitSeconds, i)*class.exposure
	}
	stickiness := clamp(seen/expected, 0, 1)
	for i, class := range classes {
		sticky := stickyHandover(unitSeconds, i)
		handover := (handoverTrust*max(0, class.unexplained) + stickiness*sticky*priorExposure) /
			(class.exposure + priorExposure)
		corrections[i] = correction{
			handover: float32(handover),
			margin:   float32(stickinessSpread * sticky * priorSeconds / expected),
		}
	}
	return corrections
}
