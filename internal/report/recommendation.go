package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// advice is a recommendation beside the live settings.
type advice struct {
	*result.Recommendation
	reservations []reservationChange // the most affected first
	projects     []projectChange
	plan         plan
}

// Recommendation presents a recommendation: the money, what to do in which order, who gets slower, and why to trust it.
func Recommendation(r *result.Recommendation) Document {
	a := newAdvice(r)
	d := Document{Headline: a.headline()}
	d.Facts = []fact{
		a.heldFact().ranked(optionalFact),
		a.sizesFact(),
		a.newSettingsFact(),
		a.speedFact(),
		newFact("Steps", when(len(a.plan.of(stepped)) > 0,
			"After all of them, no project or day is slower than the limits on speed allow.")).
			only(inReports),
		a.pipelineFact().ranked(useful),
		a.targetsFact(),
		a.bindingFact(),
		a.termsFact(),
		a.defaultTargetFact().ranked(optionalFact),
		a.slowdownFact().ranked(optionalFact),
		a.raiseFact().ranked(useful),
		freedSlotsFact(r.FreedSlots).ranked(optionalFact),
		projectsFact(r.Scope).ranked(useful),
		newFact("Why", joined(" ", r.Reason, a.shortfallText())).ranked(optionalFact),
		historyFact(&r.Common).ranked(useful),
		trustFact(&r.Common, r.SelfCheck),
	}
	d.Sections = slices.Concat(
		[]section{
			a.planSection(maxItems, false), reservationsSection(a.affected(), r.Currency, a.assumptions()),
			a.projectsSection(), a.projectCostsSection(), a.targetsSection(),
		},
		a.howSections(), a.appendix())
	return d.completed("recommendation", &r.Common).shortened(a.opening)
}

func newAdvice(r *result.Recommendation) advice {
	a := advice{Recommendation: r}
	for name, advised := range r.Reservations {
		c := reservationChange{
			name: name, jobTimePercent: advised.JobHoursChangePercent,
			before: reservationState{cost: advised.CurrentMonthlyCost, p95Seconds: advised.CurrentP95Seconds},
			after:  reservationState{&advised.Size, advised.MonthlyCost, advised.P95Seconds},
		}
		if live, exists := r.Current[name]; exists {
			c.before.size, c.remark = &live, when(advised.Held != "" && a.isPool(), "not sized")
		} else {
			c.remark = "new"
		}
		a.reservations = append(a.reservations, c)
	}
	sortByImpact(a.reservations)
	before, after := map[string]result.ProjectSpeed{}, map[string]result.ProjectSpeed{}
	for project, p := range r.ByProject {
		before[project], after[project] = p.Current, p.ProjectSpeed
	}
	a.projects = projectChanges(before, after)
	a.plan = a.newPlan()
	return a
}

func (a advice) isPool() bool { return !a.Scope.OnDemand && a.Scope.Reservation == "" }

func (a advice) changesNothing() bool {
	return !a.Scope.OnDemand && !a.Changed
}

// affected returns the reservations whose size or speed changes. Their costs would be a second bill, so they lack them.
func (a advice) affected() (changes []reservationChange) {
	for _, c := range a.reservations {
		if c.resized() || math.Abs(orZero(c.jobTimePercent)) >= leastJobTimePercent || c.p95Rise() > 0 {
			c.before.cost, c.after.cost = nil, nil
			changes = append(changes, c)
		}
	}
	return changes
}

// opening is the plan, and then the sizes that it applies now.
func (a advice) opening(rows int, brief bool) []section {
	sizes := firstReservations(a.affected(), rows, a.Currency)
	if a.Scope.OnDemand {
		sizes = a.projectCostsSection().limited(min(rows, summaryProjects), 0)
		sizes.Table = sizes.Table.narrowed()
	}
	return []section{a.planSection(rows+1, brief), sizes}
}

func (a advice) headline() string {
	if a.Status == result.InsufficientHistory && a.Scope.OnDemand {
		return "The history is not enough to size on-demand work. The fallback has " + sizeText(a.Size) + "."
	} else if a.Status == result.InsufficientHistory {
		return a.instruction() + ". The history is not enough to choose a size from."
	}
	instruction := a.instruction() + "."
	if a.Status == result.StayOnDemand {
		instruction = "Stay on demand."
	}
	money := a.plan.headline(a.Currency)
	if !a.plan.priced {
		money = described(a.MonthlyCost, cost, "The bill would be %s ") + when(a.MonthlyCost != nil, a.Currency+" a month.")
	}
	return joined(" ",
		when(a.Status == result.TargetUnreachable, "No allowed size meets every target."), money,
		when(len(a.plan.actions) == 0 || !a.plan.priced, instruction),
		when(len(a.plan.of(applied)) > 0 && len(a.plan.of(stepped)) == 0, a.cheaperOnDemandText()))
}

// sizesFact says what the attributes hold, where that is no action of the plan.
func (a advice) sizesFact() fact {
	alone := described(a.MonthlyCost, func(monthly float64) string { return cost(monthly + a.otherCosts()) },
		", would make the bill %s")
	switch {
	case len(a.plan.of(applied)) > 0 || a.Status == result.InsufficientHistory:
		return fact{}
	case a.Changed || a.Status == result.StayOnDemand:
		return newFact("Instead", fmt.Sprintf("Moving all of the work to one reservation, with %s%s. "+
			"The size attributes describe that move.", sizeText(a.Size), alone))
	default:
		return newFact("Sizes", when(len(a.plan.actions) > 0, a.instruction()+"."))
	}
}

