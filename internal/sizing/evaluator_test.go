package sizing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// A slot for a month, at Enterprise list prices in the US.
const (
	payAsYouGo = 0.06 * 730
	annual     = 0.048 * 730
)

// hourlyDemand is an evaluator whose answers are plain arithmetic. Each workload has one job in each hour in which it
// wants slots, and each hour is a day of its own. A job that gets half of the slots that it wants takes twice as long.
type hourlyDemand struct {
	slots  [][]float64 // by workload and hour
	effort int64       // of each replay
	runs   atomic.Int64
}

func (e *hourlyDemand) hours() int { return len(e.slots[0]) }

func (e *hourlyDemand) Replays(s scenario.Scenario) []replay.Replay {
	return []replay.Replay{{Key: fmt.Sprint(s.Reservations, s.Commitments, s.Places), Effort: e.effort}}
}

func (e *hourlyDemand) Observed(ctx context.Context, s scenario.Scenario) (*replay.Outcome, error) {
	s.Reservations = slices.Clone(s.Reservations)
	for i := range s.Reservations {
		s.Reservations[i].MaxSlots = math.MaxInt32
	}
	return e.Run(ctx, s)
}

func (e *hourlyDemand) Run(ctx context.Context, s scenario.Scenario) (*replay.Outcome, error) {
	e.runs.Add(1)
	outcome := &replay.Outcome{Reservations: make([]*replay.ReservationOutcome, len(s.Reservations))}
	outcome.OnDemand = e.place(s.WorkloadsIn(scenario.OnDemand), 1, nil)
	for _, edition := range history.Editions {
		if !slices.ContainsFunc(s.Reservations, func(r scenario.Reservation) bool { return r.Edition == edition }) {
			continue
		}
		pool := s.Pool(edition)
		claims := e.share(s, pool, edition)
		for i, r := range s.Reservations {
			if r.Edition == edition {
				outcome.Reservations[i] = e.place(s.WorkloadsIn(i), cmp.Or(r.Growth, 1), claims[i])
				e.bill(outcome.Reservations[i], claims[i], r.Fluid)
				reach, _ := pool.Alone(i)
				outcome.Reservations[i].Starved = reach == 0 && len(s.WorkloadsIn(i)) > 0
			}
		}
	}
	outcome.Projects = map[string]*replay.ProjectOutcome{}
	for _, place := range s.AllPlaces() {
		maps.Copy(outcome.Projects, outcome.Of(place).Projects)
	}
	return outcome, ctx.Err()
}

// share returns each reservation's claim of each hour, served.
func (e *hourlyDemand) share(sc scenario.Scenario, pool capacity.Pool, edition history.Edition) [][]capacity.Claim {
	sharer, served := capacity.NewSharer(pool), make([][]capacity.Claim, len(sc.Reservations))
	claims := make([]capacity.Claim, len(sc.Reservations))
	for hour := range e.hours() {
		for i := range claims {
			claims[i] = capacity.Claim{Reservation: i, Projects: 1}
		}
		for workload, i := range sc.Places {
			if i >= 0 && sc.Reservations[i].Edition == edition {
				claims[i].Demand += e.slots[workload][hour] * cmp.Or(sc.Reservations[i].Growth, 1)
			}
		}
		sharer.Share(claims)
		for i, claim := range claims {
			served[i] = append(served[i], claim)
		}
	}
	return served
}

// bill charges the autoscaled steps of each hour. Without fluid scaling they are held for as long again.
func (e *hourlyDemand) bill(o *replay.ReservationOutcome, claims []capacity.Claim, fluid bool) {
	held := 2.0
	if fluid {
		held = 1
	}
	o.Served = replay.Demand{Seconds: float64(e.hours())}
	for _, c := range claims {
		o.Autoscaled += held * float64(capacity.RoundUp(max(0, c.Autoscaled))) / float64(e.hours())
		if steps := capacity.Steps(min(c.Demand, c.Open)); steps > 0 {
			o.Served.Levels.Add(steps, int64(held))
		}
		o.PeakDemand = max(o.PeakDemand, c.Demand)
	}
}

