package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// refused returns the error for an attribute of a proposal.
func refused(attribute, format string, args ...any) error {
	return &ArgumentError{"proposal", "proposal." + attribute + " " + fmt.Sprintf(format, args...)}
}

// withProposedCapacity returns a setup with a proposal's commitments and reservations, and what they change.
func (d *dataset) withProposedCapacity(
	today scenario.Scenario, p result.Proposal,
) (_ scenario.Scenario, changes []string, _ error) {
	setup := today
	for _, name := range sortedKeys(p.CommittedSlots) {
		edition, slots := history.Edition(strings.ToUpper(name)), p.CommittedSlots[name]
		owned, attribute := pricing.Slots(today.Commitments[edition]), fmt.Sprintf("committed_slots[%q]", name)
		switch {
		case slots == owned:
			continue
		case !capacity.HasBaselines(edition):
			return setup, nil, refused(attribute, "is %d, but the Standard edition has no commitments. Remove it.", slots)
		case slots > owned && (slots-owned)%capacity.Step != 0:
			return setup, nil, refused(attribute, "adds %d slots. Commitments come in steps of %d.", slots-owned, capacity.Step)
		}
		setup = setup.WithCommitments(edition, committing(today.Commitments[edition], slots)...)
		changes = append(changes,
			fmt.Sprintf("%s commitments: %s to %s slots", edition, humanize.Comma(owned), humanize.Comma(slots)))
	}
	for _, written := range sortedKeys(p.Reservations) {
		name := strings.ToLower(written)
		if d.settingsUnknown(name) {
			attribute := fmt.Sprintf("reservations[%q]", written)
			return setup, nil, refused(attribute, "cannot be changed. %s", settingsUnknownMessage(name))
		}
		before, exists := d.listed(today, name)
		after := proposed(before, exists, p.Reservations[written])
		if exists && after == before {
			continue
		}
		if !exists {
			after.Growth = today.OnDemandGrowth
			setup.Reservations = append(slices.Clone(setup.Reservations), after)
		}
		setup = setup.Edited(indexOf(setup, name), func(r *scenario.Reservation) { *r = after })
		changes = append(changes, describeChange(before, after, exists))
	}
	for _, written := range sortedKeys(p.Reservations) {
		if err := d.checkReservation(today, setup, written, p.Reservations[written]); err != nil {
			return setup, nil, err
		}
	}
	return d.withSchedulesKept(today, setup), changes, nil
}

// withSchedulesKept returns a setup in which a reservation that keeps its live size also keeps its schedule.
func (d *dataset) withSchedulesKept(today, proposed scenario.Scenario) scenario.Scenario {
	for i, r := range today.Reservations {
		after := proposed.Reservations[i]
		if after.Edition == r.Edition && scenario.SizeOf(after.Settings) == scenario.SizeOf(*d.reservation(r.Name).Live) {
			proposed = proposed.WithSize(i, scenario.SizeOf(r.Settings))
		}
	}
	return proposed
}

// listed returns a reservation of today's setup with its live settings, or a new one.
func (d *dataset) listed(today scenario.Scenario, name string) (_ scenario.Reservation, exists bool) {
	i := indexOf(today, name)
	if i < 0 {
		return newReservation(name, history.Enterprise), false
	}
	// One that is resized on a schedule is simulated with other settings than those that a proposal starts from.
	r := today.Reservations[i]
	r.Settings = *d.reservation(name).Live
	return r, true
}

// committing returns commitments of some slots in all. Those beyond them have ended, and more are annual.
func committing(owned []history.CommitmentChange, slots int64) (commitments []history.CommitmentChange) {
	for _, c := range append(slices.Clone(owned), history.CommitmentChange{Slots: slots, Plan: history.Annual}) {
		c.Slots = min(c.Slots, slots)
		if c.Slots > 0 {
			commitments, slots = append(commitments, c), slots-c.Slots
		}
	}
	return commitments
}

// proposed returns a reservation with the settings that a proposal gives. They may be ones that Google would refuse.
func proposed(r scenario.Reservation, exists bool, p result.ProposedReservation) scenario.Reservation {
	autoscale := r.MaxSlots - r.Baseline
	r.Edition = history.Edition(strings.ToUpper(valueOr(p.Edition, string(r.Edition))))
	if mode := strings.ToUpper(valueOr(p.ScalingMode, string(r.Mode))); mode == result.NoScalingMode {
		r.Mode = history.NoScalingMode
	} else {
		r.Mode = history.ScalingMode(mode)
	}
	r.Baseline = valueOr(p.BaselineSlots, r.Baseline)
	if r.Mode == history.NoScalingMode {
		r.MaxSlots = r.Baseline + valueOr(p.AutoscaleMaxSlots, autoscale)
	} else {
		r.MaxSlots = valueOr(p.MaxSlots, r.MaxSlots)
	}
	if !exists {
		r.IgnoreIdle = r.Mode == history.AutoscaleOnly
	}
	r.IgnoreIdle = valueOr(p.IgnoreIdleSlots, r.IgnoreIdle)
	r.Fluid, r.Concurrency = valueOr(p.FluidScaling, r.Fluid), valueOr(p.TargetJobConcurrency, r.Concurrency)
	r.Settings = capacity.InEdition(r.Edition, r.Settings)
	return r
}

// describeChange says how a reservation's settings change, in the words of a proposal's reader.
func describeChange(before, after scenario.Reservation, exists bool) string {
	from, to := result.SizeOf(before.Settings), result.SizeOf(after.Settings)
	var clauses []string
	note := func(what, was, is string) {
		switch {
		case !exists && (was != is || what == "edition"):
			clauses = append(clauses, what+" "+is)
		case was != is:
			clauses = append(clauses, fmt.Sprintf("%s %s to %s", what, was, is))
		}
	}
	onOff := map[bool]string{true: "on", false: "off"}
	note("edition", string(before.Edition), string(after.Edition))
	note("baseline", humanize.Comma(from.BaselineSlots), humanize.Comma(to.BaselineSlots))
	note("maximum", humanize.Comma(from.MaxSlots), humanize.Comma(to.MaxSlots))
	note("scaling mode", cmp.Or(string(before.Mode), "none"), cmp.Or(string(after.Mode), "none"))
	note("borrowing idle slots", onOff[!before.IgnoreIdle], onOff[!after.IgnoreIdle])
	note("fluid scaling", onOff[before.Fluid], onOff[after.Fluid])
	note("concurrency target", concurrencyText(before.Concurrency), concurrencyText(after.Concurrency))
	if !exists {
		return after.Name + " is new: " + strings.Join(clauses, ", ")
	}
	return after.Name + ": " + strings.Join(clauses, ", ")
}

func concurrencyText(target int64) string {
	if target == 0 {
		return "automatic"
	}
	return fmt.Sprint(target)
}
