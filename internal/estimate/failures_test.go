package estimate

import (
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/sketch"
)

// TestNoJobFails takes moves that would pay. Each is a warning in a proposal, and is never advised.
func TestNoJobFails(t *testing.T) {
	withJobs := func(edit func(*sketch.Jobs)) *sketch.History {
		jobs := hourlyQuery("", 0, 10*gib)
		edit(&jobs)
		return week(sketch.Alone(0, 500)).Assign("etl", "dbt").Run(jobs)
	}
	safe := recommend(t, withJobs(asItIs), asking(enterprise, Limits{})).Best.Proposal
	if safe.Assignments["dbt"] != "none" {
		t.Fatalf("where nothing would fail, the project is not moved: %+v", safe)
	}
	forbidden := withJobs(asItIs)
	forbidden.Inventory().OnDemandDisabled = []string{"organizations/1"}
	oneHeavyDay := withJobs(func(j *sketch.Jobs) { j.Seconds, j.Bytes = 3000, 100*gib }).
		Run(sketch.Jobs{In: "etl", Project: "dbt", At: 3300, Seconds: 1, Slots: 1, Bytes: 201 * tib})
	for words, h := range map[string]*sketch.History{
		"256 CPU seconds":           withJobs(func(j *sketch.Jobs) { j.Bytes = gib / 2 }),
		"disable_on_demand_billing": forbidden,
		"200 TiB":                   oneHeavyDay,
		"continuous queries":        withJobs(func(j *sketch.Jobs) { j.Continuous = true }),
	} {
		t.Run(words, func(t *testing.T) {
			expectFinding(t, propose(t, h, moving("dbt", "none")).Findings, "jobs_would_fail", `"dbt"`, words)
			if got := recommend(t, h, asking(enterprise, Limits{})).Best.Proposal; len(got.Assignments) > 0 {
				t.Errorf("it advises %v", got.Assignments)
			}
		})
	}
}

func TestAFailoverReservationKeepsItsBaseline(t *testing.T) {
	h := edited(oversized(), "etl", func(r *history.Reservation) { r.Failover = true })
	got := recommend(t, h, asking(enterprise, Limits{}))
	if got.BaselineSlots != 500 || got.Best.Proposal.Reservations["etl"].BaselineSlots != nil {
		t.Errorf("got %+v, and at best %+v", got.Size, got.Best.Proposal)
	}
	lowered := propose(t, h, result.Proposal{Reservations: changes{"etl": {BaselineSlots: slots(100)}}})
	expectFinding(t, lowered.Findings, "jobs_would_fail", "failover")
}

func TestNoQueryIsSlowedPastSixHours(t *testing.T) {
	// The spikes hold slots, so a cut pays.
	h := week(sketch.Alone(0, 1000)).Run(spiky("etl", 500)).
		Run(sketch.Jobs{In: "etl", Project: "long", Every: history.Day, Seconds: 4 * history.Hour, Slots: 400})
	got := smallest(t, h, asking(etl, slowdown(1000)))
	if got.MaxSlots < 350 || got.MaxSlots > 400 {
		t.Errorf("got %d slots, and the query needs 333 to stay a fifth under the limit", got.MaxSlots)
	}
	cut := propose(t, h, result.Proposal{Reservations: changes{"etl": {AutoscaleMaxSlots: slots(250)}}})
	expectFinding(t, cut.Findings, "jobs_would_fail", `"long"`, "six hours")
	tried := model(t, h, ModelQuery{Scope: etl, CandidateMaxSlots: []int64{250, 500}})
	expectFinding(t, tried.Findings, "jobs_would_fail", `"long"`, "six hours")
}

func TestNoQueryIsRoutedOutOfEnterprisePlus(t *testing.T) {
	h := computeAndScan(asItIs).Reserve("plus", sketch.Alone(0, 500))
	edited(h, "plus", func(r *history.Reservation) { r.Edition = history.EnterprisePlus })
	proposal := moving("dbt", "plus")
	proposal.Routes = []result.Route{{Reservation: "etl", QueryHashes: []string{"scan"}}}
	expectFinding(t, propose(t, h, proposal).Findings, "jobs_would_fail", "Enterprise Plus")
}

func TestAReservationThatJobsNameIsNotReplacedByAStandardOne(t *testing.T) {
	query := asking(enterprise, Limits{})
	query.Levers = []Lever{StandardEdition}
	for assigned, replaced := range map[string]bool{"etl": true, "bi": false} {
		h := week(sketch.Alone(0, 500)).Reserve("bi", sketch.Alone(0, 500)).Assign(assigned, "dbt").
			Run(hourlyQuery("", 0, tib)).Run(atHalfPast(assigned, "dbt", 100))
		if got := recommend(t, h, query).Best.Proposal.Reservations["etl"]; (got.Edition != nil) != replaced {
			t.Errorf("assigned to %s: got %+v", assigned, got)
		}
	}
}
