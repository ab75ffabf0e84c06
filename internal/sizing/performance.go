package sizing

import (
	"context"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// FasterPercent is the cut in total job time that a raise must bring.
const FasterPercent = 5

// Raises returns, by reservation, a trial with the smallest larger maximum that cuts its total
// job time by FasterPercent. A reservation that has none is absent. It also returns what it tried.
func (sim *Simulator) Raises(ctx context.Context, from *Trial, among []int) (map[int]*Trial, []*Trial, error) {
	goal := func(i int) float64 { return from.Outcome.Reservations[i].Seconds * (1 - FasterPercent/100.0) }
	ratio := func(t *Trial, i int) float64 { // of the waiting that is left to that which the goal allows
		unthrottled := from.Outcome.Reservations[i].UnthrottledSeconds
		return (t.Outcome.Reservations[i].Seconds - unthrottled) / (goal(i) - unthrottled)
	}
	sizes, brackets := from.Scenario.Sizes(), map[int]*bracket{}
	// A live size need not be a whole step, but the increase must be.
	whole := func(i int) int64 { return history.CeilTo(from.Scenario.Reservations[i].MaxSlots, capacity.Step) }
	for _, i := range among {
		most := min(ampleSlots(from, i), scenario.MostSlots(from.Scenario.EditionOf(i)))
		room := capacity.RoundUp(float64(most - sizes[i].Max))
		if o := from.Outcome.Reservations[i]; room > 0 && o.UnthrottledSeconds < goal(i) {
			least := max(whole(i), capacity.Step) // A bracket has no size of zero, which a borrower may have.
			brackets[i] = new(newBracket(least, whole(i)+room, least))
			if least == whole(i) {
				brackets[i].record(true, ratio(from, i))
			}
		}
	}
	raises := map[int]*Trial{}
	var tried []*Trial
	for len(brackets) > 0 {
		for i, b := range brackets {
			sizes[i].Max = b.probe - whole(i) + from.Scenario.Reservations[i].MaxSlots
		}
		trial, err := sim.Try(ctx, from.Scenario.Resized(sizes))
		if err != nil {
			return nil, nil, err
		}
		tried = append(tried, trial)
		for _, i := range slices.Collect(maps.Keys(brackets)) {
			failed := trial.Outcome.Reservations[i].Seconds > goal(i)
			if !failed {
				raises[i] = trial
			}
			brackets[i].record(failed, ratio(trial, i))
			if brackets[i].done() {
				delete(brackets, i)
			}
		}
	}
	return raises, tried, nil
}
