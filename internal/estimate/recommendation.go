package estimate

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
)

// Recommendation sizes a scope.
func (e *Estimator) Recommendation(ctx context.Context, query RecommendationQuery) (*result.Recommendation, error) {
	return remembered(ctx, e, questionOf(query), query, func(l *loaded) (*result.Recommendation, error) {
		return e.recommend(ctx, l, query)
	})
}

func questionOf(query RecommendationQuery) question {
	q := question{scope: query.Scope, newEdition: query.TargetEdition, advises: true}
	q.newNames = sortedKeys(query.Overrides)
	if query.uses(Routing) {
		q.details = history.Details{Queries: true, Labels: true}
	}
	return q
}

// assessment is the reservations that a recommendation answers for, and how far their history can be relied on.
type assessment struct {
	loaded *loaded
	query  RecommendationQuery
	all    []sized
	trust  trust.Report
}

// solution is what the search made of a scope's pool. It does not change once it is found.
type solution struct {
	assessment
	sim     *simulation // which bills only the pool
	problem *sizing.Problem
	advice  *sizing.Advice // with the neighbors at their live settings
	places  []int          // of the assessment's reservations
	today   *sizing.Trial
	before  *replay.Outcome // how fast the jobs are today, grouped as the advice groups them
}

func (e *Estimator) recommend(
	ctx context.Context, l *loaded, query RecommendationQuery,
) (*result.Recommendation, error) {
	a, err := assess(l, query)
	if err != nil {
		return nil, err
	}
	out, report := recommendationOf(a, nil), a.trust
	// Even where every reservation is held, there may be a cost to estimate.
	hasCost := func(r sized) bool {
		return r.live != nil && r.known.Account().Used > 0 && l.tariff.Prices.Rates(l.Pool.Edition).PayAsYouGo > 0
	}
	if slices.ContainsFunc(a.all, sized.free) || slices.ContainsFunc(a.all, hasCost) {
		s, err := e.solve(ctx, a)
		if err != nil {
			return nil, err
		}
		var findings []finding.Finding
		if out, findings, err = e.describe(ctx, s); err != nil {
			return nil, err
		}
		report = s.trust.Noting(findings...)
	}
	var free []string
	added := out.MaxSlots
	for _, r := range a.all {
		added -= valueOr(r.live, history.Settings{}).MaxSlots
		if r.free() {
			free = append(free, r.name)
		}
	}
	if len(free) == 0 {
		out.Status, out.Reason = result.InsufficientHistory, whyNothingIsSized(a.all)
	}
	if out.Status != result.StayOnDemand {
		report = report.Noting(quotaFindings(l.Location, added, query.SlotQuota)...)
	}
	report = report.Noting(holdFindings(l, a.all)...).Noting(trust.Pressure(l.Scope, free)...)
	out.Common = l.common(query.GrowthPercent, report)
	return out, nil
}

func (e *Estimator) solve(ctx context.Context, a *assessment) (*solution, error) {
	l := a.loaded
	if l.tariff.Prices.Rates(l.Pool.Edition).PayAsYouGo == 0 {
		return nil, fmt.Errorf("no price of %s slots is known for %q in %s, and a recommendation compares costs: "+
			"set the provider's prices", l.Pool.Edition, l.Location.Name(), l.tariff.Prices.Currency)
	}
	trend := begin(func() (sizing.Trend, error) { return e.trend(ctx, l) })
	streams := l.today.StreamsFor(l.Scope)
	if len(a.query.levers()) > 0 { // The levers need every job, and the two searches can then share their replays.
		streams = e.widened(streams, l.Location.Streams)
	}
	sim, err := e.simulate(ctx, l, streams, nil, a.query.uses(Routing) && len(streams) == len(l.Location.Streams))
	if err != nil {
		return nil, err
	}
	s := &solution{assessment: *a, sim: sim.only(l.Pool.Edition)}
	s.trust = a.trust.Replayed(l.Scope, sim.today, sim.replayer.SelfCheck)
	s.trust = s.trust.Shrinking(l.Scope, sim.today, sim.replayer.SelfCheck)
	today, planned := sim.today.ForScope(l.Scope, growthFactor(a.query.GrowthPercent), namesOf(a.all))
	for _, r := range a.all {
		s.places = append(s.places, planned.Index(r.name))
	}
	problem, findings, err := problemOf(ctx, &s.assessment, s.sim, today, planned)
	if err != nil {
		return nil, err
	}
	s.problem, s.trust = problem, s.trust.Noting(findings...)
	if problem.Trend, err = trend(); err != nil {
		return nil, err
	}
	var plans []history.Plan
	if capacity.HasBaselines(problem.Edition) && !s.noPurchase() {
		plans = sizing.Plans
	}
	if s.advice, err = problem.Advise(ctx, plans); err != nil {
		return nil, err
	}
	for _, i := range problem.Free() {
		if s.advice.Chosen.Outcome.Reservations[i].Starved {
			return nil, &ArgumentError{"max_slots_ceiling", fmt.Sprintf(
				"Within the bounds, %s could get no slots at all, because it does not autoscale. "+
					"Raise max_slots_ceiling or slot_quota, or change its scaling mode.", s.named(i))}
		}
	}
	if s.advice, err = s.advice.Beside(ctx, &s.sim.Simulator, today, s.places); err != nil {
		return nil, err
	}
	if s.today, err = s.sim.Try(ctx, today); err != nil {
		return nil, err
	}
	s.before = s.today.Outcome
	if !slices.Equal(today.Places, planned.Places) {
		s.before, err = sim.replayer.Observed(ctx, planned)
	}
	return s, err
}

