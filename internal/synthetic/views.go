package synthetic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// kind is a column's type.
type kind uint8

const (
	textKind kind = iota
	integerKind
	instantKind // Unix milliseconds
	booleanKind
)

type column struct {
	name string
	kind kind
}

// cell is one value. The zero cell is NULL.
type cell struct {
	valid  bool
	text   string
	number int64
}

func text[T ~string](value T) cell { return cell{valid: value != "", text: string(value)} }
func integer(value int64) cell     { return cell{valid: true, number: value} }
func instantMs(ms int64) cell      { return cell{valid: ms != 0, number: ms} }
func instant(second int64) cell    { return instantMs(second * 1000) }
func boolean(value bool) cell      { return text(strconv.FormatBool(value)) }

// view is the rows of one INFORMATION_SCHEMA view. A row is valid until the next.
type view struct {
	name    string
	columns []column
	rows    iter.Seq[[]cell]
}

// without returns the view less some columns.
func (v view) without(names []string) view {
	var kept []int
	narrow := view{name: v.name}
	for i, c := range v.columns {
		if !slices.Contains(names, c.name) {
			kept, narrow.columns = append(kept, i), append(narrow.columns, c)
		}
	}
	if len(kept) == len(v.columns) {
		return v
	}
	narrow.rows = func(yield func([]cell) bool) {
		cells := make([]cell, len(kept))
		for row := range v.rows {
			for i, k := range kept {
				cells[i] = row[k]
			}
			if !yield(cells) {
				return
			}
		}
	}
	return narrow
}

func reservationID(inventory *history.Inventory, name string) string {
	if name == history.OnDemand {
		return ""
	}
	return fmt.Sprintf("%s:%s.%s", inventory.Project, inventory.Location, name)
}

func jobColumns(timePrefix string) []column {
	return []column{
		{"project_id", textKind}, {"job_id", textKind}, {"job_type", textKind}, {"statement_type", textKind},
		{"reservation_id", textKind}, {"edition", textKind}, {timePrefix + "creation_time", instantKind},
		{timePrefix + "start_time", instantKind}, {timePrefix + "end_time", instantKind},
		{"total_bytes_billed", integerKind}, {"user_email", textKind}, {"parent_job_id", textKind},
	}
}

func jobCells(r *history.Recorded, index int) []cell {
	job := r.Set.Jobs[index]
	name, jobType, statement := r.Set.Reservations[job.Reservation], job.Type.String(), ""
	var edition history.Edition
	if reservation := r.Capacity.Reservation(name); reservation != nil {
		edition = reservation.Edition
	}
	if job.External {
		jobType = history.ExternalJobs
	} else if job.Type == history.Background {
		jobType = ""
	}
	if job.TrainsModel {
		statement = "CREATE_MODEL"
	} else if job.Type == history.Query {
		statement = "SELECT"
	}
	// Real ids are random, and so compress badly.
	id := fmt.Sprintf("job_%016x", uint64(index+1)*0x9e3779b97f4a7c15)
	if job.MaterializedView {
		id = history.RefreshMark + "_" + id
	}
	return []cell{
		text(r.Set.Projects[job.Project]), text(id), text(jobType), text(statement),
		text(reservationID(&r.Capacity, name)), text(edition), instantMs(job.CreatedMs),
		instantMs(job.StartedMs), instantMs(job.EndedMs),
		{valid: job.OnDemandBytes != history.Unknown, number: job.OnDemandBytes},
		cmp.Or(text(r.Set.UserOf(job)), label("account-%d@example.com", job.Submitter)),
		label("script_%d", job.Parent),
	}
}

// label spells a job's submitter or parent, which is NULL where it has none.
func label(format string, number uint32) cell {
	if number == 0 {
		return cell{}
	}
	return text(fmt.Sprintf(format, number))
}

