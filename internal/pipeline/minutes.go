package pipeline

import (
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Minutes is how long some pipelines ran.
type Minutes struct{ Average, Longest float64 } // of each day's longest run

// Timed reports whether a run has a length that counts in a window: it was created there, and has ended.
func (r *Run) Timed(window history.Window) bool {
	return r.EndMs != 0 && window.Contains(r.StartMs/1000)
}

// Observed returns, by project id, the runs that were created in the window and of which some job passes a test.
func (d *Dependencies) Observed(window history.Window, wanted func(*history.Job) bool) map[string]Minutes {
	minutes := map[string]Minutes{}
	if d == nil {
		return minutes
	}
	longest := map[string]DailyLongest{}
	for _, run := range d.Runs {
		if !run.Timed(window) || !slices.ContainsFunc(run.Steps, func(s Step) bool { return wanted(d.jobs.Jobs[s.Job]) }) {
			continue
		}
		project := d.jobs.Projects[d.jobs.Jobs[run.Steps[0].Job].Project]
		if longest[project] == nil {
			longest[project] = DailyLongest{}
		}
		longest[project].Add(run.StartMs, float64(run.EndMs-run.StartMs)/1000)
	}
	for project, days := range longest {
		minutes[project] = days.Minutes()
	}
	return minutes
}

// DailyLongest is the seconds of the longest run that started on each UTC day.
type DailyLongest map[int64]float64

// Add counts a run.
func (d DailyLongest) Add(startMs int64, seconds float64) {
	day := startMs / 1000 / history.Day
	d[day] = max(d[day], seconds)
}

// Minutes sums up the days, of which there must be some.
func (d DailyLongest) Minutes() (m Minutes) {
	for _, seconds := range slices.Sorted(maps.Values(d)) {
		m.Average += seconds / history.Minute / float64(len(d))
		m.Longest = seconds / history.Minute
	}
	return m
}
