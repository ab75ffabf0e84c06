package history

import (
	"cmp"
	"context"
	"maps"
	"math"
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
	groups, _ := (&Recorded{Set: *s}).Groups(context.Background(), request) // Only stored jobs can fail.
	return groups
}

// Groups implements Source. It works on numbers, and turns them into texts only for each day's sums.
func (r *Recorded) Groups(ctx context.Context, request GroupRequest) (*Groups, error) {
	values, numberOf := request.By.values(&r.Set.Tags)
	listed := slices.Repeat([]bool{true}, len(values))
	if len(values) > LargestGroups {
		sums := make([]ProjectTotals, len(values))
		if err := r.eachSelected(ctx, request.Request, func(job *Job) {
			sum := &sums[numberOf(job)]
			*sum = sum.Plus(job.TotalsIn(&request.Window))
		}); err != nil {
			return nil, err
		}
		largest := listedGroups(values, sums, request.Keep)
		for i, value := range values {
			listed[i] = largest[value]
		}
	}

	const other = math.MaxUint32
	type origin struct{ reservation, project, value uint32 }
	known, needs := r.Set.Known, request.By.Details()
	groups, day, ofDay := &Groups{
		Sums:  map[GroupKey]ProjectTotals{},
		Known: (known.Queries || !needs.Queries) && (known.Labels || !needs.Labels) && (known.Users || !needs.Users),
	}, int64(0), map[origin]*ProjectTotals{}
	endDay := func() {
		for p, sum := range ofDay {
			key := GroupKey{r.Set.Reservations[p.reservation], r.Set.Projects[p.project], "", p.value == other, day}
			if !key.Other {
				key.Value = values[p.value]
			}
			groups.Sums[key] = groups.Sums[key].Plus(*sum)
		}
		clear(ofDay)
	}
	err := r.eachSelected(ctx, request.Request, func(job *Job) {
		if created := FloorTo(max(job.CreatedMs/1000, request.Window.Start), Day); created != day {
			endDay()
			day = created
		}
		p := origin{job.Reservation, job.Project, numberOf(job)}
		if !listed[p.value] {
			p.value = other
		}
		sum := ofDay[p]
		if sum == nil {
			sum = new(ProjectTotals)
			ofDay[p] = sum
		}
		*sum = sum.Plus(job.TotalsIn(&request.Window))
	})
	if err != nil {
		return nil, err
	}
	endDay()
	return groups, nil
}

// values returns the values that jobs may have, each once, and the function that finds a job's among them.
func (g GroupBy) values(tags *Tags) (values []string, numberOf func(*Job) uint32) {
	switch g.Kind {
	case ByQuery:
		values, numberOf = tags.Queries, func(job *Job) uint32 { return job.Query }
	case ByUser:
		values, numberOf = tags.Users, func(job *Job) uint32 { return job.User }
	case ByLabel:
		numbers, byLabels := map[string]uint32{}, make([]uint32, max(1, len(tags.Labels)))
		values = []string{""}
		for i, labels := range tags.Labels {
			value, _ := labels.Get(g.Label)
			if numbers[value] == 0 && value != "" {
				numbers[value], values = uint32(len(values)), append(values, value)
			}
			byLabels[i] = numbers[value]
		}
		numberOf = func(job *Job) uint32 { return byLabels[job.Labels] }
	default:
		values, numberOf = jobTypeNames, func(job *Job) uint32 { return uint32(job.Type) }
	}
	if len(values) == 0 {
		values = []string{""}
	}
	return values, numberOf
}

// ListedGroups returns the values that are kept, and those that are among the largest by some measure.
// Of equals, the lesser value comes first.
func ListedGroups(byValue map[string]ProjectTotals, keep []string) map[string]bool {
	values, sums := slices.Collect(maps.Keys(byValue)), make([]ProjectTotals, len(byValue))
	for i, value := range values {
		sums[i] = byValue[value]
	}
	return listedGroups(values, sums, keep)
}

func listedGroups(values []string, sums []ProjectTotals, keep []string) map[string]bool {
	listed := map[string]bool{"": true}
	for _, value := range keep {
		listed[value] = true
	}
	for _, size := range []func(*ProjectTotals) int64{
		func(t *ProjectTotals) int64 { return t.SlotMs },
		func(t *ProjectTotals) int64 { return t.OnDemandBytes },
		func(t *ProjectTotals) int64 { return t.Jobs },
	} {
		var largest []int // in order, which spares sorting a million
		order := func(a, b int) int {
			if x, y := size(&sums[a]), size(&sums[b]); x != y {
				return cmp.Compare(y, x)
			}
			return cmp.Compare(values[a], values[b])
		}
		for i := range values {
			if sums[i] != (ProjectTotals{}) && (len(largest) < LargestGroups || order(i, largest[len(largest)-1]) < 0) {
				rank, _ := slices.BinarySearchFunc(largest, i, order)
				largest = slices.Insert(largest[:min(len(largest), LargestGroups-1)], rank, i)
			}
		}
		for _, i := range largest {
			listed[values[i]] = true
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
