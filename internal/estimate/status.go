package estimate

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

func whyNothingIsSized(all []sized) string {
	if len(all) > 1 {
		return "No reservation has enough reliable history to be sized."
	}
	return fmt.Sprintf("Nothing was sized, because %s.", all[0].held)
}

// holdFindings say why reservations keep their settings or get their fallback.
func (s *subject) holdFindings(all []sized) (findings []finding.Finding) {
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
			findings = append(findings, finding.SettingsKept(s.named(kept...), reason))
		}
		if missing := held(false); len(missing) > 0 {
			findings = append(findings, finding.FallbackUsed(s.named(missing...), reason))
		}
	}
	return findings
}

// decide sets the status and its reason, and returns the findings that explain them.
func (found *solution) decide(out *result.Recommendation) []finding.Finding {
	s, p, advice := found.subject, found.problem, found.advice
	missed := where(advice.Unmet, p.Targeted)
	goal := "keep performance similar"
	if slices.ContainsFunc(p.Free(), p.Targeted) {
		goal = "meet the targets"
	} else if len(advice.Unmet) > 0 {
		goal = "are as fast as the ceiling and the quota allow"
	}
	outOfBounds := slices.ContainsFunc(p.Reservations, func(r sizing.Reservation) bool { return r.OutOfBounds })
	out.Status = result.Resize
	switch stay := found.whyStay(out); {
	case stay != "":
		out.Status, out.Reason, out.Changed = result.StayOnDemand, stay, false
	case len(missed) > 0:
		out.Status, out.Reason = result.TargetUnreachable, "No allowed settings meet the targets, and these come closest."
	case s.isMove():
		out.Reason, out.Changed = fmt.Sprintf("These are the cheapest settings that %s after the move.", goal), true
	case !out.Changed && len(found.outgrown()) > 0:
		out.Status, out.Reason = result.Keep, "Without a target, no maximum grows past the slots that were once open."
	case !out.Changed && len(advice.Unmet) > 0:
		out.Status, out.Reason = result.Keep, "The ceiling or the quota allows no faster settings."
	case !out.Changed:
		out.Status = result.Keep
		out.Reason = fmt.Sprintf("No other settings both %s and save %v%% or more.", goal, found.query.MinSavingsPercent)
	case len(advice.Broken) > 0 && len(advice.Unmet) == 0:
		out.Reason = fmt.Sprintf("The live settings are too slow, and these are the cheapest that %s.", goal)
	case len(advice.Losing) > 0 && len(advice.Unmet) == 0:
		out.Reason = fmt.Sprintf("A commitment is about to lapse, and these are the cheapest settings that %s then.", goal)
	case len(found.outgrown()) > 0:
		out.Reason = "These are the fastest settings within the slots that were once open."
	case len(advice.Unmet) > 0 || outOfBounds:
		out.Reason = "These are the best settings that the floors, the ceiling and the quota allow."
	default:
		out.Reason = fmt.Sprintf("These are the cheapest settings that %s.", goal)
	}
	return append(found.limitFindings(missed), found.billingModelFindings(out)...)
}

// whyStay returns why on-demand work should not move, or nothing if it should, or if there is no such work.
func (found *solution) whyStay(out *result.Recommendation) string {
	s, savings := found.subject, out.MonthlySavings
	if !s.isMove() || s.onDemandWork().Jobs == 0 {
		return ""
	}
	moved, least := found.advice.Chosen.Outcome.Reservations[found.places()[0]], found.query.MinSavingsPercent
	switch {
	case savings == nil:
		return "What the work costs on demand is unknown, so no move can be shown to pay."
	case *savings <= 0:
		return "On demand costs less than the best settings for this work."
	case *savings < valueOr(out.OnDemandMonthlyCost, 0)*least/100:
		return fmt.Sprintf("A move would save under %v%%.", least)
	case *savings <= pricing.Monthly(moved.AutoscaledAtWorst-moved.Autoscaled, s.data.prices.Rates(s.edition).PayAsYouGo):
		return "The history leaves open whether a move pays: at the pessimistic bound it does not."
	default:
		return ""
	}
}

