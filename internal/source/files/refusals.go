package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// bq stops printing at these, unless --max_rows or --max_results is raised.
const bqDefaultRows, bqDefaultJobs = 100, 50

var (
	errNoJobs = errors.New("history_files holds no export of JOBS_TIMELINE or JOBS, which every figure comes from. " +
		"Add one: the guide \"Exporting history\" has the queries")
	errMinutePeriods = errors.New("period_start is cut to the minute, as a spreadsheet saves it, " +
		"so a job's seconds cannot be told apart. Use the export as BigQuery wrote it")
	errNoSlotTime = errors.New("period_slot_ms or total_slot_ms is empty in every row, so usage is unknown. " +
		"Export the view again")
	errNoReservationID = errors.New("this export has no column reservation_id, so reserved jobs cannot be told from " +
		"on-demand ones. Add it to the query's SELECT list and export it again")
)

// refuseUnusable refuses what shows only once the files are read to their ends.
func refuseUnusable(files []*file, mentions []mention) error {
	mayHoldJobs := func(f *file) bool {
		return f.view.ofJobs() || f.isEmptyResult() && !f.exports(commitmentChanges) && !f.exports(assignments)
	}
	if !slices.ContainsFunc(files, mayHoldJobs) {
		if i := slices.IndexFunc(files, (*file).isBlank); i >= 0 {
			return files[i].blame(fmt.Errorf("it is empty, and %w", errNoJobs))
		}
		return errNoJobs
	}
	anyReserved, hasEdition, anywhere := false, map[*file]bool{}, map[*view]*table.Set{}
	for _, m := range mentions {
		anyReserved, hasEdition[m.file] = anyReserved || m.Name != "", hasEdition[m.file] || m.edition != ""
	}
	for _, f := range files {
		anywhere[f.view] = cmp.Or(anywhere[f.view], new(table.Set))
		anywhere[f.view].Add(&f.Present)
	}
	anySlotTime := slices.ContainsFunc(files, func(f *file) bool { return f.shows(hasSlotTime) })
	for _, f := range files {
		err := f.requireKeys(anywhere[f.view])
		switch {
		case err != nil || !f.view.ofJobs() || f.Rows == 0:
		case !f.shows(hasSlotTime) && (f.Rows > 1 && !anySlotTime || f.Rows >= bqDefaultRows && f.shows(workedJobs)):
			err = errNoSlotTime
		case f.view == jobsTimeline && !f.shows(periodHasSeconds) && (f.LostSeconds || f.cutTimeline()):
			err = errMinutePeriods
		case !f.has(reservationID) && (hasEdition[f] || anyReserved && !f.OmitsNulls):
			err = errNoReservationID
		}
		if err != nil {
			return f.blame(err)
		}
	}
	return nil
}

// requireKeys checks the columns of JSON, which has no header. Where NULLs are
// omitted, a small shard may lack a column that the view's other files have.
func (f *file) requireKeys(inOtherFiles *table.Set) error {
	if f.view == nil {
		return nil
	}
	assumed := f.Present
	if f.OmitsNulls {
		assumed[autoscaleRecord] = true
		for _, c := range []table.Column{endedAt, totalSlotMs, periodSlotMs} {
			assumed[c] = assumed[c] || f.Rows < bqDefaultRows && inOtherFiles[c]
		}
	}
	return f.view.require(&assumed)
}

// cutTimeline reports whether periods that are all whole minutes are so by cutting. In a
// tiny shard, or for jobs of one second that start on the minute, they can be so by right.
func (f *file) cutTimeline() bool {
	const tinyShard = 4
	return f.Rows > tinyShard && (f.shows(longJobs) || f.shows(instantJobs) && !f.shows(jobHasSeconds))
}

// refuseUnstated refuses files that lack a column whose default the other files put in doubt.
func refuseUnstated(ctx context.Context, recorded *history.Recorded, c *capacityRows, admin *adminProject) error {
	described, hasPlus := byName(admin, maps.Values(c.settings)), false
	statesMaximum := func(s *settingsRows) bool {
		return s.file.has(autoscaleMaxSlots, autoscaleRecord) || isPositive(s.stated.CappedSlots)
	}
	for _, r := range recorded.Capacity.Reservations {
		hasPlus = hasPlus || r.Edition == history.EnterprisePlus
		rows := described[r.Name]
		// JSON that omits NULLs looks the same for a reservation without autoscaling.
		if len(rows) > 0 && !slices.ContainsFunc(rows, statesMaximum) &&
			(!rows[0].file.OmitsNulls || seemsAutoscaled(ctx, recorded, r)) {
			return rows[0].file.blame(fmt.Errorf("it has no column autoscale.max_slots, so the size of reservation "+
				"%.100q is unknown. Select autoscale.max_slots AS autoscale_max_slots, and export it again as CSV", r.Name))
		}
	}
	committed := byName(admin, maps.Keys(c.commitments))
	for _, commitment := range recorded.Capacity.Commitments {
		rows := committed[commitment.Name]
		if hasPlus && !slices.ContainsFunc(rows, func(row commitmentRow) bool { return row.file.has(edition) }) {
			return rows[0].file.blame(fmt.Errorf("it has no column edition, so commitment %.100q may be for Enterprise "+
				"or Enterprise Plus. Add that to the query's SELECT list and export it again", commitment.Name))
		}
	}
	return ctx.Err()
}

// seemsAutoscaled reports whether a reservation was billed for autoscaling, or did a quarter of its work
// above its other capacity.
func seemsAutoscaled(ctx context.Context, recorded *history.Recorded, r history.Reservation) bool {
	if slices.ContainsFunc(recorded.Billed[r.Name], func(m history.BilledMinute) bool { return m.SlotSeconds > 0 }) {
		return true
	}
	slots, window := largestBaseline(r), history.NewWindow(recorded.Capacity.JobSpan)
	if slices.ContainsFunc(r.Changes, func(c history.Change) bool { return !c.IgnoreIdle }) {
		slots += lendable(&recorded.Capacity, r.Name)
	}
	totals, err := recorded.Totals(ctx, history.Request{Window: window, Reservations: []string{r.Name}})
	if err != nil {
		return false // The next question meets the same fault.
	}
	var all, above int64
	for _, slotMs := range totals.Stream(history.Stream{Reservation: r.Name}, window).Load.Busy {
		all, above = all+int64(slotMs), above+max(0, int64(slotMs)-slots*1000)
	}
	return len(r.Changes) > 0 && above > all/4
}

func largestBaseline(r history.Reservation) (slots int64) {
	for _, change := range r.Changes {
		slots = max(slots, change.Baseline)
	}
	return slots
}

// lendable returns a bound on the idle slots that a reservation could ever borrow.
func lendable(inventory *history.Inventory, borrower string) (slots int64) {
	for _, r := range inventory.Reservations {
		if r.Name != borrower {
			slots += largestBaseline(r)
		}
	}
	for _, commitment := range inventory.Commitments {
		slots += commitment.Slots
	}
	return slots
}
