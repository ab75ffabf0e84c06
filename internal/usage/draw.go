package usage

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Draw says which slots a reservation's load drew on, so that each job can be charged for them.
//
// Autoscaled slots that are in use belong to their own second. Those that are only held,
// for the 60-second minimum, belong to the second whose usage raised the level.
type Draw struct {
	Fixed []float64 // by epoch: the slot-seconds that it used of its baseline, and borrowed
	Idle  []float64 // by epoch: the slot-seconds of its baseline that no reservation used

	start   int64
	minutes []*[history.Minute]drawnPerSlot // nil where fixed slots served everything
}

// drawnPerSlot is what each slot that was used in a second stands for.
type drawnPerSlot struct{ notFixed, autoscaled float32 }

// Of returns the slot-milliseconds of a job that fixed slots did not serve, and those of autoscaling that it caused.
func (d *Draw) Of(job *history.Job) (notFixed, autoscaled float64) {
	first := job.FirstSecond - d.start
	end := min(first+int64(job.Timeline.Len()), int64(len(d.minutes))*history.Minute)
	for at := max(0, first); at < end; at = history.FloorTo(at, history.Minute) + history.Minute {
		if minute := d.minutes[at/history.Minute]; minute != nil {
			perSlot := minute[at%history.Minute:]
			for i, slotMs := range job.Timeline.SlotMs[at-first : min(end, at+int64(len(perSlot)))-first] {
				notFixed += float64(perSlot[i].notFixed * float32(slotMs))
				autoscaled += float64(perSlot[i].autoscaled * float32(slotMs))
			}
		}
	}
	return notFixed, autoscaled
}

func (d *Draw) at(second int64) *drawnPerSlot {
	offset := second - d.start
	minute := &d.minutes[offset/history.Minute]
	if *minute == nil {
		*minute = new([history.Minute]drawnPerSlot)
	}
	return &(*minute)[offset%history.Minute]
}

// Draws serves the demand on each of a pool's reservations by the service's rules.
func Draws(window history.Window, epochs []capacity.Epoch, demands []Demand) []*Draw {
	open, draws := make([]openDraw, len(demands)), make([]*Draw, len(demands))
	for i, demand := range demands {
		draws[i] = &Draw{
			Fixed: make([]float64, len(epochs)), Idle: make([]float64, len(epochs)),
			start: window.Start, minutes: make([]*[history.Minute]drawnPerSlot, window.Period.Seconds()/history.Minute+1),
		}
		open[i] = openDraw{Draw: draws[i], Demand: demand, meter: capacity.NewMeter(epochs, i)}
	}
	for e, epoch := range epochs {
		lent := drawEpoch(window, epoch, demands, open)
		for i := range open {
			d := &open[i]
			d.Fixed[e] = d.fixed
			d.Idle[e] = max(0, d.baseline*(float64(window.SecondsOf(epoch.Period))-lent)-d.withheld)
		}
	}
	for i := range open {
		open[i].chargeHeld(open[i].meter.Close().SlotSecondsAbove(0))
	}
	return draws
}

// openDraw is a draw that is being written.
type openDraw struct {
	*Draw
	Demand

	// These are of this epoch. Withheld is the use of its own baseline, less what would have been lent anyway.
	baseline, fixed, withheld float64

	meter            capacity.Meter
	raisedAt, lastAt int64
	raisedTo, last   float64
	accounted        float64 // the part of the meter's bill that some second has been charged for
}

// drawEpoch returns the share of the idle slots that was borrowed, summed over the seconds. All lend alike.
func drawEpoch(window history.Window, epoch capacity.Epoch, demands []Demand, open []openDraw) (lent float64) {
	sharer, standing := capacity.NewSharer(epoch.Pool), epoch.Standing()
	for i := range open {
		open[i].baseline, open[i].fixed, open[i].withheld = float64(epoch.Reservations[i].Baseline), 0, 0
	}
	exceedsBaseline := func(r busyReservation) bool { return r.peakSlots() > open[r.index].baseline }
	var minute BusyMinute
	first := window.Start + history.FloorTo(epoch.Start-window.Start, history.Minute)
	for start := first; start < epoch.End; start += history.Minute {
		from, to := max(0, epoch.Start-start), min(history.Minute, epoch.End-start)
		if minute.Load(start, demands); !slices.ContainsFunc(minute.busy, exceedsBaseline) {
			for _, r := range minute.busy {
				open[r.index].useBaseline(r.slotMs[from:to])
			}
			continue
		}
		for k := from; k < to; k++ {
			if claims := minute.Explain(sharer, k); len(claims) > 0 {
				lent += drawSecond(start+k, claims, float64(standing), open)
			}
		}
	}
	return lent
}

// drawSecond enters claims that have been served, and returns the share of the idle slots that they borrowed.
func drawSecond(second int64, claims capacity.Claims, standing float64, open []openDraw) (lent float64) {
	idle, borrowed := standing, 0.0
	for i := range claims {
		c := &claims[i]
		idle, borrowed = idle-min(c.Demand, open[c.Reservation].baseline), borrowed+c.Borrowed
	}
	if borrowed > 0 {
		lent = borrowed / idle
	}
	for i := range claims {
		c := &claims[i]
		d := &open[c.Reservation]
		own := min(c.Demand, d.baseline)
		d.fixed, d.withheld = d.fixed+own+c.Borrowed, d.withheld+own*(1-lent)
		if notFixed := c.Demand - own - c.Borrowed; notFixed > capacity.Dust {
			needed := float64(capacity.RoundUp(c.Autoscaled))
			*d.at(second) = drawnPerSlot{float32(notFixed / c.Demand), float32(needed / c.Demand)}
			d.autoscale(second, needed)
		}
	}
	return lent
}

func (d *openDraw) useBaseline(seconds []uint32) {
	var slotMs int64
	for _, used := range seconds {
		slotMs += int64(used)
	}
	used := float64(slotMs) * d.Growth / 1000
	d.fixed, d.withheld = d.fixed+used, d.withheld+used
}

// autoscale meters a second, and notes whether it raised the level.
func (d *openDraw) autoscale(second int64, needed float64) {
	level := d.raisedTo
	if second > d.raisedAt+capacity.HoldSeconds && second == d.lastAt+1 {
		level = d.last
	} else if second > d.raisedAt+capacity.HoldSeconds {
		level = 0
	}
	if needed > level {
		d.chargeHeld(d.meter.BilledBefore(second))
		d.raisedAt, d.raisedTo = second, needed
	}
	d.lastAt, d.last, d.accounted = second, needed, d.accounted+needed
	d.meter.Observe(second, 1, needed)
}

// chargeHeld gives what has been billed, but not used, to the second that last raised the level.
func (d *openDraw) chargeHeld(billed float64) {
	if billed > d.accounted && d.raisedTo > 0 {
		d.at(d.raisedAt).autoscaled += float32((billed - d.accounted) / d.slots(d.Load.At(d.raisedAt)))
	}
	d.accounted = billed
}
