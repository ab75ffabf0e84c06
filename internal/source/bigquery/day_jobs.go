package bigquery

import (
	"math"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// maxJobSeconds is above the longest run that BigQuery allows.
const maxJobSeconds = history.RetentionDays * history.Day

// chunkSeconds is how much of a job one record holds.
const chunkSeconds = 15 * history.Minute

// jobFlags are the bits of one of a record's fields.
type jobFlags struct{ Unsettled, External, TrainsModel, Continuous, NoRunnable, MaterializedView int64 }

var flags = jobFlags{Unsettled: 1, External: 2, TrainsModel: 4, Continuous: 8, NoRunnable: 16, MaterializedView: 32}

// dayJobs is the jobs created on one day, whenever they ran: some one by one, and the rest as sums.
type dayJobs struct {
	projects, reservations []string
	tags                   history.Tags   // the day's own, in which index zero is like any other
	jobs                   []dayJob       // in any order
	unsettled              map[int64]bool // the hashes of those that may still change
	sums                   map[history.Stream]*streamSums
}

// dayJob is a job whose Submitter and Parent are yet to be numbered.
type dayJob struct {
	history.Job
	hash   int64 // of its id; zero if it is settled and came in one record
	label  int64 // of its submitter, on this day and in this project; zero if unknown
	parent int64 // a hash of its script's id; zero without one
}

func (d *dayJobs) names() *history.JobSet {
	return &history.JobSet{Projects: d.projects, Reservations: d.reservations}
}

// updated returns the day with a later reading of its unsettled jobs. One that
// the later reading lacks has turned out not to count, as a cache hit does.
func (d *dayJobs) updated(later *dayJobs) *dayJobs {
	merged := &dayJobs{
		projects: slices.Concat(d.projects, later.projects), reservations: slices.Concat(d.reservations, later.reservations),
		jobs: slices.DeleteFunc(slices.Clone(d.jobs), func(job dayJob) bool { return d.unsettled[job.hash] }),
		sums: d.sums,
		tags: history.Tags{
			Queries: slices.Concat(d.tags.Queries, later.tags.Queries), Labels: slices.Concat(d.tags.Labels, later.tags.Labels),
			Users: slices.Concat(d.tags.Users, later.tags.Users),
		},
	}
	for _, job := range later.jobs {
		job.Project += uint32(len(d.projects))
		job.Reservation += uint32(len(d.reservations))
		job.Query += uint32(len(d.tags.Queries))
		job.Labels += uint32(len(d.tags.Labels))
		job.User += uint32(len(d.tags.Users))
		merged.jobs = append(merged.jobs, job)
	}
	return merged
}

// jobsDecoder puts a day's jobs together from their chunks, which come in any order.
type jobsDecoder struct {
	day                    dayJobs
	projects, reservations dictionary[string]
	queries, labels, users dictionary[string]
	places                 map[int64]int // in the day's jobs, by hash
}

func decodeJobs(lines []string) (*dayJobs, error) {
	d := jobsDecoder{
		day:    dayJobs{unsettled: map[int64]bool{}, sums: map[history.Stream]*streamSums{}},
		places: map[int64]int{},
	}
	size := sizeOf(lines)
	for _, line := range lines {
		f := &fields{line: line}
		kind := f.text()
		stream, page := history.Stream{Reservation: strings.Clone(f.text()), Chosen: f.flag()}, f.number()
		if kind == "jobs" {
			isFirst := d.day.jobs == nil
			for f.more() {
				d.decodeChunk(f)
			}
			if isFirst { // The other rows hold about as many jobs for their size.
				d.day.jobs = slices.Grow(d.day.jobs, len(d.day.jobs)*size/len(line))
			}
		} else {
			if d.day.sums[stream] == nil {
				d.day.sums[stream] = &streamSums{}
			}
			d.day.sums[stream].decode(f, kind, page)
		}
		if f.err != nil {
			return nil, f.err
		}
	}
	d.day.projects, d.day.reservations = copies(d.projects.texts), copies(d.reservations.texts)
	d.day.tags.Queries, d.day.tags.Users = copies(d.queries.texts), copies(d.users.texts)
	for _, text := range d.labels.texts {
		labels, err := decodeLabels(text)
		if err != nil {
			return nil, err
		}
		d.day.tags.Labels = append(d.day.tags.Labels, labels)
	}
	return new(d.day), nil // A pointer into the decoder would keep the rows alive.
}

func (d *jobsDecoder) decodeChunk(f *fields) {
	reservation, project, hash, bits := f.text(), f.text(), f.amount(), f.amount()
	facts := history.Facts{JobType: f.text()}
	query, labels, user := d.queries.place(f.sized()), d.labels.place(f.sized()), d.users.place(f.sized())
	job := dayJob{hash: hash, label: f.amount(), parent: f.amount(), Job: history.Job{
		Reservation: d.reservations.place(reservation), Project: d.projects.place(project),
		Type: facts.Type(), MaterializedView: bits&flags.MaterializedView != 0, Query: query, Labels: labels, User: user,
		CreatedMs: f.amount(), StartedMs: f.amount(), EndedMs: f.amount(), OnDemandBytes: f.number(),
		RunStartMs: f.amount(), RunClass: uint8(f.workClass()), FirstSecond: f.amount(),
		External: bits&flags.External != 0, TrainsModel: bits&flags.TrainsModel != 0,
		Continuous: bits&flags.Continuous != 0, NoRunnable: bits&flags.NoRunnable != 0,
	}}
	seconds := f.below(maxJobSeconds)
	place, begun := d.places[hash]
	if !begun {
		place = len(d.day.jobs)
		if seconds > 0 {
			job.Timeline.SlotMs = make([]uint32, seconds)
		}
		d.day.jobs = append(d.day.jobs, job)
	}
	if hash != 0 {
		d.places[hash] = place
	}
	if bits&flags.Unsettled != 0 {
		d.day.unsettled[hash] = true
	}
	timeline := &d.day.jobs[place].Timeline
	for range f.amount() {
		offset, slotMs, runnable := int(f.below(int64(timeline.Len()))), f.amount(), f.amount()
		if f.err != nil {
			return
		}
		timeline.SlotMs[offset] = clamp32(int64(timeline.SlotMs[offset]) + slotMs)
		timeline.SetRunnable(offset, clamp32(int64(timeline.RunnableAt(offset))+runnable))
	}
}

func clamp32(amount int64) uint32 { return uint32(min(amount, math.MaxUint32)) }

// copies keeps some parts of rows without keeping the rows alive.
func copies(texts []string) []string {
	for i, text := range texts {
		texts[i] = strings.Clone(text)
	}
	return texts
}
