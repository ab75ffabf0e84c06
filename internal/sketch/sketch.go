// Package sketch writes small histories by hand, for tests whose answers are plain arithmetic.
package sketch

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Start is when every sketch begins: Monday, 2 March 2026. Other times are seconds after it.
const Start = 1772409600

// Week is the default length of a sketch.
const Week = 7 * history.Day

// History is a history being written.
type History struct {
	recorded history.Recorded
	seconds  int64
}

// New starts a history of some seconds, in the US, whose commitments are known.
func New(seconds int64) *History {
	return &History{seconds: seconds, recorded: history.Recorded{
		From:   history.Traits{Name: "exported files", MayLackJobs: true},
		Set:    history.JobSet{Tags: history.Tags{Queries: []string{""}, Labels: []history.Labels{""}}},
		Billed: map[string][]history.BilledMinute{},
		Capacity: history.Inventory{
			Location:         "US",
			CommitmentsKnown: true,
			JobSpan:          history.Period{Start: Start, End: Start + seconds},
		},
	}}
}

// Inventory returns the inventory, to change what no method here does.
func (h *History) Inventory() *history.Inventory { return &h.recorded.Capacity }

// Alone returns settings that borrow no idle slots.
func Alone(baseline, maxSlots int64) history.Settings {
	return history.Settings{Baseline: baseline, MaxSlots: maxSlots, IgnoreIdle: true}
}

// Sharing returns settings that borrow idle slots.
func Sharing(baseline, maxSlots int64) history.Settings {
	return history.Settings{Baseline: baseline, MaxSlots: maxSlots}
}

// Reserve adds an Enterprise reservation that has had some settings for a year.
func (h *History) Reserve(name string, settings history.Settings) *History {
	return h.Change(name, -365*history.Day, settings)
}

// Change gives a reservation new settings, creating it if it is new.
func (h *History) Change(name string, at int64, settings history.Settings) *History {
	inventory := h.Inventory()
	if inventory.Reservation(name) == nil {
		inventory.Reservations = append(
			inventory.Reservations,
			history.Reservation{Name: name, Edition: history.Enterprise, Created: Start + at},
		)
		slices.SortFunc(inventory.Reservations, func(a, b history.Reservation) int { return cmp.Compare(a.Name, b.Name) })
	}
	r := inventory.Reservation(name)
	r.Changes, r.Live = append(r.Changes, history.Change{At: Start + at, Settings: settings}), &settings
	return h
}

// Delete deletes a reservation.
func (h *History) Delete(name string, at int64) *History {
	r := h.Inventory().Reservation(name)
	r.Changes, r.Live = append(r.Changes, history.Change{At: Start + at, Deleted: true}), nil
	return h
}

// Commit adds an active annual commitment.
func (h *History) Commit(name string, slots, from int64) *History {
	h.Inventory().Commitments = append(h.Inventory().Commitments, history.Commitment{
		Name: name, Edition: history.Enterprise, Plan: history.Annual, RenewalPlan: history.Annual, State: history.Active,
		Slots: slots, Start: Start + from, End: Start + from + 365*history.Day,
		Changes: []history.CommitmentChange{{At: Start + from, Slots: slots, Plan: history.Annual}},
	})
	return h
}

// Assign assigns some projects' queries to a reservation.
func (h *History) Assign(name string, projects ...string) *History {
	r := h.Inventory().Reservation(name)
	for _, project := range projects {
		r.Assignments = append(r.Assignments, history.Assignment{Assignee: "projects/" + project, JobType: "QUERY"})
	}
	return h
}

// Bill gives a reservation the same lower bound on its autoscale bill in every minute.
func (h *History) Bill(name string, slotSecondsAMinute int64) *History {
	return h.Report(
		name,
		func(int64) history.BilledMinute { return history.BilledMinute{SlotSeconds: slotSecondsAMinute} },
	)
}

// Report says what BigQuery reports of each minute of a reservation, given when that starts.
func (h *History) Report(name string, minute func(at int64) history.BilledMinute) *History {
	for at := int64(0); at < h.seconds; at += history.Minute {
		billed := minute(at)
		billed.Start = Start + at
		h.recorded.Billed[name] = append(h.recorded.Billed[name], billed)
	}
	return h
}

// Jobs are jobs that each use the same slots in every second.
type Jobs struct {
	In, Project string // the project is named after the reservation by default
	At          int64
	Every       int64 // zero for once
	Until       int64 // default: the history's end
	Count       int   // at a time; default one
	Seconds     int64
	Slots       float64
	Runnable    uint32
	Pending     int64 // seconds before they start
	Bytes       int64
	QueryHash   string
	Labels      history.Labels

	External, Unfinished, Coarse, NoRunnable, Continuous, TrainsModel, NoStartTime bool
}

// Run adds jobs.
func (h *History) Run(jobs Jobs) *History {
	set := &h.recorded.Set
	second := history.Second{SlotMs: uint32(jobs.Slots * 1000), Runnable: jobs.Runnable}
	job := history.Job{
		Timeline:    history.TimelineOf(slices.Repeat([]history.Second{second}, int(jobs.Seconds))...),
		Project:     number(&set.Projects, cmp.Or(jobs.Project, jobs.In+"-prod")),
		Reservation: number(&set.Reservations, jobs.In),
		Query:       number(&set.Queries, jobs.QueryHash), Labels: number(&set.Labels, jobs.Labels),
		OnDemandBytes: jobs.Bytes, External: jobs.External, Coarse: jobs.Coarse,
		NoRunnable: jobs.NoRunnable, Continuous: jobs.Continuous, TrainsModel: jobs.TrainsModel,
	}
	set.Known.Queries, set.Known.Labels = len(set.Queries) > 1, len(set.Labels) > 1
	for at := jobs.At; at == jobs.At || jobs.Every > 0 && at < cmp.Or(jobs.Until, h.seconds); at += max(1, jobs.Every) {
		job.FirstSecond = Start + at + jobs.Pending
		job.CreatedMs, job.StartedMs, job.EndedMs = (Start+at)*1000, job.FirstSecond*1000, (job.FirstSecond+jobs.Seconds)*1000
		if jobs.NoStartTime {
			job.StartedMs = 0
		}
		if jobs.Unfinished {
			job.EndedMs = 0
		}
		for range max(1, jobs.Count) {
			set.Jobs = append(set.Jobs, new(job))
		}
	}
	return h
}

// number returns the index of a text in a list, to which it is added if it is new.
func number[Text ~string](texts *[]Text, text Text) uint32 {
	if !slices.Contains(*texts, text) {
		*texts = append(*texts, text)
	}
	return uint32(slices.Index(*texts, text))
}

// Source returns the finished history.
func (h *History) Source() *history.Recorded {
	h.recorded.Set.Sort()
	return &h.recorded
}
