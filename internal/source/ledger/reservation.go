// Package ledger turns the rows of the reservation and commitment views into
// settings through time, in the same way whichever source read them.
package ledger

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Action is what a row of a change log records.
type Action string

// The actions. A row of RESERVATIONS_TIMELINE has none.
const (
	Minute Action = ""
	Create Action = "CREATE"
	Update Action = "UPDATE"
	Delete Action = "DELETE"
)

// Stated is the columns that hold a reservation's settings. Nil is NULL.
type Stated struct {
	Edition         *string `json:"edition"`
	Baseline        *int64  `json:"baseline"`        // slots_assigned or slot_capacity
	AutoscaleSlots  *int64  `json:"autoscale_slots"` // autoscale.max_slots
	CappedSlots     *int64  `json:"capped_slots"`    // max_slots
	ScalingMode     *string `json:"scaling_mode"`
	IgnoreIdleSlots *bool   `json:"ignore_idle_slots"`
	GroupPath       string  `json:"group_path"`       // joined by "/"
	Concurrency     *int64  `json:"concurrency"`      // target_job_concurrency
	PrimaryLocation string  `json:"primary_location"` // of a failover reservation

	// The scheduling_policy. A row with neither says nothing of it, and zero is no limit.
	ProjectSlots       *int64 `json:"project_slots"`
	ProjectConcurrency *int64 `json:"project_concurrency"`
}

// Sighting is a row of RESERVATION_CHANGES or of RESERVATIONS_TIMELINE.
type Sighting struct {
	AtMicros int64  `json:"micros"`
	Action   Action `json:"action"`
	Stated   Stated `json:"settings"`
}

func (s Sighting) second() int64 { return s.AtMicros / 1e6 }

func inOrder(rows []Sighting) []Sighting {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b Sighting) int {
		return cmp.Compare(a.AtMicros, b.AtMicros)
	})
}

func valueOf[T any](stated *T) (value T) {
	if stated != nil {
		value = *stated
	}
	return value
}

// Settings reads NULL as zero.
func (s Stated) Settings() history.Settings {
	settings := history.Settings{
		Baseline: valueOf(s.Baseline), IgnoreIdle: valueOf(s.IgnoreIdleSlots),
		Group: s.GroupPath, Concurrency: valueOf(s.Concurrency),
	}
	settings.MaxSlots = settings.Baseline + valueOf(s.AutoscaleSlots)
	mode := history.ScalingMode(valueOf(s.ScalingMode))
	modes := []history.ScalingMode{history.AutoscaleOnly, history.IdleSlotsOnly, history.AllSlots}
	if capped := valueOf(s.CappedSlots); capped > 0 && slices.Contains(modes, mode) {
		settings.MaxSlots, settings.Mode = max(capped, settings.Baseline), mode
	}
	return settings
}

// Or fills the NULLs from another row.
func (s Stated) Or(other Stated) Stated {
	if s.AutoscaleSlots != nil && s.CappedSlots == nil { // the two exclude each other
		s.CappedSlots = new(int64(0))
	}
	if !s.hasProjectCap() {
		s.ProjectSlots, s.ProjectConcurrency = other.ProjectSlots, other.ProjectConcurrency
	}
	return Stated{
		Edition:         cmp.Or(s.Edition, other.Edition),
		Baseline:        cmp.Or(s.Baseline, other.Baseline),
		AutoscaleSlots:  cmp.Or(s.AutoscaleSlots, other.AutoscaleSlots),
		CappedSlots:     cmp.Or(s.CappedSlots, other.CappedSlots),
		ScalingMode:     cmp.Or(s.ScalingMode, other.ScalingMode),
		IgnoreIdleSlots: cmp.Or(s.IgnoreIdleSlots, other.IgnoreIdleSlots),
		GroupPath:       s.GroupPath,
		Concurrency:     cmp.Or(s.Concurrency, other.Concurrency),
		PrimaryLocation: cmp.Or(s.PrimaryLocation, other.PrimaryLocation),

		ProjectSlots: s.ProjectSlots, ProjectConcurrency: s.ProjectConcurrency,
	}
}

// After completes an update. One without a baseline states no whole size, so its NULLs keep the earlier values.
func (s Stated) After(earlier Stated) Stated {
	if s.Baseline != nil {
		return s
	}
	s.GroupPath = cmp.Or(s.GroupPath, earlier.GroupPath)
	return s.Or(earlier)
}

