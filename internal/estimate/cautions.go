package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// cautions are the floors that follow from taking what the history leaves unknown at its worst.
type cautions struct {
	keepMaximum  map[string]bool // by reservation: the history could hide that it is short of slots
	keepBaseline map[string]bool // by reservation: it may be committed, or a neighbor may need it
	findings     []finding.Finding
}

func (s *subject) cautions(sim *simulation, all []sized) cautions {
	c := cautions{keepMaximum: map[string]bool{}, keepBaseline: map[string]bool{}}
	var hidingShortage []string
	for _, r := range where(all, func(r sized) bool { return r.free() && r.live != nil }) {
		if s.hidesShortage(r.known) {
			hidingShortage = append(hidingShortage, r.written)
		}
		failed := finding.Accept(sim.exportChecks(r.known), s.scope.AcceptFindings)
		c.findings = append(c.findings, failed...)
		c.keepMaximum[r.name] = s.hidesShortage(r.known) || s.unreliable(sim, r) ||
			slices.ContainsFunc(failed, func(f finding.Finding) bool { return f.Gravity != finding.Informs })
	}
	if len(hidingShortage) > 0 {
		c.findings = append(c.findings, finding.MaximumKept(hidingShortage))
	}
	borrowers := s.unseenBorrowers(c.keepMaximum)
	mayBeCommitted := !s.data.inventory.CommitmentsKnown && !s.scope.accepts(finding.CommitmentsUnknownCode)
	var needing []string
	for _, r := range where(all, func(r sized) bool { return r.free() && r.live != nil && r.live.Baseline > 0 }) {
		others := where(borrowers, func(name string) bool { return name != r.name })
		c.keepBaseline[r.name] = mayBeCommitted || len(others) > 0
		needing = append(needing, others...)
	}
	if len(needing) > 0 {
		c.findings = append(c.findings, finding.BorrowerUnseen(slices.Compact(slices.Sorted(slices.Values(needing)))))
	}
	return c
}

// hidesShortage reports whether a reservation may have been short of slots without its history showing it.
// Shrinking it then would ratchet, since each smaller size would look like just enough.
func (s *subject) hidesShortage(r *reservation) bool {
	noRunnable := s.data.share(r.streams(), func(t *history.StreamTotals) int64 { return t.NoRunnableSlotMs })
	if noRunnable > notablePercent && !s.scope.accepts(finding.NoRunnableUnitsCode) {
		return r.account().AtPeak.Count(s.data.window().Period) >= sizing.ExemptSeconds
	}
	// Averages do not even show when it was full, so it is shrunk once, to what the assumed bursts need.
	largest := r.largest()
	shrunk := largest != nil && largest.MaxSlots > r.atEnd().MaxSlots
	return shrunk && r.hidesBursts() && !s.scope.accepts(finding.NoTimelineCode)
}

// unreliable reports whether a warning about a reservation's replay could hide a harmful size.
func (s *subject) unreliable(sim *simulation, r sized) bool {
	check := sim.replayer.SelfCheck(r.name)
	return poorlyReproduced(check) && !s.scope.accepts(finding.ReplayMismatchCode) ||
		pendingUnexplained(check) && !s.scope.accepts(finding.JobsQueuedCode) ||
		len(s.data.gaps(s.data.load(s.streamsOf(r)))) > 0 && !s.scope.accepts(finding.HistoryGapCode)
}

// exportChecks returns what an export lacks for a replay to show how a smaller size would treat a reservation's jobs.
func (sim *simulation) exportChecks(r *reservation) (findings []finding.Finding) {
	unnamed := sim.data.totalsOf(workload{r.Name, history.UnknownProject})
	if percent(float64(unnamed.SlotMs), float64(sim.data.work(r.streams()).SlotMs)) > notablePercent {
		findings = append(findings, finding.NoProjectID(r.Name))
	}
	// A few short waits are enough to show a limit that a smaller size would lower.
	maybeQueued := func(w workload) bool { return sim.jobs.traits()[w].maybeQueued }
	if slices.ContainsFunc(sim.data.workloads(r.streams()), maybeQueued) {
		findings = append(findings, finding.NoStartTime(r.Name))
	}
	check := sim.replayer.SelfCheck(r.Name)
	if r.hidesBursts() && (1+valueOr(check.AutoscaleErrorPercent, 0)/100)*(1+mostHiddenShare) < 1 {
		findings = append(findings, finding.BillAboveBursts(r.Name))
	}
	return findings
}

// unseenBorrowers returns the reservations that may need more idle slots than the history shows.
func (s *subject) unseenBorrowers(short map[string]bool) (names []string) {
	d := s.data
	if s.scope.OnDemand || s.scope.accepts(finding.NeighborUnseenCode) {
		return nil
	}
	for _, r := range s.pool().neighbors("") {
		unknown := r.BorrowingUnknown && !s.scope.accepts(finding.NoIgnoreIdleSlotsCode)
		jobless := d.source.MayLackJobs && r.account().Used == 0
		mayNeedMore := jobless || r.incomplete(s.scope.AcceptFindings) || short[r.Name] ||
			!slices.Contains(s.reservations, r) && s.hidesShortage(r)
		// A schedule is replayed at its highest maximum, which hides what it borrows at its lowest.
		_, scheduled := r.timer(s.scope)
		mayNeedMore = mayNeedMore || scheduled && r.account().Borrowed > 0
		if unknown || capacity.Borrows(*r.Live) && mayNeedMore {
			names = append(names, r.Name)
		}
	}
	for _, r := range d.inventory.Reservations {
		mayShare := r.EditionUnknown || editionOf(r.Edition) == s.edition
		if len(r.Changes) == 0 && mayShare && !s.scope.accepts(finding.SettingsUnknownCode) {
			names = append(names, r.Name)
		}
	}
	return names
}

// continuousQueries returns the most continuous queries that ran at once in a reservation. Where the history
// does not mark them, every job of a reservation with a CONTINUOUS assignment is one.
func (sim *simulation) continuousQueries(name string) (most int64) {
	type event struct{ ms, change int64 }
	var events []event
	everyJob := takesContinuous(sim.data.inventory.Reservation(name))
	workloads := where(sim.data.workloads(sim.data.ranIn(name)), func(w workload) bool {
		return everyJob || sim.jobs.traits()[w].continuous
	})
	for _, job := range sim.jobs.of(workloads) {
		if job.Continuous || everyJob {
			weight := sim.jobs.sampling.Weight(job)
			events = append(events, event{job.CreatedMs, weight}, event{cmp.Or(job.EndedMs, math.MaxInt64), -weight})
		}
	}
	slices.SortFunc(
		events,
		func(a, b event) int { return cmp.Or(cmp.Compare(a.ms, b.ms), cmp.Compare(a.change, b.change)) },
	)
	var running int64
	for _, e := range events {
		running += e.change
		most = max(most, running)
	}
	return most
}
