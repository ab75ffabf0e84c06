package files

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// noSeconds is the period that cover starts from.
var noSeconds = history.Period{Start: math.MaxInt64 / 2, End: 0}

func cover(a, b history.Period) history.Period {
	return history.Period{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}

// coverage is how well the timeline rows of a file's jobs fit what else is known of those jobs.
type coverage struct {
	jobs                int64   // that worked
	lackFirst, lackLast int64   // of them, those with no slot time for their first or last whole second
	lacking             float64 // the sum of the share of its seconds that each lacks
	overrun             int64   // jobs with rows after their end
	listedMs, timedMs   float64 // the slot time of jobs that both views have
}

func (c *coverage) add(other *coverage) {
	*c = coverage{
		c.jobs + other.jobs, c.lackFirst + other.lackFirst, c.lackLast + other.lackLast, c.lacking + other.lacking,
		c.overrun + other.overrun, c.listedMs + other.listedMs, c.timedMs + other.timedMs,
	}
}

// ranLong reports whether a job ran for long enough that it must have slot time, unless it failed.
func (f *jobFacts) ranLong() bool { return f.EndedMs-f.startMs() >= 3000 }

// observe takes a job and its stored slot times. Seconds outside the exported period are not missed.
func (c *coverage) observe(j *wholeJob, failed bool, stored []uint32, exported history.Period) {
	if j.unfinished {
		return
	}
	// It ran throughout these seconds, even if its times lost their fractions.
	whole := history.Period{Start: j.startMs()/1000 + 1, End: j.EndedMs / 1000}
	rows, life := j.rows, whole.Overlap(exported)
	if rows.End > whole.End+2 {
		c.overrun++
	}
	if j.SlotMs != null && life == whole {
		c.listedMs += float64(j.SlotMs)
		for _, used := range stored {
			if isKnown(used) {
				c.timedMs += float64(used)
			}
		}
	}
	if failed || !j.ranLong() || life.Seconds() == 0 {
		return
	}
	missing := func(p history.Period) int64 {
		spanned := p.Overlap(rows)
		count := p.Seconds() - spanned.Seconds()
		for at := spanned.Start; j.hasBlanks && at < spanned.End; at++ {
			if !isKnown(stored[at-rows.Start]) {
				count++
			}
		}
		return count
	}
	c.jobs++
	if lacking := missing(life); lacking > 0 {
		c.lackFirst += missing(history.Period{Start: life.Start, End: life.Start + 1})
		c.lackLast += missing(history.Period{Start: life.End - 1, End: life.End})
		c.lacking += float64(lacking) / float64(life.Seconds())
	}
}

// lacksRows tells lost rows from idle seconds that were left out: loss strikes the ends of jobs as it does the middle.
func (c *coverage) lacksRows() bool {
	const fewJobs, share, slotMinute = 5, 0.15, 60_000
	ends := float64(min(c.lackFirst, c.lackLast))
	return ends >= fewJobs && min(ends, c.lacking) > share*float64(c.jobs) ||
		c.listedMs-c.timedMs > share*c.listedMs+slotMinute
}
