package history

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
)

// Totals is everything that a window's jobs add up to.
type Totals struct {
	Streams map[Stream]*StreamTotals  // only those that a job touches
	Billed  map[string][]BilledMinute // by reservation: the window's minutes with a known bill, ascending
}

// BilledMinute is the autoscale capacity that BigQuery reports having charged.
type BilledMinute struct {
	Start       int64
	SlotSeconds int64
}

// StreamTotals sums one stream. Slot time counts by the second in which it was
// used; everything else, by the job's creation.
type StreamTotals struct {
	Load           *Series         // over the window's period; excluded seconds are idle
	Durations      map[int64]int64 // finished jobs, by RoundDuration of their milliseconds
	Projects       map[string]*ProjectTotals
	ExternalSlotMs int64
	CoarseSlotMs   int64
	Classes        WorkClasses // of every job that touches the window
}

// ProjectTotals sums one project's part of a stream.
type ProjectTotals struct {
	Jobs           int64
	SlotMs         int64
	OnDemandBytes  int64
	ModelBytes     int64 // the part of OnDemandBytes that trained models
	UnpricedSlotMs int64 // the part of SlotMs whose bytes are Unknown
}

// Plus returns the sum of two.
func (p ProjectTotals) Plus(other ProjectTotals) ProjectTotals {
	return ProjectTotals{
		p.Jobs + other.Jobs, p.SlotMs + other.SlotMs, p.OnDemandBytes + other.OnDemandBytes,
		p.ModelBytes + other.ModelBytes, p.UnpricedSlotMs + other.UnpricedSlotMs,
	}
}

// WorkClasses counts jobs by WorkClass.
type WorkClasses [64]struct{ Jobs, Seconds int64 }

// WorkClass returns the number of binary digits in a job's whole work.
func WorkClass(slotMs int64) int { return bits.Len64(uint64(slotMs)) }

// RoundDuration rounds half up to four significant digits, which bounds the
// size of a histogram and moves no value by more than 0.05%.
func RoundDuration(ms int64) int64 {
	unit := int64(1)
	for ms >= 10_000*unit {
		unit *= 10
	}
	return (ms + unit/2) / unit * unit
}

// NewTotals returns the totals of no jobs.
func NewTotals() *Totals {
	return &Totals{Streams: map[Stream]*StreamTotals{}, Billed: map[string][]BilledMinute{}}
}

// Stream returns a stream's totals, adding it if it is new.
func (t *Totals) Stream(stream Stream, w Window) *StreamTotals {
	if t.Streams[stream] == nil {
		t.Streams[stream] = &StreamTotals{
			Load: NewSeries(w.Period), Durations: map[int64]int64{}, Projects: map[string]*ProjectTotals{},
		}
	}
	return t.Streams[stream]
}

// SortedStreams returns the streams in a fixed order.
func (t *Totals) SortedStreams() []Stream {
	return slices.SortedFunc(maps.Keys(t.Streams), func(a, b Stream) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

// Project returns a project's totals, adding it if it is new.
func (s *StreamTotals) Project(id string) *ProjectTotals {
	if s.Projects[id] == nil {
		s.Projects[id] = &ProjectTotals{}
	}
	return s.Projects[id]
}

// AddJobs adds the jobs that the request selects.
func (t *Totals) AddJobs(set *JobSet, request Request) {
	// A million jobs would spend most of their time looking up the same few names.
	type sums struct {
		reservation uint32
		stream      *StreamTotals
		project     *ProjectTotals
	}
	last := make([]sums, len(set.Projects))
	ahead := 0
	for stream, job := range set.Selected(request) {
		if ahead%warmedJobs == 0 {
			warm(set.Jobs[ahead:min(ahead+warmedJobs, len(set.Jobs))])
		}
		ahead++
		to := &last[job.Project]
		if to.stream == nil || to.reservation != job.Reservation {
			to.reservation, to.stream = job.Reservation, t.Stream(stream, request.Window)
			to.project = to.stream.Project(set.Projects[job.Project])
		}
		to.stream.add(job, to.project, request.Window)
	}
}

const warmedJobs = 64

// warm reads some timelines side by side, so that the waits for memory overlap.
//
//go:noinline
func warm(jobs []Job) (sum uint32) {
	const secondsPerLine = 8
	for i := range jobs {
		timeline := jobs[i].Timeline
		for k := 0; k < min(len(timeline), 4*secondsPerLine); k += secondsPerLine {
			sum += timeline[k].SlotMs
		}
	}
	return sum
}

func (s *StreamTotals) add(job *Job, project *ProjectTotals, w Window) {
	slotMs := job.AddTo(s.Load, w)
	whole := slotMs
	if w.SecondsOf(job.Span()) < int64(len(job.Timeline)) {
		whole = job.SlotMs()
	}
	class := &s.Classes[WorkClass(whole)]
	class.Jobs++
	class.Seconds += int64(len(job.Timeline))

	project.SlotMs += slotMs
	if job.External {
		s.ExternalSlotMs += slotMs
	}
	if job.Coarse {
		s.CoarseSlotMs += slotMs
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
		s.Durations[RoundDuration(job.EndedMs-job.CreatedMs)]++
	}
}
