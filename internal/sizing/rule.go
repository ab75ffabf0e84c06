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

// distance is how far an outcome is from some rules.
type distance struct {
	excess float64 // by how many percent it breaks them, which is zero if it keeps them
	ratio  float64 // how many times its allowance the worst figure is, which tells how far a size is from just enough
}

func (r rule) distance(outcome *replay.Outcome) distance {
	got, _ := r.read(outcome)
	limits := r.limits
	if r.relative {
		whole, _ := JobClass{Places: r.Places}.read(outcome)
		allowed := ClassAllowance * max(whole.central.total, whole.central.fasterHalf)
		limits = append(slices.Clip(limits), speeds{limitOf(&allowed, nil).central, anySpeed})
	}
	least := distance{math.Inf(1), math.Inf(1)}
	for _, limit := range limits {
		least = distance{min(least.excess, max(0, got.excess(limit))), min(least.ratio, got.ratio(limit))}
	}
	return least
}

func (r rule) excess(outcome *replay.Outcome) float64 { return r.distance(outcome).excess }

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

// distances returns how far an outcome is from the rules, by reservation and then for on-demand work.
func (all rules) distances(outcome *replay.Outcome) []distance {
	onDemand := len(outcome.Reservations)
	distances := make([]distance, onDemand+1)
	for _, r := range all {
		d := r.distance(outcome)
		for _, place := range r.Places {
			if place == scenario.OnDemand {
				place = onDemand
			}
			distances[place] = distance{distances[place].excess + d.excess, max(distances[place].ratio, d.ratio)}
		}
	}
	return distances
}

func (d distance) isBroken() bool { return d.excess > 0 }

// worse returns the larger of each figure.
func (d distance) worse(other distance) distance {
	return distance{max(d.excess, other.excess), max(d.ratio, other.ratio)}
}

// violation sums the excesses.
func violation(distances []distance) (sum float64) {
	for _, d := range distances {
		sum += d.excess
	}
	return sum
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
	distances := all.distances(outcome)
	return slices.DeleteFunc(slices.Clone(among), func(i int) bool { return !distances[i].isBroken() })
}
