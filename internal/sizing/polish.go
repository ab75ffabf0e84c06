package sizing

import (
	"context"
	"iter"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

const (
	// polishEffort bounds the job-seconds that a search spends on single steps.
	polishEffort = 12_000_000
	// leastSteps is how many steps that must be enough for. A few steps seldom find one that pays.
	leastSteps = 12
	// maxRestarts bounds how many runners-up are searched from.
	maxRestarts = 8
	// sideBySide is how many steps are tried at once. It is fixed, so that results do not depend on the machine.
	sideBySide = 4
)

// shift moves one reservation's baseline and maximum by some steps.
type shift struct {
	reservation        int
	baseline, maxSlots int64
}

// moves yields the changes to try, the likeliest to pay first.
func (s *search) moves(yield func([]shift) bool) {
	for _, by := range [][2]int64{{0, -1}, {-1, -1}, {-1, 0}, {1, 0}, {1, 1}, {0, 1}} {
		for _, i := range s.free {
			if !yield([]shift{{i, by[0], by[1]}}) {
				return
			}
		}
	}
	pairs := [][4]int64{{1, 1, -1, -1}, {1, 0, -1, 0}, {0, 1, 0, -1}, {1, 1, 0, -1}, {0, 1, -1, -1}, {1, 0, 0, -1}}
	for _, by := range pairs {
		for _, i := range s.free {
			for _, k := range s.free {
				if i != k && !yield([]shift{{i, by[0], by[1]}, {k, by[2], by[3]}}) {
					return
				}
			}
		}
	}
}

func (s *search) moved(from *candidate, move []shift) []scenario.Size {
	sizes := from.Scenario.Sizes()
	for _, m := range move {
		sizes[m.reservation].Baseline += m.baseline * capacity.Step
		sizes[m.reservation].Max += m.maxSlots * capacity.Step
	}
	return s.allowed(sizes)
}

// polish takes single steps while they pay. In a small pool one step is much of the
// bill and replays are quick; in a large one it is neither, and the effort runs out.
func (s *search) polish(ctx context.Context) {
	if s.err != nil || newEffort(s.problem.Simulator.Evaluator).of(s.best.Scenario) > polishEffort/leastSteps {
		return
	}
	limit := s.effort.spent + polishEffort
	s.descend(ctx, limit)
	if len(s.free) > 1 && slices.ContainsFunc(s.free, s.borrows) {
		s.restart(ctx, limit)
	}
}

// descend goes on to a local optimum.
func (s *search) descend(ctx context.Context, limit int64) {
	for s.err == nil && s.effort.spent < limit {
		start := s.best
		s.shiftEach(ctx, limit)
		if s.best == start {
			s.shiftAndFit(ctx, limit, s.bestSoFar)
		}
		if s.best == start {
			return
		}
	}
}

// restart tries every move from each of the runners-up that have other baselines. Where
// reservations borrow, moving a baseline can pay only together with further changes.
func (s *search) restart(ctx context.Context, limit int64) {
	used := map[string]bool{baselinesOf(s.best): true}
	for len(used) <= maxRestarts && s.err == nil && s.effort.spent < limit {
		var runnerUp *candidate
		for _, c := range s.tried {
			if (runnerUp == nil || c.betterThan(runnerUp)) && !used[baselinesOf(c)] {
				runnerUp = c
			}
		}
		if runnerUp == nil {
			return
		}
		best := s.best
		used[baselinesOf(runnerUp)] = true
		s.shiftAndFit(ctx, limit, func() *candidate { return runnerUp })
		if s.best != best {
			s.descend(ctx, limit)
		}
	}
}

func baselinesOf(c *candidate) string {
	sizes := c.Scenario.Sizes()
	for i := range sizes {
		sizes[i].Max = 0
	}
	return keyOf(sizes)
}

// affordable yields the sizes that each move leads to from a candidate, while the effort lasts.
func (s *search) affordable(limit int64, from func() *candidate) iter.Seq[[]scenario.Size] {
	return func(yield func([]scenario.Size) bool) {
		for move := range s.moves {
			if s.err != nil || s.effort.spent >= limit {
				return
			}
			sizes := s.moved(from(), move)
			if slices.Equal(sizes, from().Scenario.Sizes()) {
				continue
			}
			if s.judged[keyOf(sizes)] == nil && s.effort.spent+s.effort.of(s.base.Resized(sizes)) >= limit {
				s.effort.spent += effortPerReservation * int64(len(sizes))
			} else if !yield(sizes) {
				return
			}
		}
	}
}

func (s *search) bestSoFar() *candidate { return s.best }

// shiftEach tries each move as it is.
func (s *search) shiftEach(ctx context.Context, limit int64) {
	var batch [][]scenario.Size
	for sizes := range s.affordable(limit, s.bestSoFar) {
		batch = append(batch, sizes)
		if len(batch) == sideBySide {
			s.judgeAll(ctx, batch...)
			batch = nil
		}
	}
	s.judgeAll(ctx, batch...)
}

// shiftAndFit fits the maximums after each move, which finds the changes that
// pay only together, such as a lower baseline with higher maximums all round.
func (s *search) shiftAndFit(ctx context.Context, limit int64, from func() *candidate) {
	for sizes := range s.affordable(limit, from) {
		s.fit(ctx, sizes, baselinesStay)
	}
}
