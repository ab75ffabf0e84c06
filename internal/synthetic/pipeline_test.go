package synthetic

import (
	"math"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// daily is two days with one run each, of steps that could use far more slots than there are.
func daily(p Pipeline) Spec {
	return Spec{
		Seed: 1, Period: history.Period{Start: start, End: start + 2*history.Day},
		Reservations: []history.Reservation{Fixed("etl", history.Settings{MaxSlots: 100})},
		Streams: []Stream{{
			Project: "dbt", Reservation: "etl", Every: history.Day, At: 3 * history.Hour, Pipeline: p,
			SlotSeconds: 6000, Spread: 0.5, Parallelism: 2000, Stages: 1,
		}},
	}
}

// firstRun returns the jobs of the first run, in the order of its steps.
func firstRun(spec Spec) []*history.Job {
	truth, steps := Simulate(spec), make([]*history.Job, spec.Streams[0].Pipeline.Steps)
	for i, origin := range truth.Origins {
		if origin.Run == 1 {
			steps[origin.ID] = truth.Set.Jobs[i]
		}
	}
	return steps
}

func TestAChainSubmitsEachStepAGapAfterTheLast(t *testing.T) {
	steps := firstRun(daily(Pipeline{Steps: 20, GapSeconds: 5}))
	for i, step := range steps[1:] {
		if gapMs := step.CreatedMs - steps[i].EndedMs; gapMs < 2000 || gapMs > 12_500 {
			t.Errorf("step %d comes %d ms after the one before", i+1, gapMs)
		}
	}
}

func TestAGraphUsesItsThreadsAndWaitsForItsInputs(t *testing.T) {
	spec := daily(Pipeline{Steps: 40, Threads: 4})
	steps, waits := firstRun(spec), 0
	for input, dependents := range newWorkload(&spec).generators[0].graph.dependents {
		for _, step := range dependents {
			waits++
			if steps[step].CreatedMs <= steps[input].EndedMs {
				t.Errorf("step %d was created before step %d ended", step, input)
			}
		}
	}
	if most := mostAtOnce(steps); most != 4 || waits < 30 {
		t.Errorf("%d steps ran at once, with %d dependencies", most, waits)
	}
}

func TestALayerWaitsForTheWholeLayerBeforeIt(t *testing.T) {
	steps := firstRun(daily(Pipeline{Steps: 6, Threads: 8, Layers: 2}))
	lastEnd := max(steps[0].EndedMs, steps[1].EndedMs, steps[2].EndedMs)
	if next := min(steps[3].CreatedMs, steps[4].CreatedMs, steps[5].CreatedMs); next <= lastEnd || mostAtOnce(steps) != 3 {
		t.Errorf("the first layer ends at %d, and the second starts at %d", lastEnd, next)
	}
}

func TestAPollingOrchestratorSubmitsOnItsOwnClock(t *testing.T) {
	steps := firstRun(daily(Pipeline{Steps: 10, PollSeconds: 30, GapSeconds: 0.1}))
	for i, step := range steps[1:] {
		sinceStartMs := step.CreatedMs - (start+3*history.Hour)*1000
		if gapMs := step.CreatedMs - steps[i].EndedMs; sinceStartMs%30_000 > 1300 || gapMs <= 0 || gapMs > 30_300 {
			t.Errorf("step %d comes %d ms into the run, and %d after the one before", i+1, sinceStartMs, gapMs)
		}
	}
}

func TestJobsCarryTheirSubmitterAndScript(t *testing.T) {
	spec := daily(Pipeline{Steps: 3, Script: true})
	spec.Streams[0].Submitter = "robot"
	spec.Streams = append(spec.Streams,
		Stream{Project: "dbt", Submitter: "robot", Every: history.Day, At: 10 * history.Hour, SlotSeconds: 1},
		Stream{Project: "dbt", Every: history.Day, At: 11 * history.Hour, SlotSeconds: 1})
	var submitters, parents []uint32
	for _, job := range Run(spec).Set.Jobs {
		submitters, parents = append(submitters, job.Submitter), append(parents, job.Parent)
	}
	if !slices.Equal(submitters, []uint32{1, 1, 1, 1, 2, 1, 1, 1, 1, 2}) ||
		!slices.Equal(parents, []uint32{1, 1, 1, 0, 0, 2, 2, 2, 0, 0}) {
		t.Errorf("submitters are %v, and parents %v", submitters, parents)
	}
}

func TestPipelineMinutesFollowTheSlots(t *testing.T) {
	for _, slots := range []int64{50, 100} {
		truth := Simulate(daily(Pipeline{Steps: 30, Threads: 4}).Resized("etl", 0, slots))
		var minutes [2]float64 // each day's work, with every slot busy
		for i, job := range truth.Set.Jobs {
			minutes[truth.Origins[i].Run-1] += float64(job.SlotMs()) / float64(slots) / 60_000
		}
		average, longest := truth.PipelineMinutes("dbt")
		if math.Abs(average/((minutes[0]+minutes[1])/2)-1) > 0.02 || math.Abs(longest/slices.Max(minutes[:])-1) > 0.02 {
			t.Errorf("on %d slots, runs take %.1f minutes and at most %.1f, for work of %.1f", slots, average, longest, minutes)
		}
	}
}
