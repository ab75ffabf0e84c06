package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

const summaryProjects = 5

// Utilization presents what a scope used.
func Utilization(r *result.Utilization) Document {
	hours := newTimeline(r.AllHours)
	facts := []fact{
		{"Usage", fmt.Sprintf("average %s slots, P50 %s, P90 %s, P95 %s, P99 %s, peak %s", amount(r.AverageSlots),
			amount(r.P50Slots), amount(r.P90Slots), amount(r.P95Slots), amount(r.P99Slots), amount(r.PeakSlots))},
		{"Capacity", capacityText(r)},
		{"Slot-hours", joined(", ", amount(r.SlotHours)+" used",
			described(r.BorrowedSlotHours, amount, "%s borrowed"), described(r.BilledSlotHours, amount, "%s billed"))},
		{"Cost", optionalCost(r.MonthlyCost, r.Currency)},
		{"Job time", described(r.JobDurationSeconds, durationsText, "%s")},
		projectsFact(r.Subject),
		historyFact(&r.Common),
		trustFact(&r.Common, nil),
	}
	topProjects := projectsSection(inSummary, r.TopProjects[:min(summaryProjects, len(r.TopProjects))])
	return compose("utilization", &r.Common, utilizationHeadline(r), facts,
		hours.sparklines(), hours.slotsSection(r.Subject, nil), hours.percentSection(r.Subject), hours.weekSection(),
		peaksSection(r), topProjects, projectsSection(inReports, r.TopProjects), reservationsSection(r), commitmentsSection(r))
}

func utilizationHeadline(r *result.Utilization) string {
	name := scopeName(r.Subject)
	name = strings.ToUpper(name[:1]) + name[1:]
	if r.PeakSlots == 0 {
		return name + " used no slots."
	}
	if r.MaxSlots == nil {
		return fmt.Sprintf("%s used %s slots on average, and %s at most.", name, amount(r.AverageSlots), amount(r.PeakSlots))
	}
	return fmt.Sprintf("%s used %s of its %s slots on average%s.", name, amount(r.AverageSlots), count(*r.MaxSlots),
		described(r.SaturatedPercent, share, ", and was full %s of the time"))
}

func optionalCost(monthly *float64, currency string) string {
	if monthly == nil {
		return noPrice
	}
	return perMonth(cost(*monthly), currency)
}

func capacityText(r *result.Utilization) string {
	if r.MaxSlots == nil && !r.Subject.OnDemand {
		return "unknown: the history holds no settings for the window's end"
	}
	return joined(", ", described(r.MaxSlots, count, "maximum %s slots"), described(r.BaselineSlots, count, "baseline %s"),
		described(r.CommittedSlots, count, "%s committed in the edition"), described(r.UtilizationPercent, share, "%s utilized"))
}

func durationsText(d result.Durations) string {
	return fmt.Sprintf("P50 %s, P90 %s, P95 %s, P99 %s", duration(d.P50), duration(d.P90), duration(d.P95), duration(d.P99))
}

func peaksSection(r *result.Utilization) section {
	s := section{media: inReports, Title: "Longest peaks", Table: newTable(1, "From (UTC)", "To", "Time at peak", "Average slots", "Most slots")}
	for _, p := range r.PeakPeriods {
		from, to := minute(p.StartTime), minute(p.EndTime)
		if day, _, _ := strings.Cut(from, " "); day != "" {
			to = strings.TrimPrefix(to, day+" ")
		}
		s.Table.add(from, to, duration(float64(p.PeakSeconds)), amount(p.AverageSlots), amount(p.PeakSlots))
	}
	return s
}

func projectsSection(in media, projects []result.ProjectUsage) section {
	s := section{media: in, Title: "Largest projects", Table: newTable(1, "Project", "Slot-hours", "Share", "Jobs")}
	for _, p := range projects {
		s.Table.add(projectName(p.Project), amount(p.SlotHours), share(p.SharePercent), count(p.JobCount))
	}
	return s
}

func reservationsSection(r *result.Utilization) section {
	s := section{media: inReports, Title: "Reservations today", Table: newTable(1, "Reservation", "Baseline", "Autoscale", "Maximum", "Settings", "Assigned")}
	s.Table.Columns[4].Text, s.Table.Columns[5].Text = true, true
	for _, name := range slices.Sorted(maps.Keys(r.Reservations)) {
		v := r.Reservations[name]
		var assignees []string
		for _, a := range v.Assignments {
			if !slices.Contains(assignees, a.Assignee) {
				assignees = append(assignees, a.Assignee)
			}
		}
		s.Table.add(name, count(v.BaselineSlots), count(v.AutoscaleMaxSlots), count(v.MaxSlots), settingsText(v), listed(assignees, 2))
	}
	return s
}

func settingsText(r result.Reservation) string {
	settings := []string{r.Edition}
	if r.ScalingMode != nil {
		settings = append(settings, *r.ScalingMode)
	}
	if r.IgnoreIdleSlots {
		settings = append(settings, "ignores idle slots")
	}
	if r.FluidScaling {
		settings = append(settings, "fluid scaling")
	}
	if r.Concurrency > 0 {
		settings = append(settings, "concurrency "+count(r.Concurrency))
	}
	if r.Group != nil {
		settings = append(settings, "group "+*r.Group)
	}
	return joined(", ", settings...)
}

func commitmentsSection(r *result.Utilization) section {
	s := section{media: inReports, Title: "Commitments today", Table: newTable(4, "Commitment", "Plan", "Renews as", "State", "Slots", "Term ends")}
	for _, name := range slices.Sorted(maps.Keys(r.Commitments)) {
		c := r.Commitments[name]
		s.Table.add(name, c.Plan, c.RenewalPlan, c.State, count(c.SlotCount), optional(c.EndTime, instant))
	}
	return s
}
