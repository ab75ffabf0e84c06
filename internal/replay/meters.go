package replay

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// meters bill one reservation during a replay. Fluid scaling changes the bill and no job, so it is billed both ways.
// The loop only notes each second, and a minute is then metered at once.
type meters struct {
	noted      servedMinute
	peakFinder peakFinder
	// shared is false for a reservation that competes with no other. That one is metered in whole steps
	// from zero, so that autoscaled is all that it was served, and its baseline is taken off later.
	shared     bool
	autoscaled hourlyMeter
	served     hourlyMeter // only if shared
}

// hourlyMeter bills some slots by the hour, with the 60-second minimum and without.
type hourlyMeter struct {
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

func newMeters(s *spec, index int) meters {
	one, meter := &s.reservations[index], hourlyMeter{Meter: capacity.NewMeter(s.epochs, index)}
	return meters{
		shared: s.keepsBaselines(), autoscaled: meter, served: meter,
		peakFinder: peakFinder{peakShape: shapeOf(one.reading.sharpnessOf(one.workloads)), epochs: s.epochs, index: index},
	}
}

// closeMinute keeps what a lender was served in a minute, meters it, and closes the hour that ends with it, if any.
func (s *simulation) closeMinute(start int) {
	end := start + history.Minute
	hourEnds := end%history.Hour == 0 && int64(end) < s.window.Period.Seconds()+history.Hour
	if s.lenderUse != nil {
		s.lenderUse.set(start, &s.all[0].noted)
	}
	for _, r := range s.all {
		if r.noted.seconds != 0 || r.peakFinder.holdsBack() {
			r.meter(s.window.Start + int64(start))
		}
		if hourEnds {
			r.autoscaled.closeHour(s.window.Start + int64(end))
		}
	}
}

// meter bills the minute that has been noted.
func (m *meters) meter(start int64) {
	if m.peakFinder.peakShape != (peakShape{}) {
		m.peakFinder.raise(start, &m.noted)
	}
	m.noted.observeAutoscaled(&m.autoscaled.Meter, start)
	if from, to := m.noted.seconds.span(); m.shared {
		m.served.ObserveEach(start+int64(from), m.noted.all[from:to])
	}
	m.noted.clear()
}

func (b *hourlyMeter) closeHour(second int64) {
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

func (b *hourlyMeter) close() bothBills {
	b.bills.under(false).levels, b.bills.under(true).levels = b.Close(), b.Needed()
	return b.bills
}
