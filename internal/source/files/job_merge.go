package files

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// wholeJob is what all the parts of a job say together.
type wholeJob struct {
	jobFacts
	parts []jobPart
	kind  *resolvedKind
	known history.Details // Some file that has the job has these columns.

	rows       history.Period // that its seconds span; empty without any
	samples    *jobPart       // where no rows of a timeline give them
	rowsFile   uint32         // the last with such rows
	unfinished bool           // in some download, whose amounts may have grown since
	hasBlanks  bool
	hasIdleEnd bool
}

// eachJob passes on the jobs of some parts. Each lasts until the next call.
func (b *jobBuilder) eachJob(sorted sortedParts, use func(*wholeJob) error) error {
	var first int32
	j := new(wholeJob)
	for _, end := range sorted.ends {
		if err := b.merge(j, sorted.parts[first:end]); err != nil {
			return err
		}
		if err := use(j); err != nil {
			return err
		}
		first = end
	}
	return nil
}

func (b *jobBuilder) merge(j *wholeJob, parts []jobPart) error {
	*j = wholeJob{jobFacts: parts[0].facts(), parts: parts, kind: b.resolved[parts[0].Kind], rows: noSeconds}
	j.unfinished = slices.ContainsFunc(parts, func(p jobPart) bool { return p.draft.EndedMs == null })
	for i, part := range parts {
		if i > 0 {
			if c := b.mergeFacts(j, part.facts()); c != 0 {
				return &jobConflict{j.ID, b.files[part.File], b.files[j.File], c, 0}
			}
		}
		j.known = either(j.known, b.details[part.File])
		j.hasBlanks, j.hasIdleEnd = part.Flags.HasBlanks || i > 0, part.Flags.HasIdleEnd
		switch {
		case part.hasRows():
			j.rows, j.rowsFile = cover(j.rows, part.span()), part.File
		case part.Flags.Sampled && (j.samples == nil || compareSamples(part, *j.samples) > 0):
			j.samples = &parts[i]
		}
	}
	if j.rows != noSeconds {
		j.samples = nil
	} else if j.samples != nil {
		j.rows = j.samples.span()
	}
	return nil
}

// mergeFacts adds what another row says of a job. It returns the column in which they contradict each other, if any.
func (b *jobBuilder) mergeFacts(j *wholeJob, other jobFacts) (conflict table.Column) {
	mergeFact := func(c table.Column, mine *int64, theirs int64) {
		isTime := c <= endedAt
		switch {
		case *mine == theirs || theirs == null:
		case *mine == null, !isTime && j.unfinished:
			*mine = max(*mine, theirs)
		case !isTime || max(*mine, theirs)-min(*mine, theirs) >= 1000 || *mine%1000 != 0 && theirs%1000 != 0:
			conflict = cmp.Or(conflict, c)
		case *mine%1000 == 0: // bq dropped its fraction.
			*mine = theirs
		}
	}
	mergeFact(createdAt, &j.CreatedMs, other.CreatedMs)
	mergeFact(startedAt, &j.StartedMs, other.StartedMs)
	mergeFact(endedAt, &j.EndedMs, other.EndedMs)
	mergeFact(totalSlotMs, &j.SlotMs, other.SlotMs)
	mergeFact(bytesBilled, &j.BytesBilled, other.BytesBilled)
	mergeFact(bytesProcessed, &j.BytesProcessed, other.BytesProcessed)
	j.Parent = max(j.Parent, other.Parent)
	j.Query, j.Labels = b.tags.queries.greater(j.Query, other.Query), b.tags.labels.greater(j.Labels, other.Labels)
	if kind := b.resolved[other.Kind]; kind != j.kind && conflict == 0 {
		mayMove := b.files[j.File].view == jobsTimeline || b.files[other.File].view == jobsTimeline
		j.kind, conflict = b.mergeKinds(kindPair{j.kind, kind, mayMove})
	}
	return conflict
}

// timelineOf returns the seconds that a job's rows span. Those of a single part stay where they are.
func (b *jobBuilder) timelineOf(j *wholeJob) (whole history.Timeline, err error) {
	only := j.samples
	if first := slices.IndexFunc(j.parts, jobPart.hasRows); first >= 0 &&
		!slices.ContainsFunc(j.parts[first+1:], jobPart.hasRows) {
		only = &j.parts[first]
	}
	if only != nil {
		whole = only.draft.Timeline
		from, to := int(j.rows.Start-only.draft.FirstSecond), int(j.rows.End-only.draft.FirstSecond)
		whole.SlotMs = whole.SlotMs[from:to:to]
		to = min(to, len(whole.Runnable))
		whole.Runnable = whole.Runnable[min(from, to):to:to]
		return whole, nil
	}
	whole.SlotMs = slices.Repeat([]uint32{noRow}, int(j.rows.Seconds()))
	for _, part := range j.parts {
		span := part.span()
		for second := span.Start; part.hasRows() && second < span.End; second++ {
			at := int(second - j.rows.Start)
			merged, c := mergeSeconds(whole.At(at), part.draft.Timeline.At(int(second-part.draft.FirstSecond)))
			if c != 0 && !j.unfinished {
				other := slices.IndexFunc(j.parts, func(p jobPart) bool { return p.hasRows() && p.span().Contains(second) })
				return whole, &jobConflict{j.ID, b.files[part.File], b.files[j.parts[other].File], c, second}
			}
			whole.SlotMs[at] = merged.SlotMs
			whole.SetRunnable(at, merged.Runnable)
		}
	}
	return whole, nil
}

// mergeSeconds keeps the larger of two known values, and returns a column in which they differ, if there is one.
func mergeSeconds(a, b history.Second) (merged history.Second, conflict table.Column) {
	merged = history.Second{SlotMs: min(a.SlotMs, b.SlotMs), Runnable: max(a.Runnable, b.Runnable)}
	switch {
	case isKnown(a.SlotMs) && isKnown(b.SlotMs) && a.SlotMs != b.SlotMs:
		merged.SlotMs, conflict = max(a.SlotMs, b.SlotMs), periodSlotMs
	case a.Runnable != 0 && b.Runnable != 0 && a.Runnable != b.Runnable:
		conflict = runnableUnits
	}
	return merged, conflict
}

// jobConflict is two rows that contradict each other. No job's id is kept, so the loader looks it up for the message.
type jobConflict struct {
	id          uint64
	this, other *file
	column      table.Column
	second      int64 // if it is about one
}

func (c *jobConflict) Error() string { return c.naming("a job").Error() }

func (c *jobConflict) naming(job string) error {
	if c.second == 0 {
		return c.this.blame(contradiction(c.this, c.other, job, c.column))
	}
	err := contradiction(c.this, c.other, job+" at "+history.Format(c.second), c.column)
	if !c.this.shows(periodHasSeconds) {
		err = fmt.Errorf("%w. It may be that %w", err, errMinutePeriods)
	}
	return c.this.blame(err)
}
