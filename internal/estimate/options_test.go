package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestOptions(t *testing.T) {
	// 200 slots always, 300 more for 70% of the time, and 500 more for 10%.
	h := week(sketch.Alone(0, 1000)).Run(flat("etl", 200)).
		Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 2520, Slots: 300}).Run(hourly("etl", 500))
	got := recommend(t, h, asking(etl, slowdown(0)))
	none, year, three := got.Options["NONE"], got.Options["ANNUAL"], got.Options["THREE_YEAR"]
	expect(t, "NONE", none.MonthlyCost, 460*payAsYouGo)
	expect(t, "its autoscale utilization", none.AutoscaleUtilizationPercent, 46)
	expect(t, "ANNUAL", year.MonthlyCost, 200*annual+260*payAsYouGo)
	expect(t, "its term", year.TermCost, 12*200*annual)
	expect(t, "its break-even", *year.BreakEvenDropPercent, 20)
	expect(t, "THREE_YEAR", three.MonthlyCost, 500*threeYear+50*payAsYouGo)
	expect(t, "its break-even", *three.BreakEvenDropPercent, 26.8)
	if got.BaselineSlots != 0 || none.BreakEvenDropPercent != nil || three.BaselineSlots != 500 ||
		three.AutoscaleMaxSlots != 500 {
		t.Errorf("got %+v", got)
	}
	for plan, option := range got.Options {
		var sum float64
		for _, line := range option.Lines {
			sum += line.Slots * line.Price * 730
		}
		expect(t, plan+"'s lines", sum, option.MonthlyCost)
	}
}

func TestSpikesAreBilledForTheHoldUnlessScalingIsFluid(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Run(spiky("etl", 1000))
	expect(t, "cost", *recommend(t, h, asking(etl, slowdown(0))).MonthlyCost, 200*payAsYouGo)
	fluid := New(Config{Source: h.Source(), FluidReservations: []string{"etl"}})
	expect(t, "fluid cost", *must(fluid.Recommendation(t.Context(), asking(etl, slowdown(0)))).MonthlyCost, 20*payAsYouGo)
}

func TestOwnedAndPendingCommitmentsAreNotBoughtAgain(t *testing.T) {
	h := week(sketch.Alone(200, 1000)).Commit("owned", 200, -history.Day).Run(flat("etl", 1000))
	pending := history.Commitment{Name: "soon", Plan: history.Annual, State: history.Pending, Slots: 300}
	h.Inventory().Commitments = append(h.Inventory().Commitments, pending)
	got := recommend(t, h, asking(etl, slowdown(0)))
	option := got.Options["THREE_YEAR"]
	if got.CommittedSlots != 200 || got.BaselineSlots != 200 || option.CommitmentSlots != 1000 ||
		option.AdditionalCommitmentSlots != 500 {
		t.Errorf("got %+v, and %+v", got.Size, option)
	}
	expect(t, "cost", option.MonthlyCost, 500*annual+500*threeYear)
	expect(t, "the line of both annual commitments", option.Lines[0].Slots, 500)
	// The top half of the load is the first to go: 1,000 less a fifth leaves it 60% used.
	expect(t, "break-even", *option.BreakEvenDropPercent, 20)
}

func TestRenewals(t *testing.T) {
	ending := func(days int64) *sketch.History {
		return week(sketch.Alone(800, 800)).
			Commit("sooner", 500, sketch.Week+(days-365)*history.Day).
			Commit("later", 300, -history.Day).
			Run(flat("etl", 400))
	}
	soon := recommend(t, ending(59), asking(etl, Limits{}))
	if soon.Renewals["later"].RenewSlots != 300 || soon.Renewals["sooner"].RenewSlots != 100 {
		t.Errorf("got %+v", soon.Renewals)
	}
	expectFinding(t, soon.Findings, "renewal_too_large")
	if has(recommend(t, ending(61), asking(etl, Limits{})).Findings, "renewal_too_large") {
		t.Error("it warns over 60 days ahead")
	}
}

func TestACommitmentThatReservationsTakeTurnsOnIsWorthRenewing(t *testing.T) {
	h := sketch.New(sketch.Week).
		Reserve("day", sketch.Sharing(0, 500)).Reserve("night", sketch.Sharing(0, 500)).
		Commit("c", 400, -history.Day).
		Run(shift("day", 0, 300)).Run(shift("night", 12, 300))
	for _, scope := range []Scope{enterprise, {Reservation: "day", Days: 7}} {
		expect(t, "slots to renew", float64(recommend(t, h, asking(scope, Limits{})).Renewals["c"].RenewSlots), 300)
	}
}

func TestACommitmentThatWillLapseDoesNotCrowdOutOneThatRenews(t *testing.T) {
	h := week(sketch.Alone(800, 800)).
		Commit("renews", 400, -330*history.Day).
		Commit("lapses", 400, -329*history.Day).
		Run(flat("etl", 500))
	h.Inventory().Commitments[1].RenewalPlan = history.NoPlan
	got := recommend(t, h, asking(etl, Limits{}))
	if got.Renewals["renews"].RenewSlots != 400 || has(got.Findings, "renewal_too_large") {
		t.Errorf("got %+v", got.Renewals)
	}
}

