package explain

import (
	"sort"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// days are what was spent on each UTC day of a window.
type days struct {
	periods []history.Period
	seconds int64 // of the whole window
	spent   []float64
	ledger  *ledger // tells the days apart
}

func daysOf(h History, c *costs) *days {
	window := h.Scope.Location.Window()
	d := &days{periods: periodsOf(window, history.Day), seconds: window.Seconds(), ledger: c.groups}
	if d.ledger == nil {
		d.ledger = dailyProjectLedger(h).charged(h, c.chargeback)
	}
	slots, lengths := make([]float64, len(d.periods)), make([]float64, len(d.periods))
	for k, statement := range h.Tariff.Bills(c.statement.Pools, d.periods) {
		seconds := window.SecondsOf(d.periods[k])
		slots[k], lengths[k] = billing.Spent(c.slotCost(h.Scope, statement), seconds), float64(seconds)
	}
	// The days are scaled to the bill, since bytes may come from a sample and a spend commitment is shared by the window.
	d.spent = apportion(billing.Spent(c.total-c.onDemand, d.seconds), slots, lengths)
	onDemand := d.used(func(e *entry) bool { return e.reservation == history.OnDemand })
	for k, cost := range apportion(billing.Spent(c.onDemand, d.seconds), onDemand, lengths) {
		d.spent[k] += cost
	}
	return d
}

// daily describes each UTC day.
func daily(h History, c *costs) (described []result.Day) {
	for k, interval := range intervals(h.Scope, history.Day) {
		described = append(described, result.Day{Interval: interval})
		if c.known {
			described[k].Cost = new(result.Round(c.days.spent[k]))
		}
	}
	return described
}

// dailyProjectLedger has an entry for each project, reservation and day, summed from the jobs.
// Only a chart needs those that ran in reservations.
func dailyProjectLedger(h History) *ledger {
	type key struct{ reservation, project, day uint32 }
	if !h.Charted && len(h.Scope.Streams.In(history.OnDemand)) == 0 {
		return &ledger{}
	}
	l, entryOf, window := newLedger(h), map[key]int32{}, h.Scope.Location.Window()
	for i, job := range h.jobs {
		reservation, day := h.Jobs.Reservations[job.Reservation], dayOf(job, window.Period)
		if !h.Charted && reservation != history.OnDemand {
			continue
		}
		k := key{job.Reservation, job.Project, uint32(day / history.Day)}
		index, found := entryOf[k]
		if !found {
			index, entryOf[k] = int32(len(l.entries)), int32(len(l.entries))
			l.entries = append(l.entries, entry{heading: heading{h.Jobs.Projects[job.Project], reservation, day}})
		}
		own, weight, sum := job.TotalsIn(&window), h.Sampling.Weight(job), &l.entries[index].work
		sum.SlotMs += weight * own.SlotMs
		sum.OnDemandBytes += weight * own.OnDemandBytes
		sum.UnpricedSlotMs += weight * own.UnpricedSlotMs
		l.of[i] = index
	}
	return l
}

// used sums what some entries pay for their use, as spent on each day.
func (d *days) used(wanted func(*entry) bool) []float64 {
	spent := make([]float64, len(d.periods))
	for i := range d.ledger.entries {
		if e := &d.ledger.entries[i]; wanted(e) {
			// A job that began on a day which is excluded counts on the next.
			k := sort.Search(len(d.periods)-1, func(k int) bool { return d.periods[k].Start >= e.day })
			spent[k] += billing.Spent(e.charge.Used, d.seconds)
		}
	}
	return spent
}

// apportion divides an amount by some weights or, if those are all zero, by others.
func apportion(amount float64, weights, otherwise []float64) []float64 {
	if sum(weights) <= 0 {
		weights = otherwise
	}
	parts, whole := make([]float64, len(weights)), sum(weights)
	for k, weight := range weights {
		parts[k] = amount * weight / whole
	}
	return parts
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
