package estimate

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// Recommendation sizes a scope.
func (e *Estimator) Recommendation(ctx context.Context, query RecommendationQuery) (*result.Recommendation, error) {
	q := question{query.Scope, query.TargetEdition, sortedKeys(query.Overrides), true}
	return remembered(ctx, e, q, query, func(s *subject) (*result.Recommendation, error) {
		return e.recommend(ctx, s, query)
	})
}

func (e *Estimator) recommend(
	ctx context.Context,
	s *subject,
	query RecommendationQuery,
) (*result.Recommendation, error) {
	all, err := s.toSize(query)
	if err != nil {
		return nil, err
	}
	out := &result.Recommendation{
		ByProject: map[string]result.ProjectAdvice{}, Options: map[string]result.Option{},
		Renewals: map[string]result.Renewal{}, SpendCommitments: map[string]result.SpendCommitment{},
		ProjectCosts: []result.ProjectCost{}, Opportunities: []result.Opportunity{},
	}
	findings := slices.Concat(e.historyFindings(s), s.silentTargets(query), s.holdFindings(all))
	answers := s.keptSettings(all)
	var found *solution
	if s.canReplay(all) {
		found, err = e.solve(ctx, s, query, all)
		if err != nil {
			return nil, err
		}
		answers = found.settings(found.advice.Chosen)
	}
	s.addSettings(out, all, answers)
	if found != nil {
		more, err := e.addEstimates(ctx, out, found)
		if err != nil {
			return nil, err
		}
		findings = slices.Concat(findings, found.findings, more)
	}
	if free := where(all, sized.free); len(free) == 0 {
		out.Status, out.Reason = result.InsufficientHistory, whyNothingIsSized(all)
	} else {
		findings = append(findings, found.decide(out)...)
	}
	var names, free []string
	for _, r := range all {
		names = append(names, r.name)
		if r.free() {
			free = append(free, r.name)
		}
		if r.free() && r.known != nil && len(s.scope.Projects) == 0 {
			findings = append(findings, r.known.departureFindings()...)
		}
	}
	if out.Status != result.StayOnDemand {
		findings = append(findings, s.data.quotaFindings(out.MaxSlots+s.data.liveSlots(names), query.SlotQuota)...)
	}
	out.Common = s.common(query.GrowthPercent, append(findings, s.readings(free)...))
	return out, nil
}

// canReplay reports whether there is anything to estimate, be it only what the kept settings cost.
func (s *subject) canReplay(all []sized) bool {
	return slices.ContainsFunc(all, func(r sized) bool {
		return r.free() || r.live != nil && r.known.account().Used > 0 && s.data.prices.Rates(s.edition).PayAsYouGo > 0
	})
}

// keptSettings returns the settings that each reservation keeps if it is held.
func (s *subject) keptSettings(all []sized) []history.Settings {
	settings := make([]history.Settings, len(all))
	for k, r := range all {
		settings[k] = r.kept
	}
	return settings
}

// sizes returns the summed size of some settings of the scope's reservations, and each one's by name.
func (s *subject) sizes(all []sized, settings []history.Settings) (sum result.Size, byName map[string]result.Size) {
	byName = map[string]result.Size{}
	for k, r := range all {
		size := result.SizeOf(settings[k])
		sum = result.Size{
			BaselineSlots: sum.BaselineSlots + size.BaselineSlots, MaxSlots: sum.MaxSlots + size.MaxSlots,
			AutoscaleMaxSlots: sum.AutoscaleMaxSlots + size.AutoscaleMaxSlots,
		}
		if !s.scope.OnDemand {
			byName[r.written] = size
		}
	}
	return sum, byName
}

// addSettings adds what is to be applied.
func (s *subject) addSettings(out *result.Recommendation, all []sized, settings []history.Settings) {
	var byName map[string]result.Size
	out.Size, byName = s.sizes(all, settings)
	out.Edition = string(s.edition)
	out.Reservations, out.Current = map[string]result.ReservationAdvice{}, map[string]result.Size{}
	for k, r := range all {
		assumed := result.Assumed{
			Edition:         string(s.edition),
			IgnoreIdleSlots: new(settings[k].IgnoreIdle),
			ScalingMode:     textOrNull(string(settings[k].Mode)),
		}
		if s.scope.Edition == "" {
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
	active := s.pool().commitments(history.Active)
	if s.scope.OnDemand {
		active = spareCommitments(s.data.inventory, s.edition, history.Active)
	}
	for _, c := range active {
		out.CommittedSlots += c.Slots
	}
}

// addEstimates adds what the advice costs and does, and what else could be done. Each goroutine fills its own fields.
func (e *Estimator) addEstimates(
	ctx context.Context,
	out *result.Recommendation,
	found *solution,
) ([]finding.Finding, error) {
	var raises performance
	var renewals, levers, limits []finding.Finding
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		levers, err = e.addBest(groupCtx, out, found)
		return err
	})
	group.Go(func() (err error) {
		raises, err = found.performance(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		renewals, err = found.addCommitments(groupCtx, out)
		return err
	})
	group.Go(func() (err error) {
		limits, err = found.leaningFindings(groupCtx)
		return err
	})
	out.AllHours, out.ByProject = found.subject.hours(), found.byProject()
	if err := group.Wait(); err != nil {
		return nil, err
	}
	found.addCosts(out)
	found.addJobTime(out)
	found.addReservations(out, raises)
	out.PerformanceMaxSlots, out.SizeCurve = raises.maxSlots, found.sizeCurve(raises.tried)
	s := found.subject
	return slices.Concat(
		found.sim.findings(s.origins()), onDemandFindings(s.data.work(s.streams)), raises.findings,
		renewals, levers, limits, found.purchaseFindings(out),
	), nil
}
