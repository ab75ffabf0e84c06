package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// shift keeps a reservation at some slots for half of each day.
func shift(in string, startHour int64, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, At: startHour * history.Hour, Every: history.Day, Seconds: 12 * history.Hour, Slots: slots}
}

func TestReservationsThatTakeTurnsShareOneCommitment(t *testing.T) {
	h := sketch.New(sketch.Week).Reserve("day", sketch.Sharing(0, 1000)).Reserve("night", sketch.Sharing(0, 1000)).
		Run(shift("day", 0, 500)).Run(shift("night", 12, 500))
	option := recommend(t, h, asking(enterprise, Limits{})).Options["ANNUAL"]
	expect(t, "commitment", float64(option.CommitmentSlots), 500)
	expect(t, "cost", option.MonthlyCost, 500*annual)
	expect(t, "break-even", *option.BreakEvenDropPercent, 20)
}

func TestANeighborKeepsTheBaselineThatItLivesOn(t *testing.T) {
	h := week(sketch.Alone(500, 500)).Reserve("borrower", sketch.Sharing(0, 50)).
		Run(shift("etl", 0, 50)).Run(shift("borrower", 12, 450))
	expectAnswer(t, smallest(t, h, asking(etl, Limits{})), result.Resize, 400, 400)
	borrower := smallest(t, h, asking(Scope{Reservation: "borrower", Days: 7}, Limits{}))
	expectFinding(t, borrower.Findings, "leans_on_neighbors")
}

func TestANeighborWithNoSlotsOfItsOwnIsNotCutOff(t *testing.T) {
	h := week(sketch.Alone(500, 500)).Reserve("borrower", sketch.Sharing(0, 0)).Run(hourly("etl", 50)).
		Run(sketch.Jobs{In: "borrower", At: 1800, Every: history.Hour, Seconds: 360, Slots: 200})
	expectAnswer(t, smallest(t, h, asking(etl, Limits{})), result.Resize, 200, 200)
}

func TestTwoReservationsSizedAloneDoNotShrinkOntoEachOther(t *testing.T) {
	h := week(sketch.Sharing(500, 1000)).Reserve("bi", sketch.Sharing(500, 1000)).Run(hourly("etl", 500)).
		Run(sketch.Jobs{In: "bi", At: 1800, Every: history.Hour, Seconds: 360, Slots: 500})
	for _, name := range []string{"etl", "bi"} {
		got := smallest(t, h, asking(Scope{Reservation: name, Days: 7}, Limits{}))
		expectAnswer(t, got, result.Resize, 0, 500)
		expectFinding(t, got.Findings, "leans_on_neighbors")
	}
}

func TestTheBaselineOfANewReservationIsNotTakenForIdle(t *testing.T) {
	query := asking(enterprise, Limits{})
	query.Overrides = map[string]Limits{"new": {Fallback: &Fallback{BaselineSlots: 500}}}
	unborn := week(sketch.Sharing(500, 1000)).Run(hourly("etl", 500))
	young := week(sketch.Sharing(500, 1000)).Run(hourly("etl", 500)).
		Change("new", 6*history.Day, sketch.Sharing(500, 500)).
		Run(sketch.Jobs{In: "new", At: 6 * history.Day, Every: history.Hour, Seconds: 360, Slots: 500})
	for _, h := range []*sketch.History{unborn, young} {
		expect(t, "etl's maximum", float64(smallest(t, h, query).Reservations["etl"].MaxSlots), 500)
	}
}

func TestSettingsReachBackOnlyToWhenAReservationIsFirstSeen(t *testing.T) {
	h := week(sketch.Alone(0, 100)).Run(hourly("etl", 0)).Change("bi", 4*history.Day, sketch.Alone(700, 700))
	h.Inventory().Reservation("bi").Created = 0
	expect(t, "cost", *utilization(t, h, enterprise).MonthlyCost, 300*payAsYouGo)
}

func TestAHoleInOneReservationsJobsHoldsItAlone(t *testing.T) {
	h := week(sketch.Alone(500, 2000)).Reserve("bi", sketch.Alone(500, 2000)).Run(hourly("bi", 100)).
		Run(sketch.Jobs{In: "etl", Every: 6 * history.Day, Seconds: 60, Slots: 100})
	expectAnswer(t, smallest(t, h, asking(enterprise, Limits{})), result.Resize, 500, 2000+100)
}

func TestStandardNeighborsCountAgainstTheQuota(t *testing.T) {
	h := week(sketch.Alone(0, 500)).Reserve("bi", sketch.Alone(0, 500)).Run(starved("etl", 500))
	h.Inventory().Reservation("etl").Edition, h.Inventory().Reservation("bi").Edition = history.Standard, history.Standard
	query := asking(etl, slowdown(5))
	query.SlotQuota = new(int64(1200))
	expectAnswer(t, recommend(t, h, query), result.TargetUnreachable, 0, 700)
	query.SlotQuota, query.MinDays = new(int64(600)), 30
	expectFinding(t, recommend(t, h, query).Findings, "over_quota")
}

