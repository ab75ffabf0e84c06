package billing

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
)

// Spent returns what a monthly cost comes to in some seconds.
func Spent(monthly float64, seconds int64) float64 {
	return monthly * float64(seconds) / (pricing.HoursPerMonth * history.Hour)
}

// Bills returns a statement of some pools for each of some periods, all of which have time in the window.
// An hour's autoscaling counts in the period in which that hour starts.
func (t Tariff) Bills(pools []Pool, periods []history.Period) (statements []*Statement) {
	hourly := make([][][]float64, len(pools))
	for p, pool := range pools {
		for _, r := range pool.Reservations {
			hourly[p] = append(hourly[p], r.Hourly())
		}
	}
	for _, period := range periods {
		period = period.Overlap(t.Window.Period)
		during := Tariff{Prices: t.Prices, Window: history.Window{Period: period}}
		for _, piece := range t.Window.Pieces {
			if piece = piece.Overlap(period); piece.Seconds() > 0 {
				during.Window.Pieces = append(during.Window.Pieces, piece)
			}
		}
		hourAt := func(second int64) int64 { return history.CeilTo(second-t.Window.Start, history.Hour) / history.Hour }
		var parts []Pool
		for p, pool := range pools {
			part := Pool{Edition: pool.Edition, Epochs: epochsIn(pool.Epochs, period)}
			for i, r := range pool.Reservations {
				hours := append(slices.Clone(hourly[p][i][hourAt(period.Start):hourAt(period.End)]), 0)
				slots := Slots{Name: r.Name, Hourly: func() []float64 { return hours }}
				for _, average := range hours {
					slots.Autoscaled += average * history.Hour / float64(during.Window.Seconds())
				}
				part.Reservations = append(part.Reservations, slots)
			}
			parts = append(parts, part)
		}
		statements = append(statements, during.Bill(parts, 0))
	}
	return statements
}

func epochsIn(epochs []capacity.Epoch, period history.Period) (within []capacity.Epoch) {
	for _, epoch := range epochs {
		if epoch.Period = epoch.Overlap(period); epoch.Seconds() > 0 {
			within = append(within, epoch)
		}
	}
	return within
}
