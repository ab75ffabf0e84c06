package usage

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Account says where one reservation's slots came from. Amounts are slot-seconds.
type Account struct {
	Used     float64
	Borrowed float64
	Metered  float64   // autoscale, by the service's rules applied to the usage
	Hourly   []float64 // autoscale by hour from the window's start: as reported where that is exact, else as metered
	Excess   float64   // beyond all the slots that are ever open to it; never billed
	Bill     Bill
	Billed   []history.BilledMinute // as reported

	BusySeconds      int64
	BorrowingSeconds int64
	MaxedSeconds     int64 // with autoscale at its limit
	AtPeak           *Seconds
	Surplus          []Surplus // by minute from the window's start; nil if there is none
}

// Surplus is what usage exceeded capacity by, and that capacity, on average over a minute's seconds at peak.
type Surplus struct{ Slots, Open float32 }

// roundingSlots is the excess that rounding each job's slot time can cause.
const roundingSlots = 0.5

// Settle accounts for a pool's observed usage, second by second.
func Settle(window history.Window, epochs []capacity.Epoch, reservations []Reservation) []Account {
	s := settlement{window: window, schedule: capacity.NewSchedule(epochs)}
	s.accounts, s.demands = make([]openAccount, len(reservations)), make([]Demand, len(reservations))
	for i, reservation := range reservations {
		s.demands[i] = Demand{Load: reservation.Load, Growth: 1}
		s.accounts[i] = openAccount{billed: reservation.Billed, meter: capacity.NewMeter(epochs, i)}
		s.accounts[i].Billed = reservation.Billed
		s.accounts[i].AtPeak = NewSeconds(window.Period)
		s.accounts[i].Hourly = make([]float64, history.CeilTo(window.Period.Seconds(), history.Hour)/history.Hour)
	}
	for start := window.Start; start < window.End; start += history.Minute {
		s.settleMinute(start)
	}
	accounts := make([]Account, len(reservations))
	for i := range s.accounts {
		accounts[i] = s.accounts[i].Account
		accounts[i].Metered = s.accounts[i].meter.Close().SlotSecondsAbove(0)
	}
	return accounts
}

// settlement is a pool's accounts while they are being written.
type settlement struct {
	window   history.Window
	schedule capacity.Schedule
	accounts []openAccount
	demands  []Demand
	minute   BusyMinute
}

// openAccount is an account that is being written.
type openAccount struct {
	Account
	billed []history.BilledMinute // from this minute on
	meter  capacity.Meter

	minute, previous minuteSums
	meteredSoFar     float64
}

// minuteSums is what one minute of a reservation adds up to.
type minuteSums struct {
	used, metered, borrowed           float64
	peakSlots, peakFixed              float64 // the second is without autoscaled slots
	fullSeconds, fullOpen, fullExcess float64 // over its seconds at peak
}

func (s *settlement) settleMinute(start int64) {
	if s.minute.Load(start, s.demands); !s.settleWithinBaselines(start) {
		for k := range int64(history.Minute) {
			s.settleSecond(start+k, s.minute.Explain(s.schedule.At(start+k), k))
		}
	}
	for i := range s.accounts {
		s.closeMinute(&s.accounts[i], start)
	}
}

// settleWithinBaselines settles a minute at once, and reports true, if no reservation comes near its baseline in it.
func (s *settlement) settleWithinBaselines(start int64) bool {
	for _, r := range s.minute.busy {
		baseline := float64(s.schedule.Settings(start, r.index).Baseline)
		if r.peakSlots() >= peakShare*baseline-1 || !s.schedule.Lasts(start+history.Minute) {
			return false
		}
	}
	for _, r := range s.minute.busy {
		for _, slotMs := range r.slotMs {
			if slotMs > 0 {
				s.accounts[r.index].use(r.slots(slotMs), 0)
			}
		}
	}
	return true
}

func (a *openAccount) use(slots, autoscaled float64) {
	a.Used, a.minute.used = a.Used+slots, a.minute.used+slots
	a.BusySeconds++
	if slots > a.minute.peakSlots {
		a.minute.peakSlots, a.minute.peakFixed = slots, slots-autoscaled
	}
}

func (s *settlement) settleSecond(second int64, claims capacity.Claims) {
	for i := range claims {
		c := &claims[i]
		s.accounts[c.Reservation].enter(second, c)
		if c.Demand > c.Open+roundingSlots {
			// A borrower's running units may keep idle slots for a moment after their owner wants them back.
			reach, _ := s.schedule.Epoch(second).Alone(c.Reservation)
			s.accounts[c.Reservation].Excess += max(0, c.Demand-float64(reach))
		}
	}
}

func (a *openAccount) enter(second int64, c *capacity.Claim) {
	if c.Autoscaled > 0 {
		a.meter.Observe(second, 1, c.Autoscaled)
	}
	a.use(c.Demand, c.Autoscaled)
	if c.Borrowed > 0 {
		a.minute.borrowed += c.Borrowed
		a.BorrowingSeconds++
	}
	if !atPeak(c.Demand, c.Open) && c.Open > 0 {
		return
	}
	if c.Open > 0 {
		a.AtPeak.Add(second)
	}
	if c.Autoscaled > 0 {
		a.MaxedSeconds++
	}
	a.minute.fullSeconds++
	a.minute.fullOpen += c.Open
	if excess := c.Demand - c.Open; excess > roundingSlots {
		a.minute.fullExcess += excess
	}
}

func (s *settlement) closeMinute(a *openAccount, start int64) {
	m := &a.minute
	if m.fullExcess > 0 {
		if a.Surplus == nil {
			a.Surplus = make([]Surplus, s.window.Period.Seconds()/history.Minute+1)
		}
		a.Surplus[(start-s.window.Start)/history.Minute] = Surplus{
			Slots: float32(m.fullExcess / m.fullSeconds), Open: float32(m.fullOpen / m.fullSeconds),
		}
	}
	soFar := a.meter.BilledBefore(start + history.Minute)
	m.metered, a.meteredSoFar = soFar-a.meteredSoFar, soFar
	a.Borrowed += m.borrowed

	autoscaled := m.metered
	// A window that does not start on a whole minute is compared with bills up to a minute off, which evens out.
	if len(a.billed) > 0 && a.billed[0].Start < start+history.Minute {
		a.Bill.add(a.billed[0], a.minute, a.previous)
		if a.billed[0].Exact {
			autoscaled = float64(a.billed[0].SlotSeconds)
		}
		a.billed = a.billed[1:]
	}
	a.Hourly[(start-s.window.Start)/history.Hour] += autoscaled
	a.previous, a.minute = a.minute, minuteSums{}
}
