package replay

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Input is the history of some or all of a location.
type Input struct {
	Request      history.Request
	Totals       *history.Totals        // may have more streams than Request wants
	Work         *scenario.Work         // of the jobs that Request wants
	Dependencies *pipeline.Dependencies // among those jobs
	Pools        []RealPool             // one for each edition

	ReservationFairness bool
	// The user vouches for a history without timelines or runnable units, so the pessimistic bound assumes no worse.
	BurstsAccepted, NoRunnableAccepted bool
}

// RealPool is one edition's reservations as they really were.
type RealPool struct {
	Edition      history.Edition
	Epochs       []capacity.Epoch
	Reservations []RealReservation // in the order of the epochs' settings
}

// RealReservation is what is known of a reservation's past.
type RealReservation struct {
	Name        string
	Account     *usage.Account
	JobsUnknown bool                          // its baseline may look idle only because its jobs are not in the history
	Seconds     int64                         // of the window, since it was created; zero means all
	ProjectCaps map[string]history.ProjectCap // as in history.Reservation
}
