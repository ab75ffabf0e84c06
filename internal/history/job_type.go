package history

import "slices"

// JobType is the job_type of a job. The zero value is a query.
type JobType uint8

// The types of job. Background jobs have no job_type.
const (
	Query JobType = iota
	Load
	Extract
	Copy
	Background
)

var jobTypeNames = []string{"QUERY", "LOAD", "EXTRACT", "COPY", "BACKGROUND"}

func (t JobType) String() string { return jobTypeNames[t] }

// Type returns the job's type. ML_EXTERNAL work is a query.
func (f *Facts) Type() JobType {
	if known := slices.Index(jobTypeNames, f.JobType); known >= 0 {
		return JobType(known)
	}
	if f.External() {
		return Query
	}
	return Background
}

// RefreshMark is in the id of a job that refreshes a materialized view.
const RefreshMark = "materialized_view_refresh"

// DefinesView reports whether the job creates or alters a materialized view.
func (f *Facts) DefinesView() bool {
	return f.StatementType == "CREATE_MATERIALIZED_VIEW" || f.StatementType == "ALTER_MATERIALIZED_VIEW"
}

// The job types of assignments, as the service spells them.
const (
	QueryJobs      = "QUERY"
	PipelineJobs   = "PIPELINE"
	BackgroundJobs = "BACKGROUND"
	ExternalJobs   = "ML_EXTERNAL"
	ContinuousJobs = "CONTINUOUS"
)

// AssignedAs returns the job type of the assignments that the job follows.
func (j *Job) AssignedAs() string {
	switch {
	case j.Continuous:
		return ContinuousJobs
	case j.External:
		return ExternalJobs
	case j.Type == Query:
		return QueryJobs
	case j.Type == Background:
		return BackgroundJobs
	default:
		return PipelineJobs
	}
}
