package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// meters bill one reservation during a replay. Fluid scaling changes the bill and no job, so both ways are metered.
type meters struct {
	windowEnd  int64
	peakFinder peakFinder
	// shared is false for a reservation that competes with no other. That one is metered in whole steps
	// from zero, so that autoscaled is all that it was served, and its baseline is taken off later.
	shared     bool
	autoscaled bothMeters
	served     bothMeters // only if shared
	overtime   capacity.Meter
	series     *history.Series // of the slots served, if it may lend
}

// bothMeters bill the same slots with the 60-second minimum and without.
type bothMeters struct {
	held  capacity.Meter
	fluid capacity.Levels
	bills bothBills
}

// bothBills are by whether scaling is fluid.
type bothBills [2]bill

// bill is the levels of autoscaling in a replay.
type bill struct {
	levels capacity.Levels
	hours  [][]uint16 // likewise, for each hour of the window
}

func (b *bothBills) under(fluid bool) *bill {
	if fluid {
		return &b[1]
	}
	return &b[0]
}

func newMeters(window history.Window, s *spec, index int) meters {
	one, both := &s.reservations[index], bothMeters{held: capacity.NewMeter(s.epochs, index)}
	m := meters{
		windowEnd: window.End, shared: s.shared(), autoscaled: both, served: both, overtime: capacity.Meter{Fluid: true},
		peakFinder: peakFinder{peakShape: shapeOf(one.reading.sharpnessOf(one.workloads)), epochs: s.epochs, index: index},
	}
	if s.mayLend {
		m.series = newServedSeries(window)
	}
	return m
}

func newServedSeries(window history.Window) *history.Series {
	return history.NewSeries(history.Period{Start: window.Start, End: window.End + overtime + history.Minute})
}

func (b *bothMeters) observe(second, seconds, slotMs int64) {
	steps := capacity.StepsOfWork(slotMs)
	b.held.ObserveSteps(second, seconds, steps)
	b.fluid.Add(steps, seconds)
}

// serve meters the slot-milliseconds of a second. Its peak is billed a second later, once it is known.
func (m *meters) serve(second, served, autoscaled int64) {
	if m.series != nil {
		m.series.Add(second, uint32(min(served, math.MaxUint32)))
	}
	if m.peakFinder.peakShape != (peakShape{}) {
		second, served, autoscaled = m.peakFinder.next(second, served, autoscaled)
		second++
	}
	m.observe(second, 1, served, autoscaled)
}

// flush meters the second that is held back, if any.
func (m *meters) flush() {
	if m.peakFinder.served > 0 {
		held, served, autoscaled := m.peakFinder.flush()
		m.observe(held+1, 1, served, autoscaled)
	}
}

func (m *meters) observe(second, seconds, served, autoscaled int64) {
	if autoscaled > 0 {
		m.autoscaled.observe(second, seconds, autoscaled)
	}
	if m.shared && served > 0 {
		m.served.observe(second, seconds, served)
	}
}

// bill meters some seconds of a claim.
func (m *meters) bill(c *capacity.Claim, second, seconds int64) {
	served := capacity.Lesser(c.Demand, c.Open)
	if seconds == 1 {
		m.serve(second, slotMsOf(served), slotMsOf(c.Autoscaled))
	} else {
		m.flush()
		m.observe(second+1, seconds, slotMsOf(served), slotMsOf(c.Autoscaled))
	}
	switch {
	case second < m.windowEnd:
	case m.shared:
		m.overtime.Observe(second, seconds, served-c.Autoscaled)
	default:
		m.overtime.Observe(second, seconds, c.Autoscaled)
	}
}

// billMinute meters a minute of the window in which all demand is served, some slots of it without autoscaling.
func (m *meters) billMinute(start int64, demand *[history.Minute]uint32, perSlot, standing float64) {
	unbilled, slotsPerWork := slotMsOf(standing), 1/perSlot
	for k, work := range demand {
		if work > 0 {
			served := slotMsOf(float64(work) * slotsPerWork)
			m.serve(start+int64(k), served, max(0, served-unbilled))
		}
	}
}

// closeHour is called at each minute. It records what each reservation was billed in the hour that ends then, if any.
func (s *simulation) closeHour(now int) {
	if now%history.Hour != 0 && now != s.end() {
		return
	}
	second := s.window.Start + int64(now)
	hourEnds := now%history.Hour == 0 && int64(now) < s.window.Period.Seconds()+history.Hour
	for _, r := range s.all {
		if r.peakFinder.second < second-1 {
			r.flush()
		}
		if hourEnds {
			r.autoscaled.closeHour(second)
		}
	}
}

func (b *bothMeters) closeHour(second int64) {
	for i, levels := range []capacity.Levels{b.held.LevelsBefore(second), b.fluid} {
		bill := &b.bills[i]
		bill.levels = append(bill.levels, make(capacity.Levels, len(levels)-len(bill.levels))...)
		used := len(levels)
		for used > 0 && levels[used-1] == bill.levels[used-1] {
			used--
		}
		hour := make([]uint16, used)
		for step := range hour {
			hour[step], bill.levels[step] = uint16(levels[step]-bill.levels[step]), levels[step]
		}
		bill.hours = append(bill.hours, hour)
	}
}

func (b *bothMeters) close() bothBills {
	b.bills.under(false).levels, b.bills.under(true).levels = b.held.Close(), b.fluid
	return b.bills
}
