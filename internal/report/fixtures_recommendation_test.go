package report

import (
	"fmt"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

func options() map[string]result.Option {
	owned := result.CostLine{Label: "owned ANNUAL commitment", Slots: 100, Price: 0.048, MonthlyCost: 3504}
	none := result.Option{Size: size(100, 350), CommitmentSlots: 100, MonthlyCost: 6184.56, Lines: []result.CostLine{
		owned, {Label: "autoscale", Slots: 61.2, Price: 0.06, MonthlyCost: 2680.56},
	}}
	return map[string]result.Option{"NONE": none, "ANNUAL": none, "THREE_YEAR": {
		Size: size(150, 350), CommitmentSlots: 150, AdditionalCommitmentSlots: 50, MonthlyCost: 5825.4, TermCost: 47304,
		BreakEvenDropPercent: new(21.4),
		MonthlySavings:       &result.Savings{AsIs: 359.16, OnTrend: 410, DownQuarter: -60, DownHalf: -540},
		Lines: []result.CostLine{
			owned, {Label: "new THREE_YEAR commitment", Slots: 50, Price: 0.036, MonthlyCost: 1314},
			{Label: "autoscale", Slots: 23, Price: 0.06, MonthlyCost: 1007.4},
		},
	}}
}

func reservationAdvice(s result.Size, before, after float64) result.ReservationAdvice {
	return result.ReservationAdvice{
		Size: s, Assumed: result.Assumed{Edition: "ENTERPRISE", IgnoreIdleSlots: new(false)},
		CurrentMonthlyCost: &before, MonthlyCost: &after,
		CurrentP95Seconds: new(250.0), P95Seconds: new(259.0), JobHoursChangePercent: new(2.34),
	}
}

func (f fixture) recommendation() *result.Recommendation {
	return &result.Recommendation{
		Common: f.common(), Size: size(100, 350), Status: result.Resize, Changed: true, CommittedSlots: 100,
		Assumed:      result.Assumed{Edition: "ENTERPRISE", IgnoreIdleSlots: new(false)},
		Reason:       "These are the cheapest settings that keep performance similar.",
		Reservations: map[string]result.ReservationAdvice{f.name: reservationAdvice(size(100, 350), 7434.77, 6184.56)},
		Current:      map[string]result.Size{f.name: size(100, 800)},
		ByProject: map[string]result.ProjectAdvice{
			f.name + "-dbt": {
				Current: pipelineSpeed(800, 500, 62), ProjectSpeed: pipelineSpeed(823, 520, 64.5), MonthlyCost: new(5000.0),
			},
			f.name + "-ingest": {Current: speed(200, 8), ProjectSpeed: speed(200.4, 8.1), MonthlyCost: new(1184.56)},
		},
		MonthlyCost: new(6184.56), CurrentMonthlyCost: new(7434.77), MonthlySavings: new(1250.21),
		OnDemandMonthlyCost: new(15321.0), JobHoursChangePercent: new(2.34),
		JobHoursChangePercentLow: new(1.98), JobHoursChangePercentHigh: new(3.41),
		SlowdownPercent: new(3.3), CurrentSlowdownPercent: new(0.9),
		WorstOff: &result.WorstOff{
			JobClass: result.JobClass{Kind: result.DayJobs, Name: "2026-06-03", Reservation: f.name}, ChangePercent: 6.1,
		},
		SelfCheck: &result.SelfCheck{DurationErrorPercent: 0.42}, Options: options(),
		LoadTrend: &result.LoadTrend{Days: 180, MonthlyChangePercent: 1.4},
		SpendCommitments: map[string]result.SpendCommitment{"THREE_YEAR": {
			HourlyAmount: 1.2, DiscountPercent: 20, MonthlyCost: 6020, MonthlySavings: 164.56, TermCost: 31536,
		}},
		Renewals: map[string]result.Renewal{
			f.name + "-annual": {EndTime: "2026-11-13T00:00:00Z", RenewalPlan: "ANNUAL", SlotCount: 100, RenewSlots: 100},
		},
		SizeCurve: []result.SizePoint{
			{MaxSlots: 100, MonthlyCost: 3504, TotalJobHours: 9000}, {MaxSlots: 250, MonthlyCost: 5700, TotalJobHours: 1130},
			{MaxSlots: 350, MonthlyCost: 6184.56, TotalJobHours: 1023.4},
			{MaxSlots: 500, MonthlyCost: 6700, TotalJobHours: 1008}, {MaxSlots: 800, MonthlyCost: 7434.77, TotalJobHours: 1000},
		},
		CommitmentCost: []result.CommitmentCost{
			{Slots: 100, Annual: 6184.56, ThreeYear: 6184.56}, {Slots: 150, Annual: 6263.4, ThreeYear: 5825.4},
			{Slots: 200, Annual: 7400, ThreeYear: 6524}, {Slots: 250, Annual: 8900, ThreeYear: 7586},
		},
		SlotUse:  []result.SlotUse{{Name: f.name, UsedSlots: 98.8, BilledBefore: 190, BilledAfter: 161}},
		AllHours: f.allHours(),
	}
}

// poolAdvice has everything that a default summary can hold. Its second reservation can be raised,
// its fifth is not sized, and each adds 1,000 a month to today's bill and 900 to the recommended one.
func (f fixture) poolAdvice(reservations int) *result.Recommendation {
	r := changed(f.recommendation(), f.renewalDue)
	r.Subject.Reservation, r.SizeCurve = "", nil
	for i := 1; i < reservations; i++ {
		name, advised := fmt.Sprint(f.name, "-", i), reservationAdvice(size(0, 300), 1000, 900)
		switch i {
		case 1:
			advised.PerformanceMaxSlots, advised.PerformanceExtraCost = new(int64(600)), 210
		case 4:
			advised.Held = "it has under 7 days of history"
		}
		r.Current[name], r.Reservations[name] = size(50, 400), advised
		r.SlotUse = append(r.SlotUse, result.SlotUse{Name: name, UsedSlots: 9, BilledBefore: 23, BilledAfter: 20.5})
		for k := range 4 {
			r.ByProject[fmt.Sprint(name, "-", k)] = r.ByProject[f.name+"-ingest"]
		}
		*r.CurrentMonthlyCost += 1000
		*r.MonthlyCost += 900
		*r.MonthlySavings += 100
	}
	return changed(r, f.withLevers)
}

// withLevers finds 6,000 a month beyond the sizes, in a location that also pays 4,000 on demand.
func (f fixture) withLevers(r *result.Recommendation) {
	r.Best = &result.Best{
		CurrentMonthlyCost: *r.CurrentMonthlyCost + 4000, MonthlyCost: *r.MonthlyCost + 4000 - 6000,
		SlotUse: []result.SlotUse{{Name: f.name, UsedSlots: 98.8, BilledBefore: 190, BilledAfter: 120}},
	}
	r.Opportunities = []result.Opportunity{{
		Lever: "fluid_scaling", Description: "Turn on fluid scaling for " + f.name + ".", MonthlySavings: 3500,
		How: "ALTER PROJECT `admin` SET OPTIONS (\n  `region-us.preflight_fluid_autoscaling_reservations` = ['" +
			f.name + "'])",
		Risk: "Slots are given back at once.",
	}, {
		Lever: "assignments", Description: "Move " + f.name + "-ci from on demand to " + f.name + ".", MonthlySavings: 2000,
		How: `assignee = "projects/` + f.name + `-ci"`, Risk: "Its jobs share slots with the others.",
	}, {
		Lever: "size", Description: "Resize " + f.name + ".", MonthlySavings: *r.MonthlySavings, How: "max_slots = 250",
	}, {
		Lever: "idle_sharing", Description: "Let " + f.name + " borrow idle slots.", MonthlySavings: 500,
		How: "ignore_idle_slots = false",
	}}
}

func (f fixture) renewalDue(r *result.Recommendation) {
	r.Renewals[f.name+"-annual"] = result.Renewal{
		EndTime: "2026-07-13T00:00:00Z", RenewalPlan: "ANNUAL", SlotCount: 100, RenewSlots: 50,
		DueSoon: true, BestPlan: new("THREE_YEAR"), Choices: map[string]result.RenewalChoice{
			"NONE":       {MonthlyCost: 6400, MonthlySavings: -215.44},
			"ANNUAL":     {SlotCount: 50, MonthlyCost: 5900, MonthlySavings: 284.56, TermCost: 21024},
			"THREE_YEAR": {SlotCount: 50, MonthlyCost: 5462, MonthlySavings: 722.56, TermCost: 47304},
		},
	}
}

func (f fixture) withTargets(r *result.Recommendation) {
	r.Reason = "These are the cheapest settings that meet the targets."
	r.Targets = []result.Target{
		{Argument: "max_slowdown_percent", Reservation: f.name, Limit: 10, Current: 0.9, New: 3.3},
		{Argument: "max_pipeline_minutes", Project: f.name + "-dbt", Limit: 90, Current: 77, New: 79.5},
		{Argument: "max_p95_seconds", Project: f.name + "-ingest", Limit: 10, Current: 8, New: 8.1},
	}
}

// kept turns a recommendation into one that changes nothing.
func (f fixture) kept(r *result.Recommendation) {
	r.Status, r.Changed, r.Reason = result.Keep, false, "No change saves 2%."
	r.CurrentMonthlyCost, r.MonthlySavings, r.JobHoursChangePercent = r.MonthlyCost, new(0.0), new(0.0)
	r.WorstOff, r.CurrentSlowdownPercent, r.SlowdownPercent = nil, new(28.0), new(28.0)
	advised := reservationAdvice(r.Size, *r.MonthlyCost, *r.MonthlyCost)
	advised.P95Seconds, advised.JobHoursChangePercent = advised.CurrentP95Seconds, new(0.0)
	advised.PerformanceMaxSlots, advised.PerformanceExtraCost = new(int64(500)), 515
	r.Reservations[f.name], r.Current[f.name] = advised, r.Size
	for project, p := range r.ByProject {
		p.Current = p.ProjectSpeed
		r.ByProject[project] = p
	}
}

func (f fixture) onDemand(r *result.Recommendation) {
	r.Subject.Reservation, r.Subject.OnDemand = "", true
	r.Subject.Projects = []string{f.name + "-dbt", f.name + "-ingest"}
	r.Reservations, r.Current, r.Renewals, r.SlotUse, r.CommittedSlots = nil, nil, nil, nil, 0
	r.ProjectCosts = []result.ProjectCost{
		{Project: f.name + "-dbt", SlotHours: 9120, OnDemandMonthlyCost: new(7433.2), CapacityMonthlyCost: 6180},
		{Project: f.name + "-ingest", SlotHours: 6.66, CapacityMonthlyCost: 4.5},
	}
}

// unsized leaves only what a recommendation has without a replay.
func (f fixture) unsized(code, message string) func(*result.Recommendation) {
	return func(r *result.Recommendation) {
		*r = result.Recommendation{
			Common: fixture{f.name, 30}.common(), Size: r.Size, Status: result.InsufficientHistory,
			Reservations: map[string]result.ReservationAdvice{f.name: {Size: r.Size}},
			Current:      map[string]result.Size{f.name: r.Size}, Reason: "There are fewer than 7 days of history.",
		}
		r.Findings = []result.Finding{{Code: code, Message: message, Gravity: finding.Holds}}
	}
}

func (f fixture) recommendations() map[string]Document {
	advised := func(edits ...func(*result.Recommendation)) Document {
		return Recommendation(changed(f.recommendation(), edits...))
	}
	return map[string]Document{
		"resize":              advised(),
		"resize_targets":      advised(f.withTargets),
		"resize_baseline":     advised(func(r *result.Recommendation) { r.Current[f.name] = size(200, 300) }),
		"resize_edition":      Recommendation(f.poolAdvice(2)),
		"resize_edition_wide": Recommendation(f.poolAdvice(50)),
		"resize_new": advised(func(r *result.Recommendation) {
			r.Current, r.Subject.Projects = nil, []string{f.name + "-dbt"}
		}),
		"resize_on_demand": advised(f.onDemand),
		"stay_on_demand": advised(f.onDemand, func(r *result.Recommendation) {
			r.Status, r.CurrentMonthlyCost, r.MonthlySavings = result.StayOnDemand, new(4000.0), new(-2184.56)
			r.Reason = "On demand is cheaper."
		}),
		"keep": advised(f.kept),
		"target_unreachable": advised(f.withTargets, func(r *result.Recommendation) {
			r.Status, r.Reason = result.TargetUnreachable, "The ceiling of 350 slots does not allow a P95 of 5 s."
			r.Targets[2].Limit = 5
		}),
		"insufficient_history": advised(f.unsized("short_history", "Only 30 hours of "+f.name+" are known.")),
		"fallback": advised(f.unsized("fallback_used", "Nothing is known of "+f.name+"."),
			func(r *result.Recommendation) { r.Current, r.Subject.Jobs = nil, 0 }),
	}
}