func jobsView(r *history.Recorded) view {
	columns := append(jobColumns(""),
		column{"total_slot_ms", integerKind}, column{"query_hash", textKind}, column{"labels", textKind})
	return view{"jobs", columns, func(yield func([]cell) bool) {
		for i, job := range r.Set.Jobs {
			query, labels := text(r.Set.QueryOf(job)), labelsCell(r.Set.LabelsOf(job))
			if !yield(append(jobCells(r, i), integer(job.SlotMs()), query, labels)) {
				return
			}
		}
	}}
}

// jsonCell holds a record or an array as TO_JSON_STRING spells it.
func jsonCell[T any](value T) cell {
	encoded, _ := json.Marshal(value) // Texts and numbers always can be.
	return text(string(encoded))
}

func labelsCell(labels history.Labels) cell {
	pairs := []map[string]string{}
	for key, value := range labels.All {
		pairs = append(pairs, map[string]string{"key": key, "value": value})
	}
	return jsonCell(pairs)
}

// foldersCell is NULL for a project whose folders are unknown.
func foldersCell(r *history.Recorded, project string) cell {
	numbers, known := r.Folders[project]
	if !known {
		return cell{}
	}
	return text("[" + strings.Join(numbers, ",") + "]")
}

// unknownColumns returns those of which a history says nothing.
func unknownColumns(r *history.Recorded) (names []string) {
	for name, known := range map[string]bool{
		"query_hash": r.Set.Known.Queries, "labels": r.Set.Known.Labels, "folder_numbers": r.Folders != nil,
	} {
		if !known {
			names = append(names, name)
		}
	}
	return names
}

// timelineCursor is the rows of one job that are still to be written.
type timelineCursor struct {
	job  *history.Job
	left history.Period
	row  []cell
}

func openTimeline(r *history.Recorded, index int) timelineCursor {
	job := r.Set.Jobs[index]
	row := []cell{3: foldersCell(r, r.Set.Projects[job.Project])} // The first three change with each second.
	return timelineCursor{job, lifetime(job), append(row, jobCells(r, index)...)}
}

func (c *timelineCursor) next() []cell {
	var used history.Second
	if c.job.Span().Contains(c.left.Start) {
		used = c.job.Timeline.At(int(c.left.Start - c.job.FirstSecond))
	}
	c.row[0], c.row[1], c.row[2] = instant(c.left.Start), integer(int64(used.SlotMs)), integer(int64(used.Runnable))
	c.left.Start++
	return c.row
}

func timelineView(r *history.Recorded, byTime bool) view {
	columns := append([]column{
		{"period_start", instantKind}, {"period_slot_ms", integerKind}, {"period_estimated_runnable_units", integerKind},
		{"folder_numbers", textKind},
	}, jobColumns("job_")...)
	return view{"jobs_timeline", columns, func(yield func([]cell) bool) {
		var open []timelineCursor
		for next := 0; next < len(r.Set.Jobs) || len(open) > 0; {
			for ; next < len(r.Set.Jobs); next++ {
				if len(open) > 0 && (!byTime || r.Set.Jobs[next].CreatedMs/1000 != open[0].left.Start) {
					break
				}
				open = append(open, openTimeline(r, next))
			}
			for i := range open {
				if !yield(open[i].next()) {
					return
				}
			}
			open = slices.DeleteFunc(open, func(c timelineCursor) bool { return c.left.Seconds() == 0 })
		}
	}}
}

func settingsColumns(baseline string) []column {
	return []column{
		{"project_id", textKind}, {"reservation_name", textKind}, {"edition", textKind}, {baseline, integerKind},
		{"ignore_idle_slots", booleanKind}, {"autoscale_max_slots", integerKind}, {"max_slots", integerKind},
		{"scaling_mode", textKind},
	}
}

