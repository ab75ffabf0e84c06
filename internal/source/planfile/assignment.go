package planfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

var (
	reservationID = regexp.MustCompile(`(?:^|/)projects/([^/]+)/locations/([^/]+)/reservations/([^/]+)$`)
	// A project's number will not do, since the history knows projects by their ids.
	assignee = regexp.MustCompile(`^(projects/[a-z][^/]*|(folders|organizations)/\d+)$`)
	// The history does not tell the kinds of background job apart.
	jobType = regexp.MustCompile(`^(QUERY|PIPELINE|ML_EXTERNAL|CONTINUOUS|BACKGROUND)$`)
)

func (r *reader) assignment(res *resource) error {
	before, after := res.oldValues(), res.newValues()
	var old, next scenario.AssignmentChange
	if res.Change.Before != nil {
		old = before.assignment()
	}
	if res.created || res.updated {
		next = after.assignment()
	}
	switch err := cmp.Or(before.err, after.err); {
	case err != nil:
		return err
	case slices.Contains(r.unread, identify(next.Origin, next.Reservation)):
		return errors.New("its reservation is new, and is not reviewed")
	case res.abandoned && old.Assignment == next.Assignment && strings.EqualFold(old.Location, next.Location):
		return errStillExists
	}
	isMoved := res.updated && old != next
	if res.deleted || isMoved {
		old.Deleted = true
		r.Assignments = append(r.Assignments, old)
	}
	if res.created || isMoved {
		r.Assignments = append(r.Assignments, next)
	}
	return res.notModelled(assignmentAttributes...)
}

var assignmentAttributes = []string{"assignee", "job_type", "principal", "reservation"}

func (v *values) assignment() scenario.AssignmentChange {
	c := scenario.AssignmentChange{Assignment: history.Assignment{
		Assignee: v.text("assignee"), JobType: strings.ToUpper(v.text("job_type")),
		Principal: history.PrincipalAddress(v.text("principal")),
	}}
	if !assignee.MatchString(c.Assignee) {
		v.fail("its assignee is none of projects/ID, folders/NUMBER and organizations/NUMBER")
	}
	if !jobType.MatchString(c.JobType) {
		v.fail("the history does not show which jobs are of its job_type")
	}
	// One that is narrowed in some other way, such as by a condition, must not pass for the general assignment.
	for path := range v.side {
		if name := blockOf(path); !slices.Contains(assignmentAttributes, name) && !slices.Contains(bookkeeping, name) {
			v.fail("it has a setting that is not modelled")
		}
	}
	c.Origin, c.Reservation = v.assignedReservation()
	return c
}

func (v *values) assignedReservation() (scenario.Origin, string) {
	address := withoutPrincipals(v.Address)
	if v.isUnknown("reservation") {
		target := v.referent("reservation", reservationType)
		target.Address = address
		return target.Origin, target.Name
	}
	given := v.text("reservation")
	if id := reservationID.FindStringSubmatch(given); id != nil {
		return scenario.Origin{Address: address, Project: id[1], Location: id[2]}, strings.ToLower(id[3])
	}
	if given == "" || strings.ContainsAny(given, "/:.") {
		v.fail("its reservation is neither a name nor an id")
	}
	return v.origin(), strings.ToLower(given)
}
