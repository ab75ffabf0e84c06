package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/explain"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// UtilizationQuery is the arguments of slotestimate_utilization.
type UtilizationQuery struct {
	Scope
	GroupBy             history.GroupBy // zero for no groups
	CompareWithPrevious bool
	Charted             bool // adds what only a chart shows
}

func (q UtilizationQuery) question() question {
	return question{scope: q.Scope, details: q.GroupBy.Details()}
}

// Utilization reports what a scope used, and explains its bill.
func (e *Estimator) Utilization(ctx context.Context, q UtilizationQuery) (*result.Utilization, error) {
	return remembered(ctx, e, q.question(), q, func(l *loaded) (*result.Utilization, error) {
		if err := cmp.Or(l.unusable, l.missing()); err != nil {
			return nil, err
		}
		h, err := e.historyOf(ctx, l, q, e.widened(l.Streams, l.today.Related(l.Streams)))
		if err != nil {
			return nil, err
		}
		var findings []finding.Finding
		if q.CompareWithPrevious {
			h.Previous, findings, err = e.previous(ctx, l, q)
		}
		if err == nil && q.GroupBy.Kind != "" {
			err = e.addGroups(ctx, h)
		}
		if err != nil {
			return nil, err
		}
		u := explain.Utilization(ctx, *h)
		if u == nil {
			return nil, context.Cause(ctx)
		}
		u.Common = l.common(0, l.trust.Noting(slices.Concat(
			findings, groupFindings(h), trust.Pressure(l.Scope, nil),
			trust.OnDemand(l.Streams.In(history.OnDemand).Work()), trust.Sampled(h.Sampling),
		)...))
		return u, nil
	})
}

// historyOf loads the jobs of some streams, which include the scope's.
func (e *Estimator) historyOf(
	ctx context.Context, l *loaded, q UtilizationQuery, streams usage.Streams,
) (*explain.History, error) {
	j, err := e.loadJobs(ctx, l.Location, streams)
	if err != nil {
		return nil, err
	}
	return &explain.History{
		Scope: l.Scope, Tariff: l.tariff, Jobs: j.set, Sampling: j.sampling, Dependencies: j.dependencies,
		GroupBy: q.GroupBy, Charted: q.Charted,
	}, nil
}

// previous loads the window before, with what weakens it alone. It returns none if its cost would mislead.
func (e *Estimator) previous(
	ctx context.Context, l *loaded, q UtilizationQuery,
) (*explain.History, []finding.Finding, error) {
	period, reason := explain.PreviousPeriod(l.Location, retainedSince(e.config.Now))
	none := func(reason string) []finding.Finding {
		return []finding.Finding{finding.NoPreviousWindow(history.Format(period.Start), history.Format(period.End), reason)}
	}
	if history.NewWindow(period, q.Exclude...).Seconds() == 0 {
		reason = "exclude covers it"
	}
	if reason != "" {
		return nil, none(reason), nil
	}
	asked := q.question()
	asked.scope.Reservation = l.Reservation
	before, err := e.loadIn(ctx, asked, timeframe{inventory: l.Location.Inventory, period: period})
	if err != nil {
		return nil, nil, err
	}
	if reason := incomparable(l, before); reason != "" {
		return nil, none(reason), nil
	}
	var findings []finding.Finding
	for _, f := range before.trust.Findings() {
		same := func(other finding.Finding) bool { return other.Code == f.Code }
		if f.Gravity != finding.Informs && len(before.Streams) > 0 && !slices.ContainsFunc(l.trust.Findings(), same) {
			findings = append(findings, finding.InPreviousWindow(f))
		}
	}
	h, err := e.historyOf(ctx, before, q, before.Streams)
	return h, findings, err
}

// incomparable says why the cost of the window before cannot be set beside a window's, if it cannot.
func incomparable(l, before *loaded) (reason string) {
	_, known := explain.Cost(l.Scope, l.tariff)
	_, knownBefore := explain.Cost(before.Scope, before.tariff)
	lacksJobs := func(l *loaded) bool {
		return slices.ContainsFunc(l.Reservations, func(r *usage.Reservation) bool {
			return l.trust.EffectOn(r.Name).Incomplete
		})
	}
	switch gap := explain.Gap(before.Location, l.Location); {
	case !known || !knownBefore:
		return "the cost of one of the two is not known"
	case gap != "" && !l.trust.Accepts(finding.HistoryGapCode):
		return gap
	case lacksJobs(before) && !lacksJobs(l):
		return "BigQuery billed more in it than the history's jobs explain"
	default:
		return explain.Unsized(before.Scope)
	}
}
