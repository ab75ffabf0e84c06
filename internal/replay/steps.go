package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
)

// The history shows only the last end before a step of a pipeline. If the run had as many jobs going
// as it usually allows, the step was waiting for a thread and any end would have done, so it is submitted
// once as many of the run's jobs have ended as really had. Otherwise, and in a script, it waits
// for that very job. Either way it keeps its real distance from that end. One end may then set off a step of each
// kind, so a run never has more of them going than it really had. A step that is not
// in a replay takes as long as it really did.

// fullPercentile is the percentile of a run's running jobs from which it counts as having no thread to spare.
const fullPercentile = 90

const (
	noStep = -1 // of a job that belongs to no run
	noJob  = -1 // of a step that is in no workload
)

// linkedRun is what a reading adds to a run.
type linkedRun struct {
	waiting   []follower // for a number of its steps to end, ascending
	mostAhead int32      // the most by which its followers that were submitted outnumbered its ends
	residual  float64    // see job.residual
}

// step is a job of a run.
type step struct {
	job      int32 // index into reading.jobs
	set, run int32
	follows  bool       // it waits for others, where the rest keep their times
	counts   bool       // its end is one that the run's steps wait for, unlike one inside a script
	realEnd  float64    // from the window's start
	next     []follower // the steps that wait for this very one
}

// follower is a step that waits for others to end.
type follower struct {
	step  int32
	count int32   // of its run's ends
	after float64 // when the last of those really was, from the window's start
}

// linkRuns turns the jobs of a set's runs into steps.
func (r *reading) linkRuns(set int) {
	r.linkedRuns[set] = make([]linkedRun, len(r.runSets[set].runs))
	for i, run := range r.runSets[set].runs {
		for k, s := range run.Steps {
			source, index := r.sources[s.Job], run.firstStep+int32(k)
			own := &r.steps[index]
			*own = step{
				job: r.firstJobs[s.Job], set: int32(set), run: int32(i), counts: source.EndedMs != 0,
				realEnd: r.sinceStart(cmp.Or(source.EndedMs, source.Span().End*1000)),
			}
			if own.job != noJob {
				r.jobs[own.job].step, r.jobs[own.job].day = index, r.dayOf(run.StartMs)
			}
			if before := r.stepAfter(run, s); s.InScript && before != nil && before.counts {
				before.counts, before.next = false, []follower{{step: index, after: before.realEnd}}
				own.follows = true
			}
		}
		r.linkedRuns[set][i] = r.linkThreads(run)
	}
}

// stepAfter returns the step whose end another really followed, or nil.
func (r *reading) stepAfter(run run, s pipeline.Step) *step {
	i, found := slices.BinarySearchFunc(run.Steps, s.After, func(s pipeline.Step, job int) int { return s.Job - job })
	if !found {
		return nil
	}
	return &r.steps[int(run.firstStep)+i]
}

// linkThreads links the steps outside scripts.
// Only jobs that were created before a step can count for it, so no step waits for itself.
func (r *reading) linkThreads(run run) (linked linkedRun) {
	type link struct {
		follower
		before *step // whose end it really followed
	}
	var running minHeap[*step]
	var last link
	var links []link
	var others []int64
	for k, s := range run.Steps {
		index := run.firstStep + int32(k)
		own := &r.steps[index]
		if s.After != pipeline.NoJob && !s.InScript {
			for running.hasBelow(r.sinceStart(r.sources[s.After].EndedMs) + 1e-4) {
				last.after, last.before = running.take()
				last.count++
			}
			if last.count > 0 {
				own.follows, last.step = true, index
				links, others = append(links, last), append(others, int64(len(running)))
			}
		}
		if own.counts {
			running.add(own.realEnd, own)
		}
	}
	full := percentile.Of(others, percentile.Rank(int64(len(others)), fullPercentile))[0]
	for i, l := range links {
		if ahead := int32(i+1) - l.count; i == 0 || ahead > linked.mostAhead {
			linked.mostAhead = ahead
		}
		if others[i] >= full {
			linked.waiting = append(linked.waiting, l.follower)
		} else {
			l.before.next = append(l.before.next, l.follower)
		}
	}
	return linked
}

