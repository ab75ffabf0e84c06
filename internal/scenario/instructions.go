package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Instructions returns how to make a difference, in a safe order and ready to paste: slots are added first, then
// jobs move, and slots are taken away last. It is HCL with any commands as comments, or plain SQL if it needs no HCL.
func (d Difference) Instructions() string {
	var t instructions
	var deleted []string
	var lowered []Reservation
	names := map[string]string{} // of the reservations that are created, by their names in the scenario
	for _, place := range d.Reservations {
		before, after := d.Before.Reservations[place], d.After.Reservations[place]
		before.Fluid = after.Fluid
		switch {
		case d.isEmptied(place):
			deleted = append(deleted, after.Name)
		case before.Absent:
			names[after.Name] = after.Name
			t.hcl(fmt.Sprintf("Create reservation %q.", after.Name), d.reservationBlock(after))
		case before.Edition != after.Edition: // That forces a replacement, which Google refuses while it has assignments.
			deleted, names[after.Name] = append(deleted, after.Name), after.Name+"-"+strings.ToLower(string(after.Edition))
			after.Name = names[after.Name]
			t.hcl(fmt.Sprintf("Create %q beside %q, since an edition cannot change.", after.Name, before.Name),
				d.reservationBlock(after))
			d.Assigned = slices.Concat(d.Assigned, d.assignmentsTo(place))
		case after.MaxSlots < before.MaxSlots:
			lowered = append(lowered, after)
		case before != after:
			d.resize(&t, after)
		}
	}
	d.fluidScaling(&t, names)
	for _, a := range d.Assigned {
		d.assignment(&t, a, names)
	}
	d.routes(&t)
	for _, r := range lowered {
		d.resize(&t, r)
	}
	for _, name := range deleted {
		t.note(fmt.Sprintf("Last, once reservation %q has no assignments and no running jobs, delete it.", name))
	}
	return t.String()
}

func (d Difference) resize(t *instructions, r Reservation) {
	t.hcl(fmt.Sprintf("Give reservation %q these settings, and keep its other arguments.", r.Name), d.reservationBlock(r))
}

// instructions are paragraphs, each a comment with some code.
type instructions struct {
	paragraphs []paragraph
	hasHCL     bool
}

type paragraph struct {
	comment []string
	code    string
	isSQL   bool
}

func (t *instructions) note(lines ...string) {
	t.paragraphs = append(t.paragraphs, paragraph{comment: lines})
}

func (t *instructions) sql(comment, statement string) {
	t.paragraphs = append(t.paragraphs, paragraph{[]string{comment}, statement, true})
}

func (t *instructions) hcl(comment, block string) {
	t.paragraphs, t.hasHCL = append(t.paragraphs, paragraph{strings.Split(comment, "\n"), block, false}), true
}

