package bigquery

import (
	"fmt"
	"slices"
	"testing"

	"cloud.google.com/go/bigquery/reservation/apiv1/reservationpb"
	"github.com/google/go-cmp/cmp"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

func changing(name string, changes ...history.Change) history.Reservation {
	r := history.Reservation{Name: name, Edition: history.Enterprise, Created: changes[0].At, Changes: changes}
	if last := changes[len(changes)-1]; !last.Deleted {
		r.Live = &last.Settings
	}
	return r
}

func sized(at, baseline, maxSlots int64) history.Change {
	return history.Change{At: at, Settings: history.Settings{Baseline: baseline, MaxSlots: maxSlots}}
}

func deletedAt(at int64, last history.Change) history.Change {
	return history.Change{At: at, Deleted: true, Settings: last.Settings}
}

func inventoryOf(t *testing.T, config Config) *history.Inventory {
	t.Helper()
	inventory, err := open(t, config).Inventory(t.Context(), end)
	if err != nil {
		t.Fatal(err)
	}
	return inventory
}

func TestInventoryEqualsTheRecordedOne(t *testing.T) {
	t.Parallel()
	const day, old = history.Day, start - 100*history.Day
	recorded := randomHistory(8, 5)
	capped := changing("capped", history.Change{
		At:       old,
		Settings: history.Settings{Baseline: 50, MaxSlots: 500, Mode: history.AllSlots, Group: "outer/inner"},
	})
	capped.Edition = history.EnterprisePlus
	capped.Amend(0, func(s *history.Settings) { s.Fluid, s.Concurrency = true, 7 })
	capped.Assignments = []history.Assignment{
		{Assignee: "folders/1", JobType: "PIPELINE"},
		{Assignee: "projects/alpha", JobType: "QUERY"},
		{Assignee: "projects/alpha", JobType: "QUERY", Principal: "ann@example.com"},
		{Assignee: "projects/alpha", JobType: "QUERY", Principal: "dbt@alpha.iam.gserviceaccount.com"},
	}
	capped.Failover = true
	recorded.Capacity.Unreserved = []history.Assignment{
		{Assignee: "folders/2", JobType: "QUERY"},
		{Assignee: "organizations/3", JobType: "QUERY", Principal: "bob@example.com"},
	}
	recorded.Capacity.OnDemandDisabled = []string{"organizations/"}
	recorded.Capacity.Reservations = []history.Reservation{
		changing("again", sized(old, 0, 50), deletedAt(start+10, sized(0, 0, 50)), sized(start+day, 50, 50)),
		capped,
		changing("deleted", sized(old, 100, 100), deletedAt(start+77, sized(0, 100, 100))),
		changing("etl", sized(start-400*day, 0, 2000), sized(start+day+30, 100, 300), sized(start+2*day, 100, 100)),
		changing("forgotten", sized(old, 200, 400), sized(old+60, 200, 900), deletedAt(old+180, sized(0, 200, 900))),
		changing("newer", sized(end+60, 0, 100)),
		changing("raised", sized(old, 0, 100), sized(end+history.Hour, 0, 800)),
	}
	recorded.Capacity.Reservations[3].Amend(start+2*day, func(s *history.Settings) { s.Concurrency = 12 })
	recorded.Billed["forgotten"] = []history.BilledMinute{{Start: old}, {Start: old + 60}, {Start: old + 120}}
	lapsed, recent := synthetic.Annual("lapsed", 50, start-364*day), synthetic.Annual("recent", 150, end+history.Hour)
	lapsed.State, lapsed.Changes = history.Ended, append(lapsed.Changes, history.CommitmentChange{At: lapsed.End})
	pending := history.Commitment{
		Name:        "pending",
		Edition:     history.Enterprise,
		Plan:        history.ThreeYear,
		RenewalPlan: history.NoPlan,
		State:       history.Pending,
		Slots:       100,
	}
	recorded.Capacity.Commitments = append(recorded.Capacity.Commitments, lapsed, pending, recent)
	recorded.Capacity.ReservationFairness = true

	eachEngine(t, func(t *testing.T, options fake.Options) {
		options.PageSize = 2
		options.EditReservation = func(r *reservationpb.Reservation) {
			if options.Prepared { // an older service, which leaves the path to the list of groups
				r.ReservationGroupPath = nil
			}
		}
		if diff := cmp.Diff(&recorded.Capacity, inventoryOf(t, configFor(serve(t, recorded, options)))); diff != "" {
			t.Errorf("-recorded +live:\n%s", diff)
		}
	})
}

func TestAReservationDeletedSinceTheWindowExistedThroughIt(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(8, 5)
	recorded.Capacity.Reservations[0] = changing("bi", sized(start, 50, 50), deletedAt(now-5, sized(0, 50, 50)))
	bi := inventoryOf(t, configFor(serve(t, recorded, fake.Options{Prepared: true}))).Reservation("bi")
	if _, existed := bi.At(end - 1); !existed || bi.Live != nil {
		t.Errorf("the reservation is %+v", bi)
	}
}

func anyHolds(findings []finding.Finding) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Gravity == finding.Holds })
}

