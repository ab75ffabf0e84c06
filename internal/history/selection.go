package history

import (
	"iter"
	"slices"
)

// Selection tells which jobs a request selects, among those that refer to a set's names.
type Selection struct {
	names  *JobSet
	window Window
	chosen []bool // by project
	named  []bool // by reservation
}

// Select prepares a request for jobs that refer to the set's names.
func (s *JobSet) Select(request Request) *Selection {
	selection := &Selection{s, request.Window, make([]bool, len(s.Projects)), make([]bool, len(s.Reservations))}
	for i, project := range s.Projects {
		selection.chosen[i] = slices.Contains(request.Chosen, project)
	}
	for i, reservation := range s.Reservations {
		selection.named[i] = request.Wants(Stream{Reservation: reservation})
	}
	return selection
}

// Has reports whether a job is selected.
func (s *Selection) Has(job *Job) bool {
	return (s.named[job.Reservation] || s.chosen[job.Project]) && job.Touches(&s.window)
}

// StreamOf returns a job's stream.
func (s *Selection) StreamOf(job *Job) Stream {
	return Stream{s.names.Reservations[job.Reservation], s.chosen[job.Project]}
}

// Selected yields the jobs that the request selects, each with its stream.
func (s *JobSet) Selected(request Request) iter.Seq2[Stream, *Job] {
	selection := s.Select(request)
	return func(yield func(Stream, *Job) bool) {
		for _, job := range s.Jobs {
			if selection.Has(job) && !yield(selection.StreamOf(job), job) {
				return
			}
		}
	}
}
