package pricing

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// HoursPerMonth is the month in which Google quotes prices.
const HoursPerMonth = 730

const bytesPerTiB = 1 << 40

// Monthly returns what some slots, on average, cost in a month.
func Monthly(slots, perSlotHour float64) float64 { return slots * perSlotHour * HoursPerMonth }

// TermMonths returns how long a plan binds.
func TermMonths(plan history.Plan) float64 {
	return float64(plan.Seconds()) / history.Hour / HoursPerMonth
}

// Bill is a pool's monthly cost.
type Bill struct {
	Commitments float64
	Baseline    float64 // beyond the commitments
	Autoscale   float64
}

// Total adds the parts.
func (b Bill) Total() float64 { return b.Commitments + b.Baseline + b.Autoscale }

// Slots returns the slots of some commitments.
func Slots(commitments []history.CommitmentChange) (slots int64) {
	for _, commitment := range commitments {
		slots += commitment.Slots
	}
	return slots
}

// Bill prices a pool's commitments, summed baselines and average autoscaled
// slots. Commitments cover baselines only.
func (r Rates) Bill(commitments []history.CommitmentChange, baseline int64, autoscaled float64) Bill {
	bill := Bill{
		Baseline:  Monthly(float64(max(0, baseline-Slots(commitments))), r.PayAsYouGo),
		Autoscale: Monthly(autoscaled, r.PayAsYouGo),
	}
	for _, commitment := range commitments {
		bill.Commitments += Monthly(float64(commitment.Slots), r.Of(commitment.Plan))
	}
	return bill
}

// BaselineShare returns the monthly cost of a part of a pool's baseline. All
// baselines share the commitments alike; slots committed beyond them are nobody's.
func (r Rates) BaselineShare(commitments []history.CommitmentChange, baseline, part int64) float64 {
	if part == 0 {
		return 0
	}
	return r.Bill(commitments, baseline, 0).Total() * float64(part) / float64(max(baseline, Slots(commitments)))
}

// OnDemand returns the monthly cost of bytes that were billed over some seconds.
func (p Prices) OnDemand(bytes, seconds int64) float64 {
	return float64(bytes) / bytesPerTiB * p.PerTiB * HoursPerMonth * history.Hour / float64(seconds)
}
