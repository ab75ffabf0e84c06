package trust

import (
	"slices"
	"strconv"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

const (
	// shortageSeconds is how long a reservation must have been full for a hidden shortage to matter.
	shortageSeconds = 60
	// mostHiddenShare is the most by which peaks inside a second are believed to raise a bill.
	mostHiddenShare = 0.5
)

// Gaps returns the report with the pauses of each of an edition's reservations, which its other jobs hide.
func (r Report) Gaps(s *usage.Scope) Report {
	for _, reservation := range s.Reservations {
		if s.Edition == "" || reservation.Live == nil || r.EffectOn(reservation.Name).Hold != "" {
			continue
		}
		since := usage.FirstSeen(reservation.Reservation, reservation.Load, s.Pool.Window.Period)
		for _, c := range gaps(s.Location, reservation.Load, since, strconv.Quote(reservation.Name)) {
			c.Reservations = []string{reservation.Name}
			r = r.With(c)
		}
	}
	return r
}

// Shrinking returns the report with what the history could hide of how smaller sizes would treat a scope's pool.
func (r Report) Shrinking(s *usage.Scope, today scenario.Scenario, checks SelfChecks) Report {
	if s.OnDemand {
		return r
	}
	work, hidesQueue := today.Work, map[string]bool{}
	for i, workload := range work.Of {
		if workload != scenario.NoWorkload && mayHaveQueued(work.Jobs.Jobs[i]) {
			hidesQueue[work.Workloads[workload].Reservation] = true
		}
	}
	for _, reservation := range s.Pool.Live() {
		inScope := slices.Contains(s.Reservations, reservation)
		if cause := hiddenShortage(s.Location, reservation); cause != "" {
			c := about(reservation.Name, finding.MaximumKept([]string{reservation.Name}), Effect{KeepMaximum: true})
			c.Cause, c.Quiet = cause, !inScope
			r = r.With(c)
		}
		for _, f := range exportLacks(reservation, hidesQueue[reservation.Name], checks(reservation.Name)) {
			if inScope {
				r = r.With(about(reservation.Name, f, Effect{KeepMaximum: true}))
			}
		}
	}
	return r.With(unseenBorrowers(s, r)...)
}

// hiddenShortage returns the finding because of which a reservation may have been short of slots without
// its history showing it, if there is one. Shrinking it would ratchet, since each size would look like just enough.
func hiddenShortage(l *usage.Location, r *usage.Reservation) finding.Code {
	wasFull := r.Account().AtPeak.Count(l.Window().Period) >= shortageSeconds
	if wasFull && r.Streams.Percent(func(s usage.Stream) int64 { return s.NoRunnableSlotMs }) > NotablePercent {
		return finding.NoRunnableUnitsCode
	}
	// Averages do not even show when it was full, so it is shrunk once, to what the assumed bursts need.
	earliest, _ := r.At(l.Retained().Start)
	shrunk := earliest.MaxSlots > r.AtEnd().MaxSlots || slices.ContainsFunc(r.Changes, func(c history.Change) bool {
		return l.Retained().Contains(c.At) && c.MaxSlots > r.AtEnd().MaxSlots
	})
	if shrunk && hidesBursts(r) {
		return finding.NoTimelineCode
	}
	return ""
}

// exportLacks returns what an export lacks for a replay to show how a smaller size would treat a reservation's jobs.
func exportLacks(r *usage.Reservation, hidesQueue bool, check replay.SelfCheck) (findings []finding.Finding) {
	unnamed := r.Streams.Projects()[history.UnknownProject]
	if usage.Percent(float64(unnamed.SlotMs), float64(r.Streams.Work().SlotMs)) > NotablePercent {
		findings = append(findings, finding.NoProjectID(r.Name))
	}
	// A few short waits are enough to show a limit that a smaller size would lower.
	if hidesQueue {
		findings = append(findings, finding.NoStartTime(r.Name))
	}
	if off := check.AutoscaleErrorPercent; hidesBursts(r) && off != nil && (1+*off/100)*(1+mostHiddenShare) < 1 {
		findings = append(findings, finding.BillAboveBursts(r.Name))
	}
	return findings
}

// mayHaveQueued reports whether a job that has no start time can have waited longer than any job takes to start.
func mayHaveQueued(job *history.Job) bool {
	const firstWorkMs = 1000 // This is how long a job that has started may show no slot time.
	if job.StartedMs != 0 || job.EndedMs == 0 || job.Timeline.Len() == 0 {
		return false
	}
	latestStartMs := job.EndedMs
	if !job.Coarse {
		working := slices.IndexFunc(job.Timeline.SlotMs, func(slotMs uint32) bool { return slotMs > 0 })
		latestStartMs = (job.FirstSecond + int64(working)) * 1000
	}
	return latestStartMs-job.CreatedMs >= replay.StartUpMs+firstWorkMs
}
