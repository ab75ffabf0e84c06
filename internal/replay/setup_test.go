package replay

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/memo"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

const testStart = 20_000 * history.Day

// testHistory builds an Input from jobs and Enterprise reservations.
type testHistory struct {
	seconds      int64 // of the window; a day by default
	reservations []*history.Reservation
	jobs         history.JobSet
	billed       map[string][]history.BilledMinute
	sampling     history.Sampling
	unseen       string
	caps         map[string]history.ProjectCap // of every reservation
}

func autoscaled(slots int64) history.Settings {
	return history.Settings{MaxSlots: slots, IgnoreIdle: true}
}

func (h *testHistory) reserve(name string, settings history.Settings, later ...history.Change) {
	changes := append([]history.Change{{Settings: settings}}, later...)
	reservation := &history.Reservation{Name: name, Edition: history.Enterprise, Changes: changes}
	h.reservations = append(h.reservations, reservation)
}

func number(names *[]string, name string) uint32 {
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
	return uint32(slices.Index(*names, name))
}

// add adds a job that starts as it is created, some seconds into the window, and uses some slots for some seconds.
// The result is valid until the next job is added.
func (h *testHistory) add(reservation, project string, at int64, slots float64, seconds int) *history.Job {
	at += testStart
	h.jobs.Jobs = append(h.jobs.Jobs, &history.Job{
		CreatedMs: at * 1000, StartedMs: at * 1000, EndedMs: (at + int64(seconds)) * 1000, FirstSecond: at,
		Timeline: history.Timeline{SlotMs: slices.Repeat([]uint32{uint32(slots * 1000)}, seconds)},
		Project:  number(&h.jobs.Projects, project), Reservation: number(&h.jobs.Reservations, reservation),
	})
	return h.jobs.Jobs[len(h.jobs.Jobs)-1]
}

// addChain adds jobs of 100 slots and a minute each, one a second after the other.
func (h *testHistory) addChain(reservation, project string, at int64, steps int) {
	for i := range int64(steps) {
		h.add(reservation, project, at+61*i, 100, 60)
	}
}

// addQueued adds jobs of 20 slots and a minute each that are created together, of which only some run at once.
func (h *testHistory) addQueued(reservation string, at int64, jobs, limit int) {
	for i := range jobs {
		h.add(reservation, "p", at+int64(i/limit)*60, 20, 60).CreatedMs = (testStart + at) * 1000
	}
}

func (h *testHistory) input() Input {
	window := history.NewWindow(history.Period{Start: testStart, End: testStart + cmp.Or(h.seconds, history.Day)})
	in := Input{
		Request: history.Request{Window: window, Reservations: h.jobs.Reservations},
		Totals:  history.NewTotals(),
	}
	jobs := h.jobs
	jobs.Jobs = history.CopyJobs(jobs.Jobs)
	jobs.Sort()
	adder := in.Totals.Adder(jobs.Select(in.Request))
	for _, job := range jobs.Jobs {
		adder.Add(job)
	}
	jobs.Jobs = slices.DeleteFunc(jobs.Jobs, func(j *history.Job) bool { return h.sampling.Weight(j) == 0 })
	in.Dependencies = pipeline.Infer(&jobs, h.sampling)
	in.Work = scenario.Divide(in.Request, in.Totals, &jobs, h.sampling, scenario.Division{})

	owned := capacity.Owned{Reservations: h.reservations}
	pool := RealPool{Edition: history.Enterprise, Epochs: owned.Epochs(window.Period)}
	var loads []usage.Reservation
	for _, r := range h.reservations {
		load := usage.Reservation{Billed: h.billed[r.Name]}
		if stream := in.Totals.Streams[history.Stream{Reservation: r.Name}]; stream != nil {
			load.Load = stream.Load
		}
		loads = append(loads, load)
	}
	for i, account := range usage.Settle(window, pool.Epochs, loads) {
		name := h.reservations[i].Name
		pool.Reservations = append(pool.Reservations, RealReservation{
			Name: name, Account: &account, JobsUnknown: name == h.unseen, ProjectCaps: h.caps,
		})
	}
	in.Pools = []RealPool{pool}
	return in
}

// testReplayer runs scenarios that start from the last real settings.
type testReplayer struct {
	*Replayer
	Workloads []scenario.Workload
	t         testing.TB
	h         *testHistory
}

func (h *testHistory) replayer(t testing.TB) testReplayer {
	t.Helper()
	in := h.input()
	r, err := New(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return testReplayer{r, in.Work.Workloads, t, h}
}

// scenario returns the real one, with other settings for the first reservations.
func (r testReplayer) scenario(settings ...history.Settings) (s scenario.Scenario) {
	for i, real := range r.h.reservations {
		reservation := scenario.Reservation{Name: real.Name, Edition: real.Edition, JobsUnknown: real.Name == r.h.unseen}
		reservation.Settings = real.Changes[len(real.Changes)-1].Settings
		if i < len(settings) {
			reservation.Settings = settings[i]
		}
		s.Reservations = append(s.Reservations, reservation)
	}
	for _, w := range r.Workloads {
		named := func(reservation scenario.Reservation) bool { return reservation.Name == w.Reservation }
		s.Places = append(s.Places, slices.IndexFunc(s.Reservations, named))
	}
	return s
}

func (r testReplayer) run(s scenario.Scenario) *Outcome {
	r.t.Helper()
	o, err := r.Run(r.t.Context(), s)
	if err != nil {
		r.t.Fatal(err)
	}
	return o
}

// asScheduled returns the real scenario, with each reservation's sizes through time.
func (r testReplayer) asScheduled() scenario.Scenario {
	s := r.scenario()
	for i, real := range r.h.reservations {
		s.Reservations[i].Schedule = &scenario.Schedule{}
		for _, change := range real.Changes {
			resize := scenario.Resize{At: change.At, Size: scenario.SizeOf(change.Settings)}
			s.Reservations[i].Schedule.Resizes = append(s.Reservations[i].Schedule.Resizes, resize)
		}
	}
	return s
}

// forget makes the next scenario replay everything.
func (r testReplayer) forget() {
	r.central.replays = memo.NewBounded[replayKey](rememberedBytes, bytesOf)
}

// first returns what some settings do to the first reservation.
func (r testReplayer) first(settings ...history.Settings) *ReservationOutcome {
	r.t.Helper()
	return r.run(r.scenario(settings...)).Reservations[0]
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}
