package replay

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// While a reservation gets all that it asks for, queues nothing, and has no job that is late or belongs to a
// pipeline, every job follows its profile. Its demand is then the grouping's, which was summed beforehand,
// so its jobs are skipped until one of those things changes.

// skipState is what skipping needs to know of a reservation.
type skipState struct {
	lateWorkers int
	shortFor    int // seconds on end
	hasBatches  bool

	skipping  bool
	paused    []worker // the jobs that were at work when skipping began
	idleUntil int      // until which minute there is nothing to prepare, as long as it is skipped

	// Of this minute.
	minuteDemand, minuteProjects *[history.Minute]uint32
	minuteJobs                   *[history.Minute]uint32 // nil if they are too few to be crowded
	minuteSeconds                secondSet               // with any demand
	mostJobs                     int64
}

var idleMinute [history.Minute]uint32

// prepareMinute notes what each reservation is served in a minute unless its slots are in doubt, and finds the seconds
// in which they are. It reports whether that leaves nothing to visit.
func (s *simulation) prepareMinute(start int) (isDone bool) {
	isDone = !s.stepEnds.hasBelow(float64(start+history.Minute) + 1)
	for _, p := range s.pools {
		s.claimPeaks(p, start)
		if len(p.active) == 0 && s.peaksFit(p, start) {
			p.servePeaks()
		} else {
			s.serveEachAlone(p, start)
		}
		isDone = isDone && len(p.active) == 0 && p.contested == 0
	}
	return isDone
}

// servePeaks serves a minute in which nobody would be short of slots or compete for idle ones, even with all at
// their peaks together.
func (p *poolState) servePeaks() {
	p.contested = 0
	for i, r := range p.skipped {
		c := &p.claims[i]
		if r.minuteJobs != nil {
			p.contested = wholeMinute // It may be crowded.
		}
		if r.neverShort {
			r.peakDemand = max(r.peakDemand, c.Demand)
		} else {
			r.noted.noteAllServed(r.minuteDemand, r.minuteSeconds, r.perSlot, min(c.Demand, c.Open)-c.Autoscaled)
		}
	}
}

// serveEachAlone serves the skipped reservations as if each had the pool to itself, as it has in many seconds.
func (s *simulation) serveEachAlone(p *poolState, start int) {
	if p.contested = wholeMinute; len(p.active) > 0 {
		return
	}
	var claimed, contested secondSet
	if len(p.lenders) > 0 {
		claimed = secondsAbove(s.lendersUse(p, start), 0)
	}
	for _, r := range p.skipped {
		if r.neverShort || r.minuteJobs != nil {
			return
		}
		claimed, contested = claimed|r.minuteSeconds, contested|claimed&r.minuteSeconds
		if room := int64(min(r.reach, r.leastSlotCap) * r.perSlot); int64(r.peakIn(start).slotMs) > room {
			contested |= secondsAbove(r.minuteDemand, room)
		}
		r.noted.noteAllServed(r.minuteDemand, r.minuteSeconds, r.perSlot, r.standing)
	}
	p.contested = contested
}

// claimPeaks resumes the reservations that something will disturb in a minute, and has the others claim their peaks.
func (s *simulation) claimPeaks(p *poolState, start int) {
	second := s.window.Start + int64(start)
	s.resize(p, start)
	p.skipped, p.claims, p.minuteEnd = p.skipped[:0], p.claims[:0], start+history.Minute
	for _, r := range p.working {
		if r.skipping && start < r.idleUntil {
			continue
		}
		peak := r.peakIn(start)
		busy := peak != minutePeak{}
		r.mostJobs, r.minuteSeconds = int64(peak.jobs), peak.seconds
		r.minuteDemand, r.minuteProjects, r.minuteJobs = &idleMinute, &idleMinute, nil
		if busy {
			r.minuteDemand = cmp.Or(r.load.MinuteAt(second), &idleMinute)
		}
		if busy && p.shared() {
			r.minuteProjects = cmp.Or(r.projectCounts().MinuteAt(second), &idleMinute)
		}
		if r.mostJobs > r.crowdedAbove {
			r.minuteJobs = r.jobCounts().MinuteAt(second)
		}
		switch {
		case !r.skipping:
		case !r.undisturbed():
			s.resume(r, start)
		case busy:
			p.skipped = append(p.skipped, r)
			p.claims.Add(r.index, float64(peak.slotMs)/r.perSlot, 1)
		default:
			r.idleUntil = history.Minute * r.nextBusyMinute(start/history.Minute)
		}
	}
}

// nextBusyMinute returns the first minute from one on in which a job or a pipeline arrives, or the settings change.
func (r *reservationState) nextBusyMinute(from int) int {
	next := r.pool.nextEpochAt / history.Minute
	if r.nextRoot < len(r.roots) {
		next = min(next, int(r.roots[r.nextRoot].first)/history.Minute)
	}
	for minute := from; minute < min(next, len(r.peaks)); minute++ {
		if r.peaks[minute] != (minutePeak{}) {
			return minute
		}
	}
	return next
}

