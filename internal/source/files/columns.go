package files

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/files/table"
)

const null = table.Null

// The columns of all the views. Those of a job's facts come first, in the order of jobFacts.
const (
	createdAt table.Column = table.FirstColumn + iota
	startedAt
	endedAt
	totalSlotMs
	bytesBilled
	bytesProcessed
	jobID
	parentJobID
	projectID
	jobType
	statementType
	reservationID
	jobLocation
	edition
	cacheHit
	continuous
	submitter
	userEmail
	location
	folderNumbers
	queryHash
	queryInfo
	labels
	labelKeys
	labelValues
	errorReason
	errorRecord
	samples
	sampleElapsedMs
	sampleSlotMs
	sampleRunnable
	periodStart
	periodSlotMs
	runnableUnits
	chargedSlotSeconds
	autoscaleSlotSeconds
	borrowedSlotSeconds
	lentSlotSeconds
	details
	detailLevels
	detailBorrowed
	detailLent
	changedAt
	action
	reservationName
	slotsAssigned
	slotCapacity
	autoscaleMaxSlots
	autoscaleLevel
	autoscaleRecord
	maxSlots
	scalingMode
	ignoreIdleSlots
	concurrency
	groupPath
	isCreationRegion
	primaryLocation
	secondaryLocation
	policyRecord
	policySlots
	policyConcurrency
	commitmentID
	commitmentPlan
	renewalPlan
	state
	slotCount
	commitmentStart
	commitmentEnd
	assigneeID
	assigneeNumber
	assigneeType
	principal
	resourceName // This and the rest only tell other kinds of file apart.
	logEntry
	logName
	duration
)

// columnNames has each column's name in its view, and then its aliases, such as its paths in a Job resource.
var columnNames = [...]string{
	table.Record:   "jobReference statistics statistics.query status configuration configuration.query",
	table.RowList:  "jobs",
	table.NextPage: "nextPageToken",

	createdAt:       "creation_time job_creation_time statistics.creationTime",
	startedAt:       "start_time job_start_time statistics.startTime",
	endedAt:         "end_time job_end_time statistics.endTime",
	totalSlotMs:     "total_slot_ms statistics.totalSlotMs statistics.query.totalSlotMs",
	bytesBilled:     "total_bytes_billed statistics.query.totalBytesBilled",
	bytesProcessed:  "total_bytes_processed statistics.totalBytesProcessed statistics.query.totalBytesProcessed",
	jobID:           "job_id jobReference.jobId",
	parentJobID:     "parent_job_id statistics.parentJobId",
	projectID:       "project_id jobReference.projectId",
	jobType:         "job_type configuration.jobType",
	statementType:   "statement_type statistics.query.statementType",
	reservationID:   "reservation_id statistics.reservation_id",
	edition:         "edition statistics.edition",
	cacheHit:        "cache_hit statistics.query.cacheHit",
	continuous:      "continuous configuration.query.continuous",
	errorReason:     "error_result.reason error_reason status.errorResult.reason",
	errorRecord:     "error_result status.errorResult",
	samples:         "timeline statistics.query.timeline",
	sampleElapsedMs: "timeline.elapsed_ms", sampleSlotMs: "timeline.total_slot_ms",
	sampleRunnable: "timeline.estimated_runnable_units", jobLocation: "jobReference.location",
	submitter: "submitter", userEmail: "user_email", location: "location", folderNumbers: "folder_numbers",
	queryHash: "query_hash query_info.query_hashes.normalized_literals query_hashes.normalized_literals " +
		"normalized_literals",
	queryInfo: "query_info query_info.query_hashes query_hashes statistics.query.queryInfo",
	labels:    "labels configuration.labels",
	labelKeys: "labels.key labels.key_value.key", labelValues: "labels.value labels.key_value.value",

	periodStart: "period_start", periodSlotMs: "period_slot_ms", runnableUnits: "period_estimated_runnable_units",
	chargedSlotSeconds: "period_autoscale_slot_seconds", autoscaleSlotSeconds: "autoscale_slot_seconds",
	borrowedSlotSeconds: "borrowed_slot_seconds", lentSlotSeconds: "lent_slot_seconds",
	details: "per_second_details", detailLevels: "per_second_details.autoscale_current_slots",
	detailBorrowed: "per_second_details.borrowed_slots", detailLent: "per_second_details.lent_slots",

	changedAt: "change_timestamp", action: "action", reservationName: "reservation_name",
	slotsAssigned: "slots_assigned", slotCapacity: "slot_capacity", autoscaleMaxSlots: "autoscale.max_slots",
	autoscaleLevel: "autoscale.current_slots", autoscaleRecord: "autoscale", maxSlots: "max_slots",
	scalingMode: "scaling_mode", ignoreIdleSlots: "ignore_idle_slots", concurrency: "target_job_concurrency",
	groupPath: "reservation_group_path", isCreationRegion: "is_creation_region", primaryLocation: "primary_location",
	secondaryLocation: "secondary_location", policyRecord: "scheduling_policy",
	policySlots: "scheduling_policy.max_slots", policyConcurrency: "scheduling_policy.concurrency",

	commitmentID: "capacity_commitment_id", commitmentPlan: "commitment_plan", renewalPlan: "renewal_plan",
	state: "state", slotCount: "slot_count", commitmentStart: "commitment_start_time",
	commitmentEnd: "commitment_end_time", assigneeID: "assignee_id", assigneeNumber: "assignee_number",
	assigneeType: "assignee_type", principal: "principal",

	resourceName: "name", duration: "duration",
	logEntry: "protoPayload protopayload_auditlog insertId", logName: "logName",
}

var columnsBySpelling = func() map[string]table.Column {
	columns := map[string]table.Column{}
	for c, names := range columnNames {
		for name := range strings.FieldsSeq(names) {
			columns[table.Spelling(name)] = table.Column(c)
		}
	}
	return columns
}()

var (
	errUnknownWord = errors.New("is not one of BigQuery's values for it. Correct it, or export the view again")
	// constantName lets through constants that BigQuery may add, but not text from another column.
	constantName = regexp.MustCompile(`^([A-Z]\w*)?$`)
)

// constant spells a value as BigQuery's constants are.
func constant(text []byte) string { return strings.ReplaceAll(strings.ToUpper(string(text)), " ", "_") }

// readWord reads one of BigQuery's constants, which must be among those allowed, if any are given.
func readWord[W ~string](r *table.Row, c table.Column, allowed ...W) W {
	word := constant(r.Text(c))
	if strings.HasSuffix(word, "UNSPECIFIED") {
		return ""
	}
	if !constantName.MatchString(word) || word != "" && allowed != nil && !slices.Contains(allowed, W(word)) {
		r.Fail(c, errUnknownWord)
	}
	return W(word)
}

// readLocation also takes a location as a query names its region.
func readLocation(r *table.Row) string {
	return strings.TrimPrefix(strings.ToLower(string(r.Text(location))), "region-")
}

func readReservationID(r *table.Row) history.ReservationID {
	id, err := history.ParseReservationID(string(r.Text(reservationID)))
	if err != nil {
		r.Fail(reservationID, fmt.Errorf("%w. Correct it, or export the view again", err))
	}
	return id
}
