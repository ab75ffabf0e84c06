package estimate

import (
	"cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// liveReservations returns today's settings of the scope's reservations.
func (s *subject) liveReservations() map[string]result.Reservation {
	byName := map[string]result.Reservation{}
	for _, r := range s.reservations {
		live := s.data.inventory.Reservation(r.Name).Live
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

// liveCommitments returns the edition's active and pending commitments.
func (s *subject) liveCommitments() map[string]result.Commitment {
	byName := map[string]result.Commitment{}
	for _, c := range s.pool().owned.Commitments {
		if !s.scope.OnDemand && (c.State == history.Active || c.State == history.Pending) {
			byName[c.Name] = result.Commitment{
				Edition: string(s.edition), Plan: string(c.Plan), RenewalPlan: string(renewalPlan(c)),
				State: string(c.State), SlotCount: c.Slots, StartTime: timeOrNull(c.Start), EndTime: timeOrNull(c.End),
			}
		}
	}
	return byName
}

// renewalPlan returns what a commitment becomes at its end. Unless told otherwise, it renews as it is.
func renewalPlan(c *history.Commitment) history.Plan { return cmp.Or(c.RenewalPlan, c.Plan) }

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
