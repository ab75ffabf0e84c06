package scenario

import (
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// DefaultQuota returns the slots that Google allows a location's maximums to add up to, until it is asked for more.
func DefaultQuota(location string) int64 {
	switch location = strings.ToLower(location); {
	case location == "us":
		return 10_000
	case location == "eu":
		return 5000
	case location == "us-east1":
		return 4000
	case slices.Contains([]string{"asia-south1", "asia-southeast1", "europe-west2", "us-central1", "us-west1"}, location):
		return 2000
	case slices.Contains([]string{
		"asia-east1", "asia-northeast1", "asia-northeast3", "asia-southeast2", "australia-southeast1", "europe-north1",
		"europe-west1", "europe-west3", "europe-west4", "northamerica-northeast1", "us-east4", "southamerica-east1",
	}, location):
		return 1000
	case strings.HasPrefix(location, "aws-"), strings.HasPrefix(location, "azure-"):
		return 100
	default:
		return 500
	}
}

// slotsAt returns the summed maximums at a second, of the reservations that are known to have existed by then.
func slotsAt(inventory *history.Inventory, second int64) (slots int64) {
	for i := range inventory.Reservations {
		r := &inventory.Reservations[i]
		if settings, exists := r.At(second); exists && r.Changes[0].At <= second {
			slots += settings.MaxSlots
		}
	}
	return slots
}

// KnownQuota returns what the quota is at least: the default, or the most that the maximums have added up to.
func KnownQuota(location *usage.Location) int64 {
	times := []int64{location.Retained().Start}
	for _, r := range location.Inventory.Reservations {
		for _, change := range r.Changes {
			times = append(times, max(change.At, times[0]))
		}
	}
	most := max(DefaultQuota(location.Name()), LiveSlots(location))
	slices.Sort(times)
	for _, second := range slices.Compact(times) {
		most = max(most, slotsAt(location.Inventory, second))
	}
	return most
}

// LiveSlots returns today's maximums, summed over every edition.
func LiveSlots(location *usage.Location) (slots int64) {
	for _, r := range location.Inventory.Reservations {
		if r.Live != nil {
			slots += r.Live.MaxSlots
		}
	}
	return slots
}
