// Package synthetic makes up job histories: a seeded workload, run by a small
// scheduler that follows BigQuery's published rules.
//
// It schedules single work units in tenths of a second and shares no code with
// the replay, so running a Spec at another size tells what the replay should estimate.
// It leaves out shuffle, failures, bursts above capacity and nested groups.
package synthetic

import (
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Spec describes an organization. Which jobs arrive in an hour depends only on
// Seed and Streams, so other settings, or an overlapping Period, run the same jobs.
type Spec struct {
	Seed                uint64
	Period              history.Period // in which jobs are created; they may end after it
	Project             string         // the administration project; default "admin"
	Location            string         // default "US"
	Reservations        []history.Reservation
	Commitments         []history.Commitment
	ReservationFairness bool
	Streams             []Stream
}

// Stream is jobs of one kind. Only Project, JobsPerDay and SlotSeconds are required.
type Stream struct {
	Project     string
	Projects    int    // above one, jobs are spread over Project-1, Project-2, ...
	Reservation string // jobs run on demand if it is empty, or does not exist at their creation

	JobsPerDay float64
	Shape      Shape                      // default: even
	Load       func(second int64) float64 `json:"-"` // scales the arrivals of the hour that starts then
	Burst      int                        // jobs that arrive together, like a dashboard's tiles

	SlotSeconds     float64 // the median job's work
	Spread          float64 // standard deviation of the logarithm of work; zero for equal jobs
	Parallelism     float64 // slots that the median job's first stage can use; default 100
	Stages          int     // default 3
	UnitSeconds     float64 // the median work unit's length; default 1
	OverheadSeconds float64 // the median time that a job spends using no slots; default 0.5

	MiBPerSlotSecond float64 // read by the median job; default 30
	External         bool    // ML_EXTERNAL work
}

// Shape is the relative rate of arrivals in each UTC hour of the day.
type Shape [24]float64

// Common shapes.
var (
	OfficeHours = Shape{3, 2, 1, 1, 1, 1, 1, 1, 2, 2, 3, 5, 9, 16, 22, 24, 21, 18, 20, 21, 18, 13, 8, 5}
	Nightly     = Shape{2, 3, 6, 22, 30, 26, 12, 4, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}
)

// Weekends returns a Stream.Load that scales Saturdays and Sundays.
func Weekends(factor float64) func(second int64) float64 {
	return func(second int64) float64 {
		if day := second / history.Day % 7; day == 2 || day == 3 { // day 0 was a Thursday
			return factor
		}
		return 1
	}
}

// Fixed returns an Enterprise reservation whose settings never change.
func Fixed(name string, settings history.Settings) history.Reservation {
	return history.Reservation{
		Name: name, Edition: history.Enterprise, Changes: []history.Change{{Settings: settings}}, Live: &settings,
	}
}

// Annual returns an Enterprise commitment that renews yearly.
func Annual(name string, slots, start int64) history.Commitment {
	return history.Commitment{
		Name: name, Edition: history.Enterprise, Plan: history.Annual, RenewalPlan: history.Annual,
		State: history.Active, Slots: slots, Start: start, End: start + 365*history.Day,
		Changes: []history.CommitmentChange{{At: start, Slots: slots, Plan: history.Annual}},
	}
}

// Resized returns the spec with one reservation at one size throughout.
func (s Spec) Resized(name string, baseline, maxSlots int64) Spec {
	s.Reservations = slices.Clone(s.Reservations)
	for i := range s.Reservations {
		if r := &s.Reservations[i]; r.Name == name {
			settings, _ := r.At(s.Period.End - 1)
			settings.Baseline, settings.MaxSlots = baseline, maxSlots
			r.Created, r.Changes, r.Live = 0, []history.Change{{Settings: settings}}, &settings
		}
	}
	return s
}
