package estimate

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// overWindow returns the average of a monthly cost that follows a pool's epochs.
func (d *dataset) overWindow(p *pool, cost func(capacity.Epoch) pricing.Bill) (bill pricing.Bill) {
	for _, epoch := range p.epochs {
		bill = bill.Plus(cost(epoch).Times(float64(d.window().SecondsOf(epoch.Period)) / float64(d.window().Seconds())))
	}
	return bill
}

// autoscalePaid returns what a reservation's autoscaling cost a month.
func (r *reservation) autoscalePaid() pricing.Bill {
	slots := r.account().Autoscaled() / float64(r.data.window().Seconds())
	return r.data.prices.Rates(r.Edition).Bill(nil, 0, slots)
}

// paid returns what a reservation cost a month, with its settings as they changed.
func (r *reservation) paid() pricing.Bill {
	rates := r.data.prices.Rates(r.Edition)
	return r.autoscalePaid().Plus(r.data.overWindow(r.pool, func(epoch capacity.Epoch) pricing.Bill {
		return rates.BaselineShare(epoch.Commitments, epoch.Baseline(), epoch.Reservations[r.index].Baseline)
	}))
}

// paid returns what a pool cost a month, including committed slots that no baseline uses.
func (d *dataset) paid(p *pool) pricing.Bill {
	rates := d.prices.Rates(p.edition)
	bill := d.overWindow(p, func(epoch capacity.Epoch) pricing.Bill {
		return rates.Bill(epoch.Commitments, epoch.Baseline(), 0)
	})
	for _, r := range p.reservations {
		bill = bill.Plus(r.autoscalePaid())
	}
	return bill
}

// hourlyPaid returns the pay-as-you-go cost of some pools in each hour that counts.
func (d *dataset) hourlyPaid(pools []*pool) []float64 {
	hours := d.hours()
	costs := make([]float64, len(hours))
	for _, p := range pools {
		price := d.prices.Rates(p.edition).PayAsYouGo
		for _, r := range p.reservations {
			slots := r.account().HourlyAutoscaled()
			for k, hour := range hours {
				costs[k] += price * slots[hour]
			}
		}
		for _, epoch := range p.epochs {
			uncovered := float64(epoch.UncommittedBaseline())
			d.addToHours(costs, hours, epoch.Period, price*uncovered)
		}
	}
	return costs
}

// addToHours adds an amount to the sum of each of some hours, in proportion to how much of it lies in a period.
func (d *dataset) addToHours(sums []float64, hours []int, period history.Period, amount float64) {
	first, _ := slices.BinarySearch(hours, int((period.Start-d.window().Start)/history.Hour))
	for k := first; k < len(hours); k++ {
		start := d.window().Start + int64(hours[k])*history.Hour
		if start >= period.End {
			return
		}
		shared := period.Overlap(history.Period{Start: start, End: start + history.Hour})
		sums[k] += amount * float64(shared.Seconds()) / history.Hour
	}
}

// spendPaid returns the location's pay-as-you-go cost with its spend commitment, if it has one.
func (d *dataset) spendPaid() (bill pricing.Bill) {
	if d.prices.Spend.HourlyAmount == 0 {
		return bill
	}
	for _, p := range d.pools {
		bill = bill.Plus(d.paid(p))
	}
	bill.Spend = d.prices.Spend.Bill(d.hourlyPaid(d.pools))
	return bill
}

// elsewhere returns what the editions other than some draw from the spend commitment.
func (d *dataset) elsewhere(editions []history.Edition) sizing.Elsewhere {
	whole := d.spendPaid()
	if whole.PayAsYouGo() == 0 {
		return sizing.Elsewhere{}
	}
	others := where(d.pools, func(p *pool) bool { return !slices.Contains(editions, p.edition) })
	var payAsYouGo float64
	for _, p := range others {
		payAsYouGo += d.paid(p).PayAsYouGo()
	}
	return sizing.Elsewhere{Hourly: d.hourlyPaid(others), Share: whole.Times(payAsYouGo / whole.PayAsYouGo()).Spend}
}

// scopeBill is what a scope cost a month.
type scopeBill struct {
	centers  []costCenter
	onDemand float64
	known    bool
}

func (b scopeBill) total() float64 {
	total := b.onDemand
	for _, center := range b.centers {
		total += center.standing + center.autoscale
	}
	return total
}

// paid returns what the scope's reservations were billed, and its projects on demand.
func (s *subject) paid() (bill scopeBill) {
	d, work, hasCapacity := s.data, s.onDemandWork(), len(s.limits()) > 0
	bill.onDemand, bill.known = d.onDemandCost(work)
	if !hasCapacity {
		allOnDemand := d.inventory.Reservation(s.scope.Reservation) == nil && work == d.work(s.streams)
		bill.known = bill.known && (s.scope.OnDemand || s.scope.Edition == "" && allOnDemand)
		return bill
	}
	bill.known = (bill.known || work.Jobs == 0) && s.priced()
	location := d.spendPaid()
	var shared pricing.Bill
	for _, r := range s.reservations {
		bill.centers = append(bill.centers, costCenterOf(d.workloads(r.streams()), r.atEnd(), r.paid(), location))
		shared = shared.Plus(r.paid())
	}
	if s.scope.Edition != "" {
		spare := d.paid(s.pool()).Total() - shared.Total()
		if location.PayAsYouGo() == 0 {
			spare += location.Spend.Net()
		}
		bill.centers = append(bill.centers, costCenter{workloads: d.workloads(s.streams), standing: spare})
	}
	return bill
}
