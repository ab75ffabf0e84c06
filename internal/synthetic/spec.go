// Package synthetic makes up job histories: a seeded workload, run by a small
// scheduler that follows BigQuery's published rules.
//
// It schedules single work units in tenths of a second and shares no code with the replay,
// so running a Spec under other settings tells what the replay should estimate.
// It leaves out shuffle, failures, bursts above capacity and nested groups.
package synthetic

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Spec describes an organization. Which jobs and pipeline runs arrive in an hour depends only on Seed and
// Streams, so other settings, other assignments or an overlapping Period run the same jobs.
type Spec struct {
	Seed                uint64
	Period              history.Period // in which jobs and pipeline runs arrive; they may go on after it
	Project             string         // the administration project; default "admin"
	Location            string         // default "US"
	Reservations        []history.Reservation
	Commitments         []history.Commitment
	ReservationFairness bool
	Streams             []Stream
	Assignments         map[string]string // by project: where its jobs run, whatever their streams say
	Service             Service
}

// Service is the behavior of BigQuery that Google does not publish.
type Service struct {
	// SlotsPerQuery sets the dynamic concurrency: a reservation, or an on-demand project, runs
	// one job for each so many slots of its maximum. Zero means that only a target limits it.
	SlotsPerQuery int64
	// UnitsKeepSlots lets a running work unit finish before its slot goes to a job with less than
	// its fair share. Otherwise slots are handed over at once.
	UnitsKeepSlots bool
	// SlotsPerUnit is the slots that a job lacks for each runnable unit that it reports; default 1.
	SlotsPerUnit float64
	// MaxRunnable is the most runnable units that a job reports; zero for no limit.
	MaxRunnable int64
	// DispatchSeconds is how long each work unit is runnable before it can take a slot, however many are free.
	DispatchSeconds float64
	// ScaleUpSeconds is how long the autoscaler takes to deliver slots that it does not hold yet.
	ScaleUpSeconds float64
	// BillsAverages makes the autoscaler bill each second's average need. Otherwise it bills the peak inside it.
	BillsAverages bool
}

// Stream is jobs of one kind. It needs a Project, SlotSeconds, and either JobsPerDay or Every.
type Stream struct {
	Project     string
	Projects    int    // above one, jobs are spread over Project-1, Project-2, ...
	Reservation string // jobs run on demand if it is empty, or does not exist at their creation
	Submitter   string // streams that name the same account share it; by default each has its own
	Submitters  int    // above one, jobs are spread over so many accounts

	JobsPerDay float64 // that arrive at random; with a Pipeline, these are runs
	Shape      Shape   // default: even
	Every, At  int64   // in place of JobsPerDay, a timer that fires At seconds after each multiple of Every
	Burst      int     // jobs that arrive together, like a dashboard's tiles
	Pipeline   Pipeline
	// Load scales the arrivals of the hour that starts at a second. On a timer, it scales their work.
	Load func(second int64) float64 `json:"-"`

	SlotSeconds     float64 // the median job's work
	Spread          float64 // standard deviation of the logarithm of work; zero for equal jobs
	Parallelism     float64 // slots that the median job's first stage can use; default 100
	Stages          int     // default 3
	UnitSeconds     float64 // the median work unit's length; default 1
	OverheadSeconds float64 // the median time that a job spends using no slots; default 0.5

	MiBPerSlotSecond float64 // read by the median job; default 30
	External         bool    // ML_EXTERNAL work
}

// Pipeline turns each of a stream's arrivals into a run of jobs that wait for each other. Every run has the
// same steps, whose work differs a little from one run to the next. The zero value is no pipeline.
type Pipeline struct {
	Steps       int
	Threads     int     // the most steps at once, which wait for a random few others as dbt models do; default 1
	Layers      int     // if set, the steps form so many layers, and each waits for the whole layer before it
	GapSeconds  float64 // the median time that the orchestrator takes to submit a step; default 1
	PollSeconds float64 // if set, the orchestrator notices only so often that a step has ended, as Airflow does
	Script      bool    // the steps are the statements of a script, whose job is their parent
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
	return s.Changed(name, func(settings *history.Settings) {
		settings.Baseline, settings.MaxSlots = baseline, maxSlots
	})
}

// Changed returns the spec with a reservation's last settings edited, and in force throughout.
// A new name creates an Enterprise reservation.
func (s Spec) Changed(name string, edit func(*history.Settings)) Spec {
	s.Reservations = slices.Clone(s.Reservations)
	if s.Reservation(name) == nil {
		s.Reservations = append(s.Reservations, Fixed(name, history.Settings{}))
	}
	r := s.Reservation(name)
	settings, _ := r.At(s.Period.End - 1)
	edit(&settings)
	r.Created, r.Changes, r.Live = 0, []history.Change{{Settings: settings}}, &settings
	return s
}

// Assigned returns the spec with a project's jobs in a reservation, or in history.OnDemand.
func (s Spec) Assigned(project, reservation string) Spec {
	assignments := map[string]string{}
	maps.Copy(assignments, s.Assignments)
	assignments[project] = reservation
	s.Assignments = assignments
	return s
}

// Reservation returns the reservation of that name, or nil. Copies of the spec share it.
func (s Spec) Reservation(name string) *history.Reservation {
	return (&history.Inventory{Reservations: s.Reservations}).Reservation(name)
}
