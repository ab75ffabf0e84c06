package estimate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// compare describes two trials of the same jobs, with the same projects listed. Those that are named always are.
func compare(sim *simulation, before, after *sizing.Trial, named []string) (_, _ *result.Outlook) {
	keys := projectKeys(after.Scenario, after.Outcome.Projects, named)
	first := begin(func() (*result.Outlook, error) { return outlookOf(sim, before, keys), nil })
	second := outlookOf(sim, after, keys)
	outlook, _ := first()
	return outlook, second
}

// outlookOf describes everything that a trial replays and bills.
func outlookOf(sim *simulation, t *sizing.Trial, keys map[string]string) *result.Outlook {
	sc, priced := t.Scenario, sim.priced(t.Scenario)
	o := &result.Outlook{
		MonthlyCost: result.MoneyIf(priced, t.Bill.Total()), Reservations: map[string]result.ReservationOutlook{},
		ByProject: map[string]result.ProjectOutlook{},
	}
	for _, edition := range history.Editions {
		o.CommittedSlots += sc.Committed(edition)
		o.UncommittedBaseline += sc.Pool(edition).UncommittedBaseline()
	}
	var total jobTime
	for _, place := range sc.AllPlaces() {
		outcome := t.Outcome.Of(place)
		total = total.plus(&outcome.Performance)
		entry := result.ReservationOutlook{P95Seconds: p95Of(outcome)}
		entry.TotalJobHours = result.Round(outcome.Seconds / history.Hour)
		switch {
		case place == scenario.OnDemand && len(sc.WorkloadsIn(place)) > 0:
			entry.MonthlyCost = result.MoneyIf(priced, t.Bill.OnDemand)
		case place == scenario.OnDemand || sc.Reservations[place].Absent:
			continue
		default:
			r := &sc.Reservations[place]
			entry.Size, entry.Edition = result.SizeOf(r.Settings), new(string(r.Edition))
			entry.MonthlyCost = result.MoneyIf(sim.Tariff.Prices.Rates(r.Edition).PayAsYouGo > 0, t.Cost(place))
		}
		o.Reservations[placeName(sc, place)] = entry
	}
	o.TotalJobHours, o.TotalJobHoursLow, o.TotalJobHoursHigh = total.hours()

	costs := sim.Tariff.ProjectCosts(sim.location, sc.Work, sc, t.Bill, sim.replayer.KnownSeconds(sc.Places))
	for _, i := range sc.WorkloadsIn(scenario.OnDemand) {
		costs[sc.Work.Workloads[i].Project] += sim.Workloads[i].OnDemandCost * sc.OnDemandGrowth
	}
	speeds := projectSpeeds(t.Outcome.Projects, keys)
	for key, cost := range result.ListedCosts(costs, keys) {
		project := result.ProjectOutlook{ProjectSpeed: speeds[key], MonthlyCost: result.MoneyIf(priced, cost)}
		if places := sc.PlacesOf(key); len(places) > 0 {
			project.Reservation = new(placeName(sc, places[0]))
		}
		o.ByProject[key] = project
	}
	return o
}

// placeName returns a place as a proposal names it.
func placeName(sc scenario.Scenario, place int) string {
	return cmp.Or(sc.Name(place), result.NoReservation)
}

// jobTime is summed durations with their bounds, in seconds.
type jobTime struct{ seconds, low, high float64 }

func (t jobTime) plus(p *replay.Performance) jobTime {
	return jobTime{t.seconds + p.Seconds, t.low + p.LowSeconds, t.high + p.HighSeconds}
}

// hours returns the time and its bounds for a result.
func (t jobTime) hours() (hours, low, high float64) {
	return result.Round(t.seconds / history.Hour), result.RoundDown(t.low / history.Hour),
		result.RoundUp(t.high / history.Hour)
}

func changePercent(from, to float64) float64 { return result.Round(usage.Percent(to-from, from)) }

// p95Of returns the P95 of a place's jobs, or nil if it has none that finished or could run.
func p95Of(outcome *replay.ReservationOutcome) *float64 {
	if outcome.Jobs == 0 || outcome.Starved {
		return nil
	}
	return new(outcome.Percentiles.P95)
}

