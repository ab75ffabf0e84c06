package replay

import (
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// plan is the replays that a scenario needs under one reading.
type plan struct {
	reading *reading
	specs   []spec
	places  map[int]*placeReplay // those with jobs, by index in the scenario, or OnDemand
}

// placeReplay is one place's share of a plan.
type placeReplay struct {
	reading         *reading
	spec            *spec
	result          *placeResult
	queue           learntQueue
	reach, standing int64 // see capacity.Pool.Alone
}

// assigned returns the workloads of each place that has any.
func (r *record) assigned(s *scenario.Scenario) (map[int][]int, error) {
	if len(s.Places) != len(r.observed) {
		return nil, fmt.Errorf("the scenario assigns %d workloads of %d", len(s.Places), len(r.observed))
	}
	workloads := map[int][]int{}
	for w, place := range s.Places {
		if place < scenario.LeftOut || place >= len(s.Reservations) {
			return nil, fmt.Errorf("the scenario assigns project %q to no known place", r.observed[w].Project)
		}
		if place != scenario.LeftOut {
			workloads[place] = append(workloads[place], w)
		}
	}
	return workloads, nil
}

// newPlan divides a scenario into replays. The pessimistic plan borrows nothing from unseen
// reservations, heeds a suspected limit on running jobs, and does not let a raise lift a learnt one.
func (r *reading) newPlan(s *scenario.Scenario, workloads map[int][]int, pessimistic bool) *plan {
	p := &plan{reading: r, places: map[int]*placeReplay{}}
	var editions []history.Edition
	for _, reservation := range s.Reservations {
		if !slices.Contains(editions, reservation.Edition) {
			editions = append(editions, reservation.Edition)
			p.addPool(s, reservation.Edition, workloads, pessimistic)
		}
	}
	if len(workloads[scenario.OnDemand]) > 0 {
		p.specs = append(p.specs, r.onDemandSpec(workloads[scenario.OnDemand], s.OnDemandGrowth))
		p.places[scenario.OnDemand] = &placeReplay{reading: r, reach: r.onDemandSlots}
	}
	return p
}

func (p *plan) addPool(s *scenario.Scenario, edition history.Edition, workloads map[int][]int, pessimistic bool) {
	r := p.reading
	pool := capacity.Pool{Committed: s.Committed(edition), ReservationFairness: r.fairness}
	var reservations []reservationSpec
	for i, reservation := range s.Reservations {
		if reservation.Edition != edition {
			continue
		}
		settings, queue := reservation.Settings, r.queueOf(workloads[i])
		settings.Concurrency = queue.believed().limit(settings)
		if pessimistic {
			settings.Concurrency = lesserLimit(queue.limit(settings), queue.highest)
		}
		pool.Reservations = append(pool.Reservations, settings)
		if pessimistic && reservation.Unseen {
			pool = withoutUnseen(pool, len(reservations))
		}
		reservations = append(reservations, r.newReservationSpec(reservation.Name, i, workloads[i], reservation.Growth))
		if len(workloads[i]) > 0 {
			p.places[i] = &placeReplay{reading: r, queue: queue}
		}
	}
	for index, one := range reservations {
		if place := p.places[one.place]; place != nil {
			place.reach, place.standing = pool.Alone(index)
		}
	}
	p.specs = append(p.specs, split(reservations, []capacity.Epoch{{Period: r.window.Period, Pool: pool}})...)
}

// queueOf returns the learnt queue of the place in which most of some workloads' slot time really ran.
// The limit depends on the kind of work as well as on the size, so it moves with the work.
func (r *record) queueOf(workloads []int) (queue learntQueue) {
	var most, slotMs int64
	for i, index := range workloads {
		w := &r.observed[index]
		if i > 0 && w.place != r.observed[workloads[i-1]].place {
			slotMs = 0
		}
		slotMs += w.SlotMs
		if slotMs > most {
			most, queue = slotMs, w.place.queue
		}
	}
	return queue
}
