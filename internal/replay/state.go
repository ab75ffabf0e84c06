package replay

import (
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// sharedState is what the simulations of one replay have in common. Each writes only to its own jobs and runs.
type sharedState struct {
	*reading
	specs       []spec
	effects     []effect        // by job
	progress    [][]runProgress // by run set and run; nil for the sets that have no step here
	lenderUse   lenderUse       // nil unless it is of one reservation that may lend
	absentRoots []keyed[int32]  // the steps that are not in this replay and wait for no other, by their ends
}

// simulation is one replay of places that affect each other, through idle slots or through pipelines.
type simulation struct {
	*sharedState
	pools   []*poolState
	all     []*reservationState // those with jobs, of every pool
	stateOf []*reservationState // by workload; nil for those that are not in this replay

	stepEnds   minHeap[int32] // steps whose work is done, by the time at which they end
	nextAbsent int

	residualShares []float64 // by workload, once it has finished
	batchFrom      int       // see shortcut_batch.go
}

// poolState is a spec during a replay.
type poolState struct {
	*spec
	reservations []*reservationState // as in the spec; nil for those without jobs
	working      []*reservationState // the others
	active       []*reservationState // those whose jobs are visited, which without shortcuts is all of them
	skipped      []*reservationState // those of the rest that have any demand in this minute
	claims       capacity.Claims     // of this second, starting with those of the active ones

	minuteEnd          int
	contested          secondSet // in which the skipped reservations must share or may be short, and so are visited
	epoch, nextEpochAt int
	sharer             *capacity.Sharer
	lending
}

// reservationState is one reservation during a replay.
type reservationState struct {
	reservationSpec
	skipState
	meters
	pool     *poolState
	perSlot  float64 // the recorded work that one slot does in a second
	projects []projectState

	// Of this epoch.
	reach, standing float64 // see capacity.Pool.Alone
	leastSlotCap    float64 // of any of its projects
	leastJobCap     int64
	crowdedAbove    int64   // jobs at work
	formerSlots     float64 // while it has no slots, those that it last had; otherwise zero

	prefetcher
	nextArrival, nextRoot int
	due                   minHeap[int32] // steps of pipelines, by the second of their first work

	hasQueue bool
	concurrency
	lastFreed float64         // the latest freeSince of its own or of a project's
	queueing  []*projectState // with jobs in the queue
	ends      minHeap[int32]  // running jobs whose work is done, by the time at which they end
	ended     []keyed[int32]  // those that end in this second, by time

	working        []*projectState    // with jobs at work
	wants          capacity.Claimants // by working project
	workers        int64              // jobs at work
	fixed          float64            // work that is served before any job's, and is due
	wanted, supply float64            // by the jobs in this second, and for the jobs and the fixed work
	level          float64            // the most that one project gets
	open           float64            // slots
	short          bool
	scarcity       float64 // see exposure

	crowdedSeconds float64         // job time with too few slots for each job
	overtime       capacity.Levels // the slots that it used after the window's end, but for those that its meters bill
	overrun        float64         // slot-seconds that it kept after it was to have none
	peakDemand     float64         // only if it is never short
}

// projectState is one project's jobs in a reservation.
type projectState struct {
	queue        []arrival
	waitingSince float64 // of the first in the queue
	concurrency

	workers []worker
	atWork  int                // those and its batch
	wants   capacity.Claimants // by worker
	want    float64            // their sum
	slotCap float64            // the most work that it may do in a second
	level   float64            // the most that one job gets in this second
	batch
}

// startReplay returns the simulation of some prepared specs.
func (r *reading) startReplay(specs []spec) *simulation {
	s := (&sharedState{reading: r, specs: specs}).newSimulation()
	s.effects = r.spareEffects.take(len(r.jobs))
	if specs[0].mayLend {
		s.lenderUse = make(lenderUse, s.end()/history.Minute)
	}
	s.clearEffects()
	s.startRuns()
	return s
}

func (shared *sharedState) newSimulation() *simulation {
	s := &simulation{sharedState: shared, stateOf: make([]*reservationState, len(shared.workloads)), batchFrom: batchFrom}
	specs := shared.specs
	for i := range specs {
		count := len(specs[i].reservations)
		p := &poolState{
			spec: &specs[i], reservations: make([]*reservationState, count), claims: make(capacity.Claims, 0, count),
		}
		for k, one := range specs[i].reservations {
			if one.grouping != nil {
				p.reservations[k] = s.newReservationState(p, one)
				p.working = append(p.working, p.reservations[k])
			}
		}
		p.active = slices.Clone(p.working)
		s.pools, s.all = append(s.pools, p), append(s.all, p.working...)
	}
	return s
}

func (s *simulation) newReservationState(p *poolState, one reservationSpec) *reservationState {
	r := &reservationState{
		reservationSpec: one, meters: newMeters(p.spec, one.index), pool: p, perSlot: 1000 / one.growth,
		projects: slices.Repeat([]projectState{{concurrency: unlimited}}, len(one.members)),
		hasQueue: p.hasQueue(one.index), concurrency: unlimited, lastFreed: math.Inf(-1),
	}
	for i := 0; r.sampled && i < len(r.projects); i++ {
		r.projects[i].wants.Counts = []float64{}
	}
	for _, w := range one.workloads {
		s.stateOf[w] = r
	}
	return r
}

// clearEffects leaves those on the jobs of other places stale.
func (s *simulation) clearEffects() {
	for _, r := range s.all {
		for _, w := range r.workloads {
			clear(s.workloads[w].own(s.effects))
		}
	}
}
