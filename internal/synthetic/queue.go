package synthetic

import (
	"cmp"
	"slices"
)

func (r *reservation) enqueue(j *job) {
	i := slices.IndexFunc(r.projects, func(p *project) bool { return p.index == j.project })
	if i < 0 {
		i, r.projects = len(r.projects), append(r.projects, &project{index: j.project})
	}
	r.projects[i].queue = append(r.projects[i].queue, j)
	r.queued++
}

// concurrencyFor returns how many jobs the service runs at once on a maximum.
func (s *Service) concurrencyFor(maxSlots int64) int64 {
	if s.SlotsPerQuery == 0 {
		return never
	}
	return max(1, maxSlots/s.SlotsPerQuery)
}

// dequeue starts queued jobs up to the lower of the target and the dynamic concurrency.
func (r *reservation) dequeue(tick int64) {
	for r.queued > 0 && r.running < min(cmp.Or(r.Concurrency, never), r.service.concurrencyFor(r.MaxSlots)) {
		p := r.nextToDequeue()
		if p == nil {
			return
		}
		j := p.queue[0]
		j.record.StartedMs, j.record.FirstSecond = tick*tickMs, tick/ticksPerSecond
		j.beginStage(tick, r.service)
		p.queue, p.jobs = p.queue[1:], append(p.jobs, j)
		r.running, r.queued = r.running+1, r.queued-1
	}
}

// nextToDequeue returns the waiting project that runs the fewest jobs, and of those the one that has waited
// longest. It returns nil if each is at its own limit, which only on-demand projects have.
func (r *reservation) nextToDequeue() (next *project) {
	limit := r.service.concurrencyFor(r.projectLimit)
	for _, p := range r.projects {
		if len(p.queue) == 0 || int64(len(p.jobs)) >= limit {
			continue
		}
		if next == nil || cmp.Or(len(p.jobs)-len(next.jobs), byCreation(p.queue[0].arrival, next.queue[0].arrival)) < 0 {
			next = p
		}
	}
	return next
}
