package replay

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"
	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// record is the history, arranged for replaying. It holds under every reading, and does not change.
type record struct {
	window   history.Window
	sampling history.Sampling
	sources  []*history.Job
	pools    []RealPool
	fairness bool

	observed []observedWorkload
	projects map[string]*project
	streams  []*stream
	places   map[string]*realPlace // by reservation
	queued   []float32             // by source: seconds in a query queue that the replay reproduces
	weights  []uint32              // by source: how many jobs it stands for
	halves   []halves              // by source

	// A reading's jobs lie by workload, and then in the order of creation, each before its replicas.
	jobCount  int
	firstJobs []int32 // by source; noJob for one that is not replayed

	// waitForRest waits for what profiles do not depend on: peaks, queues and halves.
	waitForRest func() error

	runSets   []runSet
	stepCount int32

	// workloadOf is by source, and noWorkload for one that is not replayed. It lets a
	// pass go through the sources as they lie in memory, where going by workload would miss the cache.
	workloadOf []int32

	onDemandSlots int64 // the organization's soft limit
}

// observedWorkload is what the history says of a workload.
type observedWorkload struct {
	scenario.Workload
	place            *realPlace
	project          *project
	stream           *stream
	jobs             []int32 // indexes into the sources
	offset, jobCount int     // of its jobs in a reading, replicas included
	external         []*history.Job
	runSets          []int
	capped           *usage.Seconds // in which its project reached its cap
}

// project is what the history says of a project, wherever its jobs ran.
type project struct {
	id            string
	workloads     []int
	jobs          int64   // that are replayed, with those that they stand for
	onDemandSlots float64 // its soft limit
}

// stream is workloads whose load is known only as a sum.
type stream struct {
	totals       *history.StreamTotals
	workloads    []int
	slotsPerUnit float64
	unitSeconds  float64
	background   [workClasses]backgroundShares
}

// realPlace is a reservation as it was, or on-demand capacity, or a reservation of which nothing is known.
type realPlace struct {
	number    int // in no particular order
	workloads []int
	epochs    []capacity.Epoch // of its pool; nil without one
	index     int              // in the epochs' settings
	account   *usage.Account
	caps      map[string]history.ProjectCap // by project
	queue     learntQueue
	anyWaited bool           // some job was pending for longer than it takes to start
	seconds   int64          // see RealReservation
	busy      *usage.Seconds // see fullness
	peaks     fittedPeaks
	supply    []minuteSupply // nil if every job has a timeline

	slotMs, coarseSlotMs int64
}

// capOf returns the cap of a project in a place that may be nil, given the policy for projects without their own.
func (p *realPlace) capOf(project string, policy history.ProjectCap) history.ProjectCap {
	if p == nil {
		return policy
	}
	return cmp.Or(p.caps[project], policy)
}

func newRecord(ctx context.Context, in *Input) (*record, error) {
	r := &record{
		window: in.Request.Window, sampling: in.Work.Sampling, sources: in.Work.Jobs.Jobs, pools: in.Pools,
		fairness: in.ReservationFairness, places: map[string]*realPlace{}, queued: make([]float32, len(in.Work.Jobs.Jobs)),
		projects: map[string]*project{}, halves: make([]halves, len(in.Work.Jobs.Jobs)),
		onDemandSlots: capacity.OnDemandOrganizationSlots,
	}
	r.listWorkloads(in)
	durationsMs, days := r.sortJobs(in)
	r.sortRuns(in.Dependencies)
	rest, running := errgroup.WithContext(ctx)
	r.waitForRest = sync.OnceValue(rest.Wait)
	for i := range r.pools {
		goOnCore(running, rest, func() { r.fitPeaks(&r.pools[i]) })
	}
	err := r.learnService(ctx)
	goOnCore(running, rest, func() { r.rankProjects(durationsMs) })
	goOnCore(running, rest, func() { r.rankDays(durationsMs, days) })
	for _, place := range r.places {
		if place.epochs != nil {
			goOnCore(running, rest, func() { r.learnQueue(place) })
		}
	}
	return r, err
}

