package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Applied is what a change makes of a scenario.
type Applied struct {
	Scenario
	NotReviewed []NotReviewed
	NewTerms    []CommitmentChange // the commitments that it buys or lengthens
}

func (a *Applied) skip(origin Origin, format string, args ...any) {
	entry := NotReviewed{origin.Address, fmt.Sprintf(format, args...)}
	if !slices.ContainsFunc(a.NotReviewed, func(other NotReviewed) bool { return other.Address == origin.Address }) {
		a.NotReviewed = append(a.NotReviewed, entry)
	}
}

// isOurs reports whether a part of a change is about this location, and otherwise lists it as not reviewed.
func (a *Applied) isOurs(origin Origin) bool {
	switch project := a.location.Inventory.Project; {
	case origin.Location != "" && !strings.EqualFold(origin.Location, a.location.Name()):
		a.skip(origin, "It is in %s, and this review is of %s.", origin.Location, a.location.Name())
	case origin.Project != "" && project != "" && !strings.EqualFold(origin.Project, project):
		a.skip(origin, "It is in another administration project than %s, which this review is of.", project)
	default:
		return true
	}
	return false
}

// Apply returns today's scenario after a change, or why Google would refuse it.
// Without work it changes only the capacity, so that a mistake there is found before any job is read.
func (s Scenario) Apply(change *Change) (*Applied, error) {
	a := &Applied{Scenario: s, NotReviewed: slices.Clone(change.NotReviewed)}
	for _, c := range change.Commitments {
		if err := a.commit(c); err != nil {
			return nil, err
		}
	}
	var edited []ReservationChange
	for _, c := range change.Reservations {
		if a.isOurs(c.Origin) && a.edit(c) {
			edited = append(edited, c)
		}
	}
	if s.Work != nil {
		a.move(change)
	}
	for _, c := range edited {
		// What is not reviewed may move its last assignments, so it is unknown whether Google would refuse.
		if c.Deleted && s.Work != nil && len(a.NotReviewed) > 0 && len(a.Rules.To(strings.ToLower(c.Name))) > 0 {
			return s.Apply(change.without(c, "The changes that are reviewed leave it with assignments."))
		}
		if err := a.refusalOf(s, c); err != nil {
			return nil, err
		}
	}
	return a, a.refusalOfWork(s, change)
}

// without returns the change with one of its reservations left as it is, and listed as not reviewed.
func (c Change) without(left ReservationChange, reason string) *Change {
	c.Reservations = slices.DeleteFunc(slices.Clone(c.Reservations), func(r ReservationChange) bool { return r == left })
	c.NotReviewed = append(slices.Clip(c.NotReviewed), NotReviewed{left.Address, reason})
	return &c
}

func (a *Applied) commit(c CommitmentChange) error {
	if !a.isOurs(c.Origin) {
		return nil
	}
	edition := usage.EditionOf(c.Edition)
	owned := slices.Clone(a.Commitments[edition])
	held := slices.Index(owned, history.CommitmentChange{Slots: c.Slots, Plan: cmp.Or(c.Replaces, c.Plan)})
	switch {
	case !capacity.HasBaselines(edition):
		return refusal(c.Origin, "", "commits %d slots, but the Standard edition has no commitments. Remove it.", c.Slots)
	case c.Slots < 0:
		owned = withoutLast(owned, -c.Slots)
	case c.Deleted && held < 0 && a.location.Inventory.CommitmentsKnown: // It has ended already.
	case c.Deleted && (held < 0 || owned[held].Plan.Seconds() > 0):
		a.skip(c.Origin, "Google refuses to delete or replace a commitment before its end. Set its renewal_plan to NONE.")
	case c.Deleted:
		owned = slices.Delete(owned, held, held+1)
	case c.Replaces != "" && held < 0:
		a.skip(c.Origin, "The history has no such commitment, so what it costs today is unknown.")
	case c.Replaces != "":
		owned[held].Plan, a.NewTerms = c.Plan, append(a.NewTerms, c)
	case c.Slots%capacity.Step != 0:
		return refusal(c.Origin, "", "adds %d slots. Commitments come in steps of %d.", c.Slots, capacity.Step)
	default:
		owned, a.NewTerms = append(owned, history.CommitmentChange{Slots: c.Slots, Plan: c.Plan}), append(a.NewTerms, c)
	}
	a.Scenario = a.WithCommitments(edition, owned...)
	return nil
}

