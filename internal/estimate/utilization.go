package estimate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Utilization reports what a scope used.
func (e *Estimator) Utilization(ctx context.Context, scope Scope) (*result.Utilization, error) {
	return remembered(ctx, e, question{scope: scope}, scope, func(s *subject) (*result.Utilization, error) {
		if err := cmp.Or(s.unusable, s.missing()); err != nil {
			return nil, err
		}
		return e.utilization(ctx, s)
	})
}

func (e *Estimator) utilization(ctx context.Context, s *subject) (*result.Utilization, error) {
	d, u := s.data, &result.Utilization{}
	var jobs *jobHistory
	var rest sync.WaitGroup
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		jobs, err = e.jobHistory(groupCtx, d, s.streams)
		if err == nil {
			rest.Go(func() { jobs.dependencies() }) // This is the longest step, so it starts first.
		}
		return err
	})
	group.Go(func() error {
		u.AllHours = s.hours()
		return nil
	})
	whole := s.profile().Over(d.window().Period)
	at := whole.Percentiles(50, 90, 95, 99)
	u.Usage, u.P90Slots, u.P95Slots = usageOf(whole, at[0], at[3]), at[1], at[2]
	u.Daily, u.SlotHours = s.intervals(history.Day), slotHours(whole.SlotMs)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	u.Hourly = u.AllHours[max(0, len(u.AllHours)-result.MaxHourly):]
	byID, all := d.projects(s.streams)
	u.JobCount, u.TopProjects = all.Jobs, topProjects(byID, all)
	u.Reservations, u.Commitments = s.liveReservations(), s.liveCommitments()
	if limits := s.limits(); len(limits) > 0 {
		s.addCapacity(u, limits, whole.SlotMs)
	}
	bill := s.paid()
	u.MonthlyCost = moneyIf(bill.known, bill.total())

	rest.Go(func() { u.JobDurationSeconds, u.PeakPeriods = s.durations(), s.peakPeriods(jobs) })
	u.ByProject = s.byProject(jobs, bill)
	rest.Wait()
	findings := slices.Concat(e.historyFindings(s), s.readings(nil), onDemandFindings(s.onDemandWork()))
	u.Common = s.common(0, append(findings, jobs.findings()...))
	return u, context.Cause(ctx)
}

func usageOf(spread usage.Spread, p50, p99 float64) result.Usage {
	return result.Usage{
		AverageSlots: result.Round(spread.AverageSlots()), P50Slots: p50, P99Slots: p99, PeakSlots: spread.PeakSlots(),
	}
}

// intervals describes each UTC hour or day that is not wholly excluded.
func (s *subject) intervals(length int64) []result.Interval {
	window, limits, intervals := s.data.window(), s.limits(), []result.Interval{}
	for start := history.FloorTo(window.Start, length); start < window.End; start += length {
		period := history.Period{Start: start, End: start + length}
		if spread := s.profile().Over(period); spread.Seconds > 0 {
			at := spread.Percentiles(50, 99)
			intervals = append(intervals, result.Interval{
				StartTime: history.Format(start), Usage: usageOf(spread, at[0], at[1]),
				Capacity: capacityOver(limits, window, period, spread.SlotMs), PeakSeconds: s.peaks().Count(period),
			})
		}
	}
	return intervals
}

// capacityOver returns the highest capacity in a period, and how full some usage made it.
func capacityOver(limits usage.Limits, window history.Window, period history.Period, slotMs int64) result.Capacity {
	if len(limits) == 0 {
		return result.Capacity{}
	}
	highest, slotSeconds := limits.Over(window, period)
	c := result.Capacity{MaxSlots: &highest.MaxSlots, BaselineSlots: &highest.Baseline, CommittedSlots: &highest.Committed}
	if slotSeconds > 0 {
		c.UtilizationPercent = new(result.Round(percent(float64(slotMs)/1000, float64(slotSeconds))))
	}
	return c
}

