package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

// view is what the source reads of one INFORMATION_SCHEMA view.
type view struct {
	name     string
	varying  []table.Varying
	fixed    []table.Column
	required [][]table.Column // of each list, at least one
}

var (
	// kindColumns are those whose values many jobs share.
	kindColumns = []table.Column{
		projectID, jobType, statementType, reservationID, jobLocation, edition, cacheHit, continuous, submitter,
		errorReason, errorRecord, userEmail, folderNumbers,
	}
	queryColumns = []table.Column{queryHash, queryInfo}
	labelColumns = []table.Column{labels, labelKeys, labelValues}
	jobColumns   = slices.Concat(kindColumns, queryColumns, labelColumns,
		[]table.Column{jobID, parentJobID, createdAt, startedAt, endedAt, bytesBilled, bytesProcessed})
	policyColumns   = []table.Column{policyRecord, policySlots, policyConcurrency}
	settingsColumns = []table.Column{
		projectID, reservationName, reservationID, edition, slotsAssigned, slotCapacity, autoscaleMaxSlots, autoscaleLevel,
		autoscaleRecord, maxSlots, scalingMode, ignoreIdleSlots, groupPath, concurrency, isCreationRegion, primaryLocation,
		secondaryLocation, policyRecord, policySlots, policyConcurrency, location,
	}
	logColumns       = slices.Concat(settingsColumns, []table.Column{action})
	requiredSettings = [][]table.Column{
		{reservationName, reservationID}, {slotCapacity, slotsAssigned}, {autoscaleMaxSlots, autoscaleRecord, maxSlots},
	}

	jobsTimeline = &view{
		name: "JOBS_TIMELINE", fixed: jobColumns,
		varying: []table.Varying{
			{Column: periodStart}, {Column: periodSlotMs, Largest: largestPerPeriod, Steady: true},
			{Column: runnableUnits, Largest: largestCount},
		},
		required: [][]table.Column{{periodStart}, {periodSlotMs}, {jobID}, {createdAt}, {endedAt}},
	}
	jobs = &view{
		name: "JOBS", required: [][]table.Column{{totalSlotMs}, {jobID}, {createdAt}, {endedAt}},
		fixed: slices.Concat(jobColumns, []table.Column{totalSlotMs, samples, sampleElapsedMs, sampleSlotMs, sampleRunnable}),
	}
	reservationsTimeline = &view{
		name:  "RESERVATIONS_TIMELINE",
		fixed: slices.Concat(settingsColumns, []table.Column{details, detailLevels, detailBorrowed, detailLent}),
		varying: []table.Varying{
			{Column: periodStart},
			{Column: chargedSlotSeconds, Largest: largestPerPeriod}, {Column: autoscaleSlotSeconds, Largest: largestPerPeriod},
			{Column: borrowedSlotSeconds, Largest: largestPerPeriod}, {Column: lentSlotSeconds, Largest: largestPerPeriod},
		},
		required: slices.Concat([][]table.Column{{periodStart}}, requiredSettings),
	}
	reservationChanges = &view{
		name: "RESERVATION_CHANGES", fixed: logColumns, varying: []table.Varying{{Column: changedAt}},
		required: slices.Concat([][]table.Column{{changedAt}, {action}}, requiredSettings),
	}
	commitmentChanges = &view{
		name: "CAPACITY_COMMITMENT_CHANGES",
		fixed: []table.Column{
			changedAt, action, projectID, commitmentID, commitmentPlan, renewalPlan, state, edition, slotCount,
			commitmentStart, commitmentEnd, location,
		},
		required: [][]table.Column{{changedAt}, {action}, {commitmentID}, {commitmentPlan}, {slotCount}},
	}
	assignments = &view{
		name: "ASSIGNMENTS",
		fixed: []table.Column{
			projectID, reservationName, jobType, assigneeType, assigneeID, assigneeNumber, principal, state, location,
		},
		required: [][]table.Column{{reservationName}, {jobType}, {assigneeType}, {assigneeID, assigneeNumber}},
	}
	// It is recognized only so that it does not pass for RESERVATION_CHANGES.
	assignmentChanges = &view{name: "ASSIGNMENT_CHANGES"}
)