// withoutLast takes some slots off the commitments that end first.
func withoutLast(owned []history.CommitmentChange, slots int64) (left []history.CommitmentChange) {
	slots = pricing.Slots(owned) - slots
	for _, c := range owned {
		if c.Slots = min(c.Slots, slots); c.Slots > 0 {
			left, slots = append(left, c), slots-c.Slots
		}
	}
	return left
}

// SettingsUnknown is the reason why a reservation that is known only from its jobs cannot be replayed.
func SettingsUnknown(name string) string {
	return fmt.Sprintf("The history has the jobs of %q but not its size, without which they cannot be replayed. "+
		"Add an export of RESERVATIONS_TIMELINE or RESERVATION_CHANGES to history_files.", name)
}

// edit gives a reservation the settings of a change, even ones that Google refuses. It reports whether it could.
func (a *Applied) edit(c ReservationChange) bool {
	name := strings.ToLower(c.Name)
	switch {
	case a.location.SettingsUnknown(name):
		a.skip(c.Origin, "%s", SettingsUnknown(name))
		return false
	case (c.Deleted || c.Location != "" && c.Edition == nil) && a.Index(name) == LeftOut:
		a.skip(c.Origin, "The history has no reservation %q. Check the provider's project, or export it again.", name)
		return false
	}
	a.Scenario = a.Adding(name, history.Enterprise)
	a.Scenario = a.Edited(a.Index(name), func(r *Reservation) {
		if c.Deleted {
			r.Settings, r.Schedule, r.Absent = history.Settings{IgnoreIdle: true}, nil, true
			return
		}
		size := Size{Baseline: valueOr(c.Baseline, r.Baseline)}
		r.Edition, r.Mode = valueOr(c.Edition, r.Edition), valueOr(c.Mode, r.Mode)
		if r.Mode == history.NoScalingMode {
			size.Max = size.Baseline + valueOr(c.AutoscaleMaxSlots, r.MaxSlots-r.Baseline)
		} else {
			size.Max = valueOr(c.MaxSlots, r.MaxSlots)
		}
		r.IgnoreIdle = valueOr(c.IgnoreIdle, r.IgnoreIdle || r.Absent && r.Mode == history.AutoscaleOnly)
		r.Fluid, r.Concurrency = valueOr(c.Fluid, r.Fluid), valueOr(c.Concurrency, r.Concurrency)
		r.Group, r.ProjectCap = a.groupPath(valueOr(c.Group, r.Group)), valueOr(c.ProjectCap, r.ProjectCap)
		r.Settings, r.Absent = capacity.InEdition(r.Edition, r.Settings), false
		*r = r.Resized(size)
		if c.Location == "" && cmp.Or(c.Baseline, c.AutoscaleMaxSlots, c.MaxSlots) != nil {
			r.Schedule = nil // A proposal means its size for all the time. A plan repeats whatever the timer last set.
		}
	})
	return true
}

