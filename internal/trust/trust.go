// Package trust checks how far a history can be relied on. Each check gives a finding together with its effect.
package trust

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Effect is what a doubt does to the advice for a reservation.
type Effect struct {
	Hold         string // why it is not sized, as a clause
	KeepMaximum  bool
	KeepBaseline bool
	NoPurchase   bool // no commitment is bought or renewed in its pool
	LendsNothing bool // the pessimistic bound borrows nothing from its baseline

	Incomplete     bool  // some of its jobs may be missing
	MayNeedMore    bool  // it may borrow more idle slots than the history shows
	MaybeCommitted bool  // its baseline may be committed already
	GapSeconds     int64 // of the window, which do not count as history

	Contingencies []scenario.Contingency
}

func (e Effect) and(other Effect) Effect {
	return Effect{
		cmp.Or(e.Hold, other.Hold), e.KeepMaximum || other.KeepMaximum, e.KeepBaseline || other.KeepBaseline,
		e.NoPurchase || other.NoPurchase, e.LendsNothing || other.LendsNothing, e.Incomplete || other.Incomplete,
		e.MayNeedMore || other.MayNeedMore, e.MaybeCommitted || other.MaybeCommitted, max(e.GapSeconds, other.GapSeconds),
		slices.Concat(e.Contingencies, other.Contingencies),
	}
}

// Check is a finding with its effect.
type Check struct {
	finding.Finding
	Effect
	Reservations []string     // on which it bears; nil for all
	Cause        finding.Code // another finding, whose acceptance takes this one away
	Quiet        bool         // it is about a neighbor, so it has its effect and is not listed
}

// Report is the checks of one scope. Its methods return copies.
type Report struct {
	accepted []finding.Code
	checks   []Check
}

// With returns the report with more checks. This is where accept_findings takes
// effect: an accepted finding is still listed, as a note, and has no effect.
func (r Report) With(checks ...Check) Report {
	r.checks = slices.Clip(r.checks)
	for _, c := range checks {
		if c.Gravity == finding.Holds && c.Hold == "" {
			c.Hold = fmt.Sprintf("the history cannot be relied on (%s)", c.Code)
		}
		if r.Accepts(c.Code) {
			c.Gravity, c.Effect = finding.Informs, Effect{}
		}
		if !r.Accepts(c.Cause) {
			r.checks = append(r.checks, c)
		}
	}
	return r
}

// Noting returns the report with findings that bear on no single reservation.
func (r Report) Noting(findings ...finding.Finding) Report { return r.With(plain(findings...)...) }

func plain(findings ...finding.Finding) (checks []Check) {
	for _, f := range findings {
		checks = append(checks, Check{Finding: f})
	}
	return checks
}

func about(name string, f finding.Finding, effect Effect) Check {
	return Check{Finding: f, Effect: effect, Reservations: []string{name}}
}

// Accepts reports whether the user has checked a kind of finding.
func (r Report) Accepts(code finding.Code) bool { return slices.Contains(r.accepted, code) }

// EffectOn returns all the effects on some reservations together.
func (r Report) EffectOn(names ...string) (effect Effect) {
	for _, c := range r.checks {
		bearsOn := func(name string) bool { return slices.Contains(c.Reservations, name) }
		if c.Reservations == nil || slices.ContainsFunc(names, bearsOn) {
			effect = effect.and(c.Effect)
		}
	}
	return effect
}

// Findings returns each finding once, the gravest first.
func (r Report) Findings() (findings []finding.Finding) {
	for _, c := range r.checks {
		if !c.Quiet && !slices.Contains(findings, c.Finding) {
			findings = append(findings, c.Finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(b.Gravity, a.Gravity) })
	return findings
}

// Distrusting returns a scenario in which the baselines that may only look idle are marked so.
func (r Report) Distrusting(s scenario.Scenario) scenario.Scenario {
	for place, reservation := range s.Reservations {
		if r.EffectOn(reservation.Name).LendsNothing {
			s = s.Edited(place, func(edited *scenario.Reservation) { edited.JobsUnknown = true })
		}
	}
	return s
}

// NotablePercent is the share of a reservation's slot time from which some of its work can affect its size.
const NotablePercent = 5
