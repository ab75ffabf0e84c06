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
