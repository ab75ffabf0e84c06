package bigquery

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/progress"
)

func (s *source) Jobs(
	ctx context.Context, request history.Request, sampling history.Sampling,
) (*history.JobSet, error) {
	s.details.want(request.Details)
	var known submitters
	days, err := inTurn(ctx, s, func() ([]*dayJobs, error) {
		planned, err := s.planScan(ctx, request)
		if err != nil {
			return nil, err
		}
		if !planned.filter.serves(request, sampling) { // This takes a second scan, and is rare: see foreseeFilter.
			planned.filter = exactFilter(request, sampling, planned.outlines)
		}
		days, err := s.readJobs(ctx, planned)
		if err != nil {
			return nil, err
		}
		known, err = s.readSubmitters(ctx, planned.days)
		return days, err
	})
	if err != nil {
		return nil, err
	}
	return joinDays(ctx, days, known, request, sampling)
}

// joinDays returns the jobs of ascending days that a request and a sampling keep. It shares their timelines.
func joinDays(
	ctx context.Context, days []*dayJobs, known submitters, request history.Request, sampling history.Sampling,
) (*history.JobSet, error) {
	var projects, reservations []string
	picked, count := make([][]*dayJob, len(days)), 0
	for i, day := range days {
		projects = append(projects, day.projects...)
		reservations = append(reservations, day.reservations...)
		picked[i] = day.kept(request, sampling)
		count += len(picked[i])
	}
	set := &history.JobSet{
		Projects:     asSet(projects),
		Reservations: asSet(reservations),
		Jobs:         make([]*history.Job, 0, count),
	}
	numbers := labelNumbers{known: known, submitters: map[submitterLabel]uint32{}, parents: map[int64]uint32{}}
	tags := newTagNumbers(request.Details)
	for i := 0; i < len(days) && ctx.Err() == nil; i++ {
		progress.Report(ctx, "sorting BigQuery's jobs, by days", int64(i), int64(len(days)))
		day := days[i]
		projects, reservations := placesIn(set.Projects, day.projects), placesIn(set.Reservations, day.reservations)
		for _, source := range picked[i] {
			job := source.Job
			job.Project, job.Reservation = projects[job.Project], reservations[job.Reservation]
			job.Submitter, job.Parent = numbers.of(source, day.projects[source.Project])
			tags.renumber(&job, &day.tags)
			if sampling.KeepsAll() {
				job.RunStartMs, job.RunClass = 0, 0
			}
			set.Jobs = append(set.Jobs, &job)
		}
	}
	if err := interruption(ctx); err != nil {
		return nil, err
	}
	set.Tags = tags.all()
	var sorting errgroup.Group
	sorting.SetLimit(runtime.GOMAXPROCS(0))
	unsorted := set.Jobs
	for _, jobs := range picked {
		ofDay := *set
		ofDay.Jobs, unsorted = unsorted[:len(jobs)], unsorted[len(jobs):]
		sorting.Go(func() error {
			ofDay.Sort()
			return nil
		})
	}
	_ = sorting.Wait() // Sorting cannot fail.
	return set, nil
}

func (d *dayJobs) kept(request history.Request, sampling history.Sampling) (jobs []*dayJob) {
	selection := d.names().Select(request)
	for i := range d.jobs {
		if job := &d.jobs[i]; selection.Has(&job.Job) && sampling.Weight(&job.Job) > 0 {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func placesIn(sorted, names []string) (places []uint32) {
	for _, name := range names {
		place, _ := slices.BinarySearch(sorted, name)
		places = append(places, uint32(place))
	}
	return places
}

// labelNumbers gives out the numbers of history.Job.Submitter and Parent.
type labelNumbers struct {
	known      submitters
	submitters map[submitterLabel]uint32
	parents    map[int64]uint32
}

func (n labelNumbers) of(job *dayJob, project string) (submitter, parent uint32) {
	if job.label != 0 {
		label := submitterLabel{project, dayOf(job.CreatedMs / 1000), job.label}
		if joined, found := n.known[label]; found {
			label = submitterLabel{label: joined}
		}
		submitter = numberOf(n.submitters, label)
	}
	if job.parent != 0 {
		parent = numberOf(n.parents, job.parent)
	}
	return submitter, parent
}

// numberOf numbers keys from one, in the order in which they are first seen.
func numberOf[K comparable](numbers map[K]uint32, key K) uint32 {
	if numbers[key] == 0 {
		numbers[key] = uint32(len(numbers) + 1)
	}
	return numbers[key]
}
