package replay

import (
	"cmp"
	"context"
	"slices"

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
	place    *realPlace
	project  *project
	stream   *stream
	jobs     []int32 // indexes into the sources
	external []*history.Job
	runSets  []int
	capped   *usage.Seconds // in which its project reached its cap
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
	r.sortJobs(in)
	r.sortRuns(in.Dependencies)
	if err := r.learnService(ctx); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	goOnCore(ctx, group, r.rankProjects)
	goOnCore(ctx, group, r.rankDays)
	for _, place := range r.places {
		if place.epochs != nil {
			goOnCore(ctx, group, func() { r.learnQueue(place) })
		}
		if place.epochs != nil && place.coarseSlotMs > 0 {
			goOnCore(ctx, group, func() { r.listSupply(place) })
		}
	}
	return r, group.Wait()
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

// sortJobs hands each job to its workload.
func (r *record) sortJobs(in *Input) {
	r.workloadOf, r.weights = slices.Repeat([]int32{noWorkload}, len(r.sources)), make([]uint32, len(r.sources))
	for i := range r.sources {
		source, index := r.sources[i], in.Work.Of[i]
		if index == noWorkload {
			continue
		}
		w := &r.observed[index]
		if source.External {
			w.external = append(w.external, source)
			continue
		}
		r.workloadOf[i], w.jobs = index, append(w.jobs, int32(i))
		r.weights[i] = uint32(r.sampling.Weight(source))
		w.project.jobs += int64(r.weights[i])
		w.place.anyWaited = w.place.anyWaited || source.StartedMs-source.CreatedMs > StartUpMs
	}
}

// sourcesOf returns the indexes of some workloads' jobs, in the order of creation.
func (r *record) sourcesOf(workloads []int) []int32 {
	var indexes []int32
	for _, w := range workloads {
		indexes = append(indexes, r.observed[w].jobs...)
	}
	slices.Sort(indexes)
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
