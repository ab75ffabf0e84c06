package sizing

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// search looks for the cheapest sizes of some reservations. After an error
// it tries nothing more, so its steps need not check for one.
type search struct {
	problem       *Problem
	base          scenario.Scenario // everything but the sizes
	plan          history.Plan      // on which baselines beyond the commitments are bought
	free          []int
	bounds        []Bounds
	rules         rules
	contingencies []contingency

	// onlyRaisesFluid leaves the maximum of a fluid reservation that keeps its rules, since a cut would barely save.
	onlyRaisesFluid bool

	// rulesCanBeKept is true once some sizes keep them without a detour. From then on, only cost can favor a baseline.
	rulesCanBeKept bool

	effort *effort
	best   *candidate
	tried  []*candidate
	judged map[string]*candidate // the same, by their sizes
	err    error
}

// candidate is a trial, judged.
type candidate struct {
	*Trial
	distances    []distance // as rules.distances gives them
	violation    float64
	alsoReplayed []scenario.Scenario
	overQuota    bool
	detour       bool // it adds baseline to get round a bound
}

func (p *Problem) newSearch(base scenario.Scenario, plan history.Plan, all rules) *search {
	return &search{
		problem: p, base: base, plan: plan, rules: all,
		free: p.Free(), bounds: p.bounds(), effort: newEffort(p.Simulator.Evaluator),
		judged: map[string]*candidate{},
	}
}

// run searches from some sizes.
func (s *search) run(ctx context.Context, start []scenario.Size) error {
	start = s.allowed(start)
	s.judge(ctx, start)
	if s.err != nil {
		return s.err
	}
	for _, i := range s.free {
		// Sizes above the load tell nothing, and the search would creep down from them.
		ample := s.ample(i)
		start[i] = s.nearest(i, scenario.Size{Baseline: min(start[i].Baseline, ample), Max: min(start[i].Max, ample)})
	}
	s.judge(ctx, start)
	if slices.ContainsFunc(s.free, s.cannotAutoscale) {
		s.fit(ctx, start, baselineFollows)
	}
	s.placeBaselines(ctx)
	return s.err
}

// judge tries some sizes, and keeps them if they are the best so far.
func (s *search) judge(ctx context.Context, sizes []scenario.Size) *candidate {
	return s.judgeAll(ctx, sizes)[0]
}

// judgeAll tries several sizes side by side, and keeps the best so far. Their order settles ties.
func (s *search) judgeAll(ctx context.Context, batch ...[]scenario.Size) []*candidate {
	candidates := make([]*candidate, len(batch))
	group, groupCtx := errgroup.WithContext(ctx)
	for k, sizes := range batch {
		candidates[k] = s.judged[keyOf(sizes)]
		if candidates[k] == nil && s.err == nil {
			group.Go(func() (err error) {
				candidates[k], err = s.assess(groupCtx, s.base.Resized(sizes))
				return err
			})
		}
	}
	s.err = cmp.Or(s.err, group.Wait(), context.Cause(ctx))
	if s.err != nil {
		return slices.Repeat([]*candidate{s.best}, len(batch))
	}
	for k, c := range candidates {
		if key := keyOf(batch[k]); s.judged[key] == nil {
			s.judged[key], s.tried = c, append(s.tried, c)
			s.effort.add(c.Scenario)
			for _, also := range c.alsoReplayed {
				s.effort.add(also)
			}
		}
		s.rulesCanBeKept = s.rulesCanBeKept || c.violation == 0 && !c.detour && !c.overQuota
	}
	for _, c := range s.tried {
		c.detour = c.detour && !s.rulesCanBeKept
		if s.best == nil || c.betterThan(s.best) {
			s.best = c
		}
	}
	progress.Report(ctx, "trying sizes", int64(len(s.tried)), 0)
	return candidates
}

func keyOf(sizes []scenario.Size) string {
	key := make([]byte, 0, 4*len(sizes))
	for _, size := range sizes {
		key = binary.AppendVarint(binary.AppendVarint(key, size.Baseline), size.Max)
	}
	return string(key)
}

func (s *search) assess(ctx context.Context, sc scenario.Scenario) (*candidate, error) {
	trial, err := s.problem.tryBuying(ctx, sc, s.plan)
	if err != nil {
		return nil, err
	}
	c := &candidate{Trial: trial, distances: s.rules.distances(trial.Outcome)}
	c.overQuota = s.problem.Quota != nil && sc.Total().Max > *s.problem.Quota
	if err := cmp.Or(s.judgeContingencies(ctx, sc, c), s.judgeBaselines(ctx, c)); err != nil {
		return nil, err
	}
	c.violation = violation(c.distances)
	return c, nil
}