func (r *record) listWorkloads(in *Input) {
	streams := map[history.Stream]*stream{}
	for _, name := range in.Totals.SortedStreams() {
		if !in.Request.Wants(name) {
			continue
		}
		s := &stream{totals: in.Totals.Streams[name]}
		r.streams = append(r.streams, s)
		place := r.placeNamed(name.Reservation)
		place.coarseSlotMs += s.totals.CoarseSlotMs
		streams[name] = s
	}
	for i, w := range in.Work.Workloads {
		place, s := r.placeNamed(w.Reservation), streams[in.Request.StreamOf(w.Reservation, w.Project)]
		place.slotMs += w.SlotMs
		s.workloads, place.workloads = append(s.workloads, i), append(place.workloads, i)
		own := cmp.Or(r.projects[w.Project], &project{id: w.Project, onDemandSlots: capacity.OnDemandProjectSlots})
		r.projects[w.Project], own.workloads = own, append(own.workloads, i)
		r.observed = append(r.observed, observedWorkload{
			Workload: w, place: place, project: own, stream: s, jobs: make([]int32, 0, w.Jobs/max(1, r.sampling.OneIn)),
		})
	}
	for _, pool := range r.pools {
		for i, reservation := range pool.Reservations {
			if reservation.Name != history.OnDemand {
				place := r.placeNamed(reservation.Name)
				place.epochs, place.index, place.seconds = pool.Epochs, i, reservation.Seconds
				place.account, place.caps = cmp.Or(reservation.Account, place.account), reservation.ProjectCaps
			}
		}
	}
}

func (r *record) placeNamed(reservation string) *realPlace {
	if r.places[reservation] == nil {
		r.places[reservation] = &realPlace{number: len(r.places), account: &usage.Account{}}
	}
	return r.places[reservation]
}

const noWorkload = scenario.NoWorkload

// sortJobs hands each job to its workload. It returns their durations, or noDuration, and their days.
func (r *record) sortJobs(in *Input) (durationsMs []int64, days []uint16) {
	count := len(r.sources)
	r.workloadOf, r.firstJobs, r.weights = make([]int32, count), make([]int32, count), in.Work.Weights
	durationsMs, days = make([]int64, count), make([]uint16, count)
	for i, source := range r.sources {
		r.workloadOf[i], r.firstJobs[i], durationsMs[i] = noWorkload, noJob, noDuration
		index := in.Work.Of[i]
		if index == noWorkload {
			continue
		}
		w := &r.observed[index]
		if source.External {
			w.external = append(w.external, source)
			continue
		}
		r.workloadOf[i], w.jobs = index, append(w.jobs, int32(i))
		r.firstJobs[i], w.jobCount = int32(w.jobCount), w.jobCount+int(jobsFor(r.weights[i]))
		w.project.jobs += int64(r.weights[i])
		w.place.anyWaited = w.place.anyWaited || source.StartedMs-source.CreatedMs > StartUpMs
		if r.hasDuration(source) {
			durationsMs[i], days[i] = max(0, source.EndedMs-source.CreatedMs), r.dayOf(source.CreatedMs)
		}
	}
	for i := range r.observed {
		r.observed[i].offset, r.jobCount = r.jobCount, r.jobCount+r.observed[i].jobCount
	}
	for i, w := range r.workloadOf {
		if w != noWorkload {
			r.firstJobs[i] += int32(r.observed[w].offset)
		}
	}
	return durationsMs, days
}

// sourcesOf returns the indexes of some workloads' jobs, in the order of creation.
func (r *record) sourcesOf(workloads []int) []int32 {
	var sources bitset.BitSet // It puts them in order in linear time.
	for _, w := range workloads {
		for _, source := range r.observed[w].jobs {
			sources.Set(uint(source))
		}
	}
	indexes := make([]int32, 0, sources.Count())
	for source := range sources.EachSet() {
		indexes = append(indexes, int32(source))
	}
	return indexes
}

func (r *record) lacksRunnableUnits() bool {
	return slices.ContainsFunc(r.streams, func(s *stream) bool { return s.totals.NoRunnableSlotMs > 0 })
}

// dayOf returns the UTC day of a time, counted from the window's first. Earlier times count on that day.
func (r *record) dayOf(ms int64) uint16 {
	second := min(max(ms/1000, r.window.Start), r.window.End-1)
	return uint16(second/history.Day - r.window.Start/history.Day)
}

// days returns how many UTC days the window touches.
func (r *record) days() int { return int(r.dayOf(r.window.End*1000)) + 1 }

// sinceStart returns the seconds from the window's start to a time.
func (r *record) sinceStart(ms int64) float64 { return float64(ms-r.window.Start*1000) / 1000 }
