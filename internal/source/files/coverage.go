package files

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// coverage is how well the timeline rows of a file's jobs fit what else is known of those jobs.
type coverage struct {
	jobs                int64   // that worked
	lackFirst, lackLast int64   // of them, those with no slot time for their first or last whole second
	lacking             float64 // the sum of the share of its seconds that each lacks
	overrun             int64   // jobs with rows after their end
	listedMs, timedMs   float64 // the slot time of jobs that both views have
}

func (c *coverage) add(other coverage) {
	*c = coverage{
		c.jobs + other.jobs, c.lackFirst + other.lackFirst, c.lackLast + other.lackLast, c.lacking + other.lacking,
		c.overrun + other.overrun, c.listedMs + other.listedMs, c.timedMs + other.timedMs,
	}
}

// wholeSeconds returns those in which a finished job ran throughout, even if its times lost their fractions.
func (f *facts) wholeSeconds() history.Period {
	if f[endedAt] == null {
		return history.Period{}
	}
	return history.Period{Start: max(f[createdAt], f[startedAt])/1000 + 1, End: f[endedAt] / 1000}
}

// worked reports whether a job must have slot time: it ran for some seconds, and did not fail.
func (f *facts) worked() bool {
	return f[endedAt]-max(f[createdAt], f[startedAt]) >= 3000 && f[errorReason] == null && f[cacheHit] != 1
}

// observe takes a job and its slot times. Unless it is whole, those are one too high, and zero where it has no row.
// Seconds outside the exported period are not missed.
func (c *coverage) observe(d *draft, slotMs []uint32, exported history.Period) {
	if d.rows == noSeconds || d.unfinished {
		return
	}
	whole := d.facts.wholeSeconds()
	if d.rows.End > whole.End+2 {
		c.overrun++
	}
	life := whole.Overlap(exported)
	if d.facts[totalSlotMs] != null && life == whole {
		c.listedMs += float64(d.facts[totalSlotMs])
		for _, used := range slotMs {
			c.timedMs += float64(used)
		}
	}
	if !d.facts.worked() || life.End <= life.Start {
		return
	}
	if c.jobs++; d.whole {
		return
	}
	count := func(from, to int64) (known int64) {
		for at := max(from, d.rows.Start); at < min(to, d.rows.End); at++ {
			known += int64(min(1, slotMs[at-d.rows.Start]))
		}
		return known
	}
	c.lackFirst += 1 - count(life.Start, life.Start+1)
	c.lackLast += 1 - count(life.End-1, life.End)
	c.lacking += 1 - float64(count(life.Start, life.End))/float64(life.Seconds())
}

// lacksRows tells lost rows from idle seconds that were left out: loss strikes both ends of jobs as it does their middle.
func (c *coverage) lacksRows() bool {
	const fewJobs, share, slotMinute = 5, 0.15, 60_000
	ends := float64(min(c.lackFirst, c.lackLast))
	return ends >= fewJobs && min(ends, c.lacking) > share*float64(c.jobs) || c.listedMs-c.timedMs > share*c.listedMs+slotMinute
}
