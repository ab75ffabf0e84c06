package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/estimate"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// stage is a part of the plan. They are in the order in which to act.
type stage uint8

const (
	applied stage = iota // what the recommendation's own attributes do
	stepped
	renewed
	bought
)

// action is one thing to do, and what it makes of the bill.
type action struct {
	stage         stage
	when          string
	what, brief   string // the second fits one line of a summary
	how           item   // but for its label
	routes        []result.RouteSavings
	savings       float64
	obliges       float64 // over a commitment's term
	before, after float64
}

// plan leads from today's bill to the long-term one. Every total in a document is this one bill.
type plan struct {
	actions []action
	today   float64
	priced  bool
}

func (a advice) newPlan() (p plan) {
	switch {
	case a.Best != nil:
		p.today, p.priced = a.Best.CurrentMonthlyCost, true
	case a.CurrentMonthlyCost != nil:
		p.today, p.priced = *a.CurrentMonthlyCost, true
	}
	p.actions = slices.Concat(a.stepActions(), a.renewalActions(), a.purchaseActions())
	bill := p.today
	for i := range p.actions {
		next := &p.actions[i]
		next.before, next.after, bill = bill, bill-next.savings, bill-next.savings
	}
	return p
}

func (p plan) of(s stage) []action {
	return slices.DeleteFunc(slices.Clone(p.actions), func(a action) bool { return a.stage != s })
}

// stepActions returns the recommendation and the steps beyond it. Where the
// steps make another move than the recommendation does, it takes the cheaper of the two.
func (a advice) stepActions() (actions []action) {
	var savings float64
	for i, o := range a.Opportunities {
		step := action{
			stage: stepped, when: "Then", what: o.Description, brief: briefDescription(o), routes: o.Routes,
			how:     item{Value: o.Description, Code: o.How, Remark: when(o.Risk != "", "Risk: "+o.Risk)},
			savings: o.MonthlySavings,
		}
		if i == 0 {
			step.when = "First"
		}
		actions, savings = append(actions, step), savings+o.MonthlySavings
	}
	now := action{
		stage: applied, when: "Now", what: a.instruction() + ".", brief: "Apply the sizes below.",
		savings: orZero(a.MonthlySavings),
	}
	switch {
	case !a.Changed || a.Status == result.InsufficientHistory && len(a.Current) == 0:
	case len(actions) > 0 && a.Opportunities[0].Recommended:
		now.how, now.savings = actions[0].how, actions[0].savings
		actions[0] = now
	case len(actions) == 0 || savings <= now.savings-1:
		return []action{now}
	}
	return actions
}

// headline gives the bill after each stage that changes it.
func (p plan) headline(currency string) string {
	var figures, times []string
	verb := "can fall"
	for s := applied; s <= bought; s++ {
		actions := slices.DeleteFunc(p.of(s), func(a action) bool { return cost(a.before) == cost(a.after) })
		if len(actions) == 0 {
			continue
		}
		end := actions[len(actions)-1]
		if figures = append(figures, cost(end.after)); end.after > actions[0].before {
			verb = "would go"
		}
		times = append(times, map[stage]string{
			applied: "now", stepped: "after " + counted(len(p.of(s)), when(len(p.of(applied)) > 0, "more ")+"step"),
			renewed: "from " + end.when, bought: "with a new commitment",
		}[s])
	}
	switch len(figures) {
	case 0:
		return "The bill stays at " + perMonth(cost(p.today), currency) + "."
	case 1:
		return fmt.Sprintf("The bill %s from %s to %s%s.",
			verb, cost(p.today), perMonth(figures[0], currency), when(times[0] != "now", " "+times[0]))
	}
	for i := range figures {
		figures[i] += " " + times[i]
	}
	return fmt.Sprintf("The bill %s from %s to %s.",
		verb, perMonth(cost(p.today), currency), english.OxfordWordSeries(figures, "and"))
}

// The plan shows a few routes under their step, each on one line. A query's hash alone has 64 characters.
const listedRoutes, longestRouteName = 3, 40

