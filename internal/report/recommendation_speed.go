package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// speedFact compares with today only. The distance from unlimited slots is another matter, and has its own fact.
func (a advice) speedFact() fact {
	change := a.JobHoursChangePercent
	if change == nil || len(a.plan.of(applied)) == 0 {
		return fact{}
	}
	low, high := cmp.Or(a.JobHoursChangePercentLow, change), cmp.Or(a.JobHoursChangePercentHigh, change)
	text := when(len(a.plan.actions) > 1, "at the new sizes, ") + jobTimeText(*change, *low, *high)
	return newFact("Speed", joined(" ", sentence(text), a.worstOffText()))
}

// pipelineFact gives the pipeline that changes most, if any does.
func (a advice) pipelineFact() fact {
	changed := func(p projectChange) bool { return p.effect(slower)+p.effect(faster) != "" }
	if all := pipelines(a.projects); len(a.plan.of(applied)) == 0 || len(all) == 0 || !changed(all[0]) {
		return fact{}
	}
	return pipelineFact(a.projects)
}

// bindingFact says why a target saves nothing, and which looser limit would.
func (a advice) bindingFact() fact {
	b := a.Binding
	if b == nil {
		return fact{}
	}
	limit := "the slowdown of " + classText(b.JobClass)
	switch b.Kind {
	case "":
		limit = "the slowdown of all jobs"
	case result.CrowdedJobs:
		limit = "jobs being queued"
	case result.LongestQuery:
		limit = "the longest query of " + projectName(b.Name)
	}
	return newFact("Limit", fmt.Sprintf("The target saves nothing, because the limit on %s%s binds first. "+
		"Also setting max_slowdown_percent = %v%s would %s.", limit, a.inReservation(b.JobClass), b.SlowdownPercent,
		when(a.inReservation(b.JobClass) != "", " there"), costEffect(-b.MonthlySavings, a.Currency)))
}

func (a advice) worstOffText() string {
	w := a.WorstOff
	if w == nil {
		return when(len(a.ByProject) > 0, "No project, pipeline or day would get noticeably slower.")
	}
	return fmt.Sprintf("Slowed most: %s%s, by %s.",
		classText(w.JobClass), a.inReservation(w.JobClass), percent(w.ChangePercent))
}

func classText(class result.JobClass) string {
	switch class.Kind {
	case result.ProjectJobs:
		return "project " + projectName(class.Name)
	case result.PipelineJobs:
		return "the pipeline of " + projectName(class.Name)
	case result.DayJobs:
		return "one day (" + class.Name + ")"
	default:
		return "its jobs"
	}
}

// inReservation says where a job class runs, unless that is the scope's one reservation.
func (a advice) inReservation(class result.JobClass) string {
	return when(class.Reservation != "" && !strings.EqualFold(class.Reservation, a.Scope.Reservation),
		" in "+class.Reservation)
}

// shortfallText says why the size is no smaller, since a model of the next size down may look harmless.
func (a advice) shortfallText() string {
	s := a.Shortfall
	if s == nil || a.Status != result.Resize {
		return ""
	}
	effect := fmt.Sprintf("%s could be %s slower than with unlimited slots",
		classText(s.JobClass), percent(s.SlowdownPercent))
	switch {
	case s.Kind == result.CrowdedJobs:
		effect = "jobs could be queued"
	case s.Seconds > 0 && s.Kind == result.PipelineJobs:
		effect = classText(s.JobClass) + " could take " + duration(s.Seconds)
	case s.Seconds > 0:
		effect = "the P95 of " + classText(s.JobClass) + " could reach " + duration(s.Seconds)
	}
	return fmt.Sprintf("One size smaller, at %s%s, %s.", counted(s.MaxSlots, "slot"), a.inReservation(s.JobClass), effect)
}

// slowdownFact says how far jobs are from having unlimited slots. Beside a change that would read as
// the change's own risk, so a summary has it only where nothing changes.
func (a advice) slowdownFact() fact {
	today := a.CurrentSlowdownPercent
	if today == nil || a.SlowdownPercent == nil || a.Scope.OnDemand || percent(*today) == "0%" {
		return fact{}
	}
	text := fmt.Sprintf("Today, jobs%s take %s longer than with unlimited slots.",
		when(len(a.reservations) > 1, " in the most congested reservation"), percent(*today))
	if a.changesNothing() {
		return newFact("Waiting", text)
	}
	after := "The change leaves that as it is."
	if figure := percent(*a.SlowdownPercent); figure != percent(*today) {
		after = "Afterwards the gap would be " + figure + "."
	}
	return newFact("Waiting", text+" "+after).only(inReports)
}

// raisable returns the reservations that a higher maximum would speed up, the cheapest raise first.
func (a advice) raisable() (names []string) {
	for name, advised := range a.Reservations {
		if advised.PerformanceMaxSlots != nil {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(x, y string) int {
		return cmp.Or(cmp.Compare(a.Reservations[x].PerformanceExtraCost, a.Reservations[y].PerformanceExtraCost),
			cmp.Compare(x, y))
	})
	return names
}

func (a advice) raiseFact() fact {
	names := a.raisable()
	if len(names) == 0 {
		return fact{}
	}
	advised := a.Reservations[names[0]]
	text := fmt.Sprintf("Optional: raising %s to %s would cut its job time by %s or more, and %s.",
		names[0], counted(*advised.PerformanceMaxSlots, "slot"), worthwhileGain,
		costEffect(advised.PerformanceExtraCost, a.Currency))
	if len(names) > 1 {
		text += " A raise would also help " + listed(names[1:], 2) + "."
	}
	return newFact("Go faster", text)
}
