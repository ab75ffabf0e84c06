package explain

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Hours describes each UTC hour that is not wholly excluded.
func Hours(s *usage.Scope) []result.Interval { return intervals(s, history.Hour) }

// periodsOf returns a window's UTC hours or days, except those that are wholly excluded.
func periodsOf(window history.Window, length int64) (periods []history.Period) {
	for start := history.FloorTo(window.Start, length); start < window.End; start += length {
		if period := (history.Period{Start: start, End: start + length}); window.SecondsOf(period) > 0 {
			periods = append(periods, period)
		}
	}
	return periods
}

func intervals(s *usage.Scope, length int64) (described []result.Interval) {
	window, limits := s.Location.Window(), s.Limits()
	for _, period := range periodsOf(window, length) {
		spread := s.Profile().Over(period)
		at := spread.Percentiles(50, 99)
		described = append(described, result.Interval{
			StartTime: history.Format(period.Start), Usage: usageOf(spread, at[0], at[1]),
			Capacity: capacityOver(limits, window, period, spread.SlotMs), PeakSeconds: s.Peaks().Count(period),
		})
	}
	return described
}

func usageOf(spread usage.Spread, p50, p99 float64) result.Usage {
	return result.Usage{
		AverageSlots: result.Round(spread.AverageSlots()), P50Slots: p50, P99Slots: p99, PeakSlots: spread.PeakSlots(),
	}
}

// capacityOver returns the highest capacity in a period, and how full some usage made it.
func capacityOver(limits usage.Limits, window history.Window, period history.Period, slotMs int64) result.Capacity {
	if len(limits) == 0 {
		return result.Capacity{}
	}
	highest, slotSeconds := limits.Over(window, period)
	c := result.Capacity{MaxSlots: &highest.MaxSlots, BaselineSlots: &highest.Baseline, CommittedSlots: &highest.Committed}
	if slotSeconds > 0 {
		c.UtilizationPercent = new(result.Round(usage.Percent(float64(slotMs)/1000, float64(slotSeconds))))
	}
	return c
}

// addCapacity adds the slots that the scope had, and those that it was billed for.
func addCapacity(u *result.Utilization, s *usage.Scope, slotMs int64) {
	window, limits := s.Location.Window(), s.Limits()
	if len(limits) == 0 {
		return
	}
	u.Capacity = capacityOver(limits, window, history.Period{Start: window.End - 1, End: window.End}, 0)
	if r := s.Single(); r != nil && r.Live == nil && r.Changes[len(r.Changes)-1].At <= window.End {
		// The window ends with the reservation, so its last second may still have had the slots.
		u.MaxSlots, u.BaselineSlots = new(int64(0)), new(int64(0))
	}
	u.UtilizationPercent = capacityOver(limits, window, window.Period, slotMs).UtilizationPercent
	atPeak := float64(s.Peaks().Count(window.Period))
	u.SaturatedPercent = new(result.Round(usage.Percent(atPeak, float64(window.Seconds()))))
	var borrowed, billed float64
	for _, r := range s.Reservations {
		borrowed, billed = borrowed+r.Account().Borrowed, billed+r.Account().Autoscaled()
	}
	u.LowestMaxSlots = math.MaxInt64
	for _, limit := range limits {
		standing := limit.Baseline
		if s.Edition != "" {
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

func durations(s *usage.Scope) *result.Durations {
	at := usage.DurationPercentiles(s.Streams.Finished(), 50, 90, 95, 99)
	if at == nil {
		return nil
	}
	return &result.Durations{P50: at[0], P90: at[1], P95: at[2], P99: at[3]}
}
