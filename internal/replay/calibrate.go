package replay

import "slices"

const (
	handoverClasses = 12
	// handoverTrust is the part of the unexplained waiting that is put down to
	// handing over. The rest stays with each job as it was observed.
	handoverTrust = 0.8
	// queueingTrust is the part put down to longer queues instead, for jobs that do nothing but wait.
	queueingTrust = 0.75
	// With little to go by, the priors keep both corrections small.
	priorExposure = 0.1
	priorSeconds  = 20
)

// correction turns what a replay did to a job into its wait.
type correction struct {
	handover float32 // seconds for each unit of exposure
	stretch  float32 // share of the delay
}

func (c correction) wait(e effect) float32 {
	// The conversions forbid fused arithmetic, so that equal effects give equal waits.
	return e.delay + float32(c.stretch*e.delay) + float32(c.handover*e.exposure)
}

// calibrate learns from a replay of the real settings. The waiting that it does
// not explain, in jobs of each size, tells how far the scheduler is from instant fairness.
func (l *laneRun) calibrate() {
	var classes [handoverClasses]struct{ unexplained, exposure, delay, observed float64 }
	for i, e := range l.effects {
		if j := &l.jobs[i]; e.exposure > 0 {
			class := &classes[j.class]
			class.unexplained += float64(j.lost - e.delay)
			class.exposure += float64(e.exposure)
			class.delay += float64(e.delay)
			class.observed += float64(j.to-j.from) + float64(j.lost)
		}
	}
	var corrections [handoverClasses]correction
	for i, class := range classes {
		queueing := queueingTrust * min(1, class.delay/(class.observed+priorSeconds))
		corrections[i] = correction{
			handover: float32((1 - queueing) * handoverTrust * max(0, class.unexplained) / (class.exposure + priorExposure)),
			stretch:  float32(clamp(queueing*class.unexplained/(class.delay+priorSeconds), -0.2, 1)),
		}
	}
	for i, j := range l.origins {
		j.correction = corrections[j.class]
		j.real = j.wait(l.effects[i])
	}
}

// learn takes over what calibration found, wherever the lane's jobs really ran.
func (l *lane) learn() {
	for i, origin := range l.origins {
		l.jobs[i].correction, l.jobs[i].real = origin.correction, origin.real
	}
	l.origins = nil
}

func (f *flow) waited() bool {
	return slices.ContainsFunc(f.jobs, func(j job) bool { return j.lost > 0 })
}
