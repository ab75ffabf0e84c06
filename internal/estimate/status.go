package estimate

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/trust"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

func whyNothingIsSized(all []sized) string {
	if len(all) > 1 {
		return "No reservation has enough reliable history to be sized."
	}
	return fmt.Sprintf("Nothing was sized, because %s.", all[0].held)
}

// holdFindings say why reservations keep their settings or get their fallback.
func holdFindings(l *loaded, all []sized) (findings []finding.Finding) {
	var reasons []string
	for _, r := range all {
		if !r.free() && !slices.Contains(reasons, r.held) {
			reasons = append(reasons, r.held)
		}
	}
	for _, reason := range reasons {
		held := func(exists bool) []string {
			return writtenNames(where(all, func(r sized) bool { return r.held == reason && (r.live != nil) == exists }))
		}
		if kept := held(true); len(kept) > 0 {
			findings = append(findings, finding.SettingsKept(l.named(kept...), reason))
		}
		if missing := held(false); len(missing) > 0 {
			findings = append(findings, finding.FallbackUsed(l.named(missing...), reason))
		}
	}
	return findings
}

// decide sets the status and its reason, and returns the findings that explain them.
func decide(out *result.Recommendation, s *solution, jobsFail bool) []finding.Finding {
	p, advice := s.problem, s.advice
	missed := where(advice.Unmet, p.Targeted)
	goal := "keep performance similar"
	if slices.ContainsFunc(p.Free(), p.Targeted) {
		goal = "meet the targets"
	} else if len(advice.Unmet) > 0 {
		goal = "are as fast as the bounds allow"
	}
	outOfBounds := slices.ContainsFunc(p.Reservations, func(r sizing.Reservation) bool { return r.OutOfBounds })
	out.Status = result.Resize
	switch stay := whyStay(out, s, jobsFail); {
	case stay != "":
		out.Status, out.Reason, out.Changed = result.StayOnDemand, stay, false
	case len(missed) > 0:
		out.Status, out.Reason = result.TargetUnreachable, "No allowed settings meet the targets, and these come closest."
	case s.isMove():
		out.Reason, out.Changed = fmt.Sprintf("These are the cheapest settings that %s after the move.", goal), true
	case !out.Changed && len(outgrown(s)) > 0:
		out.Status, out.Reason = result.Keep, "Without a target, no maximum grows past the slots that were once open."
	case !out.Changed && len(advice.Unmet) > 0:
		out.Status = result.Keep
		out.Reason = "The ceiling, the quota or the slots that were once open allow no faster settings."
	case advice.Marginal:
		out.Status = result.Keep
		out.Reason = fmt.Sprintf("After a resize, a maximum is cut only if that leaves room for %d%% more load.",
			sizing.MarginPercent)
	case !out.Changed:
		out.Status = result.Keep
		out.Reason = fmt.Sprintf("No other settings both %s and save %v%% or more.", goal, s.query.MinSavingsPercent)
	case len(advice.Broken) > 0 && len(advice.Unmet) == 0:
		out.Reason = fmt.Sprintf("The live settings are too slow, and these are the cheapest that %s.", goal)
	case len(advice.Losing) > 0 && len(advice.Unmet) == 0:
		out.Reason = fmt.Sprintf("A commitment is about to lapse, and these are the cheapest settings that %s then.", goal)
	case len(outgrown(s)) > 0:
		out.Reason = "These are the fastest settings within the slots that were once open."
	case len(advice.Unmet) > 0 || outOfBounds:
		out.Reason = "These are the best settings that the floors, the ceiling and the quota allow."
	default:
		out.Reason = fmt.Sprintf("These are the cheapest settings that %s.", goal)
	}
	return slices.Concat(limitFindings(s, missed), billingModelFindings(out, s))
}

// whyStay returns why on-demand work should not move, or nothing if it should, or if there is no such work.
func whyStay(out *result.Recommendation, s *solution, jobsFail bool) string {
	if !s.isMove() || len(s.today.Scenario.WorkloadsIn(scenario.OnDemand)) == 0 {
		return ""
	}
	savings, least := out.MonthlySavings, s.query.MinSavingsPercent
	moved, rates := s.advice.Chosen.Outcome.Reservations[s.places[0]], s.loaded.tariff.Prices.Rates(s.problem.Edition)
	switch {
	case jobsFail:
		return "Some of the jobs would fail after the move."
	case savings == nil:
		return "What the work costs on demand is unknown, so no move can be shown to pay."
	case *savings <= 0:
		return "On demand costs less than the best settings for this work."
	case *savings < valueOr(out.OnDemandMonthlyCost, 0)*least/100:
		return fmt.Sprintf("A move would save under %v%%.", least)
	case *savings <= pricing.Monthly(moved.AutoscaledAtWorst-moved.Autoscaled, rates.PayAsYouGo):
		return "The history leaves open whether a move pays: at the pessimistic bound it does not."
	default:
		return ""
	}
}

