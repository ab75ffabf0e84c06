package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// maxCauses bounds the causes in each direction.
const maxCauses = 10

// causes returns what changed the bill the most.
//
// Idle slots are a cause of their own. Otherwise a larger baseline would make every query seem to cost more.
func causes(h History, now, before *costs) (largest []result.Cause) {
	current, previous := now.finest().byName(), before.finest().byName()
	stretch := h.Scope.Location.Days() / h.Previous.Scope.Location.Days()
	names := maps.Clone(current)
	maps.Copy(names, previous)
	all := []result.Cause{{Name: result.Unused, Reason: result.IdleSlots}}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		is, was := current[name], previous[name]
		all[0].MonthlyCost += is.charge.Idle
		all[0].PreviousMonthlyCost += was.charge.Idle
		cause := result.Cause{
			Name: name, MonthlyCost: is.charge.Used, PreviousMonthlyCost: was.charge.Used,
			Jobs: float64(is.work.Jobs), PreviousJobs: stretch * float64(was.work.Jobs),
		}
		cause.Reason = reasonFor(cause)
		all = append(all, cause)
	}
	change := func(c result.Cause) float64 { return c.MonthlyCost - c.PreviousMonthlyCost }
	slices.SortStableFunc(all, func(a, b result.Cause) int {
		return cmp.Compare(math.Abs(change(b)), math.Abs(change(a)))
	})
	listed := map[bool]int{}
	for _, c := range all {
		c.MonthlyCost, c.PreviousMonthlyCost = result.Money(c.MonthlyCost), result.Money(c.PreviousMonthlyCost)
		if rose := change(c) > 0; change(c) != 0 && listed[rose] < maxCauses {
			largest = append(largest, c)
			listed[rose]++
		}
	}
	return largest
}

// reasonFor splits a change into the number of jobs and the cost of each, and names the factor that did more.
func reasonFor(c result.Cause) result.Reason {
	switch {
	case c.PreviousJobs == 0 && c.Jobs > 0:
		return result.Started
	case c.Jobs == 0 && c.PreviousJobs > 0:
		return result.Stopped
	case c.Jobs == 0 || c.MonthlyCost == 0 || c.PreviousMonthlyCost == 0:
		return result.CostPerJob
	case math.Log(c.Jobs/c.PreviousJobs)/math.Log(c.MonthlyCost/c.PreviousMonthlyCost) >= 0.5:
		return result.Frequency
	default:
		return result.CostPerJob
	}
}
