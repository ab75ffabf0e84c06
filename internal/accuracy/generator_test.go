package accuracy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// generator draws random cases.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

// between draws a number whose logarithm is uniform.
func (g generator) between(low, high float64) float64 { return low * math.Pow(high/low, g.Float64()) }

func (g generator) count(low, high int) int { return int(g.between(float64(low), float64(high+1))) }

func (g generator) chance(probability float64) bool { return g.Float64() < probability }

// inSteps rounds slots up to a size that a reservation can have.
func inSteps(slots float64) int64 { return history.CeilTo(max(1, int64(slots)), 50) }

// spec draws three days of one to three reservations, of which the first is etl, and perhaps work on demand.
func (g generator) spec() synthetic.Spec {
	spec := synthetic.Spec{Seed: g.Uint64(), Period: firstDays(3), Service: g.service()}
	spec.ReservationFairness = g.chance(0.2)
	unitSeconds := g.between(0.5, 4)
	add := func(reservation string, streams int) {
		for range streams {
			stream := g.stream()
			stream.Project = fmt.Sprint(stream.Project, "-", len(spec.Streams))
			stream.Reservation, stream.UnitSeconds = reservation, unitSeconds*g.between(0.7, 1.4)
			stream.Stages, stream.MiBPerSlotSecond = g.count(2, 5), g.between(5, 150)
			spec.Streams = append(spec.Streams, stream)
		}
	}
	for i, name := range []string{etl, "second", "third"}[:g.count(1, 3)] {
		spec.Reservations = append(spec.Reservations, synthetic.Fixed(name, history.Settings{}))
		add(name, g.count(2, 4)-min(i, 1))
	}
	if g.chance(0.3) {
		add(history.OnDemand, 1)
	}
	return g.sized(spec)
}

func (g generator) service() synthetic.Service {
	service := synthetic.Service{
		UnitsKeepSlots: g.chance(0.5), SlotsPerUnit: g.between(0.5, 3), BillsAverages: g.chance(0.25),
	}
	if g.chance(0.6) {
		service.DispatchSeconds = g.between(0.1, 0.8)
	}
	if g.chance(0.3) {
		service.ScaleUpSeconds = g.between(0.2, 1)
	}
	if g.chance(0.3) {
		service.MaxRunnable = 1000
	}
	if g.chance(0.25) {
		service.SlotsPerQuery = int64(g.count(10, 60))
	}
	return service
}

// stream draws one kind of work. Half of the kinds are pipelines.
func (g generator) stream() (s synthetic.Stream) {
	switch g.IntN(8) {
	case 0:
		s = dashboards(g.between(500, 5000))
		s.Projects, s.Burst = g.count(1, 4), g.count(1, 8)
	case 1:
		s = batch(g.between(50, 500))
		s.Submitters = g.count(1, 10)
	case 2:
		s = scheduled(g.count(5, 60))
	case 3:
		s = synthetic.Stream{
			Project: "api", JobsPerDay: g.between(3000, 12_000), SlotSeconds: 40, Spread: 0.7, Parallelism: 30,
		}
	case 4:
		s = g.timed("chain", synthetic.Pipeline{Steps: g.count(5, 40), GapSeconds: g.between(0.3, 5)})
	case 5:
		s = g.timed("dbt", synthetic.Pipeline{
			Steps: g.count(30, 200), Threads: g.count(2, 16), GapSeconds: g.between(0.3, 3),
		})
	case 6:
		s = g.timed("airflow", synthetic.Pipeline{
			Steps: g.count(10, 60), Threads: g.count(1, 16), Layers: g.IntN(2) * g.count(3, 8),
			GapSeconds: g.between(2, 20), PollSeconds: float64(g.IntN(2)) * g.between(5, 30),
		})
	default:
		s = batch(g.between(10, 150))
		s.Project, s.Pipeline = "scripts", synthetic.Pipeline{Steps: g.count(2, 12), Script: true, GapSeconds: 0.3}
	}
	s.SlotSeconds *= g.between(0.5, 2)
	s.Parallelism *= g.between(0.5, 2)
	s.Spread *= g.between(0.7, 1.4)
	s.OverheadSeconds = g.between(0.5, 4)
	return s
}

// timed returns a pipeline that runs one to six times a day, and does less in each run the more often it does.
func (g generator) timed(project string, pipeline synthetic.Pipeline) synthetic.Stream {
	s, runsADay := nightly(pipeline), []int64{1, 1, 2, 6}[g.IntN(4)]
	s.Project, s.Every = project, history.Day/runsADay
	s.At, s.SlotSeconds = g.Int64N(s.Every*3/4), s.SlotSeconds/math.Sqrt(float64(runsADay))
	return s
}

// sized gives each reservation from one to six times the slots that it would use on average in its
// busiest hour, if it were never short. That ranges from full for hours on end to seldom full.
func (g generator) sized(spec synthetic.Spec) synthetic.Spec {
	set := synthetic.Run(neverShort(spec)).Set
	var baselines int64
	for _, r := range spec.Reservations {
		slotMsByHour, busiest := map[int64]int64{}, int64(0)
		for _, job := range set.Jobs {
			if hour := job.FirstSecond / history.Hour; set.Reservations[job.Reservation] == r.Name {
				slotMsByHour[hour] += job.SlotMs()
				busiest = max(busiest, slotMsByHour[hour])
			}
		}
		settings := history.Settings{
			MaxSlots:   max(200, inSteps(float64(busiest)/1000/history.Hour*g.between(1, 6))),
			IgnoreIdle: g.chance(0.3), Fluid: g.chance(0.2),
		}
		if g.chance(0.5) {
			settings.Baseline = inSteps(float64(settings.MaxSlots) * g.between(0.1, 0.5))
		}
		if g.chance(0.2) {
			settings.Concurrency = int64(g.count(4, 30))
		}
		baselines += settings.Baseline
		spec = spec.Changed(r.Name, func(s *history.Settings) { *s = settings })
	}
	if baselines > 0 && g.chance(0.5) {
		spec.Commitments = []history.Commitment{commitment(inSteps(float64(baselines) * g.Float64()))}
	}
	return spec
}

// proposal draws new sizes for every reservation, some other settings, and perhaps a move of one project.
func (g generator) proposal(o *organization) result.Proposal {
	proposal := result.Proposal{Reservations: reservations{}}
	places := []string{result.NoReservation}
	for _, r := range o.spec.Reservations {
		size := inSteps(float64(r.Live.MaxSlots) * g.between(0.6, 1.6))
		baseline := history.FloorTo(g.Int64N(size/2+1), 50)
		proposed := slots(baseline, size-baseline)
		if g.chance(0.3) {
			proposed.FluidScaling = new(!r.Live.Fluid)
		}
		if g.chance(0.3) {
			proposed.IgnoreIdleSlots = new(!r.Live.IgnoreIdle)
		}
		if g.chance(0.15) {
			proposed.TargetJobConcurrency = new(int64(g.count(4, 30)))
		}
		proposal.Reservations[r.Name], places = proposed, append(places, r.Name)
	}
	if g.chance(0.5) {
		job := o.observed.Set.Jobs[g.IntN(len(o.observed.Set.Jobs))]
		places = slices.Delete(places, int(job.Reservation), int(job.Reservation)+1) // both lists start with on demand
		proposal.Assignments = assignments{o.observed.Set.Projects[job.Project]: places[g.IntN(len(places))]}
	}
	return proposal
}
