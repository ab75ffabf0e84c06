package history

// Adder adds the jobs of a selection to totals. It is not safe for concurrent use.
type Adder struct {
	totals    *Totals
	selection *Selection
	last      []sums // by project: a million jobs would spend most of their time looking up the same few names
}

type sums struct {
	reservation uint32
	stream      *StreamTotals
	project     *ProjectTotals
}

// Adder returns one that adds to these totals.
func (t *Totals) Adder(selection *Selection) *Adder {
	return &Adder{t, selection, make([]sums, len(selection.chosen))}
}

// Add adds a job, if it is selected.
func (a *Adder) Add(job *Job) {
	s := a.selection
	if !s.Has(job) {
		return
	}
	to := &a.last[job.Project]
	if to.stream == nil || to.reservation != job.Reservation {
		to.reservation, to.stream = job.Reservation, a.totals.Stream(s.StreamOf(job), s.window)
		to.project = to.stream.Project(s.names.Projects[job.Project])
	}
	to.stream.add(job, to.project, &s.window)
}

func (s *StreamTotals) add(job *Job, project *ProjectTotals, w *Window) {
	slotMs := job.AddTo(s.Load, w)
	whole := slotMs
	if w.SecondsOf(job.Span()) < int64(job.Timeline.Len()) {
		whole = job.SlotMs()
	}
	class := &s.Classes[WorkClass(whole)]
	class.Jobs++
	if !job.Continuous { // It is never dropped, and its months must not crowd other jobs out of a sample.
		class.Seconds += int64(job.Timeline.Len())
	}

	project.SlotMs += slotMs
	if job.External {
		s.ExternalSlotMs += slotMs
	}
	if job.Coarse {
		s.CoarseSlotMs += slotMs
	}
	if job.NoRunnable {
		s.NoRunnableSlotMs += slotMs
	}
	if job.OnDemandBytes == Unknown {
		project.UnpricedSlotMs += slotMs
	}
	if !w.Contains(job.CreatedMs / 1000) {
		return
	}
	project.Jobs++
	project.OnDemandBytes += max(0, job.OnDemandBytes)
	if job.TrainsModel {
		project.ModelBytes += max(0, job.OnDemandBytes)
	}
	if job.EndedMs != 0 {
		s.Durations.Add(job.EndedMs-job.CreatedMs, 1)
	}
}
