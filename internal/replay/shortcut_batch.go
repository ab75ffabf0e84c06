package replay

import "math"

// A reservation that is far too small piles up jobs, and visiting each of them every second would take
// quadratic time. But all jobs of a project that want more than its level get the same. So they are set
// aside in a batch, until the running sum of that level has covered the work for which that is sure to hold.
const (
	batchFrom    = 48  // the jobs of one project from which a batch pays
	longShortage = 600 // seconds, after which a batch pays from an eighth as many jobs
	batchMargin  = 1.5 // a job in the batch wants this many times the recent level
	levelMemory  = 0.9 // how much of the recent level remains after a second
	batchSeconds = 64  // bounds how far ahead a job's profile is searched
)

type batch struct {
	batched     minHeap[batchedWorker] // by the sum of the level at which each may want less than floor
	floor       float64                // no job in the batch wants less
	given       float64                // the running sum of the level
	exposed     float64                // the running sum of the exposure of a job in the batch
	lastLevel   float64
	recentLevel float64
}

type batchedWorker struct {
	worker
	given, exposed float64 // the batch's, when it joined
}

// wantWithBatch understates what a project wants, since it takes each job in the batch at the floor.
func (p *projectState) wantWithBatch() float64 { return p.want + p.wants.Greedy*p.floor }

// unbatchIfServed empties each batch whose level has risen to what one of its jobs may want.
// It reports whether there was any, since the reservation's demand is then understated.
func (r *reservationState) unbatchIfServed() (emptied bool) {
	for _, p := range r.working {
		if len(p.batched) > 0 && p.level >= p.floor {
			p.unbatchAll()
			emptied = true
		}
	}
	return emptied
}

// advanceBatches gives the jobs in each batch their second, adds more, and takes out those that are due.
func (s *simulation) advanceBatches(r *reservationState) {
	from := s.batchFrom
	if r.shortFor > longShortage {
		from /= 8
	}
	if !r.hasBatches && r.workers < int64(from) {
		return
	}
	r.hasBatches = false
	for _, p := range r.working {
		if len(p.batched) > 0 || len(p.workers) >= from {
			p.advanceBatch(r.scarcity)
			r.hasBatches = r.hasBatches || len(p.batched) > 0
		}
	}
}

func (p *projectState) advanceBatch(scarcity float64) {
	if math.IsInf(p.level, 1) {
		return
	}
	p.given += p.level
	p.exposed += exposure(p.level-p.lastLevel, scarcity)
	p.lastLevel, p.recentLevel = p.level, max(p.level, p.recentLevel*levelMemory)
	floor := max(1, batchMargin*p.recentLevel)
	p.want = 0
	for i := len(p.workers) - 1; i >= 0; i-- {
		if w := &p.workers[i]; w.late && w.got == p.level && p.addToBatch(w, floor) {
			p.drop(i)
		} else {
			p.want += p.wants.Wants[i] * float64(w.copies)
		}
	}
	for p.batched.hasBelow(p.given) {
		_, w := p.batched.take()
		p.unbatch(&w)
	}
}

// addToBatch sets a job aside if it will want at least floor for a good while.
func (p *projectState) addToBatch(w *worker, floor float64) bool {
	ahead := -w.done * w.current
	for at := w.at; at < w.at+batchSeconds && w.workAt(at) >= floor; at++ {
		ahead += w.workAt(at)
	}
	if ahead < 2*floor {
		return false
	}
	if len(p.batched) == 0 || floor < p.floor {
		p.floor = floor
	}
	p.batched.add(p.given+ahead-floor, batchedWorker{*w, p.given, p.exposed})
	p.wants.Greedy += float64(w.copies)
	return true
}

func (p *projectState) unbatch(batched *batchedWorker) {
	w := batched.worker
	w.do(p.given - batched.given)
	w.exposure += p.exposed - batched.exposed
	w.got = p.lastLevel
	p.list(&w)
	p.wants.Greedy -= float64(w.copies)
}

func (p *projectState) unbatchAll() {
	for i := range p.batched {
		p.unbatch(&p.batched[i].value)
	}
	p.batched = p.batched[:0]
}
