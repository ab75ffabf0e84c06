package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

func modelOver(t *testing.T, h *sketch.History, days int64, p result.Proposal) (*result.Model, error) {
	t.Helper()
	return estimatorOf(h).Model(t.Context(), ModelQuery{Scope: Scope{Days: days}, Proposal: &p})
}

func moving(project, to string) result.Proposal {
	return result.Proposal{Assignments: map[string]string{project: to}}
}

// tenthOfTheTime averages 100 slots, and reads 4 TiB an hour.
func tenthOfTheTime(in, project string, from, until int64) sketch.Jobs {
	return sketch.Jobs{
		In: in, Project: project, At: from, Until: until, Every: history.Hour, Seconds: 360, Slots: 1000, Bytes: 4 << 40,
	}
}

func withYoungNeighbor() *sketch.History {
	return sketch.New(28*history.Day).Reserve("etl", sketch.Alone(0, 1000)).
		Change("young", 20*history.Day, sketch.Alone(0, 1000))
}

func TestAYoungProjectCostsAWholeMonthWhereverItRuns(t *testing.T) {
	h := withYoungNeighbor().Run(tenthOfTheTime("etl", "old", 0, 0)).
		Run(tenthOfTheTime("young", "new", 20*history.Day+1800, 0))
	for _, proposal := range []result.Proposal{moving("old", "young"), moving("new", "etl")} {
		after := must(modelOver(t, h, 28, proposal)).After
		expect(t, "the cost", *after.MonthlyCost, 200*payAsYouGo)
		expect(t, "the new project's share", *after.ByProject["new"].MonthlyCost, 100*payAsYouGo)
	}
	after := must(modelOver(t, h, 28, moving("new", "none"))).After
	expect(t, "its cost on demand", *after.ByProject["new"].MonthlyCost, 4*6.25*730)
}

func TestAProjectThatMovedToAYoungReservationCountsOnce(t *testing.T) {
	h := withYoungNeighbor().Assign("young", "dbt").Run(tenthOfTheTime("etl", "dbt", 0, 20*history.Day)).
		Run(tenthOfTheTime("young", "dbt", 20*history.Day, 0))
	expect(t, "the model's cost", *must(modelOver(t, h, 28, result.Proposal{})).Before.MonthlyCost, 100*payAsYouGo)
	got := recommend(t, h, asking(Scope{Edition: history.Enterprise, Days: 28}, Limits{}))
	expect(t, "the recommendation's", *got.CurrentMonthlyCost, 100*payAsYouGo)
}

func TestAProjectThatWasJustAssignedIsSizedFor(t *testing.T) {
	h := oversized().Run(sketch.Jobs{Project: "new", At: 1800, Every: history.Hour, Seconds: 60, Slots: 1500})
	got := smallest(t, h.Assign("etl", "new"), asking(etl, Limits{}))
	expectAnswer(t, got, result.Resize, 0, 1450)
	expectFinding(t, got.Findings, "assignment_changed")
}

func TestAProjectThatHasLeftIsNotMovedAgain(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Run(tenthOfTheTime("etl", "gone", 0, 0)).Assign("etl", "etl-prod").
		Run(sketch.Jobs{In: "etl", At: 1800, Every: history.Hour, Seconds: 360, Slots: 100})
	h.Inventory().Unreserved = []history.Assignment{{Assignee: "projects/gone", JobType: "QUERY"}}
	got := recommend(t, h, asking(enterprise, Limits{}))
	expectAnswer(t, got, result.Keep, 0, 1000)
	expectFinding(t, got.Findings, "project_moved_out")
	expect(t, "the location's cost today", got.Best.CurrentMonthlyCost, 4*6.25*730+10*payAsYouGo)
}

func TestADeletedReservationsWorkFallsToTheOrganizations(t *testing.T) {
	h := week(sketch.Alone(500, 1000)).Reserve("old", sketch.Alone(0, 1000)).Delete("old", sketch.Week+100).
		Run(hourly("etl", 100)).Run(tenthOfTheTime("old", "orphan", 1000, 0))
	h.Inventory().Reservation("etl").Assignments = []history.Assignment{{Assignee: "organizations/1", JobType: "QUERY"}}
	expectAnswer(t, smallest(t, h, asking(enterprise, Limits{})), result.Resize, 0, 950)
}

func TestOnDemandWorkTakesNoIdleSlotsFromABorrower(t *testing.T) {
	h := sketch.New(sketch.Week).Reserve("lender", sketch.Alone(1000, 1000)).Reserve("borrower", sketch.Sharing(0, 100)).
		Run(hourly("borrower", 1000)).Run(tenthOfTheTime(history.OnDemand, "science", 0, 0))
	if got := recommend(t, h, asking(onDemand, Limits{})); !*got.IgnoreIdleSlots {
		t.Error("the new reservation may borrow, but it was sized apart from its neighbors")
	}
}

func TestTrainingStaysOutOfTheStandardEdition(t *testing.T) {
	training := tenthOfTheTime(history.OnDemand, "ml", 1800, 0)
	training.TrainsModel = true
	h := week(sketch.Alone(0, 1000)).Run(hourly("etl", 100)).Run(training)
	h.Inventory().Reservations[0].Edition = history.Standard
	best := recommend(t, h, asking(Scope{Edition: history.Standard, Days: 7}, Limits{})).Best
	if len(best.Proposal.Assignments) > 0 {
		t.Errorf("got %v", best.Proposal.Assignments)
	}
	expectFinding(t, must(modelOver(t, h, 7, moving("ml", "etl"))).Findings, "jobs_would_fail", `"ml"`, "BigQuery ML")
}

func TestAProposalLeavesContinuousQueriesTheirSlots(t *testing.T) {
	h := week(sketch.Alone(0, 300)).
		Run(sketch.Jobs{In: "etl", Count: 20, Seconds: history.Hour, Slots: 1, Continuous: true})
	got := propose(t, h, result.Proposal{Reservations: changes{"etl": {AutoscaleMaxSlots: slots(150)}}})
	expectFinding(t, got.Findings, "jobs_would_fail", "20 continuous queries need 200")
}

func TestAMoveSaysThatItTakesOtherJobTypesAlong(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Assign("etl", "dbt").Run(tenthOfTheTime("etl", "dbt", 0, 0))
	if got := must(modelOver(t, h, 7, moving("dbt", "none"))); has(got.Findings, "other_jobs_move") {
		t.Error("a project with only queries is warned of")
	}
	r := h.Inventory().Reservation("etl")
	r.Assignments = append(r.Assignments, history.Assignment{Assignee: "projects/dbt", JobType: "PIPELINE"})
	expectFinding(t, must(modelOver(t, h, 7, moving("dbt", "none"))).Findings, "other_jobs_move")
}

func TestJobsThatNameAReservationDoNotAssignTheirProject(t *testing.T) {
	h := week(sketch.Alone(0, 1000)).Run(tenthOfTheTime("etl", "logs", 0, 0)).Run(atHalfPast(history.OnDemand, "logs", 50))
	h.Inventory().AssignmentsKnown = true
	if got := propose(t, h, moving("logs", "none")).Changes; len(got) > 0 {
		t.Errorf("it is on demand already, but got %q", got)
	}
	expect(t, "the cost on slots", *propose(t, h, moving("logs", "etl")).After.MonthlyCost, (100+50/30.0)*payAsYouGo)
}
