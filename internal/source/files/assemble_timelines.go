package files

import (
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// piecedJob is one whose timeline must be made: from several runs, one with gaps, or none.
type piecedJob struct {
	history.Job
	draft *draft
}

// build checks the drafts, and keeps the jobs that count.
func (a *assembler) build() error {
	var (
		job     history.Job
		seconds int64
	)
	a.pieced = a.pieced[:0]
	for i := range a.drafts {
		d := &a.drafts[i]
		if d.file == nil {
			continue
		}
		place := a.placeOf(d)
		if place.abroad {
			continue
		}
		life, stray := a.lifeOf(d)
		if stray != null {
			return a.fileWith(i, stray).blame(strayError(d, stray))
		}
		own := extent{life, d.file, d.file}
		a.extent.add(own)
		if !a.readJob(&job, d, place) {
			continue
		}
		seconds, a.projectless = seconds+life.Seconds(), a.projectless || d.project == null
		a.longest.keepLonger(own)
		if d.whole {
			a.keepWhole(&job, d)
		} else {
			a.pieced = append(a.pieced, piecedJob{job, d})
			d.pieced = int32(len(a.pieced))
		}
	}
	if a.spent.Add(seconds) > a.allowedSeconds || len(a.pieced) == 0 {
		return nil // timelines far longer than their rows are never made: addJobs refuses them
	}
	return a.keepPieced()
}

func (a *assembler) keepWhole(job *history.Job, d *draft) {
	_, content := a.secondsOf(a.runs[d.lastRun])
	viewTimeline(&job.Timeline, content, int(d.rows.Seconds()))
	a.coverage[d.rowsFile].observe(d, job.Timeline.SlotMs, a.periods)
	job.FirstSecond = d.rows.Start
	job.Trim()
	a.keep(job)
}

func (a *assembler) keep(job *history.Job) {
	block := a.out.Room(a.volume, jobHeadBytes+timelineBytes(&job.Timeline))
	*block = appendJob(*block, job)
	a.count++
}

func (a *assembler) keepPieced() error {
	seconds := 0
	for i := range a.pieced {
		seconds += int(a.pieced[i].draft.rows.Seconds())
	}
	a.slab = slices.Grow(a.slab[:0], 2*seconds)
	slab := a.slab[:2*seconds]
	clear(slab)
	for i := range a.pieced {
		n := a.pieced[i].draft.rows.Seconds()
		a.pieced[i].Timeline, slab = history.Timeline{SlotMs: slab[:n], Runnable: slab[n : 2*n]}, slab[2*n:]
	}
	for _, r := range a.runs {
		if d := &a.drafts[r.draft]; d.pieced > 0 {
			if err := a.lay(r, d, &a.pieced[d.pieced-1].Timeline); err != nil {
				return err
			}
		}
	}
	for i := range a.pieced {
		job, d := &a.pieced[i].Job, a.pieced[i].draft
		if d.rows == noSeconds {
			job.Spread(max(0, d.facts[totalSlotMs]), a.spreadEndMs(d), &a.spreadTo)
		} else {
			a.coverage[d.rowsFile].observe(d, job.Timeline.SlotMs, a.periods)
			for k, slotMs := range job.Timeline.SlotMs {
				job.Timeline.SlotMs[k] = max(1, slotMs) - 1
			}
			job.FirstSecond = d.rows.Start
			job.Trim()
		}
		a.keep(job)
	}
	return nil
}

// fileWith returns a file with a job's row for that second, which need not be the one that described the job.
func (a *assembler) fileWith(draft int, second int64) *file {
	for _, r := range a.runs {
		if seconds, _ := a.secondsOf(r); int(r.draft) == draft && seconds.Contains(second) {
			return a.files[r.file]
		}
	}
	return a.drafts[draft].file
}

// lay puts a run into its job's timeline. Slot times there are one too high, so that only NULL is zero.
func (a *assembler) lay(r run, d *draft, to *history.Timeline) error {
	var given history.Timeline
	seconds, content := a.secondsOf(r)
	viewTimeline(&given, content, int(seconds.Seconds()))
	for i, slotMs := range given.SlotMs {
		at, second := seconds.Start-d.rows.Start+int64(i), history.Second{SlotMs: slotMs + 1, Runnable: given.RunnableAt(i)}
		had := history.Second{SlotMs: to.SlotMs[at], Runnable: to.Runnable[at]}
		if c, differs := disagreement(had, second); differs && !d.unfinished {
			subject := fmt.Sprintf("job %.100q at %s", d.id, history.Format(seconds.Start+int64(i)))
			return contradiction(d.file, a.files[r.file], subject, columnNames[c])
		}
		to.SlotMs[at], to.Runnable[at] = max(had.SlotMs, second.SlotMs), max(had.Runnable, second.Runnable)
	}
	return nil
}

func disagreement(had, other history.Second) (column, bool) {
	differ := func(a, b uint32) bool { return a != 0 && b != 0 && a != b }
	if differ(had.SlotMs, other.SlotMs) {
		return periodSlotMs, true
	}
	return runnableUnits, differ(had.Runnable, other.Runnable)
}
