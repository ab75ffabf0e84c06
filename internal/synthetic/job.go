package synthetic

import (
	"cmp"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// waitingUnits is work units without a slot that have the same time left.
type waitingUnits struct{ count, ticks int64 }

// runningUnits is work units that will end together.
type runningUnits struct{ count, endTick int64 }

// dispatchedUnits is work units that can take slots from the same tick.
type dispatchedUnits struct{ count, readyTick int64 }

// job is a job on its way through its stages.
type job struct {
	*arrival // its stages start with the current one
	record   history.Job

	waiting    []waitingUnits    // the last is the next to start
	dispatched []dispatchedUnits // of those, the ones on their way to a slot; the first is the next to arrive
	running    []runningUnits    // the last is the next to end
	units      int64             // waiting or running
	started    int64             // running
	width      int64             // slots that it could use now if no unit were on its way
	demand     int64             // slots that it could use now
	granted    int64
}

// beginStage queues the current stage's units. One in six takes half as long and
// one in twelve twice, so that a stage thins out instead of ending at once.
func (j *job) beginStage(tick int64, service *Service) {
	s := j.stages[0]
	j.units = max(1, s.units)
	j.width, j.demand = 0, 0
	j.dispatch(tick, service)
	odd := s.units / 12
	slow, quick := waitingUnits{odd, 2 * s.unitTicks}, waitingUnits{2 * odd, (s.unitTicks + 1) / 2}
	for _, units := range [...]waitingUnits{slow, {j.units - 3*odd, s.unitTicks}, quick} {
		if units.count > 0 {
			j.waiting = append(j.waiting, units)
		}
	}
}

// dispatch makes as many more units runnable as the stage has room for.
func (j *job) dispatch(tick int64, service *Service) {
	count := min(j.stages[0].width, j.units) - j.width
	j.width += count
	if delay := ticksOf(service.DispatchSeconds); delay > 0 && count > 0 {
		j.dispatched = append(j.dispatched, dispatchedUnits{count, tick + delay})
	} else {
		j.demand += count
	}
}

// slotsHeld returns the slots whose units have started and not ended.
func (j *job) slotsHeld() int64 { return min(j.started, j.demand) }

// useGrant starts or suspends units to match the grant, and returns the tick at which the next one ends or arrives.
func (j *job) useGrant(tick int64) (until int64) {
	wanted := j.granted
	if j.stages[0].width == 0 {
		wanted = 1 // a pause is one unit that needs no slot
	}
	for j.started > wanted {
		j.suspend(tick, j.started-wanted)
	}
	for j.started < wanted {
		j.start(tick, wanted-j.started)
	}
	until = never
	if j.started > 0 {
		until = j.running[len(j.running)-1].endTick
	}
	if len(j.dispatched) > 0 {
		until = min(until, j.dispatched[0].readyTick)
	}
	return until
}

// start gives slots to some of the next waiting units.
func (j *job) start(tick, most int64) {
	next := &j.waiting[len(j.waiting)-1]
	units := runningUnits{min(most, next.count), tick + next.ticks}
	j.started, next.count = j.started+units.count, next.count-units.count
	if next.count == 0 {
		j.waiting = j.waiting[:len(j.waiting)-1]
	}
	at := 0
	for at < len(j.running) && j.running[at].endTick > units.endTick {
		at++
	}
	if at < len(j.running) && j.running[at].endTick == units.endTick {
		j.running[at].count += units.count
	} else {
		j.running = slices.Insert(j.running, at, units)
	}
}

// suspend takes the slots of some of the units that have the most time left. They keep their progress.
func (j *job) suspend(tick, most int64) {
	last := &j.running[0]
	units := waitingUnits{min(most, last.count), last.endTick - tick}
	j.started, last.count = j.started-units.count, last.count-units.count
	j.waiting = append(j.waiting, units)
	if last.count == 0 {
		j.running = slices.Delete(j.running, 0, 1)
	}
}

// advance runs the job for some ticks within one second, and reports whether it ended.
func (j *job) advance(tick, ticks int64, service *Service) (ended bool) {
	timeline, second := &j.record.Timeline, int(tick/ticksPerSecond-j.record.FirstSecond)
	if second == timeline.Len() {
		timeline.SlotMs = append(timeline.SlotMs, 0)
	}
	timeline.SlotMs[second] += uint32(j.granted * ticks * tickMs)
	// Runnable units are a sample, so the second's last value stands.
	timeline.SetRunnable(second, service.runnable(j.width-j.granted))
	if len(j.dispatched) > 0 && j.dispatched[0].readyTick <= tick+ticks {
		j.demand, j.dispatched = j.demand+j.dispatched[0].count, j.dispatched[1:]
	}

	last := len(j.running) - 1
	if last < 0 || j.running[last].endTick > tick+ticks {
		return false
	}
	done := j.running[last].count
	j.running, j.started, j.units = j.running[:last], j.started-done, j.units-done
	if j.units > 0 {
		j.width, j.demand = j.width-done, j.demand-done
		j.dispatch(tick+ticks, service)
		return false
	}
	j.stages = j.stages[1:]
	if len(j.stages) == 0 {
		j.record.EndedMs = (tick + ticks) * tickMs
		return true
	}
	j.beginStage(tick+ticks, service)
	return false
}

// runnable returns the units that a job reports when it lacks some slots.
func (s *Service) runnable(lacking int64) uint32 {
	if lacking == 0 {
		return 0
	}
	units := int64(math.Ceil(float64(lacking) / cmp.Or(s.SlotsPerUnit, 1)))
	return uint32(min(units, cmp.Or(s.MaxRunnable, never)))
}
