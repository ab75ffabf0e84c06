package billing

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Chargeback says who a bill for slots is for.
//
// Work pays for the fixed slots that it used, its reservation's or borrowed, and for the autoscaling that it used or
// caused to be held. Idle committed slots are shared by slot time over the edition, and an idle baseline that no
// commitment covers over its own reservation. So a cost does not depend on which reservation lists a commitment.
type Chargeback struct {
	window       history.Window
	total        float64
	reservations map[string]*charges
	committed    map[history.Edition]float64 // the cost of idle committed slots
}

// charges are what the work of one reservation pays a month.
type charges struct {
	edition                history.Edition
	draw                   *usage.Draw
	fixed, autoscale, idle float64
}

// Chargeback prepares the slots of some of a statement's pools for sharing, given the demand on each reservation.
func (t Tariff) Chargeback(bill *Statement, pools []Pool, demand func(reservation string) usage.Demand) *Chargeback {
	c := &Chargeback{window: t.Window, reservations: map[string]*charges{}, committed: map[history.Edition]float64{}}
	if bill.PayAsYouGo() == 0 {
		c.total = bill.Spend.Net()
	}
	for _, p := range pools {
		demands := make([]usage.Demand, len(p.Reservations))
		for i, r := range p.Reservations {
			if r.Name != "" {
				demands[i] = demand(r.Name)
			}
		}
		left := bill.WithSpend(bill.Editions[p.Edition])
		c.total += left
		for i, draw := range usage.Draws(t.Window, p.Epochs, demands) {
			if name := p.Reservations[i].Name; name != "" {
				own := t.chargesOf(bill, p, i, draw)
				c.reservations[name], left = own, left-own.fixed-own.autoscale-own.idle
			}
		}
		c.committed[p.Edition] = max(0, left)
	}
	return c
}

func (t Tariff) chargesOf(bill *Statement, p Pool, reservation int, draw *usage.Draw) *charges {
	rates, slots := t.Prices.Rates(p.Edition), p.Reservations[reservation]
	c := &charges{
		edition: p.Edition, draw: draw,
		autoscale: bill.WithSpend(rates.Bill(nil, 0, slots.Autoscaled)),
		fixed:     bill.WithSpend(pricing.Bill{Baseline: pricing.Monthly(slots.Overtime, rates.PayAsYouGo)}),
	}
	for e, epoch := range p.Epochs {
		if standing := epoch.Standing(); standing > 0 {
			perSlotSecond := rates.Bill(epoch.Commitments, epoch.Baseline(), 0).Times(1 / float64(standing*t.Window.Seconds()))
			c.fixed += draw.Fixed[e] * bill.WithSpend(perSlotSecond)
			c.idle += draw.Idle[e] * bill.WithSpend(pricing.Bill{Baseline: perSlotSecond.Baseline})
		}
	}
	return c
}

// Only returns the chargeback of one reservation's own bill, in which it pays for all of its baseline and for no other.
func (c *Chargeback) Only(reservation string, bill *Statement) *Chargeback {
	own, total := *c.reservations[reservation], bill.Of(reservation)
	baseline := max(0, total-own.autoscale)
	own.fixed = min(own.fixed, baseline)
	own.idle = baseline - own.fixed
	return &Chargeback{window: c.window, total: total, reservations: map[string]*charges{reservation: &own}}
}

// Part is some jobs that ran in one reservation. One that the chargeback does not cover pays nothing.
type Part struct {
	Reservation string
	SlotMs      int64   // exact, even where the jobs are a sample
	Scale       float64 // how many times its slot time counts
}

// NoPart is that of a job which is not charged.
const NoPart = scenario.NoWorkload

// Charge is what some work pays a month.
type Charge struct {
	Used float64 // for what it used, or caused to be held
	Idle float64 // its share of the fixed slots that nothing used
}

// Total adds the two.
func (c Charge) Total() float64 { return c.Used + c.Idle }

// Plus returns the sum of two charges.
func (c Charge) Plus(other Charge) Charge { return Charge{c.Used + other.Used, c.Idle + other.Idle} }

// weights are the slot-milliseconds by which each of the charges is shared.
type weights struct{ all, fixed, autoscaled float64 }

func (w weights) plus(other weights, times float64) weights {
	return weights{w.all + times*other.all, w.fixed + times*other.fixed, w.autoscaled + times*other.autoscaled}
}

// Share returns what each part pays, and the cost that no part can be charged. The parts hold all the work of the
// reservations, and partOf gives that of each job.
func (c *Chargeback) Share(
	jobs []*history.Job, sampling history.Sampling, parts []Part, partOf []int32,
) (_ []Charge, unused float64) {
	byPart := c.weigh(jobs, sampling, parts, partOf)
	byReservation, byEdition := map[string]weights{}, map[history.Edition]float64{}
	for k, part := range parts {
		if own := c.reservations[part.Reservation]; own != nil {
			byReservation[part.Reservation] = byReservation[part.Reservation].plus(byPart[k], 1)
			byEdition[own.edition] += byPart[k].all
		}
	}
	paid, unused := make([]Charge, len(parts)), c.total
	for k, part := range parts {
		own, mine, whole := c.reservations[part.Reservation], byPart[k], byReservation[part.Reservation]
		if mine.all == 0 {
			continue
		}
		bySlotTime := mine.all / whole.all
		paid[k] = Charge{
			Used: own.fixed*shareOr(mine.fixed, whole.fixed, bySlotTime) +
				own.autoscale*shareOr(mine.autoscaled, whole.autoscaled, bySlotTime),
			Idle: own.idle*bySlotTime + c.committed[own.edition]*mine.all/byEdition[own.edition],
		}
		unused -= paid[k].Total()
	}
	if unused < 0.005 {
		unused = 0
	}
	return paid, unused
}

func shareOr(part, whole, otherwise float64) float64 {
	if whole <= 0 {
		return otherwise
	}
	return part / whole
}

// weigh gives each part its exact slot time, and divides that as its jobs' is divided.
// A part with no job in the sample is taken to be like the rest of its reservation.
func (c *Chargeback) weigh(jobs []*history.Job, sampling history.Sampling, parts []Part, partOf []int32) []weights {
	draws, seen, sampled := make([]*usage.Draw, len(parts)), make([]weights, len(parts)), !sampling.KeepsAll()
	for k, part := range parts {
		if own := c.reservations[part.Reservation]; own != nil {
			draws[k] = own.draw
			if !sampled {
				seen[k] = weights{all: float64(part.SlotMs), fixed: float64(part.SlotMs)}
			}
		}
	}
	for i, k := range partOf {
		if job := jobs[i]; k != NoPart && draws[k] != nil {
			var slotMs float64
			if sampled {
				slotMs = float64(job.TotalsIn(&c.window).SlotMs)
			}
			notFixed, autoscaled := draws[k].Of(job)
			seen[k] = seen[k].plus(weights{slotMs, slotMs - notFixed, autoscaled}, float64(sampling.Weight(job)))
		}
	}
	byReservation := map[string]weights{}
	for k, part := range parts {
		byReservation[part.Reservation] = byReservation[part.Reservation].plus(seen[k], 1)
	}
	for k, part := range parts {
		like, slotMs := seen[k], part.Scale*float64(part.SlotMs)
		if like.all == 0 {
			like = byReservation[part.Reservation]
		}
		if draws[k] != nil {
			fixed, autoscaled := shareOr(max(0, like.fixed), like.all, 1), shareOr(like.autoscaled, like.all, 1)
			seen[k] = weights{slotMs, slotMs * fixed, slotMs * autoscaled}
		}
	}
	return seen
}
