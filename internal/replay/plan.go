package replay

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// plan is the replays that a scenario needs under one reading.
type plan struct {
	reading    *reading
	replays    [][]spec
	neverShort [][]spec             // the same places with all the slots that they can use
	places     map[int]*placeReplay // those with jobs, by index in the scenario, or OnDemand
}

// placeReplay is one place's share of a plan.
type placeReplay struct {
	reading            *reading
	result, neverShort *placeResult
	queue              learntQueue
	scale              scale
	peakGrowth         float64 // what the replay that is never short leaves out
	keepsBaseline      bool    // see spec.keepsBaselines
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
	p, links := &plan{reading: r, places: map[int]*placeReplay{}}, r.linksBetween(s.Places)
	var specs, neverShort []spec
	var editions []history.Edition
	for _, reservation := range s.Reservations {
		if !slices.Contains(editions, reservation.Edition) {
			editions = append(editions, reservation.Edition)
			specs = append(specs, p.poolSpecs(s, reservation.Edition, workloads, links, pessimistic)...)
		}
	}
	if len(workloads[scenario.OnDemand]) > 0 {
		specs = append(specs, r.onDemandSpec(workloads[scenario.OnDemand], s.OnDemandGrowth, links))
		p.places[scenario.OnDemand] = &placeReplay{reading: r, scale: scale{reach: float64(r.onDemandSlots)}}
	}
	for spec, one := range withJobs(specs) {
		place := p.places[one.place]
		place.scale.unbilled, place.keepsBaseline = float64(spec.standing), spec.keepsBaselines()
		unlimited := r.neverShortSpec(*one, spec.epochs[0].Reservations[one.index].ProjectCap)
		neverShort, place.peakGrowth = append(neverShort, unlimited), one.growth/unlimited.reservations[0].growth
	}
	// The order of the specs changes with the settings, and would change the key.
	slices.SortFunc(neverShort, func(a, b spec) int { return a.reservations[0].place - b.reservations[0].place })
	p.replays, p.neverShort = links.join(specs), links.join(neverShort)
	return p
}

func (p *plan) poolSpecs(
	s *scenario.Scenario, edition history.Edition, workloads map[int][]int, links links, pessimistic bool,
) []spec {
	r, epochs := p.reading, s.Epochs(edition, p.reading.window.Period)
	reservations := make([]reservationSpec, len(s.Reservations))
	for i, reservation := range s.Reservations {
		if reservation.Edition != edition {
			continue
		}
		queue := r.queueOf(workloads[i])
		for k := range epochs {
			settings := &epochs[k].Reservations[i]
			settings.Fluid = false // Both ways are metered.
			if pessimistic {
				settings.Concurrency = lesserLimit(queue.limit(*settings), queue.highest)
			} else {
				settings.Concurrency = queue.believed().limit(*settings)
			}
			epochs[k].ReservationFairness = r.fairness
			if pessimistic && reservation.JobsUnknown {
				epochs[k].Pool = withoutUnseen(epochs[k].Pool, i)
			}
		}
		reservations[i] = r.newReservationSpec(reservation.Name, i, workloads[i], reservation.Growth, links)
		if len(workloads[i]) > 0 {
			p.places[i] = &placeReplay{reading: r, queue: queue}
		}
	}
	for i, one := range reservations {
		if len(one.workloads) > 0 {
			reach, standing := capacity.AloneThrough(epochs, i)
			p.places[i].scale = scale{standing: float64(standing), reach: float64(reach)}
		}
	}
	return split(reservations, epochs)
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

// start runs the replays that are not remembered side by side, and hands each place its results.
func (p *plan) start(ctx context.Context, group *errgroup.Group, replays [][]spec) {
	for _, specs := range replays {
		if results, found := p.reading.replays.Find(keyOf(specs...)); found {
			p.handOut(specs, results)
			continue
		}
		group.Go(func() error {
			results, err := p.reading.replay(ctx, specs)
			if err == nil {
				p.handOut(specs, results)
			}
			return err
		})
	}
}

func (p *plan) handOut(specs []spec, results []*placeResult) {
	for _, one := range withJobs(specs) {
		if place := p.places[one.place]; one.neverShort {
			place.neverShort = results[0]
		} else {
			place.result = results[0]
		}
		results = results[1:]
	}
}