// place times some workloads, which share each hour's slots fairly. On demand there are no claims, and no limit.
func (e *hourlyDemand) place(workloads []int, growth float64, claims []capacity.Claim) *replay.ReservationOutcome {
	o := &replay.ReservationOutcome{Days: make([]replay.Performance, e.hours())}
	o.Projects = map[string]*replay.ProjectOutcome{}
	for _, workload := range workloads {
		o.Projects[projectOf(workload)] = &replay.ProjectOutcome{}
	}
	var wants capacity.Claimants
	for hour := range e.hours() {
		wants.Wants = wants.Wants[:0]
		for _, workload := range workloads {
			wants.Wants = append(wants.Wants, growth*e.slots[workload][hour])
		}
		level := math.Inf(1)
		if claims != nil && claims[hour].Demand > claims[hour].Open {
			level = wants.FairLevel(max(1e-3, claims[hour].Open), 0)
		}
		for k, want := range wants.Wants {
			project := o.Projects[projectOf(workloads[k])]
			for _, p := range []*replay.Performance{&o.Performance, &o.Days[hour], &project.Performance} {
				if want > 0 {
					addJob(p, history.Hour*max(1, want/level))
				}
			}
		}
	}
	return o
}

func addJob(p *replay.Performance, seconds float64) {
	p.Jobs, p.Seconds, p.UnthrottledSeconds = p.Jobs+1, p.Seconds+seconds, p.UnthrottledSeconds+history.Hour
	p.Central = replay.Speed{
		TotalPercent: 100 * (p.Seconds/p.UnthrottledSeconds - 1), P95Seconds: max(p.Central.P95Seconds, seconds),
	}
	p.Pessimistic = p.Central
}

// team is a reservation and the hourly slots of its projects. One with no maximum stands for on-demand work.
type team struct {
	size     scenario.Size
	borrows  bool
	projects [][]float64
}

func projectOf(workload int) string { return fmt.Sprint("project-", workload) }

// problemOf makes every reservation free, with the slots that are open to it as the most that it may have.
func problemOf(committed int64, teams ...team) *Problem {
	evaluator, work := &hourlyDemand{effort: 1000}, &scenario.Work{Jobs: &history.JobSet{}}
	p := &Problem{Simulator: &Simulator{Evaluator: evaluator, Editions: history.Editions}, Edition: history.Enterprise}
	h, request := sketch.New(sketch.Week).Commit("annual", committed, -200*history.Day), history.Request{}
	for _, t := range teams {
		name := history.OnDemand
		if t.size.Max > 0 {
			name = fmt.Sprint("team-", len(p.Reservations))
			h.Reserve(name, history.Settings{Baseline: t.size.Baseline, MaxSlots: t.size.Max, IgnoreIdle: !t.borrows})
			p.Reservations = append(p.Reservations, Reservation{Free: true, Live: &t.size, Bounds: Bounds{Ceiling: 100_000}})
			request.Reservations = append(request.Reservations, name)
		}
		for _, slots := range t.projects {
			cost := Workload{OnDemandCost: 1e9, Priced: true}
			for _, hourly := range slots {
				cost.AverageSlots += hourly / float64(len(slots))
			}
			work.Workloads = append(work.Workloads, scenario.Workload{
				Reservation: name, Project: projectOf(len(work.Workloads)), JobType: history.QueryJobs,
			})
			p.Simulator.Workloads, evaluator.slots = append(p.Simulator.Workloads, cost), append(evaluator.slots, slots)
		}
	}
	request.Window = history.NewWindow(h.Inventory().JobSpan)
	p.Simulator.Tariff = billing.Tariff{Prices: pricing.Contract{}.Resolve("US"), Window: request.Window}
	location := usage.NewLocation(history.Traits{}, h.Inventory(), request, &history.Totals{}, nil)
	p.Base = scenario.Today(location).Running(work.Indexed())
	for i, yardstick := range p.Base.Yardsticks(history.Enterprise) {
		p.Reservations[i].Yardstick, p.Reservations[i].Open = yardstick, yardstick.Open
	}
	return p
}

func anyWorkload(int) bool { return true }

// during returns 24 hours, some of which want some slots.
func during(from, until int, slots float64) []float64 {
	hours := make([]float64, 24)
	for hour := from; hour < until; hour++ {
		hours[hour] = slots
	}
	return hours
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-6*math.Abs(want)+1e-9 {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func expectSizes(t *testing.T, got *Trial, want ...scenario.Size) {
	t.Helper()
	if !slices.Equal(got.Scenario.Sizes(), want) {
		t.Errorf("got %v, want %v", got.Scenario.Sizes(), want)
	}
}
