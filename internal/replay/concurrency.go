package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
)

// A job may be pending for many reasons, such as batch priority. It was in the query
// queue only for as long as its reservation ran as many jobs as it could.
const (
	// StartUpMs is how long any job may take to start, and so how long room for one may stay unused.
	StartUpMs = 2000
	// fullShare is the share of its limit from which a reservation counts as running all that it can.
	fullShare = 0.9
	// A limit that no target explains is believed if enough jobs waited and then
	// started within some share of it, and if several did for each that started beyond it.
	// With fewer such jobs it is only suspected.
	leastQueuedJobs   = 10
	limitTolerance    = 0.02
	waitsPerException = 4
)

// learntQueue is a limit on running jobs that no target explains. The zero value is none.
type learntQueue struct {
	jobsPerSlot float64 // of the reservation's maximum
	highest     int64   // the highest limit that the history shows
	suspected   bool    // too few jobs waited for it, so only the pessimistic bound heeds it
}

// believed returns the queue of the central estimate.
func (q learntQueue) believed() learntQueue {
	if q.suspected {
		return learntQueue{}
	}
	return q
}

// limit returns how many jobs a reservation runs at once, or zero if that is unlimited.
func (q learntQueue) limit(s history.Settings) int64 {
	if q.jobsPerSlot == 0 || s.MaxSlots == 0 {
		return s.Concurrency
	}
	return lesserLimit(s.Concurrency, max(1, int64(q.jobsPerSlot*float64(s.MaxSlots)+0.01)))
}

// lesserLimit returns the stricter of two limits, where zero is none.
func lesserLimit(a, b int64) int64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// jobStart is the moment at which a job left the queue.
type jobStart struct {
	source    int32
	createdMs int64
	atMs      int64
	running   int64 // jobs just after it, this one included
	before    int64 // jobs just before it, with those that had only just ended
	settings  *history.Settings
}

// limitsJobs reports whether a reservation ever has a target or a cap for running jobs. The place may be nil.
func limitsJobs(epochs []capacity.Epoch, reservation int, place *realPlace) bool {
	limits := func(c history.ProjectCap) bool { return c.Concurrency > 0 }
	return place != nil && slices.ContainsFunc(slices.Collect(maps.Values(place.caps)), limits) ||
		slices.ContainsFunc(epochs, func(e capacity.Epoch) bool {
			return e.Reservations[reservation].Concurrency > 0 || limits(e.Reservations[reservation].ProjectCap)
		})
}

// learnQueue finds a reservation's limit on running jobs, and how long each job waited for it or for its project's cap.
func (r *record) learnQueue(place *realPlace) {
	if !limitsJobs(place.epochs, place.index, place) && !place.anyWaited {
		return
	}
	count := jobCount{max(1, r.sampling.OneIn)}
	byProject := map[string][]int{}
	for _, w := range place.workloads {
		byProject[r.observed[w].Project] = append(byProject[r.observed[w].Project], w)
	}
	for project, workloads := range byProject {
		limit := func(s history.Settings) int64 { return place.capOf(project, s.ProjectCap).Concurrency }
		if slices.ContainsFunc(place.epochs, func(e capacity.Epoch) bool { return limit(e.Reservations[place.index]) > 0 }) {
			starts := r.startsIn(place, workloads)
			r.noteQueued(starts, count.queuedMs(starts, limit))
		}
	}
	starts := r.startsIn(place, place.workloads)
	// A wait that a cap explains shows nothing of the reservation's own limit.
	uncapped := slices.Clone(starts)
	for i, s := range uncapped {
		uncapped[i].createdMs += int64(1000 * r.queued[s.source])
	}
	place.queue = count.findLimit(uncapped)
	r.noteQueued(starts, count.queuedMs(starts, place.queue.believed().limit))
}

func (r *record) noteQueued(starts []jobStart, queuedMs []int64) {
	for i, s := range starts {
		// A job cannot be moved to before the window, where nothing is replayed.
		seconds := clamp(r.sinceStart(s.atMs), 0, float64(queuedMs[i])/1000)
		r.queued[s.source] = max(r.queued[s.source], float32(seconds))
	}
}