var errNotAnExport = errors.New("no column names of JOBS_TIMELINE, JOBS, RESERVATIONS_TIMELINE, " +
	"RESERVATION_CHANGES or CAPACITY_COMMITMENT_CHANGES were found. Export one of them as CSV with a header " +
	"(EXPORT DATA needs header = true), JSON or Parquet, or leave this file out of history_files")

// exportInstead is the error for a file that is something else that people have.
func exportInstead(what, views string) error {
	return fmt.Errorf("it is %s. Export %s instead: the guide \"Exporting history\" has the query", what, views)
}

// recognize goes by several columns of each view, so that it can name one that is missing.
func recognize(header *table.Header) (*view, error) {
	const noHistory = ", which has only today's state and no history"
	has := header.Present.HasAny
	isLog, ofAssignments := has(changedAt, action), has(assigneeID, assigneeNumber, assigneeType)
	ofJobs := has(jobID, createdAt, totalSlotMs, statementType) && (has(jobID, totalSlotMs) || !has(resourceName))
	switch {
	case has(logEntry, logName) && !has(totalSlotMs, periodSlotMs):
		return nil, table.ForeignError{Reason: exportInstead("an audit log", "JOBS_TIMELINE or JOBS")}
	case header.ListKey != "" && !isLog && !ofAssignments && !has(createdAt, periodStart, slotCapacity):
		return nil, table.ForeignError{Reason: fmt.Errorf("it is one JSON object, with its rows under the key %.60q. "+
			"If those are rows of a view such as JOBS or RESERVATION_CHANGES, with named columns, save only that list. "+
			"Otherwise export the view with bq --format=json query",
			header.ListKey)}
	case has(periodSlotMs, runnableUnits), ofJobs && has(periodStart):
		return jobsTimeline, nil
	case ofJobs && has(duration) && !has(totalSlotMs, createdAt):
		return nil, errors.New("it is the table that bq ls -j prints, which has no slot time. Run it with --format=json")
	case ofJobs:
		return jobs, nil
	case ofAssignments && isLog:
		return assignmentChanges, nil
	case ofAssignments:
		return assignments, nil
	case has(commitmentID, commitmentPlan, slotCount) && isLog:
		return commitmentChanges, nil
	case has(commitmentID, commitmentPlan, slotCount):
		return nil, exportInstead("the CAPACITY_COMMITMENTS view or a listing of commitments"+noHistory,
			commitmentChanges.name)
	case has(periodStart, chargedSlotSeconds), has(slotsAssigned) && !has(changedAt):
		return reservationsTimeline, nil
	case has(changedAt), has(reservationName) && isLog:
		return reservationChanges, nil
	case has(reservationName):
		return nil, exportInstead("the RESERVATIONS view"+noHistory, "RESERVATION_CHANGES or RESERVATIONS_TIMELINE")
	case has(resourceName) && has(slotCapacity, ignoreIdleSlots, autoscaleRecord, autoscaleMaxSlots, edition):
		return nil, table.ForeignError{
			Reason: exportInstead("a listing of reservations"+noHistory, "RESERVATION_CHANGES or RESERVATIONS_TIMELINE"),
		}
	case has(resourceName) && has(jobType):
		return nil, table.ForeignError{Reason: exportInstead("a listing of assignments", assignments.name)}
	}
	return nil, table.ForeignError{Reason: errNotAnExport}
}

func (v *view) ofJobs() bool { return v == jobs || v == jobsTimeline }

func (v *view) layout(sink func(worker int) func(*table.Row) error) *table.Layout {
	layout := &table.Layout{
		Fixed: v.fixed, Varying: v.varying, Secret: []table.Column{submitter, userEmail}, Name: v.nameOf, Sink: sink,
	}
	if v == jobsTimeline || v == reservationsTimeline {
		layout.Identity = []table.Column{jobID, projectID, reservationName, reservationID}
	}
	return layout
}

func (v *view) nameOf(c table.Column) string {
	names := strings.Fields(columnNames[c])
	if v == jobsTimeline && c <= endedAt {
		return names[1]
	}
	return names[0]
}

// require names the required columns that are not present.
func (v *view) require(present *table.Set) error {
	var missing []string
	for _, choices := range v.required {
		if !present.HasAny(choices...) {
			missing = append(missing, v.nameOf(choices[0]))
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("this export of %s has no column %s. Add that to the query's SELECT list and export it again",
		v.name, strings.Join(missing, " and no column "))
}
