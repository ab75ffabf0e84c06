package sizing

import (
	"math/rand/v2"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/scenario"
)

const windowEnd = 1000 * history.Day

var lastMonth = history.Period{Start: windowEnd - 30*history.Day, End: windowEnd}

// daily returns the days before windowEnd, each with the load at its middle.
func daily(days int64, load func(daysAgo float64) float64) (loads []history.DayLoad) {
	for ago := days; ago > 0; ago-- {
		slotMs := int64(1e6 * load(float64(ago)-0.5))
		loads = append(loads, history.DayLoad{Start: windowEnd - ago*history.Day, SlotMs: slotMs})
	}
	return loads
}

func TestAFallingLoadCutsAPurchaseToWhatIsLeftHalfwayThroughItsTerm(t *testing.T) {
	// It is 1,000 today and 1,030 over the last month, and loses 2 a day.
	trend := TrendOf(daily(180, func(ago float64) float64 { return 1000 + 2*ago }), lastMonth)
	expect(t, "what a year leaves", trend.Lasting(history.Annual), (1000-365.0)/1030)
	expect(t, "what three years leave", trend.Lasting(history.ThreeYear), 0)

	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 1000}, false, [][]float64{during(0, 24, 1000)}})
	p.Base.Reservations[0].Fluid = true
	expect(t, "the purchase for a flat load", float64(advise(t, p).Purchases[history.Annual].Purchase), 1000)
	p.Trend = trend
	advice := advise(t, p)
	expect(t, "the purchase", float64(advice.Purchases[history.Annual].Purchase), 600)
	if advice.Purchases[history.ThreeYear] != nil {
		t.Error("three years are bought for a load that ends in 500 days")
	}
}

func TestGrowthRaisesNoPurchase(t *testing.T) {
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 5000}, false, [][]float64{during(0, 24, 1000)}})
	p.Base.Reservations[0].Fluid, p.Base.Reservations[0].Growth = true, 2
	p.Reservations[0].Target.SlowdownPercent = new(0.0)
	p.Trend = TrendOf(daily(180, func(ago float64) float64 { return 1000 - 2*ago }), lastMonth)
	expect(t, "the purchase", float64(advise(t, p).Purchases[history.Annual].Purchase), 1000)
}

func TestNoiseAndWeekendsSeldomPassForAFall(t *testing.T) {
	random, falls := rand.New(rand.NewPCG(3, 3)), 0
	for range 200 {
		weekend := random.IntN(7)
		load := func(ago float64) float64 {
			if (int(ago)+weekend)%7 < 2 {
				return 200
			}
			return 1000 + 200*random.NormFloat64()
		}
		if TrendOf(daily(180, load), lastMonth).Falling {
			falls++
		}
	}
	// Two standard errors are passed by chance in about 3% of the cases.
	if falls > 12 {
		t.Errorf("%d of 200 flat loads are taken to fall", falls)
	}
	if short := TrendOf(daily(27, func(ago float64) float64 { return ago }), lastMonth); short != (Trend{}) {
		t.Errorf("under four weeks give %+v", short)
	}
}

func TestWhatAPurchaseSavesAsTheLoadFalls(t *testing.T) {
	p := problemOf(0, team{scenario.Size{Baseline: 0, Max: 1000}, false, [][]float64{during(0, 24, 1000)}})
	p.Base.Reservations[0].Fluid = true
	advice := advise(t, p)
	payback := p.Payback(advice.Purchases[history.Annual], advice.Cheapest, history.Annual)
	expect(t, "as it is", payback.At(1), 1000*(payAsYouGo-annual))
	expect(t, "down a quarter", payback.At(0.75), 750*payAsYouGo-1000*annual)
	expect(t, "doubled", payback.At(2), 1000*(payAsYouGo-annual))
	expect(t, "the break-even drop", payback.BreakEvenDropPercent(), 20)
	// Losing 40% evenly over the year leaves 80% on average.
	expect(t, "on a trend", payback.OnTrend(Trend{Days: 180, Today: 1, PerDay: -0.4 / 365}, history.Annual)+1, 1)
}
