package estimate

import (
	"maps"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func etlTakingIn(project string) RecommendationQuery {
	return asking(Scope{Reservation: "etl", Projects: []string{project}, Days: 7}, Limits{})
}

// lendingToBI has a neighbor with no slots but etl's idle ones.
func lendingToBI() *sketch.History {
	return week(sketch.Alone(500, 1000)).Run(hourly("etl", 50)).
		Reserve("bi", history.Settings{MaxSlots: 1000, Mode: history.IdleSlotsOnly})
}

func atHalfPast(in, project string, slots float64) sketch.Jobs {
	return sketch.Jobs{In: in, Project: project, At: 1800, Every: history.Hour, Seconds: 120, Slots: slots, Bytes: 1 << 30}
}

func TestANeighborKeepsItsIdleSlotsUntilAProjectHasLeftIt(t *testing.T) {
	for name, coarse := range map[string]bool{"with timelines": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			staying, leaving := atHalfPast("bi", "dashboards", 20), atHalfPast("bi", "dbt", 400)
			staying.Coarse, leaving.Coarse, leaving.At = coarse, coarse, 900
			h := lendingToBI().Run(staying).Run(leaving)
			got := recommend(t, h, etlTakingIn("dbt"))
			model := must(modelOver(t, h, 7, result.Proposal{Reservations: map[string]result.ProposedReservation{
				"etl": {BaselineSlots: &got.BaselineSlots, AutoscaleMaxSlots: &got.AutoscaleMaxSlots},
			}}))
			before, after := model.Before.Reservations["bi"].TotalJobHours, model.After.Reservations["bi"].TotalJobHours
			if after > 1.05*before {
				t.Errorf("a baseline of %d takes bi from %v job hours to %v", got.BaselineSlots, before, after)
			}
		})
	}
}

func TestANeighborWhoseOnlyProjectIsToLeaveIsNotCutOff(t *testing.T) {
	got := smallest(t, lendingToBI().Run(atHalfPast("bi", "dbt", 400)), etlTakingIn("dbt"))
	expectAnswer(t, got, result.Resize, 400, 400)
}

func TestANeighborKeepsItsIdleSlotsForAProjectThatWasJustAssignedToIt(t *testing.T) {
	dbt := atHalfPast(history.OnDemand, "dbt", 400)
	dbt.At = 900
	h := lendingToBI().Run(atHalfPast("bi", "dashboards", 20)).Run(dbt)
	if got := recommend(t, h.Assign("bi", "dbt"), etlTakingIn("dbt")); got.BaselineSlots != 400 {
		t.Errorf("got a baseline of %d, want 400", got.BaselineSlots)
	}
}

func TestAMoveSaysWhichNeighborItSlows(t *testing.T) {
	for slots, want := range map[float64]bool{50: false, 1000: true} {
		h := lendingToBI().Run(atHalfPast("bi", "dashboards", 400)).Run(atHalfPast(history.OnDemand, "dbt", slots))
		if got := recommend(t, h, etlTakingIn("dbt")); has(got.Findings, "move_slows_neighbor") != want {
			t.Errorf("moving %v slots gives %v", slots, got.Findings)
		}
	}
}

// inTwoPlaces has a project that runs in etl and, less so, in bi, all week.
func inTwoPlaces() *sketch.History {
	return week(sketch.Alone(0, 1000)).Reserve("bi", sketch.Alone(0, 1000)).
		Run(hourly("etl", 100)).Run(atHalfPast("etl", "dbt", 420)).Run(atHalfPast("bi", "dbt", 20))
}

func TestBestAndTheModelMoveAProjectOnlyIfItsAssignmentChanges(t *testing.T) {
	for name, c := range map[string]struct {
		history *sketch.History
		want    map[string]string
	}{
		"no known assignment":    {inTwoPlaces(), nil},
		"assigned to the target": {inTwoPlaces().Assign("etl", "dbt"), nil},
		"assigned elsewhere":     {inTwoPlaces().Assign("bi", "dbt"), map[string]string{"dbt": "etl"}},
	} {
		t.Run(name, func(t *testing.T) {
			best := recommend(t, c.history, etlTakingIn("dbt")).Best
			if !maps.Equal(best.Proposal.Assignments, c.want) {
				t.Errorf("best assigns %v, want %v", best.Proposal.Assignments, c.want)
			}
			model := must(modelOver(t, c.history, 7, best.Proposal))
			expect(t, "the cost before", *model.Before.MonthlyCost, best.CurrentMonthlyCost)
			expect(t, "the cost after", *model.After.MonthlyCost, best.MonthlyCost)
		})
	}
}

func TestAProposalThatRepeatsAnAssignmentMovesNothing(t *testing.T) {
	if got := must(modelOver(t, inTwoPlaces().Assign("bi", "dbt"), 7, moving("dbt", "bi"))); len(got.Changes) > 0 {
		t.Errorf("got %v", got.Changes)
	}
}
