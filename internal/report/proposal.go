package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// A proposal's summary lists at most so many changes and reservations.
const (
	summaryChanges      = 8
	summaryReservations = 8
	headlineAddresses   = 2
	commentProjects     = 10 // the rows of affected projects that a comment shows unfolded
)

// proposal is the whole location before and after a change.
type proposal struct {
	*result.Model
	projects []projectChange
}

func proposalDocument(r *result.Model) Document {
	speeds := func(o *result.Outlook) map[string]result.ProjectSpeed {
		byProject := map[string]result.ProjectSpeed{}
		for project, p := range o.ByProject {
			byProject[project] = p.ProjectSpeed
		}
		return byProject
	}
	p := proposal{r, projectChanges(speeds(r.Before), speeds(r.After))}
	reservations := p.reservations()
	rest := remainder("(unassigned commitments)", reservations, r.Before.MonthlyCost, r.After.MonthlyCost)
	changes := section{media: inReports, Title: "Changes"}
	for _, change := range r.Changes {
		changes.Items = append(changes.Items, item{Value: change})
	}
	d := Document{Headline: p.headline()}
	d.opening = []section{
		p.notReviewedSection().limited(0, summaryChanges), changes.limited(0, summaryChanges),
		firstReservations(reservations, summaryReservations, r.Currency, rest...),
	}
	if len(r.Changes) == 0 && len(r.NotReviewed) > 0 { // Equal figures would read as an all-clear.
		d.opening, d.Sections = d.opening[:1], []section{p.notReviewedSection()}
		return d.completed("model", &r.Common)
	}
	d.Facts = []fact{p.costFact(), p.baselinesFact(), p.speedFact()}
	for _, f := range affectedFacts(p.projects) {
		d.Facts = append(d.Facts, f.only(inSummary)) // Reports have a table of them.
	}
	d.Facts = append(d.Facts,
		pipelineFact(p.projects), historyFact(&r.Common), trustFact(&r.Common, &r.SelfCheck))
	lead := []section{changes, p.affectedSection()}
	if len(r.Changes) > summaryChanges { // A long list would bury who gets slower.
		slices.Reverse(lead)
	}
	d.Sections = slices.Concat([]section{p.notReviewedSection()}, lead, []section{
		reservationsSection(slices.Concat(reservations, rest), r.Currency, p.movedNote()),
		reservationCostChart(reservations, "Proposed", r.Currency),
	}, folded(p.projectCostsSection()))
	return d.completed("model", &r.Common)
}

// headline puts what the figures leave out before the figures.
func (p proposal) headline() string {
	fails := slices.ContainsFunc(p.Findings, func(f result.Finding) bool { return f.Code == "jobs_would_fail" })
	alarms := joined(" ", when(fails, "Jobs would fail: see jobs_would_fail."), p.notReviewedText())
	if len(p.Changes) == 0 {
		return cmp.Or(alarms, "The proposal equals the live settings, so it would change nothing.")
	}
	subject := "this change"
	if len(p.NotReviewed) > 0 {
		subject = "the rest"
	}
	money := "What " + subject + " would cost is unknown."
	if before, after := p.Before.MonthlyCost, p.After.MonthlyCost; before != nil && after != nil {
		money = sentence(subject + " would " + billEffect(*before, *after, p.Currency))
	}
	if total := orZero(p.NewCommitmentCost); total > 0 {
		money += " It commits you to " + cost(total) + " " + p.Currency + " in all, which cannot be cancelled."
	}
	return joined(" ", alarms, money, cmp.Or(whoIsAffected(p.projects), p.speedFact().Value))
}

