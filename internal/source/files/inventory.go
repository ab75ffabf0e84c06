package files

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

func (c *capacityRows) mentions() (mentions []mention) {
	for _, rows := range c.settings {
		mentions = append(mentions, rows.mention)
	}
	for row := range c.commitments {
		mentions = append(mentions, row.mention)
	}
	for row := range c.assignments {
		mentions = append(mentions, row.mention)
	}
	return mentions
}

func (m mention) mentioned() mention { return m }

// byName groups the rows that are about the administration project's own capacity, in the order of their files.
func byName[T interface{ mentioned() mention }](admin *adminProject, rows iter.Seq[T]) map[string][]T {
	groups := map[string][]T{}
	byFile := func(a, b T) int { return cmp.Compare(a.mentioned().file.index, b.mentioned().file.index) }
	for _, row := range slices.SortedFunc(rows, byFile) {
		if m := row.mentioned(); admin.owns(m) {
			groups[m.Name] = append(groups[m.Name], row)
		}
	}
	return groups
}

type assignmentsByName map[string][]history.Assignment

// assignmentsOf returns those that are in effect. The name of the reservation "none" is empty.
func (c *capacityRows) assignmentsOf(admin *adminProject) assignmentsByName {
	assigned := assignmentsByName{}
	for row := range c.assignments {
		if !row.pending && (admin.owns(row.mention) || row.Name == "" && !admin.isAbroad(row.mention)) {
			assigned[row.Name] = append(assigned[row.Name], row.Assignment)
		}
	}
	for name, some := range assigned {
		slices.SortFunc(some, func(a, b history.Assignment) int {
			return cmp.Or(cmp.Compare(a.Assignee, b.Assignee), cmp.Compare(a.JobType, b.JobType),
				cmp.Compare(a.Principal, b.Principal))
		})
		assigned[name] = slices.Compact(some)
	}
	return assigned
}

// record adds the reservations, their bills and the commitments to a history that has its jobs.
func (c *capacityRows) record(
	ctx context.Context, to *history.Recorded, admin *adminProject, mentions []mention, assigned assignmentsByName,
	lastJobs map[string]int64,
) error {
	mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.file.view == commitmentChanges })
	named, described := byName(admin, slices.Values(mentions)), byName(admin, maps.Values(c.settings))
	if len(named) > maxReservations {
		return fmt.Errorf("history_files names more than the limit of %d reservations. "+
			"Check that the columns line up with the headers", maxReservations)
	}
	around := surroundings{
		location: admin.location, jobSpan: to.Capacity.JobSpan, lastJobs: lastJobs, minutesLeft: c.loggedMinutes,
	}
	for _, groups := range described {
		for _, group := range groups {
			around.lastMinute = max(around.lastMinute, group.lastMinuteMs/1000)
		}
	}
	to.Billed = map[string][]history.BilledMinute{}
	var buffer []sighting
	for _, name := range slices.Sorted(maps.Keys(named)) {
		buffer = appendSightings(buffer[:0], described[name])
		sightings, err := distinctSightings(name, buffer)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		reservation := around.reservationOf(name, sightings, named[name])
		reservation.Assignments = assigned[name]
		to.Capacity.Reservations = append(to.Capacity.Reservations, reservation)
		if billed := around.billOf(name, sightings); billed != nil {
			to.Billed[name] = billed
		}
	}
	commitments := byName(admin, maps.Keys(c.commitments))
	for _, name := range slices.Sorted(maps.Keys(commitments)) {
		commitment, err := commitmentOf(name, commitments[name])
		if err != nil {
			return err
		}
		ledger.Age(&commitment, to.Capacity.JobSpan.End)
		to.Capacity.Commitments = append(to.Capacity.Commitments, commitment)
	}
	return nil
}

// actionOrder settles rows with one timestamp, which bq cuts to the second.
var actionOrder = map[ledger.Action]int{ledger.Create: 1, ledger.Update: 2, ledger.Delete: 3}

func commitmentOf(name string, rows []commitmentRow) (history.Commitment, error) {
	slices.SortFunc(rows, func(a, b commitmentRow) int {
		return cmp.Or(cmp.Compare(a.AtMicros, b.AtMicros), cmp.Compare(actionOrder[a.Action], actionOrder[b.Action]),
			cmp.Compare(b.State, a.State), // Pending comes before active.
			cmp.Compare(a.End, b.End), cmp.Compare(a.Plan, b.Plan), cmp.Compare(a.RenewalPlan, b.RenewalPlan))
	})
	var log []ledger.CommitmentRow
	for i, row := range rows {
		before := rows[max(0, i-1)]
		if before.AtMicros == row.AtMicros && before.Action == row.Action && before.Slots != row.Slots {
			subject := fmt.Sprintf("commitment %.100q at %s", name, history.Format(row.AtMicros/1e6))
			return history.Commitment{}, row.file.blame(contradiction(row.file, before.file, subject, slotCount))
		}
		log = append(log, row.CommitmentRow)
	}
	commitment := ledger.Commitment(name, log)
	if commitment.Slots == 0 && commitment.State == history.Active {
		return commitment, rows[0].file.blame(fmt.Errorf("commitment %.100q is active, "+
			"but no row gives its slot_count. Export the view again", name))
	}
	return commitment, nil
}