// planSection lists the actions, at most some of each stage. A brief one gives each a single line.
func (a advice) planSection(most int, brief bool) section {
	p := a.plan
	if len(p.actions) == 0 {
		return section{}
	}
	s := section{media: inReports, leading: true}
	s.Table = newTable(2, "When", "What to do", "Change", a.Currency+" a month")
	s.Table.Columns[1].Wraps = true
	if p.priced {
		r := s.Table.add("Today", "The bill for "+a.billName()+".", "", cost(p.today))
		r.Bars = []bar{newBar(barStyle{"Bill", "bill"}, 0, p.today)}
	}
	add := func(label, what string, before, after float64) {
		r := s.Table.add(label, what, "", "")
		if p.priced {
			r.Cells[2], r.Cells[3] = costDifference(before, after), cost(after)
			r.Bars = []bar{newBar(barStyle{"Bill", "bill"}, 0, after)}
		}
	}
	number := 0
	for stage := applied; stage <= bought; stage++ {
		actions := p.of(stage)
		for i, next := range actions {
			if rest := len(actions) - i; i >= most-1 && rest > 1 {
				add("Then", counted(rest, "more action")+", which the attributes list.", next.before, actions[i+rest-1].after)
				number += rest
				break
			}
			number++
			if brief && len(next.what) > briefWidth {
				next.what = next.brief
			}
			add(p.label(number, next), next.what, next.before, next.after)
			for _, route := range first(listedRoutes, next.routes) {
				if !brief {
					name := fitted(routeName(route.Route), longestRouteName)
					s.Table.add("", bullet+name+" saves "+cost(route.MonthlySavings), "", "")
				}
			}
		}
	}
	return s
}

// briefWidth is what a summary's line leaves for the words of an action.
const briefWidth = 58

func (p plan) label(number int, a action) string {
	return when(len(p.actions) > 1, fmt.Sprint(number, ". ")) + a.when
}

// billName says what the one bill covers.
func (a advice) billName() string {
	switch {
	case math.Abs(a.otherCosts()) >= 1:
		return "the whole location"
	case a.Scope.OnDemand:
		return "this on-demand work"
	default:
		return "the whole " + a.Edition + " edition" + when(len(a.Scope.Projects) > 0, ", and the projects that move")
	}
}

// otherCosts returns the part of the bill that the recommendation's own costs leave out.
func (a advice) otherCosts() float64 {
	if a.Best == nil || a.CurrentMonthlyCost == nil {
		return 0
	}
	return a.Best.CurrentMonthlyCost - *a.CurrentMonthlyCost
}

// howSections say how to take each action, and list every route.
func (a advice) howSections() []section {
	how := section{media: inReports, Title: "How to do it"}
	routes := section{media: inReports, Title: "What to route"}
	routes.Table = newTable(3, "Jobs", "To", "Action", "Saves, in "+a.Currency+" a month")
	for i, next := range a.plan.actions {
		if next.how.Label = a.plan.label(i+1, next); next.how.Value != "" {
			how.Items = append(how.Items, next.how)
		}
		for _, r := range next.routes {
			routes.Table.add(routeName(r.Route), reservationName(r.Reservation), count(i+1), cost(r.MonthlySavings))
		}
	}
	if len(a.plan.of(stepped)) > 0 {
		how.Notes = []string{"Each saving comes on top of those before it. " +
			"To replay all steps together, give best.proposal to slotestimate_model."}
	}
	return []section{how, routes}
}

// briefDescription names a step without its reservations and projects, of which there can be dozens.
func briefDescription(step result.Opportunity) string {
	switch estimate.Lever(step.Lever) {
	case estimate.FluidScaling:
		return "Turn on fluid scaling."
	case estimate.IdleSharing:
		return "Let reservations borrow idle slots."
	case estimate.Assignments:
		return "Change where projects run."
	case estimate.Routing:
		return "Route " + counted(len(step.Routes), "kind") + " of query."
	case estimate.StandardEdition:
		return "Use the Standard edition."
	default:
		return "Resize reservations."
	}
}

// routeName says which jobs a route matches.
func routeName(r result.Route) string {
	parts := []string{when(len(r.QueryHashes) > 0, "query "+listed(r.QueryHashes, 2))}
	for _, key := range slices.Sorted(maps.Keys(r.Labels)) {
		parts = append(parts, "label "+key+"="+r.Labels[key])
	}
	return joined(", ", append(parts, described(r.Project, projectName, "project %s"))...)
}
