// Package scenario describes a location: its reservations through time, its commitments, and where its jobs run.
//
// Today, the yardstick, a scope, a proposal, a saved plan and a lever are each a Scenario, or an edit of one.
package scenario

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Scenario is a location for a whole window. Its methods return copies, and change nothing.
type Scenario struct {
	Reservations   []Reservation // of any edition; idle slots pass only within one
	Commitments    map[history.Edition][]history.CommitmentChange
	OnDemandGrowth float64 // as Reservation.Growth

	Work   *Work // nil until the jobs are read
	Rules  Rules
	Places []int // by workload: an index into Reservations, OnDemand or LeftOut

	location *usage.Location
	today    *placement // from which a change of the rules moves work
}

// A place is where work runs. These are the places that are no reservation.
const (
	OnDemand = -1 // and the free pool, for jobs that are not queries
	LeftOut  = -2 // the work is neither replayed nor billed
)

// Reservation is a reservation in a scenario. It need not have existed.
type Reservation struct {
	history.Settings
	Name        string
	Edition     history.Edition
	Schedule    *Schedule // takes the place of its size; nil if it keeps one
	Growth      float64   // how many times as much work each of its jobs has; zero means one
	JobsUnknown bool      // its baseline may look idle only because its jobs are not in the history
	Failover    bool      // only its baseline is guaranteed after a failover
	Absent      bool      // it does not exist, and has no slots
}

// Size is a reservation's baseline, and its maximum with that baseline included.
type Size struct{ Baseline, Max int64 }

// SizeOf returns the size of some settings.
func SizeOf(s history.Settings) Size { return Size{s.Baseline, s.MaxSlots} }

// Resized returns the reservation at a size. Any but its own ends its schedule.
func (r Reservation) Resized(size Size) Reservation {
	if size != SizeOf(r.Settings) {
		r.Baseline, r.MaxSlots, r.Schedule, r.Absent = size.Baseline, size.Max, nil, false
	}
	return r
}

// SizedLike reports whether two reservations have the same size at all times.
func (r Reservation) SizedLike(other Reservation) bool {
	return SizeOf(r.Settings) == SizeOf(other.Settings) && r.Schedule == other.Schedule
}

// Index returns the place of a reservation, or LeftOut. The name history.OnDemand gives OnDemand.
func (s Scenario) Index(name string) int {
	if name == history.OnDemand {
		return OnDemand
	}
	if i := slices.IndexFunc(s.Reservations, func(r Reservation) bool { return r.Name == name }); i >= 0 {
		return i
	}
	return LeftOut
}

// Name returns the name of a place, which is history.OnDemand for OnDemand.
func (s Scenario) Name(place int) string {
	if place == OnDemand {
		return history.OnDemand
	}
	return s.Reservations[place].Name
}

// Adding returns the scenario with a place for a reservation that does not exist yet, unless it has one.
func (s Scenario) Adding(name string, edition history.Edition) Scenario {
	if s.Index(name) == LeftOut {
		s.Reservations = append(slices.Clip(s.Reservations), Reservation{
			Name: name, Edition: edition, Settings: capacity.InEdition(edition, history.Settings{}),
			Growth: s.OnDemandGrowth, Absent: true,
		})
	}
	return s
}

// Committed returns an edition's committed slots.
func (s Scenario) Committed(edition history.Edition) int64 {
	return pricing.Slots(s.Commitments[edition])
}

// Pool returns the reservations of an edition. Those of other editions keep their places, with no slots.
func (s Scenario) Pool(edition history.Edition) capacity.Pool {
	pool := capacity.Pool{Committed: s.Committed(edition)}
	for _, r := range s.Reservations {
		settings := history.Settings{IgnoreIdle: true}
		if r.Edition == edition {
			settings = r.Settings
		}
		pool.Reservations = append(pool.Reservations, settings)
	}
	return pool
}

// Reach returns the most slots that a reservation can have while nothing else runs.
func (s Scenario) Reach(reservation int) int64 {
	reach, _ := s.Pool(s.Reservations[reservation].Edition).Alone(reservation)
	return reach
}

// Sizes returns each reservation's size.
func (s Scenario) Sizes() []Size {
	sizes := make([]Size, len(s.Reservations))
	for i, r := range s.Reservations {
		sizes[i] = SizeOf(r.Settings)
	}
	return sizes
}

// Total returns the summed sizes.
func (s Scenario) Total() (total Size) {
	for _, r := range s.Reservations {
		total = Size{total.Baseline + r.Baseline, total.Max + r.MaxSlots}
	}
	return total
}

