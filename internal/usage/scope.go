package usage

import (
	"cmp"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Selector says which part of a location a data source is about. At most one of Reservation, Edition and OnDemand
// is set, and none stands for the whole location.
type Selector struct {
	Reservation string
	Edition     history.Edition
	OnDemand    bool
	Projects    []string // that join the reservation wherever they ran, or to which on-demand work is limited
}

// WholeLocation reports whether it selects every edition and on-demand work.
func (s Selector) WholeLocation() bool { return s.Reservation == "" && s.Edition == "" && !s.OnDemand }

// Scope is the part of a location that a selector names. It does not change.
type Scope struct {
	Selector
	Location     *Location
	Pool         *Pool          // the scope's, or the one that its work would move to
	Reservations []*Reservation // the scope's, where their settings are known
	Streams      Streams

	// Each of these is computed when it is first needed.
	Load    func() *history.Series
	Profile func() *Profile
	Peaks   func() *Seconds
}

// Scope finds a selector's part. Work that has no reservation yet would move to some edition.
func (l *Location) Scope(selector Selector, newEdition history.Edition) *Scope {
	edition := cmp.Or(selector.Edition, newEdition)
	if r := l.Inventory.Reservation(selector.Reservation); r != nil {
		edition = r.Edition
	}
	s := &Scope{Selector: selector, Location: l, Pool: l.Pool(EditionOf(edition))}
	s.Streams = l.Streams.Where(s.has)
	for _, p := range l.Pools {
		for _, r := range p.Reservations {
			if s.WholeLocation() || r.Name == s.Reservation || r.Edition == s.Edition {
				s.Reservations = append(s.Reservations, r)
			}
		}
	}
	s.Load = sync.OnceValue(func() *history.Series { return s.Streams.Load(l.Window().Period) })
	s.Profile = sync.OnceValue(func() *Profile { return NewProfile(l.Window(), s.Load()) })
	s.Peaks = sync.OnceValue(s.findPeaks)
	return s
}

func (s *Scope) has(stream Stream) bool {
	switch r := s.Location.Inventory.Reservation(stream.Reservation); {
	case s.WholeLocation():
		return true
	case s.OnDemand:
		return stream.Reservation == history.OnDemand && (stream.Chosen || len(s.Projects) == 0)
	case s.Edition != "":
		return r != nil && EditionOf(r.Edition) == s.Edition
	default:
		return stream.Chosen || stream.Reservation == s.Reservation
	}
}

// Single returns the reservation of a scope of one, or nil if it has none with known settings.
func (s *Scope) Single() *Reservation { return s.Location.Reservation(s.Reservation) }

// Limits returns the scope's capacity through the window.
func (s *Scope) Limits() Limits {
	switch r := s.Single(); {
	case r != nil:
		return LimitsOf(r.Pool.Epochs, r.Index)
	case s.Edition != "" && (len(s.Reservations) > 0 || len(s.Streams) == 0):
		return LimitsOf(s.Pool.Epochs, WholePool)
	default:
		return nil
	}
}

func (s *Scope) findPeaks() *Seconds {
	switch {
	case len(s.Limits()) == 0:
		return s.Profile().SecondsFrom(s.Profile().Over(s.Location.Window().Period).Percentiles(99)[0])
	case s.Edition != "":
		return s.Profile().PoolPeaks(s.Pool.Epochs)
	default:
		return s.Single().Account().AtPeak
	}
}

// Target returns the name of the reservation that a scope of one would have. On-demand work gets a free one.
func (s *Scope) Target() string {
	name := s.Reservation
	if s.OnDemand {
		for name = "slots"; s.Location.Inventory.Reservation(name) != nil; {
			name += "-new"
		}
	}
	return name
}

// PeakSize returns the maximum that covers the most that the scope used in a second.
func (s *Scope) PeakSize() int64 {
	return max(capacity.Step, capacity.RoundUp(float64(s.Load().Peak())/1000))
}
