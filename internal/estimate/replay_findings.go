package estimate

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// Shares of job time, in percent, from which a replay deserves a caveat.
const (
	poorReplayPercent = 15
	throttledPercent  = 25
	queuedPercent     = 5
)

func poorlyReproduced(c replay.SelfCheck) bool {
	return math.Abs(c.DurationErrorPercent) > poorReplayPercent
}
func pendingUnexplained(c replay.SelfCheck) bool { return c.UnexplainedPending > queuedPercent }

// origins returns the places in which the scope's jobs really ran.
func (s *subject) origins() (names []string) {
	for _, stream := range s.streams {
		if !slices.Contains(names, stream.Reservation) {
			names = append(names, stream.Reservation)
		}
	}
	return names
}

// findings say how far to trust the replay of the jobs that ran in some places.
func (sim *simulation) findings(origins []string) []finding.Finding {
	findings := sim.jobs.findings()
	type wording func(finding.Subject, float64) finding.Finding
	add := func(word wording, threshold float64, shows func(replay.SelfCheck) bool) {
		names := where(origins, func(name string) bool { return shows(sim.replayer.SelfCheck(name)) })
		if slices.Contains(names, history.OnDemand) {
			findings = append(findings, word(nil, threshold))
		}
		names = where(names, func(name string) bool { return name != history.OnDemand })
		if len(names) > 0 {
			findings = append(findings, word(names, threshold))
		}
	}
	add(finding.ReplayMismatch, poorReplayPercent, poorlyReproduced)
	add(finding.JobsQueued, queuedPercent, pendingUnexplained)
	add(finding.ThrottledHistory, throttledPercent, func(c replay.SelfCheck) bool {
		return c.ThrottledPercent > throttledPercent
	})
	for _, name := range origins {
		switch check := sim.replayer.SelfCheck(name); {
		case check.QueuedPercent <= queuedPercent || name == history.OnDemand:
		case check.LearntConcurrency > 0:
			findings = append(findings, finding.QueueLearnt(name, check.QueuedPercent, check.LearntConcurrency))
		default:
			findings = append(findings, finding.QueueAtTarget(name, check.QueuedPercent))
		}
	}
	var unseen []string
	for _, r := range sim.base.Reservations {
		if r.Unseen && r.Baseline > 0 {
			unseen = append(unseen, r.Name)
		}
	}
	if len(unseen) > 0 {
		findings = append(findings, finding.LenderUnseen(unseen))
	}
	return findings
}

// selfCheck weighs the errors of some places by their job time and their bills.
func (sim *simulation) selfCheck(origins []string) (check result.SelfCheck) {
	var jobTime, jobTimeError, charged, chargedError float64
	for _, name := range origins {
		own := sim.replayer.SelfCheck(name)
		jobTime += own.ObservedSeconds
		jobTimeError += own.ObservedSeconds * own.DurationErrorPercent / 100
		if r := sim.data.reservation(name); r != nil && own.AutoscaleErrorPercent != nil {
			bill, _ := r.account().Charged()
			charged, chargedError = charged+bill, chargedError+bill**own.AutoscaleErrorPercent/100
		}
	}
	check.DurationErrorPercent = result.Round(percent(jobTimeError, jobTime))
	if charged > 0 {
		check.AutoscaleErrorPercent = new(result.Round(percent(chargedError, charged)))
	}
	return check
}
