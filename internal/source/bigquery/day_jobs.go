package bigquery

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// maxJobSeconds is above the longest run that BigQuery allows.
const maxJobSeconds = history.RetentionDays * history.Day

// chunkSeconds is how much of a job one record holds.
const chunkSeconds = 15 * history.Minute

// slabSeconds is how many seconds of timeline are allocated at once.
const slabSeconds = 1 << 13

// jobsDecoder puts a day's jobs together from their chunks, which come in any order.
type jobsDecoder struct {
	set                    history.JobSet
	projects, reservations map[string]uint32
	linked                 map[jobLink]int // the places of jobs with several chunks
	slab                   []uint32
}

type jobLink struct{ createdMs, hash int64 }

func decodeJobs(lines []string) (*history.JobSet, error) {
	d := jobsDecoder{projects: map[string]uint32{}, reservations: map[string]uint32{}, linked: map[jobLink]int{}}
	for i, line := range lines {
		f := &fields{line: line}
		for f.more() {
			d.decodeChunk(f)
		}
		if i == 0 && len(lines) > 1 { // rows hold about as many jobs each
			d.set.Jobs = slices.Grow(d.set.Jobs, len(d.set.Jobs)*len(lines))
		}
		if f.err != nil {
			return nil, f.err
		}
	}
	d.set.Sort()
	return &d.set, nil
}

func (d *jobsDecoder) decodeChunk(f *fields) {
	reservation, project, hash := f.text(), f.text(), f.amount()
	job := history.Job{
		Reservation: intern(reservation, d.reservations, &d.set.Reservations),
		Project:     intern(project, d.projects, &d.set.Projects),
		CreatedMs:   f.amount(), StartedMs: f.amount(), EndedMs: f.amount(), OnDemandBytes: f.number(),
		External: f.flag(), TrainsModel: f.flag(), FirstSecond: f.amount(),
	}
	seconds, link := f.below(maxJobSeconds), jobLink{job.CreatedMs, hash}
	place, begun := d.linked[link]
	if !begun {
		place, job.Timeline.SlotMs = len(d.set.Jobs), d.allocate(int(seconds))
		d.set.Jobs = append(d.set.Jobs, job)
		if hash != 0 {
			d.linked[link] = place
		}
	}
	timeline := &d.set.Jobs[place].Timeline
	for range f.amount() {
		offset, slotMs, runnable := int(f.below(int64(timeline.Len()))), f.amount(), f.amount()
		if f.err != nil {
			return
		}
		timeline.SlotMs[offset] = clamp32(int64(timeline.SlotMs[offset]) + slotMs)
		timeline.SetRunnable(offset, clamp32(int64(timeline.RunnableAt(offset))+runnable))
	}
}

func (d *jobsDecoder) allocate(seconds int) []uint32 {
	if seconds == 0 {
		return nil
	}
	if seconds > slabSeconds/8 {
		return make([]uint32, seconds)
	}
	if seconds > len(d.slab) {
		d.slab = make([]uint32, slabSeconds)
	}
	timeline := d.slab[:seconds:seconds]
	d.slab = d.slab[seconds:]
	return timeline
}

func intern(name string, places map[string]uint32, names *[]string) uint32 {
	place, known := places[name]
	if !known {
		name, place = strings.Clone(name), uint32(len(*names))
		places[name], *names = place, append(*names, name)
	}
	return place
}
