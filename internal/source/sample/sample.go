// Package sample is a made-up organization, for trying the provider without an account.
package sample

import (
	"context"
	"sync"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// The sample's reservations.
const (
	Congested = "sample-etl"
	Oversized = "sample-bi"
)

// Warehouse is the project with the nightly pipeline.
const Warehouse = "sample-warehouse"

var start = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC).Unix()

// Spec describes the sample: 30 days of a retailer's data platform.
func Spec() synthetic.Spec {
	end, created := start+30*history.Day, start-200*history.Day
	reservation := func(name string, settings history.Settings) history.Reservation {
		r := synthetic.Fixed(name, settings)
		r.Created, r.Changes[0].At = created, created
		for _, stream := range streams {
			if stream.Reservation == name {
				r.Assignments = append(r.Assignments, history.Assignment{Assignee: "projects/" + stream.Project, JobType: "QUERY"})
			}
		}
		return r
	}
	return synthetic.Spec{
		Seed: 1, Project: "sample-admin", Location: "US", Streams: streams,
		Period: history.Period{Start: start, End: end - 4*history.Minute}, // so that the last job ends within the month
		Reservations: []history.Reservation{
			reservation(Congested, history.Settings{Baseline: 100, MaxSlots: 600}),
			reservation(Oversized, history.Settings{MaxSlots: 2000}),
		},
		Commitments: []history.Commitment{synthetic.Annual("sample-annual", 100, created)},
	}
}

// streams has one entry for each project, in the order of their ids, and then the cause of a rise in the bill.
var streams = []synthetic.Stream{
	{ // Dashboards load several tiles at once, through one service account.
		Project: "sample-dashboards", Reservation: Oversized,
		JobsPerDay: 800, Burst: 4, Shape: synthetic.OfficeHours, Load: synthetic.Weekends(0.2),
		SlotSeconds: 400, Spread: 0.8, Parallelism: 140, Stages: 2, UnitSeconds: 1.5, OverheadSeconds: 1.2,
		MiBPerSlotSecond: 100,
	},
	{ // Analysts write queries by hand.
		Project: "sample-finance", Reservation: Oversized, Submitters: 8,
		JobsPerDay: 120, Shape: synthetic.OfficeHours, Load: synthetic.Weekends(0.1),
		SlotSeconds: 600, Spread: 0.9, Parallelism: 200, UnitSeconds: 1.5, OverheadSeconds: 2, MiBPerSlotSecond: 100,
	},
	{ // New orders are merged in as their files arrive.
		Project: "sample-ingest", Reservation: Congested, JobsPerDay: 600,
		SlotSeconds: 2000, Spread: 0.2, Parallelism: 260, Stages: 1, UnitSeconds: 3, OverheadSeconds: 0.6,
		MiBPerSlotSecond: 40,
	},
	{ // Campaign reports scan much and compute little, which is dear on demand.
		Project: "sample-marketing", Submitters: 5,
		JobsPerDay: 160, Shape: synthetic.OfficeHours, Load: synthetic.Weekends(0.15),
		SlotSeconds: 200, Spread: 1, Parallelism: 120, Stages: 2, OverheadSeconds: 1.5, MiBPerSlotSecond: 200,
	},
	{ // Notebooks compute much on little data, which is cheap on demand.
		Project: "sample-science", Submitters: 4,
		JobsPerDay: 60, Shape: synthetic.OfficeHours, Load: synthetic.Weekends(0.15),
		SlotSeconds: 4000, Spread: 1.1, Parallelism: 500, UnitSeconds: 3, OverheadSeconds: 2, MiBPerSlotSecond: 2,
	},
	{ // dbt builds the warehouse every night at 02:00.
		Project: Warehouse, Reservation: Congested, Every: history.Day, At: 2 * history.Hour,
		Pipeline:    synthetic.Pipeline{Steps: 80, Threads: 4, GapSeconds: 1},
		Load:        synthetic.Weekends(0.8),
		SlotSeconds: 18_000, Spread: 0.8, Parallelism: 700, UnitSeconds: 5, OverheadSeconds: 4,
	},
	{ // For the last week, a report that someone scheduled scans a large table every ten minutes.
		Project: "sample-marketing", Every: 10 * history.Minute, At: 2 * history.Minute, Load: lastWeek,
		SlotSeconds: 100, Parallelism: 50, Stages: 1, OverheadSeconds: 1.5, MiBPerSlotSecond: 500,
	},
}

func lastWeek(second int64) float64 {
	if second < start+23*history.Day {
		return 0
	}
	return 1
}

type source struct{ recorded func() *history.Recorded }

// New returns the sample, which is generated when it is first read. That takes a fraction of a second.
func New() history.Source {
	return source{sync.OnceValue(func() *history.Recorded {
		truth := synthetic.Simulate(Spec())
		tag(truth)
		return truth.Recorded
	})}
}

func (source) Traits() history.Traits { return history.Traits{Name: "the sample", MadeUp: true} }

// Fingerprint is constant because the sample changes only with the program.
func (source) Fingerprint(context.Context) (string, error) { return "sample", nil }

func (s source) Inventory(ctx context.Context, until int64) (*history.Inventory, error) {
	return s.recorded().Inventory(ctx, until)
}

func (s source) Totals(ctx context.Context, request history.Request) (*history.Totals, error) {
	return s.recorded().Totals(ctx, request)
}

func (s source) Jobs(ctx context.Context, request history.Request, sampling history.Sampling) (*history.JobSet, error) {
	return s.recorded().Jobs(ctx, request, sampling)
}

func (s source) DailyLoad(ctx context.Context, request history.Request) ([]history.DayLoad, error) {
	return s.recorded().DailyLoad(ctx, request)
}

func (s source) Groups(_ context.Context, request history.GroupRequest) (*history.Groups, error) {
	groups := s.recorded().Set.Groups(request)
	if request.By.Kind == history.ByQuery {
		groups.Examples = examples(groups)
	}
	return groups, nil
}
