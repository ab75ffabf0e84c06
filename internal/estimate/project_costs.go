package estimate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// costCenter is slots that some workloads pay for together.
type costCenter struct {
	workloads []workload
	scales    []float64 // by workload: the window over the time that its load is averaged over; nil if all are one
	settings  history.Settings
	standing  float64 // a month, which they share by slot time
	autoscale float64 // a month, which they share by the autoscaling that each caused
}

// costCenterOf splits a bill, with its share of a whole bill's spend commitment.
func costCenterOf(workloads []workload, settings history.Settings, part, whole pricing.Bill) costCenter {
	autoscale := whole.WithSpend(pricing.Bill{Autoscale: part.Autoscale})
	return costCenter{workloads, nil, settings, whole.WithSpend(part) - autoscale, autoscale}
}

// shareCosts returns the monthly cost of each project. Slots that no job used are under result.Unused.
func (d *dataset) shareCosts(jobs *jobHistory, centers []costCenter) map[string]float64 {
	costs := map[string]float64{}
	causedBy := d.autoscalingCaused(jobs, centers)
	for c, center := range centers {
		used, caused := make([]float64, len(center.workloads)), causedBy[c]
		for k, w := range center.workloads {
			used[k] = float64(d.totalsOf(w).SlotMs)
		}
		for k, scale := range center.scales {
			used[k] *= scale
			if caused != nil {
				caused[k] *= scale
			}
		}
		if sum(caused) == 0 {
			caused = used
		}
		if sum(used) == 0 {
			costs[result.Unused] += center.standing + center.autoscale
			for _, w := range center.workloads {
				costs[w.project] += 0 // It is listed all the same.
			}
			continue
		}
		perUsed, perCaused := center.standing/sum(used), center.autoscale/sum(caused)
		for k, w := range center.workloads {
			costs[w.project] += perUsed*used[k] + perCaused*caused[k]
		}
	}
	if costs[result.Unused] < 0.005 {
		delete(costs, result.Unused)
	}
	return costs
}

// autoscalingCaused returns, by center and workload, the autoscaling that each
// used or caused to be held. It is nil for a center that has nothing to share out.
func (d *dataset) autoscalingCaused(jobs *jobHistory, centers []costCenter) [][]float64 {
	var workloads []workload
	var causes []*usage.Causes
	shared := func(center costCenter) bool { return center.autoscale > 0 && len(center.workloads) > 1 }
	for _, center := range where(centers, shared) {
		own := usage.CausesOf(d.window().Period, d.loadOf(jobs, center.workloads), center.settings)
		workloads = append(workloads, center.workloads...)
		causes = append(causes, slices.Repeat([]*usage.Causes{own}, len(center.workloads))...)
	}
	caused := make([]float64, len(workloads))
	for k, job := range jobs.of(workloads) {
		caused[k] += causes[k].Of(job) * float64(jobs.sampling.Weight(job))
	}
	byCenter := make([][]float64, len(centers))
	for c, center := range centers {
		if shared(center) {
			byCenter[c], caused = caused[:len(center.workloads)], caused[len(center.workloads):]
		}
	}
	return byCenter
}

// loadOf returns what some workloads really used. That of whole streams is known already.
func (d *dataset) loadOf(jobs *jobHistory, workloads []workload) *history.Series {
	window, count := d.window(), map[history.Stream]int{}
	for _, w := range workloads {
		count[d.streamOf(w)]++
	}
	whole := d.streams(func(s history.Stream) bool { return count[s] == len(d.totals.Streams[s].Projects) })
	if len(whole) == len(count) {
		return d.load(whole)
	}
	load := history.NewSeries(window.Period)
	load.AddAll(d.load(whole))
	rest := where(workloads, func(w workload) bool { return !slices.Contains(whole, d.streamOf(w)) })
	for _, job := range jobs.of(rest) {
		job.AddTo(load, &window)
	}
	return load
}

// projectCosts shares a trial's bill out among the projects.
func (sim *simulation) projectCosts(t *sizing.Trial) map[string]float64 {
	var centers []costCenter
	byEdition, knownSeconds := map[history.Edition][]workload{}, sim.replayer.KnownSeconds(t.Setup.Places)
	for i, r := range t.Setup.Reservations {
		workloads := sim.workloadsIn(t.Setup, i)
		center := costCenterOf(workloads, r.Settings, t.Bills[i], t.Bill)
		for _, index := range t.Setup.WorkloadsIn(i) {
			center.scales = append(center.scales, float64(sim.data.window().Seconds())/float64(knownSeconds[index]))
		}
		centers = append(centers, center)
		byEdition[r.Edition] = append(byEdition[r.Edition], workloads...)
	}
	// Committed slots beyond the baselines are there for the whole edition to borrow.
	for _, edition := range history.Editions {
		pool, rates := t.Setup.Pool(edition), sim.data.prices.Rates(edition)
		if spare := pool.Committed - pool.Baseline(); spare > 0 {
			cost := rates.BaselineShare(t.Setup.Commitments[edition], pool.Committed, spare).Total()
			centers = append(centers, costCenter{workloads: byEdition[edition], standing: cost})
		}
	}
	if t.Bill.PayAsYouGo() == 0 {
		centers = append(centers, costCenter{standing: t.Bill.Spend.Net()})
	}
	costs := sim.data.shareCosts(sim.jobs, centers)
	for _, index := range t.Setup.WorkloadsIn(scenario.OnDemand) {
		w := &sim.location.Workloads[index]
		costs[w.Project] += w.OnDemandCost * cmp.Or(t.Setup.OnDemandGrowth, 1)
	}
	return costs
}

// listedProjects returns each project's key in a result: its id or, past the most that are
// listed, result.Others. The ones that the user named are always listed, and then the largest.
func listedProjects(slotMs map[string]int64, named []string) map[string]string {
	rank := func(id string) int {
		if slices.Contains(named, id) {
			return 0
		}
		return 1
	}
	ids := slices.SortedFunc(maps.Keys(slotMs), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(slotMs[b], slotMs[a]), cmp.Compare(a, b))
	})
	keys := map[string]string{result.Unused: result.Unused}
	for k, id := range ids {
		keys[id] = id
		if k >= result.MaxProjects && rank(id) > 0 {
			keys[id] = result.Others
		}
	}
	return keys
}

// listedCosts sums the projects' costs by their keys in a result.
func listedCosts(costs map[string]float64, keys map[string]string) map[string]float64 {
	listed := map[string]float64{}
	for _, id := range sortedKeys(costs) {
		listed[keys[id]] += costs[id]
	}
	return listed
}
