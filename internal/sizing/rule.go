package sizing

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// rule is met by keeping any one of its limits. The first is the one that the user would name.
type rule struct {
	JobClass
	limits []speeds
	// relative adds the limit of ClassAllowance times the slowdown of the job class's whole reservation.
	relative bool
}

// excess returns by how many percent an outcome breaks the rule, which is not positive if it keeps it.
func (r rule) excess(outcome *replay.Outcome) float64 {
	got, _ := r.read(outcome)
	least := math.Inf(1)
	for _, limit := range r.limits {
		least = min(least, got.excess(limit))
	}
	if r.relative && least > 0 {
		whole, _ := JobClass{Places: r.Places}.read(outcome)
		allowed := ClassAllowance * max(whole.central.total, whole.central.fasterHalf)
		least = min(least, got.central.excess(limitOf(&allowed, nil).central))
	}
	return least
}

// centrally returns the rule without its pessimistic limits.
func (r rule) centrally() rule {
	r.limits = slices.Clone(r.limits)
	for i := range r.limits {
		r.limits[i].pessimistic = anySpeed
	}
	return r
}

// closest returns the rule, loosened where it must be to what the best allowed settings achieve.
func (r rule) closest(best *replay.Outcome) rule {
	if r.excess(best) <= 0 {
		return r
	}
	r = r.centrally()
	if r.excess(best) <= 0 {
		return r
	}
	got, _ := r.read(best)
	limit, near := r.limits[0].central, got.noSlower(noSlowerPercent).central
	r.limits[0].central = speed{
		max(limit.total, near.total), max(limit.fasterHalf, near.fasterHalf),
		max(limit.seconds, closeFactor*got.central.seconds),
	}
	return r
}

// rules are everything that a scenario must keep.
type rules []rule

// excesses returns, by reservation and then for on-demand work, how far an outcome is from the rules.
// That is the sum of the excesses of the broken rules or, if there is none, the least room that a rule has left.
func (all rules) excesses(outcome *replay.Outcome) []float64 {
	onDemand := len(outcome.Reservations)
	excesses := slices.Repeat([]float64{math.Inf(-1)}, onDemand+1)
	for _, r := range all {
		excess := r.excess(outcome)
		if excess <= 0 && (r.Kind == CrowdedJobs || r.Kind == LongestQuery) {
			continue // How easily it is kept says nothing of how far the size can fall.
		}
		for _, place := range r.Places {
			if place == scenario.OnDemand {
				place = onDemand
			}
			if excess > 0 && excesses[place] > 0 {
				excesses[place] += excess
			} else {
				excesses[place] = max(excesses[place], excess)
			}
		}
	}
	return excesses
}

// each returns the rules after a change to each.
func (all rules) each(change func(rule) rule) rules {
	changed := make(rules, len(all))
	for i, r := range all {
		changed[i] = change(r)
	}
	return changed
}

func (all rules) centrally() rules { return all.each(rule.centrally) }

func (all rules) closest(best *replay.Outcome) rules {
	return all.each(func(r rule) rule { return r.closest(best) })
}

// broken returns those of some reservations whose rules an outcome breaks.
func (all rules) broken(outcome *replay.Outcome, among []int) []int {
	excesses := all.excesses(outcome)
	return slices.DeleteFunc(slices.Clone(among), func(i int) bool { return excesses[i] <= 0 })
}