// judgeBaselines marks a candidate that adds uncommitted baseline without lowering the bill. Without
// a target, that could only be a way round a cap or a ceiling, by slots that a neighbor then borrows.
func (s *search) judgeBaselines(ctx context.Context, c *candidate) error {
	p, sizes := s.problem, c.Scenario.Sizes()
	allowed := max(c.Scenario.Committed(p.Edition), p.Current().Pool(p.Edition).Baseline())
	added := c.Scenario.Pool(p.Edition).Baseline() - allowed
	if added <= 0 || s.rulesCanBeKept || slices.ContainsFunc(s.free, p.Targeted) {
		return nil
	}
	for _, i := range s.free {
		least := s.nearest(i, scenario.Size{}).Baseline
		if live := p.Reservations[i].Live; live != nil {
			least = max(least, live.Baseline)
		}
		if cut := min(added, sizes[i].Baseline-least); cut > 0 && !s.cannotAutoscale(i) {
			sizes[i].Baseline, added = sizes[i].Baseline-cut, added-cut
		}
	}
	if slices.Equal(sizes, c.Scenario.Sizes()) {
		return nil
	}
	without, err := p.Simulator.Try(ctx, c.Scenario.Resized(sizes))
	if err == nil {
		c.detour = compareRoughly(c.Bill.Total(), without.Bill.Total()) >= 0
		c.alsoReplayed = append(c.alsoReplayed, without.Scenario)
	}
	return err
}

// tryBuying tries a scenario with the baseline beyond its commitments bought on a plan, if there is one.
func (p *Problem) tryBuying(ctx context.Context, sc scenario.Scenario, plan history.Plan) (*Trial, error) {
	var purchase int64
	if plan != history.NoPlan {
		uncovered := sc.Pool(p.Edition).Baseline() - sc.Committed(p.Edition) - p.MaybeCommitted
		purchase = history.FloorTo(max(0, uncovered), capacity.Step)
	}
	if purchase > 0 {
		sc = sc.Buying(p.Edition, history.CommitmentChange{Slots: purchase, Plan: plan})
	}
	trial, err := p.Simulator.Try(ctx, sc)
	if err == nil {
		trial.Purchase = purchase
	}
	return trial, err
}

// betterThan orders by the quota, detours, the rules, cost, baseline and maximum.
func (c *candidate) betterThan(other *candidate) bool {
	if c.overQuota != other.overQuota {
		return other.overQuota
	}
	if c.detour != other.detour {
		return other.detour
	}
	size, otherSize := c.Scenario.Total(), other.Scenario.Total()
	return cmp.Or(
		compareRoughly(c.violation, other.violation), compareRoughly(c.Bill.Total(), other.Bill.Total()),
		cmp.Compare(size.Baseline, otherSize.Baseline), cmp.Compare(size.Max, otherSize.Max),
	) < 0
}

// compareRoughly ignores differences that only the order of additions makes.
func compareRoughly(a, b float64) int {
	if math.Abs(a-b) <= 1e-9*max(a, b) {
		return 0
	}
	return cmp.Compare(a, b)
}

// nearest returns the nearest size that a reservation's bounds and the service allow.
func (s *search) nearest(reservation int, size scenario.Size) scenario.Size {
	r := &s.base.Reservations[reservation]
	return s.bounds[reservation].Nearest(size, r.Edition, r.Mode)
}

// allowed moves the free reservations of some sizes within their bounds.
func (s *search) allowed(sizes []scenario.Size) []scenario.Size {
	sizes = slices.Clone(sizes)
	for _, i := range s.free {
		if !s.mayKeep(i, sizes[i]) {
			sizes[i] = s.nearest(i, sizes[i])
		}
	}
	return sizes
}

// mayKeep reports whether a size is a reservation's live one and within its bounds. It need not be whole steps.
func (s *search) mayKeep(reservation int, size scenario.Size) bool {
	live := s.problem.Reservations[reservation].Live
	return live != nil && size == *live && s.bounds[reservation].contain(size) &&
		s.base.Reservations[reservation].Edition == s.problem.Edition
}

// ample returns a maximum beyond which a reservation's jobs get no faster.
func (s *search) ample(reservation int) int64 { return ampleSlots(s.best.Trial, reservation) }

func ampleSlots(t *Trial, reservation int) int64 {
	return max(capacity.Step, capacity.RoundUp(t.Outcome.Reservations[reservation].PeakDemand))
}

func (s *search) cannotAutoscale(reservation int) bool {
	return s.base.Reservations[reservation].Mode == history.IdleSlotsOnly
}
