package explain

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// liveReservations returns today's settings of the scope's reservations.
func liveReservations(s *usage.Scope) map[string]result.Reservation {
	byName := map[string]result.Reservation{}
	for _, r := range s.Reservations {
		live := s.Location.Inventory.Reservation(r.Name).Live
		if live == nil {
			continue
		}
		assignments := []result.Assignment{}
		for _, a := range r.Assignments {
			assignments = append(assignments, result.Assignment{Assignee: a.Assignee, JobType: a.JobType})
		}
		byName[r.Name] = result.Reservation{
			Size: result.SizeOf(*live), Edition: string(r.Edition), ScalingMode: textOrNull(string(live.Mode)),
			IgnoreIdleSlots: live.IgnoreIdle, FluidScaling: r.Live.Fluid, Concurrency: live.Concurrency,
			Group: textOrNull(live.Group), Assignments: assignments,
		}
	}
	return byName
}

// liveCommitments returns the active and pending commitments of the scope's editions.
func liveCommitments(s *usage.Scope) map[string]result.Commitment {
	byName := map[string]result.Commitment{}
	for _, p := range s.Location.Pools {
		if s.OnDemand || !s.WholeLocation() && p != s.Pool {
			continue
		}
		for _, c := range p.Owned.Commitments {
			if c.State == history.Active || c.State == history.Pending {
				byName[c.Name] = result.Commitment{
					Edition: string(p.Edition), Plan: string(c.Plan), RenewalPlan: string(usage.RenewalPlan(c)),
					State: string(c.State), SlotCount: c.Slots, StartTime: timeOrNull(c.Start), EndTime: timeOrNull(c.End),
				}
			}
		}
	}
	return byName
}

func textOrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func timeOrNull(second int64) *string {
	if second == 0 {
		return nil
	}
	return new(history.Format(second))
}
