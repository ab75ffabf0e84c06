package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/pricing"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// nineHoursADay gives etl some settings from 08:00 to 17:00, and others at night.
func nineHoursADay(day, night history.Settings) *sketch.History {
	h := week(night)
	for at := int64(0); at < sketch.Week; at += history.Day {
		h.Change("etl", at+8*history.Hour, day).Change("etl", at+17*history.Hour, night)
	}
	return h
}

func TestAProposalThatLeavesTheSizeLeavesTheSchedule(t *testing.T) {
	h := nineHoursADay(sketch.Alone(1000, 1000), sketch.Alone(100, 100)).
		Run(sketch.Jobs{In: "etl", At: 9 * history.Hour, Every: history.Day, Seconds: history.Hour, Slots: 900})
	got := must(modelOver(t, h, 7, result.Proposal{
		Reservations: map[string]result.ProposedReservation{"etl": {FluidScaling: new(true)}},
	}))
	expect(t, "the cost", *got.After.MonthlyCost, (9*1000+15*100)/24.0*payAsYouGo)
	expect(t, "job hours", got.After.TotalJobHours, 7)
}

func TestALenderKeepsTheBaselineThatAScheduledNeighborBorrows(t *testing.T) {
	h := nineHoursADay(sketch.Sharing(0, 1000), sketch.Sharing(0, 100)).Reserve("lender", sketch.Alone(1000, 1000)).
		Run(sketch.Jobs{In: "etl", At: 2 * history.Hour, Every: history.Day, Seconds: history.Hour, Slots: 900}).
		Run(sketch.Jobs{In: "lender", At: 12 * history.Hour, Every: history.Day, Seconds: 120, Slots: 200})
	// At night the neighbor has 100 slots of its own for a job that uses 900.
	got := recommend(t, h, asking(enterprise, Limits{}))
	expect(t, "the baseline", float64(got.Reservations["lender"].BaselineSlots), 800)
}

func TestAScheduleIsBilledHourByHourBesideAnyCommitment(t *testing.T) {
	timed := func() *sketch.History {
		return nineHoursADay(sketch.Alone(1000, 1000), sketch.Alone(100, 100)).Run(hourly("etl", 90))
	}
	got := must(modelOver(t, timed().Commit("c", 500, -30*history.Day), 7, result.Proposal{
		CommittedSlots: map[string]int64{"ENTERPRISE": 100},
	}))
	expect(t, "with 500 committed", *got.Before.MonthlyCost, 500*annual+500*9/24.0*payAsYouGo)
	expect(t, "with 100", *got.After.MonthlyCost, 100*annual+900*9/24.0*payAsYouGo)

	// The fee covers 500 slots.
	prices := pricing.Contract{Spend: pricing.SpendCommitment{HourlyAmount: 24, DiscountPercent: 20}}
	query := ModelQuery{Scope: Scope{Days: 7}, Proposal: &result.Proposal{}}
	got = must(New(Config{Source: timed().Source(), Prices: prices}).Model(t.Context(), query))
	expect(t, "with a spend commitment", *got.Before.MonthlyCost, 24*730+500*9/24.0*payAsYouGo)
}

func TestAResizeIsPredictedWithTheCommitmentThatCameWithIt(t *testing.T) {
	const at = 84 * history.Hour
	h := week(sketch.Alone(0, 500)).Change("etl", at, sketch.Alone(500, 500)).Commit("c", 500, at).Run(hourly("etl", 500))
	resize := model(t, h, ModelQuery{Scope: etl}).LastResize
	expect(t, "the predicted cost", *resize.Predicted.MonthlyCost, 500*annual)
}

func TestAProposalThatGivesTheLiveSizeEndsTheSchedule(t *testing.T) {
	h := nineHoursADay(sketch.Alone(1000, 1000), sketch.Alone(100, 100)).Run(hourly("etl", 90))
	got := propose(t, h, result.Proposal{Reservations: changes{"etl": {BaselineSlots: slots(100)}}})
	expect(t, "the cost", *got.After.MonthlyCost, 100*payAsYouGo)

	query := asking(enterprise, Limits{BaselineSlotsFloor: slots(100)})
	query.AcceptFindings = []finding.Code{"resized_on_schedule"}
	best := recommend(t, h, query).Best
	expect(t, "the best cost", best.MonthlyCost, 100*payAsYouGo)
	expect(t, "the model's", *propose(t, h, best.Proposal).After.MonthlyCost, 100*payAsYouGo)
}

func TestAnEditionWhoseOnlyReservationComesAndGoesCostsWhatWasPaid(t *testing.T) {
	h := sketch.New(sketch.Week).Run(sketch.Jobs{In: "etl", At: 3700, Every: history.Day, Seconds: 60, Slots: 500})
	for day := int64(0); day < sketch.Week; day += history.Day {
		h.Change("etl", day+history.Hour, sketch.Alone(500, 500)).Delete("etl", day+2*history.Hour)
	}
	expect(t, "the cost", *recommend(t, h, asking(enterprise, Limits{})).CurrentMonthlyCost, 500/24.0*payAsYouGo)
}
