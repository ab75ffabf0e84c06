package estimate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// liveEnd returns where a live window ends.
func (s Scope) liveEnd(now time.Time) (int64, error) {
	if s.EndTime > now.Unix() {
		return 0, &ArgumentError{"end_time", fmt.Sprintf(
			"%s is in the future, which would count as idle time. Give a time in the past, or leave end_time out.",
			history.Format(s.EndTime))}
	}
	if s.EndTime != 0 {
		return s.EndTime, nil
	}
	day := time.Unix(history.FloorTo(now.Unix()-history.SettleSeconds, history.Day), 0).UTC()
	switch s.UpdateEvery {
	case Weekly:
		day = day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	case Monthly:
		day = day.AddDate(0, 0, 1-day.Day())
	}
	return day.Unix(), nil
}

func (s Scope) daysBefore(end int64) history.Period {
	return history.Period{Start: end - s.Days*history.Day, End: end}
}

// retainedSince returns the first whole day that BigQuery still holds.
func retainedSince(now time.Time) int64 {
	return history.CeilTo(now.Unix()-history.RetentionDays*history.Day, history.Day)
}

// livePeriod returns the part of the period asked for that BigQuery still holds.
func (s Scope) livePeriod(end int64, now time.Time) (history.Period, error) {
	period := s.daysBefore(end)
	period.Start = max(period.Start, retainedSince(now))
	if period.Seconds() == 0 {
		return period, &ArgumentError{"end_time", fmt.Sprintf(
			"BigQuery keeps %d days of job history, and %s is before them. "+
				"Give a later time, or read exports with history_files.",
			history.RetentionDays, history.Format(end))}
	}
	return period, nil
}

// recordedPeriod returns the period asked for, clipped to the span of some
// recorded jobs. If that leaves nothing, it returns it whole, with the reason.
func (s Scope) recordedPeriod(jobs history.Period) (period history.Period, empty error) {
	if jobs.Seconds() == 0 {
		return s.daysBefore(max(s.EndTime, s.Days*history.Day)),
			errors.New("the history files hold no jobs: add an export of JOBS_TIMELINE or JOBS that has rows to history_files")
	}
	end := s.EndTime
	if end == 0 {
		end = history.CeilTo(jobs.End, history.Hour)
	}
	period = s.daysBefore(end)
	if period.Overlap(jobs).Seconds() == 0 {
		return period, &ArgumentError{"end_time", fmt.Sprintf(
			"The window from %s to %s has none of the history's jobs, which ran from %s to %s. "+
				"Change end_time, or leave it out.",
			history.Format(period.Start), history.Format(period.End), history.Format(jobs.Start), history.Format(jobs.End))}
	}
	return usage.ClipGaps(period, jobs), nil
}

// locate reads the inventory, and returns the period that a scope asks for. Where
// no jobs fall in that period, it also returns why the period can describe no usage.
func (e *Estimator) locate(ctx context.Context, scope Scope) (at timeframe, err error) {
	end, followsClock := scope.EndTime, e.config.Source.Traits().FollowsClock
	if followsClock {
		end, err = scope.liveEnd(e.config.Now)
		if err != nil {
			return at, err
		}
		at.period, err = scope.livePeriod(end, e.config.Now)
		if err != nil {
			return at, err
		}
	}
	at.inventory, err = e.config.Source.Inventory(ctx, end)
	if err != nil {
		return at, err
	}
	if !followsClock {
		at.period, at.unusable = scope.recordedPeriod(at.inventory.JobSpan)
	}
	at.period = scenario.WhileAlive(scope.selector(), at.inventory, at.period)
	return at, nil
}

// timeframe is where in time a scope lies, with the inventory that was read for it.
type timeframe struct {
	inventory *history.Inventory
	period    history.Period
	unusable  error
}
