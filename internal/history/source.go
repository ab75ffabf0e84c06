// Package history is the one model of the past that every source fills.
//
// Instants are Unix seconds, or Unix milliseconds where the name ends in Ms.
package history

import (
	"context"
	"slices"
)

// Traits are what a source can do, and what it cannot promise.
type Traits struct {
	Name         string // as a report says where its figures are from
	FollowsClock bool   // it has the jobs of the last RetentionDays, where others have fixed content
	MayLackJobs  bool   // nothing vouches that it has every job, as with files that someone chose
	MadeUp       bool   // its history is no real organization's
	OwnTimeout   bool   // it applies the provider's timeout itself, to say what it was waiting for
}

// Source answers in three tiers, so that a plan pays only for what it reads.
// It is safe for concurrent use and reads each piece of data once. Callers must
// not change what it returns. A failed read is an error, never a partial answer.
type Source interface {
	Traits() Traits
	// Fingerprint identifies the whole content without parsing it, or is empty
	// where that cannot be done.
	Fingerprint(ctx context.Context) (string, error)
	// Inventory returns today's settings, and their history for at least the 180
	// days before until. Sources of fixed content ignore until.
	Inventory(ctx context.Context, until int64) (*Inventory, error)
	// Totals returns exact sums, whose size does not grow with the number of jobs.
	Totals(ctx context.Context, request Request) (*Totals, error)
	// Jobs returns, in sorted order and with whole timelines, the jobs that touch
	// the window and that sampling keeps.
	Jobs(ctx context.Context, request Request, sampling Sampling) (*JobSet, error)
	// Groups returns exact sums by query, label, user or job type.
	Groups(ctx context.Context, request GroupRequest) (*Groups, error)

	// DailyLoad returns the slot time of the selected jobs, by the UTC day of their creation. It has
	// every whole day of the window that the source covers, ascending, and is cheap even for 180 days.
	DailyLoad(ctx context.Context, request Request) ([]DayLoad, error)
}

// DayLoad is the slot time of the jobs that were created on one UTC day.
type DayLoad struct{ Start, SlotMs int64 }

// Names that stand for a reservation where a job ran in none of the inventory's.
const (
	OnDemand  = ""
	Elsewhere = "(another administration project)"
)

// UnknownProject stands for the project of jobs whose export names none.
const UnknownProject = "(no project_id)"

// Request selects the jobs of some reservations, and those of the chosen
// projects wherever they ran.
type Request struct {
	Window       Window
	Reservations []string // may include OnDemand
	Chosen       []string // project ids
	Details      Details  // what Jobs must give beyond the usual columns; it may give more
}

// Stream is the jobs that ran in one place, split by whether their project was chosen.
type Stream struct {
	Reservation string
	Chosen      bool
}

// StreamOf returns the stream of a project's jobs in a reservation.
func (r Request) StreamOf(reservation, project string) Stream {
	return Stream{reservation, slices.Contains(r.Chosen, project)}
}

// Wants reports whether the request selects a stream.
func (r Request) Wants(s Stream) bool {
	return s.Chosen || slices.Contains(r.Reservations, s.Reservation)
}
