package report

import (
	"fmt"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func (f fixture) utilization() *result.Utilization {
	assignee := "projects/" + f.name
	daily, bands := f.days(f.name + "-dbt")
	return &result.Utilization{
		Common: f.common(), Daily: daily, CostBands: bands,
		Usage:    result.Usage{AverageSlots: 98.7654, P50Slots: 41.2, P99Slots: 812.4, PeakSlots: 1043.9},
		Capacity: capacity(800), LowestMaxSlots: 800, HighestMaxSlots: 800,
		P90Slots: 301.5, P95Slots: 455, SlotHours: 16592.6, JobCount: 48213, AllHours: f.allHours(),
		SaturatedPercent: new(0.83), BorrowedSlotHours: new(1204.4), BilledSlotHours: new(31877.0),
		MonthlyCost: new(7434.77), JobDurationSeconds: &result.Durations{P50: 2.345, P90: 48.1, P95: 312, P99: 9000},
		PeakPeriods: []result.PeakPeriod{{
			StartTime: "2026-06-01T09:12:03Z", EndTime: "2026-06-01T09:31:40Z", PeakSeconds: 1021,
			AverageSlots: 611.2, PeakSlots: 650, LargestProject: f.name + "-dbt",
		}, {
			StartTime: "2026-06-04T23:58:00Z", EndTime: "2026-06-05T00:01:00Z", PeakSeconds: 95,
			AverageSlots: 790, PeakSlots: 1043.9, LargestProject: f.name + "-dbt",
		}},
		ByProject: map[string]result.ProjectUtilization{
			f.name + "-dbt": {
				Pipelines: pipelineSpeed(0, 0, 62).Pipelines, Share: result.Share{
					SlotHours: 16590, JobCount: 48000, P95Seconds: new(315.0),
					PeakSharePercent: 99.98, OnDemandMonthlyCost: new(15300.0), MonthlyCost: new(7400.0),
				},
			},
			"(no project_id)": {Share: result.Share{
				SlotHours: 2.6, JobCount: 213, P95Seconds: new(1.5), PeakSharePercent: 0.02, MonthlyCost: new(34.77),
			}},
		},
		SlowestPipelineRuns: []result.PipelineRun{{
			Project: f.name + "-dbt", StartTime: "2026-06-04T23:02:10Z", Minutes: 77, WaitingMinutes: new(21.4),
			SlotsTakenBy: new(f.name + "-backfill"), TakenPercent: new(61.0),
		}, {Project: f.name + "-dbt", StartTime: "2026-06-02T23:02:10Z", Minutes: 58}},
		Reservations: map[string]result.Reservation{f.name: {
			Size: size(100, 800), Edition: "ENTERPRISE", FluidScaling: true, Group: new(f.name + "-group"),
			Assignments: []result.Assignment{{Assignee: assignee, JobType: "QUERY"}, {Assignee: assignee, JobType: "PIPELINE"}},
		}},
		Commitments: map[string]result.Commitment{f.name + "-annual": {
			Edition: "ENTERPRISE", Plan: "ANNUAL", RenewalPlan: "ANNUAL", State: "ACTIVE", SlotCount: 200,
			EndTime: new("2026-11-13T00:00:00Z"),
		}},
	}
}

// days cost less at weekends. Besides some names, the chart has the others and the idle slots.
func (f fixture) days(names ...string) (daily []result.Day, bands []result.CostBand) {
	for _, name := range append(names, result.Others, result.Unused) {
		bands = append(bands, result.CostBand{Name: name, Spent: map[int64]float64{}})
	}
	for day := range int64(f.hours+23) / 24 {
		start, spent := june1+day*history.Day, float64(270-100*(day%7/5)+day%3)
		daily = append(daily, result.Day{Interval: result.Interval{StartTime: history.Format(start)}, Cost: &spent})
		for _, band := range bands {
			band.Spent[start] = spent / float64(len(bands))
		}
	}
	return daily, bands
}

// rise is a whole location's utilization by query, beside the window before.
func (f fixture) rise() *result.Utilization {
	r := f.utilization()
	r.Scope.Reservation, r.Scope.WholeLocation, r.Capacity = "", true, result.Capacity{}
	r.PreviousMonthlyCost, r.OnDemandCost = new(4434.77), 912.5
	r.GroupBy, r.ByGroup = history.GroupBy{Kind: history.ByQuery}, map[string]result.Group{}
	hash := func(digit string) string { return f.name + strings.Repeat(digit, 61) }
	r.Causes = []result.Cause{
		{Name: hash("b"), Reason: result.Started, MonthlyCost: 2190, Jobs: 1008},
		{Name: result.Unused, Reason: result.IdleSlots, PreviousMonthlyCost: 1000, MonthlyCost: 1500},
		{
			Name: hash("c"), Reason: result.CostPerJob,
			PreviousMonthlyCost: 456, MonthlyCost: 912, PreviousJobs: 168, Jobs: 168,
		},
		{
			Name: result.NoValue, Reason: result.Frequency,
			PreviousMonthlyCost: 400, MonthlyCost: 254, PreviousJobs: 90, Jobs: 60,
		},
	}
	for _, c := range r.Causes {
		group := result.Group{Share: result.Share{
			SlotHours: c.Jobs / 2, JobCount: int64(c.Jobs),
			MonthlyCost: &c.MonthlyCost, PreviousMonthlyCost: &c.PreviousMonthlyCost,
		}}
		if strings.HasPrefix(c.Name, f.name) {
			group.ExampleJobID = new(f.name + "-logs:bquxjob_5f3a9c1e_19a7b2c4d10")
		}
		r.ByGroup[c.Name] = group
	}
	r.Daily, r.CostBands = f.days(hash("b"), hash("c"), hash("d"), hash("e"), hash("f"), result.NoValue)
	return r
}

// pool is an edition's utilization, with findings and four projects for each reservation.
func (f fixture) pool(reservations int) *result.Utilization {
	r := f.utilization()
	r.Scope.Reservation = ""
	for i := range reservations {
		name := fmt.Sprint(f.name, "-", i)
		r.Reservations[name], r.Commitments[name] = r.Reservations[f.name], r.Commitments[f.name+"-annual"]
		r.Findings = append(r.Findings, fixture{name, 0}.common().Findings...)
		for k := range 4 {
			r.ByProject[fmt.Sprint(name, "-", k)] = r.ByProject["(no project_id)"]
		}
	}
	return r
}

func resized(r *result.Utilization) {
	r.Capacity, r.LowestMaxSlots, r.HighestMaxSlots = capacity(350), 350, 1800
	r.AverageSlots, r.PeakSlots = 72, 1800
}

func deleted(r *result.Utilization) {
	r.MaxSlots, r.BaselineSlots, r.LowestMaxSlots, r.Reservations = new(int64(0)), new(int64(0)), 0, nil
}

func (f fixture) utilizations() map[string]Document {
	used := func(edits ...func(*result.Utilization)) Document {
		return Utilization(changed(f.utilization(), edits...))
	}
	return map[string]Document{
		"utilization":         used(),
		"utilization_edition": Utilization(f.pool(4)),
		"utilization_rise":    Utilization(f.rise()),
		"utilization_by_label": Utilization(changed(f.rise(), func(r *result.Utilization) {
			for key, group := range r.ByGroup {
				group.PreviousMonthlyCost, group.ExampleJobID = nil, nil
				r.ByGroup[key] = group
			}
			r.GroupBy, r.PreviousMonthlyCost, r.Causes = history.GroupBy{Kind: history.ByLabel, Label: f.name}, nil, nil
		})),
		"utilization_one_day": Utilization(fixture{f.name, 24}.utilization()),
		"utilization_resized": used(resized),
		"utilization_deleted": used(deleted),
		"utilization_on_demand": used(func(r *result.Utilization) {
			r.Scope.Reservation, r.Scope.OnDemand = "", true
			r.Scope.Source, r.Findings = history.Traits{Name: "the sample", MadeUp: true}, nil
			r.Capacity, r.Reservations, r.Commitments = result.Capacity{}, nil, nil
			r.OnDemandCost = *r.MonthlyCost
			r.SaturatedPercent, r.BorrowedSlotHours, r.BilledSlotHours = nil, nil, nil
			for i := range r.AllHours {
				r.AllHours[i].Capacity = result.Capacity{}
			}
		}),
		"utilization_idle": used(func(r *result.Utilization) {
			*r = result.Utilization{Common: fixture{f.name, 1}.common(), AllHours: []result.Interval{{StartTime: r.WindowStart}}}
			r.Scope.Jobs, r.Findings = 0, nil
		}),
	}
}
