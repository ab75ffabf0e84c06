package billing

import (
	"cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Unused stands among projects for the slots that no job can be charged for.
const Unused = "(unused)"

// ProjectCosts shares the slots of a replayed bill among the projects. The work is taken to ask for slots when it
// really used them. Each workload's load is an average over its known seconds.
func (t Tariff) ProjectCosts(
	location *usage.Location, work *scenario.Work, s scenario.Scenario, bill *Statement, knownSeconds []int64,
) map[string]float64 {
	loads := loadsOf(location, work, s)
	chargeback := t.Chargeback(bill, bill.Pools, func(name string) usage.Demand {
		return usage.Demand{Load: loads[s.Index(name)], Growth: cmp.Or(s.Reservations[s.Index(name)].Growth, 1)}
	})
	parts := make([]Part, len(work.Workloads))
	for place, r := range s.Reservations {
		var slotMs, stretched float64
		for _, k := range s.WorkloadsIn(place) {
			stretch, own := float64(t.Window.Seconds())/float64(knownSeconds[k]), work.Workloads[k].SlotMs
			parts[k] = Part{Reservation: r.Name, SlotMs: own, Scale: stretch * cmp.Or(r.Growth, 1)}
			slotMs, stretched = slotMs+float64(own), stretched+stretch*float64(own)
		}
		chargeback.stretch(r.Name, shareOr(stretched, slotMs, 1))
	}
	paid, unused := chargeback.Share(work.Jobs.Jobs, work.Sampling, parts, work.Of)
	costs := map[string]float64{}
	for k, place := range s.Places {
		if place >= 0 {
			costs[work.Workloads[k].Project] += paid[k].Total()
		}
	}
	if unused > 0 {
		costs[Unused] = unused
	}
	return costs
}

// stretch multiplies a reservation's use of fixed slots, as far as idle ones allow, for work that is younger than
// the window.
func (c *Chargeback) stretch(reservation string, factor float64) {
	if own := c.reservations[reservation]; own != nil {
		more := min(own.fixed*(factor-1), own.idle+c.committed[own.edition])
		c.committed[own.edition] -= max(0, more-own.idle)
		own.fixed, own.idle = own.fixed+more, max(0, own.idle-more)
	}
}

// loadsOf returns what the workloads of each reservation really used. That of a stream which stays together is
// known exactly, and the rest is summed from the jobs.
func loadsOf(location *usage.Location, work *scenario.Work, s scenario.Scenario) []*history.Series {
	window, streams := location.Window(), make([]history.Stream, len(work.Workloads))
	placeOf, split := map[history.Stream]int{}, map[history.Stream]bool{}
	for k, w := range work.Workloads {
		streams[k] = location.Request.StreamOf(w.Reservation, w.Project)
		if place, found := placeOf[streams[k]]; found && place != s.Places[k] {
			split[streams[k]] = true
		}
		placeOf[streams[k]] = s.Places[k]
	}
	fromJobs, loads := make([]*history.Series, len(streams)), make([]*history.Series, len(s.Reservations))
	for place := range loads {
		whole := location.Streams.Where(func(stream usage.Stream) bool {
			at, found := placeOf[stream.Stream]
			return found && at == place && !split[stream.Stream]
		}).Load(window.Period)
		loads[place] = whole
		for _, k := range s.WorkloadsIn(place) {
			if !split[streams[k]] {
				continue
			}
			if loads[place] == whole {
				loads[place] = history.NewSeries(window.Period)
				loads[place].AddAll(whole)
			}
			fromJobs[k] = loads[place]
		}
	}
	for i, k := range work.Of {
		if job := work.Jobs.Jobs[i]; k != scenario.NoWorkload && fromJobs[k] != nil {
			for range work.Weights[i] {
				job.AddTo(fromJobs[k], &window)
			}
		}
	}
	return loads
}
