package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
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

func TestOnlyWhatPaysBeforeAndAfterTheStepsIsAdvised(t *testing.T) {
	// Six seconds a minute keep 500 slots billed nearly all the time, and under fluid scaling for a tenth.
	bursts := func() *sketch.History {
		return week(sketch.Alone(0, 500)).Run(sketch.Jobs{In: "etl", Every: 63, Seconds: 6, Slots: 500})
	}
	query := asking(enterprise, slowdown(0))
	for _, c := range []struct {
		levers []Lever
		slots  int64
	}{{[]Lever{}, 500}, {[]Lever{FluidScaling}, 0}} {
		query.Levers = c.levers
		got := recommend(t, bursts(), query)
		option := got.Options["THREE_YEAR"]
		if option.AdditionalCommitmentSlots != 500 || option.AdvisedCommitmentSlots != c.slots ||
			valueOr(got.Purchase, result.Purchase{}).SlotCount != c.slots {
			t.Errorf("%v: the option is %+v, and the purchase %+v", c.levers, option, got.Purchase)
		}
		got = recommend(t, bursts().Commit("c", 500, -330*history.Day), query)
		expect(t, "the slots to renew", float64(got.Renewals["c"].RenewSlots), float64(c.slots))
		if got.Best != nil {
			expect(t, "the bill in the long term", got.Best.LongTermMonthlyCost, 500*6/63.0*payAsYouGo)
		}
	}
}
