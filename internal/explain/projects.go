package explain

import (
	"cmp"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/percentile"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// maxTopProjects bounds the list of the largest projects.
const maxTopProjects = 10

func topProjects(s *usage.Scope) []result.ProjectUsage {
	top, all := []result.ProjectUsage{}, s.Streams.Work()
	for id, project := range s.Streams.Projects() {
		top = append(top, result.ProjectUsage{
			Project: id, SlotHours: slotHours(project.SlotMs), JobCount: project.Jobs,
			SharePercent: result.Round(usage.Percent(float64(project.SlotMs), float64(all.SlotMs))),
		})
	}
	slices.SortFunc(top, func(a, b result.ProjectUsage) int {
		return cmp.Or(cmp.Compare(b.SlotHours, a.SlotHours), cmp.Compare(a.Project, b.Project))
	})
	return top[:min(len(top), maxTopProjects)]
}

// observedProject is what one project's jobs show that their totals do not.
type observedProject struct {
	durationsMs []int64
	weights     []uint32 // nil where no job stands for others
	jobs        int64    // the sum of the weights
	peakSlotMs  int64
}

// p95Seconds is nil for a project without finished jobs.
func (p *observedProject) p95Seconds() *float64 {
	if p.jobs == 0 {
		return nil
	}
	ms := percentile.Weighted(p.durationsMs, p.weights, percentile.Rank(p.jobs, 95))[0]
	return new(float64(history.RoundDuration(ms)) / 1000)
}

func observeProjects(h History) map[string]*observedProject {
	window, peaks, sampling := h.Scope.Location.Window(), h.Scope.Peaks(), h.Work.Sampling
	byID := map[string]*observedProject{}
	for id, totals := range h.Scope.Streams.Projects() {
		byID[id] = &observedProject{durationsMs: make([]int64, 0, totals.Jobs/max(1, sampling.OneIn))}
	}
	projects := make([]*observedProject, len(h.Work.Workloads))
	for k, w := range h.Work.Workloads {
		projects[k] = cmp.Or(byID[w.Project], &observedProject{})
	}
	for k, job := range h.jobs {
		project, weight := projects[k], sampling.Weight(job)
		if job.EndedMs != 0 && window.Contains(job.CreatedMs/1000) {
			project.durationsMs = append(project.durationsMs, max(0, job.EndedMs-job.CreatedMs))
			project.jobs += weight
			if !sampling.KeepsAll() {
				project.weights = append(project.weights, uint32(weight))
			}
		}
		project.peakSlotMs += weight * peaks.SlotMsOf(job)
	}
	return byID
}

// has returns the test of whether a job is the scope's.
func (h History) has() func(*history.Job) bool {
	selection := h.Work.Jobs.Select(h.Scope.Location.Request)
	return func(job *history.Job) bool { return h.Scope.Streams.Has(selection.StreamOf(job)) }
}

func byProject(
	h History, observed map[string]*observedProject, dependencies *pipeline.Dependencies, c costs,
) map[string]result.ProjectUtilization {
	byID, slotMs := h.Scope.Streams.Projects(), map[string]int64{}
	for id, work := range byID {
		slotMs[id] = work.SlotMs
	}
	keys := result.ProjectKeys(slotMs, h.Scope.Projects)
	work, peakSlotMs, allPeakSlotMs := map[string]history.ProjectTotals{}, map[string]int64{}, int64(0)
	for id := range byID {
		key := keys[id]
		work[key], peakSlotMs[key] = work[key].Plus(byID[id]), peakSlotMs[key]+observed[id].peakSlotMs
		allPeakSlotMs += observed[id].peakSlotMs
	}
	projects, listed := map[string]result.ProjectUtilization{}, result.ListedCosts(c.byProject, keys)
	if cost, found := listed[result.Unused]; found {
		projects[result.Unused] = result.ProjectUtilization{MonthlyCost: result.MoneyIf(c.known, cost)}
	}
	pipelines := dependencies.Observed(h.Scope.Location.Window(), h.has())
	for key, totals := range work {
		onDemand, priced := h.Tariff.OnDemand(totals)
		project := result.ProjectUtilization{
			SlotHours: slotHours(totals.SlotMs), JobCount: totals.Jobs,
			PeakSharePercent:    result.Round(usage.Percent(float64(peakSlotMs[key]), float64(allPeakSlotMs))),
			OnDemandMonthlyCost: result.MoneyIf(priced, onDemand), MonthlyCost: result.MoneyIf(c.known, listed[key]),
		}
		if key != result.Others {
			project.P95Seconds = observed[key].p95Seconds()
		}
		if minutes, found := pipelines[key]; found {
			project.Pipelines = result.PipelinesOf(minutes.Average, minutes.Longest)
		}
		projects[key] = project
	}
	return projects
}