// noPurchase reports whether the history is too doubtful for any commitment of the pool to be judged.
func (s *solution) noPurchase() bool {
	names := []string{s.loaded.Target()}
	for i := 0; !s.loaded.OnDemand && i < len(s.loaded.Pool.Reservations); i++ {
		names = append(names, s.loaded.Pool.Reservations[i].Name)
	}
	return s.trust.EffectOn(names...).NoPurchase || !slices.ContainsFunc(s.all, sized.free)
}

// isMove reports whether the scope's work has no reservation of its own today.
func (s *solution) isMove() bool {
	return s.loaded.Edition == "" && s.all[0].live == nil && len(s.problem.Base.TakenIn(s.places[0])) > 0
}

// named returns some of the scope's reservations as the subject of a sentence.
func (s *solution) named(places ...int) finding.Subject {
	var names []string
	for k, r := range s.all {
		if slices.Contains(places, s.places[k]) {
			names = append(names, r.written)
		}
	}
	return s.loaded.named(names...)
}

// settingsIn returns each of some reservations as a trial has it, or as it is kept. The trial may be nil.
func settingsIn(t *sizing.Trial, all []sized) (settings []history.Settings) {
	for _, r := range all {
		if r.free() && t != nil {
			r.kept = t.Scenario.Reservations[t.Scenario.Index(r.name)].Settings
		}
		settings = append(settings, r.kept)
	}
	return settings
}

// sizesOf returns the summed size of some reservations' settings, and each one's by name. On-demand work has no name.
func sizesOf(a *assessment, settings []history.Settings) (sum result.Size, byName map[string]result.Size) {
	byName = map[string]result.Size{}
	for k, r := range a.all {
		size := result.SizeOf(settings[k])
		sum = result.Size{
			BaselineSlots: sum.BaselineSlots + size.BaselineSlots, MaxSlots: sum.MaxSlots + size.MaxSlots,
			AutoscaleMaxSlots: sum.AutoscaleMaxSlots + size.AutoscaleMaxSlots,
		}
		if !a.loaded.OnDemand {
			byName[r.written] = size
		}
	}
	return sum, byName
}

// recommendationOf returns what is to be applied, without any estimate. The trial is nil if nothing was replayed.
func recommendationOf(a *assessment, chosen *sizing.Trial) *result.Recommendation {
	l, settings := a.loaded, settingsIn(chosen, a.all)
	out := &result.Recommendation{
		Assumed:      result.Assumed{Edition: string(l.Pool.Edition)},
		Reservations: map[string]result.ReservationAdvice{}, Current: map[string]result.Size{},
		ByProject: map[string]result.ProjectAdvice{}, Options: map[string]result.Option{},
		Renewals: map[string]result.Renewal{}, SpendCommitments: map[string]result.SpendCommitment{},
		ProjectCosts: []result.ProjectCost{}, Opportunities: []result.Opportunity{},
		CommittedSlots: l.today.Committed(l.Pool.Edition),
	}
	if l.OnDemand {
		out.CommittedSlots = pricing.Slots(scenario.SpareCommitments(l.Pool, history.Active))
	}
	sum, byName := sizesOf(a, settings)
	out.Size = sum
	for k, r := range a.all {
		assumed := result.Assumed{Edition: out.Edition, IgnoreIdleSlots: &settings[k].IgnoreIdle}
		if settings[k].Mode != history.NoScalingMode {
			assumed.ScalingMode = new(string(settings[k].Mode))
		}
		if l.Edition == "" {
			out.Assumed = assumed
		}
		if r.live != nil {
			out.Current[r.written] = result.SizeOf(*r.live)
		}
		if size, listed := byName[r.written]; listed {
			out.Reservations[r.written] = result.ReservationAdvice{Size: size, Assumed: assumed, Held: r.held}
			out.Changed = out.Changed || r.live == nil || size != out.Current[r.written]
		}
	}
	return out
}