// Resized returns the scenario with other sizes.
func (s Scenario) Resized(sizes []Size) Scenario {
	s.Reservations = slices.Clone(s.Reservations)
	for i, size := range sizes {
		s.Reservations[i] = s.Reservations[i].Resized(size)
	}
	return s
}

// Edited returns the scenario with one reservation changed.
func (s Scenario) Edited(reservation int, edit func(*Reservation)) Scenario {
	s.Reservations = slices.Clone(s.Reservations)
	edit(&s.Reservations[reservation])
	return s
}

// WithSize returns the scenario with one reservation at another size.
func (s Scenario) WithSize(reservation int, size Size) Scenario {
	return s.Edited(reservation, func(r *Reservation) { *r = r.Resized(size) })
}

// WithFixedSize is like WithSize, but ends a schedule even where the size is the reservation's own.
func (s Scenario) WithFixedSize(reservation int, size Size) Scenario {
	return s.WithSize(reservation, size).Edited(reservation, func(r *Reservation) { r.Schedule = nil })
}

// WithCommitments returns the scenario with other commitments in an edition.
func (s Scenario) WithCommitments(edition history.Edition, commitments ...history.CommitmentChange) Scenario {
	all := map[history.Edition][]history.CommitmentChange{}
	maps.Copy(all, s.Commitments)
	all[edition], s.Commitments = commitments, all
	return s
}

// Buying returns the scenario with more commitments in an edition, after those that it has.
func (s Scenario) Buying(edition history.Edition, commitments ...history.CommitmentChange) Scenario {
	return s.WithCommitments(edition, slices.Concat(s.Commitments[edition], commitments)...)
}

// Assigning returns the scenario with some workloads in another place, whatever its rules say.
func (s Scenario) Assigning(workloads []int, place int) Scenario {
	s.Places = slices.Clone(s.Places)
	for _, workload := range workloads {
		s.Places[workload] = place
	}
	return s
}

// Without returns the scenario with the workloads that pass a test left out.
func (s Scenario) Without(unwanted func(workload, place int) bool) Scenario {
	s.Places = slices.Clone(s.Places)
	for workload, place := range s.Places {
		if place != LeftOut && unwanted(workload, place) {
			s.Places[workload] = LeftOut
		}
	}
	return s
}

// EditionOf returns the edition of a place, which is empty for one that is no reservation.
func (s Scenario) EditionOf(place int) history.Edition {
	if place < 0 {
		return ""
	}
	return s.Reservations[place].Edition
}

// PlacesOf returns where a project runs, the place with most of its slot time first.
func (s Scenario) PlacesOf(project string) (places []int) {
	slotMs := map[int]int64{}
	for _, workload := range s.Work.OfProject(project) {
		if place := s.Places[workload]; place != LeftOut {
			slotMs[place] += s.Work.Workloads[workload].SlotMs
		}
	}
	return slices.SortedFunc(maps.Keys(slotMs), func(a, b int) int {
		return cmp.Or(cmp.Compare(slotMs[b], slotMs[a]), cmp.Compare(b, a))
	})
}

// WorkloadsIn returns the workloads that run in a place.
func (s Scenario) WorkloadsIn(place int) (workloads []int) {
	for workload, runsIn := range s.Places {
		if runsIn == place {
			workloads = append(workloads, workload)
		}
	}
	return workloads
}

// AllPlaces returns the reservations, and then OnDemand.
func (s Scenario) AllPlaces() []int {
	places := make([]int, 0, len(s.Reservations)+1)
	for i := range s.Reservations {
		places = append(places, i)
	}
	return append(places, OnDemand)
}

// Grown returns the scenario with all work multiplied by a factor.
func (s Scenario) Grown(factor float64) Scenario {
	s.Reservations, s.OnDemandGrowth = slices.Clone(s.Reservations), factor
	for i := range s.Reservations {
		s.Reservations[i].Growth = factor
	}
	return s
}

// Grows reports whether some reservation has more work than the window had.
func (s Scenario) Grows() bool {
	return slices.ContainsFunc(s.Reservations, func(r Reservation) bool { return r.Growth > 1 })
}

// WithoutGrowth returns the scenario at no more than the window's load.
func (s Scenario) WithoutGrowth() Scenario {
	s.Reservations, s.OnDemandGrowth = slices.Clone(s.Reservations), min(1, s.OnDemandGrowth)
	for i := range s.Reservations {
		s.Reservations[i].Growth = min(1, s.Reservations[i].Growth)
	}
	return s
}

// Contingency is a further scenario that a size must pass, because it may come true.
type Contingency struct {
	Edit func(Scenario) Scenario
	// Certain is true where it will come true, so that a size which fails it is raised. Any other only stops a cut.
	Certain bool
	// Neighbors is true where the reservations that are not being sized must keep their rules in it too.
	Neighbors bool
}
