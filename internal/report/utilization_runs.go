package report

import (
	"fmt"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// leastTakenPercent is the share of the slots under which a project is not to blame for a run's wait.
const leastTakenPercent = 10

// takenBy says who had the slots that a run waited for.
func takenBy(run result.PipelineRun) string {
	switch {
	case orZero(run.WaitingMinutes) == 0:
		return ""
	case orZero(run.TakenPercent) < leastTakenPercent:
		return "no other work with " + percent(leastTakenPercent) + " or more"
	default:
		return fmt.Sprintf("%s%s (%s)", when(*run.SlotsTakenBy == run.Project, "other jobs of "), *run.SlotsTakenBy,
			share(*run.TakenPercent))
	}
}

func slowestRunFact(r *result.Utilization) fact {
	if len(r.SlowestPipelineRuns) == 0 {
		return fact{}
	}
	run := r.SlowestPipelineRuns[0]
	text := fmt.Sprintf("%s in %s, from %s UTC.", minutes(run.Minutes), run.Project, minute(run.StartTime))
	if orZero(run.WaitingMinutes) >= 1 {
		text += " It waited " + minutes(*run.WaitingMinutes) + " for slots."
		text += when(orZero(run.TakenPercent) >= leastTakenPercent,
			" Beside its own jobs, the most went to "+takenBy(run)+".")
	}
	return newFact("Longest run", text).only(inSummary)
}

func slowestRunsSection(r *result.Utilization) section {
	s := section{media: inReports, Title: "Slowest pipeline runs"}
	s.Table = newTable(2, "Project", "Start (UTC)", "Took", "Waited for slots", "Slots taken by")
	s.Table.Columns[4].Text = true
	for _, run := range r.SlowestPipelineRuns {
		s.Table.add(run.Project, minute(run.StartTime), minutes(run.Minutes), optional(run.WaitingMinutes, minutes),
			takenBy(run))
		s.Notes = []string{"The wait is that of the steps which held the run up. The share is of the slots that were in " +
			"use meanwhile, the run's own included."}
	}
	return s
}
