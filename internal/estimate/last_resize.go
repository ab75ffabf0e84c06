package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// resizeSide is the least history on each side of a resize from which it can be judged.
const resizeSide = 3 * history.Day

// judgeable returns the last resize that has enough history on each side, with the periods at each of its sizes.
func (r *reservation) judgeable() (change resize, before, after history.Period, found bool) {
	resizes, window := r.resizes(), r.data.window()
	for k, change := range slices.Backward(resizes) {
		before = history.Period{Start: window.Start, End: change.at}
		after = history.Period{Start: change.at, End: window.End}
		if k > 0 {
			before.Start = resizes[k-1].at
		}
		if k+1 < len(resizes) {
			after.End = resizes[k+1].at
		}
		if min(window.SecondsOf(before), window.SecondsOf(after)) >= resizeSide && min(change.from.Max, change.to.Max) > 0 {
			return change, wholeMinutes(before), wholeMinutes(after), true
		}
	}
	return change, before, after, false
}

func wholeMinutes(p history.Period) history.Period {
	return history.Period{Start: history.CeilTo(p.Start, history.Minute), End: history.FloorTo(p.End, history.Minute)}
}

// lastResize predicts the new size from the days before the reservation's last resize alone, or returns nil.
func (e *Estimator) lastResize(ctx context.Context, s *subject) (*result.Resized, error) {
	r := s.reservation()
	if r == nil {
		return nil, nil
	}
	change, periodBefore, periodAfter, found := r.judgeable()
	if !found {
		return nil, nil
	}
	side := func(period history.Period) (*subject, error) {
		scope := Scope{Reservation: r.Name, Exclude: s.scope.Exclude, AcceptFindings: s.scope.AcceptFindings}
		return e.subjectIn(ctx, question{scope: scope}, timeframe{inventory: s.data.inventory, period: period})
	}
	before, err := side(periodBefore)
	if err != nil {
		return nil, err
	}
	after, err := side(periodAfter)
	if err != nil || len(before.finished()) == 0 || len(after.finished()) == 0 {
		return nil, err
	}
	oldSettings, _ := r.At(change.at - 1)
	newSettings, _ := r.At(change.at)
	resized := &result.Resized{
		Time:     history.Format(change.at),
		Before:   before.observedPeriod(oldSettings),
		Observed: after.observedPeriod(newSettings),
	}
	loadBefore := float64(before.data.work(before.streams).SlotMs) / before.data.days()
	loadAfter := float64(after.data.work(after.streams).SlotMs) / after.data.days()
	resized.LoadChangePercent = result.Round(percent(loadAfter-loadBefore, loadBefore))
	resized.Predicted, err = e.predict(ctx, before, after, oldSettings, newSettings)
	return resized, err
}

// observedPeriod returns what the scope's one reservation cost, and how fast it was.
func (s *subject) observedPeriod(settings history.Settings) result.ResizePeriod {
	var ms int64
	for duration, jobs := range s.finished().All {
		ms += duration * jobs
	}
	bill := s.paid()
	return result.ResizePeriod{
		Size: result.SizeOf(settings), MonthlyCost: moneyIf(bill.known, bill.total()), P95Seconds: s.durations().P95,
		JobHoursPerDay: result.Round(float64(ms) / 1000 / history.Hour / s.data.days()),
	}
}

// predict replays the days before a resize under the settings that it brought.
func (e *Estimator) predict(
	ctx context.Context, before, after *subject, from, to history.Settings,
) (result.ResizePeriod, error) {
	sim, err := e.simulate(ctx, before.poolLayout(0, nil))
	if err != nil {
		return result.ResizePeriod{}, err
	}
	target := indexOf(sim.base, before.scope.Reservation)
	// Each side has the commitments of its own time, since a resize often comes with a purchase.
	try := func(side *subject, settings history.Settings) (*sizing.Trial, error) {
		epochs := side.pool().epochs
		then := sim.base.WithCommitments(side.edition, epochs[len(epochs)-1].Commitments...)
		return sim.location.Try(ctx, withSettings(then, target, settings))
	}
	was, wasErr := try(before, from)
	predicted, err := try(after, to)
	if err := cmp.Or(wasErr, err); err != nil {
		return result.ResizePeriod{}, err
	}
	bill, outcome := before.paid(), predicted.Outcome.Reservations[target]
	return result.ResizePeriod{
		Size:           result.SizeOf(to),
		MonthlyCost:    moneyIf(bill.known, bill.total()+predicted.Cost(target)-was.Cost(target)),
		P95Seconds:     outcome.Percentiles.P95,
		JobHoursPerDay: result.Round(outcome.Seconds / history.Hour / before.data.days()),
	}, nil
}
