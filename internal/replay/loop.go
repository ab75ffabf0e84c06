package replay

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// This file is the definition of a replay, and state.go has what it works on. The files shortcut*.go
// take the same phases, but leave out work wherever the result stays the same.
//
// Work moves in whole seconds, but the times at which jobs start and end are kept exactly, so rounding
// does not add up along a pipeline or a queue. Work is in slot-milliseconds, and time in seconds from the
// window's start.

// overtime is how long after the window's end the loop goes on. What is left then is drained.
const overtime = history.Day

// end returns when the loop ends.
func (s *simulation) end() int {
	return int(history.CeilTo(s.window.Period.Seconds()+overtime, history.Minute))
}

// run goes through some minutes.
func (s *simulation) run(ctx context.Context, from, until int, runMinute func(s *simulation, start int)) error {
	for start := from; start < until; start += history.Minute {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.expectAbsent(start)
		runMinute(s, start)
		s.closeMinute(start)
	}
	return nil
}

func (s *simulation) runMinute(start int) {
	for now := start; now < start+history.Minute; now++ {
		for _, p := range s.pools {
			s.resize(p, now) // The settings of this second take effect.
			p.claims = p.claims[:0]
			for _, r := range p.active {
				s.submit(r, now)  // Jobs that are due join the query queue.
				s.dequeue(r, now) // Queued jobs start, as far as the limits on running jobs allow.
				r.claim()         // The reservation asks for the slots that its jobs could use.
			}
			s.grant(p, now) // Each is given its baseline, then idle slots, then autoscaling.
			s.bill(p, now)  // What each is served is noted for its autoscaler.
			for i, r := range p.active {
				r.divide(&p.claims[i], now) // Its slots go to its projects, and theirs to their jobs.
				s.advance(r, now)           // Each job does the work that its slots allow.
				r.finish(now)               // Jobs end, which lets queued ones start.
			}
		}
		s.release(now) // The next steps of pipelines become due, wherever they run.
	}
}
