package files

import (
	"reflect"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// jobFacts is what a row of either view says of its job, apart from its seconds. Times and amounts may be null.
type jobFacts struct {
	CreatedMs, StartedMs, EndedMs       int64
	SlotMs, BytesBilled, BytesProcessed int64
	ID, Parent                          uint64 // hashes of its id, and of its project and its parent's id
	Kind, Query, Labels, File           uint32
}

func (f *jobFacts) startMs() int64 { return max(f.CreatedMs, f.StartedMs) }

// partSeconds is consecutive seconds of a job.
type partSeconds struct {
	history.Timeline
	from  int64
	flags partFlags
}

type partFlags struct {
	Sampled    bool // The seconds are from the timeline array of JOBS.
	Lacks      samplesLack
	HasBlanks  bool // Some second may have no slot time.
	HasIdleEnd bool // The first or the last may have zero.
}

// jobPart is one or more rows of a job in one file.
//
// Most jobs have one part, so it is kept as a draft of the history.Job, which is completed where it lies.
// Until then its times may be null, and its OnDemandBytes are those that were billed.
type jobPart struct {
	draft *history.Job
	*partNotes
}

// partNotes is what a draft has no field for. They go once the jobs are complete.
type partNotes struct {
	SlotMs, BytesProcessed int64
	ID, Parent             uint64
	Kind, File             uint32
	Flags                  partFlags
}

// partBytes is what a draft and its notes take, beside their seconds.
var partBytes = int64(reflect.TypeFor[history.Job]().Size() + reflect.TypeFor[partNotes]().Size())

// block holds some parts. Its fields, and theirs, are exported for gob.
type block struct {
	Jobs  []history.Job
	Notes []partNotes
}

func (b *block) part(i int) jobPart { return jobPart{&b.Jobs[i], &b.Notes[i]} }

func (p jobPart) set(f *jobFacts, seconds *partSeconds) {
	d := p.draft
	d.CreatedMs, d.StartedMs, d.EndedMs, d.OnDemandBytes = f.CreatedMs, f.StartedMs, f.EndedMs, f.BytesBilled
	d.Query, d.Labels, d.FirstSecond, d.Timeline = f.Query, f.Labels, seconds.from, seconds.Timeline
	*p.partNotes = partNotes{f.SlotMs, f.BytesProcessed, f.ID, f.Parent, f.Kind, f.File, seconds.flags}
}

func (p jobPart) facts() jobFacts {
	d := p.draft
	return jobFacts{
		d.CreatedMs, d.StartedMs, d.EndedMs, p.SlotMs, d.OnDemandBytes, p.BytesProcessed,
		p.ID, p.Parent, p.Kind, d.Query, d.Labels, p.File,
	}
}

// hasRows reports whether the part has seconds from rows of a timeline.
func (p jobPart) hasRows() bool { return p.draft.Timeline.Len() > 0 && !p.Flags.Sampled }

// span returns the seconds from the part's first row to its last.
func (p jobPart) span() history.Period {
	span, slotMs := p.draft.Span(), p.draft.Timeline.SlotMs
	for p.Flags.HasBlanks && len(slotMs) > 0 && slotMs[0] == noRow {
		span.Start, slotMs = span.Start+1, slotMs[1:]
	}
	for p.Flags.HasBlanks && len(slotMs) > 0 && slotMs[len(slotMs)-1] == noRow {
		span.End, slotMs = span.End-1, slotMs[:len(slotMs)-1]
	}
	return span
}
