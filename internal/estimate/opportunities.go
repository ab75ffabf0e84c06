package estimate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// opportunity says what a step is, how to take it, and what it risks.
func (sim *simulation) opportunity(step sizing.Step) result.Opportunity {
	o := result.Opportunity{Lever: string(Assignments), MonthlySavings: result.Money(step.Savings())}
	before, after := step.Before.Setup, step.After.Setup
	var names []string
	for _, i := range step.Reservations {
		names = append(names, after.Reservations[i].Name)
	}
	settings := sim.settingsToApply(before, after)
	switch step.Kind {
	case sizing.Resize:
		o.Lever, o.Description, o.How = result.SizeLever, "Resize "+resizeText(before, after)+".", settings
		o.Risk = "The sizes suit the window's load, and a heavier month would run slower until they are raised again."
	case sizing.ScaleFluidly:
		o.Lever, o.How = string(FluidScaling), sim.fluidStatement(after)
		o.Description = fmt.Sprintf("Turn on fluid scaling for %s, which ends the 60-second minimum.", finding.Quoted(names))
		o.Risk = "It changes only the bill. The statement replaces the location's whole list of such reservations."
	case sizing.ShareIdleSlots:
		o.Lever, o.How = string(IdleSharing), settings
		o.Description = fmt.Sprintf("Let %s borrow idle slots.", finding.Quoted(names))
		o.Risk = "Their owners take borrowed slots back at once, so job times vary more."
	case sizing.ChangeEdition:
		o.Lever, o.How = string(StandardEdition), settings
		o.Description = fmt.Sprintf("Create %s anew in the Standard edition.", finding.Quoted(names))
		o.Risk = "Standard lacks features such as BigQuery ML, fine-grained access control and BI Engine, and has no " +
			"baseline. The reservation and its assignments must be deleted and created again."
	case sizing.Merge:
		o.Description = fmt.Sprintf("Merge %s into %q.", finding.Quoted(names), placeName(after, step.To))
		o.How = strings.TrimSpace(settings + " " + sim.assignmentsToApply(step))
		o.Risk = "The projects give up their isolation: one's heavy day can slow the others."
	case sizing.Move:
		o.Description, o.Risk = sim.moveText(step)
		o.How = strings.TrimSpace(settings + " " + sim.assignmentsToApply(step))
	}
	return o
}

