// Package sizing searches for the cheapest settings that keep a location's jobs fast enough.
package sizing

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Evaluator says what a scenario does to the jobs. It is safe for concurrent use.
type Evaluator interface {
	Run(ctx context.Context, s scenario.Scenario) (*replay.Outcome, error)
	// Observed returns the durations that the jobs really had, grouped as the scenario places them.
	Observed(ctx context.Context, s scenario.Scenario) (*replay.Outcome, error)
	// Replays lists the work that Run would need, which is how a search keeps to its budget.
	Replays(s scenario.Scenario) []replay.Replay
}

// Simulator replays and bills scenarios of the same jobs.
type Simulator struct {
	Evaluator Evaluator
	Workloads []Workload // as in the scenarios' work
	Tariff    billing.Tariff
	Editions  []history.Edition // those that it bills
}

// Workload is what one costs wherever it runs.
type Workload struct {
	AverageSlots float64
	OnDemandCost float64 // a month
	Priced       bool    // that cost is known
}

// Trial is a scenario and what it leads to.
type Trial struct {
	Scenario scenario.Scenario
	Outcome  *replay.Outcome
	Bill     *billing.Statement
	Purchase int64 // the slots of the last commitment, if the trial buys that
}

// Try replays and bills a scenario.
func (sim *Simulator) Try(ctx context.Context, sc scenario.Scenario) (*Trial, error) {
	outcome, err := sim.Evaluator.Run(ctx, sc)
	if err != nil {
		return nil, err
	}
	var pools []billing.Pool
	for _, edition := range sim.Editions {
		pool := billing.Pool{
			Edition: edition, Epochs: sc.Epochs(edition, sim.Tariff.Window.Period),
			Reservations: make([]billing.Slots, len(sc.Reservations)),
		}
		for i, r := range sc.Reservations {
			if o := outcome.Reservations[i]; r.Edition == edition {
				pool.Reservations[i] = billing.Slots{
					Name: r.Name, Autoscaled: o.Autoscaled, Hourly: o.HourlyAutoscaled, Overtime: o.Overtime,
				}
			}
		}
		pools = append(pools, pool)
	}
	var onDemand float64
	for _, workload := range sc.WorkloadsIn(scenario.OnDemand) {
		onDemand += sim.Workloads[workload].OnDemandCost * cmp.Or(sc.OnDemandGrowth, 1)
	}
	return &Trial{Scenario: sc, Outcome: outcome, Bill: sim.Tariff.Bill(pools, onDemand)}, nil
}

// TryAll tries several scenarios side by side.
func (sim *Simulator) TryAll(ctx context.Context, all ...scenario.Scenario) ([]*Trial, error) {
	return eachAtOnce(ctx, all, sim.Try)
}

// eachAtOnce returns what a function gives for each of some values, which it takes side by side.
func eachAtOnce[In, Out any](ctx context.Context, all []In, f func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(all))
	group, ctx := errgroup.WithContext(ctx)
	for k, in := range all {
		group.Go(func() (err error) {
			results[k], err = f(ctx, in)
			return err
		})
	}
	return results, group.Wait()
}

// BillOf returns a reservation's part of the bill, without its share of a spend commitment.
func (t *Trial) BillOf(reservation int) pricing.Bill {
	return t.Bill.Reservations[t.Scenario.Name(reservation)]
}

// Cost returns the monthly cost of one reservation.
func (t *Trial) Cost(reservation int) float64 { return t.Bill.Of(t.Scenario.Name(reservation)) }

// UncommittedCost returns the monthly cost of everything but the commitments.
func (t *Trial) UncommittedCost() float64 { return t.Bill.Total() - t.Bill.Commitments }