func (s *simulation) peaksFit(p *poolState, start int) bool {
	var lendersUse int64
	if len(p.lenders) > 0 {
		lendersUse = slices.Max(s.lendersUse(p, start)[:])
	}
	if rationed := p.shareBesideLenders(lendersUse); rationed {
		return false
	}
	for i, r := range p.skipped {
		if !r.hasRoom(p.claims[i].Demand, p.claims[i].Open) {
			return false
		}
	}
	return true
}

// undisturbed reports whether the rest of this minute is sure to keep the settings, start no pipeline and queue no job.
// The jobs that count as running now may run longer than the grouping expects, so they are counted again.
func (r *reservationState) undisturbed() bool {
	return r.pool.nextEpochAt >= r.pool.minuteEnd &&
		(r.nextRoot == len(r.roots) || int(r.roots[r.nextRoot].first) >= r.pool.minuteEnd) &&
		(!r.hasQueue || r.running+r.mostJobs < min(r.limit, r.leastJobCap))
}

// hasRoom reports whether some open slots leave no job or project short.
func (r *reservationState) hasRoom(demand, open float64) bool {
	return demand <= open+capacity.Dust && demand <= r.leastSlotCap
}

// claimForSkipped adds the claims of the skipped reservations to those of the others.
func (p *poolState) claimForSkipped(now int) {
	k := uint(now) % history.Minute
	for _, r := range p.skipped {
		if slotMs := r.minuteDemand[k]; slotMs > 0 {
			p.claims.Add(r.index, float64(slotMs)/r.perSlot, int(r.minuteProjects[k]))
		}
	}
}

// resumeShort goes back to visiting the jobs of the reservations whose claims
// have no room. It reports whether there were any, whose claims must then be made again.
func (s *simulation) resumeShort(p *poolState, now int) (resumed bool) {
	claims := p.claims[len(p.active):]
	for i := len(claims) - 1; i >= 0; i-- {
		if r := p.reservations[claims[i].Reservation]; !r.hasRoom(claims[i].Demand, claims[i].Open) {
			s.resume(r, now)
			s.submit(r, now)
			s.dequeue(r, now)
			resumed = true
		}
	}
	return resumed
}

// resumeForSteps resumes the reservations in which a step has become due.
func (s *simulation) resumeForSteps(now int) {
	for _, r := range s.all {
		if r.skipping && len(r.due) > 0 {
			s.resume(r, now)
		}
	}
}

// resume puts a reservation's jobs where they are at the start of a second.
func (s *simulation) resume(r *reservationState, now int) {
	r.skipping, r.pool.active = false, append(r.pool.active, r)
	r.pool.skipped = slices.DeleteFunc(r.pool.skipped, func(other *reservationState) bool { return other == r })
	catchUp := func(w *worker, project uint32) {
		if int(w.onTime) <= now {
			s.complete(r, w, 0)
			return
		}
		w.seek(len(w.profile) + now - int(w.onTime))
		w.got = w.workAt(w.at - 1)
		r.add(&r.projects[project], w)
	}
	for i := range r.paused {
		catchUp(&r.paused[i], r.memberOf[s.jobs[r.paused[i].job].workload])
	}
	r.paused = r.paused[:0]
	for ; r.nextArrival < len(r.arrivals) && int(r.arrivals[r.nextArrival].first) < now; r.nextArrival++ {
		a := &r.arrivals[r.nextArrival]
		onTime := a.onTime()
		if int(onTime) < now && (!r.hasQueue || s.endsAt(&s.jobs[a.job], effect{}) < float64(now)) {
			continue
		}
		if r.hasQueue {
			r.count(*a, 1)
		}
		catchUp(&worker{profile: s.profiles[a.job], job: a.job, onTime: onTime, copies: a.copies}, a.project)
	}
	r.finish(now - 1)
}

// advanceSkipped counts this second's crowding of the skipped reservations, and skips those that need no more visits.
func (p *poolState) advanceSkipped(now int) {
	for _, r := range p.skipped {
		if r.minuteJobs != nil {
			r.countCrowding(int64(r.minuteJobs[uint(now)%history.Minute]))
		}
	}
	for i := len(p.active) - 1; i >= 0; i-- {
		r := p.active[i]
		if r.short {
			r.shortFor++
			continue
		}
		r.shortFor = 0
		if r.lateWorkers > 0 || len(r.due) > 0 || len(r.queueing) > 0 || r.lastFreed > float64(now-longestLead) ||
			!r.undisturbed() || !r.hasRoom(r.wanted/r.perSlot, r.open) {
			continue
		}
		for _, project := range r.working {
			r.paused = append(r.paused, project.workers...)
			project.dropAll()
		}
		r.skipping, r.working, r.workers = true, r.working[:0], 0
		p.active, p.skipped = slices.Delete(p.active, i, i+1), append(p.skipped, r)
	}
}
