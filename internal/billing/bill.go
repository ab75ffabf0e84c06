// Package billing prices a location's usage, real or replayed, and says who it is for.
package billing

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Tariff prices the usage of one window.
type Tariff struct {
	Prices pricing.Prices
	Window history.Window

	// The pools that a statement leaves out draw on the same spend commitment.
	otherHourly []float64
	otherShare  pricing.SpendBill
}

// Pool is what an edition had and used.
type Pool struct {
	Edition      history.Edition
	Epochs       []capacity.Epoch
	Reservations []Slots // in the order of the epochs' settings
}

// Slots is what one reservation is billed for beyond its baseline, on average over the window.
type Slots struct {
	Name       string // empty for one that only keeps its index
	Autoscaled float64
	Hourly     func() []float64 // the same for each hour from the window's start; nil for none
	Overtime   float64          // fixed slots that work uses after the window's end
}

// Statement is a monthly bill.
type Statement struct {
	pricing.Bill
	Pools        []Pool
	Editions     map[history.Edition]pricing.Bill // without the spend commitment
	Reservations map[string]pricing.Bill          // likewise: each one's share of the baselines, and its autoscaling
}

// Of returns a reservation's cost, with its share of the spend commitment.
func (s *Statement) Of(reservation string) float64 { return s.WithSpend(s.Reservations[reservation]) }

// Observed returns what some pools really had and used.
func Observed(pools ...*usage.Pool) (observed []Pool) {
	for _, p := range pools {
		pool := Pool{Edition: p.Edition, Epochs: p.Epochs}
		for _, r := range p.Reservations {
			account := r.Account()
			pool.Reservations = append(pool.Reservations, Slots{
				Name: r.Name, Autoscaled: account.Autoscaled() / float64(p.Window.Seconds()), Hourly: account.HourlyAutoscaled,
			})
		}
		observed = append(observed, pool)
	}
	return observed
}

// Bill prices some pools, beside a monthly cost on demand.
func (t Tariff) Bill(pools []Pool, onDemand float64) *Statement {
	s := &Statement{Pools: pools, Editions: map[history.Edition]pricing.Bill{}, Reservations: map[string]pricing.Bill{}}
	s.OnDemand = onDemand
	for _, p := range pools {
		whole, parts := t.billPool(p)
		s.Bill, s.Editions[p.Edition] = s.Plus(whole), whole
		for i, r := range p.Reservations {
			if r.Name != "" {
				s.Reservations[r.Name] = parts[i]
			}
		}
	}
	if t.Prices.Spend.HourlyAmount > 0 {
		whole := t.Prices.Spend.Bill(t.Hourly(pools))
		s.Spend = pricing.SpendBill{Fee: whole.Fee - t.otherShare.Fee, Covered: whole.Covered - t.otherShare.Covered}
	}
	return s
}

func (t Tariff) billPool(p Pool) (whole pricing.Bill, parts []pricing.Bill) {
	rates := t.Prices.Rates(p.Edition)
	for _, r := range p.Reservations {
		// Work that is pushed past the window's end is billed, so that leaving it undone does not pass for a saving.
		variable := rates.Bill(nil, 0, r.Autoscaled)
		variable.Baseline = pricing.Monthly(r.Overtime, rates.PayAsYouGo)
		whole, parts = whole.Plus(variable), append(parts, variable)
	}
	for _, epoch := range p.Epochs {
		share, baseline := float64(t.Window.SecondsOf(epoch.Period))/float64(t.Window.Seconds()), epoch.Baseline()
		whole = whole.Plus(rates.Bill(epoch.Commitments, baseline, 0).Times(share))
		for i, settings := range epoch.Reservations {
			parts[i] = parts[i].Plus(rates.BaselineShare(epoch.Commitments, baseline, settings.Baseline).Times(share))
		}
	}
	return whole, parts
}

// Only returns the tariff for statements of one edition, beside the others as they really were.
func (t Tariff) Only(edition history.Edition, location *usage.Location) Tariff {
	if t.Prices.Spend.HourlyAmount == 0 {
		return t
	}
	all := Observed(location.Pools...)
	if whole := t.Bill(all, 0); whole.PayAsYouGo() > 0 {
		t.otherShare = whole.Times(1 - whole.Editions[edition].PayAsYouGo()/whole.PayAsYouGo()).Spend
		t.otherHourly = t.Hourly(slices.DeleteFunc(all, func(p Pool) bool { return p.Edition == edition }))
	}
	return t
}

// Hourly returns the location's pay-as-you-go cost at the full price, in each hour of which at least half counts.
func (t Tariff) Hourly(pools []Pool) (costs []float64) {
	all := make([]float64, history.CeilTo(t.Window.Period.Seconds(), history.Hour)/history.Hour)
	hourOf := func(hour int64) history.Period {
		return history.Period{Start: t.Window.Start + hour*history.Hour, End: t.Window.Start + (hour+1)*history.Hour}
	}
	for _, p := range pools {
		price := t.Prices.Rates(p.Edition).PayAsYouGo
		for _, r := range p.Reservations {
			if r.Hourly != nil {
				slots := r.Hourly()
				for hour := range all {
					all[hour] += price * (slots[min(hour, len(slots)-1)] + r.Overtime)
				}
			}
		}
		for _, epoch := range p.Epochs {
			cost := price * float64(epoch.UncommittedBaseline())
			for hour := (epoch.Start - t.Window.Start) / history.Hour; hourOf(hour).Start < epoch.End; hour++ {
				all[hour] += cost * float64(epoch.Overlap(hourOf(hour)).Seconds()) / history.Hour
			}
		}
	}
	for hour, cost := range all {
		if 2*t.Window.SecondsOf(hourOf(int64(hour))) >= history.Hour {
			costs = append(costs, cost)
		}
	}
	for k, cost := range t.otherHourly {
		costs[k] += cost
	}
	return costs
}
