package replay

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// At a moment when every job is on time and no pipeline is under way, a replay has forgotten its past, but for
// what the autoscaler holds. So the window is cut at its quietest hours, and the stretches between the cuts run
// side by side, each after a short warm-up. A stretch counts only if the one before it arrives in the
// state in which it started. Otherwise that one goes on instead. The cuts do not depend on the cores.

const (
	mostStretches = 16
	warmUp        = 30 * history.Minute
	// leastJobsToCut keeps the warm-ups from costing more than a small replay does.
	leastJobsToCut = 5000
)

// stretch is a simulation from one cut to the next.
type stretch struct {
	*simulation
	from, until int
	initial     []handover // by reservation with jobs
}

// handover is all that a reservation carries across a cut, beyond what its grouping says.
type handover struct {
	meters meterState
	ends   []float64 // of the running jobs whose work is done, ascending
}

// stretchSeconds returns how far apart the cuts of a replay should be, which is whole days.
func (s *simulation) stretchSeconds() int {
	var jobs int
	for _, r := range s.all {
		jobs += len(r.arrivals) + r.steps
	}
	if jobs < leastJobsToCut {
		return math.MaxInt32
	}
	return int(history.CeilTo(s.window.Period.Seconds()/mostStretches, history.Day))
}

// cuts returns the quietest hour near each multiple of a distance, where there is one outside every run.
func (s *simulation) cuts(distance int) (cuts []int) {
	reach, window := min(distance, history.Day)/2, int(s.window.Period.Seconds())
	for near := distance; near+reach <= window; near += distance {
		best, least := 0, math.Inf(1)
		for hour := near - reach + history.Hour; hour < near+reach; hour += history.Hour {
			if load := s.loadBefore(hour); load < least {
				best, least = hour, load
			}
		}
		if best > 0 {
			cuts = append(cuts, best)
		}
	}
	return cuts
}

// loadBefore weighs the peaks before an hour, the latest most. It is infinite inside a run.
func (s *simulation) loadBefore(hour int) (load float64) {
	const memory = 0.9 // from one minute to the next
	for _, r := range s.all {
		if r.runsAcross[hour/history.Hour] {
			return math.Inf(1)
		}
	}
	for start := hour - warmUp; start < hour; start += history.Minute {
		load *= memory
		for _, r := range s.all {
			load += float64(r.peakIn(start).slotMs)
		}
	}
	return load
}

// runInStretches does what run does for the whole window, on every core, and returns the finished simulation.
func (s *simulation) runInStretches(ctx context.Context, cuts []int) (*simulation, error) {
	stretches, err := s.warmUp(ctx, cuts)
	if err != nil {
		return nil, err
	}
	err = sideBySide(ctx, stretches, func(one *stretch) error {
		return one.run(ctx, one.from, one.until, (*simulation).runMinuteQuickly)
	})
	if err != nil {
		return nil, err
	}
	err = onCore(ctx, func() error {
		for _, next := range stretches[1:] {
			if slices.EqualFunc(s.handOver(next.from), next.initial, sameHandover) {
				next.include(s)
				s = next.simulation
				continue
			}
			next.undo()
			if err := s.run(ctx, next.from, next.until, (*simulation).runMinuteQuickly); err != nil {
				return err
			}
		}
		return s.drain(ctx)
	})
	return s, err
}

