package billing

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// UnpricedShare is how much of some work may lack byte counts and be priced like the rest.
const UnpricedShare = 0.2

// OnDemand returns what some work costs a month on demand, and whether that is known.
func (t Tariff) OnDemand(work history.ProjectTotals) (cost float64, known bool) {
	if t.Prices.PerTiB == 0 || float64(work.UnpricedSlotMs) > UnpricedShare*float64(work.SlotMs) {
		return 0, false
	}
	return t.OnDemandShare(work, work), true
}

// OnDemandShare returns what a part of some work costs a month on demand. The parts add
// up to the whole's cost, since slot time without bytes is priced like the whole's.
func (t Tariff) OnDemandShare(part, whole history.ProjectTotals) float64 {
	bytes := float64(part.OnDemandBytes)
	if priced := whole.SlotMs - whole.UnpricedSlotMs; priced > 0 {
		bytes += float64(whole.OnDemandBytes) * float64(part.UnpricedSlotMs) / float64(priced)
	}
	return t.Prices.OnDemand(int64(bytes), t.Window.Seconds())
}
