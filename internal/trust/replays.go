package trust

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Shares of job time, in percent, from which a replay deserves a caveat.
const (
	poorReplayPercent = 15
	throttledPercent  = 25
	queuedPercent     = 5
)

var replayCaveats = []struct {
	word      func(finding.Subject, float64) finding.Finding
	threshold float64
	effect    Effect
	percent   func(replay.SelfCheck) float64
}{
	{
		finding.ReplayMismatch, poorReplayPercent, Effect{KeepMaximum: true},
		func(c replay.SelfCheck) float64 { return math.Abs(c.DurationErrorPercent) },
	},
	{
		finding.JobsQueued, queuedPercent, Effect{KeepMaximum: true},
		func(c replay.SelfCheck) float64 { return c.UnexplainedPending },
	},
	{
		finding.ThrottledHistory, throttledPercent, Effect{},
		func(c replay.SelfCheck) float64 { return c.ThrottledPercent },
	},
}

// SelfChecks tell how well the replay of the real settings reproduces a place.
type SelfChecks func(reservation string) replay.SelfCheck

// Replayed returns the report with how far to trust the replay of a scope's jobs in a scenario.
func (r Report) Replayed(s *usage.Scope, today scenario.Scenario, checks SelfChecks) Report {
	r = r.Noting(Sampled(today.Work.Sampling)...)
	for _, caveat := range replayCaveats {
		within := func(name string) bool { return caveat.percent(checks(name)) <= caveat.threshold }
		names := slices.DeleteFunc(s.Streams.Reservations(), within)
		if len(names) > 0 && names[0] == history.OnDemand {
			r, names = r.Noting(caveat.word(nil, caveat.threshold)), names[1:]
		}
		if len(names) > 0 {
			r = r.With(Check{Finding: caveat.word(names, caveat.threshold), Effect: caveat.effect, Reservations: names})
		}
	}
	for _, name := range s.Streams.Reservations() {
		switch check := checks(name); {
		case check.QueuedPercent <= queuedPercent || name == history.OnDemand:
		case check.LearntConcurrency > 0:
			r = r.Noting(finding.QueueLearnt(name, check.QueuedPercent, check.LearntConcurrency))
		default:
			r = r.Noting(finding.QueueAtTarget(name, check.QueuedPercent))
		}
	}
	var unseen []string
	for _, reservation := range today.Reservations {
		if reservation.JobsUnknown && reservation.Baseline > 0 {
			unseen = append(unseen, reservation.Name)
		}
	}
	if len(unseen) > 0 {
		r = r.Noting(finding.LenderUnseen(unseen))
	}
	for _, reservation := range s.Reservations {
		r = r.With(moves(reservation, today)...)
	}
	return r
}

// Sampled says if the jobs are only a sample.
func Sampled(sampling history.Sampling) []finding.Finding {
	if sampling.KeepsAll() {
		return nil
	}
	return []finding.Finding{finding.Sampled(sampling.OneIn)}
}

// moves says if a notable part of a reservation's load has come or gone since it ran.
func moves(r *usage.Reservation, today scenario.Scenario) (checks []Check) {
	place, work := today.Index(r.Name), today.Work
	if place < 0 || today.IsGone(r.Name) {
		return nil
	}
	var came, left []int
	for i, w := range work.Workloads {
		if ranHere := w.Reservation == r.Name; ranHere && today.Places[i] != place {
			left = append(left, i)
		} else if !ranHere && today.Places[i] == place {
			came = append(came, i)
		}
	}
	all := float64(r.Streams.Work().SlotMs)
	if float64(work.Sum(came).SlotMs) > all*NotablePercent/100 {
		checks = append(checks, about(r.Name, finding.AssignmentChanged(r.Name, work.Projects(came)), Effect{}))
	}
	if share := usage.Percent(float64(work.Sum(left).SlotMs), all); share > NotablePercent {
		// Its jobs may go on naming the reservation.
		returning := func(s scenario.Scenario) scenario.Scenario {
			return s.Assigning(s.Work.Where(func(w *scenario.Workload) bool { return w.Reservation == r.Name }), place)
		}
		effect := Effect{Contingencies: []scenario.Contingency{{Edit: returning}}}
		checks = append(checks, about(r.Name, finding.ProjectMovedOut(r.Name, work.Projects(left), share), effect))
	}
	return checks
}
