package pipeline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const startMs = 20_000 * history.Day * 1000

// builder makes the jobs of one project.
type builder struct {
	jobs   []*history.Job
	random *rand.Rand
}

func newBuilder(seed uint64) *builder { return &builder{random: rand.New(rand.NewPCG(seed, 0))} }

func (b *builder) add(at, seconds float64) *history.Job {
	created := startMs + int64(1000*at)
	b.jobs = append(b.jobs, &history.Job{CreatedMs: created, EndedMs: created + int64(1000*seconds)})
	return b.jobs[len(b.jobs)-1]
}

func (b *builder) duration(median float64) float64 {
	return median * math.Exp(0.7*b.random.NormFloat64())
}

// addThread adds jobs one after the other, with a gap between the least and twice that. It returns their end.
func (b *builder) addThread(at float64, steps int, median, leastGap float64) (end float64) {
	for range steps {
		end = at + b.duration(median)
		b.add(at, end-at)
		at = end + leastGap*(1+b.random.Float64())
	}
	return end
}

func (b *builder) addIndependent(count int, seconds, median float64) {
	for range count {
		b.add(seconds*b.random.Float64(), b.duration(median))
	}
}

func (b *builder) infer(sampling history.Sampling) *Dependencies {
	set := &history.JobSet{Projects: []string{"p"}, Reservations: []string{"r", "other"}, Jobs: b.jobs}
	set.Sort()
	return Infer(set, sampling)
}

func (b *builder) runs() []Run { return b.infer(history.Sampling{}).Runs }

var week = history.NewWindow(history.Period{Start: startMs / 1000, End: startMs/1000 + 7*history.Day})

func everyJob(*history.Job) bool { return true }

func TestAChainIsOneRunEachDay(t *testing.T) {
	b := newBuilder(1)
	var minutes []float64
	for day := range 3 {
		at := float64(day * history.Day)
		minutes = append(minutes, (b.addThread(at, 20, 30, 0.5)-at)/60)
		b.addThread(at+40_000, 3, 30, 0.5)
	}
	d := b.infer(history.Sampling{})
	if len(d.Runs) != 6 {
		t.Fatalf("%d runs", len(d.Runs))
	}
	for i, step := range d.Runs[0].Steps {
		if step != (Step{Job: i, After: i - 1}) {
			t.Errorf("step %d is %+v", i, step)
		}
	}
	got := d.Observed(week, everyJob)["p"]
	if math.Abs(got.Average-(minutes[0]+minutes[1]+minutes[2])/3) > 0.001 ||
		math.Abs(got.Longest-slices.Max(minutes)) > 0.001 {
		t.Errorf("got %+v from %v", got, minutes)
	}
	if none := d.Observed(week, func(*history.Job) bool { return false }); len(none) > 0 {
		t.Errorf("unwanted runs count: %v", none)
	}
}

func TestThreadsOfAnyGapMakeOneRun(t *testing.T) {
	for _, c := range []struct {
		threads  int
		leastGap float64
	}{{4, 0.1}, {16, 0.5}, {6, 5}, {4, 12}, {2, 25}} {
		b := newBuilder(2)
		for day := range 7 {
			for range c.threads {
				b.addThread(float64(day*history.Day), 40, 20, c.leastGap)
			}
		}
		runs := b.runs()
		if len(runs) != 7 || len(runs[0].Steps) != 40*c.threads {
			t.Errorf("%+v: %d runs", c, len(runs))
		}
	}
}

func TestIndependentJobsAreNoPipeline(t *testing.T) {
	for seed := range uint64(24) {
		b := newBuilder(seed)
		b.addIndependent(10<<(seed%12), history.Day, []float64{0.5, 20}[seed/12])
		if runs := b.runs(); len(runs) > 0 {
			t.Errorf("%d jobs make %d runs", len(b.jobs), len(runs))
		}
		for i := range b.jobs {
			j := b.jobs[i]
			j.CreatedMs, j.EndedMs = history.FloorTo(j.CreatedMs, 1000), history.FloorTo(j.EndedMs, 1000)
		}
		if runs := b.runs(); len(runs) > 0 {
			t.Errorf("%d jobs with whole seconds make %d runs", len(b.jobs), len(runs))
		}
	}
}

func TestTimersAreNoPipeline(t *testing.T) {
	for _, every := range []float64{10, 30, 60, 120, 900} {
		for _, share := range []float64{0.05, 0.3, 0.6, 0.9} {
			for _, jobs := range []int{1, 2, 5, 30} {
				for _, jitter := range []float64{0.002, 0.025} {
					b := newBuilder(3)
					for i := range 3000 {
						at := every * (float64(i/jobs) + jitter*b.random.ExpFloat64())
						b.add(at, share*every*math.Exp(0.3*b.random.NormFloat64()))
					}
					if runs := b.runs(); len(runs) > 0 {
						name := fmt.Sprintf("%d jobs every %v s for %v of that, jitter %v", jobs, every, share, jitter)
						t.Errorf("%s: %d runs", name, len(runs))
					}
				}
			}
		}
	}
}

