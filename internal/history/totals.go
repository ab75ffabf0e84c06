package history

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"sort"
)

// Totals is everything that a window's jobs add up to.
type Totals struct {
	Streams map[Stream]*StreamTotals  // only those that a job touches
	Billed  map[string][]BilledMinute // by reservation: the window's minutes with a known bill, ascending

	// Folders are by project: the numbers of its folders, nearest first, as its latest job has them.
	// A project that is in no folder has an empty list, and one whose folders are unknown is absent.
	Folders map[string][]string
}

// BilledMinute is what BigQuery reports of one minute of a reservation. Amounts are slot-seconds.
type BilledMinute struct {
	Start       int64
	SlotSeconds int64 // autoscaled
	// Exact is true where SlotSeconds sums the autoscaler's own levels. Otherwise it is
	// period_autoscale_slot_seconds, which is known to undercount and so is only a lower bound.
	Exact          bool
	Borrowed, Lent int64 // idle slots; zero where the history does not say
}

// MinutesIn returns those of some ascending minutes that lie wholly in a window. It may share them.
func MinutesIn(w Window, minutes []BilledMinute) (within []BilledMinute) {
	from := func(second int64) int {
		return sort.Search(len(minutes), func(i int) bool { return minutes[i].Start >= second })
	}
	for _, piece := range w.Pieces {
		switch first, end := from(piece.Start), from(piece.End-Minute+1); {
		case first >= end:
		case within == nil:
			within = minutes[first:end:end]
		default:
			within = append(within, minutes[first:end]...)
		}
	}
	return within
}

// StreamTotals sums one stream. Slot time counts by the second in which it was
// used; everything else, by the job's creation.
type StreamTotals struct {
	Load           *Series // over the window's period; excluded seconds are idle
	Durations      Durations
	Projects       map[string]*ProjectTotals
	ExternalSlotMs int64
	CoarseSlotMs   int64

	NoRunnableSlotMs int64       // of jobs that have a timeline, but no runnable units in it
	Classes          WorkClasses // of every job that touches the window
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

// Add adds other jobs.
func (c *WorkClasses) Add(other *WorkClasses) {
	for i, class := range other {
		c[i].Jobs += class.Jobs
		c[i].Seconds += class.Seconds
	}
}

// WorkClass returns the number of binary digits in a job's whole work.
func WorkClass(slotMs int64) int { return bits.Len64(uint64(slotMs)) }

// NewTotals returns the totals of no jobs.
func NewTotals() *Totals {
	return &Totals{Streams: map[Stream]*StreamTotals{}, Billed: map[string][]BilledMinute{}}
}

// Stream returns a stream's totals, adding it if it is new.
func (t *Totals) Stream(stream Stream, w Window) *StreamTotals {
	if t.Streams[stream] == nil {
		t.Streams[stream] = &StreamTotals{Load: NewSeries(w.Period), Projects: map[string]*ProjectTotals{}}
	}
	return t.Streams[stream]
}

// SortedStreams returns the streams in a fixed order.
func (t *Totals) SortedStreams() []Stream {
	return slices.SortedFunc(maps.Keys(t.Streams), func(a, b Stream) int {
		return cmp.Or(cmp.Compare(a.Reservation, b.Reservation), compareFlags(a.Chosen, b.Chosen))
	})
}

// Project returns a project's totals, adding it if it is new.
func (s *StreamTotals) Project(id string) *ProjectTotals {
	if s.Projects[id] == nil {
		s.Projects[id] = &ProjectTotals{}
	}
	return s.Projects[id]
}

// Absorb adds the streams of other totals of the same window, and uses those up.
func (t *Totals) Absorb(other *Totals) {
	for stream, more := range other.Streams {
		whole := t.Streams[stream]
		if whole == nil {
			t.Streams[stream] = more
			continue
		}
		whole.Load.absorb(more.Load)
		whole.Durations.AddAll(more.Durations)
		for id, project := range more.Projects {
			*whole.Project(id) = whole.Project(id).Plus(*project)
		}
		whole.Classes.Add(&more.Classes)
		whole.ExternalSlotMs += more.ExternalSlotMs
		whole.CoarseSlotMs += more.CoarseSlotMs
		whole.NoRunnableSlotMs += more.NoRunnableSlotMs
	}
}
