package planfile

import (
	"cmp"
	"path"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

func (r *reader) commitment(res *resource) error {
	var changes []scenario.CommitmentChange
	before, after := res.oldValues(), res.newValues()
	if res.deleted {
		old := before.commitment()
		old.Deleted = true
		changes = append(changes, old)
	}
	if res.created || res.updated && res.changes("plan") {
		next := after.commitment()
		if res.updated {
			next.Replaces = history.Plan(before.text("plan"))
		}
		if next.Plan.Seconds() == 0 {
			after.fail("its plan is neither %s nor %s", history.Annual, history.ThreeYear)
		}
		changes = append(changes, next)
	}
	if err := cmp.Or(before.err, after.err); err != nil {
		return err
	}
	r.Commitments = append(r.Commitments, changes...)
	known := []string{
		"capacity_commitment_id", "edition", "plan", "slot_count", "commitment_start_time", "commitment_end_time",
		"enforce_single_admin_project_per_org",
	}
	if res.created { // A purchase is reviewed for its first term.
		known = append(known, "renewal_plan")
	}
	return res.notModelled(known...)
}

func (v *values) commitment() scenario.CommitmentChange {
	c := scenario.CommitmentChange{
		Origin: v.origin(), Edition: v.edition(), Slots: v.count("slot_count"), Plan: history.Plan(v.text("plan")),
	}
	if !v.isUnknown("name") {
		_, c.Name = path.Split(v.text("name"))
	}
	return c
}