func appendSettings(row []cell, project string, r *history.Reservation, s history.Settings) []cell {
	autoscale, capped := integer(s.MaxSlots-s.Baseline), cell{}
	if s.Mode != history.NoScalingMode {
		autoscale, capped = integer(0), integer(s.MaxSlots)
	}
	return append(row, text(project), text(r.Name), text(r.Edition), integer(s.Baseline), boolean(s.IgnoreIdle),
		autoscale, capped, text(s.Mode))
}

func policyCell(limits history.ProjectCap) cell {
	if limits == (history.ProjectCap{}) {
		return cell{}
	}
	return jsonCell(map[string]int64{"max_slots": limits.Slots, "concurrency": limits.Concurrency})
}

func reservationsTimelineView(r *history.Recorded) view {
	columns := append([]column{
		{"period_start", instantKind}, {"reservation_id", textKind}, {"period_autoscale_slot_seconds", integerKind},
		{"autoscale_slot_seconds", integerKind}, {"scheduling_policy", textKind},
	}, settingsColumns("slots_assigned")...)
	return view{"reservations_timeline", columns, func(yield func([]cell) bool) {
		var row []cell
		for i := range r.Capacity.Reservations {
			reservation := &r.Capacity.Reservations[i]
			id := text(reservationID(&r.Capacity, reservation.Name))
			for _, minute := range r.Billed[reservation.Name] {
				settings, exists := reservation.At(minute.Start)
				exact := cell{valid: minute.Exact, number: minute.SlotSeconds}
				row = append(row[:0], instant(minute.Start), id, integer(minute.SlotSeconds), exact)
				row = append(row, policyCell(settings.ProjectCap))
				row = appendSettings(row, r.Capacity.Project, reservation, settings)
				if exists && !yield(row) {
					return
				}
			}
		}
	}}
}

// longAgo dates what a spec leaves undated: before any window's look-back.
func longAgo(inventory *history.Inventory) int64 {
	return (inventory.JobSpan.Start/history.Day - history.RetentionDays - 1) * history.Day
}

func action(index int, deleted bool) cell {
	switch {
	case deleted:
		return text("DELETE")
	case index == 0:
		return text("CREATE")
	default:
		return text("UPDATE")
	}
}

func reservationChangesView(inventory *history.Inventory) view {
	var rows [][]cell
	for i := range inventory.Reservations {
		r := &inventory.Reservations[i]
		for k, change := range r.Changes {
			at := cmp.Or(change.At, r.Created, longAgo(inventory))
			row := []cell{instant(at), action(k, change.Deleted), integer(change.Concurrency)}
			rows = append(rows, appendSettings(row, inventory.Project, r, change.Settings))
		}
	}
	columns := append([]column{
		{"change_timestamp", instantKind}, {"action", textKind}, {"target_job_concurrency", integerKind},
	}, settingsColumns("slot_capacity")...)
	return view{"reservation_changes", columns, slices.Values(rows)}
}

func commitmentChangesView(inventory *history.Inventory) view {
	var rows [][]cell
	for _, c := range inventory.Commitments {
		for k, change := range c.Changes {
			rows = append(rows, []cell{
				instant(cmp.Or(change.At, longAgo(inventory))), action(k, change.Slots == 0), text(inventory.Project),
				text(c.Name), text(cmp.Or(change.Plan, c.Plan)), text(c.RenewalPlan), text(history.Active), text(c.Edition),
				integer(cmp.Or(change.Slots, c.Slots)), instant(c.Start), instant(c.End), text(inventory.Location),
			})
		}
	}
	return view{"capacity_commitment_changes", []column{
		{"change_timestamp", instantKind}, {"action", textKind}, {"project_id", textKind},
		{"capacity_commitment_id", textKind}, {"commitment_plan", textKind}, {"renewal_plan", textKind},
		{"state", textKind}, {"edition", textKind}, {"slot_count", integerKind},
		{"commitment_start_time", instantKind}, {"commitment_end_time", instantKind}, {"location", textKind},
	}, slices.Values(rows)}
}
