package replay

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Where every lane sleeps, nothing of the past matters but the meters. So a long
// replay is cut into legs at quiet times, and spare cores run later legs on a guess.
// A leg starts afresh whoever runs it, so the number of cores changes no result.
const (
	maxLegs       = 16
	legEffort     = 200_000
	quietMinutes  = 15 // before a cut
	searchMinutes = 240
)

// cores bounds the legs in progress, and with them the memory that they hold.
var cores = make(chan struct{}, runtime.GOMAXPROCS(0))

// leg is the minutes from one cut until the next.
type leg struct {
	from, until int
	guess       []capacity.Hold // by member
	taken       atomic.Bool
	ahead       chan *engine // what a spare core made of the guess; nil if it was cancelled
}

// trip is one replay of a part.
type trip struct {
	part
	period   history.Period
	parkFrom int
	results  []*laneResult // by member
}

// run returns each member's replay.
func (p part) run(ctx context.Context, period history.Period, parkFrom, mostLegs int) ([]*laneResult, error) {
	cores <- struct{}{}
	defer func() { <-cores }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	t := &trip{part: p, period: period, parkFrom: parkFrom}
	legs := t.cut(mostLegs)
	for range min(cap(cores), len(legs)) - 1 {
		go t.runAhead(ctx, legs[1:])
	}
	e := t.startAt(0, nil)
	for _, l := range e.members() {
		t.results = append(t.results, newLaneResult(l.lane))
	}
	for _, leg := range legs {
		mine := !leg.taken.Swap(true)
		if leg.from > 0 && e.sleeps() {
			meters := t.collect(e, leg.from)
			if !mine && slices.Equal(meters, leg.guess) {
				if e = <-leg.ahead; e == nil {
					return nil, context.Cause(ctx)
				}
				continue
			}
			e = t.startAt(leg.from, meters)
		}
		if err := e.run(ctx, leg.from, leg.until); err != nil {
			return nil, err
		}
	}
	e.drain()
	for k, l := range e.members() {
		t.results[k].add(l, l.autoscale.Close())
		t.results[k].overtime = l.overtime.Close()
	}
	return t.results, nil
}

// runAhead takes legs from the end, whenever a core is free.
func (t *trip) runAhead(ctx context.Context, legs []*leg) {
	for _, leg := range slices.Backward(legs) {
		select {
		case <-ctx.Done():
			return
		case cores <- struct{}{}:
		}
		if !leg.taken.Swap(true) {
			if e := t.startAt(leg.from, leg.guess); e.run(ctx, leg.from, leg.until) == nil {
				leg.ahead <- e
			}
			close(leg.ahead)
		}
		<-cores
	}
}

// startAt returns an engine whose lanes all sleep.
func (t *trip) startAt(minute int, meters []capacity.Hold) *engine {
	e := newEngine(t.period, t.epochs, make([]*laneRun, len(t.lanes)))
	for i, l := range t.lanes {
		if l != nil {
			e.lanes[i] = newLaneRun(l, t.growth[i], t.parkFrom)
			e.lanes[i].skipTo(int32(minute * history.Minute))
		}
	}
	for k, l := range e.members()[:len(meters)] {
		l.autoscale.Resume(meters[k])
	}
	return e
}

// collect adds what an engine did before a minute to the results, and returns how its meters stand then.
func (t *trip) collect(e *engine, minute int) (meters []capacity.Hold) {
	for k, l := range e.members() {
		levels, state := l.autoscale.Pause(e.secondOf(minute))
		t.results[k].add(l, levels)
		meters = append(meters, state)
	}
	return meters
}

// cut spreads legs evenly, as far as there are quiet times. A scout that runs up to one also gives a guess at the meters.
func (t *trip) cut(mostLegs int) []*leg {
	var effort int64
	for _, l := range t.lanes {
		if l != nil {
			effort += l.effort
		}
	}
	minutes, count := int(t.period.Seconds()/history.Minute), min(mostLegs, 1+int(effort/legEffort))
	legs := []*leg{{}}
	for i := 1; i < count && i <= 2*len(legs)+1; i++ { // it gives up on a pool that is seldom quiet
		from := i * minutes / count
		scout := t.startAt(from, nil)
		if at, found := scout.runUntilQuiet(from, min(from+searchMinutes, (i+1)*minutes/count-1)); found {
			next := &leg{from: at, ahead: make(chan *engine, 1)}
			for _, l := range scout.members() {
				_, state := l.autoscale.Pause(scout.secondOf(at))
				next.guess = append(next.guess, state)
			}
			legs[len(legs)-1].until, legs = at, append(legs, next)
		}
	}
	legs[len(legs)-1].until = endMinute(t.period)
	return legs
}

func (e *engine) runUntilQuiet(from, until int) (minute int, found bool) {
	quiet := 0
	for minute = from; minute < until && quiet < quietMinutes; minute++ {
		e.runMinute(minute)
		if quiet++; !e.sleeps() {
			quiet = 0
		}
	}
	return minute, quiet == quietMinutes
}
