package replay

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// grouping is the workloads that one place serves, prepared for any number of replays.
type grouping struct {
	reading   *reading
	workloads []int // ascending

	members  []member
	memberOf []uint32 // by workload
	runSets  []int
	sampled  bool

	arrivals   []arrival // of the jobs that belong to no run, by their first second
	roots      []arrival // likewise, of the steps that keep their times
	steps      int
	longestJob int    // from an arrival's first second until it has ended
	runsAcross []bool // by hour: a run was under way at its start, or nearly so

	fixedLoad *history.Series // served before any job: ML_EXTERNAL work, and dropped work that no replica does
	load      *history.Series // that and the profiles of the arrivals
	peaks     []minutePeak

	// Each of these is computed when it is first needed.
	projectCounts func() *history.Series // how many projects the arrivals keep at work
	jobCounts     func() *history.Series // how many of them are at work
	ranking       func() *ranking
	facts         func() *groupingFacts
}

// member is a project's workloads in a grouping.
type member struct {
	project   *project
	workloads []int
}

// whole reports whether the project has no jobs in any other place.
func (m member) whole() bool { return len(m.workloads) == len(m.project.workloads) }

// arrival is the little that the loop needs of a job.
type arrival struct {
	first, seconds int32
	job            int32
	project        uint32
	copies         uint16
	isStep         bool
}

// onTime returns the second by which its work is done if it never waits.
func (a *arrival) onTime() int32 { return a.first + a.seconds }

// minutePeak sums up a minute in which no arrival is late.
type minutePeak struct {
	slotMs  uint32    // the most load
	jobs    uint32    // a bound on how many run at once
	seconds secondSet // with any load
}

func (r *reading) newGrouping(workloads []int) *grouping {
	g := &grouping{
		reading: r, workloads: workloads, memberOf: make([]uint32, len(r.workloads)), runSets: r.runSetsOf(workloads),
	}
	numbers := map[*project]uint32{}
	for _, w := range workloads {
		project := r.observed[w].project
		if _, known := numbers[project]; !known {
			numbers[project], g.members = uint32(len(g.members)), append(g.members, member{project: project})
		}
		g.memberOf[w] = numbers[project]
		own := &g.members[g.memberOf[w]]
		own.workloads = append(own.workloads, w)
	}
	g.peaks = make([]minutePeak, history.CeilTo(r.window.Period.Seconds(), history.Minute)/history.Minute)
	g.listArrivals()
	var both sync.WaitGroup
	both.Go(g.sumLoad)
	g.runsAcross = r.hoursInRuns(g.runSets)
	for i, jobs := range g.mostRunning(nil) {
		g.peaks[i].jobs = jobs
	}
	both.Wait()
	g.jobCounts = sync.OnceValue(g.countJobs)
	g.projectCounts = sync.OnceValue(g.countProjects)
	g.ranking = sync.OnceValue(g.rank)
	g.facts = sync.OnceValue(g.findFacts)
	return g
}

// jobs yields the jobs of one member after another, each with its index in reading.jobs.
func (g *grouping) jobs(yield func(index int, j *job) bool) {
	for _, member := range g.members {
		for _, index := range member.workloads {
			w := &g.reading.workloads[index]
			for i := range w.jobs {
				if !yield(w.offset+i, &w.jobs[i]) {
					return
				}
			}
		}
	}
}

func (g *grouping) arrivalOf(index int32) arrival {
	j := &g.reading.jobs[index]
	return arrival{j.first, j.seconds, index, g.memberOf[j.workload], j.copies, j.step != noStep}
}

func (g *grouping) sumLoad() {
	r := g.reading
	g.fixedLoad = g.externalLoad()
	var rests []*history.Series
	shares := map[*history.Series]float64{}
	for _, index := range g.workloads {
		if w := &r.workloads[index]; w.rest != nil {
			if shares[w.rest] == 0 {
				rests = append(rests, w.rest)
			}
			shares[w.rest] += w.restShare
		}
	}
	for _, rest := range rests {
		g.fixedLoad = cmp.Or(g.fixedLoad, history.NewSeries(r.window.Period))
		share := min(1, shares[rest])
		for second, slotMs := range rest.Busy {
			g.fixedLoad.Add(second, uint32(float64(slotMs)*share+0.5))
		}
	}

	g.load = history.NewSeries(r.window.Period)
	if g.fixedLoad != nil {
		g.load.AddAll(g.fixedLoad)
	}
	for i := range g.arrivals {
		a := &g.arrivals[i]
		start := r.window.Start + int64(a.first)
		if a.copies == 1 {
			g.load.AddRun(start, r.profiles[a.job])
		} else {
			g.sampled = true
			r.addProfile(g.load, start, a.job, a.copies)
		}
	}
	for i := range g.peaks {
		if minute := g.load.MinuteAt(r.window.Start + int64(i)*history.Minute); minute != nil {
			g.peaks[i].slotMs, g.peaks[i].seconds = slices.Max(minute[:]), secondsAbove(minute, 0)
		}
	}
}

// externalLoad returns the workloads' ML_EXTERNAL work, or nil if they have none.
func (g *grouping) externalLoad() (load *history.Series) {
	for _, w := range g.workloads {
		for _, source := range g.reading.observed[w].external {
			if load == nil {
				load = history.NewSeries(g.reading.window.Period)
			}
			source.AddTo(load, &g.reading.window)
		}
	}
	return load
}

