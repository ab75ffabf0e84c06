package capacity

import "math"

// Step is the unit in which slots are reserved and autoscaled.
const Step = 50

// HoldSeconds is how long autoscaled slots are kept after an increase.
const HoldSeconds = 60

// Dust is the slots that rounding to slot-milliseconds can add. They are neither billed nor a shortage.
const Dust = 1.5e-3

// Steps returns how many steps it takes to cover some slots.
func Steps(slots float64) int { return int(math.Ceil((slots - Dust) * (1.0 / Step))) }

// StepsOfWork is Steps for the whole slot-milliseconds of one second, of which one is dust.
func StepsOfWork(slotMs int64) int { return int(uint64(slotMs+1000*Step-2) / (1000 * Step)) }

// RoundUp returns the least multiple of Step that covers some slots.
func RoundUp(slots float64) int64 { return int64(Steps(slots)) * Step }

// Levels counts the seconds spent at each level of autoscaling, by step.
type Levels []int64

// SlotSecondsAbove returns the bill had the baseline been that many slots
// higher. Raising it by whole steps moves no increase in time, so one metered
// series prices every baseline exactly.
func (l Levels) SlotSecondsAbove(slots float64) (slotSeconds float64) {
	for steps, seconds := range l {
		slotSeconds += float64(seconds) * max(0, float64(steps*Step)-slots)
	}
	return slotSeconds
}

// Add counts some seconds at a level. Those at none are not counted.
func (l *Levels) Add(steps int, seconds int64) {
	l.reach(steps)
	(*l)[steps] += seconds * int64(min(steps, 1))
}

func (l *Levels) reach(steps int) {
	if steps >= len(*l) {
		*l = append(*l, make(Levels, steps+1-len(*l))...)
	}
}

// AddAll counts the seconds of other levels too.
func (l *Levels) AddAll(other Levels) {
	for steps, seconds := range other {
		l.Add(steps, seconds)
	}
}

// Meter bills autoscaled slots. The zero value has billed nothing.
type Meter struct {
	Fluid bool // no hold

	levels   Levels
	needed   Levels  // what levels would be if it were always fluid
	switches []int64 // the seconds still to come at which Fluid turns to its opposite

	level     int // in steps
	heldUntil int64
	next      int64 // the first second not yet billed
}

// NewMeter returns a meter that follows a reservation's Settings.Fluid from epoch to epoch.
func NewMeter(epochs []Epoch, reservation int) Meter {
	m := Meter{Fluid: epochs[0].Reservations[reservation].Fluid}
	for i, epoch := range epochs[1:] {
		if epoch.Reservations[reservation].Fluid != epochs[i].Reservations[reservation].Fluid {
			m.switches = append(m.switches, epoch.Start)
		}
	}
	return m
}

// switchUntil applies the changes of Fluid up to a second. Fluid scaling ends a hold at once.
func (m *Meter) switchUntil(second int64) {
	for len(m.switches) > 0 && m.switches[0] <= second {
		at := m.switches[0]
		if at > m.next {
			m.holdUntil(at)
			m.next = at
		}
		m.Fluid, m.heldUntil, m.switches = !m.Fluid, at, m.switches[1:]
	}
}

// Observe bills some seconds that each needed the same slots. Seconds that are
// never observed needed none.
func (m *Meter) Observe(from, seconds int64, slots float64) {
	m.observe(from, seconds, Steps(max(0, slots)))
}

func (m *Meter) observe(from, seconds int64, need int) {
	if from > m.next || len(m.switches) > 0 {
		m.billUntil(from)
	}
	m.level, m.heldUntil = m.follow(m.level, m.heldUntil, from, need)
	m.next = from + seconds
	m.levels.Add(m.level, seconds)
	m.needed.Add(need, seconds)
}

// follow is the autoscaler's rule: the level rises with the need at once, and falls with it only after a hold.
func (m *Meter) follow(level int, heldUntil, second int64, need int) (int, int64) {
	if need > level {
		heldUntil = second + HoldSeconds
	}
	if level = max(level, need); second >= heldUntil || m.Fluid {
		level = need
	}
	return level, heldUntil
}

// ObserveEach bills the slot-milliseconds of some consecutive seconds.
func (m *Meter) ObserveEach(start int64, slotMs []int64) {
	if len(slotMs) == 0 {
		return
	}
	end := start + int64(len(slotMs))
	if m.billUntil(start); len(m.switches) > 0 && m.switches[0] < end {
		for k, work := range slotMs {
			m.observe(start+int64(k), 1, StepsOfWork(work))
		}
		return
	}
	level, heldUntil := m.level, m.heldUntil
	for k, work := range slotMs {
		need := StepsOfWork(work)
		if need >= len(m.needed) {
			m.levels.reach(need)
			m.needed.reach(need)
		}
		level, heldUntil = m.follow(level, heldUntil, start+int64(k), need)
		m.levels[level]++
		m.needed[need]++
	}
	m.levels[0], m.needed[0] = 0, 0
	m.level, m.heldUntil, m.next = level, heldUntil, end
}

// holdUntil bills the seconds without need from the last one billed until another.
func (m *Meter) holdUntil(second int64) {
	if m.level > 0 && !m.Fluid {
		m.levels[m.level] += max(0, min(second, m.heldUntil)-m.next)
	}
	if m.Fluid || second > m.heldUntil {
		m.level = 0
	}
}

// BilledBefore returns the slot-seconds billed before a second. Later
// observations must not precede it.
func (m *Meter) BilledBefore(second int64) float64 {
	return m.LevelsBefore(second).SlotSecondsAbove(0)
}

// LevelsBefore is BilledBefore by level. The result changes with later observations.
func (m *Meter) LevelsBefore(second int64) Levels {
	m.billUntil(second)
	return m.levels
}

func (m *Meter) billUntil(second int64) {
	m.switchUntil(second)
	if second > m.next {
		m.holdUntil(second)
		m.next = second
	}
}

// Hold is the slots that a meter goes on billing. Meters with equal holds bill the same from then on.
type Hold struct {
	steps int
	until int64
}

// HoldAt bills the seconds before one, as LevelsBefore does, and returns what is held then.
func (m *Meter) HoldAt(second int64) Hold {
	m.billUntil(second)
	return Hold{m.level, max(second, m.heldUntil)}
}

// Include adds what another meter has billed so far.
func (m *Meter) Include(other *Meter) {
	m.levels.AddAll(other.levels)
	m.needed.AddAll(other.needed)
}

// Forget takes back what has been billed before a second.
func (m *Meter) Forget(second int64) {
	clear(m.LevelsBefore(second))
	clear(m.needed)
}

// Needed returns what fluid scaling would have billed so far. The result changes with later observations.
func (m *Meter) Needed() Levels { return m.needed }

// Close lets the last hold run out and returns all that was billed.
func (m *Meter) Close() Levels {
	m.billUntil(math.MaxInt64)
	return m.levels
}
