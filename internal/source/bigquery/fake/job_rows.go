package fake

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	z "github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
)

// row is a view's row, by column. A column that is left out is NULL.
type row map[string]z.Value

func integer(n int64) z.Value { return z.Value{Int64: &n} }
func boolean(b bool) z.Value  { return z.Value{Bool: &b} }

func text[T ~string](s T) z.Value {
	if s == "" {
		return z.Value{}
	}
	return z.Value{String: new(string(s))}
}

func instantMs(ms int64) z.Value {
	if ms == 0 {
		return z.Value{}
	}
	return z.Value{Timestamp: new(time.UnixMilli(ms).UTC())}
}

func instant(second int64) z.Value { return instantMs(second * 1000) }

func byteCount(n int64) z.Value {
	if n == history.Unknown {
		return z.Value{}
	}
	return integer(n)
}

// Job is a job as the views show it, whether or not it counts.
type Job struct {
	Times         history.Job // only its times, timeline, tags, Submitter, Parent and Continuous are used
	ID            string
	Project       string
	ReservationID string
	Facts         history.Facts // other than Own, FreePipeline and Reserved, which follow from the ids
}

// ProjectNumber returns the number that the service gives a project.
func ProjectNumber(id string) int64 { return int64(crc32.ChecksumIEEE([]byte(id))) }

func (s *Service) reservationID(name string) string {
	switch name {
	case history.OnDemand:
		return ""
	case history.Elsewhere:
		return fmt.Sprintf("%s-other:%s.etl", s.inventory.Project, s.inventory.Location)
	default:
		return fmt.Sprintf("%s:%s.%s", s.inventory.Project, s.inventory.Location, name)
	}
}

func jobTypeOf(job *history.Job) string {
	switch {
	case job.External && !job.TrainsModel:
		return history.ExternalJobs
	case job.Type == history.Background:
		return ""
	default:
		return job.Type.String()
	}
}

// addressOf makes one up for a submitter that the history does not name.
func (s *Service) addressOf(job *history.Job) string {
	if job.User == 0 && job.Submitter != 0 {
		return fmt.Sprintf("user-%d@example.com", job.Submitter)
	}
	return s.recorded.Set.UserOf(job)
}

// jobsOf returns a project's jobs, or every project's.
func (s *Service) jobsOf(project string) (jobs []Job) {
	set := &s.recorded.Set
	for i, job := range set.Jobs {
		facts := history.Facts{
			JobType:        jobTypeOf(job),
			StatementType:  "SELECT",
			BytesBilled:    job.OnDemandBytes,
			BytesProcessed: job.OnDemandBytes,
		}
		if job.TrainsModel {
			facts.StatementType = "CREATE_MODEL"
		}
		id := fmt.Sprint("job_", i)
		if job.MaterializedView {
			id = fmt.Sprint(history.RefreshMark, "_", i)
		}
		reservationID := s.reservationID(set.Reservations[job.Reservation])
		jobs = append(jobs, Job{*job, id, set.Projects[job.Project], reservationID, facts})
	}
	jobs = append(jobs, s.options.ExtraJobs...)
	kept := jobs[:0]
	for _, job := range jobs {
		if project == "" || job.Project == project {
			kept = append(kept, job)
		}
	}
	return kept
}

func (s *Service) foldersOf(project string) (numbers []int64) {
	for _, folder := range s.recorded.Folders[project] {
		number, _ := strconv.ParseInt(folder, 10, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

func (s *Service) jobRow(job Job, timePrefix string) row {
	r := row{
		"project_id":                 text(job.Project),
		"project_number":             integer(ProjectNumber(job.Project)),
		"job_id":                     text(job.ID),
		"continuous":                 boolean(job.Times.Continuous),
		"query":                      text("SELECT 'private'"),
		"priority":                   text("INTERACTIVE"),
		"state":                      text("DONE"),
		"job_type":                   text(job.Facts.JobType),
		"statement_type":             text(job.Facts.StatementType),
		"cache_hit":                  boolean(job.Facts.CacheHit),
		"reservation_id":             text(job.ReservationID),
		"total_slot_ms":              integer(job.Times.SlotMs()),
		"total_bytes_billed":         byteCount(job.Facts.BytesBilled),
		"total_bytes_processed":      byteCount(job.Facts.BytesProcessed),
		timePrefix + "creation_time": instantMs(job.Times.CreatedMs),
		timePrefix + "start_time":    instantMs(job.Times.StartedMs),
		timePrefix + "end_time":      instantMs(job.Times.EndedMs),
	}
	var labels, folders []z.Value
	for key, value := range s.recorded.Set.LabelsOf(&job.Times).All {
		labels = append(labels, z.Struct(text(key), z.Value{String: &value}))
	}
	for _, number := range s.foldersOf(job.Project) {
		folders = append(folders, integer(number))
	}
	slices.Reverse(labels) // The service promises no order.
	r["labels"], r["folder_numbers"] = z.Array(labels...), z.Array(folders...)
	r["user_email"] = text(s.addressOf(&job.Times))
	if job.Times.Query != 0 {
		r["query_info"] = z.Struct(z.Struct(text(s.recorded.Set.QueryOf(&job.Times))))
	}
	if job.Times.Parent != 0 {
		r["parent_job_id"] = text(fmt.Sprint("script_", job.Times.Parent))
	}
	for _, reservation := range s.inventory.Reservations {
		if s.reservationID(reservation.Name) == job.ReservationID {
			r["edition"] = text(reservation.Edition)
		}
	}
	if job.Times.EndedMs == 0 {
		r["state"] = text("RUNNING")
	}
	if job.Facts.ErrorReason != "" {
		r["error_result"] = z.Struct(text(job.Facts.ErrorReason), z.Value{}, z.Value{}, text("The job failed."))
	}
	return r
}

func (s *Service) jobsRows(project string) (rows []row) {
	for _, job := range s.jobsOf(project) {
		rows = append(rows, s.jobRow(job, ""))
	}
	return rows
}

// lifeOf returns the seconds for which the timeline has a row of a job.
func lifeOf(job *history.Job) history.Period {
	created := job.CreatedMs / 1000
	return history.Period{Start: created, End: max(created+1, job.Span().End, (job.EndedMs+999)/1000)}
}

func (s *Service) timelineRows(project string) (rows []row) {
	for _, job := range s.jobsOf(project) {
		shared, life := s.jobRow(job, "job_"), lifeOf(&job.Times)
		for second := life.Start; second < life.End; second++ {
			var used history.Second
			if job.Times.Span().Contains(second) {
				used = job.Times.Timeline.At(int(second - job.Times.FirstSecond))
			}
			r := maps.Clone(shared)
			r["period_start"], r["period_slot_ms"] = instant(second), integer(int64(used.SlotMs))
			r["period_estimated_runnable_units"] = integer(int64(used.Runnable))
			if second < life.End-1 { // the state and the reservation are as of the second's end
				r["state"] = text("RUNNING")
				if second < job.Times.StartedMs/1000 {
					r["state"], r["reservation_id"], r["edition"] = text("PENDING"), z.Value{}, z.Value{}
				}
			}
			rows = append(rows, r)
		}
	}
	return rows
}
