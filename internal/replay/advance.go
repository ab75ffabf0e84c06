package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// slotsPerRunningJob is the fewest that Google is known to need for a job, of the
// reservation's own maximum. With less, a queue may form.
const slotsPerRunningJob = 10

// mostUncrowdedJobs returns how many jobs can run at once under a maximum with no fear of a queue.
// The smallest size is trusted with only one, because a limit of one or two would multiply job times.
func mostUncrowdedJobs(maxSlots int64) int64 {
	if maxSlots <= capacity.Step {
		return 1
	}
	return maxSlots / slotsPerRunningJob
}

// advance runs a reservation's jobs for a second.
func (s *simulation) advance(r *reservationState, now int) {
	r.scarcity = 0
	if r.short && r.workers > 1 { // A job on its own waits for nobody to hand slots over.
		r.scarcity = 1 / max(r.supply, 1000)
	}
	r.countCrowding(r.workers)
	someStopped := false
	for _, p := range r.working {
		s.advanceProject(r, p, now)
		someStopped = someStopped || p.atWork == 0
	}
	if someStopped {
		r.working = slices.DeleteFunc(r.working, func(p *projectState) bool { return p.atWork == 0 })
	}
	if r.short && r.fixed > r.supply {
		r.fixed -= r.supply
	} else {
		r.fixed = 0
	}
}

// countCrowding takes the jobs that are at work in one second.
func (r *reservationState) countCrowding(jobs int64) {
	if jobs > r.crowdedAbove {
		r.crowdedSeconds += float64(jobs)
	}
}

// advanceProject also notes what each job wants next, which spares a second visit.
func (s *simulation) advanceProject(r *reservationState, p *projectState, now int) {
	level, workers, scarcity := p.level, p.workers, r.scarcity
	wants, sum := p.wants.Wants[:len(workers)], 0.0
	for i := len(workers) - 1; i >= 0; i-- {
		w, got := &workers[i], wants[i]
		if got <= level {
			w.step()
			if w.current == 0 && w.done > 0 && got > 0 {
				// The last work before a pause goes no faster than the slots on offer.
				w.done = min(w.done, 1-got/max(got, r.rate(p, len(workers), got)))
			}
		} else {
			got = level
			w.do(got)
			if !w.late {
				w.late = true
				r.lateWorkers++
			}
		}
		if scarcity > 0 {
			w.exposure += exposure(got-w.got, scarcity)
		}
		w.got = got
		if w.isDone() {
			r.remove(p, w)
			s.complete(r, w, w.delay(now+1))
			p.drop(i)
			continue
		}
		wants[i] = w.want()
		sum += wants[i] * float64(w.copies)
	}
	p.want = sum
}

// rate returns about how fast one of a project's jobs could work in this second, if it gets all that it wants.
func (r *reservationState) rate(p *projectState, jobs int, want float64) float64 {
	if !math.IsInf(p.level, 1) {
		return p.level
	}
	if r.short {
		return r.level / float64(jobs)
	}
	share := max(want/r.wanted, 1/float64(len(r.wants.Wants)*jobs))
	return min((r.supply-r.fixed)*share, p.slotCap)
}

// complete records what happened to a job whose work is done. It ends a little later, when it has committed.
func (s *simulation) complete(r *reservationState, w *worker, delay float64) {
	if delay != 0 || w.exposure > 0 || w.queued > 0 { // Most jobs have none, and their effects lie far apart.
		e := &s.effects[w.job]
		e.queued, e.delay, e.exposure = w.queued, float32(delay), float32(w.exposure)
	}
	if r.hasQueue {
		r.ends.add(s.endsAt(&s.jobs[w.job], s.effects[w.job]), w.job)
	}
	if w.isStep {
		s.stepEnds.add(s.endsAt(&s.jobs[w.job], s.effects[w.job]), s.jobs[w.job].step)
	}
}
