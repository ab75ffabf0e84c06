package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/explain"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
)

// Utilization reports what a scope used.
func (e *Estimator) Utilization(ctx context.Context, scope Scope) (*result.Utilization, error) {
	return remembered(ctx, e, question{scope: scope}, scope, func(l *loaded) (*result.Utilization, error) {
		if err := cmp.Or(l.unusable, l.missing()); err != nil {
			return nil, err
		}
		j, err := e.loadJobs(ctx, l.Location, e.widened(l.Streams, l.today.StreamsFor(l.Streams, nil)))
		if err != nil {
			return nil, err
		}
		go j.dependencies() // This is the longest step, so it starts first.
		work, err := e.divide(ctx, l.Location, j, scenario.DivisionFor(l.Location.Inventory, nil))
		if err != nil {
			return nil, err
		}
		u := explain.Utilization(ctx, explain.History{Scope: l.Scope, Tariff: l.tariff, Work: work, Dependencies: j.dependencies})
		if u == nil {
			return nil, context.Cause(ctx)
		}
		u.Common = l.common(0, l.trust.Noting(slices.Concat(
			trust.Pressure(l.Scope, nil), trust.OnDemand(l.Streams.In(history.OnDemand).Work()), trust.Sampled(j.sampling),
		)...))
		return u, nil
	})
}
