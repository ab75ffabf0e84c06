package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// model is one reservation at several sizes.
type model struct {
	*result.Model
	sizes []triedSize // ascending
}

// Model presents the same jobs at other sizes, or under a proposal.
func Model(r *result.Model) Document {
	if r.Before != nil && r.After != nil {
		return proposalDocument(r)
	}
	if r.Current == nil {
		return Document{Headline: "There are no live settings to compare with."}.completed("model", &r.Common)
	}
	m := model{r, triedSizes(r)}
	headline, answer := m.headline()
	d := Document{Headline: headline, opening: []section{m.sizesSection()}}
	var projects []projectChange
	if answer != nil {
		projects = m.projects(*answer)
		low, high := m.bounds(*answer)
		d.Facts = append(d.Facts, newFact("Speed", fmt.Sprintf("At %s, %s.", counted(answer.MaxSlots, "slot"),
			jobTimeText(answer.JobHoursChangePercent, low, high))))
		d.Facts = append(append(d.Facts, affectedFacts(projects)...), pipelineFact(projects),
			freedSlotsFact(answer.FreedSlots))
	}
	d.Facts = append(d.Facts, m.raiseFact(answer), projectsFact(r.Scope),
		historyFact(&r.Common), trustFact(&r.Common, &r.SelfCheck))
	d.Sections = append([]section{m.allSizesSection(), m.costChart(), m.lastResizeSection()},
		folded(m.bucketsSection(), modelProjectsSection(answer, projects))...)
	return d.completed("model", &r.Common)
}

func (m model) projects(s result.Scenario) []projectChange {
	return projectChanges(m.Current.ByProject, s.ByProject)
}

// bounds returns a scenario's bounds as changes of today's job time, in percent.
func (m model) bounds(s result.Scenario) (low, high float64) {
	today := m.Current.TotalJobHours
	return percentOfChange(today, s.TotalJobHoursLow), percentOfChange(today, s.TotalJobHoursHigh)
}

// asked returns the scenarios that the user asked about, other than the live settings.
func (m model) asked() []result.Scenario {
	others := slices.DeleteFunc(slices.Clone(m.Scenarios), func(s result.Scenario) bool {
		return s.Size == m.Current.Size
	})
	switch {
	case m.SizesAsked:
		return others
	case m.BaselineAsked == nil || *m.BaselineAsked == m.Current.BaselineSlots:
		return nil
	}
	// A baseline alone is a question about today's maximum, or about the least one that holds it.
	wanted := max(m.Current.MaxSlots, *m.BaselineAsked)
	if i := slices.IndexFunc(others, func(s result.Scenario) bool { return s.MaxSlots == wanted }); i >= 0 {
		return others[i : i+1]
	}
	return others
}

// headline answers what was asked. It also returns the scenario that it speaks of, if that is a single one.
func (m model) headline() (string, *result.Scenario) {
	name, asked := m.Scope.Reservation, m.asked()
	switch {
	case len(m.Buckets) == 0 && len(asked) == 0:
		return fmt.Sprintf("Reservation %s finished no jobs, so there is no job time to compare.", name), nil
	case len(asked) == 1:
		return m.effect(asked[0]), &asked[0]
	case len(asked) > 1:
		return m.rangeOfEffects(asked), nil
	case m.SizesAsked:
		return fmt.Sprintf("Reservation %s already has the size that was asked about.", name), nil
	case m.Performance != nil:
		return m.effect(*m.Performance), m.Performance
	}
	text := fmt.Sprintf("More slots would not make %s noticeably faster.", name)
	if len(m.Scenarios) == 0 || m.Scenarios[0].MaxSlots >= m.Current.MaxSlots {
		return text, nil
	}
	return text + " " + m.effect(m.Scenarios[0]), &m.Scenarios[0]
}

// effect says what one size does: first to the bill, and then to the jobs.
func (m model) effect(s result.Scenario) string {
	today := m.Current
	change := func(what string, from, to int64) string {
		return when(from != to, fmt.Sprintf("a %s of %s instead of %s", what, counted(to, "slot"), count(from)))
	}
	setting := joined(" and ", change("baseline", today.BaselineSlots, s.BaselineSlots),
		change("maximum", today.MaxSlots, s.MaxSlots))
	if m.Scheduled {
		setting = sizeText(s.Size) + " in place of its schedule"
	}
	money := "have an unknown cost"
	if today.MonthlyCost != nil && s.MonthlyCost != nil {
		money = billEffect(*today.MonthlyCost, *s.MonthlyCost, m.Currency)
	}
	return fmt.Sprintf("For %s, %s would %s. Its jobs would take %s.",
		m.Scope.Reservation, setting, money, timeEffect(s.JobHoursChangePercent))
}

