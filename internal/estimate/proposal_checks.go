package estimate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sizing"
)

// maxReservations is how many reservations one administration project may have in a location.
const maxReservations = 200

var reservationName = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,62}[a-z0-9])?$`)

// checkReservation returns why Google would refuse what a proposal makes of a reservation, or nil.
func (d *dataset) checkReservation(
	today, proposed scenario.Scenario, written string, given result.ProposedReservation,
) error {
	name := strings.ToLower(written)
	before, exists := d.listed(today, name)
	c := reservationCheck{
		given: given, before: before, after: proposed.Reservations[indexOf(proposed, name)], setup: proposed,
		attribute: fmt.Sprintf("reservations[%q]", written),
	}
	if exists && c.after == today.Reservations[indexOf(today, name)] {
		c.after = before // It is unchanged, and so it keeps any schedule.
	}
	for _, check := range []func() error{c.standard, c.scalingMode, c.steps} {
		if err := check(); err != nil {
			return err
		}
	}
	ofEdition := len(where(proposed.Reservations, func(r scenario.Reservation) bool { return r.Edition == c.after.Edition }))
	becomesStandard := !capacity.HasBaselines(c.after.Edition) && c.after.Edition != before.Edition
	switch listed := d.inventory.Reservation(name); {
	case exists && listed.Standby && c.after != before:
		return refused(c.attribute, "is the standby of a failover reservation. Change it in its primary location.")
	case takesContinuous(listed) && c.after.MaxSlots > max(continuousMaxSlots, before.MaxSlots):
		return refused(c.attribute, "would have %d slots, but one that runs continuous queries may have at most %d. "+
			"Lower its maximum.", c.after.MaxSlots, continuousMaxSlots)
	case becomesStandard && !takesOnlyQueries(listed):
		return c.refuse("edition", "is STANDARD, which takes only QUERY and PIPELINE assignments. Keep its edition.")
	case becomesStandard && ofEdition > sizing.StandardReservations:
		return c.refuse("edition", "makes %d Standard reservations, and a project may have %d. Use fewer.",
			ofEdition, sizing.StandardReservations)
	case !exists && !reservationName.MatchString(name):
		return refused(c.attribute, "is not a name that BigQuery accepts. Use up to 64 letters, digits and dashes, "+
			"starting with a letter and not ending in a dash.")
	case !exists && len(proposed.Reservations) > maxReservations:
		return refused(c.attribute,
			"is one more than the %d reservations that a project may have. Use fewer.", maxReservations)
	default:
		return nil
	}
}

// reservationCheck is one reservation of a proposal.
type reservationCheck struct {
	given         result.ProposedReservation
	before, after scenario.Reservation
	setup         scenario.Scenario
	attribute     string
}

func (c reservationCheck) refuse(field, format string, args ...any) error {
	return refused(c.attribute+"."+field, format, args...)
}

// sizeField returns the argument that sets the reservation's maximum.
func (c reservationCheck) sizeField() string {
	if c.after.Mode == history.NoScalingMode {
		return "autoscale_max_slots"
	}
	return "max_slots"
}

func (c reservationCheck) standard() error {
	switch r := c.after; {
	case capacity.HasBaselines(r.Edition):
		return nil
	case r.Baseline > 0:
		return c.refuse("baseline_slots", "would be %d, but the Standard edition has no baseline. Set it to 0.", r.Baseline)
	case r.MaxSlots > capacity.StandardMaxSlots && (r.MaxSlots > c.before.MaxSlots || r.Edition != c.before.Edition):
		return c.refuse(c.sizeField(), "would be %d, but a Standard reservation has at most %d slots. Lower it.",
			r.MaxSlots, capacity.StandardMaxSlots)
	case !valueOr(c.given.IgnoreIdleSlots, true):
		return c.refuse("ignore_idle_slots", "is false, but a Standard reservation cannot borrow idle slots. Set it to true.")
	case r.Concurrency > 0:
		return c.refuse("target_job_concurrency", "would be %d, but the Standard edition has no such target. Set it to 0.",
			r.Concurrency)
	case r.Mode != history.NoScalingMode && r.Mode != history.AutoscaleOnly:
		return c.refuse("scaling_mode", "would be %s, but the Standard edition has only AUTOSCALE_ONLY. Use that.", r.Mode)
	default:
		return nil
	}
}

func (c reservationCheck) scalingMode() error {
	r, givenMax := c.after, valueOr(c.given.MaxSlots, 0)
	if r.Mode == history.NoScalingMode {
		if givenMax != 0 && givenMax != r.MaxSlots {
			return c.refuse("max_slots", "takes effect only with a scaling_mode. Set one, or use autoscale_max_slots, "+
				"which leaves the baseline out.")
		}
		return nil
	}
	switch {
	case valueOr(c.given.AutoscaleMaxSlots, 0) != 0:
		return c.refuse("autoscale_max_slots", "cannot be set under the scaling mode %s. Use max_slots, "+
			"which includes the baseline.", r.Mode)
	case c.before.Mode == history.NoScalingMode && givenMax == 0:
		return c.refuse("max_slots", "is needed with a scaling_mode. Set it to the most slots that it may use in all.")
	case r.MaxSlots <= r.Baseline:
		return c.refuse("max_slots", "would be %d, and must be above the baseline of %d. Raise it, or lower the baseline.",
			r.MaxSlots, r.Baseline)
	case r.IgnoreIdle != (r.Mode == history.AutoscaleOnly) && r != c.before:
		return c.refuse("ignore_idle_slots", "would be %t, which %s does not allow. Set it to %t.",
			r.IgnoreIdle, r.Mode, !r.IgnoreIdle)
	default:
		return nil
	}
}

func (c reservationCheck) steps() error {
	r, pool := c.after, c.setup.Pool(c.after.Edition)
	// Committed slots may be split among baselines in any amounts.
	if r.Baseline != c.before.Baseline && r.Baseline%capacity.Step != 0 && pool.Baseline() > pool.Committed {
		return c.refuse("baseline_slots", "is %d. Beyond commitments, slots come in steps of %d, so use %d or %d.",
			r.Baseline, capacity.Step, history.FloorTo(r.Baseline, capacity.Step), history.CeilTo(r.Baseline, capacity.Step))
	}
	if above := r.MaxSlots - r.Baseline; above != c.before.MaxSlots-c.before.Baseline && above%capacity.Step != 0 {
		return c.refuse(c.sizeField(), "leaves %d slots above the baseline. They come in steps of %d, so leave %d or %d.",
			above, capacity.Step, history.FloorTo(above, capacity.Step), history.CeilTo(above, capacity.Step))
	}
	return nil
}
