package history

import (
	"math"
	"slices"
)

// Job is one counted job. It carries no id: sources drop duplicates first.
type Job struct {
	CreatedMs           int64
	StartedMs           int64 // zero if unknown
	EndedMs             int64 // zero if unfinished
	FirstSecond         int64 // of Timeline
	Timeline            Timeline
	OnDemandBytes       int64  // see Facts.OnDemandBytes
	RunStartMs          int64  // of the pipeline run that a sample keeps it with; zero outside a run or a sample
	Project             uint32 // index into JobSet.Projects
	Reservation         uint32 // index into JobSet.Reservations
	Submitter           uint32 // see JobSet
	Parent              uint32 // see JobSet
	Query, Labels, User uint32 // indexes into JobSet.Tags; zero unless Request.Details asked for them
	Type                JobType
	MaterializedView    bool  // it creates, alters or refreshes one
	RunClass            uint8 // the WorkClass of that run's average job
	Continuous          bool  // a continuous query
	NoRunnable          bool  // the timeline has no runnable units, because the history lacks the column
	External            bool  // ML_EXTERNAL work, which no resize changes
	TrainsModel         bool  // CREATE_MODEL, which may cost more per byte
	Coarse              bool  // the timeline was made by Spread
}

// JobSet is jobs with the names that they refer to.
//
// Two jobs of one project have the same Submitter if the same account ran them, and the same
// Parent if the same script did. Zero means unknown, or no script. These numbers are only
// labels: they are not derived from an address, and no result may depend on their values.
type JobSet struct {
	Projects     []string
	Reservations []string // may include OnDemand and Elsewhere
	Jobs         []*Job   // Sets of one history share them, so a job is copied before it is changed.
	Tags
}

// CopyJobs returns jobs that can be changed, and freed one by one. They share their timelines with the originals.
func CopyJobs(jobs []*Job) []*Job {
	copies := make([]*Job, len(jobs))
	for i, job := range jobs {
		copies[i] = new(*job)
	}
	return copies
}

// SlotMs returns the job's whole work.
func (j *Job) SlotMs() (total int64) {
	for _, slotMs := range j.Timeline.SlotMs {
		total += int64(slotMs)
	}
	return total
}

// Span returns the seconds that the timeline covers.
func (j *Job) Span() Period {
	return Period{j.FirstSecond, j.FirstSecond + int64(j.Timeline.Len())}
}

// Touches reports whether the job was created in the window or ran in it.
func (j *Job) Touches(w *Window) bool {
	return w.Contains(j.CreatedMs/1000) || w.SecondsOf(j.Span()) > 0
}

// AddTo adds the work that the job did in a window to a series, and returns that work.
func (j *Job) AddTo(load *Series, w *Window) (slotMs int64) {
	for _, piece := range w.Pieces {
		shared := piece.Overlap(j.Span())
		for second := shared.Start; second < shared.End; {
			if j.Timeline.SlotMs[second-j.FirstSecond] == 0 {
				second++ // an idle minute must stay absent
				continue
			}
			cells := load.minuteFrom(second)
			cells = cells[:min(int64(len(cells)), shared.End-second)]
			for k, used := range j.Timeline.SlotMs[second-j.FirstSecond:][:len(cells)] {
				cells[k], slotMs = AddSlotMs(cells[k], used), slotMs+int64(used)
			}
			second += int64(len(cells))
		}
	}
	return slotMs
}

// Trim drops empty seconds from both ends of the timeline. Every source does
// so, which makes a job the same wherever it was read from.
func (j *Job) Trim() {
	if j.FirstSecond += int64(j.Timeline.trim()); j.Timeline.Len() == 0 {
		j.FirstSecond = j.CreatedMs / 1000
	}
}

// Spread gives a job that has no timeline an even one, from its start until endMs.
// It lies in the buffer.
func (j *Job) Spread(slotMs, endMs int64, buffer *[]uint32) {
	startMs := max(j.StartedMs, j.CreatedMs)
	endMs = max(endMs, startMs+1)
	j.Coarse, j.FirstSecond = true, startMs/1000
	seconds := int((endMs-1)/1000 - j.FirstSecond + 1)
	*buffer = slices.Grow((*buffer)[:0], seconds)
	j.Timeline = Timeline{SlotMs: (*buffer)[:seconds]}
	var given int64
	for i := range seconds {
		elapsed := min(endMs, (j.FirstSecond+int64(i)+1)*1000) - startMs
		due := int64(math.Round(float64(slotMs) * float64(elapsed) / float64(endMs-startMs)))
		j.Timeline.SlotMs[i] = uint32(min(due-given, math.MaxUint32))
		given = due
	}
	j.Trim()
}
