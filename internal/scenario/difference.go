package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// Difference is how one scenario differs from an earlier one, whose reservations have the same places.
type Difference struct {
	Before, After Scenario
	Reservations  []int        // those that are created, changed or deleted
	Assigned      []Assignment // the new ones
	Unassigned    []Assignment // those that go, and that no new one replaces
	Routes        []int        // the new ones, counted from one
}

// Since returns how the scenario differs from an earlier one.
func (s Scenario) Since(before Scenario) Difference {
	for _, r := range s.Reservations {
		before = before.Adding(r.Name, r.Edition)
	}
	d := Difference{Before: before, After: s}
	for place, after := range s.Reservations {
		if was := before.Reservations[place]; after != was && (!after.Absent || !was.Absent) {
			d.Reservations = append(d.Reservations, place)
		}
	}
	for _, a := range s.Rules.Assignments {
		if !slices.Contains(before.Rules.Assignments, a) {
			d.Assigned = append(d.Assigned, a)
		}
	}
	for _, a := range s.today.rules.Assignments {
		if !slices.ContainsFunc(s.Rules.Assignments, func(b Assignment) bool { return a.Assignment == b.Assignment }) {
			d.Unassigned = append(d.Unassigned, a)
		}
	}
	for _, route := range slices.Sorted(maps.Keys(s.Rules.Routes)) {
		if _, was := before.Rules.Routes[route]; !was {
			d.Routes = append(d.Routes, route)
		}
	}
	return d
}

// Phrases puts the difference into words, such as "resize etl (baseline 200 to 300)".
func (d Difference) Phrases() []string {
	return slices.Concat(
		d.commitmentPhrases(), d.movePhrases(), d.idleAssignmentPhrases(), d.routePhrases(), d.reservationPhrases(),
	)
}

