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
		reach, standing := epoch.Alone(r.index)
		if r.reach, r.standing = float64(reach), float64(standing); reach == 0 {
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

// claim asks for the slots that a reservation could use in this second.
func (r *reservationState) claim() {
	wants, sum := r.wants.Wants[:0], 0.0
	for _, p := range r.working {
		want := min(p.wantWithBatch(), p.slotCap)
		wants, sum = append(wants, want), sum+want
	}
	r.wants.Wants, r.wanted = wants, sum
	r.pool.claims.Add(r.index, (r.fixed+sum)/r.perSlot, len(wants))
}

// grant hands out this second's slots by the service's rules.
func (s *simulation) grant(p *poolState, now int) {
	p.shareBesideLenders(s.lendersUse(p, now)[uint(now)%history.Minute])
}

// divide shares the slots of a reservation's claim equally among its projects, and then among each project's jobs.
func (r *reservationState) divide(c *capacity.Claim, now int) {
	slots := r.slotsFor(c, now)
	r.open, r.supply, r.short = c.Open, slots*r.perSlot, c.Demand > slots+capacity.Dust
	level := math.Inf(1)
	if r.short {
		r.level = r.wants.FairLevel(max(0, r.supply-r.fixed), r.level)
		level = r.level
	}
	for _, p := range r.working {
		if got := min(p.slotCap, level); got < p.wantWithBatch() {
			p.level = p.wants.FairLevel(got, p.level)
		} else {
			p.level = math.Inf(1)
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

// bill notes what each of this second's claims is served.
func (s *simulation) bill(p *poolState, now int) {
	isOver := s.window.Start+int64(now) >= s.window.End
	for i := range p.claims {
		c := &p.claims[i]
		r := p.reservations[c.Reservation]
		if !r.neverShort {
			r.noted.note(uint(now)%history.Minute, c)
		}
		if r.neverShort || r.formerSlots > 0 || isOver {
			r.tally(c, 1, isOver)
		}
	}
}

// tally counts what the meters leave out, for some seconds of a claim.
func (r *reservationState) tally(c *capacity.Claim, seconds int64, windowIsOver bool) {
	if r.neverShort {
		r.peakDemand = max(r.peakDemand, c.Demand)
		return
	}
	if !math.IsInf(r.formerSlots, 1) {
		r.overrun += float64(seconds) * min(c.Demand, r.formerSlots)
	}
	if windowIsOver {
		slots := c.Autoscaled
		if r.shared {
			slots = min(c.Demand, c.Open) - c.Autoscaled
		}
		r.overtime.Add(capacity.Steps(max(0, slots)), seconds)
	}
}