func (sim *simulation) projectsOf(workloads []int) (ids []string) {
	for _, index := range workloads {
		ids = append(ids, sim.workload(index).project)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func (sim *simulation) moveText(step sizing.Step) (description, risk string) {
	projects := finding.Quoted(sim.projectsOf(step.Workloads))
	if step.To == scenario.OnDemand {
		return fmt.Sprintf("Move %s to on-demand billing.", projects),
			"On-demand billing has no cost ceiling, so set a daily quota of bytes. Features that need an edition stop working."
	}
	name := placeName(step.After.Setup, step.To)
	into := strconv.Quote(name)
	if !sim.exists(name) {
		into = "a new reservation, here called " + into
	}
	return fmt.Sprintf("Move %s into %s.", projects, into),
		"Its jobs then share that reservation's slots, and a heavy day runs slower instead of costing more."
}

// resizeText lists the first few reservations whose size changes.
func resizeText(before, after scenario.Scenario) string {
	const shown = 3
	var changes []string
	for i, to := range after.Reservations {
		var clauses []string
		if from := before.Reservations[i]; from.Baseline != to.Baseline {
			clauses = append(clauses, "baseline "+humanize.Comma(from.Baseline)+" to "+humanize.Comma(to.Baseline))
		}
		if from := before.Reservations[i]; from.MaxSlots != to.MaxSlots {
			clauses = append(clauses, "maximum "+humanize.Comma(from.MaxSlots)+" to "+humanize.Comma(to.MaxSlots))
		}
		if len(clauses) > 0 {
			changes = append(changes, fmt.Sprintf("%q (%s)", to.Name, strings.Join(clauses, ", ")))
		}
	}
	if len(changes) > shown {
		changes = append(changes[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return strings.Join(changes, ", ")
}

// settingsToApply gives the arguments of google_bigquery_reservation that differ between two setups.
func (sim *simulation) settingsToApply(before, after scenario.Scenario) string {
	var sentences []string
	for i, to := range after.Reservations {
		from := before.Reservations[i]
		isNew := !sim.exists(to.Name) && from.MaxSlots == 0 && to.MaxSlots > 0
		was, is := result.SizeOf(from.Settings), result.SizeOf(to.Settings)
		var arguments []string
		set := func(differs bool, format, value string) {
			if differs || isNew {
				arguments = append(arguments, fmt.Sprintf(format, value))
			}
		}
		set(from.Edition != to.Edition, "edition = %s", hclString(string(to.Edition)))
		set(was.BaselineSlots != is.BaselineSlots, "slot_capacity = %s", fmt.Sprint(is.BaselineSlots))
		if to.Mode == history.NoScalingMode {
			set(was.AutoscaleMaxSlots != is.AutoscaleMaxSlots, "autoscale { max_slots = %s }", fmt.Sprint(is.AutoscaleMaxSlots))
		} else {
			set(was.MaxSlots != is.MaxSlots, "max_slots = %s", fmt.Sprint(is.MaxSlots))
		}
		set(from.IgnoreIdle != to.IgnoreIdle, "ignore_idle_slots = %s", fmt.Sprint(to.IgnoreIdle))
		switch resource := "google_bigquery_reservation " + hclString(to.Name); {
		case len(arguments) == 0:
		case to.MaxSlots == 0 && from.MaxSlots > 0:
			sentences = append(sentences, fmt.Sprintf("Once it has no assignments, delete %s.", resource))
		case isNew:
			sentences = append(sentences, fmt.Sprintf("Create %s with %s.", resource, strings.Join(arguments, ", ")))
		default:
			sentences = append(sentences, fmt.Sprintf("In %s, set %s.", resource, strings.Join(arguments, ", ")))
		}
	}
	return strings.Join(sentences, " ")
}

// assignmentsToApply says how to move a step's projects.
func (sim *simulation) assignmentsToApply(step sizing.Step) string {
	var assignees []string
	for _, id := range sim.projectsOf(step.Workloads) {
		assignees = append(assignees, hclString("projects/"+id))
	}
	return fmt.Sprintf("Give %s a google_bigquery_reservation_assignment with job_type = \"QUERY\" and reservation = %s.",
		strings.Join(assignees, ", "), hclString(fmt.Sprintf("projects/%s/locations/%s/reservations/%s",
			sim.data.administrationProject(), sim.data.plainLocation(), placeName(step.After.Setup, step.To))))
}

// fluidStatement returns the SQL that gives fluid scaling to the reservations that have it in a setup.
func (sim *simulation) fluidStatement(setup scenario.Scenario) string {
	var names []string
	for _, r := range setup.Reservations {
		if r.Fluid {
			names = append(names, strconv.QuoteToASCII(r.Name))
		}
	}
	return fmt.Sprintf("ALTER PROJECT `%s` SET OPTIONS (`region-%s.preflight_fluid_autoscaling_reservations` = [%s]);",
		sim.data.administrationProject(), strings.ToLower(sim.data.plainLocation()), strings.Join(names, ", "))
}

// plainName is what may stand between backticks. Files can hold anything.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.:-]*$`)

func plainOr(name, placeholder string) string {
	if !plainName.MatchString(name) {
		return placeholder
	}
	return name
}

func (d *dataset) administrationProject() string {
	return plainOr(d.inventory.Project, "ADMIN_PROJECT")
}
func (d *dataset) plainLocation() string { return plainOr(d.location(), "LOCATION") }

// hclString quotes text so that HCL reads no template in it.
func hclString(text string) string {
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(text))
}
