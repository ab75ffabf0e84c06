package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// While a reservation gets all that it asks for, queues nothing, and has no job that is late or belongs to a
// pipeline, every job follows its profile. Its demand is then the grouping's, which was summed beforehand,
// so its jobs are skipped until one of those things changes.

// shortcuts says which are taken.
type shortcuts struct {
	skip      bool
	batchFrom int // the jobs of one project from which a batch pays; see shortcut_batch.go

	skipped []*reservationState // with any demand in this minute
}

var allShortcuts = shortcuts{skip: true, batchFrom: 48}

// skipState is what skipping needs to know of a reservation.
type skipState struct {
	lateWorkers   int
	stepsUnderWay int // from when they are due until they end
	shortFor      int // seconds on end

	skipping bool
	paused   []worker // the jobs that were at work when skipping began

	// Of this minute.
	minuteDemand, minuteProjects *[history.Minute]uint32
	mostJobs                     int64
	minuteEnd                    int
	uncrowded                    bool // even without any idle slots, so its seconds without demand need no claim
}

var idleMinute [history.Minute]uint32

// skipMinute prepares a minute. It bills it at once, and reports true, if no reservation
// would be short of slots or compete for idle ones even with all at their peaks together.
func (s *simulation) skipMinute(start int) bool {
	if !s.skip {
		return false
	}
	second := s.window.Start + int64(start)
	sharer := s.schedule.At(second)
	steady := s.schedule.Lasts(second + history.Minute)
	s.skipped, s.claims = s.skipped[:0], s.claims[:0]
	for _, r := range s.all {
		if r == nil {
			continue
		}
		peak := r.peakIn(start)
		busy := peak.jobs > 0 || peak.slotMs > 0
		r.minuteDemand, r.minuteProjects = &idleMinute, &idleMinute
		if busy {
			r.minuteDemand = cmp.Or(r.load.MinuteAt(second), &idleMinute)
			r.minuteProjects = cmp.Or(r.workingProjects.MinuteAt(second), &idleMinute)
		}
		r.mostJobs, r.minuteEnd = int64(peak.jobs), start+history.Minute
		if !steady && r.hasQueue {
			r.mostJobs = math.MaxInt32 // The limit may change within the minute.
		}
		r.uncrowded = steady && r.hasRoom(0, sharer.Assured(r.index))
		switch {
		case !r.skipping:
		case !s.undisturbed(r, start):
			s.resume(r, start)
		case busy:
			s.skipped = append(s.skipped, r)
			s.claims.Add(r.index, float64(peak.slotMs)/r.perSlot, 1)
		}
	}
	if len(s.stepped) > 0 || !steady {
		return false
	}
	var lendersUse int64
	if len(s.lenders) > 0 {
		lendersUse = slices.Max(s.used[:])
	}
	if rationed := s.shareBesideLenders(sharer, lendersUse); rationed && (len(s.claims) > 1 || lendersUse > 0) {
		return false
	}
	for i, r := range s.skipped {
		if !r.hasRoom(s.claims[i].Demand, s.claims[i].Open) {
			return false
		}
	}
	for i, r := range s.skipped {
		c := &s.claims[i]
		r.billMinute(second, r.minuteDemand, r.perSlot, min(c.Demand, c.Open)-c.Autoscaled)
	}
	return true
}

// undisturbed reports whether the rest of this minute is sure to start no pipeline and to queue no job.
// The jobs that count as running now may run longer than the grouping expects, so they are counted again.
func (s *simulation) undisturbed(r *reservationState, now int) bool {
	return (r.nextRoot == len(r.roots) || int(r.roots[r.nextRoot].first) >= r.minuteEnd) &&
		(!r.hasQueue || r.running+r.mostJobs < min(r.limit, s.limitAt(r, now)))
}

// hasRoom reports whether some open slots leave no job or project short, and the jobs uncrowded.
func (r *reservationState) hasRoom(demand, open float64) bool {
	return demand <= open+capacity.Dust && float64(r.mostJobs*slotsPerRunningJob) <= open &&
		(!r.onDemand || demand <= capacity.OnDemandProjectSlots)
}

// claimForSkipped adds the claims of the skipped reservations to those of the others.
func (s *simulation) claimForSkipped(now int) {
	k := uint(now) % history.Minute
	for _, r := range s.skipped {
		if slotMs := r.minuteDemand[k]; slotMs > 0 || !r.uncrowded {
			s.claims.Add(r.index, float64(slotMs)/r.perSlot, int(r.minuteProjects[k]))
		}
	}
}

// resumeShort goes back to stepping through the reservations whose claims have
// no room. It reports whether there were any, whose claims must then be made again.
func (s *simulation) resumeShort(now int) (resumed bool) {
	claims := s.claims[len(s.stepped):]
	for i := len(claims) - 1; i >= 0; i-- {
		if r := s.all[claims[i].Reservation]; !r.hasRoom(claims[i].Demand, claims[i].Open) {
			s.skipped = slices.DeleteFunc(s.skipped, func(other *reservationState) bool { return other == r })
			s.resume(r, now)
			s.submit(r, now)
			s.dequeue(r, now)
			resumed = true
		}
	}
	return resumed
}

// resume puts a reservation's jobs where they are at the start of a second.
func (s *simulation) resume(r *reservationState, now int) {
	r.skipping, s.stepped = false, append(s.stepped, r)
	catchUp := func(w *worker, project uint32) {
		if int(w.onTime) <= now {
			s.complete(r, w, 0)
			return
		}
		w.at = w.to - uint32(int(w.onTime)-now)
		w.got = float64(s.work[w.at-1])
		r.add(&r.projects[project], w)
	}
	for i := range r.paused {
		catchUp(&r.paused[i], r.projectOf[s.jobs[r.paused[i].job].workload])
	}
	r.paused = r.paused[:0]
	for ; r.nextArrival < len(r.arrivals) && int(r.arrivals[r.nextArrival].first) < now; r.nextArrival++ {
		a := &r.arrivals[r.nextArrival]
		onTime := a.first + int32(a.to-a.from)
		if int(onTime) < now && (!r.hasQueue || s.endsAt(&s.jobs[a.job], effect{}) < float64(now)) {
			continue
		}
		if r.hasQueue {
			r.count(*a, 1)
		}
		catchUp(&worker{to: a.to, job: a.job, onTime: onTime, copies: a.copies}, a.project)
	}
	s.finish(r, now-1)
}

// startSkipping stops stepping through the reservations that need it no longer.
func (s *simulation) startSkipping(now int) {
	for i := len(s.stepped) - 1; i >= 0; i-- {
		r := s.stepped[i]
		if r.short {
			r.shortFor++
			continue
		}
		r.shortFor = 0
		if r.lateWorkers > 0 || r.stepsUnderWay > 0 || len(r.queueing) > 0 || !s.skip ||
			r.freeSince > float64(now-longestLead) || !s.undisturbed(r, now) || !r.hasRoom(r.wanted/r.perSlot, r.open) {
			continue
		}
		for _, p := range r.working {
			r.paused, p.workers = append(r.paused, p.workers...), p.workers[:0]
		}
		r.skipping, r.working, r.workers = true, r.working[:0], 0
		s.stepped, s.skipped = slices.Delete(s.stepped, i, i+1), append(s.skipped, r)
	}
}
