package replay

// worker is a job at work.
type worker struct {
	profile       []uint32
	current, next float64 // the work of the second of its profile that it is in, and of the one after
	done          float64 // the part of the current second that is behind it
	got           float64 // last second
	exposure      float64
	at            int // the current second
	job           int32
	onTime        int32 // the second by which its work is done if it is never short
	queued        float32
	copies        uint16
	isStep        bool
	late          bool // it is not where the grouping's demand has it
}

// workAt returns the work of a second of its profile, which is none past the end.
func (w *worker) workAt(at int) float64 {
	if uint(at) < uint(len(w.profile)) {
		return float64(w.profile[at])
	}
	return 0
}

// seek puts it at the start of a second of its profile.
func (w *worker) seek(at int) { w.at, w.current, w.next = at, w.workAt(at), w.workAt(at+1) }

// step moves it on by a second of its profile.
func (w *worker) step() {
	w.at++
	w.current, w.next = w.next, w.workAt(w.at+1)
}

func (w *worker) isDone() bool { return w.at >= len(w.profile) }

// want returns the work that it could do in a second.
// If it is part of the way through one of its profile, it reaches as far into the next.
func (w *worker) want() float64 { return w.current + w.done*(w.next-w.current) }

// do moves it on by less work than it wanted.
func (w *worker) do(amount float64) {
	for {
		rest := w.current - w.done*w.current
		if amount < rest {
			w.done += amount / w.current
			return
		}
		amount, w.done = amount-rest, 0
		if w.step(); amount <= 0 || w.isDone() {
			return
		}
	}
}

// secondsLeft returns how long it would take from here if it were never short.
func (w *worker) secondsLeft() float64 { return float64(len(w.profile)-w.at) - w.done }

// delay returns how far behind it is at some time.
func (w *worker) delay(now int) float64 { return float64(now-int(w.onTime)) + w.secondsLeft() }

// add puts a job among those at work.
func (r *reservationState) add(p *projectState, w *worker) {
	if p.atWork == 0 {
		r.working = append(r.working, p)
	}
	p.list(w)
	p.atWork, r.workers = p.atWork+1, r.workers+int64(w.copies)
	if w.late {
		r.lateWorkers++
	}
}

// remove takes a job whose work is done out of the counts.
func (r *reservationState) remove(p *projectState, w *worker) {
	p.atWork--
	r.workers -= int64(w.copies)
	if w.late {
		r.lateWorkers--
	}
}

// list adds a job to those that are visited, with what it wants.
func (p *projectState) list(w *worker) {
	want, copies := w.want(), float64(w.copies)
	p.workers, p.wants.Wants, p.want = append(p.workers, *w), append(p.wants.Wants, want), p.want+want*copies
	if p.wants.Counts != nil {
		p.wants.Counts = append(p.wants.Counts, copies)
	}
}

// drop takes a job out of the list, and moves the last to where it was. It leaves their sum alone.
func (p *projectState) drop(i int) {
	p.workers, p.wants.Wants = withoutElement(p.workers, i), withoutElement(p.wants.Wants, i)
	if p.wants.Counts != nil {
		p.wants.Counts = withoutElement(p.wants.Counts, i)
	}
}

func withoutElement[T any](values []T, i int) []T {
	values[i] = values[len(values)-1]
	return values[:len(values)-1]
}

// dropAll forgets every job at work.
func (p *projectState) dropAll() {
	p.workers, p.wants.Wants, p.wants.Counts = p.workers[:0], p.wants.Wants[:0], p.wants.Counts[:0]
	p.atWork, p.want = 0, 0
}