func slowdownOf(p *replay.Performance) float64 {
	return max(p.Central.TotalPercent, p.Central.FasterHalfPercent)
}

// projectKeys returns the key in a result of each of some projects.
func projectKeys(sc scenario.Scenario, projects map[string]*replay.ProjectOutcome, named []string) map[string]string {
	slotMs := map[string]int64{}
	for _, w := range sc.Work.Workloads {
		if projects[w.Project] != nil {
			slotMs[w.Project] += w.SlotMs
		}
	}
	return result.ProjectKeys(slotMs, named)
}

// projectSpeeds returns how fast some projects are, by their keys in a result. A P95 and pipelines are of one project.
func projectSpeeds(projects map[string]*replay.ProjectOutcome, keys map[string]string) map[string]result.ProjectSpeed {
	speeds, totals := map[string]result.ProjectSpeed{}, map[string]jobTime{}
	for _, id := range sortedKeys(projects) {
		var speed result.ProjectSpeed
		project, key := projects[id], keys[id]
		totals[key] = totals[key].plus(&project.Performance)
		speed.TotalJobHours, speed.TotalJobHoursLow, speed.TotalJobHoursHigh = totals[key].hours()
		if key == id && project.Jobs > 0 {
			speed.P95Seconds = new(project.Central.P95Seconds)
		}
		if key == id && project.Pipelines != nil && project.Pipelines.LongestMinutes > 0 {
			speed.Pipelines = result.PipelinesOf(project.Pipelines.Minutes, project.Pipelines.LongestMinutes)
		}
		speeds[key] = speed
	}
	return speeds
}

// failures say why jobs would fail after a change.
func failures(before, after *sizing.Trial) (findings []finding.Finding) {
	reasons := after.Scenario.Failures(before.Scenario, scenario.AtTheLimits)
	tooLong := where(sortedKeys(after.Outcome.Projects), func(id string) bool {
		was := before.Outcome.Projects[id]
		return was != nil &&
			after.Outcome.Projects[id].LongestQuerySeconds > max(scenario.LongestQuerySeconds, was.LongestQuerySeconds+1)
	})
	if len(tooLong) > 0 {
		reasons = append(reasons,
			fmt.Sprintf("Queries of %s would run past BigQuery's limit of six hours", finding.Quoted(tooLong)))
	}
	for _, reason := range reasons {
		findings = append(findings, finding.JobsWouldFail(reason))
	}
	return findings
}

// freedSlots returns how many more committed slots lie outside the baselines after a change, if any can be borrowed.
func freedSlots(before, after capacity.Pool) int64 {
	if !slices.ContainsFunc(after.Reservations, capacity.Borrows) {
		return 0
	}
	return max(0, min(before.Baseline(), after.Committed)-after.Baseline())
}

// slotUse sets what some reservations use today beside what they are billed for, before and after a change.
func slotUse(sim *simulation, before, after *sizing.Trial, places []int) (uses []result.SlotUse) {
	billed := func(t *sizing.Trial, i int) float64 {
		return result.Round(float64(t.Scenario.Reservations[i].Baseline) + t.Outcome.Reservations[i].Autoscaled)
	}
	for _, i := range places {
		use := result.SlotUse{Name: after.Scenario.Name(i), BilledBefore: billed(before, i), BilledAfter: billed(after, i)}
		workloads := before.Scenario.WorkloadsIn(i)
		if len(workloads) == 0 {
			workloads = after.Scenario.WorkloadsIn(i)
		}
		for _, index := range workloads {
			use.UsedSlots += sim.Workloads[index].AverageSlots * after.Scenario.Reservations[i].Growth
		}
		uses = append(uses, use)
	}
	return uses
}

// quotaFindings warn if the maximums, summed over every edition, do not fit the quota that was given or is known.
func quotaFindings(location *usage.Location, added int64, given *int64) []finding.Finding {
	switch slots := scenario.LiveSlots(location) + added; {
	case given != nil && slots > *given:
		return []finding.Finding{finding.OverQuota(slots)}
	case given == nil && added > 0 && slots > scenario.KnownQuota(location):
		return []finding.Finding{finding.OverDefaultQuota(slots, scenario.DefaultQuota(location.Name()), location.Name())}
	default:
		return nil
	}
}
