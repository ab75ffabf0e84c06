package planfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

const (
	reservationType = "google_bigquery_reservation"
	assignmentType  = "google_bigquery_reservation_assignment"
	groupType       = "google_bigquery_reservation_group"
	commitmentType  = "google_bigquery_capacity_commitment"

	wholePlan = "(plan)" // the address of what no resource stands for
)

// capacityTypes also matches the types that are not modelled, such as reservation groups and BI Engine.
var capacityTypes = regexp.MustCompile(`^google_bigquery_(reservation|capacity|bi_reservation)`)

// parents are the attributes that decide whose assignments a project inherits.
var parents = map[string][]string{"google_project": {"folder_id", "org_id"}, "google_folder": {"parent"}}

// reader gathers a plan's change.
type reader struct {
	scenario.Change
	references *references
	unread     []identity // the reservations that the plan creates, and that are not reviewed
}

func (p *plan) change() scenario.Change {
	r := reader{references: newReferences(p)}
	// An assignment can be reviewed only if its reservation is, so assignments come last.
	for _, assignments := range []bool{false, true} {
		for i := range p.ResourceChanges {
			if c := &p.ResourceChanges[i]; matters(c) && assignments == (c.Type == assignmentType) {
				r.read(c)
			}
		}
	}
	r.keepRecreated()
	for _, deferred := range p.DeferredChanges {
		if c := deferred.ResourceChange; c != nil && capacityTypes.MatchString(c.Type) {
			r.notReviewed(c.Address, "Terraform deferred it to a later plan.")
		}
	}
	if p.Complete != nil && !*p.Complete {
		r.notReviewed(wholePlan, "The plan is incomplete, as with -target, so it may leave changes out.")
	}
	return r.Change
}

// matters leaves out what changes only Terraform's state: a move, a forgotten resource, and an import as it is.
func matters(c *tfjson.ResourceChange) bool {
	return c.Mode != tfjson.DataResourceMode && c.Change != nil &&
		(capacityTypes.MatchString(c.Type) || parents[c.Type] != nil) &&
		!c.Change.Actions.NoOp() && !c.Change.Actions.Forget()
}

func (r *reader) read(c *tfjson.ResourceChange) {
	res := r.references.resource(c)
	var err error
	switch {
	case parents[c.Type] != nil:
		if res.updated && slices.ContainsFunc(parents[c.Type], res.changes) {
			err = errors.New("it moves to another parent, whose assignments may then apply to it")
		}
	case res.prevented:
		err = errors.New("its deletion_policy is PREVENT, so the apply would fail")
	case res.abandoned && !res.created: // It only leaves the state.
	case !res.created && !res.updated && !res.deleted:
		err = errors.New("the plan's action on it is not known to this provider")
	case c.Type == reservationType:
		err = r.reservation(res)
	case c.Type == assignmentType:
		err = r.assignment(res)
	case c.Type == commitmentType:
		err = r.commitment(res)
	default:
		err = errors.New("resources of this type are not modelled")
	}
	if err != nil {
		r.notReviewed(c.Address, strings.ToUpper(err.Error()[:1])+err.Error()[1:]+".")
	}
}

var errStillExists = errors.New("the old one is left in place, so Google would refuse the new one")

func (r *reader) notReviewed(address, reason string) {
	r.NotReviewed = append(r.NotReviewed, scenario.NotReviewed{Address: withoutPrincipals(address), Reason: reason})
}

// principalKey matches a key of for_each that names an account.
var principalKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*(?:@|principal(?:Set)?://)(?:[^"\\]|\\.)*"\]`)

func withoutPrincipals(address string) string {
	return principalKey.ReplaceAllLiteralString(address, `["(principal)"]`)
}
