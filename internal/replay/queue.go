package replay

import (
	"math"
	"slices"
)

// submit takes in the jobs and the fixed work that are due.
func (s *simulation) submit(r *reservationState, now int) {
	for ; r.nextArrival < len(r.arrivals) && int(r.arrivals[r.nextArrival].first) <= now; r.nextArrival++ {
		if r.nextArrival >= r.prefetched {
			r.prefetch()
		}
		s.enqueue(r, &r.arrivals[r.nextArrival], now)
	}
	for ; r.nextRoot < len(r.roots) && int(r.roots[r.nextRoot].first) <= now; r.nextRoot++ {
		s.enqueue(r, &r.roots[r.nextRoot], now)
	}
	for r.due.hasBelow(float64(now) + 1) {
		_, job := r.due.take()
		s.enqueue(r, new(r.arrivalOf(job)), now)
	}
	if r.fixedLoad != nil {
		r.fixed += float64(r.fixedLoad.At(s.window.Start + int64(now)))
	}
}

func (s *simulation) enqueue(r *reservationState, a *arrival, now int) {
	if !r.hasQueue {
		s.start(r, a, now, 0)
		return
	}
	p := &r.projects[a.project]
	if len(p.queue) == 0 {
		r.queueing, p.waitingSince = append(r.queueing, p), s.readyAt(*a)
	}
	p.queue = append(p.queue, *a)
}

// dequeue starts the queued jobs for which there is room, or for which room is made during this second.
func (s *simulation) dequeue(r *reservationState, now int) {
	s.startQueued(r, now)
	for _, ended := range r.ended {
		a := r.arrivalOf(ended.value)
		r.free(&r.concurrency, ended.key)
		r.free(&r.projects[a.project].concurrency, ended.key)
		r.count(a, -1)
		s.startQueued(r, now)
	}
	r.ended = r.ended[:0]
}

// startQueued starts the oldest job of the project that runs the fewest, until the limits are reached.
func (s *simulation) startQueued(r *reservationState, now int) {
	for len(r.queueing) > 0 && !r.full() {
		p := r.nextInQueue()
		if p == nil {
			return
		}
		a, queued := p.queue[0], max(0, max(r.freeSince, p.freeSince)-p.waitingSince)
		if len(p.queue) > 1 {
			p.queue, p.waitingSince = p.queue[1:], s.readyAt(p.queue[1])
		} else {
			i := slices.Index(r.queueing, p)
			p.queue, r.queueing = p.queue[:0], slices.Delete(r.queueing, i, i+1)
		}
		r.count(a, 1)
		s.start(r, &a, now, queued)
	}
}

// nextInQueue returns nil if every project that has a job waiting is at its cap.
func (r *reservationState) nextInQueue() (next *projectState) {
	for _, p := range r.queueing {
		if !p.full() &&
			(next == nil || p.running < next.running || p.running == next.running && p.waitingSince < next.waitingSince) {
			next = p
		}
	}
	return next
}

// readyAt returns when a job joined the queue.
func (s *simulation) readyAt(a arrival) float64 {
	return float64(a.first) + float64(s.jobs[a.job].ready) + float64(s.effects[a.job].moved)
}

// start sets a job to work.
func (s *simulation) start(r *reservationState, a *arrival, now int, queued float64) {
	w := worker{
		profile: s.profiles[a.job], job: a.job, onTime: int32(now) + a.seconds, queued: float32(queued),
		copies: a.copies, isStep: a.isStep, late: a.isStep || queued > 0 || int(a.first) != now,
	}
	if w.seek(0); w.isDone() {
		s.complete(r, &w, 0)
		return
	}
	r.add(&r.projects[a.project], &w)
}

// finish ends the jobs that end before the next second is over, since those that they make room for start in it.
func (r *reservationState) finish(now int) {
	for r.ends.hasBelow(float64(now) + 2) {
		at, job := r.ends.take()
		r.ended = append(r.ended, keyed[int32]{at, job})
	}
}

// concurrency counts the running jobs of a reservation or of a project, where there is a queue.
type concurrency struct {
	running, limit int64
	freeSince      float64 // when there was last room again after the limit was reached
}

var unlimited = concurrency{limit: math.MaxInt64, freeSince: math.Inf(-1)}

func (c *concurrency) full() bool { return c.running >= c.limit }

// free notes that a count is about to fall, or its limit to change.
func (r *reservationState) free(c *concurrency, at float64) {
	if c.full() {
		c.freeSince, r.lastFreed = at, max(r.lastFreed, at)
	}
}

// setLimit takes zero for none.
func (r *reservationState) setLimit(c *concurrency, limit int64, now int) {
	if limit == 0 {
		limit = unlimited.limit
	}
	if limit != c.limit {
		r.free(c, float64(now))
		c.limit = limit
	}
}

// count adds a job to the running ones, or with a sign of -1 takes it off.
func (r *reservationState) count(a arrival, sign int64) {
	r.running += sign * int64(a.copies)
	r.projects[a.project].running += sign * int64(a.copies)
}
