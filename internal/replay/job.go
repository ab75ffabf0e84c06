package replay

import "math"

// job is a job as it would run if it were never queued and never short of slots. Its profile
// is the work that it would do in each second, in slot-milliseconds. Times are in seconds.
type job struct {
	observedMs float64 // its duration, or for a job without one, its time in the window

	first   int32   // the second of its first work, counted from the window's start
	seconds int32   // the length of its profile
	ready   float32 // when it joins the query queue, from the start of its first second
	end     float32 // likewise, when it really ended, less the time that it was queued

	slotMs   float32 // its whole work
	lost     float32 // what its timeline shows it waiting for slots
	queued   float32 // what it really waited in the query queue
	replayed float32 // what it waits for slots when the real settings are replayed with the real start times
	residual float32 // the error in its duration when the real settings are replayed with queues and pipelines

	source   int32 // index in the job set, which is in the order of creation
	workload int32
	step     int32  // index in its workload's steps, or noStep
	weight   uint32 // how many jobs it stands for; zero if its duration does not count
	copies   uint16 // how many such jobs run side by side
	day      uint16 // from the one in which the window starts
	class    uint8  // of its whole work
	lag      uint8  // how long after its timeline it runs; only replicas have any
	coarse   bool   // its bursts are assumed, and with them how long it waited
	atPeak   bool
}

// effect is what a replay did to one job, in seconds.
type effect struct {
	moved    float32 // how much later it was submitted, because of the jobs that it follows
	queued   float32 // its wait in the query queue
	delay    float32 // its wait for slots
	exposure float32 // see the function of that name; it has no unit
}

const (
	// leastShare keeps an estimate from falling far below the time that the job spent not waiting.
	leastShare = 0.5
	// stubbornSeconds is the waiting that need not have come from congestion.
	stubbornSeconds = 1
)

// runChange returns how much longer than it really did a job runs, given how long a replay makes it wait
// for slots. Comparing that with the replay of the real settings cancels most of the replay's own error.
func (j *job) runChange(wait float32) float32 {
	change := wait - j.replayed
	if change >= 0 || j.weight == 0 {
		return change
	}
	// What the replay got wrong about a wait goes away with the wait.
	change += (j.lost - j.replayed) * change / (j.replayed + stubbornSeconds)
	ran := float32(j.observedMs/1000) - j.queued
	return max(change, leastShare*max(0, ran-j.lost)-ran)
}

// endsAt returns when a job ends in a replay, from the window's start.
func (r *reading) endsAt(j *job, e effect) float64 {
	wait := r.workloads[j.workload].corrections[j.class].wait(e)
	return float64(j.first) + float64(j.end) + float64(e.moved) + float64(e.queued) + float64(j.runChange(wait))
}

// movedFirst returns the second of a job's first work, if it is submitted some time later and not queued.
func (j *job) movedFirst(moved float32) float64 { return float64(j.first) + math.Round(float64(moved)) }

func clamp(value, lowest, highest float64) float64 { return min(max(value, lowest), highest) }

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
