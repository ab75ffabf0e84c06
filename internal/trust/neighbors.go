package trust

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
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

// IdleSlotContingencies returns the ways in which idle slots may not be as the scenario to be sized has them.
func IdleSlotContingencies(s *usage.Scope, today, sized scenario.Scenario) (all []scenario.Contingency) {
	if s.OnDemand {
		return nil
	}
	edition, lapsing := s.Pool.Edition, scenario.LapsingSlots(s.Pool, s.Location.Window().End)
	lapse := func(sc scenario.Scenario) scenario.Scenario {
		return sc.WithCommitments(edition, history.CommitmentChange{Slots: max(0, sc.Committed(edition)-lapsing)})
	}
	if lapsing > 0 {
		all = append(all, scenario.Contingency{Edit: lapse, Certain: true})
	}
	// The neighbors of a reservation that is sized alone may be shrinking in the same plan.
	place := sized.Index(s.Reservation)
	alone := func(sc scenario.Scenario) scenario.Scenario { return lapse(sc.WithoutBaselinesBeside(place)) }
	if s.Reservation != "" && alone(sized).Reach(place) < lapse(sized).Reach(place) {
		all = append(all, scenario.Contingency{Edit: alone})
	}
	// A size may be applied before the work that it is meant for has moved in, and some jobs never move.
	if !slices.Equal(today.Places, sized.Places) && anyBorrows(s.Pool, s.Reservation) {
		places := today.Without(func(_, place int) bool { return place == scenario.OnDemand }).Places
		unmoved := func(sc scenario.Scenario) scenario.Scenario {
			sc.Places = places
			return sc.WithoutGrowth()
		}
		all = append(all, scenario.Contingency{Edit: unmoved, Neighbors: true})
	}
	return all
}
