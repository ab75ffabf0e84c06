package explain

import (
	"math"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// nights has a pipeline at 02:00 in etl. On the third night, a backfill runs beside it in some reservation.
func nights(etl, other history.Settings, backfillIn string) synthetic.Spec {
	third := int64(sketch.Start + 2*history.Day)
	return synthetic.Spec{
		Seed: 3, Period: history.Period{Start: sketch.Start, End: sketch.Start + 4*history.Day},
		Reservations: []history.Reservation{synthetic.Fixed("etl", etl), synthetic.Fixed("other", other)},
		Streams: []synthetic.Stream{{
			Project: "dbt", Reservation: "etl", Every: history.Day, At: 2 * history.Hour,
			Pipeline: synthetic.Pipeline{Steps: 40, Threads: 2}, SlotSeconds: 6000, Spread: 0.5, Parallelism: 150,
		}, {
			Project: "backfill", Reservation: backfillIn, Every: history.Day, At: 2 * history.Hour,
			SlotSeconds: 300_000, Parallelism: 2000, Stages: 1, Load: func(second int64) float64 {
				if history.FloorTo(second, history.Day) == third {
					return 1
				}
				return 0
			},
		}},
	}
}

func runsOf(t *testing.T, spec synthetic.Spec) []result.PipelineRun {
	t.Helper()
	h := load(t, synthetic.Run(spec), location, history.NewWindow(spec.Period), history.Sampling{})
	return Utilization(t.Context(), h).SlowestPipelineRuns
}

func TestALateRunNamesWhoTookItsSlots(t *testing.T) {
	for name, spec := range map[string]synthetic.Spec{
		"in its reservation":   nights(sketch.Alone(0, 200), sketch.Alone(0, 0), "etl"),
		"that it had borrowed": nights(sketch.Sharing(0, 50), sketch.Alone(300, 300), "other"),
	} {
		runs := runsOf(t, spec)
		if len(runs) != maxRunsOfProject {
			t.Fatalf("%s: got %+v", name, runs)
		}
		late := runs[0]
		if late.Project != "dbt" || late.StartTime[:13] != "2026-03-04T02" || late.SlotsTakenBy == nil ||
			*late.SlotsTakenBy != "backfill" || *late.TakenPercent < 40 || runs[1].SlotsTakenBy != nil {
			t.Errorf("%s: got %+v", name, runs)
		}
		// The scheduler tells how long the same run takes when it never waits.
		ample := synthetic.Simulate(spec.Resized("etl", 5000, 5000)).Runs[2]
		lost := late.Minutes - float64(ample.EndedMs-ample.CreatedMs)/60_000
		if math.Abs(*late.WaitingMinutes-lost) > 0.2*lost {
			t.Errorf("%s: it waited %v minutes, and really lost %v", name, *late.WaitingMinutes, lost)
		}
	}
}

func TestWaitsAreUnknownWithoutRunnableUnits(t *testing.T) {
	spec := nights(sketch.Alone(0, 200), sketch.Alone(0, 0), "etl")
	source := synthetic.Run(spec)
	for i := range source.Set.Jobs {
		source.Set.Jobs[i].NoRunnable, source.Set.Jobs[i].Timeline.Runnable = true, nil
	}
	h := load(t, source, etl, history.NewWindow(spec.Period), history.Sampling{})
	if run := Utilization(t.Context(), h).SlowestPipelineRuns[0]; run.WaitingMinutes != nil || run.Minutes == 0 {
		t.Errorf("got %+v", run)
	}
}
