package sizing

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// Schedule is the reservations of an edition that timers resize. Each is replayed at one size that
// stands for its timer, and a setup that leaves it that size is billed for its baselines as they really changed.
type Schedule struct {
	Timers  map[int]Timer // by reservation
	Periods []SchedulePeriod
}

// Timer is one such reservation.
type Timer struct {
	Size        scenario.Size
	BilledShare float64 // of the autoscaling at that size; the rest was really baseline
}

// SchedulePeriod is all the time in which the timers had set the same baselines.
type SchedulePeriod struct {
	Baselines map[int]int64 // by reservation
	Share     float64       // of the window
	Hourly    []float64     // its share of each of Location.Hours
}

// billingPeriod is a period with the pool that a setup has in it.
type billingPeriod struct {
	SchedulePeriod
	pool capacity.Pool
}

func (s Schedule) applies(setup scenario.Scenario, reservation int) bool {
	timer, exists := s.Timers[reservation]
	return exists && timer.Size == scenario.SizeOf(setup.Reservations[reservation].Settings)
}

func (s Schedule) billedShare(setup scenario.Scenario, reservation int) float64 {
	if !s.applies(setup, reservation) {
		return 1
	}
	return s.Timers[reservation].BilledShare
}

// periodsOf returns a single period, the whole window, where there is no timer.
func (s Schedule) periodsOf(setup scenario.Scenario, edition history.Edition) (periods []billingPeriod) {
	if len(s.Periods) == 0 {
		return []billingPeriod{{SchedulePeriod{Share: 1}, setup.Pool(edition)}}
	}
	for _, period := range s.Periods {
		pool := setup.Pool(edition)
		for i, baseline := range period.Baselines {
			if s.applies(setup, i) {
				pool.Reservations[i].Baseline = baseline
			}
		}
		periods = append(periods, billingPeriod{period, pool})
	}
	return periods
}
