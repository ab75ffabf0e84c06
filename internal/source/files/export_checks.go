package files

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// shard is one of the files that an extract job numbers from zero.
type shard struct {
	prefix string
	number int
}

var (
	numberedShard = regexp.MustCompile(`^(.*\D|)(000000\d{6})(\.[^/\\]*)?$`)
	// shardName matches the files of an extract job, some of which may be blank by right.
	shardName = regexp.MustCompile(`\d{12}`)
)

func (f *file) shard() shard {
	parts := numberedShard.FindStringSubmatch(f.path)
	if parts == nil {
		return shard{}
	}
	number, _ := strconv.Atoi(parts[2]) // It is twelve digits.
	return shard{parts[1], number}
}

func (f *file) isBlank() bool { return f.Blank && !f.incidental }

// isEmptyResult tells a query that had no rows from a download that failed.
func (f *file) isEmptyResult() bool {
	return f.view == nil && !f.incidental && (!f.Blank || shardName.MatchString(filepath.Base(f.path)))
}

// exports goes by the name where an empty result has no columns to go by.
func (f *file) exports(v *view) bool {
	word := map[*view]string{commitmentChanges: "commitment", assignments: "assignment"}[v]
	return f.view == v || f.isEmptyResult() && strings.Contains(strings.ToLower(filepath.Base(f.path)), word)
}

// cutJobTimes reports whether job times that are all whole minutes are so by cutting.
func (f *file) cutJobTimes() bool {
	return f.view.ofJobs() && !f.shows(jobHasSeconds) &&
		(f.LostSeconds || f.shows(instantJobs) && f.Rows > 1 || f.coverage.overrun > 0)
}

// checkExports returns a finding for each weakness that some of the files have.
func checkExports(files []*file, admin *adminProject, inventory *history.Inventory) (findings []finding.Finding) {
	var inJobs table.Set // the columns of any file of jobs
	shards, lastPages := map[shard]bool{}, 0
	for _, f := range files {
		shards[f.shard()], lastPages = true, lastPages+f.LastPages
		if f.view.ofJobs() {
			inJobs.Add(&f.Present)
		}
	}
	// A key that JSON never has is taken for a missing column, unless another file shows that it was selected.
	// A Job resource has every field that is not NULL.
	lacks := func(f *file, c table.Column) bool {
		return f.view.ofJobs() && f.Rows > 0 && !f.has(c, jobLocation) && (!f.OmitsNulls || !inJobs[c])
	}
	check := func(say func(finding.Files) finding.Finding, applies func(*file) bool) {
		affected := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !applies(f) })
		if len(affected) > 0 {
			findings = append(findings, say(finding.Files{First: affected[0].path, Others: len(affected) - 1}))
		}
	}
	check(finding.ExportCutOff, func(f *file) bool { return f.Pages == 0 && slices.Contains(f.Downloads, bqDefaultRows) })
	check(finding.ListingCutOff, func(f *file) bool {
		return f.Pages > 0 && lastPages == 0 ||
			f.Pages == 0 && f.has(jobLocation) && slices.Contains(f.Downloads, bqDefaultJobs)
	})
	check(finding.ShardMissing, func(f *file) bool {
		this := f.shard()
		return this.number > 0 && !shards[shard{this.prefix, this.number - 1}]
	})
	check(finding.TimelineIncomplete, func(f *file) bool { return f.coverage.lacksRows() && !f.cutJobTimes() })
	check(finding.StatementsMissing, func(f *file) bool { return f.shows(childlessScripts) })
	check(finding.TimesCutToMinute, (*file).cutJobTimes)
	check(finding.MixedLocations, func(f *file) bool {
		unplacedJobs := f.shows(unreserved) && !f.has(jobLocation)
		return admin.isUnplaced(f) && (unplacedJobs || !f.view.ofJobs() && f.Rows > 0 && !f.has(reservationID, location))
	})
	check(finding.NoRunnableUnits, func(f *file) bool {
		return f.view == jobsTimeline && f.Rows > 0 && !f.shows(hasRunnable)
	})
	check(finding.NoStatementType, func(f *file) bool { return f.shows(unreserved) && lacks(f, statementType) })
	if len(inventory.Reservations) > 0 {
		check(finding.NoReservedJobs, func(f *file) bool { return lacks(f, reservationID) })
	}
	check(finding.NoReservationID, func(f *file) bool {
		return lacks(f, reservationID) && (!f.OmitsNulls || len(inventory.Reservations) > 0)
	})
	mayBorrow := slices.ContainsFunc(inventory.Reservations, func(r history.Reservation) bool {
		return r.BorrowingUnknown && lendable(inventory, r.Name) > 0
	})
	check(finding.NoIgnoreIdleSlots, func(f *file) bool {
		return mayBorrow && (f.view == reservationsTimeline || f.view == reservationChanges) && f.Rows > 0
	})
	check(finding.EmptyFile, func(f *file) bool { return f.isBlank() && !f.isEmptyResult() })
	check(finding.TimesCutToSecond, func(f *file) bool {
		return f.shows(instantJobs|jobHasSeconds) && !f.shows(hasFractions)
	})
	return findings
}