// limitFindings say what kept the search from the rules.
func (found *solution) limitFindings(missed []int) (findings []finding.Finding) {
	p := found.problem
	if len(missed) > 0 {
		capped := p.Quota != nil || slices.ContainsFunc(missed, func(i int) bool {
			return p.Reservations[i].Bounds.Caps(found.advice.Chosen.Setup.Reservations[i].MaxSlots)
		})
		findings = append(findings, finding.TargetUnreachable(found.named(missed), capped))
	}
	slowed := where(
		found.advice.Unmet,
		func(i int) bool { return !p.Targeted(i) && !slices.Contains(found.outgrown(), i) },
	)
	if len(slowed) > 0 {
		findings = append(findings, finding.BoundsSlowJobs(found.named(slowed), !capacity.HasBaselines(p.Edition)))
	}
	if raised := where(p.Free(), func(i int) bool { return p.Reservations[i].Raised }); len(raised) > 0 {
		findings = append(findings, finding.RecentlyRaised(found.named(raised)))
	}
	for _, i := range found.advice.SlowedByMove {
		findings = append(findings, finding.MoveSlowsNeighbor(p.Base.Reservations[i].Name))
	}
	withoutPipeline := where(sortedKeys(p.ProjectTargets), func(id string) bool {
		figures := found.projectFigures(found.before, id)
		return p.ProjectTargets[id].PipelineMinutes != nil && figures.hasJobs && figures.longestMinutes == 0
	})
	if len(withoutPipeline) > 0 {
		findings = append(findings, finding.PipelineNotFound(withoutPipeline))
	}
	return findings
}

// leaningFindings say if a reservation that is sized alone depends on its neighbors' baselines.
func (found *solution) leaningFindings(ctx context.Context) ([]finding.Finding, error) {
	r, chosen := found.subject.reservation(), found.advice.Chosen
	if found.subject.scope.Edition != "" || len(found.problem.Free()) == 0 {
		return nil, nil
	}
	leans, err := found.problem.Leans(ctx, chosen)
	i := found.places()[0]
	if r != nil && percent(r.account().Borrowed, r.account().Used) >= notablePercent {
		leans = leans || chosen.Setup.Total().Baseline > chosen.Setup.Reservations[i].Baseline
	}
	if !leans {
		return nil, err
	}
	return []finding.Finding{finding.LeansOnNeighbors(found.named([]int{i}), string(found.subject.edition))}, err
}

// billingModelFindings say if the other billing model would cost less than the one that the status leaves.
func (found *solution) billingModelFindings(out *result.Recommendation) []finding.Finding {
	s, chosen, onDemand := found.subject, found.advice.Chosen, valueOr(out.OnDemandMonthlyCost, 0)
	// Commitments are paid for either way.
	avoidable := chosen.Bill.PayAsYouGo()
	if s.scope.Edition == "" {
		i, pool := found.places()[0], chosen.Setup.Pool(s.edition)
		uncovered := min(pool.Reservations[i].Baseline, pool.UncommittedBaseline())
		avoidable = s.data.prices.Rates(s.edition).Bill(nil, uncovered, chosen.Outcome.Reservations[i].Autoscaled).Total()
	}
	trains := s.data.work(s.streams).ModelBytes > 0
	if !s.isMove() && !trains && onDemand > 0 && onDemand < avoidable*(1-found.query.MinSavingsPercent/100) {
		return []finding.Finding{finding.OnDemandCheaper(onDemand, avoidable, s.data.prices.Currency)}
	}
	for _, plan := range sizing.Plans {
		cost := out.Options[string(plan)].MonthlyCost
		if out.Status == result.StayOnDemand && cost < valueOr(out.CurrentMonthlyCost, 0) && cost < *out.MonthlyCost {
			return []finding.Finding{finding.CommitmentCheaper(string(plan))}
		}
	}
	return nil
}
