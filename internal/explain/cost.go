package explain

import (
	"cmp"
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
	onDemand  float64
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
	switch {
	case len(b.pools) == 0:
		b.statement = &billing.Statement{}
	case tariff.Prices.Spend.HourlyAmount > 0:
		b.statement = tariff.Bill(billing.Observed(s.Location.Pools...), 0)
	default:
		b.statement = tariff.Bill(b.pools, 0)
	}
	onDemand := s.Streams.In(history.OnDemand).Work()
	b.onDemand, b.known = tariff.OnDemand(onDemand)
	b.total = b.onDemand
	if len(b.pools) == 0 {
		allOnDemand := s.Location.Inventory.Reservation(s.Reservation) == nil && onDemand == s.Streams.Work()
		b.known = b.known && (s.OnDemand || s.Edition == "" && allOnDemand)
		return b
	}
	b.total += b.slotCost(s, b.statement)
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

// slotCost returns the scope's part of a statement.
func (b bill) slotCost(s *usage.Scope, statement *billing.Statement) (cost float64) {
	if s.Reservation != "" {
		return statement.Of(s.Reservation)
	}
	if statement.PayAsYouGo() == 0 {
		cost = statement.Spend.Net()
	}
	for _, p := range b.pools {
		cost += statement.WithSpend(statement.Editions[p.Edition])
	}
	return cost
}

// costs are a scope's bill, and who and what it is for.
type costs struct {
	bill
	chargeback       *billing.Chargeback
	projects, groups *ledger // groups is nil without any
	days             *days
}

func costsOf(h History) *costs {
	s, c := h.Scope, &costs{bill: billOf(h.Scope, h.Tariff)}
	c.chargeback = h.Tariff.Chargeback(c.statement, c.pools, func(name string) usage.Demand {
		return usage.Demand{Load: s.Location.Reservation(name).Load, Growth: 1}
	})
	if s.Single() != nil {
		c.chargeback = c.chargeback.Only(s.Reservation, c.statement)
	}
	c.projects = projectLedger(h).charged(h, c.chargeback)
	if h.Groups != nil {
		c.groups = groupLedger(h).charged(h, c.chargeback)
	}
	c.days = daysOf(h, c)
	return c
}

// finest returns the ledger by group, or else that by project.
func (c *costs) finest() *ledger { return cmp.Or(c.groups, c.projects) }
