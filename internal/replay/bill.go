package replay

import (
	"math"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// replayError is the share by which a replay may miss a bill.
const replayError = 0.05

// billCheck corrects the autoscaling of a replay by what is known of the real bill.
type billCheck struct {
	standing  float64 // the reservation's slots before autoscaling, on average
	discount  float64 // the share of the replay's autoscaling that was not billed; negative for a little more
	flatSlots float64 // billed on average beyond that, for no reason that the jobs show
}

// scale says what the levels of a replay stand for, in slots.
type scale struct {
	unbilled        float64 // the level at which autoscaling starts; see spec.standing
	standing, reach float64 // see capacity.Pool.Alone
}

// checkBill also returns the replay's error in percent, if the bill is known.
func (r *record) checkBill(place *realPlace, real *spec, levels capacity.Levels) (billCheck, *float64) {
	if place.epochs == nil {
		return billCheck{}, nil
	}
	_, standing := capacity.AloneThrough(place.epochs, place.index)
	check := billCheck{standing: float64(standing)}
	replayed := levels.SlotSecondsAbove(float64(real.standing))
	billed := believedBill(place, real, replayed)
	if replayed > 0 {
		check.discount = max(1-billed/replayed, -replayError)
	}
	check.flatSlots = max(0, billed-(1-check.discount)*replayed) / float64(r.window.Seconds())
	if charged, known := place.account.Charged(); known {
		return check, new(100 * ((replayed-place.peaks.slotSeconds)/charged - 1))
	}
	return check, nil
}

// believedBill returns the best figure for a reservation's autoscale slot-seconds, given those of the replay.
func believedBill(place *realPlace, real *spec, replayed float64) float64 {
	near := func(reference float64) bool { return math.Abs(replayed/reference-1) <= usage.BillTolerance }
	account, byRules := place.account, replayed
	// The meter is exact only for a reservation that shares idle slots with no other, and whose bursts are known.
	if !real.shared() && !place.mostlyCoarse() && near(account.Metered) {
		byRules = account.Metered
	}
	switch charged, known := account.Charged(); {
	case !known:
		return byRules
	case place.peaks.slotSeconds > 0:
		return charged
	case account.Bill.Inexact:
		return max(charged, byRules)
	case charged > replayed, near(charged), place.mostlyCoarse(): // Assumed bursts are worse evidence than any bill.
		return charged
	default:
		return byRules
	}
}

// slotsAt returns all the slots that a reservation has at a level.
func (s scale) slotsAt(step int) float64 {
	return float64(step*capacity.Step) - s.unbilled + s.standing
}

// correct returns the slot-seconds billed for the levels of some seconds. Nothing
// is known of the bill for slots that used to be baseline, so those stay as replayed.
func (c billCheck) correct(levels capacity.Levels, seconds float64, s scale) (billed float64) {
	for step, atLevel := range levels {
		slots := s.slotsAt(step)
		billed += float64(atLevel) * (max(0, slots-s.standing) - c.discount*max(0, slots-max(s.standing, c.standing)))
	}
	// Only work that is pushed past the window's end can cost more than the maximum allows in it.
	most := max((s.reach-s.standing)*seconds, levels.SlotSecondsAbove(s.unbilled))
	return min(billed+c.flatSlots*seconds, most)
}