func TestNothingIsShrunkOntoACommitmentThatIsAboutToLapse(t *testing.T) {
	for renewal, want := range map[history.Plan]int64{history.Annual: 50, history.NoPlan: 500} {
		h := week(sketch.Sharing(1000, 1000)).Commit("c", 500, -350*history.Day).Run(hourly("etl", 500))
		h.Inventory().Commitments[0].RenewalPlan = renewal
		expectAnswer(t, smallest(t, h, asking(enterprise, Limits{})), result.Resize, 0, want)
	}
}

func TestOnlyWhatPaysIsChanged(t *testing.T) {
	h := oversized().Reserve("bi", sketch.Alone(0, 2000)).Run(hourly("bi", 400))
	expectAnswer(t, recommend(t, h, asking(enterprise, Limits{})), result.Resize, 0, 2000+2000)

	// The baseline that the commitment pays for stays, and so does the maximum.
	committed := week(sketch.Sharing(450, 800)).Commit("c", 400, -30*history.Day).Run(hourly("etl", 300))
	expectAnswer(t, recommend(t, committed, asking(etl, Limits{})), result.Resize, 400, 800)
}

func TestSavingsAreThePools(t *testing.T) {
	// Dropping the baseline would only move its cost to the neighbor's autoscaling.
	h := week(sketch.Alone(500, 500)).Reserve("borrower", sketch.Sharing(0, 500)).
		Run(shift("etl", 0, 500)).Run(shift("borrower", 12, 500))
	expectAnswer(t, recommend(t, h, asking(etl, Limits{})), result.Keep, 500, 500)
}

func TestNothingIsShrunkOntoABaselineWhoseJobsMayBeMissing(t *testing.T) {
	h := week(sketch.Sharing(0, 500)).Reserve("unseen", sketch.Alone(1000, 1000)).Run(hourly("etl", 400))
	query := asking(etl, Limits{MaxSlotsCeiling: new(int64(450))})
	got := smallest(t, h, query)
	expectAnswer(t, got, result.Resize, 0, 400)
	expectFinding(t, got.Findings, "neighbor_unseen")
}

func twoReservations() *sketch.History {
	return week(sketch.Alone(500, 2000)).Reserve("bi", sketch.Alone(500, 2000)).
		Run(hourly("etl", 400)).Run(hourly("bi", 800))
}

func TestOverrides(t *testing.T) {
	query := asking(enterprise, Limits{})
	query.Overrides = map[string]Limits{"etl": slowdown(40), "new": {Fallback: &Fallback{AutoscaleMaxSlots: 100}}}
	got := smallest(t, twoReservations().Reserve("idle", sketch.Alone(0, 300)), query)
	expectAnswer(t, got, result.Resize, 0, 300+800+100+300)
	if got.Reservations["etl"].MaxSlots != 300 || got.Reservations["new"].MaxSlots != 100 ||
		got.Reservations["idle"].MaxSlots != 300 {
		t.Errorf("got %+v", got.Reservations)
	}
	expect(t, "savings", *got.MonthlySavings, (1000+30-40-80)*payAsYouGo)

	query.Overrides = map[string]Limits{"new": {}}
	_, err := estimatorOf(twoReservations()).Recommendation(t.Context(), query)
	expectArgumentError(t, err, "fallback", `"new"`)
}

func TestSlotQuota(t *testing.T) {
	query := asking(enterprise, slowdown(0))
	query.SlotQuota = new(int64(1020))
	expectAnswer(t, recommend(t, twoReservations(), query), result.TargetUnreachable, 0, 1000)

	query.MaxSlotsFloor = new(int64(600))
	_, err := estimatorOf(twoReservations()).Recommendation(t.Context(), query)
	expectArgumentError(t, err, "slot_quota", "1200")
}

func TestDeletedAndYoungReservations(t *testing.T) {
	h := twoReservations().Delete("bi", 3*history.Day).Change("young", 5*history.Day, sketch.Alone(0, 900)).
		Run(sketch.Jobs{In: "young", At: 5 * history.Day, Every: history.Hour, Seconds: 360, Slots: 100})
	got := recommend(t, h, asking(enterprise, Limits{}))
	if len(got.Reservations) != 2 || got.Reservations["young"].MaxSlots != 900 {
		t.Errorf("got %+v", got.Reservations)
	}
	expect(t, "cost, with two days of the young one not averaged over seven", *got.MonthlyCost, (40+10)*payAsYouGo)
}
