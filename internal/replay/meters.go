package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// meters bill one reservation during a replay. Fluid scaling changes the bill and no job, so both ways are metered.
// The loop only notes each second, and a minute is then metered at once.
type meters struct {
	noted      servedMinute
	anyNoted   bool
	peakFinder peakFinder
	// shared is false for a reservation that competes with no other. That one is metered in whole steps
	// from zero, so that autoscaled is all that it was served, and its baseline is taken off later.
	shared     bool
	autoscaled bothMeters
	served     bothMeters      // only if shared
	series     *history.Series // of the slots served, if it may lend
}

// servedMinute is the slot-milliseconds that a reservation is served in each second of a minute.
type servedMinute struct{ all, autoscaled [history.Minute]int64 }

// note takes a second of the minute.
func (m *servedMinute) note(second uint, c *capacity.Claim) {
	m.all[second], m.autoscaled[second] = slotMsOf(capacity.Lesser(c.Demand, c.Open)), slotMsOf(c.Autoscaled)
}

func (m *servedMinute) autoscales() bool { return m.autoscaled != [history.Minute]int64{} }

// bothMeters bill the same slots with the 60-second minimum and without.
type bothMeters struct {
	capacity.Meter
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
	one, both := &s.reservations[index], bothMeters{Meter: capacity.NewMeter(s.epochs, index)}
	m := meters{
		shared: s.keepsBaselines(), autoscaled: both, served: both,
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

func (m *meters) note(second uint, c *capacity.Claim) {
	m.anyNoted = true
	m.noted.note(second, c)
}

// noteAllServed takes a minute in which all demand is served, some slots of it without autoscaling.
func (m *meters) noteAllServed(demand *[history.Minute]uint32, perSlot, standing float64) {
	m.anyNoted = true
	unbilled, slotsPerWork := slotMsOf(standing), 1/perSlot
	for k, work := range demand {
		served := slotMsOf(float64(work) * slotsPerWork)
		m.noted.all[k], m.noted.autoscaled[k] = served, max(0, served-unbilled)
	}
}

// closeMinute meters a minute, and records what each reservation was billed in the hour that ends with it, if any.
func (s *simulation) closeMinute(start int) {
	end := start + history.Minute
	hourEnds := end%history.Hour == 0 && int64(end) < s.window.Period.Seconds()+history.Hour
	for _, r := range s.all {
		if !r.neverShort && (r.anyNoted || r.peakFinder.holdsBack()) {
			r.meter(s.window.Start + int64(start))
		}
		if hourEnds {
			r.autoscaled.closeHour(s.window.Start + int64(end))
		}
	}
}

// meter bills the minute that has been noted.
func (m *meters) meter(start int64) {
	if m.series != nil && m.anyNoted {
		var served [history.Minute]uint32
		for k, slotMs := range m.noted.all {
			served[k] = uint32(min(slotMs, math.MaxUint32))
		}
		m.series.AddRun(start, served[:])
	}
	if m.peakFinder.peakShape != (peakShape{}) {
		m.peakFinder.raise(start, &m.noted)
	}
	if m.noted.autoscales() {
		m.autoscaled.ObserveMinute(start, &m.noted.autoscaled)
	}
	if m.shared {
		m.served.ObserveMinute(start, &m.noted.all)
	}
	m.noted, m.anyNoted = servedMinute{}, false
}

func (b *bothMeters) closeHour(second int64) {
	for i, levels := range []capacity.Levels{b.LevelsBefore(second), b.Needed()} {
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
	b.bills.under(false).levels, b.bills.under(true).levels = b.Close(), b.Needed()
	return b.bills
}
