package sizing

import (
	"context"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Advice is the sizes to apply, and the alternatives.
type Advice struct {
	Current   *Trial
	Chosen    *Trial // Current, if that is kept
	Cheapest  *Trial // without a purchase, however little it saves; nil if nothing is free
	Purchases map[history.Plan]*Trial
	Shortfall *Shortfall
	Binding   *Binding // nil unless a target changes nothing
	Broken    []int    // free reservations whose rules Current breaks by the central estimate
	Losing    []int    // likewise, once the commitments that are about to lapse have gone
	Unmet     []int    // free reservations whose rules Chosen breaks likewise
	Tried     []*Trial // without a purchase
	Marginal  bool     // Current is kept only because a further cut would leave no margin
	// SlowedByMove is the neighbors that the work which moves in slows past their rules, under Chosen.
	SlowedByMove []int
}

// adviser holds what every search of one problem starts from.
type adviser struct {
	problem       *Problem
	benchmarks    *benchmarks
	rules         rules
	contingencies []contingency
	current       *Trial
	broken        []int // as in Advice
	losing        []int // likewise
}

func (p *Problem) adviser(ctx context.Context) (*adviser, error) {
	b, err := p.benchmarks(ctx, p.Base)
	if err != nil {
		return nil, err
	}
	current, err := p.Simulator.Try(ctx, p.Current())
	if err != nil {
		return nil, err
	}
	a := &adviser{problem: p, benchmarks: b, rules: b.rulesFor(p.Base), current: current}
	a.broken = a.rules.centrally().broken(current.Outcome, p.Free())
	a.contingencies, err = b.contingenciesOf(ctx, p.Base)
	if err != nil {
		return nil, err
	}
	a.losing, err = a.failingCertainties(ctx)
	return a, err
}

// Advise sizes the free reservations, with the commitments that they have and with more of some plans.
func (p *Problem) Advise(ctx context.Context, plans []history.Plan) (*Advice, error) {
	a, err := p.adviser(ctx)
	if err != nil {
		return nil, err
	}
	advice := &Advice{Current: a.current, Chosen: a.current, Broken: a.broken, Losing: a.losing}
	if len(p.Free()) == 0 {
		return advice, nil
	}
	s, err := a.cheapest(ctx, p, terms{p.Base, history.NoPlan}, p.start())
	if err != nil {
		return nil, err
	}
	purchases, err := a.purchases(ctx, s, plans)
	if err != nil {
		return nil, err
	}
	advice.Cheapest = a.withoutNeedlessGrowth(ctx, s)
	for _, c := range s.tried {
		advice.Tried = append(advice.Tried, c.Trial)
	}
	steady := a.withoutMarginalCuts(ctx, s, advice.Cheapest)
	if s.err == nil && !a.keeps(steady) {
		advice.Chosen = a.nearestToToday(ctx, s, a.withoutNeedlessCuts(ctx, s, steady), steady)
	}
	advice.Marginal = s.err == nil && a.keeps(steady) && !a.keeps(advice.Cheapest)
	if s.err != nil {
		return nil, s.err
	}
	advice.Unmet = a.rules.centrally().broken(advice.Chosen.Outcome, p.Free())
	advice.SlowedByMove = a.slowedByMove(advice.Chosen)
	advice.Shortfall = a.shortfall(s, advice.Chosen)
	advice.Purchases = p.thatPay(purchases, advice)
	advice.Binding, err = a.binding(ctx, advice.Chosen)
	return advice, err
}

// terms are the scenario whose commitments a search builds on, and the plan that it may buy more of.
type terms struct {
	base scenario.Scenario
	plan history.Plan
}

// cheapest searches without regard to the live sizes, unless that would undercut a recent raise.
func (a *adviser) cheapest(ctx context.Context, p *Problem, t terms, start []scenario.Size) (*search, error) {
	s, err := a.search(ctx, p, t, a.rules, start)
	if err != nil {
		return nil, err
	}
	if s.best.violation > 0 {
		p = p.clone()
		unmet := a.rules.centrally().broken(s.best.Outcome, p.Free())
		for _, i := range unmet {
			p.Reservations[i].Raised = p.Reservations[i].Raised || p.mayStay(i)
		}
		s, err = a.search(ctx, p, t, a.closestRules(s.best.Trial, unmet), s.best.Scenario.Sizes())
		if err != nil {
			return nil, err
		}
	}
	if raised, undercut := p.abovePastRaises(s.best.Trial); undercut {
		return a.cheapest(ctx, raised, t, s.best.Scenario.Sizes())
	}
	return s, nil
}

func (a *adviser) search(
	ctx context.Context, p *Problem, t terms, all rules, start []scenario.Size,
) (_ *search, err error) {
	s := p.newSearch(t.base, t.plan, all)
	s.contingencies = a.contingencies
	if t.plan == history.NoPlan {
		err = s.run(ctx, start)
	} else {
		err = s.runFromFitted(ctx, start)
	}
	if err != nil {
		return nil, err
	}
	s.polish(ctx)
	s.tryOddLiveSizes(ctx)
	return s, s.err
}

// mayStay reports whether nothing but the rules speaks against a reservation's live size.
func (p *Problem) mayStay(reservation int) bool {
	r := &p.Reservations[reservation]
	return r.Live != nil && !r.OutOfBounds && p.Quota == nil
}

// closestRules loosens the rules that even the best sizes break. A target in seconds
// that is out of reach must not lead to slower jobs than today's.
func (a *adviser) closestRules(best *Trial, unmet []int) rules {
	closest := a.rules.closest(best.Outcome)
	for _, i := range unmet {
		if a.problem.mayStay(i) && a.problem.Targeted(i) && a.problem.Reservations[i].Target.SlowdownPercent == nil {
			class := JobClass{Places: []int{i}}
			today, _ := class.read(a.current.Outcome)
			asToday := rule{JobClass: class, limits: []speeds{today.noSlower(noSlowerPercent)}}
			closest = append(closest, asToday.centrally())
		}
	}
	return closest
}

// abovePastRaises returns the problem with recent raises as floors, and whether a trial is below them.
func (p *Problem) abovePastRaises(t *Trial) (raised *Problem, undercut bool) {
	raised = p.clone()
	for _, i := range p.Free() {
		r, atEnd := &raised.Reservations[i], &p.Base.Reservations[i]
		if !r.Raised {
			continue
		}
		r.Raised = false
		r.Bounds.Floor = max(r.Bounds.Floor, min(r.Live.Max, r.Bounds.Ceiling))
		if r.Live.Baseline > atEnd.Baseline {
			r.Bounds.BaselineFloor = max(r.Bounds.BaselineFloor, r.Live.Baseline)
		}
		size := scenario.SizeOf(t.Scenario.Reservations[i].Settings)
		undercut = undercut || size != r.Bounds.Nearest(size, atEnd.Edition, atEnd.Mode)
	}
	return raised, undercut
}

// Needed returns the smallest maximums that keep the rules if the slots that were once open set no limit.
func (p *Problem) Needed(ctx context.Context, from *Trial) (*Trial, error) {
	a, err := p.adviser(ctx)
	if err != nil {
		return nil, err
	}
	unlimited := p.clone()
	for i := range unlimited.Reservations {
		unlimited.Reservations[i].Open = 0
	}
	s := unlimited.newSearch(p.Base, history.NoPlan, a.rules)
	s.free = slices.DeleteFunc(s.free, func(i int) bool { return !a.rules.distances(from.Outcome)[i].isBroken() })
	s.judge(ctx, from.Scenario.Sizes())
	if s.err == nil {
		s.fit(ctx, from.Scenario.Sizes(), baselinesStay)
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.best.Trial, nil
}

// Beside returns the advice with its trials replayed beside the live settings of the reservations other than some.
func (a Advice) Beside(
	ctx context.Context, sim *Simulator, today scenario.Scenario, own []int,
) (_ *Advice, failed error) {
	replayed := map[*Trial]*Trial{}
	beside := func(t *Trial) *Trial {
		if t == nil || replayed[t] != nil || failed != nil {
			return replayed[t]
		}
		sc := t.Scenario
		sc.Reservations = slices.Clone(today.Reservations)
		for _, place := range own {
			sc.Reservations[place] = t.Scenario.Reservations[place]
		}
		if replayed[t], failed = sim.Try(ctx, sc); failed == nil {
			replayed[t].Purchase = t.Purchase
		}
		return replayed[t]
	}
	a.Current, a.Chosen, a.Cheapest = beside(a.Current), beside(a.Chosen), beside(a.Cheapest)
	a.Purchases = maps.Clone(a.Purchases)
	for plan, t := range a.Purchases {
		a.Purchases[plan] = beside(t)
	}
	return &a, failed
}
