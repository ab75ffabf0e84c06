package main

import (
	"fmt"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// prod is the reservation that every history but the on-demand one has.
const prod = "prod"

// recipe is a history that can end on any day.
type recipe struct {
	name    string
	days    int64
	slow    bool
	repeats int64          // days that repeat the first, which alone is simulated; only the fake service does that
	spec    synthetic.Spec // without its Period
}

func (r recipe) until(end int64) synthetic.Spec {
	// Jobs stop arriving early enough for the last to end within the window.
	r.spec.Period = history.Period{Start: end - r.days*history.Day, End: end - r.repeats*history.Day - 20*history.Minute}
	return r.spec
}

// mixed is dashboards by day and pipelines by night. Its median job is small, and its largest fill a reservation.
func mixed(project, reservation string, jobsPerDay float64, projects int) []synthetic.Stream {
	return []synthetic.Stream{
		{
			Project: project + "-bi", Projects: projects * 3 / 4, Reservation: reservation, JobsPerDay: 0.75 * jobsPerDay,
			Shape: synthetic.OfficeHours, Burst: 2, SlotSeconds: 70, Spread: 1.6, Parallelism: 30, OverheadSeconds: 1.5,
		},
		{
			Project: project + "-etl", Projects: projects / 4, Reservation: reservation, JobsPerDay: 0.25 * jobsPerDay,
			Shape: synthetic.Nightly, SlotSeconds: 600, Spread: 1.5, Parallelism: 60, Stages: 4, UnitSeconds: 2, OverheadSeconds: 3,
		},
	}
}

// single is one reservation that is full in its busiest hours.
func single(name string, days int64, jobs float64, projects int, baseline, maxSlots int64) recipe {
	return recipe{name: name, days: days, slow: jobs > 1e6, spec: synthetic.Spec{
		Seed:         7,
		Reservations: []history.Reservation{synthetic.Fixed(prod, history.Settings{Baseline: baseline, MaxSlots: maxSlots})},
		Streams:      mixed("team", prod, jobs/float64(days), projects),
	}}
}

// repeating is one day, served again and again.
func repeating(r recipe) recipe {
	r.repeats = r.days - 1
	return r
}

func poolMember(i int) string {
	if i == 0 {
		return prod
	}
	return fmt.Sprint("team-", i)
}

// pool is reservations of many sizes that lend each other their baselines and a commitment.
func pool(reservations int, jobs float64) recipe {
	r := recipe{name: fmt.Sprint("pool", reservations), days: 30, spec: synthetic.Spec{
		Seed: 8, Commitments: []history.Commitment{synthetic.Annual("annual", 20*int64(reservations), exportEnd-200*history.Day)},
	}}
	for i := range reservations {
		settings := history.Settings{Baseline: 50 * int64((i+2)%3/2), MaxSlots: 200 + 150*int64(i%4), IgnoreIdle: i%10 == 9}
		r.spec.Reservations = append(r.spec.Reservations, synthetic.Fixed(poolMember(i), settings))
		weight := float64(1+i%5) / 3
		r.spec.Streams = append(r.spec.Streams, mixed(poolMember(i), poolMember(i), weight*jobs/30/float64(reservations), 4)...)
	}
	return r
}

func onDemand(projects int, jobs float64) recipe {
	return recipe{name: "ondemand", days: 30, spec: synthetic.Spec{Seed: 9, Streams: mixed("team", history.OnDemand, jobs/30, projects)}}
}

// saturated uses about 95% of its slots around the clock, so that jobs nearly always wait.
func saturated() recipe {
	r := single("saturated", 30, 0, 0, 500, 1000)
	r.spec.Streams = []synthetic.Stream{{
		Project: "team", Projects: 12, Reservation: prod, JobsPerDay: 3333,
		SlotSeconds: 15_000, Spread: 1, Parallelism: 1500, UnitSeconds: 3, OverheadSeconds: 2,
	}}
	return r
}
