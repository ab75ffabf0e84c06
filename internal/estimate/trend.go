package estimate

import (
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// trend returns the line through the last 180 days of the work that the scope's commitments would cover.
func (e *Estimator) trend(ctx context.Context, l *loaded) (sizing.Trend, error) {
	days, err := e.dailyLoad(ctx, l)
	// Days before the first job are from before the work existed, and would pass for growth.
	for len(days) > 0 && days[0].SlotMs == 0 {
		days = days[1:]
	}
	if l.Location.Source.MayLackJobs && !l.trust.Accepts(finding.HistoryGapCode) {
		days = trust.WithoutGaps(days)
	}
	return sizing.TrendOf(days, l.Location.Window().Period), err
}

func (e *Estimator) dailyLoad(ctx context.Context, l *loaded) ([]history.DayLoad, error) {
	request := history.Request{
		Window: history.NewWindow(l.Location.Retained(), l.asked.Exclude...),
		Chosen: l.Location.Request.Chosen,
	}
	if l.OnDemand && len(l.Projects) == 0 {
		request.Reservations = []string{history.OnDemand}
	}
	for _, r := range l.Location.Inventory.Reservations {
		if !l.OnDemand && usage.EditionOf(r.Edition) == l.Pool.Edition {
			request.Reservations = append(request.Reservations, r.Name)
		}
	}
	return e.config.Source.DailyLoad(ctx, request)
}
