package accuracy

import (
	"math"
	"slices"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// Each case is some hours of a large organization's month, with their share of the replay's budget.
func TestASampledModelIsCloseToTheFullOne(t *testing.T) {
	for name, c := range map[string]struct {
		jobsAMonth, hours, size int64
		pipelines               bool
	}{
		"ten million jobs":                {10e6, 8, 2000, false},
		"a hundred million jobs":          {100e6, 2, 22_000, false},
		"ten million jobs with pipelines": {10e6, 8, 3000, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			jobsADay := float64(c.jobsAMonth) / 30
			spec := alone(1, c.size, synthetic.Stream{
				Project: "bi", Projects: 10, JobsPerDay: 0.9 * jobsADay, Burst: 3,
				SlotSeconds: 60, Spread: 1.4, Parallelism: 60, UnitSeconds: 2,
			}, synthetic.Stream{
				Project: "batch", Projects: 5, JobsPerDay: 0.1 * jobsADay, Burst: 20,
				SlotSeconds: 1000, Spread: 1.3, Parallelism: 300, UnitSeconds: 4,
			})
			if c.pipelines {
				hourly := nightly(dbt)
				hourly.Reservation, hourly.Every, hourly.At, hourly.Spread = etl, history.Hour, 0, 1.4
				spec.Streams = append(spec.Streams, hourly)
			}
			spec.Period.End = start + c.hours*history.Hour
			o := observe(spec)
			full := o.model(t, c.size*4/5, c.size*3/2)
			o.estimator = estimate.New(estimate.Config{Source: o.observed.Recorded, Budget: history.Budget{
				Jobs: history.DefaultBudget.Jobs * c.hours / 720, Seconds: history.DefaultBudget.Seconds * c.hours / 720,
			}})
			expectSameChanges(t, o.model(t, c.size*4/5, c.size*3/2), full)
		})
	}
}

func expectSameChanges(t *testing.T, sampled, full *result.Model) {
	t.Helper()
	if !slices.ContainsFunc(sampled.Findings, func(f result.Finding) bool { return f.Code == "sampled" }) {
		t.Fatalf("the jobs were not sampled: %v", sampled.Findings)
	}
	for i, want := range full.Scenarios {
		got := sampled.Scenarios[i]
		t.Logf("at %d slots, job hours change by %+.2f%% in the sample, and by %+.2f%% in all jobs",
			got.MaxSlots, got.JobHoursChangePercent, want.JobHoursChangePercent)
		if math.Abs(got.JobHoursChangePercent-want.JobHoursChangePercent) > 1.5 {
			t.Error("that is more than one and a half points apart")
		}
		expectNear(t, "cost", got.MonthlyCost, *want.MonthlyCost, 3)
		if minutes := want.ByProject["warehouse"].PipelineMinutes; minutes != nil {
			expectNear(t, "pipeline minutes", got.ByProject["warehouse"].PipelineMinutes, *minutes, 3)
		}
	}
}
