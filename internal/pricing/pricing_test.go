package pricing

import (
	"math"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestCommitmentsCoverOnlyBaselines(t *testing.T) {
	rates := Rates{PayAsYouGo: 1.0 / HoursPerMonth, Annual: 0.5 / HoursPerMonth}
	for _, c := range []struct{ autoscaled, baseline, committed, payAsYouGo int64 }{
		{0, 1000, 800, 200}, {0, 300, 100, 200}, {180, 300, 200, 280}, {120, 600, 300, 420}, {100, 0, 500, 100},
	} {
		bill := rates.Bill([]history.CommitmentChange{{Slots: c.committed, Plan: history.Annual}}, c.baseline, float64(c.autoscaled))
		if !near(bill.Baseline+bill.Autoscale, float64(c.payAsYouGo)) || !near(bill.Commitments, float64(c.committed)/2) {
			t.Errorf("%+v: got %+v", c, bill)
		}
	}
}

func TestBaselinesShareCommitmentsAlike(t *testing.T) {
	rates := Rates{PayAsYouGo: 1.0 / HoursPerMonth, Annual: 0.5 / HoursPerMonth}
	committed := []history.CommitmentChange{{Slots: 400, Plan: history.Annual}}
	if got := rates.BaselineShare(committed, 800, 200); !near(got, 100*0.5+100) {
		t.Errorf("a quarter of a half-committed baseline costs %v", got)
	}
	if got := rates.BaselineShare(committed, 100, 100); !near(got, 50) {
		t.Errorf("100 of 400 committed slots cost %v", got)
	}
}

func TestResolve(t *testing.T) {
	for name, c := range map[string]struct {
		contract Contract
		location string
		want     Prices
	}{
		"list prices, in any case": {Contract{}, "Europe-West2", Prices{"USD", 7.8125, Rates{0.078, 0.0624, 0.0468}}},
		"a spend discount leaves commitments and bytes alone": {
			Contract{SpendDiscountPercent: 20}, "US", Prices{"USD", 6.25, Rates{0.048, 0.048, 0.036}},
		},
		"commitments follow a contract price": {
			Contract{Enterprise: Rates{PayAsYouGo: 0.05, ThreeYear: 0.02}}, "US", Prices{"USD", 6.25, Rates{0.05, 0.04, 0.02}},
		},
		"currencies are never mixed":        {Contract{Currency: "eur", PerTiB: 5}, "US", Prices{"EUR", 5, Rates{}}},
		"an unlisted location has no price": {Contract{}, "me-west1", Prices{Currency: "USD"}},
	} {
		got := c.contract.Resolve(c.location, history.Enterprise)
		if got.Currency != c.want.Currency || got.PerTiB != c.want.PerTiB ||
			!near(got.PayAsYouGo, c.want.PayAsYouGo) || !near(got.Annual, c.want.Annual) || !near(got.ThreeYear, c.want.ThreeYear) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
