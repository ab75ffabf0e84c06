package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// A summary shows at most so many projects or groups, and notes.
const (
	summaryProjects = 5
	summaryNotes    = 4
)

// sizeNotes are the findings that only say how full a reservation was.
var sizeNotes = []string{"always_borrowing", "autoscale_often_maxed", "often_full", "rarely_full"}

// Utilization presents what a scope used, and what that cost.
func Utilization(r *result.Utilization) Document {
	_, notes := splitFindings(&r.Common)
	d := Document{Headline: utilizationHeadline(r), records: chargeback(r)}
	// A summary that explains the bill leaves the slots to the reports.
	slotsIn := everywhere
	if explainsBill(r) {
		slotsIn = inReports
		notes = slices.DeleteFunc(notes, func(note item) bool { return slices.Contains(sizeNotes, note.Label) })
	}
	d.Facts = []fact{
		newFact("Cost", utilizationCost(r)),
		causesFact(r),
		newFact("Slots used", slotsUsedText(r)).only(slotsIn),
		newFact("Capacity", capacityText(r)).only(slotsIn),
		newFact("Slot-hours", joined(", ", amount(r.SlotHours)+" used"+borrowedText(r),
			described(r.BilledSlotHours, amount, "%s billed"))+".").only(slotsIn),
		newFact("Durations", described(r.JobDurationSeconds, durationsText, "%s")).only(slotsIn),
		slowestRunFact(r).only(slotsIn & inSummary),
		projectsFact(r.Scope),
		historyFact(&r.Common),
		trustFact(&r.Common, nil),
	}
	d.Sections = append(useSections(r),
		slowestRunsSection(r), peaksSection(r), liveReservationsSection(r), commitmentsSection(r),
		section{media: inSummary, Title: "Notes", Items: notes}.limited(0, summaryNotes))
	d = d.completed("utilization", &r.Common)
	d.Title = Clean("Slot utilization for " + utilizationScope(r.Scope))
	return d
}

func utilizationScope(s result.Scope) string {
	if s.WholeLocation {
		return "the whole location"
	}
	return scopeName(s)
}

// explainsBill reports whether the bill was asked about, with groups or a comparison.
func explainsBill(r *result.Utilization) bool {
	return r.MonthlyCost != nil && (r.GroupBy.Kind != "" || r.PreviousMonthlyCost != nil)
}

// inMoney reports whether cost says more than slots do, as it does where some work is not billed for its slots.
func inMoney(r *result.Utilization) bool {
	return explainsBill(r) || r.MonthlyCost != nil && (r.Scope.OnDemand || r.Scope.WholeLocation)
}

// useSections chart the slots and say what they cost, in the order that suits the question.
func useSections(r *result.Utilization) []section {
	hours, inBrief := newTimeline(r.AllHours), groupsSection(r, inSummary)
	if r.GroupBy.Kind == "" {
		inBrief = projectUsageSection(r, inSummary).limited(summaryProjects, 0)
	}
	slots := []section{hours.slotsSection(r.Scope, nil), hours.percentSection(r.Scope), hours.weekSection()}
	costs := []section{dailyCostSection(r), inBrief, groupsSection(r, inReports), projectUsageSection(r, inReports)}
	switch {
	case !inMoney(r):
		return slices.Concat([]section{hours.sparklines()}, slots, costs)
	case r.OnDemandCost == *r.MonthlyCost && (r.Scope.OnDemand || r.OnDemandCost > 0):
		return slices.Concat([]section{causesSection(r), costSparkline(r)}, costs)
	default:
		return slices.Concat([]section{causesSection(r), costSparkline(r)}, costs, slots)
	}
}

// wasResized reports whether the window had more than one maximum.
func wasResized(r *result.Utilization) bool { return r.LowestMaxSlots != r.HighestMaxSlots }

func utilizationHeadline(r *result.Utilization) string {
	name := capitalized(utilizationScope(r.Scope))
	used := fmt.Sprintf("%s used %s slots on average, and %s at most.", name, amount(r.AverageSlots), amount(r.PeakSlots))
	full := described(r.SaturatedPercent, share, "was full %s of the time")
	switch {
	case r.PreviousMonthlyCost != nil:
		return changeHeadline(r)
	case inMoney(r) && *r.MonthlyCost > 0:
		return costHeadline(r)
	case r.PeakSlots == 0:
		return joined(" ", name+" used no slots.", noSlotsText(r))
	case r.MaxSlots == nil:
		return used
	case *r.MaxSlots == 0:
		return used + " " + noSlotsText(r)
	case r.Scope.Reservation == "" && r.SlotHours > 0:
		// An edition's summed maximums are seldom all in use, even while one reservation is full.
		billed := func(hours float64) string { return amount(r.AverageSlots * hours / r.SlotHours) }
		return used + described(r.BilledSlotHours, billed, " It was billed for %s on average.")
	case wasResized(r):
		return fmt.Sprintf("%s Its maximum varied between %s and %s slots%s.",
			used, count(r.LowestMaxSlots), count(r.HighestMaxSlots), when(full != "", ", and it "+full))
	default:
		return fmt.Sprintf("%s used %s of its %s slots on average%s.",
			name, amount(r.AverageSlots), count(*r.MaxSlots), when(full != "", ", and "+full))
	}
}