func (t *instructions) String() string {
	marker, texts := "-- ", []string{}
	if t.hasHCL {
		marker = "# "
	}
	for _, p := range t.paragraphs {
		text := marker + strings.Join(p.comment, "\n"+marker)
		if p.isSQL && t.hasHCL {
			text += "\n" + marker + "  " + p.code
		} else if p.code != "" {
			text += "\n" + p.code
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n\n") + "\n"
}

// block writes a resource of the administration project, with arguments that are pairs of a name and an expression.
func (d Difference) block(kind, name string, arguments [][2]string, nested string) string {
	where := [][2]string{{"project", hclString(d.project())}, {"location", hclString(d.locationName())}}
	arguments = append(where, arguments...)
	width := len(slices.MaxFunc(arguments, func(a, b [2]string) int { return len(a[0]) - len(b[0]) })[0])
	text := fmt.Sprintf("resource %q %q {\n", kind, hclLabel(name))
	for _, argument := range arguments {
		text += fmt.Sprintf("  %-*s = %s\n", width, argument[0], argument[1])
	}
	return text + nested + "}"
}

func (d Difference) reservationBlock(r Reservation) string {
	arguments := [][2]string{
		{"name", hclString(r.Name)}, {"edition", hclString(string(r.Edition))},
		{"slot_capacity", fmt.Sprint(r.Baseline)}, {"ignore_idle_slots", fmt.Sprint(r.IgnoreIdle)},
	}
	if r.Concurrency > 0 {
		arguments = append(arguments, [2]string{"concurrency", fmt.Sprint(r.Concurrency)})
	}
	autoscale := ""
	if r.Mode != history.NoScalingMode {
		arguments = append(arguments, [2]string{"provider", "google-beta"},
			[2]string{"max_slots", fmt.Sprint(r.MaxSlots)}, [2]string{"scaling_mode", hclString(string(r.Mode))})
	} else if r.MaxSlots > r.Baseline { // Google reads a block with zero back as none, so that plan would never be empty.
		autoscale = fmt.Sprintf("\n  autoscale {\n    max_slots = %d\n  }\n", r.MaxSlots-r.Baseline)
	}
	return d.block("google_bigquery_reservation", r.Name, arguments, autoscale)
}

// assignmentsTo returns those of a reservation or, if the history has none, those that its jobs suggest.
func (d Difference) assignmentsTo(place int) []Assignment {
	all := d.After.Rules.To(d.After.Name(place))
	for _, i := range d.After.WorkloadsIn(place) {
		w := &d.After.Work.Workloads[i]
		a := Assignment{history.Assignment{Assignee: projectPrefix + w.Project, JobType: w.JobType}, d.After.Name(place)}
		if !d.After.Rules.complete && !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	return all
}

func (d Difference) assignment(t *instructions, a Assignment, created map[string]string) {
	name := cmp.Or(created[a.Reservation], a.Reservation, history.NoneName)
	if a.Principal != "" { // No result may name the account, and a block without it would move everybody's jobs.
		t.note(fmt.Sprintf("Move the assignment for %s of %q to %q.", jobsPhrase(a.JobType, a.Principal), a.Assignee, name))
		return
	}
	reservation := hclString(d.path(name))
	if created[a.Reservation] != "" {
		reservation = "google_bigquery_reservation." + hclLabel(name) + ".id"
	}
	comment := fmt.Sprintf("Assign %s of %q.", jobsPhrase(a.JobType, a.Principal), a.Assignee)
	old := slices.IndexFunc(d.Before.Rules.Assignments, func(b Assignment) bool { return a.Assignment == b.Assignment })
	if old < 0 && !d.Before.Rules.complete {
		comment += "\nIf it has such an assignment already, change that one: Google refuses a second."
	} else if old >= 0 {
		from := cmp.Or(d.Before.Rules.Assignments[old].Reservation, history.NoneName)
		comment = fmt.Sprintf("Change the assignment for %s of %q to this, since Google refuses a second one.\n"+
			"Terraform replaces it, and queries may bill on demand for five minutes. To avoid that, run this and import it:\n"+
			"  bq update --project_id=%s --location=%s --reservation_assignment --destination_reservation_id=%s "+
			"%[3]s:%[4]s.%[6]s.ASSIGNMENT_ID", jobsPhrase(a.JobType, a.Principal), a.Assignee,
			d.project(), d.locationName(), plainOr(name, "RESERVATION"), plainOr(from, "OLD_RESERVATION"))
	}
	label := strings.TrimPrefix(a.Assignee, projectPrefix) + "_" + strings.ToLower(a.JobType)
	t.hcl(comment, d.block("google_bigquery_reservation_assignment", label, [][2]string{
		{"assignee", hclString(a.Assignee)}, {"job_type", hclString(a.JobType)}, {"reservation", reservation},
	}, ""))
}

// fluidScaling adds the statement that lists every reservation with fluid scaling, if that list changes.
func (d Difference) fluidScaling(t *instructions, created map[string]string) {
	listed := func(s Scenario, created map[string]string) (names []string) {
		for _, r := range s.Reservations {
			if r.Fluid && !r.Absent {
				names = append(names, strconv.QuoteToASCII(r.Name), strconv.QuoteToASCII(cmp.Or(created[r.Name], r.Name)))
			}
		}
		return slices.Compact(names)
	}
	if names := listed(d.After, created); !slices.Equal(names, listed(d.Before, nil)) {
		t.sql("Turn on fluid scaling. This replaces the location's whole list, so it names those that have it already.",
			d.alterProject(d.project(), "preflight_fluid_autoscaling_reservations", "["+strings.Join(names, ", ")+"]"))
	}
	for _, place := range d.Reservations {
		if r := d.After.Reservations[place]; r.Failover && r.Fluid && !d.Before.Reservations[place].Fluid {
			t.note(fmt.Sprintf("Add %q to the list of its secondary location too, or a failover turns it off.", r.Name))
		}
	}
}

func (d Difference) routes(t *instructions) {
	byPlace := map[string][]int{}
	for _, route := range d.Routes {
		byPlace[d.After.Rules.Routes[route]] = append(byPlace[d.After.Rules.Routes[route]], route)
	}
	for _, name := range slices.Sorted(maps.Keys(byPlace)) {
		target := d.path(plainOr(name, "RESERVATION"))
		if name == history.OnDemand {
			target = history.NoneName
			routed := d.After.Work.Where(func(w *Workload) bool { return slices.Contains(byPlace[name], w.Route) })
			for _, project := range d.After.Work.Projects(routed) {
				t.sql(fmt.Sprintf("Let the queries of %q choose on-demand billing.", project),
					d.alterProject(plainOr(project, "PROJECT"), "reservation_override_mode", "'ALLOW_ANY_OVERRIDE'"))
			}
		}
		lines := []string{"Route each of these, with an account that has bigquery.reservations.use:"}
		for _, route := range byPlace[name] {
			lines = append(lines, "  "+d.After.Work.Routes[route-1].String())
		}
		t.note(append(lines,
			fmt.Sprintf("In a dbt model: {{ config(reservation='%s') }}", target),
			fmt.Sprintf("In a Dataform action: pre_operations { SET @@reservation = '%s'; }", target))...)
		t.sql("Elsewhere, start the query with:", fmt.Sprintf("SET @@reservation = '%s';", target))
	}
}

func (d Difference) alterProject(project, option, value string) string {
	return fmt.Sprintf("ALTER PROJECT `%s` SET OPTIONS (`region-%s.%s` = %s);",
		project, strings.ToLower(d.locationName()), option, value)
}

func (d Difference) project() string {
	return plainOr(d.After.location.Inventory.Project, "ADMIN_PROJECT")
}

func (d Difference) locationName() string { return plainOr(d.After.location.Name(), "LOCATION") }

func (d Difference) path(name string) string {
	return fmt.Sprintf("projects/%s/locations/%s/reservations/%s", d.project(), d.locationName(), name)
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.:-]*$`)
	notInName = regexp.MustCompile(`[^A-Za-z0-9_]|^[0-9]`)
)

// plainOr returns a name if it is safe in SQL and in a shell. Files can hold anything.
func plainOr(name, placeholder string) string {
	if !plainName.MatchString(name) {
		return placeholder
	}
	return name
}

func hclLabel(name string) string { return notInName.ReplaceAllString(name, "_") }

// hclString quotes text so that HCL reads no template in it.
func hclString(text string) string {
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(text))
}
