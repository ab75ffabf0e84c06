package trust

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Question is what a data source asks of a history, as far as that bears on the checks.
type Question struct {
	Days         int64
	Accepted     []finding.Code
	UnknownFluid []string // the names in fluid_scaling_reservations that no reservation has
}

// Examine checks what a scope's totals and settings show, which needs no job to be read.
func Examine(s *usage.Scope, prices pricing.Prices, q Question) Report {
	r := Report{accepted: q.Accepted}.Noting(s.Location.Inventory.Findings...)
	r = r.With(source(s, prices, q)...).With(coverage(s, q.Days)...).Noting(kindsOfWork(s.Streams)...)
	for _, pool := range s.Location.Pools {
		for _, reservation := range pool.Reservations {
			inScope := slices.Contains(s.Reservations, reservation)
			if !inScope && pool != s.Pool {
				continue
			}
			checks := slices.Concat(missingJobs(s.Location, reservation), schedule(s.Location, reservation), bill(reservation))
			for _, c := range checks {
				c.Quiet = !inScope
				r = r.With(c)
			}
		}
	}
	return r.With(unseenLenders(s, r)...)
}

func source(s *usage.Scope, prices pricing.Prices, q Question) (checks []Check) {
	inventory := s.Location.Inventory
	if s.Location.Source.MadeUp {
		checks = append(checks, plain(finding.SampleData())...)
	}
	if inventory.Location == "" {
		checks = append(checks, plain(finding.LocationAssumed(usage.DefaultLocation))...)
	}
	if !priced(s, prices) {
		checks = append(checks, plain(finding.PricesUnknown(s.Location.Name(), prices.Currency))...)
	}
	if len(q.UnknownFluid) > 0 {
		checks = append(checks, plain(finding.FluidReservationUnknown(q.UnknownFluid))...)
	}
	if !inventory.CommitmentsKnown {
		hasBaseline := func(r *usage.Reservation) bool { return max(r.AtEnd().Baseline, r.Latest().Baseline) > 0 }
		checks = append(checks, Check{
			Finding: finding.CommitmentsUnknown(), Effect: Effect{KeepBaseline: true, MaybeCommitted: true},
			Quiet: !slices.ContainsFunc(s.Reservations, hasBaseline),
		})
	}
	return checks
}

// priced reports whether the prices of a scope's work, as it runs today, are known.
func priced(s *usage.Scope, prices pricing.Prices) bool {
	switch {
	case s.OnDemand:
		return prices.PerTiB > 0
	case s.WholeLocation():
		unpriced := func(r *usage.Reservation) bool { return prices.Rates(r.Edition).PayAsYouGo == 0 }
		return !slices.ContainsFunc(s.Reservations, unpriced) &&
			(prices.PerTiB > 0 || len(s.Streams.In(history.OnDemand)) == 0)
	default:
		return prices.Rates(s.Pool.Edition).PayAsYouGo > 0
	}
}

// coverage says what the history lacks.
func coverage(s *usage.Scope, days int64) (checks []Check) {
	l := s.Location
	if all := s.Streams.Work(); all.Jobs == 0 && all.SlotMs == 0 {
		checks = plain(finding.NoJobs())
	} else {
		checks = Silent(l, s.Projects, "projects")
	}
	if covered := l.Window().Period.Seconds(); covered < days*history.Day {
		checks = append(checks, plain(finding.WindowClipped(float64(covered)/history.Day, days))...)
	}
	checks = append(checks, gaps(l, s.Load(), l.Window().Start, subjectOf(s))...)
	unknown := l.Streams.Where(func(stream usage.Stream) bool {
		return l.SettingsUnknown(stream.Reservation) && !s.OnDemand &&
			(s.WholeLocation() || usage.EditionOf(l.Inventory.Reservation(stream.Reservation).Edition) == s.Pool.Edition)
	})
	if len(unknown) > 0 {
		// Its baseline would pass for committed slots that anyone may borrow.
		holds := unknown.RanSince(l.Window().End-history.Day, l.Window()) &&
			(s.Edition != "" || len(s.Pool.Owned.Commitments) > 0)
		checks = append(checks, plain(finding.SettingsUnknown(unknown.Reservations(), holds))...)
	}
	return checks
}

