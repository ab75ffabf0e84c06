package estimate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// observedProject is what one project's jobs show that their totals do not.
type observedProject struct {
	durationsMs []int64
	weights     []uint32 // nil where no job stands for others
	jobs        int64    // the sum of the weights
	peakSlotMs  float64
}

func (s *subject) observeProjects(jobs *jobHistory) (byID map[string]*observedProject, peakSlotMs float64) {
	window, peaks, workloads := s.data.window(), s.peaks(), s.data.workloads(s.streams)
	byID = map[string]*observedProject{}
	projects := make([]*observedProject, len(workloads))
	for k, w := range workloads {
		room := s.data.totalsOf(w).Jobs / max(1, jobs.sampling.OneIn)
		byID[w.project] = cmp.Or(byID[w.project], &observedProject{durationsMs: make([]int64, 0, room)})
		projects[k] = byID[w.project]
	}
	for k, job := range jobs.of(workloads) {
		project, weight := projects[k], jobs.sampling.Weight(job)
		if job.EndedMs != 0 && window.Contains(job.CreatedMs/1000) {
			project.durationsMs = append(project.durationsMs, max(0, job.EndedMs-job.CreatedMs))
			project.jobs += weight
			if !jobs.sampling.KeepsAll() {
				project.weights = append(project.weights, uint32(weight))
			}
		}
		atPeak := float64(weight * peaks.SlotMsOf(job))
		project.peakSlotMs, peakSlotMs = project.peakSlotMs+atPeak, peakSlotMs+atPeak
	}
	return byID, peakSlotMs
}

// p95Seconds is nil for a project without finished jobs.
func (p *observedProject) p95Seconds() *float64 {
	if p.jobs == 0 {
		return nil
	}
	ms := percentile.Weighted(p.durationsMs, p.weights, percentile.Rank(p.jobs, 95))[0]
	return new(float64(history.RoundDuration(ms)) / 1000)
}

// observedPipelines returns how long each project's pipelines ran in the scope.
func (s *subject) observedPipelines(jobs *jobHistory) map[string]pipeline.Minutes {
	selection := jobs.set.Select(jobs.request)
	return jobs.dependencies().Observed(s.data.window(), func(job *history.Job) bool {
		return slices.Contains(s.streams, selection.StreamOf(job))
	})
}

// projectCosts shares the scope's bill out among its projects.
func (s *subject) projectCosts(jobs *jobHistory, bill scopeBill) map[string]float64 {
	costs, onDemand := s.data.shareCosts(jobs, bill.centers), s.onDemandWork()
	for _, w := range s.data.workloads(s.streams) {
		if w.reservation == history.OnDemand {
			costs[w.project] += s.data.onDemandShare(s.data.totalsOf(w), onDemand)
		}
	}
	return costs
}

func (s *subject) byProject(jobs *jobHistory, bill scopeBill) map[string]result.ProjectUtilization {
	var pipelines map[string]pipeline.Minutes
	var costs map[string]float64
	var group sync.WaitGroup
	group.Go(func() { pipelines = s.observedPipelines(jobs) })
	group.Go(func() { costs = s.projectCosts(jobs, bill) })
	observed, allPeakSlotMs := s.observeProjects(jobs)
	byID, _ := s.data.projects(s.streams)
	slotMs := map[string]int64{}
	for id, work := range byID {
		slotMs[id] = work.SlotMs
	}
	keys := listedProjects(slotMs, s.scope.Projects)
	work, peakSlotMs, p95 := map[string]history.ProjectTotals{}, map[string]float64{}, map[string]*float64{}
	for _, id := range sortedKeys(byID) {
		key := keys[id]
		work[key], peakSlotMs[key] = work[key].Plus(byID[id]), peakSlotMs[key]+observed[id].peakSlotMs
		if key == id {
			p95[id] = observed[id].p95Seconds()
		}
	}
	group.Wait()

	projects, listed := map[string]result.ProjectUtilization{}, listedCosts(costs, keys)
	if cost, found := listed[result.Unused]; found {
		projects[result.Unused] = result.ProjectUtilization{MonthlyCost: moneyIf(bill.known, cost)}
	}
	for key, totals := range work {
		project := result.ProjectUtilization{
			SlotHours: slotHours(totals.SlotMs), JobCount: totals.Jobs, P95Seconds: p95[key],
			PeakSharePercent:    result.Round(percent(peakSlotMs[key], allPeakSlotMs)),
			OnDemandMonthlyCost: s.data.onDemandMoney(totals, 1), MonthlyCost: moneyIf(bill.known, listed[key]),
		}
		if minutes, found := pipelines[key]; found {
			project.Pipelines = pipelinesOf(minutes.Average, minutes.Longest)
		}
		projects[key] = project
	}
	return projects
}

func pipelinesOf(average, longest float64) result.Pipelines {
	return result.Pipelines{
		PipelineMinutes:        new(result.Round(average)),
		LongestPipelineMinutes: new(result.Round(longest)),
	}
}

// peakPeriods returns the longest periods at peak, each with the project that used the most slots in it.
func (s *subject) peakPeriods(jobs *jobHistory) []result.PeakPeriod {
	periods := s.profile().PeakPeriods(s.peaks())
	slotMs := make([]map[string]int64, len(periods))
	for k := range slotMs {
		slotMs[k] = map[string]int64{}
	}
	workloads, first := s.data.workloads(s.streams), 0
	for w, job := range jobs.of(workloads) {
		// The jobs come in the order of their creation, and none runs before that.
		for first < len(periods) && periods[first].End < job.CreatedMs/1000 {
			first++
		}
		span := job.Span()
		for k := first; k < len(periods) && periods[k].Start < span.End; k++ {
			if shared := span.Overlap(periods[k].Period); shared.Seconds() > 0 {
				var used int64
				for _, ms := range job.Timeline.SlotMs[shared.Start-span.Start : shared.End-span.Start] {
					used += int64(ms)
				}
				slotMs[k][workloads[w].project] += used * jobs.sampling.Weight(job)
			}
		}
	}
	listed := []result.PeakPeriod{}
	for k, period := range periods {
		largest, most := "", int64(0)
		for _, id := range sortedKeys(slotMs[k]) {
			if slotMs[k][id] > most {
				largest, most = id, slotMs[k][id]
			}
		}
		listed = append(listed, result.PeakPeriod{
			StartTime: history.Format(period.Start), EndTime: history.Format(period.End), PeakSeconds: period.PeakSeconds,
			AverageSlots: result.Round(period.AverageSlots), PeakSlots: period.PeakSlots, LargestProject: largest,
		})
	}
	return listed
}