// startsIn returns the starts of the jobs of some of a reservation's workloads, in order.
func (r *record) startsIn(place *realPlace, workloads []int) []jobStart {
	type jobEnd struct{ atMs, weight int64 }
	var starts []jobStart
	var ends []jobEnd
	for _, i := range r.sourcesOf(workloads) {
		source := r.sources[i]
		if source.StartedMs == 0 {
			continue
		}
		starts = append(starts, jobStart{source: i, createdMs: source.CreatedMs, atMs: source.StartedMs})
		endedMs := max(source.StartedMs+1, cmp.Or(source.EndedMs, source.Span().End*1000))
		ends = append(ends, jobEnd{endedMs, int64(r.weights[i])})
	}
	slices.SortStableFunc(starts, func(a, b jobStart) int { return cmp.Compare(a.atMs, b.atMs) })
	slices.SortFunc(ends, func(a, b jobEnd) int { return cmp.Compare(a.atMs, b.atMs) })

	var running, settled int64
	schedule := capacity.NewSchedule(place.epochs)
	recent := ends // Ends stay recent until other jobs could have started in their stead.
	for i := range starts {
		s := &starts[i]
		for ; len(ends) > 0 && ends[0].atMs <= s.atMs; ends = ends[1:] {
			running -= ends[0].weight
		}
		for ; len(recent) > 0 && recent[0].atMs <= s.atMs-StartUpMs; recent = recent[1:] {
			settled -= recent[0].weight
		}
		weight := int64(r.weights[s.source])
		s.before, s.settings = settled, schedule.Settings(s.atMs/1000, place.index)
		running, settled = running+weight, settled+weight
		s.running = running - weight + 1 // The jobs that a sampled one stands for started at other times.
	}
	for i := len(starts) - 2; i >= 0; i-- {
		if starts[i].atMs == starts[i+1].atMs {
			starts[i].running = starts[i+1].running
		}
	}
	return starts
}

// jobCount reads counts of running jobs that are exact, or that come from a sample of one job in so many.
type jobCount struct{ oneIn int64 }

// noise returns how far sampling can move a count.
func (c jobCount) noise(jobs int64) float64 {
	const deviations = 2.5
	return deviations * math.Sqrt(float64(jobs*(c.oneIn-1)))
}

// queuedMs returns how long before each start its job was pending while a limit was reached.
func (c jobCount) queuedMs(starts []jobStart, limitOf func(history.Settings) int64) []int64 {
	queued := make([]int64, len(starts))
	var fullSince, previousLimit int64
	for i, s := range starts {
		limit := limitOf(*s.settings)
		// When a limit is raised, the jobs that start at once had waited for the old one.
		least := lesserLimit(limit, previousLimit)
		if least == 0 || float64(s.before) < fullShare*float64(least)-c.noise(least) {
			fullSince = s.atMs
		}
		queued[i] = max(0, s.atMs-max(s.createdMs, fullSince))
		if queued[i] <= StartUpMs || limit > 0 && s.running >= limit {
			previousLimit = limit
		}
	}
	return queued
}

// findLimit looks for a number of running jobs, below any target, at which jobs had to wait.
func (c jobCount) findLimit(starts []jobStart) learntQueue {
	const precision = 1e9
	mostRunning := map[*history.Settings]int64{}
	for _, s := range starts {
		if s.settings.Concurrency > 0 && s.atMs-s.createdMs > StartUpMs {
			mostRunning[s.settings] = max(mostRunning[s.settings], s.running)
		}
	}
	// A target explains no wait if the jobs that waited never reached it. If some did, it explains those near it too.
	// Another job may end just as one starts, so the count can be one short of the limit.
	belowTarget := func(s jobStart) bool {
		target := s.settings.Concurrency
		below := float64(s.running+1) < fullShare*float64(target)-c.noise(target) ||
			float64(mostRunning[s.settings]) < float64(target)-c.noise(target)
		return s.settings.MaxSlots > 0 && (target == 0 || below)
	}
	var waited, prompt []int64 // running jobs for each slot, at the starts of jobs that waited and of the others
	for _, s := range starts {
		if !belowTarget(s) {
			continue
		}
		if ratio := precision * s.running / s.settings.MaxSlots; s.atMs-s.createdMs > StartUpMs {
			waited = append(waited, ratio)
		} else {
			prompt = append(prompt, ratio)
		}
	}
	at := func(ratios []int64, percent int64) int64 {
		return percentile.Of(ratios, percentile.Rank(int64(len(ratios)), percent))[0]
	}
	// Jobs that were pending for other reasons started at lower counts, so the limit is near the top.
	ratio := at(waited, 95)
	if c.oneIn > 1 {
		// A sample's counts scatter about the limit, and show one only if jobs waited when they were high.
		ratio = at(waited, 50)
		if len(prompt) == 0 || ratio <= at(prompt, 75) {
			return learntQueue{}
		}
	}
	queue := learntQueue{jobsPerSlot: float64(ratio) / precision}
	var waitedAtLimit, beyondLimit int
	for i, ms := range c.queuedMs(starts, queue.limit) {
		s := starts[i]
		limit := queue.limit(*s.settings)
		excess, tolerance := float64(s.running-limit), limitTolerance*float64(limit)+c.noise(limit)
		switch {
		case limit == s.settings.Concurrency:
		case excess > tolerance:
			beyondLimit++
		case ms > StartUpMs && excess+1 >= -tolerance:
			waitedAtLimit++
			queue.highest = max(queue.highest, limit)
		}
	}
	if waitedAtLimit == 0 || beyondLimit*waitsPerException > waitedAtLimit {
		return learntQueue{}
	}
	queue.suspected = waitedAtLimit < leastQueuedJobs
	return queue
}
