package replay

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// cappedShare is the share of a cap from which a project counts as held by it. Google calls caps approximate.
const cappedShare = 0.9

// fullness is how close jobs came to running out of slots.
type fullness uint8

const (
	roomy fullness = iota
	busy           // usage is an average, so the slots may have run out for a part of the second
	full
	stalled // not full, but a job has waited too long for that to be background wait
)

// busyShare is the share of a reservation's own slots from which a second is busy.
const busyShare = 0.5

// fullnessIn returns the highest in some seconds from one on. Runnable units are read at a second's end,
// so the next one counts too.
func (w *observedWorkload) fullnessIn(second, seconds int64) fullness {
	var highest fullness
	for ; seconds > 0 && highest < full; second, seconds = second+history.Minute, seconds-history.Minute {
		minute, within := w.fullnessFrom(second), secondSet(1)<<min(seconds, history.Minute)-1
		highest = max(highest, fullness(oneIf(minute.busy&within != 0)+oneIf(minute.full&within != 0)))
	}
	return highest
}

// minuteFullness is the seconds of a minute that were at least busy, and those that were full.
type minuteFullness struct{ busy, full secondSet }

func (m minuteFullness) at(second int) fullness {
	return fullness(oneIf(m.busy.has(second)) + oneIf(m.full.has(second)))
}

// fullnessFrom returns that of sixty seconds. Where the settings are not known, every second is full.
func (w *observedWorkload) fullnessFrom(second int64) minuteFullness {
	if w.place.epochs == nil && w.Reservation != history.OnDemand {
		return minuteFullness{wholeMinute, wholeMinute}
	}
	full := secondSet(w.place.account.AtPeak.From(second) | w.capped.From(second))
	busy := full | secondSet(w.place.busy.From(second))
	return minuteFullness{busy | busy>>1, full | full>>1}
}

func (r *record) findBusy(place *realPlace) {
	place.busy = usage.NewSeconds(r.window.Period)
	schedule := capacity.NewSchedule(place.epochs)
	for second, slotMs := range r.loadOf(place).Busy {
		if float64(slotMs)/1000 >= busyShare*float64(schedule.Settings(second, place.index).MaxSlots) {
			place.busy.Add(second)
		}
	}
}

// loadOf returns the usage of all of a place's work.
func (r *record) loadOf(place *realPlace) *history.Series {
	var loads []*history.Series
	for _, w := range place.workloads {
		if load := r.observed[w].stream.totals.Load; !slices.Contains(loads, load) {
			loads = append(loads, load)
		}
	}
	return history.Sum(r.window.Period, loads...)
}

// capOf returns the most slots that a workload's project could have at a second, or zero if it had no cap.
func (w *observedWorkload) capOf(second int64) int64 {
	if w.Reservation == history.OnDemand {
		return capacity.OnDemandProjectSlots
	}
	epochs := w.place.epochs
	i, _ := slices.BinarySearchFunc(epochs[:len(epochs)-1], second+1, func(e capacity.Epoch, end int64) int {
		return cmp.Compare(e.End, end)
	})
	return w.place.capOf(w.Project, epochs[i].Reservations[w.place.index].ProjectCap).Slots
}

// findLimits finds the seconds in which each project of a place reached its cap, or a limit of on-demand work.
// Those limits are soft, so whoever was seen to use more on demand keeps that much, and its assumed bursts.
func (r *record) findLimits(name string, place *realPlace) {
	hasCap := func(e capacity.Epoch) bool { return e.Reservations[place.index].ProjectCap.Slots > 0 }
	reaches := func(slotMs uint32, limit int64) bool {
		return limit > 0 && float64(slotMs)/1000 >= cappedShare*float64(limit)
	}
	bursts := 1.0
	if place.mostlyCoarse() {
		bursts = usualBurstiness * largeJobFactor
	}
	var onDemand *history.Series
	if name == history.OnDemand {
		onDemand = r.loadOf(place)
		r.onDemandSlots = max(r.onDemandSlots, capacity.RoundUp(float64(onDemand.Peak())/1000))
	}
	capped := place.epochs != nil && (len(place.caps) > 0 || slices.ContainsFunc(place.epochs, hasCap))
	if !capped && bursts*float64(onDemand.Peak())/1000 < cappedShare*capacity.OnDemandProjectSlots {
		return
	}
	projects := map[*project][]int{}
	for _, w := range place.workloads {
		projects[r.observed[w].project] = append(projects[r.observed[w].project], w)
	}
	for p, workloads := range projects {
		load, seconds := history.NewSeries(r.window.Period), usage.NewSeconds(r.window.Period)
		for _, source := range r.sourcesOf(workloads) {
			r.sources[source].AddTo(load, &r.window)
		}
		for second, slotMs := range load.Busy {
			if reaches(slotMs, r.observed[workloads[0]].capOf(second)) ||
				reaches(onDemand.At(second), capacity.OnDemandOrganizationSlots) {
				seconds.Add(second)
			}
		}
		for _, w := range workloads {
			r.observed[w].capped = seconds
		}
		if onDemand != nil {
			p.onDemandSlots = max(p.onDemandSlots, bursts*float64(load.Peak())/1000)
		}
	}
}
