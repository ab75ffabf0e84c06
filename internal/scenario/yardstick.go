package scenario

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Yardstick is the location as it really was, at the earliest retained time when the most slots were open to a
// reservation. It is never a mix of sizes from different times, which would be faster than anything that existed.
type Yardstick struct {
	Open int64 // those slots, its own and idle ones
	Max  int64 // its maximum then

	pool  *usage.Pool
	epoch capacity.Epoch
	place int
	index int // in the epoch
}

// Yardsticks returns that of each of an edition's reservations, by place. One that has not existed has none.
func (s Scenario) Yardsticks(edition history.Edition) []*Yardstick {
	pool, yardsticks := s.location.Pool(edition), make([]*Yardstick, len(s.Reservations))
	// Reservations that are long gone lent their baselines too.
	owned := pool.Owned
	for i := range s.location.Inventory.Reservations {
		r := &s.location.Inventory.Reservations[i]
		isGone := len(r.Changes) > 0 && s.location.Reservation(r.Name) == nil
		if isGone && usage.EditionOf(r.Edition) == edition && !r.Standby {
			owned.Reservations = append(slices.Clip(owned.Reservations), r)
		}
	}
	epochs := owned.Epochs(s.location.Retained())
	for _, r := range pool.Reservations {
		var most int64
		var then capacity.Epoch
		for _, epoch := range epochs {
			// A size may have been raised for a lapse, and what that adds to the ending slots is no reason to raise it again.
			lasting := epoch.Pool
			lasting.Committed -= LapsingSlots(pool, epoch.Start)
			if most == 0 || openTo(lasting, r.Index) > most {
				most, then = openTo(epoch.Pool, r.Index), epoch
			}
		}
		if place := s.Index(r.Name); place >= 0 && most > 0 {
			yardsticks[place] = &Yardstick{most, then.Reservations[r.Index].MaxSlots, pool, then, place, r.Index}
		}
	}
	shareTimes(slices.DeleteFunc(slices.Clone(yardsticks), func(y *Yardstick) bool { return y == nil }))
	return yardsticks
}

// fewTimes is how many different times a pool's yardsticks may have. Each takes a replay of the whole pool.
const fewTimes = 4

// shareTimes moves yardsticks that have many different times to as few as it can, each of which was as good for them.
func shareTimes(all []*Yardstick) {
	slices.SortStableFunc(all, func(a, b *Yardstick) int { return cmp.Compare(b.epoch.Start, a.epoch.Start) })
	times := slices.CompactFunc(slices.Clone(all), func(a, b *Yardstick) bool { return a.epoch.Start == b.epoch.Start })
	if len(times) <= fewTimes {
		return
	}
	var kept []capacity.Epoch
	for _, y := range all {
		if k := slices.IndexFunc(kept, y.hasTheSameSlotsIn); k >= 0 {
			y.epoch = kept[k]
		} else {
			kept = append(kept, y.epoch)
		}
	}
}

// hasTheSameSlotsIn reports whether the reservation had the same settings at another time, and the same idle slots to
// borrow. Its neighbors borrow before they autoscale, so how far they could do that hardly matters to it.
func (y *Yardstick) hasTheSameSlotsIn(other capacity.Epoch) bool {
	own := y.epoch.Reservations[y.index]
	sameLending := func(a, b history.Settings) bool {
		if a.Mode == history.NoScalingMode && min(a.MaxSlots, b.MaxSlots) > 0 {
			a.MaxSlots = b.MaxSlots
		}
		return a == b
	}
	return own == other.Reservations[y.index] && (!capacity.Borrows(own) ||
		y.epoch.Committed == other.Committed && slices.EqualFunc(y.epoch.Reservations, other.Reservations, sameLending))
}

func openTo(pool capacity.Pool, reservation int) int64 {
	reach, _ := pool.Alone(reservation)
	return max(reach, pool.Reservations[reservation].MaxSlots)
}

// RenewalNotice is how long before its end a commitment calls for a decision.
const RenewalNotice = 60 * history.Day

// LapsingSlots returns a pool's committed slots that end within the notice after some time, and do not renew.
func LapsingSlots(pool *usage.Pool, second int64) (slots int64) {
	for _, c := range pool.Owned.Commitments {
		lapses := c.RenewalPlan == history.NoPlan || c.State == history.Ended
		if lapses && c.End != 0 && c.End-second <= RenewalNotice {
			slots += c.At(second).Slots
		}
	}
	return slots
}

// Capacity returns a scenario with the yardstick's slots. The schedules of the reservation's neighbors go on.
func (y *Yardstick) Capacity(s Scenario) Scenario {
	epoch, pool := y.epoch, y.pool
	s.Reservations = slices.Clone(s.Reservations)
	idle := epoch.Standing()
	for place := range s.Reservations {
		r := &s.Reservations[place]
		known := s.location.Reservation(r.Name)
		if r.Edition != pool.Edition {
			continue
		}
		existed := false
		if known != nil {
			_, existed = known.At(epoch.Start)
		}
		switch {
		case existed && r.Schedule != nil && place != y.place:
			idle -= epoch.Reservations[known.Index].Baseline
		case existed:
			then := epoch.Reservations[known.Index]
			// These are the user's limits on jobs and not slots, so no size could make up for them.
			then.Concurrency, then.ProjectCap = r.Concurrency, r.ProjectCap
			r.Settings, r.Schedule = then, nil
		default: // Its jobs need slots, but it neither lent nor borrowed any.
			r.Baseline, r.MaxSlots, r.Schedule = 0, max(r.MaxSlots, capacity.Step), nil
			r.IgnoreIdle, r.Mode = true, history.NoScalingMode
		}
	}
	return s.WithCommitments(pool.Edition, history.CommitmentChange{Slots: max(idle, epoch.Committed)})
}
