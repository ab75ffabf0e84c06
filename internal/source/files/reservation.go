package files

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/ledger"
)

// sighting is one row of either view of reservations.
type sighting struct {
	*settingsRows
	moment
	downloadedMs int64 // as far as that can be told; zero if its autoscaled slots are only taken to be steady
}

// surroundings is what the rest of the history shows, against which one reservation's rows are read.
type surroundings struct {
	location    string
	jobSpan     history.Period
	lastJobs    map[string]int64
	lastMinute  int64 // of any reservation's timeline
	minutesLeft int64 // that bills may still take from the change log
}

func (s *surroundings) reservationOf(name string, sightings []sighting, mentions []mention) history.Reservation {
	var (
		rows     []ledger.Sighting
		anything ledger.Stated // any value of each column
		logged   sighting      // the last row of the change log
		standing ledger.Stated // the settings after it
		ignores  *bool         // the next value of ignore_idle_slots
	)
	for i, row := range slices.Backward(sightings) {
		ignores = cmp.Or(row.stated.IgnoreIdleSlots, ignores)
		// Of a run of equal rows, the ledger needs the first and the last.
		same := func(k int) bool { return k >= 0 && k < len(sightings) && sightings[k].settingsRows == row.settingsRows }
		if same(i-1) && same(i+1) {
			continue
		}
		stated := row.stated
		if !row.file.has(ignoreIdleSlots) { // The other view may have the column.
			stated.IgnoreIdleSlots = ignores
		}
		// A NULL policy is no cap, unless the row leaves out the size too.
		if cmp.Or(stated.AutoscaleSlots, stated.CappedSlots) != nil && row.file.has(policyColumns...) {
			stated.ProjectSlots = cmp.Or(stated.ProjectSlots, new(int64(0)))
		}
		rows = append(rows, ledger.Sighting{AtMicros: row.atMs * 1000, Action: row.action, Stated: stated})
		anything = stated.Or(anything)
		if row.action != ledger.Minute && logged.settingsRows == nil {
			logged = row
		}
	}
	slices.Reverse(rows)
	for i, row := range rows {
		if row.Stated.IgnoreIdleSlots == nil && i > 0 && row.Action == ledger.Update && !logged.file.has(ignoreIdleSlots) {
			rows[i].Stated.IgnoreIdleSlots = rows[i-1].Stated.IgnoreIdleSlots
		}
		if row.Action != ledger.Minute {
			standing = rows[i].Stated.After(standing)
		}
	}
	if logged.settingsRows != nil {
		continueLog(rows, logged, standing)
	} else if anything.Baseline == nil ||
		*anything.Baseline == 0 && cmp.Or(anything.AutoscaleSlots, anything.CappedSlots) == nil {
		rows = nil // Its size is NULL throughout, which is not zero.
	}
	standby := s.isStandby(name, sightings, logged)
	if !standby && s.location != "" && rows != nil {
		if asPrimary := ledger.WhilePrimary(rows, s.location); asPrimary != nil {
			rows = asPrimary
		} else {
			standby = true // It was deleted without ever being the primary here.
		}
	}
	r := ledger.Reservation(name, rows)
	r.Standby, r.Failover = standby, !standby && isReplicated(sightings, logged)
	if anything.Edition == nil || rows == nil {
		named := slices.MaxFunc(mentions, func(a, b mention) int { return cmp.Compare(a.edition, b.edition) }).edition
		stated := *cmp.Or(anything.Edition, new(string(named)))
		r.Edition, r.EditionUnknown = ledger.Edition(stated), !slices.Contains(history.Editions, history.Edition(stated))
	}
	r.BorrowingUnknown = rows != nil && anything.IgnoreIdleSlots == nil
	if rows != nil && logged.settingsRows == nil {
		s.checkTimelineEnd(&r, sightings[len(sightings)-1].atMs/1000+history.Minute)
	}
	return r
}

// checkTimelineEnd explains a timeline that stops long before the others do. The change log forgets
// a deleted reservation after 41 days, and may not have been exported.
func (s *surroundings) checkTimelineEnd(r *history.Reservation, end int64) {
	const lateJobSeconds = 5 * history.Minute // Jobs still name a reservation for a while after its deletion.
	switch {
	case min(s.lastMinute, s.jobSpan.End) < end+history.Day:
	case s.lastJobs[r.Name] > end+lateJobSeconds:
		r.Findings = append(r.Findings, finding.SettingsOutdated(r.Name, history.Format(end)))
	default:
		ledger.Record(r, history.Change{At: end, Deleted: true})
		r.Findings = append(r.Findings, finding.TakenAsDeleted(r.Name, history.Format(end)))
	}
}

// isReplicated reports whether the latest rows show a failover reservation.
func isReplicated(sightings []sighting, logged sighting) bool {
	return logged.settingsRows != nil && (logged.stated.PrimaryLocation != "" || logged.hasSecondary) ||
		len(sightings) > 0 && sightings[len(sightings)-1].creationRegion == 0
}

