package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// Of the causes, a summary shows at most so many, and none that is under a share of the largest.
const (
	summaryCauses   = 4
	leastCauseShare = 0.05
)

func changeOf(c result.Cause) float64 { return c.MonthlyCost - c.PreviousMonthlyCost }

// brief cuts a query's hash, where a list or a table nearby has all of it.
func brief(r *result.Utilization, name string) string {
	if r.GroupBy.Kind == history.ByQuery {
		return fitted(name, 17)
	}
	return name
}

// changeHeadline says how the bill moved since the window before, and why.
func changeHeadline(r *result.Utilization) string {
	m, before, after := moneyOf(&r.Common), *r.PreviousMonthlyCost, *r.MonthlyCost
	if m.figure(before) == m.figure(after) {
		return fmt.Sprintf("The bill stayed at %s.", m.phrase(after))
	}
	verb := "rose"
	if after < before {
		verb = "fell"
	}
	text := fmt.Sprintf("The bill %s by %s %s%s", verb, m.difference(before, after)[1:], m.period,
		when(before > 0, " ("+percentChange(percentOfChange(before, after))+")"))
	opposed := func(c result.Cause) bool { return changeOf(c)*(after-before) <= 0 }
	alike := slices.DeleteFunc(slices.Clone(r.Causes), opposed)
	if len(alike) == 0 {
		return text + "."
	}
	var together float64
	for _, c := range alike {
		together += math.Abs(changeOf(c))
	}
	lead := ". The largest cause is "
	if 2*math.Abs(changeOf(alike[0])) > max(together, math.Abs(after-before)) {
		lead = ", mostly because of "
	}
	return text + lead + causeName(r, brief(r, alike[0].Name)) + ", which " + reasonText(alike[0]) + "."
}

func reasonText(c result.Cause) string {
	more := "more"
	if changeOf(c) < 0 {
		more = "less"
	}
	switch {
	case c.Reason == result.IdleSlots || c.Name == result.Others:
		return "cost " + more
	case c.Reason == result.Started:
		return "is new"
	case c.Reason == result.Stopped:
		return "no longer runs"
	case c.Reason == result.Frequency:
		return "runs " + more + " often"
	default:
		return "costs " + more + " each time"
	}
}

// evidence gives the figures behind a cause's reason.
func evidence(r *result.Utilization, c result.Cause) string {
	jobs := func(n float64) string { return count(int64(math.Round(n))) }
	each := func(monthly, n float64) string { return rounded(monthly*monthsIn(&r.Common)/n, 3, 6) }
	switch {
	case c.Reason == result.IdleSlots:
		return "unused baselines and commitments"
	case c.Reason == result.Started || c.Reason == result.Stopped:
		return counted(int64(math.Round(c.Jobs+c.PreviousJobs)), "job")
	case c.Reason == result.Frequency || c.Name == result.Others || c.Jobs == 0:
		return fromTo(jobs(c.PreviousJobs), jobs(c.Jobs)) + " jobs"
	default:
		return fromTo(each(c.PreviousMonthlyCost, c.PreviousJobs), each(c.MonthlyCost, c.Jobs)) + " " + r.Currency + " a job"
	}
}

func causesFact(r *result.Utilization) fact {
	f, m := newFact("Causes", "").only(inSummary), moneyOf(&r.Common)
	for _, c := range first(summaryCauses, r.Causes) {
		if math.Abs(changeOf(c)) >= leastCauseShare*math.Abs(changeOf(r.Causes[0])) {
			f.List = append(f.List, fmt.Sprintf("%s %s (%s): %s.%s", capitalized(causeName(r, c.Name)), reasonText(c),
				evidence(r, c), m.difference(c.PreviousMonthlyCost, c.MonthlyCost),
				described(r.ByGroup[c.Name].ExampleJobID, Clean, " See job %s.")))
		}
	}
	return f
}

func causesSection(r *result.Utilization) section {
	s, m := section{media: inReports, Title: "What changed since the window before"}, moneyOf(&r.Common)
	s.Table = newTable(2, capitalized(groupNoun(r.GroupBy)), "Why", m.unit, "Change")
	for _, c := range r.Causes {
		if math.Abs(changeOf(c)) < leastCauseShare/2*math.Abs(changeOf(r.Causes[0])) {
			break
		}
		style, name := barStyle{"Rise", "rise"}, groupName(r.GroupBy, brief(r, c.Name))
		if changeOf(c) < 0 {
			style = barStyle{"Fall", "fall"}
		}
		if c.Reason == result.IdleSlots {
			name = "(idle slots)"
		}
		s.Table.add(name, capitalized(reasonText(c))+": "+evidence(r, c),
			fromTo(m.figure(c.PreviousMonthlyCost), m.figure(c.MonthlyCost)),
			m.difference(c.PreviousMonthlyCost, c.MonthlyCost)).Bars = []bar{newBar(style, 0, math.Abs(changeOf(c)))}
	}
	if len(s.Table.Rows) > 0 && !r.Scope.OnDemand {
		s.Notes = []string{"Here idle slots are a cause of their own. The tables below share their cost out."}
	}
	return s
}
