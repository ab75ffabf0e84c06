package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// bqDefaultRows is where bq stops printing, unless --max_rows is raised.
const bqDefaultRows = 100

var (
	errNoJobs = errors.New("history_files holds no export of JOBS_TIMELINE or JOBS, which every figure comes from. " +
		"Add one: the guide \"Exporting history\" has the queries")
	errMinutePeriods = errors.New("period_start is cut to the minute, as a spreadsheet saves it, so a job's seconds cannot be told apart. " +
		"Use the export as BigQuery wrote it")
	errNoSlotTime      = errors.New("period_slot_ms or total_slot_ms is empty in every row, so usage is unknown. Export the view again")
	errNoReservationID = errors.New("this export has no column reservation_id, so reserved jobs cannot be told from on-demand ones. " +
		"Add it to the query's SELECT list and export it again")
)

// checkExports refuses what shows only once a file is read to its end.
func checkExports(files []*file, c *capacity) error {
	if !slices.ContainsFunc(files, func(f *file) bool { return f.view.ofJobs() || f.isEmptyResult() && !f.showsCommitments() }) {
		if i := slices.IndexFunc(files, func(f *file) bool { return f.blank }); i >= 0 {
			return files[i].blame(fmt.Errorf("it is empty, and %w", errNoJobs))
		}
		return errNoJobs
	}
	anyReserved := slices.ContainsFunc(c.mentions(), func(m mention) bool { return m.name != "" && m.name != freePipeline })
	if err := requireKeys(files); err != nil {
		return err
	}
	anySlotTime := slices.ContainsFunc(files, func(f *file) bool { return f.shows(hasSlotTime) })
	for _, f := range files {
		if f.view.ofJobs() && !f.shows(hasSlotTime) && (f.tally.rows > 1 && !anySlotTime || f.tally.rows >= bqDefaultRows && f.shows(workedJobs)) {
			return f.blame(errNoSlotTime)
		}
		if f.view == jobsTimeline && f.tally.rows > 0 && !f.shows(periodHasSeconds) && (f.shows(lostSeconds) || f.cutTimeline()) {
			return f.blame(errMinutePeriods)
		}
		if f.view.ofJobs() && f.tally.rows > 0 && !f.present.hasAny(reservationID) {
			hasEdition := slices.ContainsFunc(c.ranIn, func(m jobMention) bool { return m.file == f && m.edition != "" })
			if hasEdition || anyReserved && !f.omitsNulls {
				return f.blame(errNoReservationID)
			}
		}
	}
	return nil
}

// requireKeys checks the columns of JSON, which has no header. Where NULLs are
// omitted, a small shard may lack a column that the view's other files have.
func requireKeys(files []*file) error {
	anywhere := map[*view]columnSet{}
	for _, f := range files {
		anywhere[f.view] |= f.present
	}
	for _, f := range files {
		assumed := f.present
		if f.omitsNulls {
			assumed |= setOf(autoscaleRecord)
			if f.tally.rows < bqDefaultRows {
				assumed |= anywhere[f.view] & setOf(endedAt, totalSlotMs, periodSlotMs)
			}
		}
		if f.view != nil {
			if err := f.view.require(assumed); err != nil {
				return f.blame(err)
			}
		}
	}
	return nil
}

// cutTimeline reports whether periods that are all whole minutes are so by cutting. In a
// tiny shard, or for jobs of one second that start on the minute, they can be so by right.
func (f *file) cutTimeline() bool {
	const tinyShard = 4
	return f.tally.rows > tinyShard && (f.shows(longJobs) || f.shows(instantJobs) && !f.shows(jobHasSeconds))
}

// cutJobTimes reports whether job times that are all whole minutes are so by cutting.
func (f *file) cutJobTimes() bool {
	return f.view.ofJobs() && !f.shows(jobHasSeconds) && (f.shows(lostSeconds) || f.shows(instantJobs) && f.tally.rows > 1 || f.coverage.overrun > 0)
}

// shardName matches the files of an extract job, some of which may be blank by right.
var shardName = regexp.MustCompile(`\d{12}`)

// isEmptyResult tells a query that had no rows from a download that failed.
func (f *file) isEmptyResult() bool {
	return f.view == nil && !f.incidental && (!f.blank || shardName.MatchString(filepath.Base(f.path)))
}

// showsCommitments goes by the name where an empty result has no columns to go by.
func (f *file) showsCommitments() bool {
	return f.view == commitmentChanges || f.isEmptyResult() && strings.Contains(strings.ToLower(filepath.Base(f.path)), "commitment")
}