// isStandby goes by the change log where it can, because a failover swaps the roles but not is_creation_region.
func (s *surroundings) isStandby(name string, sightings []sighting, logged sighting) bool {
	if logged.settingsRows != nil && logged.stated.PrimaryLocation != "" && s.location != "" {
		return ledger.IsStandby(logged.stated.PrimaryLocation, s.location)
	}
	for _, row := range slices.Backward(sightings) {
		if row.creationRegion != null {
			return row.creationRegion == 0 && s.lastJobs[name] == 0 // Jobs run only in the primary.
		}
	}
	return false
}

// continueLog lets minutes that are newer than the change log's download count as changes.
func continueLog(rows []ledger.Sighting, last sighting, known ledger.Stated) {
	if last.action == ledger.Delete {
		return
	}
	for i := range rows {
		if row := &rows[i]; row.Action == ledger.Minute && row.AtMicros > (last.atMs+history.Minute*1000)*1000 {
			row.Stated.GroupPath = cmp.Or(row.Stated.GroupPath, known.GroupPath)
			known = row.Stated.Or(known)
			row.Action, row.Stated = ledger.Update, known
		}
	}
}

// appendSightings adds the rows of one reservation.
func appendSightings(all []sighting, groups []*settingsRows) []sighting {
	for _, group := range groups {
		for _, block := range group.moments {
			for _, moment := range block {
				all = append(all, group.sighting(moment))
			}
		}
	}
	return all
}

// distinctSightings puts the rows in order, and merges those that repeat each other.
func distinctSightings(name string, all []sighting) ([]sighting, error) {
	slices.SortFunc(all, func(a, b sighting) int {
		if a.atMs != b.atMs {
			return cmp.Compare(a.atMs, b.atMs)
		}
		return cmp.Or(cmp.Compare(actionOrder[a.action], actionOrder[b.action]), cmp.Compare(a.file.index, b.file.index))
	})
	distinct, merges := all[:0], map[[2]*settingsRows]*settingsRows{}
	var level int32 // of the autoscaler, before the last distinct row
	for _, s := range all {
		kept := &all[max(0, len(distinct)-1)]
		if len(distinct) == 0 || kept.atMs != s.atMs || kept.action != s.action {
			if len(distinct) > 0 && kept.action != ledger.Minute && kept.autoscaled != null {
				level = kept.autoscaled
			}
			distinct = append(distinct, s)
			continue
		}
		if c := kept.disagreement(s); c != 0 {
			subject := fmt.Sprintf("reservation %.100q at %s", name, history.Format(s.atMs/1000))
			if s.action == ledger.Update && s.atMs%1000 == 0 {
				return nil, s.file.blame(fmt.Errorf("two updates of %s differ in %s, and their order is unknown. "+
					"Export UNIX_MILLIS(change_timestamp), as bq drops the fraction", subject, s.file.view.nameOf(c)))
			}
			return nil, s.file.blame(contradiction(s.file, kept.file, subject, c))
		}
		pair := [2]*settingsRows{kept.settingsRows, s.settingsRows}
		if merges[pair] == nil {
			merged := *kept.settingsRows
			merged.stated = kept.stated.Or(s.stated)
			merged.stated.GroupPath = max(kept.stated.GroupPath, s.stated.GroupPath)
			merged.creationRegion = max(kept.creationRegion, s.creationRegion)
			merged.stated.PrimaryLocation = max(kept.stated.PrimaryLocation, s.stated.PrimaryLocation)
			merged.hasSecondary = kept.hasSecondary || s.hasSecondary
			merges[pair] = &merged
		}
		// The bill of a download's last minute may have grown since. Two steps down in one second end at the lower.
		lower, higher := min(kept.autoscaled, s.autoscaled), max(kept.autoscaled, s.autoscaled)
		kept.settingsRows, kept.charged = merges[pair], max(kept.charged, s.charged)
		kept.borrowed, kept.lent = max(kept.borrowed, s.borrowed), max(kept.lent, s.lent)
		switch {
		case s.downloadedMs > kept.downloadedMs: // A minute's details come some minutes after its row.
			kept.autoscaled, kept.downloadedMs = s.autoscaled, s.downloadedMs
		case s.downloadedMs < kept.downloadedMs:
		case s.action != ledger.Minute && lower != null && higher <= level:
			kept.autoscaled = lower
		default:
			kept.autoscaled = higher
		}
	}
	return distinct, nil
}

func conflict[T comparable](c table.Column, a, b *T) table.Column {
	if a != nil && b != nil && *a != *b {
		return c
	}
	return 0
}

// disagreement returns a column to which two rows give different values, if there is one.
func (s sighting) disagreement(other sighting) table.Column {
	a, b, baseline := s.stated, other.stated, slotCapacity
	if s.action == ledger.Minute {
		baseline = slotsAssigned
	}
	return cmp.Or(
		conflict(baseline, a.Baseline, b.Baseline), conflict(autoscaleMaxSlots, a.AutoscaleSlots, b.AutoscaleSlots),
		conflict(maxSlots, a.CappedSlots, b.CappedSlots), conflict(scalingMode, a.ScalingMode, b.ScalingMode),
		conflict(edition, a.Edition, b.Edition), conflict(ignoreIdleSlots, a.IgnoreIdleSlots, b.IgnoreIdleSlots),
	)
}
