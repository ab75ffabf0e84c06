// Package explain says what a scope really used, what that cost, and who and what the cost was for.
package explain

import (
	"context"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// History is one window of a scope.
type History struct {
	Scope        *usage.Scope
	Tariff       billing.Tariff
	Sampling     history.Sampling
	Jobs         *history.JobSet // may hold more streams than the scope's, for pipelines that cross reservations
	Dependencies func() *pipeline.Dependencies

	GroupBy  history.GroupBy
	Groups   *history.Groups // nil without GroupBy; the jobs must have the same details
	Previous *History        // the window to compare with, or nil; its cost must be known, and it lists the same groups
	Charted  bool            // adds what only a chart shows; Previous must have the same
}

// Utilization describes a history, except for result.Common. It returns nil if the context ends first.
func Utilization(ctx context.Context, h History) *result.Utilization {
	s := h.Scope
	dependencies := start(h.Dependencies) // This is the longest step, so it starts first.
	previous := start(func() *costs {
		if h.Previous == nil {
			return nil
		}
		return costsOf(*h.Previous)
	})
	now, before := costsOf(h), previous()
	if ctx.Err() != nil {
		return nil
	}
	projects := start(func() map[string]result.ProjectUtilization { return byProject(h, now, before) })
	hours := start(func() []result.Interval { return Hours(s) })

	whole := s.Profile().Over(s.Location.Window().Period)
	at := whole.Percentiles(50, 90, 95, 99)
	u := &result.Utilization{
		Usage: usageOf(whole, at[0], at[3]), P90Slots: at[1], P95Slots: at[2], SlotHours: slotHours(whole.SlotMs),
		JobCount: s.Streams.Work().Jobs, JobDurationSeconds: durations(s), GroupBy: h.GroupBy,
		PeakPeriods: peakPeriods(h), TopProjects: topProjects(s),
		Reservations: liveReservations(s), Commitments: liveCommitments(s),
	}
	addCapacity(u, s, whole.SlotMs)
	u.MonthlyCost, u.OnDemandCost = result.MoneyIf(now.known, now.total), result.Money(now.onDemand)
	u.Daily = daily(h, now)
	windows := []*days{now.days}
	if before != nil {
		u.PreviousMonthlyCost, u.Causes = new(result.Money(before.total)), causes(h, now, before)
		windows = append(windows, before.days)
	}
	if h.Charted && now.known {
		u.CostBands = costBands(windows...)
	}
	u.ByGroup, u.ByProject = byGroup(h, now, before), projects()
	for id, minutes := range dependencies().Observed(s.Location.Window(), h.has()) {
		if project, listed := u.ByProject[id]; listed {
			project.Pipelines = result.PipelinesOf(minutes.Average, minutes.Longest)
			u.ByProject[id] = project
		}
	}
	u.SlowestPipelineRuns = slowestRuns(h, dependencies())
	u.AllHours = hours()
	u.Hourly = u.AllHours[max(0, len(u.AllHours)-result.MaxHourly):]
	return u
}

// start begins a computation, and returns the function that waits for its value.
func start[T any](compute func() T) func() T {
	value := sync.OnceValue(compute)
	go value()
	return value
}

// covers reports whether the scope has a project's jobs in a reservation.
func (h History) covers(reservation, project string) bool {
	return h.Scope.Streams.Has(h.Scope.Location.Request.StreamOf(reservation, project))
}

// has returns the test of whether a job is the scope's.
func (h History) has() func(*history.Job) bool {
	byPlace := make([][]bool, len(h.Jobs.Reservations))
	for place, reservation := range h.Jobs.Reservations {
		if len(h.Scope.Streams.In(reservation)) > 0 {
			for _, project := range h.Jobs.Projects {
				byPlace[place] = append(byPlace[place], h.covers(reservation, project))
			}
		}
	}
	return func(job *history.Job) bool {
		return byPlace[job.Reservation] != nil && byPlace[job.Reservation][job.Project]
	}
}

// jobs yields the scope's jobs in the order of their creation, each with its index.
func (h History) jobs(yield func(index int, job *history.Job) bool) {
	has := h.has()
	for i, job := range h.Jobs.Jobs {
		if has(job) && !yield(i, job) {
			return
		}
	}
}

func slotHours(slotMs int64) float64 { return result.Round(float64(slotMs) / 1000 / history.Hour) }
