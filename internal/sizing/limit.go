package sizing

import "math"

const (
	// SimilarPercent is the slowdown that still counts as similar performance.
	SimilarPercent = 5
	// ClassAllowance is how many times its reservation's allowance a project, a pipeline or a day has.
	ClassAllowance = 2
	// ExemptSeconds is the loss, in the whole window, under which a job class is never a victim.
	ExemptSeconds = 60
	// CrowdedPercent is how much job time a shrink may leave with too few slots for each running job.
	CrowdedPercent = 1

	// These forgive the noise of a replay, far below anything that people notice. A project or a day is noisier.
	noSlowerPercent      = 0.05
	classNoSlowerPercent = 0.5
	// closeFactor is how near to its best a time must come when its target is out of reach.
	closeFactor = 1.01
)

// speed is how fast some jobs are, or a limit on that.
type speed struct {
	total, fasterHalf float64 // slowdown in percent, against never being short of slots
	seconds           float64 // the P95 of jobs, or the longest run of pipelines
}

var (
	anySpeed = speed{math.Inf(1), math.Inf(1), math.Inf(1)}
	// starvedSpeed is worse than any that a replay gives, but no worse than itself.
	starvedSpeed = speed{1e15, 1e15, 1e15}
)

// excess returns by how many percent a speed breaks a limit, which is not positive if it keeps it.
func (s speed) excess(limit speed) float64 {
	excess := max(s.total-limit.total, s.fasterHalf-limit.fasterHalf)
	if !math.IsInf(limit.seconds, 1) {
		excess = max(excess, 100*(s.seconds-limit.seconds)/max(limit.seconds, 0.001))
	}
	return excess - 1e-9
}

// ratio returns how many times a limit a speed is.
func (s speed) ratio(limit speed) float64 {
	times := func(got, allowed float64) float64 { return got / max(allowed, 0.001) }
	return max(times(s.total, limit.total), times(s.fasterHalf, limit.fasterHalf), times(s.seconds, limit.seconds))
}

// speeds is a speed by the central estimate and at the pessimistic bound, or a limit on both.
type speeds struct{ central, pessimistic speed }

func (r speeds) excess(limit speeds) float64 {
	return max(r.central.excess(limit.central), r.pessimistic.excess(limit.pessimistic))
}

func (r speeds) ratio(limit speeds) float64 {
	return max(r.central.ratio(limit.central), r.pessimistic.ratio(limit.pessimistic))
}

// limitOf returns a limit that holds for both estimates. Nil leaves a figure free.
func limitOf(slowdownPercent, seconds *float64) speeds {
	limit := anySpeed
	if slowdownPercent != nil {
		limit.total, limit.fasterHalf = *slowdownPercent, *slowdownPercent
	}
	if seconds != nil {
		limit.seconds = *seconds
	}
	return speeds{limit, limit}
}

// noSlower returns the limit of being as fast as a speeds, give or take some percent of its time.
func (r speeds) noSlower(noise float64) speeds {
	loosen := func(s speed) speed {
		slack := func(percent float64) float64 { return percent + noise*(1+percent/100) }
		return speed{slack(s.total), slack(s.fasterHalf), anySpeed.seconds}
	}
	return speeds{loosen(r.central), loosen(r.pessimistic)}
}

// losingAtMost returns the limit of a total time that is some more percent of the unthrottled one.
func (r speeds) losingAtMost(percent float64) speeds {
	loosen := func(s speed) speed { return speed{s.total + percent, anySpeed.fasterHalf, anySpeed.seconds} }
	return speeds{loosen(r.central), loosen(r.pessimistic)}
}