// groupPath returns the path that a group's members have, or its name if it has none yet.
func (s Scenario) groupPath(name string) string {
	for _, r := range s.Reservations {
		if strings.HasSuffix(r.Group, "/"+name) {
			return r.Group
		}
	}
	return name
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// placeNamed returns the place of an assignment or a route, and otherwise lists that as not reviewed.
func (a *Applied) placeNamed(origin Origin, name string) (place int, exists bool) {
	if name = strings.ToLower(name); name == history.NoneName {
		return OnDemand, true
	}
	if place = a.Index(name); place >= 0 && !a.Reservations[place].Absent {
		return place, true
	}
	names := []string{history.NoneName}
	for _, r := range a.Reservations {
		names = append(names, r.Name)
	}
	a.skip(origin, "It names %q, and there is no such reservation with known settings. "+
		"Create it in the same change, or use one of %s.", name, finding.Quoted(names))
	return place, false
}

// move changes the assignments and the routes, and lists those whose effect the history leaves unsure.
func (a *Applied) move(change *Change) {
	var made []AssignmentChange
	for _, c := range change.Assignments {
		if c.Deleted && a.isOurs(c.Origin) {
			a.unassign(c)
			made = append(made, c)
		}
	}
	for _, c := range change.Assignments {
		if c.Deleted || !a.isOurs(c.Origin) {
			continue
		}
		place, exists := a.placeNamed(c.Origin, c.Reservation)
		switch {
		case !exists: // Whatever it replaces stays, since the jobs do not fall to another assignment.
			for _, was := range a.today.rules.Assignments {
				if was.Assignment == c.Assignment {
					a.Rules = a.Rules.with(was)
				}
			}
		case c.JobType == "":
			a.Scenario = a.Moving([]string{strings.TrimPrefix(c.Assignee, projectPrefix)}, place)
		default:
			a.Rules = a.Rules.with(Assignment{c.Assignment, a.Name(place)})
		}
		made = append(made, c)
	}
	for k, route := range change.Routes {
		if known := a.Work.Jobs.Known; len(route.QueryHashes) > 0 && !known.Queries || route.Labels != "" && !known.Labels {
			a.skip(Origin{Address: routeAddress(k)}, "The history has no such column. Export JOBS with query_hash and labels.")
		}
		if place, exists := a.placeNamed(Origin{Address: routeAddress(k)}, route.Reservation); exists {
			a.Scenario = a.Routing([]int{k + 1}, place)
		}
	}
	var unsure []int
	a.Scenario, unsure = a.placed()
	for _, c := range made {
		a.doubt(c, unsure)
	}
}

// routeAddress returns the address of a proposal's route, counted from zero.
func routeAddress(route int) string { return fmt.Sprintf("proposal.routes[%d]", route) }

// unassign deletes an assignment. That shows that it exists today, where the history has no assignments.
func (a *Applied) unassign(c AssignmentChange) {
	if name := strings.ToLower(c.Reservation); !a.Rules.complete && name != "" {
		if name == history.NoneName {
			name = history.OnDemand
		}
		a.today = &placement{a.today.names, a.today.rules.with(Assignment{c.Assignment, name})}
	}
	a.Rules = a.Rules.without(c.Assignment)
}

// doubt lists a change of an assignment as not reviewed, if it may move work in a way that the history cannot show.
func (a *Applied) doubt(c AssignmentChange, unsure []int) {
	if c.Principal != "" && !a.Work.Jobs.Known.Users {
		a.skip(c.Origin, "It is for one account, and the history does not say who ran each job. Export user_email.")
	}
	for i := range a.Work.Workloads {
		w := &a.Work.Workloads[i]
		folders, known := a.Rules.folders[w.Project]
		number, isFolder := strings.CutPrefix(c.Assignee, folderPrefix)
		mayCover := c.Assignee == projectPrefix+w.Project || isOrganization(c.Assignee) ||
			isFolder && (!known || slices.Contains(folders, number))
		switch today := a.today.names[i]; {
		case !mayCover || cmp.Or(c.JobType, w.JobType) != w.JobType:
		case slices.Contains(unsure, i) && !a.Rules.complete:
			a.skip(c.Origin, "The history has no assignments, so it is unknown where the jobs would run. Export ASSIGNMENTS.")
		case slices.Contains(unsure, i):
			a.skip(c.Origin, "It is unknown which folders project %q is in. Export folder_numbers with the jobs.", w.Project)
		case a.Index(today) == LeftOut && a.Places[i] != LeftOut:
			a.skip(c.Origin, "It moves a project whose cost today is unknown. %s", SettingsUnknown(today))
			a.Places[i] = LeftOut
		}
	}
}
