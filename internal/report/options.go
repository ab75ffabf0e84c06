package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

var terms = []struct {
	plan   history.Plan
	length string
}{{history.Annual, "one year"}, {history.ThreeYear, "three years"}}

// optionsSection shows each way to pay as quantity × price.
func optionsSection(r *result.Recommendation) section {
	s := section{media: everywhere, Title: "Ways to pay, as slots × price per slot-hour × 730 hours"}
	s.Table = newTable(1, "Option", "Slots × price", r.Currency+" a month")
	add := func(label string, o result.Option) {
		label += fmt.Sprintf(": baseline %s, maximum %s", count(o.BaselineSlots), count(o.MaxSlots))
		s.Table.Rows = append(s.Table.Rows, row{Strong: true, Cells: []string{label, "", cost(o.MonthlyCost)}})
		for _, line := range o.Lines {
			s.Table.Rows = append(s.Table.Rows, row{Detail: true, Cells: []string{
				line.Label, quantity(line.Slots) + " × " + rounded(line.Price, 6, 6), cost(line.MonthlyCost),
			}})
		}
	}
	if o, offered := r.Options[string(history.NoPlan)]; offered {
		add("Buy nothing", o)
	}
	var unprofitable []string
	for _, term := range terms {
		o, offered := r.Options[string(term.plan)]
		if !offered {
			continue
		}
		if o.AdditionalCommitmentSlots == 0 {
			unprofitable = append(unprofitable, term.length)
			continue
		}
		add(fmt.Sprintf("Buy %s for %s", counted(o.AdditionalCommitmentSlots, "slot"), term.length), o)
		// An obligation is no estimate, so it is not rounded.
		s.Notes = append(s.Notes, fmt.Sprintf("Buying for %s obliges %s %s in all%s.", term.length, count(int64(math.Round(o.TermCost))), r.Currency,
			described(o.BreakEvenDropPercent, percent, ", and loses money if load falls by over %s")))
	}
	if len(unprofitable) > 0 {
		s.Notes = append(s.Notes, "No new commitment for "+joined(" or ", unprofitable...)+" would save money.")
	}
	return s
}

// quantity keeps whole slots exact, and rounds an average.
func quantity(slots float64) string {
	if slots == math.Trunc(slots) {
		return count(int64(slots))
	}
	return amount(slots)
}

func renewalsSection(r *result.Recommendation) section {
	s := section{media: everywhere, Title: "Renewals", Table: newTable(2, "Commitment", "Renews as", "Term ends", "Slots", "Worth renewing")}
	for _, name := range slices.Sorted(maps.Keys(r.Renewals)) {
		v := r.Renewals[name]
		s.Table.add(name, v.RenewalPlan, instant(v.EndTime), count(v.SlotCount), count(v.RenewSlots))
	}
	return s
}