func codesOf(findings []finding.Finding) (codes []string) {
	for _, f := range findings {
		codes = append(codes, string(f.Code))
	}
	return codes
}

func TestFairnessIsReadOrAFindingSaysWhyNot(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(9, 5)
	recorded.Capacity.ReservationFairness = true
	service := serve(t, recorded, fake.Options{})
	if inventory := inventoryOf(t, configFor(service)); !inventory.ReservationFairness || len(inventory.Findings) > 0 {
		t.Errorf("fairness is %t, with findings %v", inventory.ReservationFairness, inventory.Findings)
	}
	service.Inject(fake.Fault{On: fake.RunJob, Query: "options", Refusal: accessDenied})
	inventory := inventoryOf(t, configFor(service))
	if inventory.ReservationFairness ||
		!slices.Equal(codesOf(inventory.Findings), []string{"project_options_unreadable"}) {
		t.Errorf("without permission, fairness is %t, with findings %v", inventory.ReservationFairness, inventory.Findings)
	}
}

func TestPartlyVisibleHistoryHolds(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(10, 20)
	recorded.Capacity.Reservations[0].Assignments = []history.Assignment{{Assignee: "folders/7", JobType: "QUERY"}}
	recorded.Capacity.Reservations[1].Assignments[1].Assignee = fmt.Sprint("projects/", fake.ProjectNumber("beta"))
	service := serve(t, recorded, fake.Options{})
	for _, c := range []struct {
		projects        []string
		holdBI, holdETL bool
	}{{nil, false, false}, {[]string{"alpha"}, true, true}, {[]string{"alpha", "beta"}, true, false}} {
		config := configFor(service)
		config.HistoryProjects = c.projects
		inventory := inventoryOf(t, config)
		bi, etl := inventory.Reservation("bi").Findings, inventory.Reservation("etl").Findings
		if anyHolds(bi) != c.holdBI || anyHolds(etl) != c.holdETL {
			t.Errorf("with history_projects %q, the findings are %v and %v", c.projects, bi, etl)
		}
	}
}

func TestAnUnknownSplitOfIdleSlotsHoldsRivalBorrowers(t *testing.T) {
	t.Parallel()
	for _, biBorrows := range []bool{false, true} {
		recorded := randomHistory(9, 5)
		recorded.Capacity.Reservations[0].Amend(0, func(s *history.Settings) { s.IgnoreIdle = !biBorrows })
		service := serve(t, recorded, fake.Options{Prepared: true})
		service.Inject(fake.Fault{On: fake.RunJob, Query: "options", Refusal: accessDenied})
		for _, r := range inventoryOf(t, configFor(service)).Reservations {
			if anyHolds(r.Findings) != biBorrows {
				t.Errorf("when bi borrows is %t, %s has the findings %v", biBorrows, r.Name, r.Findings)
			}
		}
	}
}

func TestFluidScalingDatesFromWhenItWasSwitched(t *testing.T) {
	t.Parallel()
	const switched = start + history.Day + 77
	recorded := randomHistory(9, 5)
	bi, etl := &recorded.Capacity.Reservations[0], &recorded.Capacity.Reservations[1]
	bi.Amend(0, func(s *history.Settings) { s.Fluid = true })
	bi.Amend(switched+history.Day, func(s *history.Settings) { s.Fluid = false })
	etl.Amend(switched, func(s *history.Settings) { s.Fluid = true })
	eachEngine(t, func(t *testing.T, options fake.Options) {
		service := serve(t, recorded, options)
		fluid := func(r *history.Reservation) (states []bool) {
			for _, second := range []int64{switched - 1, switched, switched + history.Day} {
				settings, _ := r.At(second)
				states = append(states, settings.Fluid)
			}
			return append(states, r.Live.Fluid)
		}
		inventory := inventoryOf(t, configFor(service))
		got := [][]bool{fluid(inventory.Reservation("bi")), fluid(inventory.Reservation("etl"))}
		if diff := cmp.Diff([][]bool{{true, true, false, false}, {false, true, true, true}}, got); diff != "" {
			t.Error(diff)
		}

		service.Inject(fake.Fault{On: fake.RunJob, Query: "option_changes", Refusal: accessDenied})
		undated := inventoryOf(t, configFor(service)).Reservation("etl")
		codes := codesOf(undated.Findings)
		if slices.Contains(fluid(undated), false) || !slices.Equal(codes, []string{"fluid_scaling_undated"}) {
			t.Errorf("without the changes, fluid scaling is %t, with the findings %q", fluid(undated), codes)
		}
	})
}