// runProgress is how far a run has come in a replay.
type runProgress struct {
	ended     int32             // of the steps that count
	released  int32             // of the waiting ones
	end       float64           // the latest so far
	ready     minHeap[follower] // that wait only for a thread, in their real order
	submitted int32             // of the followers outside scripts
}

// startRuns prepares the runs that have a step in this replay.
func (s *simulation) startRuns() {
	s.progress = make([][]runProgress, len(s.runSets))
	isAbsent := func(w int) bool { return s.stateOf[w] == nil }
	for _, r := range s.all {
		for _, index := range r.runSets {
			if s.progress[index] != nil || s.linkedRuns[index] == nil {
				continue
			}
			set := &s.runSets[index]
			s.progress[index] = make([]runProgress, len(set.runs))
			if !set.partial && !slices.ContainsFunc(set.workloads, isAbsent) {
				continue
			}
			for _, run := range set.runs {
				for i := run.firstStep; i < run.firstStep+int32(len(run.Steps)); i++ {
					if step := &s.steps[i]; !step.follows && s.placeOf(step) == nil {
						s.absentRoots = append(s.absentRoots, keyed[int32]{step.realEnd, i})
					}
				}
			}
		}
	}
	slices.SortStableFunc(s.absentRoots, func(a, b keyed[int32]) int { return cmp.Compare(a.key, b.key) })
}

// expectAbsent takes in the ends of the absent roots that are released before a minute is over.
func (s *simulation) expectAbsent(start int) {
	until := float64(start) + history.Minute + 1
	for ; s.nextAbsent < len(s.absentRoots) && s.absentRoots[s.nextAbsent].key < until; s.nextAbsent++ {
		s.stepEnds.add(s.absentRoots[s.nextAbsent].key, s.absentRoots[s.nextAbsent].value)
	}
	if start == 0 {
		s.release(-1)
	}
}

// placeOf returns where a step runs, or nil if it is not in this replay.
func (s *simulation) placeOf(step *step) *reservationState {
	if step.job == noJob {
		return nil
	}
	return s.stateOf[s.jobs[step.job].workload]
}

// release ends the steps that end before the next second is over, since
// those that they set off start in that second. It reports whether there were any.
func (s *simulation) release(now int) (ended bool) {
	for ; s.stepEnds.hasBelow(float64(now) + 2); ended = true {
		s.endStep(s.stepEnds.take())
	}
	return ended
}

func (s *simulation) endStep(at float64, index int32) {
	step := &s.steps[index]
	p, run := &s.progress[step.set][step.run], &s.linkedRuns[step.set][step.run]
	p.end = max(p.end, at)
	if !step.counts { // Its script goes on, in the same thread.
		for _, f := range step.next {
			s.makeDue(f, at)
		}
		return
	}
	p.ended++
	for _, f := range step.next {
		p.ready.add(float64(f.step-math.MaxInt32), f) // It may be on the critical path, so it goes first.
	}
	for ; int(p.released) < len(run.waiting) && run.waiting[p.released].count <= p.ended; p.released++ {
		p.ready.add(float64(run.waiting[p.released].step), run.waiting[p.released])
	}
	for ; len(p.ready) > 0 && p.submitted-p.ended < run.mostAhead; p.submitted++ {
		_, f := p.ready.take()
		s.makeDue(f, at)
	}
}

// makeDue takes the time of the end that a step was waiting for.
func (s *simulation) makeDue(f follower, at float64) {
	step, moved := &s.steps[f.step], at-f.after
	r := s.placeOf(step)
	if r == nil {
		s.stepEnds.add(step.realEnd+moved, f.step)
		return
	}
	s.effects[step.job].moved = float32(moved)
	r.due.add(s.jobs[step.job].movedFirst(float32(moved)), step.job)
}
