package replay

import (
	"context"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// backlog is the work that a reservation has left long after the window's end. At such a size only the order
// of magnitude matters, so it goes from one event to the next, and shares the slots equally among jobs.
type backlog struct {
	*reservationState
	claim capacity.Claim
	rate  float64 // work in a second

	jobs           minHeap[drainingJob] // by the value of given at which each is done
	given, sharing float64              // the work that each job has been given so far, and how many jobs there are
	clock, busy    float64              // the time up to which that is counted, and the seconds of it with work
}

// drainingJob is a job whose remaining work is treated as one lump.
type drainingJob struct {
	worker
	onTime float64 // when its work would be done if it waited no more
	behind float64 // what it had waited before
}

// drain finishes the backlogs.
func (s *simulation) drain(ctx context.Context) error {
	start := s.end()
	s.expectAbsent(math.MaxInt32)
	backlogs := s.backlogs(start)
	for clock := float64(start); ctx.Err() == nil; {
		now := int(clock)
		s.release(now - 1)
		next := s.stepEnds.least()
		var first *backlog // the one with the next job to be done
		for _, b := range backlogs {
			b.finish(now - 1)
			s.submit(b.reservationState, now)
			s.dequeue(b.reservationState, now)
			b.takeWorkers(clock, false)
			next = min(next, b.ends.least(), b.due.least(), s.stepEnds.least())
			if len(b.jobs) > 0 && (first == nil || b.nextDone() < first.nextDone()) {
				first = b
			}
		}
		if first == nil && math.IsInf(next, 1) {
			break
		}
		if first == nil || next < first.nextDone() {
			clock = max(clock, next)
			continue
		}
		clock = max(clock, first.nextDone())
		first.workUntil(clock)
		_, job := first.jobs.take()
		first.sharing -= float64(job.copies)
		s.complete(first.reservationState, &job.worker, job.behind+max(0, clock-job.onTime))
	}
	for _, b := range backlogs {
		seconds, c := int64(math.Ceil(b.busy)), &b.claim
		if seconds == 0 {
			continue
		}
		if b.tally(c, seconds, true); !b.neverShort {
			b.autoscaled.Observe(s.window.Start+int64(start), seconds, c.Autoscaled)
			b.served.Observe(s.window.Start+int64(start), seconds, min(c.Demand, c.Open))
		}
	}
	return context.Cause(ctx)
}

// backlogs shares the slots among the reservations that have work left, or to which a pipeline may yet send some.
func (s *simulation) backlogs(now int) (backlogs []*backlog) {
	for _, r := range s.all {
		if r.skipping {
			s.resume(r, now)
		}
	}
	hasWork := func(r *reservationState) bool { return len(r.working)+len(r.queueing)+len(r.due) > 0 || r.fixed > 0 }
	if len(s.stepEnds) == 0 && !slices.ContainsFunc(s.all, hasWork) {
		return nil
	}
	for _, p := range s.pools {
		p.claims = p.claims[:0]
		for _, r := range p.working {
			if hasWork(r) || r.linked || r.steps > 0 && len(s.stepEnds) > 0 {
				p.claims.Add(r.index, math.MaxInt32, len(r.working))
			}
		}
		p.shareBesideLenders(p.used[history.Minute-1])
		for _, c := range p.claims {
			b := &backlog{reservationState: p.reservations[c.Reservation], claim: c}
			b.rate = max(capacity.Step, c.Open, min(b.formerSlots, c.Demand)) * b.perSlot
			b.busy = b.fixed / b.rate
			b.clock = float64(now) + b.busy
			b.takeWorkers(float64(now), true)
			backlogs = append(backlogs, b)
		}
	}
	return backlogs
}

// takeWorkers turns the jobs at work into lumps. Only those that the loop left behind can be late already.
func (b *backlog) takeWorkers(clock float64, fromLoop bool) {
	for _, p := range b.working {
		b.workUntil(clock)
		p.unbatchAll()
		for _, w := range p.workers {
			job := drainingJob{worker: w, onTime: clock + w.secondsLeft()}
			if fromLoop {
				job.behind = w.delay(int(clock))
			}
			left := -w.done * w.current
			for _, slotMs := range w.profile[w.at:] {
				left += float64(slotMs)
			}
			b.jobs.add(b.given+left, job)
			b.sharing += float64(w.copies)
		}
		p.dropAll()
	}
	b.working = b.working[:0]
}

func (b *backlog) workUntil(clock float64) {
	if seconds := clock - b.clock; seconds > 0 && b.sharing > 0 {
		b.given, b.busy = b.given+seconds*b.rate/b.sharing, b.busy+seconds
	}
	b.clock = max(b.clock, clock)
}

func (b *backlog) nextDone() float64 {
	return b.clock + max(0, b.jobs.least()-b.given)*b.sharing/b.rate
}
