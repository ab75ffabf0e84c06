package bigquery

import (
	"context"
	"fmt"
	"maps"
	"slices"

	bq "cloud.google.com/go/bigquery"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const (
	// abandonedSeconds is the longest queue and the longest run together. A job
	// with no end that has had no row for so long is not running.
	abandonedSeconds = 4 * history.Day
	// arrivalSeconds is how long after a job's end all of its rows are trusted to have arrived.
	arrivalSeconds = history.Hour
)

// Jobs are spread evenly over rows of at most about pageBytes, far below the 10 MB
// that a page of results holds. The sizes of a job and of a second are generous.
const (
	pageBytes   = 512 << 10
	queryBytes  = 256 << 20
	jobBytes    = 200
	tagBytes    = 400
	secondBytes = 20
	// secondsPerQuery bounds the rows of JOBS_TIMELINE that one query scans.
	secondsPerQuery = 500_000_000
)

// scan is one reading of JOBS_TIMELINE, which gives both the totals and the jobs of a request.
type scan struct {
	days     []int64 // on which a job was created that may touch the window
	until    int64
	outlines map[int64]*outline
	external []string // see listing.externalReservations
	filter   jobFilter
	details  history.Details // that the days must have
	now      int64
}

func (s *source) planScan(ctx context.Context, request history.Request) (*scan, error) {
	for _, project := range request.Chosen {
		if s.config.byProject() && !slices.Contains(s.config.HistoryProjects, project) {
			return nil, fmt.Errorf(
				"the jobs of project %s cannot be seen. Add it to history_projects, or remove it from projects", project)
		}
	}
	today, err := s.readListing(ctx)
	if err != nil {
		return nil, err
	}
	outlines, err := s.readOutlines(ctx, request.Window.End)
	if err != nil {
		return nil, err
	}
	planned := &scan{
		until: request.Window.End, outlines: outlines, external: today.externalReservations(), now: s.config.Now.Unix(),
		details: request.Details,
	}
	for _, day := range slices.Sorted(maps.Keys(outlines)) {
		if o := outlines[day]; len(o.reservations) > 0 && request.Window.SecondsOf(o.reach(day)) > 0 {
			planned.days = append(planned.days, day)
		}
	}
	planned.filter = s.foreseeFilter(request, planned.days, outlines)
	return planned, nil
}

// size estimates the bytes that a day's result has, and the timeline rows that it takes to make it.
func (c *scan) size(day int64, details history.Details) (bytes, seconds int64) {
	o, classes := c.outlines[day], classesByName{}
	o.addClasses(classes, c.filter.chosen)
	sent, longest := classes.kept(c.filter.samplings), max(0, min(c.now, o.lastEnd)-periodOf(day).Start)
	for _, r := range o.reservations {
		for _, class := range r.classes {
			sent.Seconds += class.continuous * longest
		}
	}
	if details != (history.Details{}) {
		bytes = sent.Jobs * tagBytes
	}
	return bytes + sent.Jobs*jobBytes + sent.Seconds*secondBytes, classes.kept(nil).Seconds
}

// batched returns a query of the jobs with some details, in parts of a size that suits it.
func (c *scan) batched(q query, details history.Details, more []bq.QueryParameter) query {
	q.terms.Details = details
	q.share = func(day int64) float64 {
		bytes, seconds := c.size(day, details)
		return max(float64(bytes)/queryBytes, float64(seconds)/secondsPerQuery)
	}
	q.parameters = func(days []int64) []bq.QueryParameter {
		var largest int64
		for _, day := range days {
			bytes, _ := c.size(day, details)
			largest = max(largest, bytes)
		}
		return slices.Concat(c.filter.parameters(), more, []bq.QueryParameter{
			{Name: "external_reservations", Value: c.external}, {Name: "pages", Value: 1 + largest/pageBytes},
		})
	}
	return q
}

// jobsReader keeps one copy of a day, whatever its details. A copy that lacks some is replaced by one that
// has both. Addresses are the exception: they are read only for a plan that asks for them.
func (s *source) jobsReader(c *scan, q query, known *memory[*dayJobs], more ...bq.QueryParameter) *dayReader[*dayJobs] {
	q.terms.Filtered, q.terms.Details = c.filter.isSet, allDetails
	jobs := &dayReader[*dayJobs]{
		query: q, decode: decodeJobs,
		variant: func(day int64) string {
			return fmt.Sprintf("%q %s %v", c.external, c.filter.variant(c.outlines[day].reach(day)), more)
		},
		isStale: func(_ int64, read dayRead[*dayJobs]) bool {
			lacksDetails := unionOf(read.Details, c.details) != read.Details
			return lacksDetails || q.terms.Rereads && s.hasMovedOn(c, read)
		},
	}
	jobs.fetch = func(ctx context.Context, q query, days []int64, deliver func(entry) error) error {
		details := s.details.wanted()
		for _, day := range days {
			replaced := known.days[jobs.variantOf(day)].Details
			details = unionOf(details, history.Details{Queries: replaced.Queries, Labels: replaced.Labels})
		}
		return s.fetch(ctx, c.batched(q, details, more), days, deliver)
	}
	return jobs
}

// hasMovedOn reports whether jobs were running when a day was read, and that was too long ago.
func (s *source) hasMovedOn(c *scan, read dayRead[*dayJobs]) bool {
	return len(read.content.unsettled) > 0 && !s.config.isRecent(read.ReadAt, c.until)
}

// readJobs returns the content of each of a scan's days, in their order.
func (s *source) readJobs(ctx context.Context, c *scan) ([]*dayJobs, error) {
	reads, err := s.jobsReader(c, s.jobQuery("jobs", c.days), &s.jobs).read(ctx, s, &s.jobs)
	if err != nil {
		return nil, err
	}
	var days []*dayJobs
	for _, day := range c.days {
		content := reads[day].content
		if s.hasMovedOn(c, reads[day]) {
			later, err := s.rereadUnsettled(ctx, c, day, content)
			if err != nil {
				return nil, err
			}
			content = content.updated(later)
		}
		days = append(days, content)
	}
	return days, nil
}

// rereadUnsettled reads again only those of a day's jobs that were running when the day was read.
func (s *source) rereadUnsettled(ctx context.Context, c *scan, day int64, first *dayJobs) (*dayJobs, error) {
	var projects []string
	var hashes []int64
	for _, job := range first.jobs {
		if first.unsettled[job.hash] {
			projects = append(projects, first.projects[job.Project])
			hashes = append(hashes, job.hash)
		}
	}
	slices.Sort(hashes)
	q := s.jobQuery("jobs", []int64{day})
	q.terms.projects, q.terms.Rereads = asSet(projects), true
	jobs := s.jobsReader(c, q, &s.rereadJobs, bq.QueryParameter{Name: "job_hashes", Value: hashes})
	read, err := jobs.readOne(ctx, s, &s.rereadJobs)
	return read.content, err
}
