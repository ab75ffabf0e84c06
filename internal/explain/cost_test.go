package explain

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestAProjectPaysForTheSlotsThatItCausedToBeHeld(t *testing.T) {
	// Both use 20 slots on average. The spike makes 1,000 slots be held for a minute in every five.
	h := sketch.New(sketch.Week).Reserve("etl", sketch.Alone(0, 1000)).
		Run(sketch.Jobs{In: "etl", Project: "spiky", Every: 300, Seconds: 6, Slots: 1000}).
		Run(sketch.Jobs{In: "etl", Project: "steady", At: 100, Every: 300, Seconds: 120, Slots: 50})
	expectCosts(t, utilization(t, h, etl), map[string]float64{"spiky": 200 * payAsYouGo, "steady": 20 * payAsYouGo})
}

func TestACostDoesNotDependOnWhoListsACommitment(t *testing.T) {
	for _, inETL := range []int64{400, 100, 0} {
		h := sketch.New(sketch.Week).Commit("c", 500, -history.Day).Run(flat("etl", 100)).Run(flat("bi", 150)).
			Reserve("etl", sketch.Sharing(inETL, 1000)).Reserve("bi", sketch.Sharing(400-inETL, 1000))
		expectCosts(t, utilization(t, h, enterprise), map[string]float64{"etl-prod": 200 * annual, "bi-prod": 300 * annual})
	}
}

func TestABorrowerPaysForWhatItBorrowsAndTheLenderForTheRest(t *testing.T) {
	h := sketch.New(sketch.Week).Reserve("etl", sketch.Sharing(400, 400)).Reserve("bi", sketch.Sharing(0, 500)).
		Reserve("idle", sketch.Alone(300, 300)).Run(flat("etl", 100)).Run(flat("bi", 200))
	// The two lenders have 300 idle slots each, and lend 100 each.
	expectCosts(t, utilization(t, h, enterprise), map[string]float64{
		"etl-prod": 300 * payAsYouGo, "bi-prod": 200 * payAsYouGo, result.Unused: 200 * payAsYouGo,
	})
	expectCosts(t, utilization(t, h, etl), map[string]float64{"etl-prod": 400 * payAsYouGo})
}

func TestTheWholeLocationHasEveryEditionAndOnDemandWork(t *testing.T) {
	h := sketch.New(sketch.Week).Reserve("etl", sketch.Alone(0, 500)).Reserve("plus", sketch.Alone(100, 100)).
		Run(flat("etl", 100)).Run(flat("plus", 10)).
		Run(sketch.Jobs{Project: "etl-prod", Every: history.Hour, Seconds: 10, Slots: 100, Bytes: 1 << 40})
	h.Inventory().Reservation("plus").Edition = history.EnterprisePlus
	expectCosts(t, utilization(t, h, location), map[string]float64{
		"etl-prod": 100*payAsYouGo + 730*6.25, "plus-prod": 100 * 0.1 * 730,
	})

	h.Inventory().Reservation("etl").Changes = nil
	if cost := utilization(t, h, location).MonthlyCost; cost != nil {
		t.Errorf("without the size of a busy reservation, the location costs %v", *cost)
	}
}
