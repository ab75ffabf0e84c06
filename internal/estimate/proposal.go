package estimate

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func originOf(argument, key string) scenario.Origin {
	return scenario.Origin{Address: fmt.Sprintf("proposal.%s[%q]", argument, key)}
}

// changeOf returns a proposal as a change, but for its commitments, which depend on today's.
func changeOf(p *result.Proposal) *scenario.Change {
	change := &scenario.Change{}
	for _, name := range sortedKeys(p.Reservations) {
		r := p.Reservations[name]
		c := scenario.ReservationChange{
			Origin: originOf("reservations", name), Name: name, Baseline: r.BaselineSlots,
			AutoscaleMaxSlots: r.AutoscaleMaxSlots, MaxSlots: r.MaxSlots, IgnoreIdle: r.IgnoreIdleSlots,
			Fluid: r.FluidScaling, Concurrency: r.TargetJobConcurrency,
		}
		if r.Edition != nil {
			c.Edition = new(history.Edition(strings.ToUpper(*r.Edition)))
		}
		if r.ScalingMode != nil {
			c.Mode = new(history.ScalingMode(strings.TrimPrefix(strings.ToUpper(*r.ScalingMode), result.NoScalingMode)))
		}
		change.Reservations = append(change.Reservations, c)
	}
	for _, project := range sortedKeys(p.Assignments) {
		change.Assignments = append(change.Assignments, scenario.AssignmentChange{
			Origin: originOf("assignments", project), Assignment: history.Assignment{Assignee: "projects/" + project},
			Reservation: p.Assignments[project],
		})
	}
	for _, r := range p.Routes {
		change.Routes = append(change.Routes, scenario.Route{
			Reservation: r.Reservation, Project: valueOr(r.Project, ""), Labels: history.LabelsOf(r.Labels),
			QueryHashes: r.QueryHashes,
		})
	}
	return change
}

// commitmentChanges returns what it takes to have some committed slots, by edition. More are bought for a year.
func commitmentChanges(today scenario.Scenario, committed map[string]int64) (changes []scenario.CommitmentChange) {
	for _, name := range sortedKeys(committed) {
		edition := history.Edition(strings.ToUpper(name))
		if more := committed[name] - today.Committed(edition); more != 0 {
			changes = append(changes, scenario.CommitmentChange{
				Origin: originOf("committed_slots", name), Edition: edition, Slots: more, Plan: history.Annual,
			})
		}
	}
	return changes
}

// proposalOf returns the proposal that makes a difference, which has only projects' assignments.
func proposalOf(d scenario.Difference) result.Proposal {
	p := result.Proposal{
		Reservations: map[string]result.ProposedReservation{}, Assignments: map[string]string{},
		CommittedSlots: map[string]int64{}, Routes: []result.Route{},
	}
	for _, place := range d.Reservations {
		p.Reservations[d.After.Name(place)] = proposedChange(d.Before.Reservations[place], d.After.Reservations[place])
	}
	for _, a := range d.Assigned {
		project, _ := a.Project()
		p.Assignments[project] = cmp.Or(a.Reservation, result.NoReservation)
	}
	for _, route := range d.Routes {
		p.Routes = append(p.Routes, routeOf(d.After, route))
	}
	return p
}

func routeOf(sc scenario.Scenario, route int) result.Route {
	r := sc.Work.Routes[route-1]
	out := result.Route{Reservation: cmp.Or(sc.Rules.Routes[route], result.NoReservation), QueryHashes: r.QueryHashes}
	if r.Labels != "" {
		out.Labels = maps.Collect(r.Labels.All)
	}
	return out
}

func proposedChange(before, after scenario.Reservation) (change result.ProposedReservation) {
	if size := result.SizeOf(after.Settings); !after.SizedLike(before) {
		change.BaselineSlots, change.AutoscaleMaxSlots = &size.BaselineSlots, &size.AutoscaleMaxSlots
		switch {
		case after.Mode == history.NoScalingMode:
		case after.MaxSlots == 0: // No scaling mode allows that.
			change.ScalingMode = new(result.NoScalingMode)
		default:
			change.AutoscaleMaxSlots, change.MaxSlots, change.ScalingMode = nil, &size.MaxSlots, new(string(after.Mode))
		}
	}
	if after.Edition != before.Edition || before.Absent {
		change.Edition = new(string(after.Edition))
	}
	if after.IgnoreIdle != before.IgnoreIdle || change.Edition != nil {
		change.IgnoreIdleSlots = &after.IgnoreIdle
	}
	if after.Fluid != before.Fluid {
		change.FluidScaling = &after.Fluid
	}
	return change
}
