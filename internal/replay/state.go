package replay

import "github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"

// simulation is one replay of reservations that share idle slots.
type simulation struct {
	*reading
	shortcuts
	lending
	schedule capacity.Schedule
	all      []*reservationState // by index in the pool; nil for those without jobs
	stepped  []*reservationState // those that are stepped through, which without shortcuts is all
	claims   capacity.Claims     // of this second, in the order of stepped
	effects  []effect            // by job
	progress [][]runProgress     // by workload and run
}

// reservationState is one reservation during a replay.
type reservationState struct {
	reservationSpec
	skipState
	meters
	perSlot  float64 // the recorded work that one slot does in a second
	projects []projectState

	nextArrival, nextRoot int
	due                   minHeap[int32] // steps of pipelines, by the second of their first work
	ends                  minHeap[int32] // jobs whose work is done, by the time at which they end

	hasQueue  bool
	limit     int64           // on running jobs, where there is a queue
	running   int64           // likewise
	queueing  []*projectState // with jobs in the queue
	ended     []keyed[int32]  // jobs that give up their places in this second, by time
	freeSince float64         // when a place last came free after all were taken

	working        []*projectState    // with jobs at work
	wants          capacity.Claimants // by working project
	workers        int64              // jobs at work
	fixed          float64            // work that is served before any job's, and is due
	wanted, supply float64            // by the jobs in this second, and for the jobs and the fixed work
	level          float64            // the most that one project gets
	open           float64            // slots
	short          bool
	crowdedSeconds float64 // job time with too few open slots for each job
}

// projectState is one project's jobs in a reservation.
type projectState struct {
	queue        []arrival
	waitingSince float64 // of the first in the queue
	running      int64

	workers []worker
	wants   capacity.Claimants // by worker
	want    float64
	limit   float64 // the most that it may have
	level   float64 // the most that one job gets in this second
	batch
}

// worker is a job at work.
type worker struct {
	done     float64 // the part of the current second of its profile that is behind it
	at, to   uint32  // that second in reading.work, and the one past its last
	job      int32
	onTime   int32   // the second by which its work is done if it is never short
	got      float64 // last second
	exposure float64
	copies   uint16
	late     bool // it is not where the grouping's demand has it
}

// count adds a job to the running ones, or with a sign of -1 takes it off.
func (r *reservationState) count(a arrival, sign int64) {
	r.running += sign * int64(a.copies)
	r.projects[a.project].running += sign * int64(a.copies)
}

// add puts a job among those at work.
func (r *reservationState) add(p *projectState, w *worker) {
	if len(p.workers)+len(p.batched) == 0 {
		r.working = append(r.working, p)
	}
	p.workers = append(p.workers, *w)
	r.workers += int64(w.copies)
	if w.late {
		r.lateWorkers++
	}
}

// remove takes a job whose work is done out of the counts.
func (r *reservationState) remove(w *worker) {
	r.workers -= int64(w.copies)
	if w.late {
		r.lateWorkers--
	}
}

// drop takes a job out of the list, and moves the last into its place.
func (p *projectState) drop(i int) {
	last := len(p.workers) - 1
	p.workers[i], p.workers = p.workers[last], p.workers[:last]
}

// do moves a job on by less work than it wanted.
func (w *worker) do(work []uint32, amount float64) {
	for {
		current := float64(work[w.at])
		rest := current - w.done*current
		if amount < rest {
			w.done += amount / current
			return
		}
		amount, w.done = amount-rest, 0
		w.at++
		if amount <= 0 || w.at >= w.to {
			return
		}
	}
}

// delay returns how far behind a job is at some time.
func (w *worker) delay(now int) float64 {
	return float64(now-int(w.onTime)) + float64(w.to) - float64(w.at) - w.done
}
