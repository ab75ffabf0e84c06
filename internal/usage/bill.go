package usage

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// BillTolerance is how far a bill may differ from the rules and still be believed.
const BillTolerance = 0.15

// Bill compares the autoscale slot-seconds that BigQuery reports having charged
// with the meter, over the minutes for which it reports them.
type Bill struct {
	Charged float64
	Metered float64
	Jobless float64 // charged when no job had run for an hour

	meteredSoFar float64
}

// compareBill runs after each minute. A window that does not start on a whole
// minute is compared with bills up to a minute off, which evens out.
func (b *book) compareBill(start int64) {
	if len(b.lane.Billed) == 0 {
		return
	}
	soFar := b.meter.BilledBefore(start + history.Minute)
	if billed := b.lane.Billed[0]; billed.Start < start+history.Minute {
		b.lane.Billed = b.lane.Billed[1:]
		b.Bill.Charged += float64(billed.SlotSeconds)
		b.Bill.Metered += soFar - b.Bill.meteredSoFar
		if start-b.lastBusy > history.Hour {
			b.Bill.Jobless += float64(billed.SlotSeconds)
		}
	}
	b.Bill.meteredSoFar = soFar
}

// Charged returns the autoscale slot-seconds that BigQuery reports, extended to
// the minutes that it leaves out. A bill of zero, or one that covers under half
// of the autoscaling, is not known.
func (a *Account) Charged() (slotSeconds float64, known bool) {
	if a.Bill.Charged == 0 || a.Bill.Metered == 0 || a.Bill.Metered < a.Metered/2 {
		return 0, false
	}
	return a.Bill.Charged * a.Metered / a.Bill.Metered, true
}

// Autoscaled returns the best figure for the autoscale slot-seconds billed.
// Peaks inside a second can put the bill above the meter, but nothing in the
// rules puts it far below, and the reported amount is known to fall short at times.
func (a *Account) Autoscaled() float64 {
	if charged, known := a.Charged(); known && charged >= (1-BillTolerance)*a.Metered {
		return charged
	}
	return a.Metered
}
