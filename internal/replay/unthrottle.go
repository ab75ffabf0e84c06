package replay

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// hiddenDemand is how many times its usage a job may have wanted on top, in
// a second in which its reservation was full, if the history has no runnable units.
const hiddenDemand = 2

// unthrottler turns timelines into the profiles of jobs that are never short of slots.
type unthrottler struct {
	window       history.Window
	workload     *observedWorkload
	hiddenWaits  *usage.Seconds // in which a job without runnable units is taken to have had some
	burstShapeOf func(*job) burstShape
}

// takeTimeline returns a job's timeline as the start of its profile. It is copied only if it is to change.
// Work outside the window becomes idle time.
func (u *unthrottler) takeTimeline(source *history.Job, j *job) []uint32 {
	span := source.Span()
	if !j.isReplica() && !source.Coarse && u.window.SecondsOf(span) == span.Seconds() && !u.mayHaveWaited(source) {
		return source.Timeline.SlotMs
	}
	profile := make([]uint32, span.Seconds())
	for _, piece := range u.window.Pieces {
		shared := piece.Overlap(history.Period{Start: span.Start, End: min(span.End, u.window.End-int64(j.lag))})
		if shared.Seconds() > 0 {
			copy(profile[shared.Start-span.Start:shared.End-span.Start], source.Timeline.SlotMs[shared.Start-span.Start:])
		}
	}
	return profile
}

// mayHaveWaited reports whether any of a job's waiting may have been for slots.
func (u *unthrottler) mayHaveWaited(source *history.Job) bool {
	units := len(source.Timeline.Runnable)
	if source.NoRunnable {
		return units > 0 || u.hiddenWaits.Count(source.Span()) > 0
	}
	return units > longestBackground ||
		units > 0 && u.workload.fullnessIn(source.FirstSecond, int64(source.Timeline.Len())) > roomy
}

// unthrottle turns the timeline that a job has taken into its profile, and sets first, seconds and lost.
func (u *unthrottler) unthrottle(source *history.Job, j *job, profile []uint32) []uint32 {
	j.coarse = source.Coarse
	if u.mayHaveWaited(source) {
		j.lost = float32(u.removeWaits(source, profile))
	}
	lead := slices.IndexFunc(profile, func(work uint32) bool { return work > 0 })
	if lead < 0 {
		start := max(source.CreatedMs, source.StartedMs)/1000 + int64(j.lag) - u.window.Start
		j.first = int32(min(max(0, start), u.window.Period.Seconds()-1))
		return nil
	}
	end := len(profile)
	for profile[end-1] == 0 {
		end--
	}
	j.first, j.seconds = int32(source.FirstSecond+int64(j.lag)+int64(lead)-u.window.Start), int32(end-lead)
	if source.Coarse {
		u.burstShapeOf(j).apply(profile[lead:end])
	}
	return profile[lead:end]
}

// observedJob is a job with the workload that it ran in.
type observedJob struct {
	*history.Job
	workload *observedWorkload
}

// jobSecond is one second of a job's timeline. Times are in seconds.
type jobSecond struct {
	index      int
	from, took float64 // when the job's part of it began, from the timeline's start, and how long that was
	least      float64 // how long its work would have taken if no unit had waited
	fullness   fullness
}

// longestBackground is how many seconds on end most of a job's units may wait beside free slots. A longer
// wait points to work or a limit that the history lacks, which the self-check must not be blind to.
const longestBackground = 30

// eachSecond visits a job's seconds in the window. Without runnable units, it is taken to wait in some hidden ones.
func (j observedJob) eachSecond(window *history.Window, hiddenWaits *usage.Seconds, visit func(jobSecond)) {
	seconds := j.Timeline.Len()
	whole, slotMsPerUnit := window.SecondsOf(j.Span()) == int64(seconds), 1000*j.workload.stream.slotsPerUnit
	start, end := clamp(float64(j.StartedMs-j.FirstSecond*1000)/1000, 0, 0.9), float64(seconds)
	if j.EndedMs != 0 {
		end = clamp(float64(j.EndedMs-j.FirstSecond*1000)/1000, max(start, end-1)+0.1, end)
	}
	var waitingBefore float64
	var starved int
	var minute minuteFullness
	for i, slotMs := range j.Timeline.SlotMs {
		second, work := j.FirstSecond+int64(i), float64(slotMs)
		if i%history.Minute == 0 {
			minute = j.workload.fullnessFrom(second)
		}
		if !whole && !window.Contains(second) {
			waitingBefore = 0
			continue
		}
		waiting := slotMsPerUnit * float64(j.Timeline.RunnableAt(i))
		if j.NoRunnable && hiddenWaits.Has(second) {
			waiting = hiddenDemand * work
		}
		s := jobSecond{index: i, from: float64(i), fullness: minute.at(i)}
		if i == 0 {
			s.from = start
		}
		s.took = min(float64(i+1), end) - s.from
		s.least = s.took
		// Units are read at the end of a second, so each is averaged with the one before.
		if waiting+waitingBefore > 0 {
			s.least = work / (work/s.took + (waitingBefore+waiting)/2)
		}
		if starved++; waiting <= work {
			starved = 0
		}
		if starved > longestBackground && s.fullness < full {
			s.fullness = stalled
		}
		waitingBefore = waiting
		visit(s)
	}
}

// removeWaits shortens each second of a profile by its wait for slots, and returns the seconds saved.
func (u *unthrottler) removeWaits(source *history.Job, profile []uint32) (lost float64) {
	var background backgroundShares
	if !source.NoRunnable {
		background = u.workload.stream.background[classOf(source.SlotMs())]
	}
	observedJob{source, u.workload}.eachSecond(&u.window, u.hiddenWaits, func(s jobSecond) {
		saved := (s.took - s.least) * (1 - background[s.fullness])
		work := profile[s.index]
		profile[s.index] = 0
		addWork(profile[:s.index+1], s.from-lost, s.took-saved, work)
		lost += saved
	})
	return lost
}

// addWork adds work that takes at most a second, from some time on.
func addWork(profile []uint32, at, seconds float64, work uint32) {
	i := min(int(at+1e-9), len(profile)-1)
	if over := at + seconds - float64(i+1); over > 1e-9 && i+1 < len(profile) {
		late := work
		if over < seconds {
			late = uint32(float64(work) * (over / seconds))
		}
		profile[i+1], work = history.AddSlotMs(profile[i+1], late), work-late
	}
	profile[i] = history.AddSlotMs(profile[i], work)
}
