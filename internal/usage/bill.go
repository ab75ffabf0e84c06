package usage

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// BillTolerance is how far a bill may differ from the rules and still be taken to agree with them.
const BillTolerance = 0.15

// Bill compares what BigQuery reports of a reservation with what its jobs account for,
// over the minutes that BigQuery reports. Amounts are slot-seconds.
type Bill struct {
	Charged float64 // for autoscaling
	Inexact bool    // some of Charged is only a lower bound
	Metered float64 // the autoscaling that the rules give for the usage
	Beneath float64 // the baseline and idle slots that were in use while it was charged

	Unexplained  float64 // charged beyond anything that peaks inside a second could cause
	BeyondBursts float64 // charged beyond what the jobs could cause by doing all of their work at once

	ReportedBorrowed, ReportedLent float64
	Borrowed                       float64 // by the rules
}

// Usage is an average over a second, and the autoscaler may see a peak inside it. A minute's bill is
// put down to such peaks up to this multiple of the slots in use, plus a step and a share of the usage.
const (
	peaksMultiple   = 1.5
	peaksUsageShare = 0.25
)

// add counts a minute. Slots are held for 60 seconds, so the minute before can explain its bill too.
func (b *Bill) add(billed history.BilledMinute, minute, previous minuteSums) {
	charged, peakSlots := float64(billed.SlotSeconds), max(minute.peakSlots, previous.peakSlots)
	b.Charged += charged
	b.Inexact = b.Inexact || !billed.Exact
	b.Metered += minute.metered
	fixedSlots := max(minute.peakFixed, previous.peakFixed)
	b.Beneath += min(history.Minute, charged/capacity.Step) * fixedSlots
	b.ReportedBorrowed += float64(billed.Borrowed)
	b.ReportedLent += float64(billed.Lent)
	b.Borrowed += minute.borrowed
	if peakSlots == 0 {
		b.BeyondBursts += charged
		b.Unexplained += charged
		return
	}
	explained := peaksMultiple*max(minute.metered, previous.metered) +
		history.Minute*((peaksMultiple-1)*fixedSlots+capacity.Step+peaksUsageShare*peakSlots)
	b.Unexplained += max(0, charged-explained)
	highestBurst := peaksMultiple*(minute.used+previous.used) + capacity.Step
	b.BeyondBursts += max(0, charged-history.Minute*highestBurst)
}

// Charged returns the autoscale slot-seconds that BigQuery reports, extended to the minutes that
// it leaves out. A bill is not known if it is zero, if it covers under half of the autoscaling,
// or if it is only a lower bound and the autoscaler's rules give clearly more.
func (a *Account) Charged() (slotSeconds float64, known bool) {
	switch bill := a.Bill; {
	case bill.Charged == 0, bill.Metered < a.Metered/2, bill.Inexact && bill.Charged < (1-BillTolerance)*bill.Metered:
		return 0, false
	case bill.Metered == 0:
		return bill.Charged, true
	default:
		return bill.Charged * a.Metered / bill.Metered, true
	}
}

// Autoscaled returns the best figure for the autoscale slot-seconds billed. A lower bound never lowers it.
func (a *Account) Autoscaled() float64 {
	charged, known := a.Charged()
	if !known || a.Bill.Inexact && charged < a.Metered {
		return a.Metered
	}
	return charged
}

// HourlyAutoscaled returns the average slots billed in each hour from the window's start.
func (a *Account) HourlyAutoscaled() []float64 {
	var sum float64
	for _, slotSeconds := range a.Hourly {
		sum += slotSeconds
	}
	slots := make([]float64, len(a.Hourly))
	for hour, slotSeconds := range a.Hourly {
		if slotSeconds > 0 {
			slots[hour] = slotSeconds / history.Hour * a.Autoscaled() / sum
		}
	}
	return slots
}
