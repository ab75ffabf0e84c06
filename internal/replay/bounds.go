package replay

import "math"

// Throttled returns the share of observed job time that more slots would have saved.
func (f *LaneFacts) Throttled() float64 {
	if f.Observed.Total == 0 {
		return 0
	}
	return max(0, 1-f.Unthrottled.Total/f.Observed.Total)
}

// Doubt returns by what share the waiting that a replay finds may fall short.
func (f *LaneFacts) Doubt() float64 {
	return 0.1 + 0.2*f.Throttled() + math.Abs(f.DurationErrorPercent)/100 + f.Pending
}

// Range returns bounds on a scenario's total job time, in seconds.
func (f *LaneFacts) Range(o *LaneOutcome) (low, high float64) {
	least, most := min(o.Times.Total, o.Cautious.Total), max(o.Times.Total, o.Cautious.Total)
	return least - f.Doubt()*math.Abs(least-f.Observed.Total), most + f.Doubt()*math.Abs(most-f.Observed.Total)
}

// Change returns bounds on how much total job time changes from one outcome to another, in seconds.
func (f *LaneFacts) Change(from, to *LaneOutcome) (low, high float64) {
	central, cautious := to.Times.Total-from.Times.Total, to.Cautious.Total-from.Cautious.Total
	least, most := min(central, cautious), max(central, cautious)
	return least - f.Doubt()*math.Abs(least), most + f.Doubt()*math.Abs(most)
}

// AsObserved returns the durations that the jobs really had.
func (f *LaneFacts) AsObserved() *LaneOutcome {
	return &LaneOutcome{Times: f.Observed, Cautious: f.Observed}
}
