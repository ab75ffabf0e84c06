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

// Levers are what the best scenario may change beyond sizes.
type Levers struct{ FluidScaling, IdleSharing, Assignments, Routing, StandardEdition bool }

const (
	// leverEffort bounds the job-seconds that are spent on moves and merges, unless the location is so large
	// that it would allow fewer than leverReplays replays of it.
	leverEffort  = 150_000_000
	leverReplays = 8
	// leastGain is the share of the bill that a move, a merge or another edition must save to be worth the trouble.
	leastGain = 0.005
)

// leverSearch improves a scenario one change at a time, and keeps each that is cheaper and keeps the rules.
// After an error it tries nothing more.
type leverSearch struct {
	problem    *Problem
	benchmarks *benchmarks
	mayMove    func(workload int) bool
	effort     *effort
	limit      int64
	best       *Trial
	err        error
}

// Best returns the cheapest scenario found that keeps the rules with the commitments that there are. It starts
// from recommended sizes, and every job class may stay as slow as it is under those. It moves only some workloads.
func (p *Problem) Best(
	ctx context.Context, sizes []scenario.Size, levers Levers, mayMove func(workload int) bool,
) (*Trial, error) {
	b, start, err := p.benchmarksFrom(ctx, sizes)
	if err != nil {
		return nil, err
	}
	raised, _ := p.abovePastRaises(start)
	l := &leverSearch{problem: raised, benchmarks: b, mayMove: mayMove, best: start}
	l.effort = newEffort(p.Simulator.Evaluator)
	l.effort.add(start.Scenario)
	l.limit = max(leverEffort, leverReplays*l.effort.spent)

	// Fluid scaling and sharing cost nothing, and change what every move is worth, so they come first.
	if levers.FluidScaling {
		l.scaleFluidly(ctx)
	}
	if levers.IdleSharing {
		l.shareIdleSlots(ctx)
	}
	if unmoved := l.best; levers.Assignments {
		l.moveFromOnDemand(ctx)
		if levers.Routing && l.best != unmoved {
			l.routeInstead(ctx, unmoved)
		}
	}
	// Single queries are routed before their projects are moved, which would take the others along.
	if levers.Routing {
		l.route(ctx)
	}
	if routed := l.best; levers.Assignments {
		l.moveToOnDemand(ctx)
		if levers.Routing && l.best != routed {
			l.route(ctx)
		}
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
	return p.Simulator.Try(ctx, l.withoutIdleChanges())
}

// withoutIdleChanges returns the best scenario, in which a reservation that has no slots left changes nothing else.
func (l *leverSearch) withoutIdleChanges() scenario.Scenario {
	sc := l.best.Scenario.WithoutIdleRoutes()
	for _, i := range l.problem.Free() {
		if sc.Reservations[i].MaxSlots == 0 && len(sc.WorkloadsIn(i)) == 0 {
			sc = sc.Edited(i, func(r *scenario.Reservation) { *r = l.problem.Base.Reservations[i] })
			sc = sc.WithSize(i, scenario.Size{})
		}
	}
	return sc
}

// benchmarksFrom returns the benchmarks that accept some recommended sizes, and the trial of those.
func (p *Problem) benchmarksFrom(ctx context.Context, recommended []scenario.Size) (*benchmarks, *Trial, error) {
	b, err := p.benchmarks(ctx, p.Base)
	if err != nil {
		return nil, nil, err
	}
	start, err := p.Simulator.Try(ctx, p.Base.Resized(recommended))
	if err != nil {
		return nil, nil, err
	}
	b.accepted = []*replay.Outcome{start.Outcome}
	return b, start, nil
}

// searchIn prepares a search for the sizes of a scenario. A reservation without work keeps the size that it is given.
func (l *leverSearch) searchIn(ctx context.Context, sc scenario.Scenario) *search {
	p := l.problem.clone()
	for i := range p.Reservations {
		r, workloads := &p.Reservations[i], sc.WorkloadsIn(i)
		r.Free = r.Free && len(workloads) > 0
		if slices.ContainsFunc(workloads, func(w int) bool { return p.Base.Places[w] != i }) {
			r.Open = 0 // Work that moves in brings the slots that were open to it.
		}
	}
	s := p.newSearch(sc, history.NoPlan, l.benchmarks.rulesFor(sc))
	s.effort, s.err, s.onlyRaisesFluid = l.effort, l.err, true
	if s.err == nil {
		s.contingencies, s.err = l.benchmarks.contingenciesOf(ctx, sc)
	}
	return s
}

// attempt replays a changed scenario, and raises the maximums that no longer keep the rules.
// It returns the result if that saves more than some amount, and otherwise nil.
func (l *leverSearch) attempt(ctx context.Context, sc scenario.Scenario, gain float64) *Trial {
	if l.failsJobs(sc) {
		return nil
	}
	s := l.searchIn(ctx, sc)
	c := s.judge(ctx, s.allowed(sc.Sizes()))
	if s.err == nil && c.violation > 0 && l.saves(c.Trial, gain) {
		s.free = slices.DeleteFunc(s.free, func(i int) bool { return !c.distances[i].isBroken() })
		s.fit(ctx, c.Scenario.Sizes(), baselinesStay)
	}
	progress.Report(ctx, "trying levers", l.effort.spent, l.limit)
	return l.resultOf(s, gain)
}

// failsJobs reports whether BigQuery may refuse or end some jobs after a change.
func (l *leverSearch) failsJobs(sc scenario.Scenario) bool {
	return len(sc.Failures(l.problem.Base, scenario.RoomToSpare)) > 0
}

// resultOf returns the best of a search if that keeps the rules and saves more than some amount, and otherwise nil.
func (l *leverSearch) resultOf(s *search, gain float64) *Trial {
	l.err = s.err
	if s.err != nil || s.best.violation > 0 || s.best.overQuota || s.best.detour || !l.saves(s.best.Trial, gain) {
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
	return slices.DeleteFunc(l.problem.Free(), func(i int) bool { return len(l.best.Scenario.WorkloadsIn(i)) == 0 })
}

// editedWhere returns the best scenario with a change to each reservation in use, and those that it changed.
func (l *leverSearch) editedWhere(edit func(*scenario.Reservation)) (sc scenario.Scenario, changed []int) {
	sc = l.best.Scenario
	for _, i := range l.inUse() {
		sc = sc.Edited(i, edit)
		if sc.Reservations[i] != l.best.Scenario.Reservations[i] {
			changed = append(changed, i)
		}
	}
	return sc, changed
}

// scaleFluidly turns fluid scaling on where it saves, now or once a commitment that is due has ended.
// Committed baselines can hide all that it saves, and would then be renewed for slots that are only held.
func (l *leverSearch) scaleFluidly(ctx context.Context) {
	sc, changed := l.editedWhere(func(r *scenario.Reservation) { r.Fluid = true })
	if len(changed) == 0 || l.keep(l.attempt(ctx, sc, 1)) || !l.problem.RenewalDue || l.err != nil {
		return
	}
	uncommitted := func(sc scenario.Scenario) scenario.Scenario {
		for _, i := range changed {
			sc = sc.WithSize(i, scenario.Size{Max: sc.Reach(i)})
		}
		return sc.WithCommitments(l.problem.Edition)
	}
	trials, err := l.problem.Simulator.TryAll(ctx, uncommitted(l.best.Scenario), uncommitted(sc))
	if l.err = err; err == nil && trials[0].Bill.Total()-trials[1].Bill.Total() > l.worthwhileGain() {
		l.keep(l.attempt(ctx, sc, -1))
	}
}

// shareIdleSlots lets every reservation borrow or, where that would slow another that does, one at a time.
func (l *leverSearch) shareIdleSlots(ctx context.Context) {
	borrow := func(r *scenario.Reservation) {
		r.IgnoreIdle = r.IgnoreIdle && (r.Mode != history.NoScalingMode || !capacity.HasBaselines(r.Edition))
	}
	sc, changed := l.editedWhere(borrow)
	if len(changed) == 0 || sc.Pool(l.problem.Edition).Standing() == 0 || l.keep(l.attempt(ctx, sc, 1)) {
		return
	}
	for _, i := range changed {
		if len(changed) > 1 && l.canGoOn() {
			l.keep(l.attempt(ctx, l.best.Scenario.Edited(i, borrow), 1))
		}
	}
}

// resize searches for sizes again. Under fluid scaling a maximum barely changes
// the bill, so there it does that only if some baseline has lost its purpose.
func (l *leverSearch) resize(ctx context.Context) {
	s, pool := l.searchIn(ctx, l.best.Scenario), l.best.Scenario.Pool(l.problem.Edition)
	holdsSlots := func(i int) bool { return !l.best.Scenario.Reservations[i].Fluid }
	allBorrow := !slices.ContainsFunc(s.free, func(i int) bool { return !s.borrows(i) })
	baselinesStand := pool.Baseline() <= pool.Committed && (allBorrow || pool.Committed == 0)
	if len(s.free) == 0 || baselinesStand && !slices.ContainsFunc(s.free, holdsSlots) {
		l.err = s.err
		return
	}
	s.err = s.run(ctx, l.best.Scenario.Sizes())
	s.polish(ctx)
	l.keep(l.resultOf(s, l.worthwhileGain()))
}
