package synthetic

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The scheduler's clock.
const (
	tickMs         = 100
	ticksPerSecond = 1000 / tickMs
	never          = math.MaxInt64
)

// drainSeconds is how long jobs may go on after the period before they are left unfinished.
const drainSeconds = history.Day

// scheduler is the organization at one tick.
type scheduler struct {
	spec         *Spec
	workload     *workload
	reservations []*reservation // on-demand work first
	byName       map[string]*reservation
	pools        []*pool
	changes      []int64 // the coming seconds at which settings or commitments change
	busy         []*reservation
	jobs         []*history.Job
	origins      []Origin // of jobs
	spare        []*job   // recorded, and free to be used again
}

// Run schedules the spec's jobs and returns the history that BigQuery would have
// kept. It has the traits of files, whose window is as fixed as this one.
func Run(spec Spec) *history.Recorded { return Simulate(spec).Recorded }

// Simulate is Run for tests that also need what a history does not show.
func Simulate(spec Spec) *Truth {
	spec.Reservations = slices.SortedFunc(slices.Values(spec.Reservations),
		func(a, b history.Reservation) int { return cmp.Compare(a.Name, b.Name) })
	spec.Commitments = slices.SortedFunc(slices.Values(spec.Commitments),
		func(a, b history.Commitment) int { return cmp.Compare(a.Name, b.Name) })
	s := newScheduler(&spec)
	for tick := s.workload.nextTick(); tick < (spec.Period.End+drainSeconds)*ticksPerSecond; {
		tick = s.step(tick)
	}
	return s.truth()
}

func newScheduler(spec *Spec) *scheduler {
	s := &scheduler{
		spec: spec, workload: newWorkload(spec), byName: map[string]*reservation{},
		changes: []int64{spec.Period.Start, never},
	}
	s.reservations = []*reservation{{
		Settings: history.Settings{Baseline: onDemandOrganizationSlots, MaxSlots: onDemandOrganizationSlots},
		spec:     &history.Reservation{Name: history.OnDemand}, service: &spec.Service, projectLimit: onDemandProjectSlots,
		autoscaler: autoscaler{service: &spec.Service},
	}}
	for i := range spec.Reservations {
		r := &reservation{
			spec: &spec.Reservations[i], service: &spec.Service, index: uint32(i + 1), projectLimit: never,
			autoscaler: autoscaler{service: &spec.Service, start: history.FloorTo(spec.Period.Start, history.Minute)},
		}
		s.reservations, s.byName[r.spec.Name] = append(s.reservations, r), r
		s.changes = append(s.changes, r.spec.Created)
		for _, change := range r.spec.Changes {
			s.changes = append(s.changes, change.At)
		}
	}
	for _, commitment := range spec.Commitments {
		for _, change := range commitment.Changes {
			s.changes = append(s.changes, change.At)
		}
	}
	slices.Sort(s.changes)
	for _, edition := range []history.Edition{history.Enterprise, history.EnterprisePlus} {
		inOther := func(r *reservation) bool { return r.spec.Edition != edition }
		if members := slices.DeleteFunc(slices.Clone(s.reservations), inOther); len(members) > 0 {
			s.pools = append(s.pools, &pool{edition: edition, reservations: members, byReservation: spec.ReservationFairness})
		}
	}
	return s
}

// step runs until something can change: a unit ends, a job arrives or the second
// is over. It returns the next tick with work to do.
func (s *scheduler) step(tick int64) int64 {
	second := tick / ticksPerSecond
	s.applyChanges(second)
	for s.workload.nextTick() <= tick {
		s.submit(s.workload.take())
	}
	s.busy = s.busy[:0]
	for _, r := range s.reservations {
		r.demand = 0
		if r.running+r.queued > 0 {
			r.dequeue(tick)
			r.sumDemand()
			s.busy = append(s.busy, r)
		}
	}
	if len(s.busy) == 0 {
		return s.workload.nextTick()
	}
	for _, p := range s.pools {
		p.lend()
	}
	until := min(s.workload.nextTick(), (second+1)*ticksPerSecond)
	for _, r := range s.busy {
		until = min(until, r.grant(tick))
	}
	for _, r := range s.busy {
		r.advance(tick, until-tick, s.record)
	}
	return until
}

func (s *scheduler) applyChanges(second int64) {
	for s.changes[0] <= second {
		at := max(s.changes[0], s.spec.Period.Start)
		s.changes = s.changes[1:]
		for _, r := range s.reservations[1:] {
			r.Settings, r.exists = r.spec.At(at)
			r.autoscaler.configure(at, r.Settings)
			if !r.exists {
				s.abandon(r, at*1000)
			}
		}
		for _, p := range s.pools {
			p.refresh(s.spec.Commitments, at)
		}
	}
}

func (s *scheduler) submit(a *arrival) *job {
	r := s.byName[a.reservation]
	if r == nil || !r.exists {
		r = s.reservations[0]
	}
	j := s.newJob()
	j.arrival, j.record = a, history.Job{
		CreatedMs: a.createdMs, Project: a.project, Reservation: r.index, Submitter: a.submitter + 1,
		OnDemandBytes: a.bytes, Timeline: j.record.Timeline,
	}
	if a.run != nil && a.run.graph.stream.Pipeline.Script {
		j.record.Parent = uint32(a.run.number)
	}
	if a.external && r.exists {
		j.record.External, j.record.OnDemandBytes = true, 0
	}
	r.enqueue(j)
	return j
}

// newJob returns an empty job, with the memory of one that has ended if there is one.
func (s *scheduler) newJob() *job {
	if len(s.spare) == 0 {
		return &job{}
	}
	j := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	timeline := history.Timeline{SlotMs: j.record.Timeline.SlotMs[:0], Runnable: j.record.Timeline.Runnable[:0]}
	*j = job{record: history.Job{Timeline: timeline}, waiting: j.waiting[:0], running: j.running[:0]}
	return j
}

// abandon records a reservation's jobs as they stand: as ended at some time, or as unfinished if that is zero.
func (s *scheduler) abandon(r *reservation, endedMs int64) {
	for _, p := range r.projects {
		for _, j := range slices.Concat(p.jobs, p.queue) {
			if endedMs > 0 {
				j.record.EndedMs = max(endedMs, j.record.StartedMs, j.record.CreatedMs)
			}
			s.record(j)
		}
	}
	r.projects, r.running, r.queued = nil, 0, 0
}

func (s *scheduler) record(j *job) {
	record := j.record
	record.Trim()
	record.Timeline.SlotMs = slices.Clone(record.Timeline.SlotMs)
	record.Timeline.Runnable = slices.Clone(record.Timeline.Runnable)
	origin := Origin{ID: j.id}
	if j.run != nil {
		origin.Run = j.run.number
	}
	s.jobs, s.origins, s.spare = append(s.jobs, &record), append(s.origins, origin), append(s.spare, j)
	if j.record.EndedMs > 0 {
		s.workload.ended(j.arrival, j.record.EndedMs)
	}
}