// limitFindings say what kept the search from the rules.
func limitFindings(s *solution, missed []int) (findings []finding.Finding) {
	p := s.problem
	if len(missed) > 0 {
		capped := p.Quota != nil || slices.ContainsFunc(missed, func(i int) bool {
			return p.Reservations[i].Bounds.Caps(s.advice.Chosen.Scenario.Reservations[i].MaxSlots)
		})
		findings = append(findings, finding.TargetUnreachable(s.named(missed...), capped))
	}
	slowed := where(
		s.advice.Unmet,
		func(i int) bool { return !p.Targeted(i) && !slices.Contains(outgrown(s), i) },
	)
	if len(slowed) > 0 {
		findings = append(findings, finding.BoundsSlowJobs(s.named(slowed...), !capacity.HasBaselines(p.Edition)))
	}
	if raised := where(p.Free(), func(i int) bool { return p.Reservations[i].Raised }); len(raised) > 0 {
		findings = append(findings, finding.RecentlyRaised(s.named(raised...)))
	}
	for _, i := range s.advice.SlowedByMove {
		findings = append(findings, finding.MoveSlowsNeighbor(p.Base.Reservations[i].Name))
	}
	withoutPipeline := where(sortedKeys(p.ProjectTargets), func(id string) bool {
		project := s.before.Projects[id]
		return p.ProjectTargets[id].PipelineMinutes != nil && project != nil && project.Pipelines == nil
	})
	if len(withoutPipeline) > 0 {
		findings = append(findings, finding.PipelineNotFound(withoutPipeline))
	}
	return findings
}

// leaningFindings say if a reservation that is sized alone depends on its neighbors' baselines.
func leaningFindings(ctx context.Context, s *solution) ([]finding.Finding, error) {
	chosen, place := s.advice.Chosen, s.places[0]
	alone := chosen.Scenario.WithoutBaselinesBeside(place)
	if s.loaded.Edition != "" || len(s.problem.Free()) == 0 || alone.Total() == chosen.Scenario.Total() {
		return nil, nil
	}
	without, err := s.sim.Try(ctx, alone)
	if err != nil {
		return nil, err
	}
	const notable = 1 + sizing.SimilarPercent/100.0
	lent, left, r := chosen.Outcome.Reservations[place], without.Outcome.Reservations[place], s.loaded.Single()
	borrowed := r != nil && usage.Percent(r.Account().Borrowed, r.Account().Used) >= trust.NotablePercent
	if !borrowed && left.Autoscaled <= notable*lent.Autoscaled && left.Seconds <= notable*lent.Seconds {
		return nil, nil
	}
	return []finding.Finding{finding.LeansOnNeighbors(s.named(place), string(s.problem.Edition))}, nil
}

// billingModelFindings say if the other billing model would cost less than the one that the status leaves.
func billingModelFindings(out *result.Recommendation, s *solution) []finding.Finding {
	l, chosen, onDemand := s.loaded, s.advice.Chosen, valueOr(out.OnDemandMonthlyCost, 0)
	// Commitments are paid for either way.
	avoidable := chosen.Bill.PayAsYouGo()
	if l.Edition == "" {
		i, pool := s.places[0], chosen.Scenario.Pool(l.Pool.Edition)
		uncovered := min(pool.Reservations[i].Baseline, pool.UncommittedBaseline())
		rates := l.tariff.Prices.Rates(l.Pool.Edition)
		avoidable = rates.Bill(nil, uncovered, chosen.Outcome.Reservations[i].Autoscaled).Total()
	}
	moved := chosen.Scenario
	for _, place := range s.places {
		moved = moved.Assigning(moved.WorkloadsIn(place), scenario.OnDemand)
	}
	canMove := !s.isMove() && l.Streams.Work().ModelBytes == 0 &&
		len(moved.Failures(chosen.Scenario, scenario.RoomToSpare)) == 0
	if canMove && onDemand > 0 && onDemand < avoidable*(1-s.query.MinSavingsPercent/100) {
		return []finding.Finding{finding.OnDemandCheaper(onDemand, avoidable, l.tariff.Prices.Currency)}
	}
	for _, plan := range sizing.Plans {
		cost := out.Options[string(plan)].MonthlyCost
		if out.Status == result.StayOnDemand && cost < valueOr(out.CurrentMonthlyCost, 0) && cost < *out.MonthlyCost {
			return []finding.Finding{finding.CommitmentCheaper(string(plan))}
		}
	}
	return nil
}