func subjectOf(s *usage.Scope) string {
	if s.Reservation == "" {
		return "This scope"
	}
	return strconv.Quote(s.Reservation)
}

// Silent says if an argument names projects that have no job anywhere.
func Silent(l *usage.Location, projects []string, argument string) []Check {
	seen := l.Streams.Projects()
	hasJobs := func(id string) bool { return seen[id] != history.ProjectTotals{} }
	silent := slices.DeleteFunc(slices.Clone(projects), hasJobs)
	if len(silent) == 0 {
		return nil
	}
	return plain(finding.ProjectWithoutJobs(silent, argument))
}

// suspectGap is longer than a weekend.
const suspectGap = 3 * history.Day

// gaps says if a load pauses, from some time on, for so long that files may be missing.
func gaps(l *usage.Location, load *history.Series, since int64, subject string) []Check {
	window := l.Window()
	var longest history.Period
	var seconds int64
	gap := history.Period{Start: since}
	for second := since; gap.End < window.End && l.Source.MayLackJobs; second += history.Minute {
		gap.End = min(second, window.End)
		if load.MinuteAt(second) == nil && gap.End < window.End {
			continue
		}
		if gap.Seconds() < window.End-since && gap.Seconds() >= suspectGap && window.SecondsOf(gap) >= suspectGap {
			seconds += window.SecondsOf(gap)
			if gap.Seconds() > longest.Seconds() {
				longest = gap
			}
		}
		gap.Start = second + history.Minute
	}
	if seconds == 0 {
		return nil
	}
	return []Check{{
		Finding: finding.HistoryGap(subject, history.Format(longest.Start), history.Format(longest.End)),
		Effect:  Effect{KeepMaximum: true, GapSeconds: seconds},
	}}
}

// WithoutGaps leaves out the pauses that may be missing files, and the day on each side, which may be cut short.
func WithoutGaps(days []history.DayLoad) (kept []history.DayLoad) {
	var idle int
	for _, day := range days {
		switch {
		case day.SlotMs == 0:
			kept, idle = append(kept, day), idle+1
		case idle*history.Day >= suspectGap:
			kept, idle = kept[:max(0, len(kept)-idle-1)], 0
		default:
			kept, idle = append(kept, day), 0
		}
	}
	return kept
}

func coarseSlotMs(s usage.Stream) int64 { return s.CoarseSlotMs }

func kindsOfWork(streams usage.Streams) (findings []finding.Finding) {
	if coarse := streams.Percent(coarseSlotMs); coarse > 0 {
		findings = append(findings, finding.NoTimeline(coarse))
	}
	if external := streams.Percent(func(s usage.Stream) int64 { return s.ExternalSlotMs }); external > 0 {
		findings = append(findings, finding.MLExternal(external))
	}
	return findings
}

func schedule(l *usage.Location, r *usage.Reservation) []Check {
	s := scenario.ScheduleOf(l, r)
	if s == nil {
		return nil
	}
	lowest, highest := s.Range()
	f := finding.ResizedOnSchedule(r.Name, lowest, highest)
	return []Check{about(r.Name, f, Effect{Hold: fmt.Sprintf("it is resized on a schedule (%s)", f.Code)})}
}

// leastTrainingPercent is the share of the bytes from which training, at 50 times the price, adds 1% to the bill.
const leastTrainingPercent = 0.02

// OnDemand qualifies the on-demand cost of some work.
func OnDemand(work history.ProjectTotals) (findings []finding.Finding) {
	if share := usage.Percent(float64(work.UnpricedSlotMs), float64(work.SlotMs)); share >= 1 {
		findings = append(findings, finding.BytesUnknown(share, share <= 100*billing.UnpricedShare))
	}
	if share := usage.Percent(float64(work.ModelBytes), float64(work.OnDemandBytes)); share >= leastTrainingPercent {
		findings = append(findings, finding.ModelTraining(share))
	}
	return findings
}
