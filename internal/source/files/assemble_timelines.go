package files

import (
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func (a *assembler) build() (assembled, error) {
	a.jobs = slices.Grow(a.jobs[:0], len(a.drafts))
	built := assembled{jobs: a.jobs, extent: extent{Period: noSeconds}}
	var unheld int64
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
			return built, a.fileWith(i, stray).blame(strayError(d, stray))
		}
		built.extent.add(extent{life, d.file, d.file})
		if job, counts := a.jobOf(d, place); counts {
			built.jobs, a.counted = append(built.jobs, job), append(a.counted, d)
			built.seconds += life.Seconds()
			if d.counts = true; !d.held {
				unheld += d.rows.Seconds()
			}
			built.projectless = built.projectless || d.key.project == null
		}
	}
	if err := a.spend(built.seconds, built.extent.lastFile); err != nil {
		return built, err
	}

	a.slab = slices.Grow(a.slab[:0], int(unheld))
	slab := a.slab[:unheld]
	clear(slab)
	for _, d := range a.counted {
		if n := d.rows.Seconds(); !d.held {
			d.seconds, slab = slab[:n:n], slab[n:]
		}
	}
	for _, r := range a.runs {
		if err := a.unpack(r); err != nil {
			return built, err
		}
	}
	a.coverage = append(a.coverage[:0], make([]coverage, len(a.files))...)
	built.coverage = a.coverage
	for i, d := range a.counted {
		job := &built.jobs[i]
		a.coverage[d.rowsFile].observe(d, a.periods)
		switch {
		case d.rows == noSeconds:
			job.Spread(max(0, d.facts[totalSlotMs]), a.spreadEndMs(d))
		case d.held && len(d.seconds) > 0:
			job.FirstSecond, job.Timeline = d.firstBusy, d.seconds
		default:
			for k := range d.seconds {
				d.seconds[k].SlotMs = max(1, d.seconds[k].SlotMs) - 1
			}
			job.FirstSecond, job.Timeline = d.rows.Start, d.seconds
			job.Trim()
		}
	}
	return built, nil
}

// fileWith returns a file with a job's row for that second, which need not be the one that described the job.
func (a *assembler) fileWith(draft int, second int64) *file {
	for _, r := range a.runs {
		record := decoder{a.blocks[r.block], int(r.at)}
		if head := record.runHead(); int(r.draft) == draft && head.first <= second && second < head.first+head.count {
			return a.files[head.file]
		}
	}
	return a.drafts[draft].file
}

// spend refuses timelines far longer than their rows, before they are allocated.
func (a *assembler) spend(seconds int64, f *file) error {
	if a.spent.Add(seconds) <= a.allowedSeconds {
		return nil
	}
	return f.blame(fmt.Errorf("the jobs last longer in all than the limit: %d seconds, plus %d for each row of JOBS and %d for each of "+
		"JOBS_TIMELINE. Check the jobs' end times, or export a shorter period", freeJobSeconds, secondsPerJobsRow, secondsPerTimelineRow))
}

// unpack gives a job a run's seconds. Unless they are held, their slot times are still one too high.
func (a *assembler) unpack(r run) error {
	d := &a.drafts[r.draft]
	if !d.counts {
		return nil
	}
	record := decoder{a.blocks[r.block], int(r.at)}
	head := record.runHead()
	var held []history.Second
	if r.kind == heldRecord {
		if held = a.spool.held(head.extent, head.count); d.held {
			idle, busy := record.small(), record.small()
			d.firstBusy, d.seconds = head.first+idle, held[idle:][:busy:busy]
			return nil
		}
	}
	seconds, packed := d.seconds[head.first-d.rows.Start:][:head.count], record.data[record.at:]
	for i, had := range seconds {
		var slotMs, runnable uint32
		if held != nil {
			slotMs, runnable = held[i].SlotMs+1, held[i].Runnable
		} else {
			var size int
			slotMs, runnable, size = getSecond(packed)
			packed = packed[size:]
		}
		if had != (history.Second{}) {
			if c, differs := disagreement(had, slotMs, runnable); differs && !d.unfinished {
				subject := fmt.Sprintf("job %.100q at %s", d.id, history.Format(head.first+int64(i)))
				return contradiction(d.file, a.files[head.file], subject, columnNames[c])
			}
			slotMs, runnable = max(slotMs, had.SlotMs), max(runnable, had.Runnable)
		}
		seconds[i] = history.Second{SlotMs: slotMs, Runnable: runnable}
	}
	return nil
}

func disagreement(had history.Second, slotMs, runnable uint32) (column, bool) {
	differ := func(a, b uint32) bool { return a != b && a != 0 && b != 0 }
	if differ(had.SlotMs, slotMs) {
		return periodSlotMs, true
	}
	return runnableUnits, differ(had.Runnable, runnable)
}
