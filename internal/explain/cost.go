package explain

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Cost returns what a scope's reservations were billed a month, with what its projects paid on demand.
func Cost(s *usage.Scope, tariff billing.Tariff) (monthly float64, known bool) {
	b := billOf(s, tariff)
	return b.total, b.known
}

// bill is what a scope cost a month.
type bill struct {
	total     float64
	known     bool
	pools     []billing.Pool     // those in which the scope has slots
	statement *billing.Statement // of those, and of any other that draws on the same spend commitment
}

// negligiblePercent is the share of a location's slot time that may have run in reservations of unknown size.
const negligiblePercent = 1

func billOf(s *usage.Scope, tariff billing.Tariff) (b bill) {
	switch {
	case s.WholeLocation():
		b.pools = billing.Observed(s.Location.Pools...)
	case len(s.Limits()) > 0:
		b.pools = billing.Observed(s.Pool)
	}
	billed := b.pools
	if tariff.Prices.Spend.HourlyAmount > 0 && len(billed) > 0 {
		billed = billing.Observed(s.Location.Pools...)
	}
	b.statement = tariff.Bill(billed, 0)
	onDemand := s.Streams.In(history.OnDemand).Work()
	b.total, b.known = tariff.OnDemand(onDemand)
	if len(b.pools) == 0 {
		allOnDemand := s.Location.Inventory.Reservation(s.Reservation) == nil && onDemand == s.Streams.Work()
		b.known = b.known && (s.OnDemand || s.Edition == "" && allOnDemand)
		return b
	}
	b.total += slotCost(s, b)
	b.known = (b.known || onDemand.Jobs == 0) && !slices.ContainsFunc(b.pools, func(p billing.Pool) bool {
		owns := !s.WholeLocation() || len(p.Reservations) > 0 || len(s.Location.Pool(p.Edition).Owned.Commitments) > 0
		return owns && tariff.Prices.Rates(p.Edition).PayAsYouGo == 0
	})
	if s.WholeLocation() {
		unsized := s.Streams.Where(func(stream usage.Stream) bool { return s.Location.SettingsUnknown(stream.Reservation) })
		share := usage.Percent(float64(unsized.Work().SlotMs), float64(s.Streams.Work().SlotMs))
		b.known = b.known && share < negligiblePercent
	}
	return b
}

func slotCost(s *usage.Scope, b bill) (cost float64) {
	if s.Reservation != "" {
		return b.statement.Of(s.Reservation)
	}
	if b.statement.PayAsYouGo() == 0 {
		cost = b.statement.Spend.Net()
	}
	for _, p := range b.pools {
		cost += b.statement.WithSpend(b.statement.Editions[p.Edition])
	}
	return cost
}

// costs are a scope's bill, and who it is for.
type costs struct {
	bill
	byProject map[string]float64 // with billing.Unused
}

func costsOf(h History) costs {
	s, c := h.Scope, costs{bill: billOf(h.Scope, h.Tariff), byProject: map[string]float64{}}
	chargeback := h.Tariff.Chargeback(c.statement, c.pools, func(name string) usage.Demand {
		return usage.Demand{Load: s.Location.Reservation(name).Load, Growth: 1}
	})
	if s.Single() != nil {
		chargeback = chargeback.Only(s.Reservation, c.statement)
	}
	parts, in, onDemand := make([]billing.Part, len(h.Work.Workloads)), h.inScope(), s.Streams.In(history.OnDemand).Work()
	for k, w := range h.Work.Workloads {
		parts[k] = billing.Part{Reservation: w.Reservation, SlotMs: w.SlotMs, Scale: 1}
	}
	paid, unused := chargeback.Share(h.Work, parts, func(job int) int { return int(h.Work.Of[job]) })
	for k, w := range h.Work.Workloads {
		if in[k] && w.Reservation == history.OnDemand {
			paid[k].Used = h.Tariff.OnDemandShare(w.ProjectTotals, onDemand)
		}
		if in[k] {
			c.byProject[w.Project] += paid[k].Total()
		}
	}
	if unused > 0 {
		c.byProject[billing.Unused] = unused
	}
	return c
}