func TestSubmittersAreKeptApartAndReservationsAreNot(t *testing.T) {
	runs := func(separate func(*history.Job, uint32)) int {
		b := newBuilder(4)
		for i := range 100 {
			separate(b.add(float64(i*101), 100), uint32(i%2))
		}
		return len(b.runs())
	}
	if got := runs(func(j *history.Job, n uint32) { j.Submitter = n }); got != 0 {
		t.Errorf("two submitters that take turns make %d runs", got)
	}
	if got := runs(func(j *history.Job, n uint32) { j.Reservation = n }); got != 1 {
		t.Errorf("a submitter that takes turns in two reservations makes %d runs", got)
	}
}

func TestAScheduledPipelineIsFoundAmongIndependentJobs(t *testing.T) {
	b := newBuilder(5)
	b.addIndependent(10_000, 7*history.Day, 5)
	for day := range 7 {
		b.addThread(float64(day*history.Day+history.Hour), 60, 20, 0.5)
	}
	if got := b.infer(history.Sampling{}).Observed(week, everyJob)["p"]; got.Average < 22 || got.Average > 30 {
		t.Errorf("runs of about 26 minutes give %+v", got)
	}
}

func TestScriptsNeedNoScore(t *testing.T) {
	b := newBuilder(6)
	b.add(0, 10).Parent = 9
	b.add(5, 10).Parent = 3
	b.add(200, 10).Parent = 9
	want := []Run{{
		Steps: []Step{{Job: 0, After: NoJob}, {Job: 2, After: 0, InScript: true}}, StartMs: startMs, EndMs: startMs + 210_000,
	}}
	if got := b.runs(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	b.jobs[2].EndedMs = 0
	if got := b.infer(history.Sampling{}).Observed(week, everyJob); len(got) > 0 {
		t.Errorf("an unfinished run has a length: %v", got)
	}
}

func TestAChainOfScriptsIsOneRun(t *testing.T) {
	b := newBuilder(7)
	b.addThread(0, 60, 20, 0.5)
	for i := range b.jobs {
		b.jobs[i].Parent = uint32(1 + i/3)
	}
	runs := b.runs()
	if len(runs) != 1 || runs[0].Steps[3] != (Step{Job: 3, After: 2}) || !runs[0].Steps[4].InScript {
		t.Errorf("got %+v", runs)
	}
}

func TestWorkThatNeverRestsIsCutIntoDays(t *testing.T) {
	b := newBuilder(8)
	days := b.addThread(0, 1000, 200, 1) / history.Day
	if runs := b.runs(); len(runs) != int(days)+1 || runs[1].Steps[0].After != NoJob {
		t.Errorf("%.1f days make %d runs", days, len(runs))
	}
}

// sample keeps what a source would, of jobs that are all light.
func (b *builder) sample(t *testing.T) []Run {
	t.Helper()
	set := &history.JobSet{Projects: []string{"p"}, Reservations: []string{"r"}, Jobs: b.jobs}
	set.Sort()
	set, err := set.WithRuns(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	sampling := history.Sampling{HeavyClass: 30, OneIn: 2}
	b.jobs = slices.DeleteFunc(set.Jobs, func(j *history.Job) bool { return sampling.Weight(j) == 0 })
	return b.infer(sampling).Runs
}

func TestASampleHasOnlyWholeRuns(t *testing.T) {
	for _, independent := range []int{0, 3000} {
		b := newBuilder(9)
		for range independent {
			b.add(40*history.Day+7*history.Day*b.random.Float64(), b.duration(10))
		}
		for day := range 30 {
			b.addThread(float64(day*history.Day)+b.random.Float64(), 40, 20, 0.5)
		}
		runs := b.sample(t)
		if len(runs) < 8 || len(runs) > 22 || slices.ContainsFunc(runs, func(r Run) bool { return len(r.Steps) != 40 }) {
			t.Errorf("beside %d independent jobs, half of 30 runs are %d, or some are not whole", independent, len(runs))
		}
	}
}

func TestASampleOfIndependentJobsHasNoRuns(t *testing.T) {
	for _, count := range []int{2000, 8000, 30_000} {
		b := newBuilder(10)
		b.addIndependent(count, 7*history.Day, 10)
		if runs := b.sample(t); len(runs) > 0 {
			t.Errorf("%d jobs make %d runs", count, len(runs))
		}
	}
}

func TestScoreFindsTheGap(t *testing.T) {
	var spans []Span
	for i := range int64(50) {
		spans = append(spans, Span{startMs + 47_000*i, startMs + 47_000*i + 43_000})
	}
	creations := creationsOf(spans, endsOf(spans, nil), nil)
	all := tallyByQuarter(creations, new([quartersPerDay]tally))
	if got := all.evidence(leastDeviations).unlessOnTimer(creations); got != (Evidence{0.98, 5000}) {
		t.Errorf("got %+v", got)
	}
}
