package files

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// calendar keeps jobs in parts that each span under a day. Summing them a part
// at a time stays within the processor's cache, without a copy of them in order.
type calendar struct {
	open map[int64]*[]history.Job // by day
	full [][]history.Job
}

const (
	calendarDayBits = 26 // of milliseconds: about 19 hours
	firstPartJobs   = 16
	largestPartJobs = 2048
)

func calendarDay(job *history.Job) int64 { return job.CreatedMs >> calendarDayBits }

func (c *calendar) add(jobs []history.Job) {
	if c.open == nil {
		c.open = map[int64]*[]history.Job{}
	}
	var part *[]history.Job
	for i := range jobs {
		if day := calendarDay(&jobs[i]); i == 0 || day != calendarDay(&jobs[i-1]) {
			if part = c.open[day]; part == nil {
				part = new(make([]history.Job, 0, firstPartJobs))
				c.open[day] = part
			}
		}
		if len(*part) == cap(*part) {
			c.full, *part = append(c.full, *part), make([]history.Job, 0, min(2*cap(*part), largestPartJobs))
		}
		*part = append(*part, jobs[i])
	}
}

// partsOf returns the parts of some calendars, day by day.
func partsOf(calendars []calendar) (parts [][]history.Job) {
	for _, c := range calendars {
		parts = append(parts, c.full...)
		for _, part := range c.open {
			parts = append(parts, *part)
		}
	}
	slices.SortFunc(parts, func(a, b []history.Job) int { return cmp.Compare(calendarDay(&a[0]), calendarDay(&b[0])) })
	return parts
}
