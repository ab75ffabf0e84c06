// Package explain says what a scope really used, what that cost, and who and what the cost was for.
package explain

import (
	"context"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/billing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// History is one window of a scope.
type History struct {
	Scope        *usage.Scope
	Tariff       billing.Tariff
	Work         *scenario.Work // may hold more streams than the scope's, for pipelines that cross reservations
	Dependencies func() *pipeline.Dependencies
}

// Utilization describes a history, except for result.Common. It returns nil if the context ends first.
func Utilization(ctx context.Context, h History) *result.Utilization {
	s, window := h.Scope, h.Scope.Location.Window()
	dependencies := start(h.Dependencies) // This is the longest step, so it starts first.
	costs := start(func() costs { return costsOf(h) })
	hours := start(func() []result.Interval { return Hours(s) })

	whole := s.Profile().Over(window.Period)
	at := whole.Percentiles(50, 90, 95, 99)
	u := &result.Utilization{
		Usage: usageOf(whole, at[0], at[3]), P90Slots: at[1], P95Slots: at[2], SlotHours: slotHours(whole.SlotMs),
		JobCount: s.Streams.Work().Jobs, JobDurationSeconds: durations(s), Daily: intervals(s, history.Day),
		PeakPeriods: peakPeriods(h), TopProjects: topProjects(s),
		Reservations: liveReservations(s), Commitments: liveCommitments(s),
	}
	addCapacity(u, s, whole.SlotMs)
	if ctx.Err() != nil {
		return nil
	}
	u.ByProject = byProject(h, observeProjects(h), dependencies(), costs())
	u.MonthlyCost = result.MoneyIf(costs().known, costs().total)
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

// inScope says of each of the work's workloads whether it is the scope's.
func (h History) inScope() []bool {
	in := make([]bool, len(h.Work.Workloads))
	for k, w := range h.Work.Workloads {
		in[k] = h.Scope.Streams.Has(h.Scope.Location.Request.StreamOf(w.Reservation, w.Project))
	}
	return in
}

// jobs yields the scope's jobs in the order of their creation, each with its workload.
func (h History) jobs(yield func(workload int, job *history.Job) bool) {
	in := h.inScope()
	for i, k := range h.Work.Of {
		if k != scenario.NoWorkload && in[k] && !yield(int(k), &h.Work.Jobs.Jobs[i]) {
			return
		}
	}
}

func slotHours(slotMs int64) float64 { return result.Round(float64(slotMs) / 1000 / history.Hour) }
