package planfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// identity tells reservations apart as Google does.
type identity struct{ project, location, name string }

func identify(origin scenario.Origin, name string) identity {
	return identity{origin.Project, strings.ToLower(origin.Location), name}
}

// named returns a change that names the reservation, and sets nothing.
func (v *values) named() scenario.ReservationChange {
	return scenario.ReservationChange{Origin: v.origin(), Name: strings.ToLower(v.text("name"))}
}

func (r *reader) reservation(res *resource) error {
	var changes []scenario.ReservationChange
	before, after := res.oldValues(), res.newValues()
	var old, next scenario.ReservationChange
	if res.deleted || res.abandoned {
		old = before.named()
		old.Deleted = true
	}
	if res.deleted {
		changes = append(changes, old)
	}
	if res.created || res.updated {
		next = after.named()
		named := next
		after.settings(&next)
		if res.created || next != named {
			changes = append(changes, next)
		}
	}
	isReplaced := identify(old.Origin, old.Name) == identify(next.Origin, next.Name)
	if err := cmp.Or(before.err, after.err); err != nil {
		if res.created && !isReplaced {
			r.unread = append(r.unread, identify(next.Origin, next.Name))
		}
		return err
	}
	if res.abandoned && isReplaced {
		return errStillExists
	}
	r.Reservations = append(r.Reservations, changes...)
	return res.notModelled("edition", "slot_capacity", "autoscale", "max_slots", "scaling_mode", "ignore_idle_slots",
		"concurrency", "reservation_group", "primary_location", "original_primary_location", "replication_status")
}

// settings fills in what the plan changes, which is everything for a new reservation.
func (v *values) settings(c *scenario.ReservationChange) {
	if v.changes("edition") {
		c.Edition = new(v.edition())
	}
	if v.changes("slot_capacity") {
		c.Baseline = new(v.count("slot_capacity"))
	}
	if v.changes("ignore_idle_slots") {
		c.IgnoreIdle = new(read[bool](v, "ignore_idle_slots"))
	}
	if v.changes("concurrency") {
		c.Concurrency = new(v.count("concurrency"))
	}
	if v.changes("reservation_group") {
		c.Group = new(v.group())
	}
	if slices.ContainsFunc([]string{"autoscale.max_slots", "max_slots", "scaling_mode"}, v.changes) {
		v.maximum(c)
	}
}

// maximum gives max_slots under a scaling mode, and autoscale.max_slots otherwise. To Google, zero is unset.
func (v *values) maximum(c *scenario.ReservationChange) {
	mode := history.ScalingMode(strings.TrimPrefix(v.text("scaling_mode"), "SCALING_MODE_UNSPECIFIED"))
	modes := []history.ScalingMode{history.NoScalingMode, history.AutoscaleOnly, history.IdleSlotsOnly, history.AllSlots}
	if !slices.Contains(modes, mode) {
		v.fail("its scaling_mode is not one that this provider knows")
	}
	if v.changes("scaling_mode") {
		c.Mode = &mode
	}
	if slots := v.count("max_slots"); slots > 0 || mode != history.NoScalingMode {
		c.MaxSlots = &slots
	}
	if slots := v.count("autoscale.max_slots"); slots > 0 || mode == history.NoScalingMode {
		c.AutoscaleMaxSlots = &slots
	}
}

func (v *values) edition() history.Edition {
	edition := history.Edition(strings.ToUpper(v.textOr("edition", string(history.Enterprise))))
	if !slices.Contains(history.Editions, edition) {
		v.fail("its edition is not one that this provider knows")
	}
	return edition
}

func (v *values) group() string {
	const attribute = "reservation_group"
	if v.isUnknown(attribute) {
		return v.referent(attribute, groupType).Name
	}
	_, name := path.Split(v.text(attribute))
	return strings.ToLower(name)
}

// keepRecreated drops the deletion of a reservation that the plan also creates, at the same address or at another.
func (r *reader) keepRecreated() {
	kept := map[identity]bool{}
	for _, id := range r.unread {
		kept[id] = true
	}
	for _, c := range r.Reservations {
		if c.Edition != nil {
			kept[identify(c.Origin, c.Name)] = true
		}
	}
	r.Reservations = slices.DeleteFunc(r.Reservations, func(c scenario.ReservationChange) bool {
		return c.Deleted && kept[identify(c.Origin, c.Name)]
	})
}
