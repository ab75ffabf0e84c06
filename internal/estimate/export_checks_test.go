package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestWhatAnExportHidesOfItsJobsKeepsTheMaximum(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*sketch.Jobs)
		code finding.Code
	}{
		"no project":                 {func(j *sketch.Jobs) { j.Project = history.UnknownProject }, "no_project_id"},
		"no start, and late work":    {func(j *sketch.Jobs) { j.NoStartTime, j.Pending = true, 60 }, "no_start_time"},
		"no start, and no timeline":  {func(j *sketch.Jobs) { j.NoStartTime, j.Coarse = true, true }, "no_start_time"},
		"no start, and work at once": {func(j *sketch.Jobs) { j.NoStartTime = true }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			jobs := hourly("etl", 100)
			c.edit(&jobs)
			h, query := week(sketch.Alone(500, 2000)).Run(jobs), asking(etl, Limits{})
			if c.code != "" {
				got := smallest(t, h, query)
				expectAnswer(t, got, result.Resize, 0, 2000)
				expectFinding(t, got.Findings, string(c.code))
				query.AcceptFindings = []finding.Code{c.code}
			}
			if got := smallest(t, h, query); got.MaxSlots == 2000 {
				t.Errorf("the maximum is kept all the same: %v", got.Findings)
			}
		})
	}
}

func TestSmallJobsWithoutATimelineExplainNoLargeBill(t *testing.T) {
	h := week(sketch.Alone(0, 2000)).Run(sketch.Jobs{In: "etl", Every: 20, Seconds: 3, Slots: 10, Coarse: true}).
		Report("etl", func(at int64) history.BilledMinute {
			if at%history.Hour < 5*history.Minute {
				return history.BilledMinute{SlotSeconds: 60 * 2000, Exact: true}
			}
			return history.BilledMinute{SlotSeconds: 60 * 50, Exact: true}
		})
	got := recommend(t, h, asking(etl, Limits{}))
	expectAnswer(t, got, result.InsufficientHistory, 0, 2000)
	expectFinding(t, got.Findings, "jobs_missing")
}
