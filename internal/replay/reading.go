package replay

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/memo"
)

// reading is the history under one set of assumptions about what it leaves open.
type reading struct {
	*record
	assumptions
	jobs       []job      // by workload, and then in the order of creation
	profiles   [][]uint32 // by job; read-only, since each is its job's timeline wherever that needs no change
	workloads  []workload
	steps      []step
	linkedRuns [][]linkedRun // by run set and run; nil until its jobs are steps
	checks     map[*realPlace]*placeCheck
	overruns   map[*realPlace]*float64 // see reservationState.overrun

	realGroupings map[string]*grouping // does not change once the real settings are replayed
	groupings     *memo.Bounded[string, *grouping]
	served        *memo.Bounded[replayKey, lenderUse] // to a reservation on its own
	replays       *memo.Bounded[replayKey, []*placeResult]

	spareEffects   spare[effect]
	spareCounts    spare[int32]
	spareDurations spare[int64]
}

// rememberedBytes bounds each kind of thing that a long search leaves behind.
const rememberedBytes = 96 << 20

// assumptions fill in what a history leaves open.
type assumptions struct {
	pessimistic bool                   // unseen reservations lend nothing
	hiddenWaits bool                   // jobs without runnable units waited whenever their reservation was full
	burstiness  map[*realPlace]float64 // of a typical job; see bursts.go
}

// workload is a workload's jobs under a reading.
type workload struct {
	jobs        []job // its share of reading.jobs
	offset      int   // of that share
	corrections *[workClasses]correction

	// rest is the load of its stream that sampling dropped and no replica does, and restShare its own share of that.
	rest          *history.Series
	restShare     float64
	droppedSlotMs float64

	// The summed changes of its jobs' durations, if never short and when the real settings are replayed.
	// They are set only where that replay leaves residuals.
	unthrottledChange, realChange float64
	hasResiduals                  bool
}

// newReading unthrottles the jobs, and replays the real settings.
func newReading(ctx context.Context, record *record, assumed assumptions) (*reading, error) {
	r := &reading{
		record: record, assumptions: assumed,
		workloads: make([]workload, len(record.observed)), checks: map[*realPlace]*placeCheck{},
		steps: make([]step, record.stepCount), linkedRuns: make([][]linkedRun, len(record.runSets)),
		overruns: map[*realPlace]*float64{}, realGroupings: map[string]*grouping{},
		groupings: memo.NewBounded[string](rememberedBytes, (*grouping).bytes),
		served:    memo.NewBounded[replayKey](rememberedBytes, lenderUse.bytes),
		replays:   memo.NewBounded[replayKey](rememberedBytes, bytesOf),
	}
	if err := cmp.Or(r.makeProfiles(ctx), record.waitForRest()); err != nil {
		return nil, err
	}
	return r, r.replayReal(ctx)
}

// longestLead bounds how long before its first work a job counts as running, in seconds.
const longestLead = 2

// describe fills in the times that a job takes from its source, once it has its profile.
func (r *reading) describe(j *job) {
	source := r.sources[j.source]
	origin := float64(j.first) - float64(j.lag)
	j.ready = float32(clamp(r.sinceStart(max(source.CreatedMs, source.StartedMs))-origin, -longestLead, 1))
	j.end = float32(r.sinceStart(cmp.Or(source.EndedMs, source.Span().End*1000)) - origin)
	j.observedMs = float64(max(0, source.EndedMs-source.CreatedMs))
	j.day = r.dayOf(source.CreatedMs)
	j.atPeak = r.observed[j.workload].place.account.AtPeak.Count(source.Span()) > 0
	if !r.hasDuration(source) {
		j.weight = 0
	}
}

// unqueue moves a workload's jobs to when they would have started without the query queue.
// It reports whether any had been queued.
func (r *reading) unqueue(w *workload) (moved bool) {
	for i := range w.jobs {
		j := &w.jobs[i]
		j.queued = r.queued[j.source]
		if j.queued == 0 {
			continue
		}
		j.queued += float32(j.lag) // A replica joins the queue with its sampled job, which would otherwise always go first.
		seconds := min(j.first, int32(math.Round(float64(j.queued))))
		fraction := j.queued - float32(seconds)
		j.first, j.ready, j.end = j.first-seconds, max(-longestLead, j.ready-fraction), j.end-fraction
		moved = true
	}
	return moved
}

// spare holds slices as long as the history, which a search would otherwise allocate for every replay.
// A sync.Pool would keep one for each core, though only a few are in use at once.
type spare[T any] struct {
	mutex sync.Mutex
	idle  [][]T
}

// take returns a slice whose values are stale.
func (s *spare[T]) take(length int) (values []T) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		values, s.idle = s.idle[last], s.idle[:last]
	}
	if cap(values) < length {
		return make([]T, length)
	}
	return values[:length]
}

func (s *spare[T]) giveBack(values []T) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, values)
}

// own returns the effects on a workload's jobs.
func (w *workload) own(effects []effect) []effect { return effects[w.offset:][:len(w.jobs)] }
