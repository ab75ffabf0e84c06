package replay

import (
	"context"
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	// overtime is how long after the window's end a backlog is still stepped through.
	overtime = history.Day
	// dust is a shortage too small to be more than rounding, in slots.
	dust = 1.5e-3
)

var idleMinute [history.Minute]uint32

// engine steps some lanes through time. Each second it asks what they want,
// shares the pool out by the service's rules, meters the autoscaler and moves
// each job on by what it got.
type engine struct {
	period   history.Period
	schedule capacity.Schedule
	lanes    []*laneRun // by lane of the pool; nil for those that are not replayed
	busy     []int      // lanes with anything to do in this minute
	claims   []capacity.Claim
}

func (e *engine) run(ctx context.Context) error {
	start := e.period.Start
	for ; start < e.period.End+overtime; start += history.Minute {
		if (start-e.period.Start)%history.Hour == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e.findBusy(start)
		for k := 0; k < history.Minute && len(e.busy) > 0; k++ {
			e.step(start+int64(k), k)
		}
	}
	e.drain(start)
	return nil
}

func (e *engine) findBusy(start int64) {
	e.busy = e.busy[:0]
	for i, l := range e.lanes {
		if l == nil {
			continue
		}
		if l.minute = l.demand.MinuteAt(start); l.minute != nil || l.late > 0 || l.queued > 0 || len(l.active) > 0 {
			e.busy = append(e.busy, i)
		}
		if l.minute == nil {
			l.minute = &idleMinute
		}
	}
}

func (e *engine) step(second int64, ofMinute int) {
	now := int32(second - e.period.Start)
	e.claims = e.claims[:0]
	for _, i := range e.busy {
		switch l := e.lanes[i]; {
		case l.awake:
			l.admit(now)
			e.claims = append(e.claims, capacity.Claim{Lane: i, Demand: l.measure(), Projects: len(l.active)})
		case l.minute[ofMinute] > 0:
			claim := capacity.Claim{Lane: i, Demand: float64(l.minute[ofMinute]) / l.perSlot}
			if len(e.busy) > 1 {
				claim.Projects = int(l.busyProjects.At(second))
			}
			e.claims = append(e.claims, claim)
		}
	}
	if len(e.claims) == 0 {
		return
	}
	for sharer := e.schedule.At(second); !e.share(sharer, now); {
	}
	for i := range e.claims {
		c := &e.claims[i]
		l := e.lanes[c.Lane]
		e.meter(l, c, second, 1)
		if l.awake {
			l.advance(now)
		}
	}
}

// meter bills some seconds of a claim. A lane on its own is metered in whole
// steps from zero, and its baseline is taken off later.
func (e *engine) meter(l *laneRun, c *capacity.Claim, second, seconds int64) {
	l.autoscale.Observe(second, seconds, c.Autoscaled)
	standing := c.Autoscaled
	if len(e.lanes) > 1 {
		served := min(c.Demand, c.Open)
		l.served.Observe(second, seconds, served)
		standing = served - c.Autoscaled
	}
	if second >= e.period.End {
		l.overtime.Observe(second, seconds, standing)
	}
}

// share hands out this second's slots, and reports whether the claims still stand.
func (e *engine) share(sharer *capacity.Sharer, now int32) (settled bool) {
	sharer.Share(e.claims)
	settled = true
	for i := range e.claims {
		c := &e.claims[i]
		l, slots := e.lanes[c.Lane], c.Open
		if c.Demand > slots+dust {
			slots += l.surplusAt(now, slots)
			if slots < c.Demand && sharer.Starves(c.Lane) {
				slots = math.Inf(1) // its jobs did run, so they had slots from somewhere
			}
		}
		short := c.Demand > slots+dust
		if short && !l.awake {
			l.admit(now)
			l.measure()
		}
		if l.awake && !l.divide(slots, short) {
			c.Demand, settled = l.measure(), false
		}
	}
	return settled
}

// drain ends the lanes that still have a backlog.
func (e *engine) drain(second int64) {
	e.claims = e.claims[:0]
	for i, l := range e.lanes {
		if l != nil && (len(l.active) > 0 || l.queued > 0) {
			e.claims = append(e.claims, capacity.Claim{Lane: i, Demand: math.MaxInt32, Projects: len(l.active)})
		}
	}
	e.schedule.At(second).Share(e.claims)
	for _, c := range e.claims {
		l := e.lanes[c.Lane]
		seconds := int64(math.Ceil(l.drain(int32(second-e.period.Start), max(1, c.Open))))
		e.meter(l, &c, second, seconds)
	}
}
