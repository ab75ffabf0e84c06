package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// shortWindowDays is the length under which a window is too short to stand for a month.
const shortWindowDays = 3

// money writes a utilization's costs: by the month or, for a short window, as they were spent.
type money struct {
	factor       float64
	unit, period string
}

func moneyOf(c *result.Common) money {
	if c.Scope.Days < shortWindowDays {
		return money{monthsIn(c), c.Currency + " spent", c.Currency + " in " + windowLength(c)}
	}
	return money{1, c.Currency + " a month", c.Currency + " a month"}
}

func monthsIn(c *result.Common) float64 { return c.Scope.Days * 24 / pricing.HoursPerMonth }

func windowLength(c *result.Common) string {
	if c.Scope.Days < 2 {
		return counted(int64(math.Round(c.Scope.Days*24)), "hour")
	}
	return amount(c.Scope.Days) + " days"
}

func (m money) figure(monthly float64) string { return cost(m.factor * monthly) }

func (m money) phrase(monthly float64) string { return m.figure(monthly) + " " + m.period }

func (m money) difference(before, after float64) string {
	return costDifference(m.factor*before, m.factor*after)
}

func utilizationCost(r *result.Utilization) string {
	if r.MonthlyCost == nil {
		return noPrice
	}
	m := moneyOf(&r.Common)
	return m.phrase(*r.MonthlyCost) + when(wasResized(r) && m.factor == 1, ", averaged over the sizes that it had") +
		when(r.OnDemandCost > 0 && !r.Scope.OnDemand, ", "+m.figure(r.OnDemandCost)+" of it on demand") +
		described(r.PreviousMonthlyCost, m.figure, ", against %s in the window before") + "."
}

// costHeadline says what a scope cost, and what the most was for.
func costHeadline(r *result.Utilization) string {
	m := moneyOf(&r.Common)
	text := fmt.Sprintf("%s cost %s.", capitalized(utilizationScope(r.Scope)), m.phrase(*r.MonthlyCost))
	shares := finestShares(r)
	for _, key := range costliestFirst(shares) {
		if spent := orZero(shares[key].MonthlyCost); spent > 0 && key != result.Others && len(shares) > 1 {
			return fmt.Sprintf("%s The most went to %s: %s.", text, causeName(r, key), share(100*spent / *r.MonthlyCost))
		}
	}
	return text
}

// finestShares returns those of the groups, or else those of the projects.
func finestShares(r *result.Utilization) map[string]result.Share {
	shares := map[string]result.Share{}
	for key, group := range r.ByGroup {
		shares[key] = group.Share
	}
	if r.GroupBy.Kind == "" {
		return projectShares(r)
	}
	return shares
}

func projectShares(r *result.Utilization) map[string]result.Share {
	shares := map[string]result.Share{}
	for id, project := range r.ByProject {
		shares[id] = project.Share
	}
	return shares
}

func costliestFirst(shares map[string]result.Share) []string {
	return slices.SortedFunc(maps.Keys(shares), func(x, y string) int {
		a, b := shares[x], shares[y]
		return cmp.Or(cmp.Compare(orZero(b.MonthlyCost), orZero(a.MonthlyCost)), cmp.Compare(b.SlotHours, a.SlotHours),
			cmp.Compare(x, y))
	})
}

// groupNoun is what one group is called, which without groups is a project.
func groupNoun(by history.GroupBy) string {
	switch by.Kind {
	case "":
		return "project"
	case history.ByLabel:
		return "label " + by.Label
	case history.ByJobType:
		return "job type"
	default:
		return string(by.Kind)
	}
}

// groupName is a key of the groups or projects, for a table or a legend.
func groupName(by history.GroupBy, key string) string {
	switch {
	case by.Kind == "" || key == result.Unused:
		return projectName(key)
	case key == result.Others:
		return "(all others)"
	default:
		return key
	}
}

// causeName is a key of the groups or projects, for a sentence.
func causeName(r *result.Utilization, key string) string {
	switch {
	case key == result.Unused:
		return "idle slots"
	case key == result.Others:
		return "many small groups together"
	case key == result.NoValue:
		return "work with no " + groupNoun(r.GroupBy) + when(r.GroupBy.Kind == history.ByQuery, " hash")
	case r.GroupBy.Kind == history.ByLabel:
		return "label " + r.GroupBy.Label + ":" + key
	default:
		return groupNoun(r.GroupBy) + " " + key
	}
}

const chargebackNote = "Work pays for the fixed slots that it used, and for the autoscaling that it used or caused " +
	"to be held. Idle committed slots are shared by slot time, and so is an idle baseline within its reservation."

// groupsSection lists the groups, the costliest first. Reports have more columns than a summary.
func groupsSection(r *result.Utilization, in media) section {
	m, detailed, shares := moneyOf(&r.Common), in != inSummary, finestShares(r)
	if r.GroupBy.Kind == "" {
		return section{}
	}
	s := section{media: in, Title: "Cost by " + groupNoun(r.GroupBy)}
	s.Table = newTable(1, capitalized(groupNoun(r.GroupBy)), m.unit, "Before", "Slot-hours", "Jobs", "P95 duration",
		"Example job")
	s.Table.Columns[6].Text = true
	for _, key := range costliestFirst(shares) {
		g := r.ByGroup[key]
		s.Table.add(groupName(r.GroupBy, key), optional(g.MonthlyCost, m.figure), optional(g.PreviousMonthlyCost, m.figure),
			amount(g.SlotHours), count(g.JobCount), when(detailed, optional(g.P95Seconds, duration)),
			when(detailed, optional(g.ExampleJobID, Clean)))
	}
	if !detailed {
		s = s.limited(summaryProjects, 0)
		s.Table = s.Table.narrowed()
	}
	return s
}

// projectUsageSection lists the projects, the costliest first. Reports have more columns than a summary.
func projectUsageSection(r *result.Utilization, in media) section {
	s, m := section{media: in, Title: "Projects"}, moneyOf(&r.Common)
	s.Table = newTable(1, "Project", m.unit, "Before", "If on demand", "Slot-hours", "Share at peak", "Jobs",
		"P95 duration", "Pipeline", "Longest run")
	detailed, hasPipeline := in != inSummary, false
	for _, id := range costliestFirst(projectShares(r)) {
		p := r.ByProject[id]
		hasPipeline = hasPipeline || p.PipelineMinutes != nil
		s.Table.add(projectName(id), optional(p.MonthlyCost, m.figure), optional(p.PreviousMonthlyCost, m.figure),
			when(detailed && !r.Scope.OnDemand, optional(p.OnDemandMonthlyCost, m.figure)), amount(p.SlotHours),
			when(detailed && len(r.PeakPeriods) > 0, share(p.PeakSharePercent)), count(p.JobCount),
			optional(p.P95Seconds, duration), optional(p.PipelineMinutes, minutes),
			when(detailed, optional(p.LongestPipelineMinutes, minutes)))
	}
	note := joined(" ", when(!r.Scope.OnDemand, chargebackNote), pipelineNote(hasPipeline))
	if detailed && len(r.ByProject) > 0 && note != "" {
		s.Notes = []string{note}
	}
	return s
}
