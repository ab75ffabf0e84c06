package scenario

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// Change is an edit of a location, as a proposal or a saved plan gives it. What it leaves out stays as it is.
type Change struct {
	Reservations []ReservationChange
	Assignments  []AssignmentChange // deletions are made first
	Commitments  []CommitmentChange
	Routes       []Route
	NotReviewed  []NotReviewed // the parts of a saved plan that could not be read as a change
}

// Origin says where a part of a change is written, and whose capacity it is about.
type Origin struct {
	Address           string // a resource's, or an attribute of the proposal
	Project, Location string // empty for the provider's own
}

// NotReviewed is a part of a saved plan that is not modelled. The reason is a sentence.
type NotReviewed struct{ Address, Reason string }

// ReservationChange creates, changes or deletes a reservation. Nil leaves a setting as it is.
// One with a location and no edition is a saved plan's update, of a reservation that must exist.
type ReservationChange struct {
	Origin
	Name    string
	Deleted bool

	Edition           *history.Edition
	Baseline          *int64
	AutoscaleMaxSlots *int64
	MaxSlots          *int64
	Mode              *history.ScalingMode
	IgnoreIdle        *bool
	Fluid             *bool
	Concurrency       *int64
	Group             *string // a group's name, or nothing for none
	ProjectCap        *history.ProjectCap
}

// AssignmentChange creates or deletes an assignment. One without a job type stands for every type.
type AssignmentChange struct {
	Origin
	history.Assignment
	Reservation string // a name, or history.NoneName
	Deleted     bool
}

// CommitmentChange buys a commitment, moves one to a longer plan, or deletes one.
type CommitmentChange struct {
	Origin
	Name     string // the id; empty if it is not known until it is bought
	Edition  history.Edition
	Slots    int64        // negative where a proposal lets that many end
	Plan     history.Plan // the new one
	Replaces history.Plan // the plan that it had; empty for a purchase
	Deleted  bool
}
