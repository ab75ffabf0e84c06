package estimate

import (
	"github.com/slotestimate/terraform-provider-slotestimate/internal/capacity"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

// retained returns the period before the window's end whose sizes still count.
func (d *dataset) retained() history.Period {
	return history.Period{Start: d.window().End - history.RetentionDays*history.Day, End: d.window().End}
}

// largest returns the settings with the highest maximum in the retained period, and the latest of those, or nil.
func (r *reservation) largest() (found *history.Settings) {
	period := r.data.retained()
	if settings, existed := r.At(period.Start); existed {
		found = &settings
	}
	for _, change := range r.Changes {
		if period.Contains(change.At) && !change.Deleted && (found == nil || change.MaxSlots >= found.MaxSlots) {
			found = &change.Settings
		}
	}
	return found
}

// benchmark returns the size whose speed counts as similar performance, or nil for a new reservation.
// It is the largest size, with at least the latest baseline, since neighbors may depend on borrowing that.
func (r *reservation) benchmark() *scenario.Size {
	largest := r.largest()
	if largest == nil {
		return nil
	}
	baseline := max(largest.Baseline, r.atEnd().Baseline)
	return &scenario.Size{Baseline: baseline, Max: max(largest.MaxSlots, baseline, r.mostWithLostCommitments())}
}

// mostWithLostCommitments returns the highest maximum together with the idle slots that the
// reservation could then borrow from commitments which have ended since, or are about to.
func (r *reservation) mostWithLostCommitments() (most int64) {
	committed, lapsing := pricing.Slots(r.pool.commitments(history.Active)), r.pool.lapsingSlots(r.data)
	for _, epoch := range r.pool.retainedEpochs() {
		settings := epoch.Reservations[r.index]
		if !capacity.Borrows(settings) || settings.Mode != history.NoScalingMode {
			continue
		}
		lost := epoch.Committed - committed
		// A later size may have been raised for this very lapse, and must not be raised for it again.
		if most == 0 || epoch.Start < r.data.window().End-renewalNotice {
			lost += lapsing
		}
		idle := max(0, min(lost, epoch.Committed-epoch.Baseline()))
		most = max(most, settings.MaxSlots+history.FloorTo(idle, capacity.Step))
	}
	return most
}

// mostOpen returns the most slots that were open to a reservation in the retained period, idle ones included.
func (r *reservation) mostOpen() (most int64) {
	for _, epoch := range r.pool.retainedEpochs() {
		reach, _ := epoch.Alone(r.index)
		most = max(most, reach, epoch.Reservations[r.index].MaxSlots)
	}
	return most
}
