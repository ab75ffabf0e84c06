package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// resize applies the settings of a new epoch. The last one goes on for ever.
func (s *simulation) resize(p *poolState, now int) {
	if now >= p.nextEpochAt {
		s.enterEpoch(p, now)
	}
}

func (s *simulation) enterEpoch(p *poolState, now int) {
	p.epoch, p.nextEpochAt = capacity.EpochAt(p.epochs, s.window.Start+int64(now)), math.MaxInt
	epoch := &p.epochs[p.epoch]
	if p.epoch+1 < len(p.epochs) {
		p.nextEpochAt = int(epoch.End - s.window.Start)
	}
	p.sharer = capacity.NewSharer(epoch.Pool)
	for _, r := range p.working {
		settings := &epoch.Reservations[r.index]
		r.setLimit(&r.concurrency, settings.Concurrency, now)
		r.capProjects(settings.ProjectCap, now)
		r.crowdedAbove, r.formerSlots = mostUncrowdedJobs(r.maxSlots[p.epoch]), 0
		if reach, _ := epoch.Alone(r.index); reach == 0 {
			r.crowdedAbove, r.formerSlots = math.MaxInt64, lastReach(p.epochs[:p.epoch], r.index)
		}
	}
}

// capProjects gives each project its limits, given the reservation's policy for those without their own.
func (r *reservationState) capProjects(policy history.ProjectCap, now int) {
	r.leastSlotCap, r.leastJobCap = math.Inf(1), math.MaxInt64
	for i := range r.projects {
		p, project := &r.projects[i], r.members[i].project
		limits := r.namesake.capOf(project.id, policy)
		switch {
		case r.onDemand:
			p.slotCap = project.onDemandSlots * r.perSlot
		case limits.Slots > 0:
			p.slotCap = float64(limits.Slots) * r.perSlot
		default:
			p.slotCap = math.Inf(1)
		}
		r.setLimit(&p.concurrency, limits.Concurrency, now)
		r.leastSlotCap, r.leastJobCap = min(r.leastSlotCap, p.slotCap/r.perSlot), min(r.leastJobCap, p.limit)
	}
}

// lastReach returns the slots that a reservation last had. If it has had none, its jobs got them from somewhere unseen.
func lastReach(epochs []capacity.Epoch, reservation int) float64 {
	for _, epoch := range slices.Backward(epochs) {
		if reach, _ := epoch.Alone(reservation); reach > 0 {
			return float64(reach)
		}
	}
	return math.Inf(1)
}

// claim lists what each reservation could use in this second.
func (s *simulation) claim(p *poolState) {
	p.claims = p.claims[:0]
	for _, r := range p.active {
		p.claims.Add(r.index, r.demand(s.work), len(r.working))
	}
}

func (r *reservationState) demand(work pages) float64 {
	r.wants.Wants, r.wanted = r.wants.Wants[:0], 0
	for _, p := range r.working {
		wants := slices.Grow(p.wants.Wants[:0], len(p.workers))[:len(p.workers)]
		want := p.wants.Greedy * p.floor // That of its batch, if it has one.
		for i, workers := 0, p.workers; i < len(workers); i++ {
			// A job that is part of the way through a second of its profile reaches as far into the next.
			w := &workers[i]
			current := float64(work.at(w.at))
			own := current + w.done*(float64(work.at(w.at+1))-current)
			wants[i], want = own, want+own*float64(w.copies)
		}
		if r.sampled {
			p.wants.Counts = p.wants.Counts[:0]
			for i := range p.workers {
				p.wants.Counts = append(p.wants.Counts, float64(p.workers[i].copies))
			}
		}
		p.wants.Wants, p.want = wants, want
		want = capacity.Lesser(want, p.slotCap)
		r.wants.Wants, r.wanted = append(r.wants.Wants, want), r.wanted+want
	}
	return (r.fixed + r.wanted) / r.perSlot
}

// grant hands out this second's slots by the service's rules.
func (s *simulation) grant(p *poolState, now int) {
	p.shareBesideLenders(s.lendersUse(p, now)[now%history.Minute])
}

// divide shares each reservation's slots equally among its projects, and then among each project's jobs.
func (s *simulation) divide(p *poolState, now int) {
	for i, r := range p.active {
		c := &p.claims[i]
		slots := r.slotsFor(c, now)
		r.open, r.supply, r.short = c.Open, slots*r.perSlot, c.Demand > slots+capacity.Dust
		level := math.Inf(1)
		if r.short {
			r.level = r.wants.FairLevel(max(0, r.supply-r.fixed), r.level)
			level = r.level
		}
		for k, project := range r.working {
			if got := capacity.Lesser(r.wants.Wants[k], level); got < project.want {
				project.level = project.wants.FairLevel(got, project.level)
			} else {
				project.level = math.Inf(1)
			}
		}
	}
}

// slotsFor returns the slots that a reservation's jobs can have, given what its claim was granted. Whoever takes
// all of a reservation's slots away waits for its jobs to end, so those keep the size that it had.
func (r *reservationState) slotsFor(c *capacity.Claim, now int) float64 {
	if c.Demand <= c.Open+capacity.Dust {
		return c.Open
	}
	return max(c.Open+r.surplusAt(now, c.Open), r.formerSlots)
}

// bill meters this second's claims.
func (s *simulation) bill(p *poolState, now int) {
	for i := range p.claims {
		c := &p.claims[i]
		p.reservations[c.Reservation].billClaim(c, s.window.Start+int64(now), 1)
	}
}

func (r *reservationState) billClaim(c *capacity.Claim, second, seconds int64) {
	if r.neverShort {
		r.peakDemand = max(r.peakDemand, c.Demand)
		return
	}
	r.bill(c, second, seconds)
	if r.formerSlots > 0 && !math.IsInf(r.formerSlots, 1) {
		r.overrun += float64(seconds) * min(c.Demand, r.formerSlots)
	}
}
