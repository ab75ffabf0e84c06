// Package sizing searches for the cheapest settings that keep a location's jobs fast enough.
package sizing

import (
	"cmp"
	"context"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Evaluator says what a scenario does to the jobs. It is safe for concurrent use.
type Evaluator interface {
	Run(ctx context.Context, s scenario.Scenario) (*replay.Outcome, error)
	// Observed returns the durations that the jobs really had, grouped as the scenario assigns them.
	Observed(ctx context.Context, s scenario.Scenario) (*replay.Outcome, error)
	// Replays lists the work that Run would need, which is how a search keeps to its budget.
	Replays(s scenario.Scenario) []replay.Replay
}

// Location is what no setup changes: the jobs and the prices.
type Location struct {
	Evaluator Evaluator
	Workloads []Workload // as in Setup.Assignments
	Prices    pricing.Prices
	Hours     []int // the hours from the window's start that count
	Elsewhere Elsewhere
	Schedules map[history.Edition]Schedule
}

// Workload is one project's jobs that really ran in one place.
type Workload struct {
	Project      string
	AverageSlots float64
	OnDemandCost float64 // a month
	Pinned       bool    // no lever may move its project
	NeedsSlots   bool    // it cannot run on demand, or what that would cost is unknown
	TrainsModels bool    // the Standard edition cannot run it
	// Bypasses is the place that its project is assigned to, if it runs elsewhere. No move can bring it there.
	Bypasses *int
}

// Elsewhere is the editions that a setup leaves out, which draw on the same spend commitment.
type Elsewhere struct {
	Hourly []float64 // their pay-as-you-go cost, by Location.Hours; nil for none
	Share  pricing.SpendBill
}

// Trial is a setup and what it leads to.
type Trial struct {
	Setup    scenario.Scenario
	Outcome  *replay.Outcome
	Bill     pricing.Bill
	Bills    []pricing.Bill // by reservation: its share of the baselines, and its autoscaling
	Purchase int64          // the slots of the last commitment, if the trial buys that
}

// Try replays and prices a setup.
func (l *Location) Try(ctx context.Context, setup scenario.Scenario) (*Trial, error) {
	outcome, err := l.Evaluator.Run(ctx, setup)
	if err != nil {
		return nil, err
	}
	t := &Trial{Setup: setup, Outcome: outcome, Bills: make([]pricing.Bill, len(setup.Reservations))}
	for _, edition := range history.Editions {
		l.billEdition(t, edition)
	}
	for _, workload := range setup.WorkloadsIn(scenario.OnDemand) {
		t.Bill.OnDemand += l.Workloads[workload].OnDemandCost * cmp.Or(setup.OnDemandGrowth, 1)
	}
	if l.Prices.Spend.HourlyAmount > 0 {
		whole, share := l.Prices.Spend.Bill(l.HourlyCost(t)), l.Elsewhere.Share
		t.Bill.Spend = pricing.SpendBill{Fee: whole.Fee - share.Fee, Covered: whole.Covered - share.Covered}
	}
	return t, nil
}

func (l *Location) billEdition(t *Trial, edition history.Edition) {
	rates, commitments, schedule := l.Prices.Rates(edition), t.Setup.Commitments[edition], l.Schedules[edition]
	for _, period := range schedule.periodsOf(t.Setup, edition) {
		baseline := period.pool.Baseline()
		t.Bill = t.Bill.Plus(rates.Bill(commitments, baseline, 0).Times(period.Share))
		for i, r := range period.pool.Reservations {
			t.Bills[i] = t.Bills[i].Plus(rates.BaselineShare(commitments, baseline, r.Baseline).Times(period.Share))
		}
	}
	for i, r := range t.Setup.Reservations {
		if r.Edition != edition {
			continue
		}
		// Work that is pushed past the window's end is billed, so that leaving it undone does not pass for a saving.
		outcome := t.Outcome.Reservations[i]
		variable := pricing.Bill{
			Baseline:  pricing.Monthly(outcome.Overtime, rates.PayAsYouGo),
			Autoscale: pricing.Monthly(outcome.Autoscaled*schedule.billedShare(t.Setup, i), rates.PayAsYouGo),
		}
		t.Bill, t.Bills[i] = t.Bill.Plus(variable), t.Bills[i].Plus(variable)
	}
}

// HourlyCost returns the whole location's pay-as-you-go cost in each hour that counts, at the full price.
func (l *Location) HourlyCost(t *Trial) []float64 {
	costs := make([]float64, len(l.Hours))
	copy(costs, l.Elsewhere.Hourly)
	for k := range costs {
		costs[k] += t.Bill.Baseline / pricing.HoursPerMonth
	}
	for _, edition := range history.Editions {
		// The average above has each period's baselines in every hour, and a schedule has them only in some.
		for _, period := range l.Schedules[edition].periodsOf(t.Setup, edition) {
			cost := float64(period.pool.UncommittedBaseline()) * l.Prices.Rates(edition).PayAsYouGo
			for k, share := range period.Hourly {
				costs[k] += (share - period.Share) * cost
			}
		}
	}
	for i, r := range t.Setup.Reservations {
		if hourly := t.Outcome.Reservations[i].HourlyAutoscaled; hourly != nil {
			slots, price := hourly(), l.Prices.Rates(r.Edition).PayAsYouGo*l.Schedules[r.Edition].billedShare(t.Setup, i)
			for k, hour := range l.Hours {
				costs[k] += slots[min(hour, len(slots)-1)] * price
			}
		}
	}
	return costs
}

// Cost returns the monthly cost of one reservation.
func (t *Trial) Cost(reservation int) float64 { return t.Bill.WithSpend(t.Bills[reservation]) }

// UncommittedCost returns the monthly cost of everything but the commitments.
func (t *Trial) UncommittedCost() float64 { return t.Bill.Total() - t.Bill.Commitments }

// Autoscaled returns the average autoscaled slots of all reservations.
func (t *Trial) Autoscaled() (slots float64) {
	for _, outcome := range t.Outcome.Reservations {
		slots += outcome.Autoscaled
	}
	return slots
}