// listArrivals deals the jobs out by minute and then by second, in linear time.
func (g *grouping) listArrivals() {
	ends := make([]int32, len(g.peaks)+1)
	for i, j := range g.jobs {
		if j.step == noStep {
			ends[j.first/history.Minute+1]++
			g.longestJob = max(g.longestJob, int(j.seconds), int(j.end)+1)
		} else if g.steps++; !g.reading.steps[j.step].follows {
			g.roots = append(g.roots, g.arrivalOf(int32(i)))
		}
	}
	slices.SortStableFunc(g.roots, func(a, b arrival) int { return cmp.Compare(a.first, b.first) })
	for minute := range g.peaks {
		ends[minute+1] += ends[minute]
	}
	g.arrivals = make([]arrival, ends[len(g.peaks)])
	for i, j := range g.jobs {
		if j.step == noStep {
			end := &ends[j.first/history.Minute]
			g.arrivals[*end] = g.arrivalOf(int32(i))
			*end++
		}
	}
	var from int32
	var unsorted []arrival
	for _, end := range ends {
		if end-from > 1 {
			unsorted = append(unsorted[:0], g.arrivals[from:end]...)
			sortBySecond(g.arrivals[from:end], unsorted)
		}
		from = end
	}
}

// sortBySecond is a counting sort of the arrivals of one minute.
func sortBySecond(sorted, unsorted []arrival) {
	var starts [history.Minute + 1]int32
	for i := range unsorted {
		starts[unsorted[i].first%history.Minute+1]++
	}
	for second := range history.Minute {
		starts[second+1] += starts[second]
	}
	for _, a := range unsorted {
		sorted[starts[a.first%history.Minute]] = a
		starts[a.first%history.Minute]++
	}
}

// mostRunning bounds how many jobs run at once in each minute of a replay, or without effects how many arrivals
// do if none is late. It counts by slices of a minute, and takes each job to run a little longer at both ends,
// so the bound also holds for the seconds around a minute.
func (g *grouping) mostRunning(effects []effect) []uint32 {
	const sliceSeconds, margin = 5, longestLead + 1
	const perMinute = history.Minute / sliceSeconds
	changes := g.reading.spareCounts.take(len(g.peaks)*perMinute + 1)
	defer g.reading.spareCounts.giveBack(changes)
	clear(changes)
	for i, j := range g.jobs {
		start, seconds := int(j.first), max(int(j.seconds), int(j.end)+1)
		if effects != nil {
			start, seconds = start+int(effects[i].moved+effects[i].queued), seconds+int(effects[i].delay)
		} else if j.step != noStep {
			continue
		}
		changes[min(max(0, start-margin)/sliceSeconds, len(changes)-1)] += int32(j.copies)
		changes[min(max(0, start+seconds+margin)/sliceSeconds+1, len(changes)-1)] -= int32(j.copies)
	}
	var running int32
	most := make([]uint32, len(g.peaks))
	for i, change := range changes[:len(changes)-1] {
		running += change
		most[i/perMinute] = max(most[i/perMinute], uint32(running))
	}
	return most
}

// peakIn returns the peak of the minute that holds a second.
func (g *grouping) peakIn(now int) minutePeak {
	if minute := now / history.Minute; minute < len(g.peaks) {
		return g.peaks[minute]
	}
	return minutePeak{}
}

func (g *grouping) countProjects() *history.Series {
	if len(g.members) < 2 {
		return nil // A reservation counts as at least one project anyway.
	}
	counts, countedUntil := history.NewSeries(g.reading.window.Period), make([]int32, len(g.members))
	for _, a := range g.arrivals {
		until := &countedUntil[a.project]
		g.count(counts, max(*until, a.first), a.onTime(), 1)
		*until = max(*until, a.onTime())
	}
	return counts
}

func (g *grouping) countJobs() *history.Series {
	counts := history.NewSeries(g.reading.window.Period)
	for _, a := range g.arrivals {
		g.count(counts, a.first, a.onTime(), uint32(a.copies))
	}
	return counts
}

// count adds to some seconds, but leaves out the minutes of one job at a time, where no count matters.
func (g *grouping) count(counts *history.Series, from, until int32, amount uint32) {
	for second := from; second < until; second++ {
		if g.peaks[second/history.Minute].jobs > 1 {
			counts.Add(g.reading.window.Start+int64(second), amount)
		}
	}
}

// bytes returns about how much memory it takes.
func (g *grouping) bytes() int {
	const perJob, perMinute = 28, 16
	return 2*g.load.Bytes() + perJob*len(g.arrivals) + perMinute*len(g.peaks) // Its counts are like the load.
}

// groupingKey identifies some workloads.
func groupingKey(workloads []int) string {
	key := make([]byte, 0, 2*len(workloads))
	for _, w := range workloads {
		key = binary.AppendUvarint(key, uint64(w))
	}
	return string(key)
}

// grouping returns that of some workloads. The real ones are kept for good.
func (r *reading) grouping(ctx context.Context, workloads []int) (*grouping, error) {
	key := groupingKey(workloads)
	if g := r.realGroupings[key]; g != nil {
		return g, nil
	}
	return r.groupings.Get(ctx, key, func() (g *grouping, err error) {
		err = onCore(ctx, func() error {
			g = r.newGrouping(workloads)
			return nil
		})
		return g, err
	})
}
