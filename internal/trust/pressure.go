package trust

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Shares of a reservation's busy seconds.
const (
	alwaysPercent = 50
	oftenPercent  = 10
	rarelyPercent = 1
	// mostPercent is how much of its maximum a reservation that is not too large uses while it is busy.
	mostPercent = 80
)

// pressure is how hard a reservation worked while it was busy, in percent.
type pressure struct{ borrowing, maxed, full, ofMaximum float64 }

// Pressure returns Google's signs that a reservation is too small or too large. Those that a
// recommendation has sized get no advice here, which could only contradict its own.
func Pressure(s *usage.Scope, sized []string) (findings []finding.Finding) {
	add := func(word func(finding.Subject, bool) finding.Finding, shows func(pressure) bool) {
		for _, isSized := range []bool{true, false} {
			var names []string
			for _, r := range s.Reservations {
				if slices.Contains(sized, r.Name) == isSized && r.Account().BusySeconds > 0 && shows(pressureOn(r)) {
					names = append(names, r.Name)
				}
			}
			if len(names) > 0 {
				findings = append(findings, word(names, isSized))
			}
		}
	}
	add(finding.AlwaysBorrowing, func(p pressure) bool { return p.borrowing >= alwaysPercent })
	add(finding.AutoscaleOftenMaxed, func(p pressure) bool { return p.maxed > oftenPercent })
	add(finding.OftenFull, func(p pressure) bool { return p.maxed == 0 && p.full > oftenPercent })
	add(finding.RarelyFull, func(p pressure) bool { return p.full < rarelyPercent && p.ofMaximum < mostPercent })
	return findings
}

func pressureOn(r *usage.Reservation) pressure {
	a := r.Account()
	busy := float64(a.BusySeconds)
	return pressure{
		borrowing: usage.Percent(float64(a.BorrowingSeconds), busy),
		maxed:     usage.Percent(float64(a.MaxedSeconds), busy),
		full:      usage.Percent(float64(a.AtPeak.Count(r.Pool.Window.Period)), busy),
		ofMaximum: usage.Percent(a.Used/busy, float64(max(1, r.AtEnd().MaxSlots))),
	}
}
