package synthetic

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// On-demand work's limits.
const (
	onDemandProjectSlots      = 2000
	onDemandOrganizationSlots = 20_000
)

// project is one project's jobs in one reservation.
type project struct {
	index           uint32
	jobs            []*job // running
	queue           []*job // oldest first
	demand, granted int64
}

// reservation runs jobs. On-demand work is one too, whose baseline is the organization's limit.
type reservation struct {
	history.Settings // in force now
	spec             *history.Reservation
	service          *Service
	index            uint32
	exists           bool
	projectLimit     int64

	projects         []*project
	running, queued  int64
	demand, borrowed int64
	autoscaler       autoscaler
	claims           []claim
}

func (r *reservation) unusedBaseline() int64 { return max(0, r.Baseline-r.demand) }

func (r *reservation) wantsIdle() int64 {
	short := max(0, r.demand-r.Baseline)
	switch {
	case r.IgnoreIdle, r.Mode == history.AutoscaleOnly:
		return 0
	case r.Mode == history.NoScalingMode:
		return short
	default:
		return min(short, r.MaxSlots-r.Baseline)
	}
}

func (r *reservation) autoscaleLimit() int64 {
	switch r.Mode {
	case history.IdleSlotsOnly:
		return 0
	case history.AllSlots:
		return r.MaxSlots - r.Baseline - r.borrowed
	default:
		return r.MaxSlots - r.Baseline
	}
}

func (r *reservation) sumDemand() {
	r.demand = 0
	for _, p := range r.projects {
		p.demand = 0
		for _, j := range p.jobs {
			p.demand += j.demand
		}
		r.demand += min(p.demand, r.projectLimit)
	}
}

func (r *reservation) shareAmongProjects(slots int64) {
	r.claims = r.claims[:0]
	for _, p := range r.projects {
		p.granted = 0
		r.claims = append(r.claims, claim{min(p.demand, r.projectLimit), &p.granted})
	}
	shareFairly(slots, r.claims)
}

// grant hands out baseline, idle and autoscale slots, and returns the tick until which that holds.
func (r *reservation) grant(tick int64) int64 {
	slots := r.Baseline + r.borrowed
	autoscaled, until := r.autoscaler.scale(tick, r.demand-slots, r.autoscaleLimit())
	slots += autoscaled
	r.shareAmongProjects(slots)
	for _, p := range r.projects {
		r.shareAmongJobs(p)
	}
	if r.service.UnitsKeepSlots && slots < r.demand {
		r.keepHeldSlots(slots)
	}
	for _, p := range r.projects {
		for _, j := range p.jobs {
			until = min(until, j.useGrant(tick))
		}
	}
	return until
}

func (r *reservation) shareAmongJobs(p *project) {
	if p.granted == p.demand {
		for _, j := range p.jobs {
			j.granted = j.demand
		}
		return
	}
	r.claims = r.claims[:0]
	for _, j := range p.jobs {
		j.granted = 0
		r.claims = append(r.claims, claim{j.demand, &j.granted})
	}
	shareFairly(p.granted, r.claims)
}

// keepHeldSlots leaves running units their slots, and gives only the free ones to jobs under their fair share.
// Where the reservation has lost slots, as when a lender wants them back, the fair shares stand.
func (r *reservation) keepHeldSlots(slots int64) {
	for _, p := range r.projects {
		for _, j := range p.jobs {
			slots -= j.slotsHeld()
		}
	}
	if slots < 0 {
		return
	}
	r.claims = r.claims[:0]
	for _, p := range r.projects {
		for _, j := range p.jobs {
			r.claims = append(r.claims, claim{max(0, j.granted-j.slotsHeld()), &j.granted})
			j.granted = j.slotsHeld()
		}
	}
	shareFairly(slots, r.claims)
}

// advance runs every job on its grant, and hands over those that end.
func (r *reservation) advance(tick, ticks int64, ended func(*job)) {
	r.autoscaler.use(ticks)
	before := r.running
	for _, p := range r.projects {
		kept := 0
		for i, j := range p.jobs {
			if j.advance(tick, ticks, r.service) {
				r.running--
				ended(j)
				continue
			}
			if kept < i {
				p.jobs[kept] = j
			}
			kept++
		}
		p.jobs = p.jobs[:kept]
	}
	if r.running < before {
		r.projects = slices.DeleteFunc(r.projects, func(p *project) bool { return len(p.jobs)+len(p.queue) == 0 })
	}
}
