package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// leadingWarnings come before a report's tables. The rest follow them, so as not to bury them.
const leadingWarnings = 5

// completed adds what every document has to what is particular to its kind.
func (d Document) completed(kind string, c *result.Common) Document {
	d.Title = "Slot " + kind + " for " + scopeName(c.Scope)
	d.Headline = joined(" ", growthText(c.Scope), d.Headline)
	if c.Scope.Source.MadeUp {
		d.Notice = "This is the built-in sample: its jobs are made up, and say nothing of yours."
	}
	// Terraform prints the warnings beside a summary, so only reports list them.
	warnings, notes := splitFindings(c)
	leading := section{media: inReports, Title: "Warnings", Items: first(leadingWarnings, warnings)}
	later := section{media: inReports, Title: "More warnings", Items: warnings[len(leading.Items):]}
	if len(later.Items) > 0 {
		leading.Notes = []string{"The rest are under More warnings."}
	}
	d.Sections = slices.Concat([]section{leading}, d.Sections, []section{later},
		folded(section{media: inReports, Title: "Notes", Items: notes}))
	return d.finished()
}

func splitFindings(c *result.Common) (warnings, notes []item) {
	for _, f := range c.Findings {
		switch {
		case f.Gravity != finding.Informs:
			warnings = append(warnings, item{Label: f.Code, Value: f.Message})
		case f.Code != "sample_data": // The notice already says so.
			notes = append(notes, item{Label: f.Code, Value: f.Message})
		}
	}
	return warnings, notes
}

func scopeName(s result.Scope) string {
	switch {
	case s.WholeLocation:
		return "a proposal"
	case s.OnDemand:
		return "on-demand work"
	case s.Reservation == "":
		return "edition " + string(s.Edition)
	default:
		return "reservation " + s.Reservation
	}
}

func projectsFact(s result.Scope) fact {
	switch {
	case len(s.Projects) == 0:
		return fact{}
	case s.OnDemand:
		return newFact("Projects", "Only the on-demand jobs of "+listed(s.Projects, 5)+" are counted.")
	default:
		return newFact("Projects", "The jobs of "+listed(s.Projects, 5)+" are counted, wherever they ran.")
	}
}

func historyFact(c *result.Common) fact {
	s := c.Scope
	length := amount(s.Days) + " days"
	if s.Days < 2 {
		length = counted(int64(math.Round(s.Days*24)), "hour")
	}
	return newFact("History", fmt.Sprintf("%s in %s, %s to %s UTC%s%s.",
		counted(s.Jobs, "job"), length, instant(c.WindowStart), instant(c.WindowEnd),
		when(s.Source.Name != "", ", from "+s.Source.Name), when(s.Location != "", " ("+s.Location+")")))
}

// growthText leads a headline, since even the figures for today then differ from the bill.
func growthText(s result.Scope) string {
	direction := "more"
	if s.GrowthPercent < 0 {
		direction = "less"
	}
	return when(s.GrowthPercent != 0, fmt.Sprintf("All figures, today's too, assume %s %s load than the history had.",
		percent(math.Abs(s.GrowthPercent)), direction))
}

// freedSlotsFact explains how a lower baseline can make jobs faster.
func freedSlotsFact(slots int64) fact {
	if slots == 0 {
		return fact{}
	}
	return newFact("Idle slots", fmt.Sprintf("The %s that leave the baseline are still paid for, and can be borrowed "+
		"on top of a maximum.", counted(slots, "committed slot")))
}

// trustFact says what weakens a result, and how well the replay did where there was one.
func trustFact(c *result.Common, check *result.SelfCheck) fact {
	var codes []string
	for _, f := range c.Findings {
		if f.Gravity != finding.Informs && !slices.Contains(codes, f.Code) {
			codes = append(codes, f.Code)
		}
	}
	text := "No warnings."
	switch {
	case slices.ContainsFunc(c.Findings, func(f result.Finding) bool { return f.Gravity == finding.Holds }):
		text = "Too weak to resize on: see the warnings (" + listed(codes, 3) + ")."
	case len(codes) > 0:
		text = "Read the warnings first (" + listed(codes, 3) + ")."
	}
	if check != nil && c.Scope.Jobs > 0 {
		// No replay is exact, so an error never reads as 0%.
		off := func(value float64) string { return percent(max(math.Abs(value), 0.1)) }
		text += " Replaying the past is off by " + off(check.DurationErrorPercent) + " in job time" +
			described(check.AutoscaleErrorPercent, off, " and %s in autoscaling") + "."
	}
	return newFact("Trust", text)
}

const noPrice = "Unknown: see the findings, and the provider's prices."

const projectCostNote = "A project pays for the slots that it used, and for the unused ones that it caused to be held."

func perMonth(figure, currency string) string { return figure + " " + currency + " a month" }

// costEffect is the verb and object for a change in monthly cost, to follow "would".
func costEffect(change float64, currency string) string {
	figure := roughCost(math.Abs(change))
	switch {
	case figure == "0":
		return "cost the same"
	case change < 0:
		return "save about " + perMonth(figure, currency)
	default:
		return "cost about " + perMonth(figure, currency) + " more"
	}
}

// billEffect is like costEffect, but gives the money before and after.
func billEffect(before, after float64, currency string) string {
	if cost(before) == cost(after) {
		return "leave the cost at " + perMonth(cost(before), currency)
	}
	verb := "raise"
	if after < before {
		verb = "lower"
	}
	return fmt.Sprintf("%s the cost from %s to %s (%s)",
		verb, cost(before), perMonth(cost(after), currency), costDifference(before, after))
}

// costDifference subtracts two costs as they are written, so that a reader's own sum agrees.
func costDifference(before, after float64) string {
	if min(before, after) >= 10 {
		return signed(count(int64(math.RoundToEven(after) - math.RoundToEven(before))))
	}
	return signed(cost(after - before))
}

// sizeText writes a size, to follow "with".
func sizeText(s result.Size) string {
	return fmt.Sprintf("a baseline of %s and a maximum of %s", count(s.BaselineSlots), counted(s.MaxSlots, "slot"))
}

func projectName(id string) string {
	switch id {
	case result.Others:
		return "(all other projects)"
	case result.Unused:
		return "(slots that no job used)"
	default:
		return id
	}
}

func reservationName(name string) string {
	if name == result.NoReservation {
		return "(on demand)"
	}
	return name
}

// orZero reads a figure that counts as nothing where it is null.
func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}
