package replay

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
)

// placeResult is what is kept of one place's replay.
type placeResult struct {
	facts *groupingFacts
	summary
	autoscaled, served bothBills
	overtime           capacity.Levels
	overrun            float64
	crowdedSeconds     float64
	starved            bool

	// These are only of a replay that is never short.
	peakDemand float64
	peakJobs   int64 // at least as many as run at once, if their queue is known
}

// results sums up a finished simulation, by reservation with jobs.
func (s *simulation) results() (results []*placeResult) {
	s.findResidualShares()
	for _, r := range s.all {
		result := &placeResult{
			facts: r.facts(), summary: r.summarize(s), autoscaled: r.autoscaled.close(), served: r.served.close(),
			overtime: r.overtime, overrun: r.overrun, crowdedSeconds: r.crowdedSeconds,
			starved: r.starves(), peakDemand: r.peakDemand,
		}
		if !r.pool.keepsBaselines() {
			result.served = result.autoscaled
		}
		if r.neverShort && s.queueOf(r.workloads).jobsPerSlot > 0 {
			result.peakJobs = int64(slices.Max(r.mostRunning(s.effects)))
		}
		results = append(results, result)
	}
	return results
}

// starves reports whether a reservation never has a slot, or none at a time when one of its jobs really had some.
func (r *reservationState) starves() bool {
	hasSlots := func(epoch capacity.Epoch, reservation int) bool {
		reach, _ := epoch.Alone(reservation)
		return reach > 0
	}
	epochs, open := r.pool.epochs, make([]bool, len(r.pool.epochs))
	for i, epoch := range epochs {
		open[i] = hasSlots(epoch, r.index)
	}
	if !slices.Contains(open, !open[0]) {
		return !open[0]
	}
	for _, j := range r.jobs {
		second, real := r.reading.window.Start+int64(j.first), r.reading.observed[j.workload].place
		if !open[capacity.EpochAt(epochs, second)] && j.seconds > 0 && !j.isReplica() &&
			(real.epochs == nil || hasSlots(real.epochs[capacity.EpochAt(real.epochs, second)], real.index)) {
			return true
		}
	}
	return false
}

// bytesOf returns about how much memory some results take.
func bytesOf(results []*placeResult) (bytes int) {
	const perPlace, perHour, perDay, perProject, perValue = 1000, 32, 64, 256, 16
	for _, result := range results {
		bytes += perPlace + perDay*len(result.days) + perProject*len(result.projects)
		for _, bill := range result.autoscaled {
			bytes += len(bill.hours) * (perHour + len(bill.levels))
		}
		for _, p := range result.projects {
			bytes += perValue * len(p.slowest.ms)
			for _, set := range p.runSets {
				bytes += perValue * len(set.longest)
			}
		}
	}
	return bytes
}
