package replay

import (
	"cmp"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// lane is the flows that one reservation serves.
type lane struct {
	flows       []*flow
	windowStart int64
	cells       []uint32
	fluid       bool
	sampled     bool
	surplus     []usage.Surplus
	effort      int64 // about how many job-seconds a replay visits

	jobs     []job           // by first second, with projects numbered from zero
	origins  []*job          // by job: its copy in its flow
	observed capacity.Levels // what it really used, metered from zero; only beside others
	ranking  *ranking        // nil unless a scenario uses the lane

	demand        *history.Series // never short of slots; fixed load included
	peaks         []uint32        // of demand, by minute
	fixed         *history.Series
	busyProjects  *history.Series // counts; nil if it has no neighbour
	projectCount  int
	projectLimits []float64 // by project, in slot-milliseconds; on demand only
}

// effortPerJob is the cost of starting, retiring and summing a job, in job-seconds.
const effortPerJob = 4

func newLane(period history.Period, cells []uint32, flows []*flow) *lane {
	l := &lane{flows: flows, windowStart: period.Start, cells: cells, demand: history.NewSeries(period), effort: period.Seconds() / history.Minute}
	var all []*job
	var fixed []*history.Series
	for _, f := range flows {
		all = slices.Grow(all, len(f.jobs))
		for i := range f.jobs {
			all = append(all, &f.jobs[i])
		}
		if f.fixed != nil {
			fixed = append(fixed, f.fixed)
		}
	}
	if len(fixed) > 0 {
		l.fixed = history.Sum(period, fixed...)
	}

	var group sync.WaitGroup
	group.Go(func() {
		for _, j := range all {
			if !j.standsIn() {
				l.demand.AddRun(period.Start+int64(j.first), cells[j.from:j.to])
				continue
			}
			l.sampled = true
			for k, cell := range cells[j.from:j.to] {
				l.demand.Add(period.Start+int64(j.first)+int64(k), j.together(cell))
			}
		}
		for second, slotMs := range l.fixed.Busy {
			l.demand.Add(second, slotMs)
		}
		for start := period.Start; start < period.End; start += history.Minute {
			l.peaks = append(l.peaks, slices.Max(cmp.Or(l.demand.MinuteAt(start), &idleMinute)[:]))
		}
	})
	l.origins, l.jobs = make([]*job, len(all)), make([]job, len(all))
	var numbers []uint32 // by the job set's project: one more than its number here
	for i, index := range orderBy(len(all), func(i int) uint32 { return uint32(all[i].first) }) {
		j := &l.jobs[i]
		l.origins[i], *j = all[index], *all[index]
		if int(j.project) >= len(numbers) {
			numbers = append(numbers, make([]uint32, int(j.project)+1-len(numbers))...)
		}
		if numbers[j.project] == 0 {
			l.projectCount++
			numbers[j.project] = uint32(l.projectCount)
		}
		j.project = numbers[j.project] - 1
		l.effort += int64(j.to-j.from) + effortPerJob
	}
	group.Wait()
	return l
}

// orderBy returns the indexes below count in the order of their keys, and of
// themselves among equals. It is a radix sort, five times as quick on a million jobs.
func orderBy(count int, key func(i int) uint32) []uint32 {
	const digitBits = 11
	items, sorted := make([]uint64, count), make([]uint64, count)
	for i := range items {
		items[i] = uint64(key(i))<<32 | uint64(i)
	}
	for shift := 32; shift < 64; shift += digitBits {
		var starts [1<<digitBits + 1]int
		for _, item := range items {
			starts[item>>shift%(1<<digitBits)+1]++
		}
		for digit := range 1 << digitBits {
			starts[digit+1] += starts[digit]
		}
		for _, item := range items {
			at := &starts[item>>shift%(1<<digitBits)]
			sorted[*at] = item
			*at++
		}
		items, sorted = sorted, items
	}
	order := make([]uint32, count)
	for i, item := range items {
		order[i] = uint32(item)
	}
	return order
}

// countProjects fills busyProjects, by which idle slots are shared.
func (l *lane) countProjects(period history.Period) {
	l.busyProjects = history.NewSeries(period)
	countedUntil := make([]int32, l.projectCount)
	for i := range l.jobs {
		j := &l.jobs[i]
		until := &countedUntil[j.project]
		for *until = max(*until, j.first); *until < j.first+int32(j.to-j.from); *until++ {
			l.busyProjects.Add(period.Start+int64(*until), 1)
		}
	}
}

// load returns what the lane's flows really used.
func (l *lane) load(period history.Period, totals *history.Totals) *history.Series {
	var loads []*history.Series
	for _, f := range l.flows {
		loads = append(loads, totals.Streams[f.stream].Load)
	}
	return history.Sum(period, loads...)
}

// surplusAt returns the slots that the lane was seen to get beyond its capacity
// at this time, on top of the slots now open to it. A smaller lane gets fewer.
func (l *lane) surplusAt(now int32, open float64) float64 {
	minute := int(now / history.Minute)
	if minute >= len(l.surplus) {
		return 0
	}
	surplus := l.surplus[minute]
	if open < float64(surplus.Open) {
		return float64(surplus.Slots) * open / float64(surplus.Open)
	}
	return float64(surplus.Slots)
}
