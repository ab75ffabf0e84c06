package trust

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// unseenLenders finds the baselines that may look free to borrow only because their
// reservations' jobs are missing from the history, or from the part before they existed.
func unseenLenders(s *usage.Scope, r Report) (checks []Check) {
	for _, pool := range s.Location.Pools {
		for _, lender := range pool.Live() {
			if pool != s.Pool && !s.WholeLocation() || lender.Name == s.Reservation || !anyBorrows(pool, lender.Name) {
				continue
			}
			lacksJobs := lender.Account().Used == 0 || r.EffectOn(lender.Name).Incomplete
			hasBaseline := max(lender.AtEnd().Baseline, lender.Live.Baseline) > 0
			isYoung := lender.LifeSeconds() < pool.Window.Seconds() && scenario.ScheduleOf(s.Location, lender) == nil
			if lacksJobs && hasBaseline || !lacksJobs && isYoung {
				c := about(lender.Name, finding.LenderUnseen([]string{lender.Name}), Effect{LendsNothing: true})
				c.Quiet = true // It is listed beside a replay, and only if it has a baseline there.
				checks = append(checks, c)
			}
		}
	}
	return checks
}

// anyBorrows reports whether a reservation of a pool other than one may borrow idle slots.
func anyBorrows(pool *usage.Pool, besides string) bool {
	return slices.ContainsFunc(pool.Live(), func(r *usage.Reservation) bool {
		return r.Name != besides && (capacity.Borrows(r.AtEnd()) || capacity.Borrows(*r.Live))
	})
}

// unseenBorrowers keeps the baselines beside each reservation that may need more idle slots than the history shows.
func unseenBorrowers(s *usage.Scope, r Report) (checks []Check) {
	add := func(borrower string, cause finding.Code) {
		c := Check{Finding: finding.BorrowerUnseen([]string{borrower}), Effect: Effect{KeepBaseline: true}, Cause: cause}
		for _, lender := range s.Reservations {
			if lender.Name != borrower && lender.Latest().Baseline > 0 {
				c.Reservations = append(c.Reservations, lender.Name)
			}
		}
		if c.Reservations != nil {
			checks = append(checks, c)
		}
	}
	for _, neighbor := range s.Pool.Live() {
		effect, jobless := r.EffectOn(neighbor.Name), s.Location.Source.MayLackJobs && neighbor.Account().Used == 0
		if capacity.Borrows(*neighbor.Live) && (jobless || effect.MayNeedMore || effect.KeepMaximum) {
			add(neighbor.Name, "")
		} else if neighbor.BorrowingUnknown {
			add(neighbor.Name, finding.NoIgnoreIdleSlotsCode)
		}
	}
	for _, other := range s.Location.Inventory.Reservations {
		if len(other.Changes) == 0 && (other.EditionUnknown || usage.EditionOf(other.Edition) == s.Pool.Edition) {
			add(other.Name, finding.SettingsUnknownCode)
		}
	}
	return checks
}