func (s Stated) hasProjectCap() bool { return s.ProjectSlots != nil || s.ProjectConcurrency != nil }

func (s Stated) isSizeless() bool { return cmp.Or(s.Baseline, s.AutoscaleSlots, s.CappedSlots) == nil }

// Edition reads an edition's name. The service counts an unspecified one as Enterprise.
func Edition(name string) history.Edition {
	if edition := history.Edition(name); slices.Contains(history.Editions, edition) {
		return edition
	}
	return history.Enterprise
}

// Reservation puts one reservation together from its rows, which may come in any
// order. Live is its last settings, unless it was deleted.
//
// The change log is exact to the second and rules from its first row on. The
// timeline serves before that, and a NULL in it is a gap, not a zero.
func Reservation(name string, rows []Sighting) history.Reservation {
	r := history.Reservation{Name: name, Edition: history.Enterprise}
	rows = inOrder(rows)
	capped := slices.DeleteFunc(slices.Clone(rows), func(s Sighting) bool { return !s.Stated.hasProjectCap() })
	log := slices.DeleteFunc(slices.Clone(rows), func(s Sighting) bool { return s.Action == Minute })
	for len(log) > 0 && log[0].Action == Update && log[0].Stated.isSizeless() { // the timeline knows more
		log = log[1:]
	}
	minutes := slices.DeleteFunc(rows, func(s Sighting) bool {
		return s.Action != Minute || len(log) > 0 && s.second()+history.Minute > log[0].second()
	})
	fillGaps(minutes, log)

	switch created := len(log) > 0 && log[0].Action == Create; {
	case created && len(minutes) == 0:
		r.Created = log[0].second()
	case created: // the minutes are of a namesake, which has left the log
		lastSeen := minutes[len(minutes)-1].AtMicros
		minutes = append(minutes, Sighting{AtMicros: lastSeen + history.Minute*1e6, Action: Delete})
	}
	var earlier Stated
	for _, row := range slices.Concat(minutes, log) {
		if row.Action == Update {
			row.Stated = row.Stated.After(earlier)
		}
		earlier = row.Stated
		if row.Stated.Edition != nil {
			r.Edition = Edition(*row.Stated.Edition)
		}
		Record(&r, history.Change{At: row.second(), Deleted: row.Action == Delete, Settings: row.Stated.Settings()})
	}
	capProjects(&r, capped)
	return r
}

// capProjects lays the scheduling policy over the other settings, because the change log lacks it.
// The earliest policy reaches back to the first of those.
func capProjects(r *history.Reservation, rows []Sighting) {
	var inForce history.ProjectCap
	for i, row := range rows {
		stated := history.ProjectCap{
			Slots: valueOf(row.Stated.ProjectSlots), Concurrency: valueOf(row.Stated.ProjectConcurrency),
		}
		if stated == inForce {
			continue
		}
		since := row.second()
		if i == 0 {
			since = 0
		}
		r.Amend(since, func(s *history.Settings) { s.ProjectCap = stated })
		inForce = stated
	}
}

// fillGaps gives each NULL the value before it, or else the first one after it.
func fillGaps(minutes, log []Sighting) {
	var known Stated
	for i := range minutes {
		known = minutes[i].Stated.Or(known)
		minutes[i].Stated = known
	}
	if len(log) > 0 && log[0].Action != Create {
		known = known.Or(log[0].Stated)
	}
	for i := range slices.Backward(minutes) {
		known = minutes[i].Stated.Or(known)
		minutes[i].Stated = known
	}
}

// Record adds a change that is no earlier than the others, if it changes anything.
func Record(r *history.Reservation, change history.Change) {
	r.Live = nil
	if !change.Deleted {
		r.Live = new(change.Settings)
	}
	if last := len(r.Changes) - 1; last >= 0 {
		previous := r.Changes[last]
		if change.Deleted {
			change.Settings = previous.Settings
		}
		if previous.Deleted == change.Deleted && previous.Settings == change.Settings {
			return
		}
		if previous.At == change.At {
			r.Changes = r.Changes[:last]
		}
	}
	r.Changes = append(r.Changes, change)
}
