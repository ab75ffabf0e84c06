package estimate

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// jobTime is summed durations with their bounds, in seconds.
type jobTime struct{ seconds, low, high float64 }

func (t jobTime) plus(p *replay.Performance) jobTime {
	return jobTime{t.seconds + p.Seconds, t.low + p.LowSeconds, t.high + p.HighSeconds}
}

// hours returns the time and its bounds for a result.
func (t jobTime) hours() (hours, low, high float64) {
	hours = result.Round(t.seconds / history.Hour)
	low, high = result.RoundDown(t.low/history.Hour), result.RoundUp(t.high/history.Hour)
	return hours, low, high
}

// p95Of returns the P95 of a place's jobs, or nil if it has none that finished or could run.
func p95Of(outcome *replay.ReservationOutcome) *float64 {
	if outcome.Jobs == 0 || outcome.Starved {
		return nil
	}
	return new(outcome.Percentiles.P95)
}

// projectKeys returns the key in a result of each project that a setup has in some places.
func (sim *simulation) projectKeys(setup scenario.Scenario, places []int, named []string) map[string]string {
	slotMs := map[string]int64{}
	for _, place := range places {
		for _, index := range setup.WorkloadsIn(place) {
			w := &sim.replayer.Workloads[index]
			slotMs[w.Project] += w.SlotMs
		}
	}
	return listedProjects(slotMs, named)
}

// projectSpeeds returns how fast each project is in some places of an outcome, by its key in a result.
func (sim *simulation) projectSpeeds(
	outcome *replay.Outcome, places []int, keys map[string]string,
) map[string]result.ProjectSpeed {
	byKey := map[string][]*replay.WorkloadOutcome{}
	for _, place := range places {
		workloads := outcome.Of(place).Workloads
		for k := range workloads {
			key := keys[sim.replayer.Workloads[workloads[k].Workload].Project]
			byKey[key] = append(byKey[key], &workloads[k])
		}
	}
	speeds := map[string]result.ProjectSpeed{}
	for key, workloads := range byKey {
		speeds[key] = speedOf(workloads, key != result.Others)
	}
	return speeds
}

// speedOf sums some workloads. A P95 and pipelines make sense only for a single project's.
func speedOf(workloads []*replay.WorkloadOutcome, oneProject bool) (speed result.ProjectSpeed) {
	var total jobTime
	var jobs int64
	var longest replay.Pipelines
	for _, w := range workloads {
		total, jobs = total.plus(&w.Performance), jobs+w.Jobs
		if w.Pipelines != nil {
			longest.Minutes = max(longest.Minutes, w.Pipelines.Minutes)
			longest.LongestMinutes = max(longest.LongestMinutes, w.Pipelines.LongestMinutes)
		}
	}
	speed.TotalJobHours, speed.TotalJobHoursLow, speed.TotalJobHoursHigh = total.hours()
	if oneProject && jobs > 0 {
		speed.P95Seconds = new(replay.ProjectP95(workloads))
	}
	if oneProject && longest.LongestMinutes > 0 {
		speed.Pipelines = pipelinesOf(longest.Minutes, longest.LongestMinutes)
	}
	return speed
}
