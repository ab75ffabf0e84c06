package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestAPurchaseMustSaveAsMuchAsAResize(t *testing.T) {
	h, query := week(sketch.Alone(0, 300)).Run(flat("etl", 300)), asking(enterprise, Limits{})
	query.MinSavingsPercent = 39 // Three years take 40% off.
	if got := recommend(t, h, query).Purchase; got == nil || got.SlotCount != 300 {
		t.Errorf("the purchase is %+v, want 300 slots", got)
	}
	query.MinSavingsPercent = 41
	if got := recommend(t, h, query).Purchase; got != nil {
		t.Errorf("%+v is advised", got)
	}
}

func TestEachRenewalSavesOnTopOfThoseThatEndEarlier(t *testing.T) {
	h := week(sketch.Alone(500, 500)).Run(flat("etl", 200)).
		Commit("soon", 300, -330*history.Day).Commit("later", 200, -100*history.Day)
	got := recommend(t, h, asking(enterprise, Limits{}))
	expect(t, "letting the first end", got.Renewals["soon"].SavesOnBill, 300*annual)
	expect(t, "a longer term for the second", got.Renewals["later"].SavesOnBill, 200*(annual-threeYear))
	expect(t, "that against a lapse", got.Renewals["later"].SavesOverLapse, 200*(payAsYouGo-threeYear))
	expect(t, "the long-term bill", got.Best.LongTermMonthlyCost, 200*threeYear)
}
