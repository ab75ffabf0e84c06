package scenario

import "github.com/slotestimate/terraform-provider-slotestimate/internal/history"

// Needs are what some jobs show of where they can run.
type Needs struct {
	TrainsModels      bool
	MaterializedViews bool
	MostCPUPerMiB     float64 // the slot-seconds for each MiB of the query that has the most
	DayBytes          []int64 // by UTC day from the window's first
}

// add counts a job, given its weighted totals.
func (n *Needs) add(job *history.Job, own history.ProjectTotals, weight int64, window *history.Window) {
	n.TrainsModels, n.MaterializedViews = n.TrainsModels || job.TrainsModel, n.MaterializedViews || job.MaterializedView
	if own.OnDemandBytes == 0 {
		return
	}
	n.MostCPUPerMiB = max(n.MostCPUPerMiB, CPUPerMiB(own.SlotMs/weight, job.OnDemandBytes))
	day := int(job.CreatedMs/1000/history.Day - window.Start/history.Day)
	if day >= len(n.DayBytes) {
		n.DayBytes = append(n.DayBytes, make([]int64, day+1-len(n.DayBytes))...)
	}
	n.DayBytes[day] += own.OnDemandBytes
}

// OnDemandCPUPerMiB is about how many CPU seconds an on-demand query may use for each MiB that it is billed for.
const OnDemandCPUPerMiB = 256

// CPUPerMiB returns a query's slot-seconds for each MiB. They stand for CPU seconds, which the views do not give.
func CPUPerMiB(slotMs, bytes int64) float64 {
	return float64(slotMs) / 1000 / (float64(max(bytes, history.MinimumBytesBilled)) / history.MiB)
}
