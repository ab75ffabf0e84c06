package provider

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// sizing wires a recommendation into a resource, which stands for the reservations.
func sizing(scope string) string {
	return data("recommendation", "advice", fmt.Sprintf("%s; days = %d", scope, liveDays)) +
		`resource "terraform_data" "applied" {
			input = { for name, r in data.slotestimate_recommendation.advice.reservations : name => {
				baseline_slots = r.baseline_slots, max_slots = r.max_slots, edition = r.edition,
				ignore_idle_slots = r.ignore_idle_slots, scaling_mode = r.scaling_mode,
			} }
		}` + "\n"
}

// afterApply runs between a step's apply and the plans that must then be empty.
type afterApply struct {
	t   *testing.T
	run func(state node)
}

func (a afterApply) CheckState(
	ctx context.Context, req statecheck.CheckStateRequest, resp *statecheck.CheckStateResponse,
) {
	state := stateByLabel{}
	state.CheckState(ctx, req, resp)
	a.run(node{t: a.t, value: map[string]any(state)})
}

// applying is a step whose sizes reach the service, as the Google provider's apply would make them.
func applying(t *testing.T, service *fake.Service, config string, check func(state node)) resource.TestStep {
	t.Helper()
	return resource.TestStep{Config: config, ConfigStateChecks: []statecheck.StateCheck{afterApply{t, func(state node) {
		check(state)
		for name := range nodeAs[map[string]any](state.at("applied.output")) {
			size := state.at("applied.output." + name)
			service.Resize(name, testNow.Unix(), int64(size.number("baseline_slots")), int64(size.number("max_slots")))
		}
	}}}}
}

func TestThePlanAfterAnApplyIsEmpty(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{
		`reservation = "bi"`, `reservation = "etl"; max_slowdown_percent = 10`,
		`edition = "ENTERPRISE"`, `edition = "ENTERPRISE"; max_slowdown_percent = 10`,
	} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			service, _ := startLive(t, liveOrganization(), fake.Options{})
			config := liveProvider(service, "US", t.TempDir(), "") + sizing(scope)
			runSteps(t, testNow,
				applying(t, service, config, func(state node) { state.expect("advice.status", "resize") }),
				applying(t, service, config, func(state node) { state.expect("advice.status", "keep") }))
		})
	}
}

func TestAnEmergencyRaiseIsNotUndone(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{`reservation = "bi"`, `edition = "ENTERPRISE"`} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			spec := liveOrganization() // A lower maximum pays only where jobs make the autoscaler reach it.
			spec.Streams[0].Parallelism, spec.Streams[0].SlotSeconds = 900, 9000
			service, _ := startLive(t, spec, fake.Options{Prepared: true})
			config := liveProvider(service, "US", t.TempDir(), "") + sizing(scope+"; max_slowdown_percent = 100")
			before := applying(t, service, config, func(state node) {
				if got := state.number("advice.reservations.bi.max_slots"); got >= 1000 {
					t.Errorf("before the raise, the maximum is %v, want it lowered:\n%v", got, state.at("advice.summary").value)
				}
			})
			after := applying(t, service, config, func(state node) {
				state.expectNumbers(map[string]float64{"advice.reservations.bi.max_slots": 3000})
			})
			after.PreConfig = func() { service.Resize("bi", testNow.Unix()+1, 400, 3000) }
			runSteps(t, testNow, before, after)
		})
	}
}

// A fallback serves where no settings are found, so it is what a misread would shrink a reservation to.
const withFallback = `reservation = "bi"; fallback = { baseline_slots = 0, autoscale_max_slots = 50 }`

func TestAPermissionErrorNeverShrinksAReservation(t *testing.T) {
	t.Parallel()
	service, _ := startLive(t, liveOrganization(), fake.Options{Prepared: true})
	denied := &fake.Refusal{Status: 403, Reason: "accessDenied", Message: "Access Denied."}
	var steps []resource.TestStep
	for fault, permission := range map[fake.Fault]string{
		{On: fake.ListReservations, Refusal: denied}:            "bigquery.reservations.list",
		{On: fake.ListCommitments, Refusal: denied}:             "bigquery.capacityCommitments.list",
		{On: fake.RunJob, Query: "outline", Refusal: denied}:    "bigquery.jobs.listAll",
		{On: fake.RunJob, Query: "submitters", Refusal: denied}: "bigquery.jobs.listAll",
		{On: fake.RunJob, Query: "jobs", Refusal: denied}:       "bigquery.jobs.listAll",
	} {
		steps = append(steps, resource.TestStep{
			PreConfig: func() { service.Inject(fault) }, Config: liveProvider(service, "US", "", "") + sizing(withFallback),
			PlanOnly: true, ExpectError: phrasesInOrder(permission, "roles/bigquery.resourceViewer"),
		})
	}
	runSteps(t, testNow, steps...)
}

func TestAWrongLocationNeverShrinksAReservation(t *testing.T) {
	t.Parallel()
	service, _ := startLive(t, liveOrganization(), fake.Options{})
	expectError(t, testNow, liveProvider(service, "us-central1", "", "")+sizing(withFallback),
		"us-central1 holds no reservation", "has reservations in US")

	service, _ = startLive(t, liveOrganization(), fake.Options{JobsEverywhere: true})
	for _, scope := range []string{
		withFallback, `reservation = "bi"; projects = ["adhoc-1"]`,
		`edition = "ENTERPRISE"; overrides = { bi = { fallback = { baseline_slots = 0, autoscale_max_slots = 50 } } }`,
	} {
		expectError(t, testNow, liveProvider(service, "EU", "", "")+sizing(scope), `"bi" is in US, and location is EU`)
	}
}

func TestMissingHistoryNeverShrinksAReservation(t *testing.T) {
	t.Parallel()
	empty, short, shared := liveOrganization(), liveOrganization(), liveOrganization()
	empty.Streams = nil
	short.Period.Start = liveEnd - 2*history.Day
	short.Reservations[0].Created, short.Reservations[0].Changes[0].At = short.Period.Start, short.Period.Start
	finance := history.Assignment{Assignee: "projects/finance", JobType: "QUERY"}
	shared.Reservations[0].Assignments = append(shared.Reservations[0].Assignments, finance)
	for code, c := range map[string]struct {
		spec      synthetic.Spec
		arguments string
	}{
		"no_jobs": {empty, ""}, "settings_kept": {short, ""},
		"partial_history": {shared, `history_projects = ["dashboards", "pipelines"]`},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			service, _ := startLive(t, c.spec, fake.Options{})
			state := applyConfig(t, testNow, liveProvider(service, "US", t.TempDir(), c.arguments)+sizing(withFallback)+
				data("recommendation", "pool", fmt.Sprintf(`edition = "ENTERPRISE"; days = %d`, liveDays)))
			state.expect("advice.status", "insufficient_history")
			for _, label := range []string{"advice", "pool"} {
				state.at(label + ".reservations.bi").expectNumbers(map[string]float64{"baseline_slots": 400, "max_slots": 1000})
				if codes := state.at(label).findingCodes(); !slices.Contains(codes, code) {
					t.Errorf("the findings of %s are %q", label, codes)
				}
			}
		})
	}
}
