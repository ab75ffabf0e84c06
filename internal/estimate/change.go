package estimate

import (
	"context"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
)

// modelChange replays the whole location as it is today, and as a proposal or a saved plan would leave it.
func (e *Estimator) modelChange(
	ctx context.Context, l *loaded, query ModelQuery, change *scenario.Change,
) (*result.Model, error) {
	// The settings are checked before any job is read, so that a mistake in them is reported at once.
	if _, err := apply(l.today, change, query.Proposal); err != nil {
		return nil, err
	}
	sim, err := e.simulate(ctx, l, l.Streams, change, false)
	if err != nil {
		return nil, err
	}
	today := sim.today.Grown(growthFactor(query.GrowthPercent))
	applied, err := apply(today, change, query.Proposal)
	if err != nil {
		return nil, err
	}
	trials, err := sim.TryAll(ctx, today, applied.Scenario)
	if err != nil {
		return nil, err
	}
	difference := applied.Since(today)
	model := &result.Model{
		Buckets: []result.Bucket{}, Scenarios: []result.Scenario{}, NotReviewed: []result.NotReviewed{},
		SelfCheck: sim.selfCheck(l.Streams), Changes: difference.Phrases(),
		NewCommitmentCost: termsCost(l.tariff.Prices, applied.NewTerms),
	}
	for _, left := range applied.NotReviewed {
		model.NotReviewed = append(model.NotReviewed, result.NotReviewed(left))
	}
	var named, takenAlong []string
	for _, a := range difference.Assigned {
		if id, isProject := a.Project(); isProject && a.JobType != history.QueryJobs && query.Proposal != nil {
			takenAlong = append(takenAlong, id)
		} else if isProject {
			named = append(named, id)
		}
	}
	model.Before, model.After = compare(sim, trials[0], trials[1], named)
	findings := slices.Concat(
		failures(trials[0], trials[1]),
		trust.OnDemand(today.Work.Sum(applied.WorkloadsIn(scenario.OnDemand))),
		quotaFindings(l.Location, applied.Total().Max-today.Total().Max, nil),
	)
	if len(takenAlong) > 0 {
		findings = append(findings, finding.OtherJobsMove(slices.Compact(takenAlong)))
	}
	checked := l.trust.Noting(findings...).Replayed(l.Scope, today, sim.replayer.SelfCheck)
	model.Common = l.common(query.GrowthPercent, checked)
	return model, nil
}

// resourceArguments turns the names of a proposal's settings into those of google_bigquery_reservation.
var resourceArguments = strings.NewReplacer(
	"baseline_slots", "slot_capacity", "autoscale_max_slots", "autoscale.max_slots",
	"target_job_concurrency", "concurrency",
)

// apply returns today's scenario after a change. Any part of a proposal that cannot be modelled is an error.
func apply(today scenario.Scenario, change *scenario.Change, proposal *result.Proposal) (*scenario.Applied, error) {
	if proposal != nil {
		change = new(*change)
		change.Commitments = commitmentChanges(today, proposal.CommittedSlots)
	}
	applied, err := today.Apply(change)
	switch {
	case proposal == nil && err != nil:
		return nil, &ArgumentError{"plan_file", "Google would refuse this plan: " + resourceArguments.Replace(err.Error())}
	case proposal == nil:
		return applied, nil
	case err != nil:
		return nil, &ArgumentError{"proposal", err.Error()}
	case len(applied.NotReviewed) > 0:
		first := applied.NotReviewed[0]
		return nil, &ArgumentError{"proposal", first.Address + " cannot be modelled. " + first.Reason}
	}
	// The Google provider's default is false, so only a proposal can mean it.
	for _, c := range change.Reservations {
		if !valueOr(c.IgnoreIdle, true) && applied.EditionOf(applied.Index(strings.ToLower(c.Name))) == history.Standard {
			return nil, &ArgumentError{"proposal", c.Address +
				".ignore_idle_slots is false, but a Standard reservation cannot borrow idle slots. Set it to true."}
		}
	}
	return applied, nil
}

// termsCost returns what some commitments oblige the organization to pay over their whole terms, if that is known.
func termsCost(prices pricing.Prices, terms []scenario.CommitmentChange) *float64 {
	cost, known := 0.0, true
	for _, c := range terms {
		price := prices.Rates(c.Edition).Of(c.Plan)
		cost, known = cost+termCost(pricing.Monthly(float64(c.Slots), price), c.Plan), known && price > 0
	}
	return result.MoneyIf(known, cost)
}