// noSlotsText explains a maximum of zero at the window's end.
func noSlotsText(r *result.Utilization) string {
	_, exists := r.Reservations[r.Scope.Reservation]
	switch {
	case r.MaxSlots == nil || *r.MaxSlots > 0:
		return ""
	case r.Scope.Reservation != "" && !exists && r.HighestMaxSlots > 0:
		return "It had up to " + counted(r.HighestMaxSlots, "slot") + ", and has been deleted."
	case r.HighestMaxSlots > 0:
		return "It had up to " + counted(r.HighestMaxSlots, "slot") + ", and none at the window's end."
	default:
		return "It had no slots of its own."
	}
}

func slotsUsedText(r *result.Utilization) string {
	text := fmt.Sprintf("Average %s, P50 %s, P90 %s, P95 %s, P99 %s, peak %s.", amount(r.AverageSlots),
		amount(r.P50Slots), amount(r.P90Slots), amount(r.P95Slots), amount(r.P99Slots), amount(r.PeakSlots))
	switch {
	case r.MaxSlots == nil || r.PeakSlots <= 1.01*float64(max(*r.MaxSlots, r.HighestMaxSlots)):
		return text
	case orZero(r.BorrowedSlotHours) > 0:
		return text + " Borrowed idle slots can take usage above the maximum."
	default:
		return text + " BigQuery can let usage pass the maximum for a short time."
	}
}

func borrowedText(r *result.Utilization) string {
	if orZero(r.BorrowedSlotHours) == 0 {
		return ""
	}
	return " (" + amount(*r.BorrowedSlotHours) + " of them borrowed)"
}

func capacityText(r *result.Utilization) string {
	if r.MaxSlots == nil {
		return when(!r.Scope.OnDemand && !r.Scope.WholeLocation,
			"Unknown: the history holds no settings for the window's end.")
	}
	if *r.MaxSlots == 0 {
		return "" // The headline says so.
	}
	text := joined(", ", described(r.BaselineSlots, count, "baseline %s"), "maximum "+counted(*r.MaxSlots, "slot"))
	if r.Scope.Reservation == "" {
		text += " in all"
	}
	if wasResized(r) {
		text = "at the window's end: " + text
	}
	if r.CommittedSlots != nil && *r.CommittedSlots > 0 {
		text += ". The edition has " + count(*r.CommittedSlots) + " slots committed"
	}
	return sentence(text)
}

func durationsText(d result.Durations) string {
	return fmt.Sprintf("P50 %s, P90 %s, P95 %s, P99 %s.",
		duration(d.P50), duration(d.P90), duration(d.P95), duration(d.P99))
}

func peaksSection(r *result.Utilization) section {
	s := section{media: inReports, Title: "Longest peaks"}
	s.Table = newTable(1, "From (UTC)", "To", "Time at peak", "Average slots", "Most slots", "Largest project")
	s.Table.Columns[5].Text = true
	for _, p := range r.PeakPeriods {
		from, to := minute(p.StartTime), minute(p.EndTime)
		if day, _, _ := strings.Cut(from, " "); day != "" {
			to = strings.TrimPrefix(to, day+" ")
		}
		s.Table.add(from, to, duration(float64(p.PeakSeconds)), amount(p.AverageSlots), amount(p.PeakSlots),
			p.LargestProject)
	}
	return s
}

func liveReservationsSection(r *result.Utilization) section {
	s := section{media: inReports, Title: "Reservations today"}
	s.Table = newTable(1, "Reservation", "Baseline", "Autoscale", "Max slots", "Settings", "Assigned")
	s.Table.Columns[4].Text, s.Table.Columns[5].Text = true, true
	for _, name := range slices.Sorted(maps.Keys(r.Reservations)) {
		v := r.Reservations[name]
		var assignees []string
		for _, a := range v.Assignments {
			if !slices.Contains(assignees, a.Assignee) {
				assignees = append(assignees, a.Assignee)
			}
		}
		s.Table.add(name, count(v.BaselineSlots), count(v.AutoscaleMaxSlots), count(v.MaxSlots), settingsText(v),
			listed(assignees, 2))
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
	s := section{media: inReports, Title: "Commitments today"}
	s.Table = newTable(4, "Commitment", "Plan", "Renews as", "State", "Slots", "Term ends")
	for _, name := range slices.Sorted(maps.Keys(r.Commitments)) {
		c := r.Commitments[name]
		s.Table.add(name, c.Plan, c.RenewalPlan, c.State, count(c.SlotCount), optional(c.EndTime, instant))
	}
	return s
}
