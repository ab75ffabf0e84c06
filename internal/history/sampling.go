package history

import "slices"

// Budget bounds the jobs that a replay holds.
type Budget struct{ Jobs, Seconds int64 }

// DefaultBudget is about 450 MB of jobs.
var DefaultBudget = Budget{Jobs: 2_000_000, Seconds: 50_000_000}

// Sampling keeps every heavy job and one in OneIn of the rest. The zero value keeps all.
type Sampling struct {
	HeavyClass int // the lowest WorkClass that is heavy
	OneIn      int64
}

// Sample returns the sampling that fits the totals' jobs into the budget. Heavy
// jobs get up to half of it. Both figures are powers of two, so they seldom
// change from one day to the next.
func (b Budget) Sample(t *Totals) Sampling {
	var classes WorkClasses
	var light, heavy Budget
	for _, stream := range t.Streams {
		for i, class := range stream.Classes {
			classes[i].Jobs += class.Jobs
			classes[i].Seconds += class.Seconds
			light = Budget{light.Jobs + class.Jobs, light.Seconds + class.Seconds}
		}
	}
	if light.Jobs <= b.Jobs && light.Seconds <= b.Seconds {
		return Sampling{}
	}
	s := Sampling{HeavyClass: len(classes), OneIn: 2}
	for _, class := range slices.Backward(classes[:]) {
		if 2*(heavy.Jobs+class.Jobs) > b.Jobs || 2*(heavy.Seconds+class.Seconds) > b.Seconds {
			break
		}
		heavy = Budget{heavy.Jobs + class.Jobs, heavy.Seconds + class.Seconds}
		light = Budget{light.Jobs - class.Jobs, light.Seconds - class.Seconds}
		s.HeavyClass--
	}
	for heavy.Jobs+light.Jobs/s.OneIn > b.Jobs || heavy.Seconds+light.Seconds/s.OneIn > b.Seconds {
		s.OneIn *= 2
	}
	return s
}

// The lottery's constants: a Lehmer step and a square, which SQL can compute
// in 64 bits, so that every source keeps the same jobs.
const (
	LotteryModulus    = 2147483647
	LotteryMultiplier = 48271
)

// Weight returns how many jobs this one stands for, which is zero if it is dropped.
func (s Sampling) Weight(job *Job) int64 {
	if s.OneIn <= 1 || job.External {
		return 1
	}
	slotMs := job.SlotMs()
	if WorkClass(slotMs) >= s.HeavyClass {
		return 1
	}
	ticket := (job.CreatedMs + slotMs) % LotteryModulus * LotteryMultiplier % LotteryModulus
	if ticket*ticket%LotteryModulus%s.OneIn != 0 {
		return 0
	}
	return s.OneIn
}