func TestASpendCommitmentIsAnHourlyFee(t *testing.T) {
	// 500 slots for half of each day cost 30 an hour. A fee of 16 covers 20 of that, and is paid at night too.
	h := week(sketch.Alone(0, 500)).Run(shift("etl", 0, 500))
	spend := pricing.Contract{Spend: pricing.SpendCommitment{HourlyAmount: 16, DiscountPercent: 20}}
	e := New(Config{Source: h.Source(), Prices: spend})
	const want = (16 + 10.0/2) * 730
	u := must(e.Utilization(t.Context(), UtilizationQuery{Scope: enterprise}))
	expect(t, "the utilization's cost", *u.MonthlyCost, want)
	expect(t, "its project's", *u.ByProject["etl-prod"].MonthlyCost, want)
	none := must(e.Recommendation(t.Context(), asking(etl, slowdown(0)))).Options["NONE"]
	expect(t, "the recommendation's", none.MonthlyCost, want)
	expect(t, "its parts", none.CommitmentMonthlyCost+none.BaselineMonthlyCost+none.AutoscaleMonthlyCost, want)
}

func TestOnlySlotsBeyondASpendCommitmentAreBought(t *testing.T) {
	// The fee covers 400 of the 500 slots.
	spend := pricing.Contract{Spend: pricing.SpendCommitment{HourlyAmount: 19.2, DiscountPercent: 20}}
	e := New(Config{Source: week(sketch.Alone(0, 500)).Run(flat("etl", 500)).Source(), Prices: spend})
	option := must(e.Recommendation(t.Context(), asking(etl, slowdown(0)))).Options["THREE_YEAR"]
	expect(t, "the purchase", float64(option.AdditionalCommitmentSlots), 100)
	expect(t, "the cost", option.MonthlyCost, 19.2*730+100*threeYear)
}

func TestASpendCommitmentIsOfferedWhereSlotsAreBilledEveryHourButNotAllTheTime(t *testing.T) {
	got := recommend(t, week(sketch.Alone(0, 1000)).Run(hourly("etl", 1000)), asking(etl, slowdown(0)))
	offer := got.SpendCommitments["THREE_YEAR"]
	expect(t, "the hourly amount", offer.HourlyAmount, 6*0.8)
	expect(t, "the savings", offer.MonthlySavings, 100*payAsYouGo*0.2)
	expect(t, "the slots to buy", float64(got.Options["THREE_YEAR"].AdditionalCommitmentSlots), 0)
	expectFinding(t, got.Findings, "short_history_to_buy")
}

func TestACommitmentThatEndsSoonIsOneDecision(t *testing.T) {
	// 300 slots are used all the time, and 200 more for 70% of it, which pays only over three years.
	h := week(sketch.Alone(800, 800)).Commit("c", 800, sketch.Week-335*history.Day).Run(flat("etl", 300)).
		Run(sketch.Jobs{In: "etl", Every: history.Hour, Seconds: 2520, Slots: 200})
	got := recommend(t, h, asking(enterprise, Limits{}))
	renewal := got.Renewals["c"]
	expect(t, "letting it lapse", renewal.Choices["NONE"].MonthlyCost, 440*payAsYouGo)
	expect(t, "one year", renewal.Choices["ANNUAL"].MonthlyCost, 300*annual+140*payAsYouGo)
	expect(t, "three years, against doing nothing", renewal.Choices["THREE_YEAR"].MonthlySavings, 800*annual-500*threeYear)
	expectFinding(t, got.Findings, "commitment_ending")
	if *renewal.BestPlan != "THREE_YEAR" || renewal.RenewSlots != 300 {
		t.Errorf("got %+v", renewal)
	}
}

func TestPurchasesAndRenewalsFollowAFallingLoad(t *testing.T) {
	// The load falls by 2 slots a day, to 1,002 on the last day, so half a year on it is about 635.
	const days = 56
	h := sketch.New(days*history.Day).Reserve("etl", sketch.Alone(0, 2000))
	for day := range int64(days) {
		h.Run(sketch.Jobs{In: "etl", At: day * history.Day, Seconds: history.Day, Slots: float64(1000 + 2*(days-day))})
	}
	got := recommend(t, h, asking(enterprise, slowdown(0)))
	expectFinding(t, got.Findings, "load_falling")
	expect(t, "the monthly change", got.LoadTrend.MonthlyChangePercent, -100*2*730/24.0/1001)
	option := got.Options["ANNUAL"]
	expect(t, "the purchase", float64(option.AdditionalCommitmentSlots), 650)
	if s := option.MonthlySavings; s.AsIs <= s.OnTrend || s.DownHalf >= s.DownQuarter {
		t.Errorf("got %+v", s)
	}
	h.Commit("c", 1000, (days-340)*history.Day)
	renewal := recommend(t, h, asking(enterprise, slowdown(0))).Renewals["c"]
	expect(t, "the slots to renew", float64(renewal.RenewSlots), 650)
}

func TestTheCostOfEachCommitmentIsChartedOnlyForAReport(t *testing.T) {
	h, query := week(sketch.Alone(0, 1000)).Run(flat("etl", 500)), asking(enterprise, Limits{})
	expect(t, "the points without a report", float64(len(recommend(t, h, query).CommitmentCost)), 0)
	query.ForReport = true
	points := recommend(t, h, query).CommitmentCost
	expect(t, "the cost at 100 slots", points[2].Annual, 100*annual+400*payAsYouGo)
}
