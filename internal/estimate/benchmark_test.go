package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func TestALendersLargerPastDoesNotExcuseSlowingItsBorrower(t *testing.T) {
	h := sketch.New(sketch.Week).Reserve("lender", sketch.Sharing(0, 1500)).
		Change("lender", -90*history.Day, sketch.Sharing(1000, 1000)).
		Change("borrower", -60*history.Day, sketch.Sharing(0, 100)).
		Run(sketch.Jobs{In: "lender", At: 1800, Every: history.Hour, Seconds: 120, Slots: 200}).Run(hourly("borrower", 900))
	pool := smallest(t, h, asking(enterprise, Limits{}))
	expect(t, "the borrower's maximum", float64(pool.Reservations["borrower"].MaxSlots), 900)
	// Sized alone, it leaves the borrower the 800 slots that its own 100 lack.
	expectAnswer(t, smallest(t, h, asking(Scope{Reservation: "lender", Days: 7}, Limits{})), result.Resize, 800, 800)
}

func TestABorrowerGrowsForACommitmentThatLapses(t *testing.T) {
	endingIn := func(days int64, renewal history.Plan) *sketch.History {
		h := week(sketch.Sharing(0, 100)).Commit("c", 1000, (days+7-365)*history.Day).Run(hourly("etl", 900))
		c := &h.Inventory().Commitments[0]
		c.RenewalPlan = renewal
		if days <= 0 {
			c.State, c.Changes = history.Ended, append(c.Changes, history.CommitmentChange{At: c.End})
		}
		return h
	}
	query := asking(etl, Limits{})
	expectAnswer(t, recommend(t, endingIn(90, history.NoPlan), query), result.Keep, 0, 100)
	expectAnswer(t, recommend(t, endingIn(8, history.Annual), query), result.Keep, 0, 100)
	expectAnswer(t, recommend(t, endingIn(8, history.NoPlan), query), result.Resize, 0, 900)
	expectAnswer(t, recommend(t, endingIn(0, history.NoPlan), query), result.Resize, 0, 900)
	raised := endingIn(8, history.NoPlan).Change("etl", 6*history.Day, sketch.Sharing(0, 900))
	expectAnswer(t, recommend(t, raised, query), result.Keep, 0, 900)
}

func TestACommitmentIsNotRenewedBesideOneThatCoversTheLoad(t *testing.T) {
	h := week(sketch.Alone(500, 500)).Run(flat("etl", 500)).
		Commit("ending", 500, -330*history.Day).Commit("young", 500, -20*history.Day)
	h.Inventory().Commitments[1].RenewalPlan = history.NoPlan
	got := recommend(t, h, asking(enterprise, Limits{})).Renewals["ending"]
	expect(t, "the slots to renew", float64(got.RenewSlots), 0)
	expect(t, "the savings of a lapse", got.Choices["NONE"].MonthlySavings, 500*annual)
}
