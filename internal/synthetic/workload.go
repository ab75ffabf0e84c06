package synthetic

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// The scheduler's clock.
const (
	tickMs         = 100
	ticksPerSecond = 1000 / tickMs
)

// stage is work units that may run in any order, at most width at once.
// A stage of no width is a pause.
type stage struct {
	width, units, unitTicks int64
}

// arrival is a job that has yet to run.
type arrival struct {
	createdMs int64
	stream    *Stream
	project   uint32
	bytes     int64
	stages    []stage
}

// workload draws arrivals an hour at a time.
type workload struct {
	spec     *Spec
	projects []string
	ofStream [][]uint32 // each stream's indices into projects
	nextHour int64
	waiting  []arrival // ascending
}

func newWorkload(spec *Spec) *workload {
	w := &workload{spec: spec, nextHour: spec.Period.Start / history.Hour * history.Hour}
	known := map[string]uint32{}
	for _, stream := range spec.Streams {
		indices := make([]uint32, max(1, stream.Projects))
		for i := range indices {
			name := stream.Project
			if stream.Projects > 1 {
				name = fmt.Sprintf("%s-%d", name, i+1)
			}
			if _, ok := known[name]; !ok {
				known[name] = uint32(len(w.projects))
				w.projects = append(w.projects, name)
			}
			indices[i] = known[name]
		}
		w.ofStream = append(w.ofStream, indices)
	}
	return w
}

// nextTick returns the tick at which the next job can start, or never.
func (w *workload) nextTick() int64 {
	for len(w.waiting) == 0 {
		if w.nextHour >= w.spec.Period.End {
			return never
		}
		for i := range w.spec.Streams {
			w.drawHour(i)
		}
		slices.SortStableFunc(w.waiting, func(a, b arrival) int { return cmp.Compare(a.createdMs, b.createdMs) })
		w.nextHour += history.Hour
	}
	return w.waiting[0].createdMs/tickMs + 1
}

func (w *workload) take() arrival {
	next := w.waiting[0]
	w.waiting = w.waiting[1:]
	return next
}

// drawHour adds one stream's Poisson arrivals.
func (w *workload) drawHour(index int) {
	stream, projects := &w.spec.Streams[index], w.ofStream[index]
	burst := max(1, stream.Burst)
	rate := stream.jobsInHour(w.nextHour) / float64(burst)
	if rate <= 0 {
		return
	}
	random := rand.New(rand.NewPCG(w.spec.Seed, (uint64(index)<<32+uint64(w.nextHour/history.Hour))*0x9e3779b97f4a7c15))
	for hours := random.ExpFloat64() / rate; hours < 1; hours += random.ExpFloat64() / rate {
		project := projects[random.IntN(len(projects))]
		createdMs := w.nextHour*1000 + int64(hours*history.Hour*1000)
		for range burst {
			job := stream.drawJob(random)
			job.createdMs, job.project = createdMs, project
			if w.spec.Period.Contains(createdMs / 1000) {
				w.waiting = append(w.waiting, job)
			}
			createdMs = min(createdMs+1+random.Int64N(200), (w.nextHour+history.Hour)*1000-1)
		}
	}
}

func (s *Stream) jobsInHour(start int64) float64 {
	var whole float64
	for _, weight := range s.Shape {
		whole += weight
	}
	jobs := s.JobsPerDay / 24
	if whole > 0 {
		jobs = s.JobsPerDay * s.Shape[start%history.Day/history.Hour] / whole
	}
	if s.Load != nil {
		jobs *= s.Load(start)
	}
	return jobs
}

// drawJob makes a chain of stages, each smaller and narrower than the last. Half
// of the overhead comes before them, and the rest is split after each.
func (s *Stream) drawJob(random *rand.Rand) arrival {
	// Cutting the tails keeps one draw from outweighing a month of others.
	vary := func(spread float64) float64 { return math.Exp(spread * max(-3, min(3, random.NormFloat64()))) }
	ticks := func(seconds float64) int64 { return int64(math.Round(seconds * ticksPerSecond)) }

	scale, count := vary(s.Spread), cmp.Or(s.Stages, 3)
	overhead := cmp.Or(s.OverheadSeconds, 0.5) * vary(0.4)
	mib := s.SlotSeconds * scale * cmp.Or(s.MiBPerSlotSecond, 30) * vary(0.5)
	job := arrival{stream: s, bytes: max(history.MinimumBytesBilled, int64(mib)*history.MiB), stages: make([]stage, 0, 2*count+1)}
	pause := func(seconds float64) {
		if n := ticks(seconds); n > 0 {
			job.stages = append(job.stages, stage{unitTicks: n})
		}
	}

	pause(overhead / 2)
	left, width := s.SlotSeconds*scale, cmp.Or(s.Parallelism, 100)*math.Sqrt(scale)
	for i := range count {
		work := left
		if i < count-1 {
			work *= 0.5 + 0.35*random.Float64()
		}
		left -= work
		unitTicks := max(1, ticks(min(work, cmp.Or(s.UnitSeconds, 1)*vary(0.5))))
		job.stages = append(job.stages, stage{
			width:     max(1, int64(width*vary(0.3))),
			units:     max(1, int64(math.Round(work*ticksPerSecond/float64(unitTicks)))),
			unitTicks: unitTicks,
		})
		pause(overhead / 2 / float64(count))
		width *= 0.25 + 0.5*random.Float64()
	}
	return job
}
