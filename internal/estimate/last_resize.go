package estimate

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/explain"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// resizeSide is the least history on each side of a resize from which it can be judged.
const resizeSide = 3 * history.Day

// judgeable returns when the last resize with enough history on each side was, and the periods at each of its sizes.
func judgeable(r *usage.Reservation) (at int64, sides [2]history.Period, found bool) {
	window := r.Pool.Window
	resizes := scenario.ResizesOf(r.Reservation, window.Period)
	for k, change := range slices.Backward(resizes) {
		sides = [2]history.Period{{Start: window.Start, End: change.At}, {Start: change.At, End: window.End}}
		if k > 0 {
			sides[0].Start = resizes[k-1].At
		}
		if k+1 < len(resizes) {
			sides[1].End = resizes[k+1].At
		}
		shorterSide := min(window.SecondsOf(sides[0]), window.SecondsOf(sides[1]))
		if shorterSide >= resizeSide && min(change.From.Max, change.To.Max) > 0 {
			return change.At, sides, true
		}
	}
	return 0, sides, false
}

// lastResize predicts the new size from the days before the reservation's last resize alone, or returns nil.
func (e *Estimator) lastResize(ctx context.Context, l *loaded) (*result.Resized, error) {
	r := l.Single()
	if r == nil {
		return nil, nil
	}
	at, periods, found := judgeable(r)
	if !found {
		return nil, nil
	}
	var sides [2]*loaded
	var observed [2]result.ResizePeriod
	var load [2]float64
	for k, period := range periods {
		period.Start, period.End = history.CeilTo(period.Start, history.Minute), history.FloorTo(period.End, history.Minute)
		scope := Scope{Reservation: r.Name, Exclude: l.asked.Exclude, AcceptFindings: l.asked.AcceptFindings}
		side, err := e.loadIn(ctx, question{scope: scope}, timeframe{inventory: l.Location.Inventory, period: period})
		if err != nil || len(side.Streams.Finished()) == 0 {
			return nil, err
		}
		sides[k], observed[k], load[k] = side, observedPeriod(side), float64(side.Streams.Work().SlotMs)/side.Location.Days()
	}
	predicted, err := e.predict(ctx, sides, observed[0].MonthlyCost)
	return &result.Resized{
		Time: history.Format(at), Before: observed[0], Predicted: predicted, Observed: observed[1],
		LoadChangePercent: changePercent(load[0], load[1]),
	}, err
}

// observedPeriod returns what a scope's one reservation cost, and how fast it was.
func observedPeriod(l *loaded) result.ResizePeriod {
	var ms int64
	for duration, jobs := range l.Streams.Finished().All {
		ms += duration * jobs
	}
	cost, known := explain.Cost(l.Scope, l.tariff)
	return result.ResizePeriod{
		Size: result.SizeOf(l.Single().AtEnd()), MonthlyCost: result.MoneyIf(known, cost),
		P95Seconds:     usage.DurationPercentiles(l.Streams.Finished(), 95)[0],
		JobHoursPerDay: result.Round(float64(ms) / 1000 / history.Hour / l.Location.Days()),
	}
}

// predict replays the days before a resize under the settings that it brought.
func (e *Estimator) predict(ctx context.Context, sides [2]*loaded, paid *float64) (result.ResizePeriod, error) {
	before := sides[0]
	sim, err := e.simulate(ctx, before, before.today.StreamsFor(before.Scope), nil, false)
	if err != nil {
		return result.ResizePeriod{}, err
	}
	edition, asItRan := before.Pool.Edition, sim.today.AsItRan(before.Pool)
	target := asItRan.Index(before.Reservation)
	var both []scenario.Scenario
	for _, side := range sides { // Each has the commitments of its own time, since a resize often comes with a purchase.
		sc := asItRan.WithCommitments(edition, side.Pool.Epochs[len(side.Pool.Epochs)-1].Commitments...)
		both = append(both, sc.Edited(target, func(r *scenario.Reservation) { r.Settings = side.Single().AtEnd() }))
	}
	trials, err := sim.only(edition).TryAll(ctx, both...)
	if err != nil {
		return result.ResizePeriod{}, err
	}
	outcome := trials[1].Outcome.Reservations[target]
	return result.ResizePeriod{
		Size:           result.SizeOf(both[1].Reservations[target].Settings),
		MonthlyCost:    result.MoneyIf(paid != nil, valueOr(paid, 0)+trials[1].Cost(target)-trials[0].Cost(target)),
		P95Seconds:     outcome.Percentiles.P95,
		JobHoursPerDay: result.Round(outcome.Seconds / history.Hour / before.Location.Days()),
	}, nil
}
