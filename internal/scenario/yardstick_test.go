package scenario

import (
	"fmt"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// Each reservation is raised in an hour of its own, and the first is cut again before the last is raised.
func TestManyYardsticksShareTheTimesThatWereAsGood(t *testing.T) {
	for count, wantTimes := range map[int]int{fewTimes: fewTimes, 20: 2} {
		h, names := sketch.New(history.Day).Commit("annual", 100, -history.Day), []string{}
		for i := range count {
			names = append(names, fmt.Sprint("team-", i))
			h.Reserve(names[i], sketch.Sharing(0, 100)).Change(names[i], int64(1+i)*history.Hour, sketch.Sharing(0, 300))
		}
		inventory := h.Change(names[0], 90*history.Minute, sketch.Sharing(0, 100)).Inventory()
		request := history.Request{Window: history.NewWindow(inventory.JobSpan), Reservations: names}
		today := Today(usage.NewLocation(history.Traits{}, inventory, request, &history.Totals{}, nil))
		times := map[int64]bool{}
		for place, y := range today.Yardsticks(history.Enterprise) {
			if times[y.epoch.Start] = true; y.Open != 400 || y.Capacity(today).Reservations[place].MaxSlots != 300 {
				t.Errorf("%s is compared with a time before its raise, or after its cut", today.Name(place))
			}
		}
		if len(times) != wantTimes {
			t.Errorf("%d yardsticks have %d times, want %d", count, len(times), wantTimes)
		}
	}
}