// rangeOfEffects says what the smallest and the largest of some ascending sizes do.
func (m model) rangeOfEffects(sizes []result.Scenario) string {
	today := cmp.Or(when(m.Scheduled, "a schedule, which each size here replaces"), sizeText(m.Current.Size))
	text := fmt.Sprintf("Today %s has %s%s.", m.Scope.Reservation, today,
		described(m.Current.MonthlyCost, cost, ", and the cost is %s")+
			when(m.Current.MonthlyCost != nil, " "+m.Currency+" a month"))
	for _, s := range []result.Scenario{sizes[0], sizes[len(sizes)-1]} {
		size := "a maximum of " + counted(s.MaxSlots, "slot")
		if s.BaselineSlots != m.Current.BaselineSlots {
			size = sizeText(s.Size)
		}
		text += fmt.Sprintf(" With %s, %sjobs would take %s.", size,
			described(s.MonthlyCost, cost, "it would be %s and "), timeEffect(s.JobHoursChangePercent))
	}
	return text
}

// raiseFact offers the smallest worthwhile raise, unless the headline already speaks of it.
func (m model) raiseFact(answer *result.Scenario) fact {
	p := m.Performance
	if p == nil || answer != nil && answer.Size == p.Size {
		return fact{}
	}
	text := fmt.Sprintf("Raising the maximum to %s%s would cut job time by %s",
		counted(p.MaxSlots, "slot"), when(m.BaselineAsked != nil, " on today's baseline"), percent(-p.JobHoursChangePercent))
	if p.MonthlyCost != nil && m.Current.MonthlyCost != nil {
		text += ", and " + costEffect(*p.MonthlyCost-*m.Current.MonthlyCost, m.Currency)
	}
	return newFact("Go faster", text+".")
}

func (m model) costChart() section {
	var points []sizePoint
	for _, s := range m.sizes {
		if s.MonthlyCost != nil {
			at := result.SizePoint{MaxSlots: s.MaxSlots, MonthlyCost: *s.MonthlyCost, TotalJobHours: s.TotalJobHours}
			points = append(points, sizePoint{at, s.current, s.advised})
		}
	}
	return tradeOffSection(points, "Smallest raise that gains "+worthwhileGain, m.Currency)
}

func modelProjectsSection(answer *result.Scenario, projects []projectChange) section {
	if len(projects) == 0 {
		return section{}
	}
	s := section{media: inReports, Title: "Projects, with " + sizeText(answer.Size)}
	s.Table = newTable(1, append([]string{"Project"}, speedColumns...)...)
	for _, p := range projects {
		s.Table.add(append([]string{projectName(p.project)}, p.speedCells()...)...)
	}
	s.Notes = []string{joined(" ", speedNote, pipelineNote(len(pipelines(projects)) > 0))}
	return s
}

// lastResizeSection tests the model: what the days before a resize predict, beside what followed it.
func (m model) lastResizeSection() section {
	r := m.LastResize
	if r == nil {
		return section{}
	}
	s := section{media: everywhere, Title: "The last resize, on " + instant(r.Time) + " UTC"}
	s.Table = newTable(1, "Figures", "Baseline", "Max slots", m.Currency+" a month", "P95 duration", "Job hours a day")
	add := func(label string, p result.ResizePeriod) {
		s.Table.add(label, count(p.BaselineSlots), count(p.MaxSlots), optional(p.MonthlyCost, cost),
			duration(p.P95Seconds), amount(p.JobHoursPerDay))
	}
	add("Before it", r.Before)
	add("Predicted for after it", r.Predicted)
	add("Observed after it", r.Observed)
	load := "was the same after it"
	if change := percentChange(r.LoadChangePercent); change != "0%" {
		load = "then changed by " + change + ", which it could not know"
	}
	s.Notes = []string{"The prediction uses only the days before. Load " + load + "."}
	return s
}

// triedSize is a scenario that may be the live one, or the smallest worthwhile raise.
type triedSize struct {
	result.Scenario
	current, advised bool
}

func triedSizes(r *result.Model) []triedSize {
	sizes := []triedSize{{Scenario: *r.Current, current: true}}
	// The raise is of today's baseline, and would read as a cliff among sizes that have another.
	if r.Performance != nil && (r.BaselineAsked == nil || *r.BaselineAsked == r.Current.BaselineSlots) {
		sizes = append(sizes, triedSize{Scenario: *r.Performance, advised: true})
	}
	for _, s := range r.Scenarios {
		if !slices.ContainsFunc(sizes, func(c triedSize) bool { return c.Size == s.Size }) {
			sizes = append(sizes, triedSize{Scenario: s})
		}
	}
	slices.SortStableFunc(sizes, func(a, b triedSize) int { return cmp.Compare(a.MaxSlots, b.MaxSlots) })
	return sizes
}