func (p proposal) notReviewedText() string {
	var addresses []string
	for _, change := range p.NotReviewed {
		if address := fitted(change.Address, maxCellWidth); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return when(len(addresses) > 0, "Not reviewed: "+listed(addresses, headlineAddresses)+".")
}

func (p proposal) notReviewedSection() section {
	s := section{media: inReports, Title: "Not reviewed"}
	for _, change := range p.NotReviewed {
		s.Items = append(s.Items, item{Label: change.Address, Value: change.Reason})
	}
	return s
}

func (p proposal) costFact() fact {
	if p.Before.MonthlyCost == nil || p.After.MonthlyCost == nil {
		return newFact("Cost", noPrice)
	}
	return newFact("Cost", perMonth(costsChange(*p.Before.MonthlyCost, *p.After.MonthlyCost), p.Currency)+
		" for the whole location: all editions and on-demand work."+
		when(len(p.NotReviewed) > 0, " That leaves out what is not reviewed."))
}

// baselinesFact keeps the price of an uncovered baseline from passing for the worth of the commitment.
func (p proposal) baselinesFact() fact {
	uncovered := p.After.UncommittedBaseline - p.Before.UncommittedBaseline
	if uncovered <= 0 || p.After.CommittedSlots >= p.Before.CommittedSlots {
		return fact{}
	}
	return newFact("Baselines", counted(uncovered, "baseline slot")+" would lose their commitment and be billed at the "+
		"full price, used or not. Try a lower baseline too.")
}

func (p proposal) speedFact() fact {
	if p.Before.TotalJobHours == 0 || len(p.Changes) == 0 {
		return fact{}
	}
	change := func(hours float64) float64 { return percentOfChange(p.Before.TotalJobHours, hours) }
	low, high := change(p.After.TotalJobHoursLow), change(p.After.TotalJobHoursHigh)
	return newFact("Speed", sentence(jobTimeText(change(p.After.TotalJobHours), low, high)))
}

// reassigned returns the reservations that gain or lose a project.
func (p proposal) reassigned() map[string]bool {
	names := map[string]bool{}
	for project, after := range p.After.ByProject {
		from, to := p.Before.ByProject[project].Reservation, after.Reservation
		if from != nil && to != nil && *from != *to {
			names[*from], names[*to] = true, true
		}
	}
	return names
}

func (p proposal) movedNote() string {
	return when(len(p.reassigned()) > 0,
		"Where jobs move, a reservation's speed cannot be compared: see the projects instead.")
}

func (p proposal) reservations() (changes []reservationChange) {
	state := func(o *result.Outlook, name string) reservationState {
		r, exists := o.Reservations[name]
		s := reservationState{cost: r.MonthlyCost, p95Seconds: r.P95Seconds}
		if exists && name != result.NoReservation && name != result.Unused {
			s.size = &r.Size
		}
		if !exists && o.MonthlyCost != nil {
			s.cost = new(0.0)
		}
		return s
	}
	all := map[string]result.ReservationOutlook{}
	maps.Copy(all, p.Before.Reservations)
	maps.Copy(all, p.After.Reservations)
	reassigned := p.reassigned()
	for name := range all {
		c := reservationChange{name: name, before: state(p.Before, name), after: state(p.After, name)}
		c.remark = when(c.before.size == nil && c.after.size != nil, "new")
		c.remark = cmp.Or(c.remark, when(c.before.size != nil && c.after.size == nil, "deleted"))
		c.jobsMove = reassigned[name]
		if before := p.Before.Reservations[name].TotalJobHours; before > 0 && c.jobsMove {
			// The P95 of different jobs would read as a change in speed.
			c.before.p95Seconds, c.after.p95Seconds = nil, nil
		} else if before > 0 {
			c.jobTimePercent = new(percentOfChange(before, p.After.Reservations[name].TotalJobHours))
		}
		changes = append(changes, c)
	}
	sortByImpact(changes)
	return changes
}

func (p proposal) affectedSection() section {
	s := section{media: inReports, Title: "Projects that get slower or faster"}
	s.Table = newTable(1, append([]string{"Project"}, speedColumns...)...)
	slowed, spedUp := affected(p.projects)
	for i, c := range slices.Concat(slowed, spedUp) {
		s.Table.add(append([]string{projectName(c.project)}, c.speedCells()...)...).Strong = i < len(slowed)
	}
	if note := pipelineNote(len(pipelines(slices.Concat(slowed, spedUp))) > 0); note != "" {
		s.Notes = []string{note}
	}
	// Every project that gets slower is shown, since a reviewer must not miss one.
	return s.limited(min(maxRows, max(commentProjects, len(slowed))), 0)
}

func (p proposal) projectCostsSection() section {
	all := map[string]result.ProjectOutlook{}
	maps.Copy(all, p.Before.ByProject)
	maps.Copy(all, p.After.ByProject)
	if len(all) == 0 || p.Before.MonthlyCost == nil || p.After.MonthlyCost == nil {
		return section{}
	}
	s := section{media: inReports, Title: "Cost by project, in " + p.Currency + " a month"}
	s.Table, s.Notes = newTable(2, "Project", "Runs in", "Today", "Proposed", "Change"), []string{projectCostNote}
	add := func(name, place string, before, after float64) *row {
		return s.Table.add(name, place, cost(before), cost(after), costDifference(before, after))
	}
	add("All projects", "", *p.Before.MonthlyCost, *p.After.MonthlyCost).Strong = true
	costliest := func(x, y string) int {
		highest := func(id string) float64 {
			return max(orZero(p.Before.ByProject[id].MonthlyCost), orZero(p.After.ByProject[id].MonthlyCost))
		}
		return cmp.Or(cmp.Compare(highest(y), highest(x)), cmp.Compare(x, y))
	}
	for _, id := range slices.SortedFunc(maps.Keys(all), costliest) {
		before, after := p.Before.ByProject[id], p.After.ByProject[id]
		place := fromTo(optional(before.Reservation, reservationName), optional(after.Reservation, reservationName))
		add(projectName(id), place, orZero(before.MonthlyCost), orZero(after.MonthlyCost))
	}
	return s
}
