package history

import (
	"cmp"
	"maps"
	"slices"
)

// GroupKind says what jobs are grouped by.
type GroupKind string

// The kinds of group.
const (
	ByQuery   GroupKind = "query"
	ByLabel   GroupKind = "label"
	ByUser    GroupKind = "user"
	ByJobType GroupKind = "job_type"
)

// GroupBy is a kind of group, with the key if it is a label.
type GroupBy struct {
	Kind  GroupKind
	Label string
}

// Details returns the columns that the groups need.
func (g GroupBy) Details() Details {
	return Details{Queries: g.Kind == ByQuery, Labels: g.Kind == ByLabel, Users: g.Kind == ByUser}
}

// ValueOf returns a job's group, which is empty if it has no value.
func (g GroupBy) ValueOf(tags *Tags, job *Job) string {
	switch g.Kind {
	case ByQuery:
		return tags.QueryOf(job)
	case ByUser:
		return tags.UserOf(job)
	case ByLabel:
		value, _ := tags.LabelsOf(job).Get(g.Label)
		return value
	default:
		return job.Type.String()
	}
}

// GroupRequest asks for the sums of some jobs by group.
type GroupRequest struct {
	Request
	By   GroupBy
	Keep []string // values that are listed however small they are
}

// LargestGroups is how many values are listed for their slot time, and as many each for their bytes and their jobs.
const LargestGroups = 200

// Groups are exact sums, whose size does not grow with the number of jobs or of values.
type Groups struct {
	Sums     map[GroupKey]ProjectTotals
	Examples map[string]string // for a listed query, the least "project:job_id" among its jobs in the history read
	Known    bool              // the history has the column
}

// GroupKey is the jobs of one group that ran in one place, and that were created on one day.
type GroupKey struct {
	Reservation, Project string
	Value                string // empty for jobs without one, which are always listed
	Other                bool   // it sums the values that are not listed, and Value is empty
	Day                  int64  // the start of the UTC day, or of the window's first for earlier jobs
}

// Groups sums the selected jobs. It gives no examples, since a job has no id.
func (s *JobSet) Groups(request GroupRequest) *Groups {
	byValue := map[string]ProjectTotals{}
	for _, job := range s.Selected(request.Request) {
		value := request.By.ValueOf(&s.Tags, job)
		byValue[value] = byValue[value].Plus(job.TotalsIn(&request.Window))
	}
	listed, needs := ListedGroups(byValue, request.Keep), request.By.Details()
	groups := &Groups{
		Sums:  map[GroupKey]ProjectTotals{},
		Known: (s.Known.Queries || !needs.Queries) && (s.Known.Labels || !needs.Labels) && (s.Known.Users || !needs.Users),
	}
	for stream, job := range s.Selected(request.Request) {
		key := GroupKey{
			Reservation: stream.Reservation, Project: s.Projects[job.Project], Value: request.By.ValueOf(&s.Tags, job),
			Day: FloorTo(max(job.CreatedMs/1000, request.Window.Start), Day),
		}
		if !listed[key.Value] {
			key.Value, key.Other = "", true
		}
		groups.Sums[key] = groups.Sums[key].Plus(job.TotalsIn(&request.Window))
	}
	return groups
}

// ListedGroups returns the values that are kept, and those that are among the largest by some measure.
// Of equals, the lesser value comes first.
func ListedGroups(byValue map[string]ProjectTotals, keep []string) map[string]bool {
	listed := map[string]bool{"": true}
	for _, value := range keep {
		listed[value] = true
	}
	values := slices.Collect(maps.Keys(byValue))
	for _, size := range []func(ProjectTotals) int64{
		func(t ProjectTotals) int64 { return t.SlotMs },
		func(t ProjectTotals) int64 { return t.OnDemandBytes },
		func(t ProjectTotals) int64 { return t.Jobs },
	} {
		slices.SortFunc(values, func(a, b string) int {
			return cmp.Or(cmp.Compare(size(byValue[b]), size(byValue[a])), cmp.Compare(a, b))
		})
		for _, value := range values[:min(len(values), LargestGroups)] {
			listed[value] = true
		}
	}
	return listed
}

// TotalsIn returns what a job adds to the totals of a window.
func (j *Job) TotalsIn(w *Window) (t ProjectTotals) {
	for _, piece := range w.Pieces {
		if shared := piece.Overlap(j.Span()); shared.Seconds() > 0 {
			for _, slotMs := range j.Timeline.SlotMs[shared.Start-j.FirstSecond : shared.End-j.FirstSecond] {
				t.SlotMs += int64(slotMs)
			}
		}
	}
	if j.OnDemandBytes == Unknown {
		t.UnpricedSlotMs = t.SlotMs
	}
	if w.Contains(j.CreatedMs / 1000) {
		t.Jobs, t.OnDemandBytes = 1, max(0, j.OnDemandBytes)
		if j.TrainsModel {
			t.ModelBytes = t.OnDemandBytes
		}
	}
	return t
}
