package usage

import (
	"cmp"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// DefaultLocation prices files that name none.
const DefaultLocation = "US"

// Location is one window of every edition and of on-demand work, as it really was. It does not change.
type Location struct {
	Source    history.Traits
	Inventory *history.Inventory
	Request   history.Request
	Totals    *history.Totals
	Streams   Streams
	Pools     []*Pool // by history.Editions
}

// Pool is one window of the reservations that share slots.
type Pool struct {
	Edition      history.Edition
	Window       history.Window
	Owned        capacity.Owned
	Reservations []*Reservation // those whose settings are known and that exist today or in the window, by name
	Epochs       []capacity.Epoch
	Accounts     func() []Account // by reservation; they are settled when they are first needed
}

// EditionOf returns an edition, or the service's default for none.
func EditionOf(edition history.Edition) history.Edition { return cmp.Or(edition, history.Enterprise) }

// NewLocation arranges the totals of a request. The named reservations have fluid scaling, whatever the history says.
func NewLocation(
	source history.Traits, inventory *history.Inventory, request history.Request, totals *history.Totals, fluid []string,
) *Location {
	l := &Location{Source: source, Inventory: inventory, Request: request, Totals: totals}
	for _, stream := range totals.SortedStreams() {
		l.Streams = append(l.Streams, Stream{stream, totals.Streams[stream]})
	}
	for _, edition := range history.Editions {
		l.Pools = append(l.Pools, l.newPool(edition, fluid))
	}
	return l
}

func (l *Location) newPool(edition history.Edition, fluid []string) *Pool {
	p := &Pool{Edition: edition, Window: l.Window()}
	p.Owned.ReservationFairness = l.Inventory.ReservationFairness
	var all []Reservation
	for _, listed := range l.Inventory.Reservations {
		requested := slices.Contains(l.Request.Reservations, listed.Name)
		if EditionOf(listed.Edition) != edition || len(listed.Changes) == 0 || !requested {
			continue
		}
		r := Reservation{Streams: l.Streams.In(listed.Name), Billed: l.Totals.Billed[listed.Name], Pool: p, Index: len(all)}
		r.Load = r.Streams.Load(p.Window.Period)
		r.Reservation = inEffect(listed, r.Load, p.Window.Period, slices.Contains(fluid, listed.Name))
		all, p.Reservations = append(all, r), append(p.Reservations, &r)
		p.Owned.Reservations = append(p.Owned.Reservations, r.Reservation)
	}
	for i := range l.Inventory.Commitments {
		if c := &l.Inventory.Commitments[i]; EditionOf(c.Edition) == edition {
			p.Owned.Commitments = append(p.Owned.Commitments, c)
		}
	}
	p.Epochs = p.Owned.Epochs(p.Window.Period)
	p.Accounts = sync.OnceValue(func() []Account { return Settle(p.Window, p.Epochs, all) })
	return p
}

// Window returns the time that it covers.
func (l *Location) Window() history.Window { return l.Request.Window }

// Days returns the length of the window, without what is excluded.
func (l *Location) Days() float64 { return float64(l.Window().Seconds()) / history.Day }

// Retained returns the period before the window's end of which BigQuery keeps the history.
func (l *Location) Retained() history.Period {
	return history.Period{Start: l.Window().End - history.RetentionDays*history.Day, End: l.Window().End}
}

// Name returns the location's name, such as "US".
func (l *Location) Name() string { return cmp.Or(l.Inventory.Location, DefaultLocation) }

// Pool returns the reservations of an edition.
func (l *Location) Pool(edition history.Edition) *Pool {
	return l.Pools[slices.Index(history.Editions, edition)]
}

// Reservation returns one whose settings are known, or nil.
func (l *Location) Reservation(name string) *Reservation {
	for _, p := range l.Pools {
		if i := slices.IndexFunc(p.Reservations, func(r *Reservation) bool { return r.Name == name }); i >= 0 {
			return p.Reservations[i]
		}
	}
	return nil
}

// SettingsUnknown reports whether the history names a reservation, but has none of its settings.
func (l *Location) SettingsUnknown(name string) bool {
	r := l.Inventory.Reservation(name)
	return r != nil && len(r.Changes) == 0
}

// Live returns the reservations that exist today.
func (p *Pool) Live() []*Reservation {
	return slices.DeleteFunc(slices.Clone(p.Reservations), func(r *Reservation) bool { return r.Live == nil })
}

// Commitments returns those that are in a state today, the last to end first.
func (p *Pool) Commitments(state history.CommitmentState) (commitments []history.CommitmentChange) {
	owned := slices.Clone(p.Owned.Commitments)
	slices.SortStableFunc(owned, func(a, b *history.Commitment) int { return cmp.Compare(b.End, a.End) })
	for _, c := range owned {
		if c.State == state {
			commitments = append(commitments, history.CommitmentChange{Slots: c.Slots, Plan: c.Plan})
		}
	}
	return commitments
}

// RenewalPlan returns what a commitment becomes at its end. Unless told otherwise, it renews as it is.
func RenewalPlan(c *history.Commitment) history.Plan { return cmp.Or(c.RenewalPlan, c.Plan) }