// Sentence joins the first few phrases.
func (d Difference) Sentence() string {
	const shown = 4
	phrases := d.Phrases()
	if len(phrases) > shown {
		phrases = append(phrases[:shown-1], fmt.Sprintf("make %d more changes", len(phrases)-shown+1))
	}
	text := cmp.Or(english.OxfordWordSeries(phrases, "and"), "change nothing")
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// reservationPhrases name the reservations that change alike together.
func (d Difference) reservationPhrases() (phrases []string) {
	var changes [][2]string
	names := map[[2]string][]string{}
	for _, place := range d.Reservations {
		after := d.After.Reservations[place]
		after.Absent = after.Absent || d.isEmptied(place)
		for _, change := range changesOf(d.Before.Reservations[place], after) {
			if names[change] == nil {
				changes = append(changes, change)
			}
			names[change] = append(names[change], after.Name)
		}
	}
	for _, change := range changes {
		phrases = append(phrases, strings.TrimSpace(change[0]+" "+finding.Listed(names[change])+" "+change[1]))
	}
	return phrases
}

// isEmptied reports whether a reservation that changes is left with no slots of its own, no work and no assignment.
func (d Difference) isEmptied(place int) bool {
	return d.After.Reservations[place].MaxSlots == 0 && !d.Before.Reservations[place].Absent &&
		len(d.After.WorkloadsIn(place))+len(d.After.Rules.To(d.After.Name(place))) == 0
}

func (d Difference) commitmentPhrases() (phrases []string) {
	terms := map[history.Plan]string{history.Annual: "one year", history.ThreeYear: "three years"}
	for _, edition := range history.Editions {
		slots := map[history.Plan][2]int64{}
		for side, s := range []Scenario{d.Before, d.After} {
			for _, c := range s.Commitments[edition] {
				both := slots[c.Plan]
				both[side] += c.Slots
				slots[c.Plan] = both
			}
		}
		for _, plan := range slices.Sorted(maps.Keys(slots)) {
			term := cmp.Or(terms[plan], "the plan "+string(plan))
			if more := slots[plan][1] - slots[plan][0]; more > 0 {
				phrases = append(phrases, fmt.Sprintf("commit to %s more %s slots for %s", humanize.Comma(more), edition, term))
			} else if more < 0 {
				phrases = append(phrases,
					fmt.Sprintf("end %s %s slots that are committed for %s", humanize.Comma(-more), edition, term))
			}
		}
	}
	return phrases
}

// changesOf returns what is done to a reservation, each as the words before its name and after it.
func changesOf(before, after Reservation) (changes [][2]string) {
	if after.Absent {
		return [][2]string{{"delete", ""}}
	}
	var clauses []string
	note := func(what, was, is string) {
		switch {
		case before.Absent && (was != is || what == "edition"):
			clauses = append(clauses, what+" "+is)
		case was != is:
			clauses = append(clauses, fmt.Sprintf("%s %s to %s", what, was, is))
		}
	}
	limit := func(count int64, none string) string {
		if count == 0 {
			return none
		}
		return humanize.Comma(count)
	}
	note("edition", string(before.Edition), string(after.Edition))
	note("baseline", humanize.Comma(before.Baseline), humanize.Comma(after.Baseline))
	note("maximum", humanize.Comma(before.MaxSlots), humanize.Comma(after.MaxSlots))
	verb, sizes := "resize", len(clauses)
	note("scaling mode", cmp.Or(string(before.Mode), "none"), cmp.Or(string(after.Mode), "none"))
	note("concurrency target", limit(before.Concurrency, "automatic"), limit(after.Concurrency, "automatic"))
	note("group", cmp.Or(before.Group, "none"), cmp.Or(after.Group, "none"))
	note("slots for each project", limit(before.ProjectCap.Slots, "any"), limit(after.ProjectCap.Slots, "any"))
	note("queries for each project",
		limit(before.ProjectCap.Concurrency, "any"), limit(after.ProjectCap.Concurrency, "any"))
	switch {
	case before.Absent:
		verb = "create"
	case len(clauses) > sizes || before.Edition != after.Edition:
		verb = "change"
	}
	add := func(changed bool, before, after string) {
		if changed {
			changes = append(changes, [2]string{before, after})
		}
	}
	add(len(clauses) > 0, verb, "("+strings.Join(clauses, ", ")+")")
	add(before.Schedule != nil && after.Schedule == nil, "end the schedule of", "")
	add(before.IgnoreIdle && !after.IgnoreIdle, "let", "borrow idle slots")
	add(!before.IgnoreIdle && after.IgnoreIdle && before.Edition == after.Edition, "keep", "from borrowing idle slots")
	add(!before.Fluid && after.Fluid, "turn on fluid scaling for", "")
	add(before.Fluid && !after.Fluid, "turn off fluid scaling for", "")
	return changes
}

// movePhrases say which projects' jobs the assignments move.
func (d Difference) movePhrases() (phrases []string) {
	type move struct{ jobs, from, to string }
	var moves []move
	workloads := map[move][]int{}
	for i := range d.After.Work.Workloads {
		w, from, to := &d.After.Work.Workloads[i], d.Before.Places[i], d.After.Places[i]
		if _, routed := d.After.Rules.Routes[w.Route]; routed || from == to || from == LeftOut || to == LeftOut {
			continue
		}
		m := move{
			jobsPhrase(w.JobType, w.Principal),
			placePhrase(d.Before.Name(from), w.JobType), placePhrase(d.After.Name(to), w.JobType),
		}
		if workloads[m] == nil {
			moves = append(moves, m)
		}
		workloads[m] = append(workloads[m], i)
	}
	for _, m := range moves {
		phrases = append(phrases, fmt.Sprintf("move %s of %s from %s to %s",
			m.jobs, finding.Listed(d.After.Work.Projects(workloads[m])), m.from, m.to))
	}
	return phrases
}

// idleAssignmentPhrases say which changes of assignments move none of the window's jobs.
func (d Difference) idleAssignmentPhrases() (phrases []string) {
	for k, a := range slices.Concat(d.Assigned, d.Unassigned) {
		project, isProject := a.Project()
		moves := d.After.Work.Where(func(w *Workload) bool { return a.covers(w) && (!isProject || w.Project == project) })
		if slices.ContainsFunc(moves, func(i int) bool { return d.Before.Places[i] != d.After.Places[i] }) {
			continue
		}
		format, effect := "assign %s of %s to %s, %s", "which moves none of the window's jobs"
		if k >= len(d.Assigned) {
			format = "stop assigning %s of %s to %s, %s"
		}
		if isProject && len(d.After.Work.OfProject(project)) == 0 {
			effect = "though it has no history, so its load is not counted"
		}
		phrases = append(phrases, fmt.Sprintf(format,
			jobsPhrase(a.JobType, a.Principal), project, placePhrase(a.Reservation, a.JobType), effect))
	}
	return phrases
}

func (d Difference) routePhrases() (phrases []string) {
	byPlace := map[string][]int{}
	for _, route := range d.Routes {
		byPlace[d.After.Rules.Routes[route]] = append(byPlace[d.After.Rules.Routes[route]], route)
	}
	for _, name := range slices.Sorted(maps.Keys(byPlace)) {
		routed := d.After.Work.Where(func(w *Workload) bool { return slices.Contains(byPlace[name], w.Route) })
		jobs := d.After.Work.Sum(routed).Jobs
		phrases = append(phrases, fmt.Sprintf("add %s to %s, for %s of the window's jobs",
			english.Plural(len(byPlace[name]), "route", ""), placePhrase(name, history.QueryJobs), humanize.Comma(jobs)))
	}
	return phrases
}

// jobsPhrase names a type of job. An account's address may reach no result.
func jobsPhrase(jobType, principal string) string {
	jobs := jobType + " jobs"
	if jobType == history.QueryJobs {
		jobs = "queries"
	}
	if principal != "" {
		return "one account's " + jobs
	}
	return "the " + jobs
}

func placePhrase(name, jobType string) string {
	switch {
	case name != history.OnDemand:
		return name
	case jobType == history.PipelineJobs:
		return "the free pool"
	default:
		return "on-demand"
	}
}
