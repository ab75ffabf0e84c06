package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// withProposedAssignments returns a setup with some projects moved, and which of them really move.
func (sim *simulation) withProposedAssignments(
	setup scenario.Scenario, assignments map[string]string, today placement,
) (_ scenario.Scenario, moves []string, _ error) {
	byProject := map[string][]int{}
	for index, w := range sim.replayer.Workloads {
		byProject[w.Project] = append(byProject[w.Project], index)
	}
	for _, project := range sortedKeys(assignments) {
		attribute, name := fmt.Sprintf("assignments[%q]", project), strings.ToLower(assignments[project])
		to := indexOf(setup, name)
		if to < 0 && name != result.NoReservation {
			return setup, nil, refused(attribute, "is %q, but there is no such reservation with known settings. "+
				"Add it to proposal.reservations, or use one of these: %s.", name, placeNames(setup))
		}
		if to < 0 {
			to = scenario.OnDemand
		}
		workloads := byProject[project]
		_, assigned := sim.data.assignedReservation(project)
		if len(workloads) == 0 && !assigned {
			return setup, nil, refused(attribute, "names a project that has no job in the window and no assignment. "+
				"Check its id, or leave it out until it has run some. These have jobs: %s.", finding.Quoted(sortedKeys(byProject)))
		}
		if err := sim.checkMove(attribute, workloads, setup, to); err != nil {
			return setup, nil, err
		}
		from := cmp.Or(sim.data.assignedPlace(sim.jobs, project, today), result.NoReservation)
		// A project that is where it should be keeps the jobs that it sends elsewhere on purpose.
		if from != name {
			setup = setup.Assigning(workloads, to)
			moves = append(moves, fmt.Sprintf("%s moves from %s to %s", project, placeText(from), placeText(name)))
		}
	}
	return setup, moves, cmp.Or(sim.checkSlots(setup), sim.checkWork(setup))
}

// movedJobFindings name the moved projects that may run more than queries where they are, by other assignments.
func (sim *simulation) movedJobFindings(proposed scenario.Scenario) []finding.Finding {
	var workloads []int
	for index, place := range proposed.Places {
		w := sim.workload(index)
		if place != sim.base.Places[index] &&
			servesMoreThanQueries(sim.data.inventory.Reservation(w.reservation), w.project) {
			workloads = append(workloads, index)
		}
	}
	if len(workloads) == 0 {
		return nil
	}
	return []finding.Finding{finding.OtherJobsMove(sim.projectsOf(workloads))}
}

func placeText(name string) string {
	if name == result.NoReservation {
		return "on-demand"
	}
	return name
}

func placeNames(setup scenario.Scenario) string {
	var names []string
	for _, place := range setup.AllPlaces() {
		names = append(names, fmt.Sprintf("%q", placeName(setup, place)))
	}
	return strings.Join(names, ", ")
}

// checkMove returns why some workloads cannot be moved to a place, or nil.
func (sim *simulation) checkMove(attribute string, workloads []int, setup scenario.Scenario, to int) error {
	needsEnterprise := to == scenario.OnDemand || !capacity.HasBaselines(setup.Reservations[to].Edition)
	for _, index := range workloads {
		w, from := sim.workload(index), sim.base.Places[index]
		if from == scenario.LeftOut {
			return refused(attribute, "moves a project whose cost today is unknown. %s", settingsUnknownMessage(w.reservation))
		}
		if sim.jobs.traits()[w].continuous && needsEnterprise && from != to {
			return refused(attribute, "moves continuous queries, which run only in the Enterprise and Enterprise Plus "+
				"editions. Leave the project where it is.")
		}
	}
	return nil
}

// checkSlots returns an error if a proposal leaves work in a reservation that can get no slots.
func (sim *simulation) checkSlots(setup scenario.Scenario) error {
	for i, r := range setup.Reservations {
		workloads := setup.WorkloadsIn(i)
		movesIn := func(workload int) bool { return sim.base.Places[workload] != i }
		wasSo := i < len(sim.base.Reservations) && sim.base.Reach(i) == 0 && !slices.ContainsFunc(workloads, movesIn)
		if len(workloads) == 0 || setup.Reach(i) > 0 || wasSo {
			continue
		}
		var projects []string
		for _, w := range sim.workloadsIn(setup, i) {
			projects = append(projects, w.project)
		}
		return refused(fmt.Sprintf("reservations[%q]", r.Name), "would have no slots for the jobs of %s. "+
			"Give it baseline_slots or autoscale_max_slots, or move those projects in proposal.assignments.",
			finding.Quoted(slices.Compact(slices.Sorted(slices.Values(projects)))))
	}
	return nil
}

// checkWork returns an error if a proposal leaves a reservation with work that it cannot run, and could before.
func (sim *simulation) checkWork(setup scenario.Scenario) error {
	for i, r := range setup.Reservations {
		attribute := fmt.Sprintf("reservations[%q]", r.Name)
		for _, index := range setup.WorkloadsIn(i) {
			from, w := sim.base.Places[index], sim.workload(index)
			wasStandard := from >= 0 && sim.base.Reservations[from].Edition == history.Standard
			needsEnterprise := sim.location.Workloads[index].TrainsModels || sim.jobs.traits()[w].continuous
			if r.Edition == history.Standard && needsEnterprise && !wasStandard {
				return refused(attribute, "would run the jobs of %q in the Standard edition, which has neither "+
					"BigQuery ML nor continuous queries. Give that project an Enterprise reservation.", w.project)
			}
		}
		if i >= len(sim.base.Reservations) || setup.Reach(i) >= sim.base.Reach(i) {
			continue
		}
		if queries := sim.continuousQueries(r.Name); setup.Reach(i) < queries*slotsPerContinuousQuery {
			return refused(attribute, "would have %d slots, but its %d continuous queries need %d. Raise its maximum.",
				setup.Reach(i), queries, queries*slotsPerContinuousQuery)
		}
	}
	return nil
}