// warmUp returns the stretches, without those whose warm-up ends with some job behind.
func (s *simulation) warmUp(ctx context.Context, cuts []int) ([]*stretch, error) {
	stretches := []*stretch{{simulation: s}}
	for _, cut := range cuts {
		stretches = append(stretches, &stretch{from: cut})
	}
	err := sideBySide(ctx, stretches[1:], func(one *stretch) error {
		one.simulation = s.fork(one.from - warmUp)
		err := one.run(ctx, one.from-warmUp, one.from, (*simulation).runMinuteQuickly)
		one.initial = one.handOver(one.from)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.clearEffects()
	for _, progress := range s.progress {
		clear(progress)
	}
	for _, one := range stretches[1:] {
		for _, r := range one.all {
			r.restart(s.window, one.from)
			r.crowdedSeconds, r.overrun, r.peakDemand = 0, 0, 0
		}
	}
	stretches = slices.DeleteFunc(stretches, func(one *stretch) bool { return one.from > 0 && one.initial == nil })
	for i, one := range stretches {
		if one.until = s.end(); i+1 < len(stretches) {
			one.until = stretches[i+1].from
		}
	}
	return stretches, nil
}

func sideBySide(ctx context.Context, stretches []*stretch, run func(*stretch) error) error {
	var group errgroup.Group
	for _, one := range stretches {
		group.Go(func() error { return onCore(ctx, func() error { return run(one) }) })
	}
	return group.Wait()
}

// fork returns a simulation of the same replay that starts later, with every job on time.
func (s *simulation) fork(start int) *simulation {
	later := s.newSimulation()
	later.batchFrom = s.batchFrom
	firstFrom := func(arrivals []arrival, second int) int {
		i, _ := slices.BinarySearchFunc(arrivals, second, func(a arrival, second int) int { return int(a.first) - second })
		return i
	}
	for _, p := range later.pools {
		p.active = p.active[:0]
		for _, r := range p.working {
			r.skipping, r.nextArrival, r.nextRoot = true, firstFrom(r.arrivals, start-r.longestJob), firstFrom(r.roots, start)
		}
	}
	later.nextAbsent, _ = slices.BinarySearchFunc(s.absentRoots, float64(start), func(root keyed[int32], at float64) int {
		return cmp.Compare(root.key, at)
	})
	return later
}

// handOver closes the books at a cut. It returns nil unless every job is on time and no pipeline is under way.
func (s *simulation) handOver(cut int) (handovers []handover) {
	if len(s.stepEnds) > 0 || slices.ContainsFunc(s.all, func(r *reservationState) bool { return !r.skipping }) {
		return nil
	}
	for _, r := range s.all {
		if slices.ContainsFunc(r.paused, func(w worker) bool { return int(w.onTime) > cut && w.exposure > 0 }) {
			return nil
		}
		s.resume(r, cut)
		h := handover{meters: r.stateAt(s.window.Start + int64(cut))}
		for _, end := range r.ends {
			h.ends = append(h.ends, end.key)
		}
		slices.Sort(h.ends)
		handovers = append(handovers, h)
	}
	return handovers
}

func sameHandover(a, b handover) bool { return a.meters == b.meters && slices.Equal(a.ends, b.ends) }

// include adds what an earlier stretch has counted.
func (s *simulation) include(earlier *simulation) {
	for i, r := range s.all {
		other := earlier.all[i]
		r.includeBills(&other.meters)
		r.crowdedSeconds, r.overrun = r.crowdedSeconds+other.crowdedSeconds, r.overrun+other.overrun
		r.peakDemand = max(r.peakDemand, other.peakDemand)
	}
}

// undo forgets what a stretch did to its jobs and runs: those that it would finish if they were on time.
func (one *stretch) undo() {
	for _, r := range one.all {
		for _, a := range r.arrivals {
			if done := int(a.first) + max(1, int(a.seconds)); one.from < done && done <= one.until {
				one.effects[a.job] = effect{}
			}
		}
	}
	for set, progress := range one.progress {
		for i := range progress {
			run := &one.runSets[set].runs[i]
			if start := one.sinceStart(run.StartMs); start < float64(one.from) || start >= float64(one.until) {
				continue
			}
			progress[i] = runProgress{}
			for _, step := range one.steps[run.firstStep:][:len(run.Steps)] {
				if one.placeOf(&step) != nil {
					one.effects[step.job] = effect{}
				}
			}
		}
	}
}
