package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// surveyedHour is an hour, with what its jobs show before their seconds are put together.
type surveyedHour struct {
	*hour
	others []*hour // that have parts of its jobs, whose rows differ on their creation
	survey
}

type survey struct {
	sorted sortedParts // unless they are on disk
	keys   []uint64    // of all its jobs

	span        history.Period          // of the jobs in the location, even those that do not count
	first, last uint32                  // the files that have its ends
	latestKinds map[*resolvedKind]int64 // the last creation of each that names folders
	scripts     scripts

	// The rest is of the jobs that count.
	jobs        int
	seconds     int64
	newSeconds  int64 // that are in no part, or in several
	longest     int64 // of their lives
	longestFile uint32
	kinds       []*resolvedKind // in the order of their first jobs
	parents     []uint64        // likewise
	detailed    detailCounts
}

func (s *survey) widen(span history.Period, first, last uint32) {
	if span.Start < s.span.Start {
		s.span.Start, s.first = span.Start, first
	}
	if span.End > s.span.End {
		s.span.End, s.last = span.End, last
	}
}

// surveyAll surveys each hour, once each job is in only one.
func (b *jobBuilder) surveyAll(ctx context.Context) error {
	if err := b.eachHour(ctx, "sorting the jobs", b.hours, b.surveyHour); err != nil || !b.findHomes() {
		return err
	}
	return b.eachHour(ctx, "sorting the jobs", b.hours, b.surveyHour)
}

func (b *jobBuilder) surveyHour(_ int, h *surveyedHour) error {
	sorted, err := b.sort(h)
	if err != nil {
		return err
	}
	h.survey = survey{span: noSeconds, keys: make([]uint64, 0, len(sorted.ends)), latestKinds: map[*resolvedKind]int64{}}
	if !b.isSpilled() {
		h.sorted = sorted
	}
	counted := map[*resolvedKind]bool{}
	return b.eachJob(sorted, func(j *wholeJob) error {
		h.keys = append(h.keys, j.ID+j.kind.key)
		if b.isAbroad(j) {
			return nil
		}
		life := b.lifeOf(j)
		h.widen(life, j.File, j.File)
		if b.namesParents {
			h.scripts.observe(j, b.files[j.File])
		}
		if j.kind.folders != "" || b.foldersInParquet[j.File] {
			h.latestKinds[j.kind] = j.CreatedMs
		}
		if !b.counts(j) {
			return nil
		}
		h.jobs, h.seconds = h.jobs+1, h.seconds+life.Seconds()
		h.detailed.add(j.known)
		if j.rows == noSeconds || len(j.parts) > 1 {
			h.newSeconds += life.Seconds()
		}
		if life.Seconds() > h.longest {
			h.longest, h.longestFile = life.Seconds(), j.File
		}
		if !counted[j.kind] {
			counted[j.kind], h.kinds = true, append(h.kinds, j.kind)
		}
		if j.Parent != 0 {
			h.parents = appendNew(h.parents, j.Parent)
		}
		return nil
	})
}

// appendNew leaves out a value that is among the last few, as a script's id mostly is.
func appendNew(values []uint64, value uint64) []uint64 {
	if slices.Contains(values[max(0, len(values)-8):], value) {
		return values
	}
	return append(values, value)
}

// spreadEndMs lets an unfinished job run until the export ends, but no faster than an on-demand project can.
func (b *jobBuilder) spreadEndMs(j *wholeJob) int64 {
	const onDemandSlots = 2000
	switch {
	case j.EndedMs != null:
		return j.EndedMs
	case j.SlotMs <= 0:
		return j.startMs()
	}
	return min(max(b.latestMs, j.startMs()+j.SlotMs/onDemandSlots), j.CreatedMs+(maxJobDays*history.Day-1)*1000)
}

// lifeOf returns the seconds in which the export shows a job.
func (b *jobBuilder) lifeOf(j *wholeJob) history.Period {
	if j.rows != noSeconds && j.samples == nil {
		return j.rows
	}
	endMs := max(b.spreadEndMs(j), j.startMs()+1)
	return history.Period{Start: j.CreatedMs / 1000, End: max(j.rows.End, history.CeilTo(endMs, 1000)/1000)}
}

// checkLimits returns the span of all the jobs.
func (b *jobBuilder) checkLimits() (history.Period, error) {
	all := survey{span: noSeconds}
	for _, h := range b.hours {
		all.widen(h.span, h.first, h.last)
		all.seconds += h.seconds
	}
	if all.span == noSeconds {
		return history.Period{}, nil
	}
	if all.span.Seconds() > maxSpanYears*366*history.Day {
		return all.span, b.files[all.last].blame(fmt.Errorf("it has a job at %s, and %q has one at %s: "+
			"over the limit of %d years apart. Correct or remove the one whose creation time is wrong",
			history.Format(all.span.End), b.files[all.first].path, history.Format(all.span.Start), maxSpanYears))
	}
	allowed := int64(freeJobSeconds)
	for _, f := range b.files {
		allowed += f.Rows * map[*view]int64{jobs: secondsPerJobsRow, jobsTimeline: secondsPerTimelineRow}[f.view]
	}
	if all.seconds <= min(allowed, b.secondsForBytes()) {
		return all.span, nil
	}
	worst := slices.MaxFunc(b.hours, func(x, y *surveyedHour) int { return cmp.Compare(x.longest, y.longest) })
	return all.span, b.files[worst.longestFile].blame(b.limits.longJobsFault())
}

func (s *jobStore) secondsForBytes() int64 { return s.limits.spareSeconds + secondsPerByte*s.bytes }

func (l *sizeLimits) longJobsFault() error {
	return fmt.Errorf("the jobs last longer in all than the limit: %d seconds, plus %d for each row of JOBS and %d "+
		"for each of JOBS_TIMELINE, and at most %d seconds, plus %d for each byte of the files. "+
		"Check the jobs' end times, or export a shorter period",
		freeJobSeconds, secondsPerJobsRow, secondsPerTimelineRow, l.spareSeconds, secondsPerByte)
}
