package estimate

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// tryLive replays the pool as it is today. A member that does not exist has no
// slots, and work that has yet to move stays where it ran.
func (r *recommender) tryLive(ctx context.Context) (_ *sizing.Trial, err error) {
	today, lanes := *r.problem, r.problem.Current()
	if r.yetToMove() {
		if today.Replayer, err = r.replayer(ctx, noLane, nil); err != nil {
			return nil, err
		}
	}
	for _, m := range r.sized {
		live := cmp.Or(r.Reservations[m.lane].Live, &history.Settings{})
		lanes[m.lane].Baseline, lanes[m.lane].MaxSlots = live.Baseline, live.MaxSlots
		lanes[m.lane].IgnoreIdle = lanes[m.lane].IgnoreIdle || r.Reservations[m.lane].Live == nil
	}
	return today.Try(ctx, lanes)
}

// yetToMove reports whether some of the scope's work still runs elsewhere.
func (r *recommender) yetToMove() bool {
	if r.isMove() || !r.movesWork() {
		return r.isMove()
	}
	reservation := r.Reservations[r.target]
	unassigned := func(project string) bool {
		return !slices.ContainsFunc(reservation.Assignments, func(a history.Assignment) bool { return a.Assignee == "projects/"+project })
	}
	_, existed := reservation.At(r.window().End - 1)
	return existed && slices.ContainsFunc(r.Projects, unassigned) &&
		slices.ContainsFunc(r.own, func(s history.Stream) bool { return s.Reservation != reservation.Name && r.ranLately(s) })
}

// isMove reports whether the scope's work has no reservation of its own today.
func (r *recommender) isMove() bool { return r.movesWork() && r.Reservations[r.target].Live == nil }
