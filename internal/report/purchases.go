package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// term is how long a commitment runs.
type term struct {
	plan   history.Plan
	length string
}

var terms = []term{{history.Annual, "one year"}, {history.ThreeYear, "three years"}}

// purchaseName writes a new commitment, of slots or of an hourly spend.
func (a advice) purchaseName(plan string, slots int64, hourly float64) string {
	if slots == 0 {
		return fmt.Sprintf("a spend of %s %s an hour for %s",
			humanize.FormatFloat("#,###.##", hourly), a.Currency, termLength(plan))
	}
	return counted(slots, when(a.CommittedSlots > 0, "more ")+"slot") + " for " + termLength(plan)
}

// purchaseActions returns the one purchase that is advised, if there is one. It comes last, since it cannot be undone.
func (a advice) purchaseActions() []action {
	p := a.Purchase
	if p == nil {
		return nil
	}
	what := "Commit to " + a.purchaseName(p.Plan, p.SlotCount, p.HourlyAmount)
	return []action{{
		stage: bought, when: "Optional", savings: p.MonthlySavings, obliges: p.TermCost, what: what + ".", brief: what + ".",
		how: item{
			Value:  what + when(p.SlotCount > 0, ", then plan again and apply the new baselines") + ".",
			Remark: "Risk: It cannot be cancelled, and obliges " + cost(p.TermCost) + " whatever the load does.",
		},
	}}
}

// termsFact says what to know before a purchase or a renewal, if the plan has one.
func (a advice) termsFact() fact {
	var obliged float64
	for _, next := range a.plan.actions {
		obliged += next.obliges
	}
	short := slices.ContainsFunc(a.Findings, func(f result.Finding) bool { return f.Code == "short_history_to_buy" })
	return newFact("Terms", when(obliged > 0, joined(" ",
		"Committing obliges "+cost(obliged)+" in all, and cannot be undone.",
		when(short, "That rests on only "+amount(a.Scope.Days)+" days of load."),
		when(a.Scope.Reservation != "", "Size the whole edition first: steps in other reservations may lower it."))))
}

// purchasesSection sets each commitment's savings under several futures side by side.
func (a advice) purchasesSection() section {
	s := section{media: inReports, Title: "What each new commitment would save, in " + a.Currency + " a month"}
	s.Table = newTable(1, "Commitment", "Load as it is", "On its trend", "Down 25%", "Down 50%", "Breaks even at",
		"To pay over the term")
	for _, t := range terms {
		plan := string(t.plan)
		if o := a.Options[plan]; o.MonthlySavings != nil {
			f := o.MonthlySavings
			s.Table.add(a.purchaseName(plan, o.AdditionalCommitmentSlots, 0), cost(f.AsIs), cost(f.OnTrend),
				cost(f.DownQuarter), cost(f.DownHalf), described(o.BreakEvenDropPercent, percent, "down %s"), cost(o.TermCost))
		}
		if c, pays := a.SpendCommitments[plan]; pays {
			s.Table.add(a.purchaseName(plan, 0, c.HourlyAmount), cost(c.MonthlySavings),
				unknown, unknown, unknown, unknown, cost(c.TermCost))
		}
	}
	if len(s.Table.Rows) > 0 {
		s.Notes = []string{joined(" ", when(a.Purchase == nil, "None of these is advised."),
			"The rows exclude each other, and assume that today's commitments go on. A negative figure is a loss.",
			trendText(a.LoadTrend))}
	}
	return s
}

func trendText(trend *result.LoadTrend) string {
	if trend == nil {
		return ""
	}
	text, rate := "Over the last "+counted(trend.Days, "day")+", load ", percent(math.Abs(trend.MonthlyChangePercent))
	switch {
	case trend.Falling:
		return text + "fell by " + rate + " a month, so purchases and renewals are cut to match."
	case rate == "0%":
		return text + "was level."
	case trend.MonthlyChangePercent < 0:
		return text + "fell by " + rate + " a month, which chance could explain, so purchases are not cut for it."
	default:
		return text + "rose by " + rate + " a month. Purchases do not count on growth: top up each quarter instead."
	}
}

// optionsSection shows each way to pay as quantity × price.
func (a advice) optionsSection() section {
	s := section{media: inReports, Title: "The bill in detail, as slots × price per slot-hour × 730 hours"}
	s.Table = newTable(1, "Option", "Slots × price", a.Currency+" a month")
	add := func(label string, o result.Option) {
		size := sizeText(o.Size)
		if a.isPool() {
			size = "baselines of " + counted(o.BaselineSlots, "slot") + " in all"
		}
		s.Table.add(label+", with "+size, "", cost(o.MonthlyCost+a.otherCosts())).Strong = true
		for _, line := range o.Lines {
			s.Table.add(line.Label, quantity(line.Slots)+" × "+rounded(line.Price, 6, 6), cost(line.MonthlyCost)).
				Detail = true
		}
		if others := a.otherCosts(); others >= 1 {
			s.Table.add("the rest of the location", "", cost(others)).Detail = true
		}
	}
	if o, offered := a.Options[string(history.NoPlan)]; offered {
		add("Buy nothing", o)
	}
	for _, t := range terms {
		if o := a.Options[string(t.plan)]; o.AdditionalCommitmentSlots > 0 {
			add("Buy "+a.purchaseName(string(t.plan), o.AdditionalCommitmentSlots, 0), o)
		}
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
