package history

import (
	"slices"
	"sort"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
)

// Edition is a BigQuery edition, as the service spells it.
type Edition string

// The editions.
const (
	Standard       Edition = "STANDARD"
	Enterprise     Edition = "ENTERPRISE"
	EnterprisePlus Edition = "ENTERPRISE_PLUS"
)

// Editions lists every edition.
var Editions = []Edition{Standard, Enterprise, EnterprisePlus}

// ScalingMode says which slots may fill a reservation up to its maximum.
type ScalingMode string

// The scaling modes. Without one, idle slots come on top of the maximum.
const (
	NoScalingMode ScalingMode = ""
	AutoscaleOnly ScalingMode = "AUTOSCALE_ONLY"
	IdleSlotsOnly ScalingMode = "IDLE_SLOTS_ONLY"
	AllSlots      ScalingMode = "ALL_SLOTS"
)

// Inventory is one administration project's capacity in one location.
type Inventory struct {
	Project             string        // empty if the source does not say
	Location            string        // likewise
	JobSpan             Period        // from the first to the last second of any job; empty when live
	Reservations        []Reservation // by name; includes deleted ones, and those known only from jobs
	Commitments         []Commitment  // by name
	CommitmentsKnown    bool          // false where the source has no commitments view
	ReservationFairness bool          // idle slots are split per reservation, not per project
	AssignmentsKnown    bool          // false where the source has no assignments view
	Unreserved          []Assignment  // those to the reservation "none"
	// OnDemandDisabled are the assignees whose on-demand queries fail, by disable_on_demand_billing.
	// An organization's, whose number may be unknown, stands for every project.
	OnDemandDisabled []string
	Findings         []finding.Finding
}

// Settings is a reservation's configuration at one time.
type Settings struct {
	Baseline   int64
	MaxSlots   int64 // baseline + autoscale.max_slots, or max_slots under a scaling mode
	Mode       ScalingMode
	IgnoreIdle bool
	Group      string // its group's path, outermost first and joined by "/"
	Fluid      bool   // the autoscaler has no 60-second minimum

	Concurrency int64      // target_job_concurrency; zero leaves it to the service
	ProjectCap  ProjectCap // the scheduling_policy, which holds for each project that has none of its own
}

// ProjectCap limits one project in a reservation. Zero sets no limit.
type ProjectCap struct{ Slots, Concurrency int64 }

// Change is the settings that took effect at one second.
type Change struct {
	At      int64
	Deleted bool
	Settings
}

// Reservation is a reservation through time.
type Reservation struct {
	Name        string // in lower case, since the service ignores case
	Edition     Edition
	Created     int64                 // when a reservation of this name first existed; zero if unknown
	Changes     []Change              // ascending; empty if only jobs name it
	Live        *Settings             // today's; nil if it is deleted or they are unknown
	Assignments []Assignment          // those that are active
	ProjectCaps map[string]ProjectCap // by project: those that assignments give
	Findings    []finding.Finding     // about this reservation alone

	Failover         bool // it has a secondary location, and this is its primary one
	Standby          bool // the secondary of a failover reservation, which is free and lends nothing
	BorrowingUnknown bool // the history lacks ignore_idle_slots, so IgnoreIdle is false for want of a value
	EditionUnknown   bool // no row names its edition, so Edition is the service's default
}

// Assignment routes one kind of an assignee's jobs to a reservation.
type Assignment struct {
	Assignee  string // such as "projects/etl-prod", "folders/1" or "organizations/1"
	JobType   string
	Principal string // an address in lower case, if it routes only that account's jobs
}

// PrincipalAddress returns the account that an assignment's principal names, in lower case. The service writes
// it as an identifier such as "principal://goog/subject/ann@example.com".
func PrincipalAddress(principal string) string {
	if strings.Contains(principal, "@") {
		principal = principal[strings.LastIndexAny(principal, "/:")+1:]
	}
	return strings.ToLower(principal)
}

// AssignedProjects returns the projects that some assignments name for one type of job or, if that is empty, for any.
func AssignedProjects(assignments []Assignment, jobType string) (ids []string) {
	for _, a := range assignments {
		if id, isProject := strings.CutPrefix(a.Assignee, "projects/"); isProject && (jobType == "" || a.JobType == jobType) {
			ids = append(ids, id)
		}
	}
	return ids
}

// At returns the settings in force at a second, and whether the reservation
// existed. The earliest known settings reach back to its creation.
func (r *Reservation) At(second int64) (Settings, bool) {
	if len(r.Changes) == 0 || second < r.Created {
		return Settings{}, false
	}
	after := sort.Search(len(r.Changes), func(i int) bool { return r.Changes[i].At > second })
	if after == 0 {
		return r.Changes[0].Settings, true
	}
	if change := r.Changes[after-1]; !change.Deleted {
		return change.Settings, true
	}
	return Settings{}, false
}

// Amend edits the settings from a second on, today's included.
func (r *Reservation) Amend(since int64, edit func(*Settings)) {
	r.Changes = slices.Clone(r.Changes)
	first := sort.Search(len(r.Changes), func(i int) bool { return r.Changes[i].At >= since })
	startsBetweenChanges := first > 0 && (first == len(r.Changes) || r.Changes[first].At > since)
	if startsBetweenChanges && !r.Changes[first-1].Deleted {
		r.Changes = slices.Insert(r.Changes, first, Change{At: since, Settings: r.Changes[first-1].Settings})
	}
	for i := first; i < len(r.Changes); i++ {
		edit(&r.Changes[i].Settings)
	}
	if r.Live != nil {
		r.Live = new(*r.Live)
		edit(r.Live)
	}
}

// Reservation returns the reservation of that name, or nil.
func (e *Inventory) Reservation(name string) *Reservation {
	if i := slices.IndexFunc(e.Reservations, func(r Reservation) bool { return r.Name == name }); i >= 0 {
		return &e.Reservations[i]
	}
	return nil
}