func TestAStandbyIsMarkedAndAPromotedOneBeginsAtItsFailover(t *testing.T) {
	t.Parallel()
	const old = start - 90*history.Day
	for _, failover := range []int64{start + 2*history.Day + 30, end + history.Hour} {
		recorded := randomHistory(10, 5)
		recorded.Capacity.Reservations[0].Standby = true
		recorded.Capacity.Reservations[0].Amend(0, func(s *history.Settings) { s.Fluid = true })
		recorded.Capacity.Reservations[1] = changing("etl", sized(old, 100, 300), sized(failover, 100, 300))
		service := serve(t, recorded, fake.Options{Promoted: map[string]int64{"etl": failover}})
		inventory := inventoryOf(t, configFor(service))
		bi := inventory.Reservation("bi")
		codes := codesOf(bi.Findings)
		if !bi.Standby || bi.Failover || !bi.Live.Fluid || !slices.Equal(codes, []string{"failover_secondary"}) {
			t.Errorf("the standby is %+v", bi)
		}
		promoted := changing("etl", sized(failover, 100, 300))
		promoted.Failover = true
		if diff := cmp.Diff(promoted, *inventory.Reservation("etl")); diff != "" {
			t.Errorf("the promoted reservation:\n%s", diff)
		}
	}
}

func TestNamesAreReadInLowerCase(t *testing.T) {
	t.Parallel()
	recorded, shouting := randomHistory(14, 20), randomHistory(14, 20)
	shouting.Capacity.Reservations[1].Name, shouting.Set.Reservations[3] = "ETL", "Etl"
	shouting.Billed = map[string][]history.BilledMinute{"ETL": shouting.Billed["etl"]}
	config := configFor(serve(t, shouting, fake.Options{}))
	expectSame(t, recorded, open(t, config), everything, history.Sampling{})
	want := inventoryOf(t, configFor(serve(t, recorded, fake.Options{Prepared: true})))
	if diff := cmp.Diff(want, inventoryOf(t, config)); diff != "" {
		t.Error(diff)
	}
}

func TestAWrongLocationIsAnError(t *testing.T) {
	t.Parallel()
	for actual, hint := range map[string]string{
		"europe-west1": "has reservations in europe-west1", "moon-south1": "Check location",
	} {
		recorded := randomHistory(11, 5)
		recorded.Capacity.Location = actual
		config := configFor(serve(t, recorded, fake.Options{}))
		config.Location = "US-Central1"
		_, err := open(t, config).Inventory(t.Context(), end)
		expectFailure(t, err, "location us-central1 holds no reservation", hint)
	}
}

func TestAReservationThatIsInAnotherLocationIsAnError(t *testing.T) {
	t.Parallel()
	recorded := randomHistory(11, 5)
	recorded.Capacity.Location = "europe-west2"
	service := serve(t, recorded, fake.Options{JobsEverywhere: true})
	read := func(reservation string, faults ...fake.Fault) error {
		service.Inject(faults...)
		request := history.Request{Window: wholeWindow, Reservations: []string{reservation}}
		_, err := ask(t, open(t, configFor(service)), request, history.Sampling{})
		return err
	}
	expectFailure(t, read("etl"), `"etl" is in europe-west2, and location is US`)
	expectFailure(t, read("new", fake.Fault{On: fake.ListReservations, Skip: 1, Refusal: broken}), "Backend error.")
	if err := read("new", fake.Fault{On: fake.ListReservations, Skip: 1, Times: 3, Refusal: forbidden}); err != nil {
		t.Errorf("a reservation that exists nowhere yet is refused: %v", err)
	}
}

func TestOurOwnQueriesDoNotMakeALocationLookUsed(t *testing.T) {
	t.Parallel()
	empty := &history.Recorded{Capacity: history.Inventory{Project: "admin", Location: "US"}}
	job := fake.Job{
		Times:   steadyJob(start, start+1),
		ID:      history.OwnJobPrefix + "outline",
		Project: "admin",
		Facts:   history.Facts{JobType: "QUERY"},
	}
	_, err := open(t, configFor(serve(t, empty, fake.Options{ExtraJobs: []fake.Job{job}}))).Inventory(t.Context(), end)
	expectFailure(t, err, "holds no reservation")

	job.ID = "theirs"
	inventory := inventoryOf(t, configFor(serve(t, empty, fake.Options{ExtraJobs: []fake.Job{job}})))
	if len(inventory.Reservations) > 0 {
		t.Errorf("an on-demand organization has reservations %v", inventory.Reservations)
	}
}
