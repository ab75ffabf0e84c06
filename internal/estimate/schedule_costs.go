package estimate

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/replay"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// schedules returns what it takes to bill the reservations that timers resize.
func (sim *simulation) schedules(ctx context.Context, scope Scope) (map[history.Edition]sizing.Schedule, error) {
	schedules := map[history.Edition]sizing.Schedule{}
	replayed := sync.OnceValues(func() (*replay.Outcome, error) {
		return sim.replayer.Run(ctx, withGrowth(sim.base, 1))
	})
	for _, p := range sim.data.pools {
		timers := map[int]sizing.Timer{}
		for _, r := range p.reservations {
			i := indexOf(sim.base, r.Name)
			settings, scheduled := r.timer(scope)
			if i < 0 || !scheduled || settings != sim.base.Reservations[i].Settings {
				continue
			}
			outcome, err := replayed()
			if err != nil {
				return nil, err
			}
			billed := r.account().Autoscaled() / float64(sim.data.window().Seconds())
			timers[i] = sizing.Timer{
				Size: scenario.SizeOf(settings), BilledShare: percent(billed, outcome.Reservations[i].Autoscaled) / 100,
			}
		}
		if len(timers) > 0 {
			schedules[p.edition] = sizing.Schedule{Timers: timers, Periods: sim.schedulePeriods(p, timers)}
		}
	}
	return schedules, nil
}

// schedulePeriods groups a pool's epochs by the baselines that its timers had set.
func (sim *simulation) schedulePeriods(p *pool, timers map[int]sizing.Timer) (periods []sizing.SchedulePeriod) {
	d, hours := sim.data, sim.location.Hours
	for _, epoch := range p.epochs {
		baselines := map[int]int64{}
		for i := range timers {
			baselines[i] = epoch.Reservations[d.reservation(sim.base.Reservations[i].Name).index].Baseline
		}
		k := slices.IndexFunc(periods, func(other sizing.SchedulePeriod) bool {
			return maps.Equal(other.Baselines, baselines)
		})
		if k < 0 {
			k = len(periods)
			periods = append(periods, sizing.SchedulePeriod{Baselines: baselines, Hourly: make([]float64, len(hours))})
		}
		periods[k].Share += float64(d.window().SecondsOf(epoch.Period)) / float64(d.window().Seconds())
		d.addToHours(periods[k].Hourly, hours, epoch.Period, 1)
	}
	return periods
}