// cheaperOnDemandText names the projects that a move of all on-demand work would make notably dearer.
func (a advice) cheaperOnDemandText() string {
	const notableShare = 0.05
	var projects []string
	for _, p := range a.ProjectCosts {
		if p.OnDemandMonthlyCost != nil && p.CapacityMonthlyCost-*p.OnDemandMonthlyCost > notableShare*orZero(a.MonthlyCost) {
			projects = append(projects, projectName(p.Project))
		}
	}
	return when(a.Scope.OnDemand && len(projects) > 0,
		"Leaving "+listed(projects, 3)+" on demand may save more: name only the others in projects.")
}

// instruction says what applying the result does.
func (a advice) instruction() string {
	edition, resized := string(a.Scope.Edition), countResized(a.reservations)
	all := counted(len(a.reservations), edition+" reservation")
	switch {
	case a.Scope.OnDemand:
		return fmt.Sprintf("Move on-demand work to one %s reservation%s, with %s", edition, a.newName(), sizeText(a.Size))
	case len(a.reservations) == 1:
		return a.reservations[0].instruction() +
			when(a.Changed && len(a.Scope.Projects) > 0, ", and assign "+listed(a.Scope.Projects, 2)+" to it")
	case resized == 1:
		return a.reservations[slices.IndexFunc(a.reservations, reservationChange.resized)].instruction()
	case resized == 0:
		return "Keep the sizes of the " + all
	case resized == len(a.reservations) && resized == 2:
		return "Resize both " + edition + " reservations"
	case resized == len(a.reservations):
		return "Resize all " + all
	default:
		return fmt.Sprintf("Resize %d of the %s", resized, all)
	}
}

// newName introduces the name by which later steps know the reservation for on-demand work.
func (a advice) newName() string {
	if a.Best == nil || len(a.Best.Proposal.Reservations) != 1 {
		return ""
	}
	return fmt.Sprintf(" called %q", slices.Collect(maps.Keys(a.Best.Proposal.Reservations))[0])
}

func (c reservationChange) instruction() string {
	from, to := c.before.size, *c.after.size
	if from == nil {
		return fmt.Sprintf("Create %s with %s", c.name, sizeText(to))
	}
	move := func(what string, from, to int64) string {
		verb := "raise"
		if to < from {
			verb = "lower"
		}
		return fmt.Sprintf("%s %s from %s to %s", verb, what, count(from), counted(to, "slot"))
	}
	baseline := move("the baseline of "+c.name, from.BaselineSlots, to.BaselineSlots)
	switch sameBaseline, sameMaximum := from.BaselineSlots == to.BaselineSlots, from.MaxSlots == to.MaxSlots; {
	case sameBaseline && sameMaximum:
		return fmt.Sprintf("Keep %s as it is, with %s", c.name, sizeText(to))
	case sameBaseline:
		return capitalized(move("the maximum of "+c.name, from.MaxSlots, to.MaxSlots))
	case sameMaximum:
		return capitalized(baseline)
	default:
		return capitalized(baseline) + ", and " + move("its maximum", from.MaxSlots, to.MaxSlots)
	}
}

func (a advice) heldFact() fact {
	var names, reasons []string
	for _, name := range slices.Sorted(maps.Keys(a.Reservations)) {
		if held := a.Reservations[name].Held; held != "" {
			names, reasons = append(names, name), append(reasons, held)
		}
	}
	if len(names) == 0 || !a.isPool() {
		return fact{}
	}
	why := when(len(names) > 1, ", each") + " because " + reasons[0]
	if len(slices.Compact(reasons)) > 1 {
		why = ": the warnings say why"
	}
	return newFact("Not sized", listed(names, 3)+why+".")
}

// newSettingsFact gives the other settings of a reservation that has no live ones to keep.
func (a advice) newSettingsFact() fact {
	if a.isPool() || len(a.Current) > 0 || a.IgnoreIdleSlots == nil || a.sizesFact().Value != "" {
		return fact{}
	}
	return newFact("Also set", fmt.Sprintf("edition = %s and ignore_idle_slots = %t, which these figures assume.",
		a.Edition, *a.IgnoreIdleSlots))
}

// assumptions names the settings beside the slots that the figures count on.
func (a advice) assumptions() string {
	bySetting := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(a.Reservations)) {
		assumed := a.Reservations[name].Assumed
		if assumed.IgnoreIdleSlots != nil {
			setting := fmt.Sprint("ignore_idle_slots = ", *assumed.IgnoreIdleSlots)
			bySetting[setting] = append(bySetting[setting], name)
		}
		if assumed.ScalingMode != nil {
			setting := "scaling_mode = " + *assumed.ScalingMode
			bySetting[setting] = append(bySetting[setting], name)
		}
	}
	var settings []string
	for _, setting := range slices.Sorted(maps.Keys(bySetting)) {
		settings = append(settings, setting+" for "+listed(bySetting[setting], 3))
	}
	return when(len(settings) > 0, "The sizes assume "+joined("; ", settings...)+".")
}

func (a advice) projectsSection() section {
	s := section{media: inReports, Title: "Projects whose speed changes at these sizes"}
	s.Table = newTable(1, append([]string{"Project"}, speedColumns...)...)
	slowed, spedUp := affected(a.projects)
	changed := slices.Concat(slowed, spedUp)
	for _, p := range changed {
		s.Table.add(append([]string{projectName(p.project)}, p.speedCells()...)...)
	}
	if len(pipelines(changed)) > 0 {
		s.Notes = []string{pipelineNote(true)}
	}
	return s
}

func (a advice) projectCostsSection() section {
	s := section{media: inReports, Title: "Costliest projects, in " + a.Currency + " a month"}
	s.Table = newTable(1, "Project", "On demand", "In the reservation")
	for _, p := range a.ProjectCosts {
		s.Table.add(projectName(p.Project), optional(p.OnDemandMonthlyCost, cost), cost(p.CapacityMonthlyCost))
	}
	return s
}
