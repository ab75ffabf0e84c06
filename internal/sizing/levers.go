package sizing

import (
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Levers are what the best setup may change beyond sizes.
type Levers struct{ FluidScaling, IdleSharing, Assignments, StandardEdition bool }

const (
	// leverEffort bounds the job-seconds that are spent on moves and merges, unless the location is so large
	// that it would allow fewer than leverReplays replays of it.
	leverEffort  = 150_000_000
	leverReplays = 8
	// leastGain is the share of the bill that a move, a merge or another edition must save to be worth the trouble.
	leastGain = 0.005
)

// leverSearch improves a setup one change at a time, and keeps each that is cheaper and keeps the rules.
// After an error it tries nothing more.
type leverSearch struct {
	problem    *Problem
	benchmarks *benchmarks
	effort     *effort
	limit      int64
	best       *Trial
	err        error
}

// Best returns the cheapest setup found that keeps the rules with the commitments that there are. It starts
// from recommended sizes, and every job class may stay as slow as it is under those.
func (p *Problem) Best(ctx context.Context, sizes []scenario.Size, levers Levers) (*Trial, error) {
	b, start, err := p.benchmarksFrom(ctx, sizes)
	if err != nil {
		return nil, err
	}
	raised, _ := p.abovePastRaises(start)
	l := &leverSearch{problem: raised, benchmarks: b, effort: newEffort(p.Location.Evaluator), best: start}
	l.effort.add(start.Setup)
	l.limit = max(leverEffort, leverReplays*l.effort.spent)

	// Fluid scaling and sharing cost nothing, and change what every move is worth, so they come first.
	if levers.FluidScaling {
		l.scaleFluidly(ctx)
	}
	if levers.IdleSharing {
		l.shareIdleSlots(ctx)
	}
	if levers.Assignments {
		l.moveFromOnDemand(ctx)
		l.moveToOnDemand(ctx)
	}
	if l.best != start {
		l.resize(ctx)
	}
	resized := l.best
	if levers.Assignments {
		l.merge(ctx)
	}
	if levers.StandardEdition {
		l.changeToStandard(ctx)
	}
	if l.best != resized {
		l.resize(ctx)
	}
	if l.err != nil {
		return nil, l.err
	}
	return p.Location.Try(ctx, l.withoutIdleChanges())
}

// withoutIdleChanges returns the best setup, in which a reservation that has no slots left changes nothing else.
func (l *leverSearch) withoutIdleChanges() scenario.Scenario {
	setup := l.best.Setup
	for _, i := range l.problem.Free() {
		if setup.Reservations[i].MaxSlots == 0 && len(setup.WorkloadsIn(i)) == 0 {
			setup = setup.Edited(i, func(r *scenario.Reservation) { *r = l.problem.Base.Reservations[i] })
			setup = setup.WithSize(i, scenario.Size{})
		}
	}
	return setup
}

// benchmarksFrom returns the benchmarks that accept some recommended sizes, and the trial of those.
func (p *Problem) benchmarksFrom(ctx context.Context, recommended []scenario.Size) (*benchmarks, *Trial, error) {
	b, err := p.benchmarks(ctx)
	if err != nil {
		return nil, nil, err
	}
	start, err := p.Location.Try(ctx, p.Base.Resized(recommended))
	if err != nil {
		return nil, nil, err
	}
	b.accepted = []*replay.Outcome{start.Outcome}
	return b, start, nil
}

// searchIn prepares a search for the sizes of a setup. A reservation without work keeps the size that it is given.
func (l *leverSearch) searchIn(ctx context.Context, setup scenario.Scenario) *search {
	p := l.problem.clone()
	for i := range p.Reservations {
		r, workloads := &p.Reservations[i], setup.WorkloadsIn(i)
		r.Free = r.Free && len(workloads) > 0
		if slices.ContainsFunc(workloads, func(w int) bool { return p.Base.Places[w] != i }) {
			r.Open = 0 // Work that moves in brings the slots that were open to it.
		}
	}
	s := p.newSearch(setup, history.NoPlan, l.benchmarks.rulesFor(setup))
	s.effort, s.err, s.onlyRaisesFluid = l.effort, l.err, true
	if s.err == nil {
		s.worst, s.err = l.problem.worstCaseRules(ctx, l.benchmarks, setup)
	}
	return s
}

// attempt replays a changed setup, and raises the maximums that no longer keep the rules.
// It returns the result if that saves more than some amount, and otherwise nil.
func (l *leverSearch) attempt(ctx context.Context, setup scenario.Scenario, gain float64) *Trial {
	s := l.searchIn(ctx, setup)
	c := s.judge(ctx, s.allowed(setup.Sizes()))
	if s.err == nil && c.violation > 0 && l.saves(c.Trial, gain) {
		s.free = slices.DeleteFunc(s.free, func(i int) bool { return c.excesses[i] <= 0 })
		s.fit(ctx, c.Setup.Sizes(), baselinesStay)
	}
	progress.Report(ctx, "trying levers", l.effort.spent, l.limit)
	return l.resultOf(s, gain)
}

// resultOf returns the best of a search if that keeps the rules and saves more than some amount, and otherwise nil.
func (l *leverSearch) resultOf(s *search, gain float64) *Trial {
	l.err = s.err
	if s.err != nil || s.best.violation > 0 || s.best.overQuota || !l.saves(s.best.Trial, gain) {
		return nil
	}
	return s.best.Trial
}

func (l *leverSearch) saves(t *Trial, gain float64) bool {
	return t.Bill.Total() < l.best.Bill.Total()-gain
}

// keep makes a trial the best, and reports whether there was one.
func (l *leverSearch) keep(t *Trial) bool {
	if t != nil {
		l.best = t
	}
	return t != nil
}

// worthwhileGain returns what a change that has a risk must save a month.
func (l *leverSearch) worthwhileGain() float64 { return max(1, leastGain*l.best.Bill.Total()) }

func (l *leverSearch) canGoOn() bool { return l.err == nil && l.effort.spent < l.limit }

// inUse returns the free reservations that have work.
func (l *leverSearch) inUse() []int {
	return slices.DeleteFunc(l.problem.Free(), func(i int) bool { return len(l.best.Setup.WorkloadsIn(i)) == 0 })
}

// editedWhere returns the best setup with a change to each reservation in use, and those that it changed.
func (l *leverSearch) editedWhere(edit func(*scenario.Reservation)) (setup scenario.Scenario, changed []int) {
	setup = l.best.Setup
	for _, i := range l.inUse() {
		setup = setup.Edited(i, edit)
		if setup.Reservations[i] != l.best.Setup.Reservations[i] {
			changed = append(changed, i)
		}
	}
	return setup, changed
}

func (l *leverSearch) scaleFluidly(ctx context.Context) {
	if setup, changed := l.editedWhere(func(r *scenario.Reservation) { r.Fluid = true }); len(changed) > 0 {
		l.keep(l.attempt(ctx, setup, 1))
	}
}

// shareIdleSlots lets every reservation borrow or, where that would slow another that does, one at a time.
func (l *leverSearch) shareIdleSlots(ctx context.Context) {
	borrow := func(r *scenario.Reservation) {
		r.IgnoreIdle = r.IgnoreIdle && (r.Mode != history.NoScalingMode || !capacity.HasBaselines(r.Edition))
	}
	setup, changed := l.editedWhere(borrow)
	if len(changed) == 0 || setup.Pool(l.problem.Edition).Standing() == 0 || l.keep(l.attempt(ctx, setup, 1)) {
		return
	}
	for _, i := range changed {
		if len(changed) > 1 && l.canGoOn() {
			l.keep(l.attempt(ctx, l.best.Setup.Edited(i, borrow), 1))
		}
	}
}

// resize searches for sizes again. Under fluid scaling a maximum barely changes
// the bill, so there it does that only if some baseline has lost its purpose.
func (l *leverSearch) resize(ctx context.Context) {
	s, pool := l.searchIn(ctx, l.best.Setup), l.best.Setup.Pool(l.problem.Edition)
	holdsSlots := func(i int) bool { return !l.best.Setup.Reservations[i].Fluid }
	allBorrow := !slices.ContainsFunc(s.free, func(i int) bool { return !s.borrows(i) })
	baselinesStand := pool.Baseline() <= pool.Committed && (allBorrow || pool.Committed == 0)
	if len(s.free) == 0 || baselinesStand && !slices.ContainsFunc(s.free, holdsSlots) {
		l.err = s.err
		return
	}
	s.err = s.run(ctx, l.best.Setup.Sizes())
	s.polish(ctx)
	l.keep(l.resultOf(s, l.worthwhileGain()))
}
