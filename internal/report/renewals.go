package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// renewal is the decision at the end of one commitment's term.
type renewal struct {
	result.Renewal
	name string
}

// renewals returns the commitments in the order in which they end.
func (a advice) renewals() (all []renewal) {
	for name, r := range a.Renewals {
		all = append(all, renewal{r, name})
	}
	slices.SortFunc(all, func(x, y renewal) int {
		return cmp.Or(cmp.Compare(x.EndTime, y.EndTime), cmp.Compare(x.name, y.name))
	})
	return all
}

func (r renewal) endDate() string {
	date, _, _ := strings.Cut(minute(r.EndTime), " ")
	return date
}

// termLength returns how long a plan runs, or nothing if it is no plan that can be bought.
func termLength(plan string) string {
	if i := slices.IndexFunc(terms, func(t term) bool { return string(t.plan) == plan }); i >= 0 {
		return terms[i].length
	}
	return ""
}

// byDefault says what happens if nobody acts.
func (r renewal) byDefault() string {
	if r.RenewalPlan == "" || r.RenewalPlan == string(history.NoPlan) {
		return "ends on " + r.endDate()
	}
	return "renews for " + cmp.Or(termLength(r.RenewalPlan), "another term") + " on " + r.endDate()
}

// choice words the choice of one plan, as an instruction about a commitment.
func (r renewal) choice(plan, commitment string) string {
	switch slots := r.Choices[plan].SlotCount; slots {
	case 0:
		return "Let " + commitment + " end"
	case r.SlotCount:
		return "Renew " + commitment + " for " + termLength(plan)
	default:
		return fmt.Sprintf("Let %s of %s end, and renew %s for %s",
			counted(r.SlotCount-slots, "slot"), commitment, count(slots), termLength(plan))
	}
}

// renewalActions says what to do with each commitment on its date. One that
// is far off, and for which the right thing happens by itself, is left out.
func (a advice) renewalActions() (actions []action) {
	for _, r := range a.renewals() {
		commitment := "commitment " + r.name
		next := action{stage: renewed, when: r.endDate(), savings: r.SavesOnBill}
		next.what, next.brief = "Decide on "+commitment+". The history cannot say how.", "Decide on a commitment."
		next.how.Value = fmt.Sprintf("Unless you act first, %s (%s) %s.", commitment, counted(r.SlotCount, "slot"),
			r.byDefault())
		happensAnyway := r.BestPlan == nil
		if r.BestPlan != nil {
			best := r.Choices[*r.BestPlan]
			happensAnyway = *r.BestPlan == r.RenewalPlan && best.SlotCount == r.SlotCount
			next.what, next.brief = r.choice(*r.BestPlan, commitment)+".", r.choice(*r.BestPlan, "a commitment")+"."
			next.what += when(best.SlotCount < r.SlotCount && termLength(r.RenewalPlan) != "",
				" Change it before then, or it all renews.")
			next.how.Value = joined(" ", next.how.Value, r.instructions(*r.BestPlan))
			next.how.Remark = when(best.SlotCount > 0, fmt.Sprintf(
				"That obliges %s over the term, and saves %s a month against letting it end.",
				cost(best.TermCost), cost(r.SavesOverLapse)))
			next.obliges = best.TermCost
		}
		if r.DueSoon || !happensAnyway || math.Abs(next.savings) >= 1 {
			actions = append(actions, next)
		}
	}
	return actions
}

// instructions say how to make the choice of a plan.
func (r renewal) instructions(plan string) string {
	slots := r.Choices[plan].SlotCount
	setting := when(plan != r.RenewalPlan, "Set its renewal_plan to "+plan+".")
	if slots > 0 && slots < r.SlotCount {
		setting = fmt.Sprintf("Split off %s, set their renewal_plan to %s, and set that of the rest to NONE.",
			counted(slots, "slot"), plan)
	}
	return joined(" ", setting,
		when(slots < r.SlotCount, "On that day, plan again and apply the new baselines, or they are billed at full price."))
}

func (a advice) renewalsSection() section {
	s := section{media: inReports, Title: "Every choice at a commitment's end"}
	s.Table = newTable(1, "Commitment and choices", "Saves, in "+a.Currency+" a month", "To pay over the term")
	for _, r := range a.renewals() {
		s.Table.add(fmt.Sprintf("%s (%s) %s", r.name, counted(r.SlotCount, "slot"), r.byDefault()), "", "").Strong = true
		for _, plan := range []history.Plan{history.NoPlan, history.Annual, history.ThreeYear} {
			// To renew no slots is to let it end, which has its own row.
			if c, offered := r.Choices[string(plan)]; offered && (plan == history.NoPlan || c.SlotCount > 0) {
				s.Table.add(r.choice(string(plan), "it"), cost(c.MonthlySavings), cost(c.TermCost)).Detail = true
				s.Notes = []string{joined(" ", "Savings are against what happens if nobody acts, and a negative one is a loss.",
					when(len(a.plan.of(stepped)) > 0, "They differ from the plan's, which come after its steps."))}
			}
		}
	}
	return s
}