func (s *subject) limits() usage.Limits {
	switch r := s.reservation(); {
	case r != nil:
		return usage.LimitsOf(r.pool.epochs, r.index)
	case s.scope.Edition != "" && (len(s.reservations) > 0 || len(s.streams) == 0):
		return usage.LimitsOf(s.pool().epochs, usage.WholePool)
	default:
		return nil
	}
}

func (s *subject) findPeaks() *usage.Seconds {
	switch {
	case len(s.limits()) == 0:
		return s.profile().SecondsFrom(s.profile().Over(s.data.window().Period).Percentiles(99)[0])
	case s.scope.Edition != "":
		return s.profile().PoolPeaks(s.pool().epochs)
	default:
		return s.reservation().account().AtPeak
	}
}

// addCapacity adds the slots that the scope had, and those that it was billed for.
func (s *subject) addCapacity(u *result.Utilization, limits usage.Limits, slotMs int64) {
	window := s.data.window()
	u.Capacity = capacityOver(limits, window, history.Period{Start: window.End - 1, End: window.End}, 0)
	if r := s.reservation(); r != nil && r.Live == nil && r.Changes[len(r.Changes)-1].At <= window.End {
		// The window ends with the reservation, so its last second may still have had the slots.
		u.MaxSlots, u.BaselineSlots = new(int64(0)), new(int64(0))
	}
	u.UtilizationPercent = capacityOver(limits, window, window.Period, slotMs).UtilizationPercent
	u.SaturatedPercent = new(result.Round(percent(float64(s.peaks().Count(window.Period)), float64(window.Seconds()))))
	var borrowed, billed float64
	for _, r := range s.reservations {
		borrowed, billed = borrowed+r.account().Borrowed, billed+r.account().Autoscaled()
	}
	u.LowestMaxSlots = math.MaxInt64
	for _, limit := range limits {
		standing := limit.Baseline
		if s.scope.Edition != "" {
			standing = max(standing, limit.Committed)
		}
		billed += float64(standing * window.SecondsOf(limit.Period))
		if limit.MaxSlots > 0 {
			u.LowestMaxSlots, u.HighestMaxSlots = min(u.LowestMaxSlots, limit.MaxSlots), max(u.HighestMaxSlots, limit.MaxSlots)
		}
	}
	u.LowestMaxSlots = min(u.LowestMaxSlots, u.HighestMaxSlots)
	u.BorrowedSlotHours = new(result.Round(borrowed / history.Hour))
	u.BilledSlotHours = new(result.Round(billed / history.Hour))
}

// finished counts the scope's finished jobs by their duration.
func (s *subject) finished() (durations history.Durations) {
	for _, stream := range s.streams {
		durations.AddAll(s.data.totals.Streams[stream].Durations)
	}
	return durations
}

func (s *subject) durations() *result.Durations {
	at := usage.DurationPercentiles(s.finished(), 50, 90, 95, 99)
	if at == nil {
		return nil
	}
	return &result.Durations{P50: at[0], P90: at[1], P95: at[2], P99: at[3]}
}

// maxTopProjects bounds the lists of projects.
const maxTopProjects = 10

func topProjects(byID map[string]history.ProjectTotals, all history.ProjectTotals) []result.ProjectUsage {
	top := []result.ProjectUsage{}
	for id, project := range byID {
		top = append(top, result.ProjectUsage{
			Project: id, SlotHours: slotHours(project.SlotMs), JobCount: project.Jobs,
			SharePercent: result.Round(percent(float64(project.SlotMs), float64(all.SlotMs))),
		})
	}
	slices.SortFunc(top, func(a, b result.ProjectUsage) int {
		return cmp.Or(cmp.Compare(b.SlotHours, a.SlotHours), cmp.Compare(a.Project, b.Project))
	})
	return top[:min(len(top), maxTopProjects)]
}

func slotHours(slotMs int64) float64 { return result.Round(float64(slotMs) / 1000 / history.Hour) }
