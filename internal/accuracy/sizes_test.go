package accuracy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// expectSizes holds the model of etl at half and at one and a half times its size to the truth.
func expectSizes(t *testing.T, o *organization, limitPercent float64) {
	t.Helper()
	size, today := o.spec.Reservation(etl).Live.MaxSlots, o.today()
	for _, scenario := range o.model(t, size/2, size*3/2).Scenarios {
		truth := o.rerun(o.spec.Resized(etl, scenario.BaselineSlots, scenario.MaxSlots))
		at := fmt.Sprintf("at %d slots", scenario.MaxSlots)
		expectHours(t, at, hoursOfScenario(&scenario), truth.hours, limitPercent)
		expectNear(t, at+", cost", scenario.MonthlyCost, scenarioCost(today, truth), 2*limitPercent)
		for _, project := range slices.Sorted(maps.Keys(truth.byProject)) {
			got, what := scenario.ByProject[project], at+", "+project
			expectNear(t, what+"'s job hours", &got.TotalJobHours, truth.byProject[project], 2*limitPercent)
			average, longest := truth.PipelineMinutes(project)
			if average > 0 {
				expectNear(t, what+"'s pipeline minutes", got.PipelineMinutes, average, 2*limitPercent)
				expectNear(t, what+"'s longest run", got.LongestPipelineMinutes, longest, 3*limitPercent)
			} else if got.PipelineMinutes != nil {
				t.Errorf("%s has no pipeline, but is given one of %.1f minutes", what, *got.PipelineMinutes)
			}
		}
	}
}

func TestPipelinesAtOtherSizes(t *testing.T) {
	for name, pipeline := range map[string]synthetic.Pipeline{
		"a chain":                   {Steps: 40},
		"a dbt graph":               dbt,
		"layers":                    {Steps: 60, Threads: 12, Layers: 6, GapSeconds: 2},
		"a chain with long gaps":    {Steps: 40, GapSeconds: 20},
		"a script":                  {Steps: 40, Script: true, GapSeconds: 0.3},
		"a script of a few queries": {Steps: 3, Script: true, GapSeconds: 0.3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectSizes(t, observe(alone(3, 600, nightly(pipeline), dashboards(600))), 2.5)
		})
	}
}

// A poll hides which job a step waited for, so the limit is wider.
func TestAGraphThatIsPolled(t *testing.T) {
	t.Parallel()
	airflow := nightly(synthetic.Pipeline{Steps: 60, Threads: 4, PollSeconds: 15, GapSeconds: 4})
	expectSizes(t, observe(alone(3, 600, airflow, dashboards(600))), 5)
}

func TestScriptsThatOverlap(t *testing.T) {
	t.Parallel()
	scripts := batch(300)
	scripts.Pipeline = synthetic.Pipeline{Steps: 6, Script: true, GapSeconds: 0.3}
	expectSizes(t, observe(alone(2, 400, scripts)), 2.5)
}

// Exports from before user_email was read group jobs by their project alone.
func TestAPipelineWithoutSubmitters(t *testing.T) {
	t.Parallel()
	o := observe(alone(3, 600, nightly(dbt), dashboards(600)))
	for i := range o.observed.Set.Jobs {
		o.observed.Set.Jobs[i].Submitter = 0
	}
	expectSizes(t, o, 2.5)
}

// One service account often runs a project's pipeline at night, and far more of its other jobs by day.
func TestAPipelineAmongItsSubmittersOtherJobs(t *testing.T) {
	t.Parallel()
	pipeline, others := nightly(dbt), dashboards(600)
	pipeline.Submitter, others.Submitter, others.Project = "robot", "robot", pipeline.Project
	expectSizes(t, observe(alone(3, 600, pipeline, others)), 2.5)
}

// Nearly every job of such an account starts just after another has ended. Were they taken
// to wait for each other, a smaller size would seem to spread them out and slow nobody.
func TestABusyServiceAccountIsNoPipeline(t *testing.T) {
	t.Parallel()
	spec := alone(1, 400, synthetic.Stream{
		Project: "api", JobsPerDay: 60_000, SlotSeconds: 130, Spread: 0.8, Parallelism: 40, UnitSeconds: 2,
	})
	spec.Period.End = start + 6*history.Hour
	expectSizes(t, observe(spec), 2.5)
}

func TestQueuesAtOtherSizes(t *testing.T) {
	spec := alone(2, 800, scheduled(60), dashboards(1000))
	for name, queued := range map[string]synthetic.Spec{
		"a concurrency target":                    withTarget(spec, 10),
		"dynamic concurrency":                     withDynamicConcurrency(spec, 50),
		"dynamic concurrency just under a target": withDynamicConcurrency(withTarget(spec, 17), 50),
		"a target that holds a pipeline":          withTarget(alone(3, 600, nightly(dbt), dashboards(600)), 4),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectSizes(t, observe(queued), 2.5)
		})
	}
}

// The autoscaler answers peaks that last under a second, which no timeline shows. Nothing is missing here.
func TestShortJobsArePricedAsBilledAndSized(t *testing.T) {
	t.Parallel()
	o := observe(alone(2, 2000, synthetic.Stream{
		Project: "api", JobsPerDay: 5000, SlotSeconds: 25, Spread: 0.7, Parallelism: 50,
	}))
	expectNear(t, "today's cost", o.model(t, 1000).Current.MonthlyCost, o.today().monthlyCost, 0.1)
	if advice := o.recommend(t, o.defaultQuery()); advice.Status == result.InsufficientHistory {
		t.Error(advice.Reason)
	}
}

// peakRule is the simple estimate to beat, as durations by job id. A second in which the reservation
// was full, or that would not fit the new size, is scaled by its usage over that size.
func (o *organization) peakRule(from, to int64) map[int]float64 {
	window := history.NewWindow(o.window)
	load, seconds := history.NewSeries(o.window), o.today().seconds
	for _, job := range o.observed.Set.Jobs {
		job.AddTo(load, &window)
	}
	for i, job := range o.observed.Set.Jobs {
		for second := job.Span().Start; second < job.Span().End; second++ {
			if used := float64(load.At(second)) / 1000; used >= min(0.95*float64(from), float64(to)) {
				seconds[o.observed.Origins[i].ID] += used/float64(to) - 1
			}
		}
	}
	return seconds
}

func TestBucketsOfIndependentJobs(t *testing.T) {
	t.Parallel()
	var ours, simple errorStatistics
	for seed, size := range []int64{400, 800, 1200} {
		spec := alone(2, size, dashboards(3000), batch(250))
		spec.Seed = uint64(seed)
		o := observe(spec)
		model := o.model(t, size/2, size*3/4, size*3/2)
		for _, scenario := range model.Scenarios {
			guesses := o.bucketSeconds(model.Buckets, o.peakRule(size, scenario.MaxSlots))
			truths := o.bucketSeconds(model.Buckets, o.rerun(spec.Resized(etl, 0, scenario.MaxSlots)).seconds)
			for i, bucket := range model.Buckets {
				what := fmt.Sprintf("%s from %d to %d slots", bucket.Percentile, size, scenario.MaxSlots)
				ours.add(what, errorPercent(new(scenario.AverageDurationSeconds[bucket.Percentile]), truths[i]))
				simple.add(what, errorPercent(&guesses[i], truths[i]))
			}
		}
	}
	t.Logf("the replay: %s", &ours)
	t.Logf("the peak rule: %s", &simple)
	if !(ours.mean() <= math.Min(0.5, simple.mean()/3)) {
		t.Error("the mean error of a bucket should be under 0.5%, and under a third of the peak rule's")
	}
}
