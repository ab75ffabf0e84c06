package provider

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// liveEnd is where an unpinned window ends at testNow.
var liveEnd = testNow.Truncate(24 * time.Hour).Unix()

const liveDays = 8

// liveOrganization is small enough for ZetaSQL. Reservation bi is far larger than its jobs need, and etl is too small.
func liveOrganization() synthetic.Spec {
	created := liveEnd - 300*history.Day
	reservation := func(name, project string, settings history.Settings) history.Reservation {
		r := synthetic.Fixed(name, settings)
		r.Created, r.Changes[0].At = created, created
		r.Assignments = []history.Assignment{{Assignee: "projects/" + project, JobType: "QUERY"}}
		return r
	}
	return synthetic.Spec{
		Seed:    5,
		Project: "acme-admin",
		Period:  history.Period{Start: liveEnd - liveDays*history.Day - history.Hour, End: liveEnd},
		Reservations: []history.Reservation{
			reservation("bi", "dashboards", history.Settings{Baseline: 400, MaxSlots: 1000}),
			reservation("etl", "pipelines", history.Settings{MaxSlots: 100, IgnoreIdle: true}),
		},
		Commitments: []history.Commitment{synthetic.Annual("yearly", 50, created)},
		Streams: []synthetic.Stream{
			{Project: "dashboards", Reservation: "bi", JobsPerDay: 12, Burst: 2, SlotSeconds: 60, Spread: 0.5, Parallelism: 60},
			{Project: "pipelines", Reservation: "etl", JobsPerDay: 8, Burst: 2, SlotSeconds: 300, Spread: 0.5, Parallelism: 300},
			{Project: "adhoc", Projects: 2, JobsPerDay: 10, SlotSeconds: 200, Spread: 0.5},
		},
	}
}

// liveHistory is a spec's, with only a few of the minutes in which nothing was billed.
func liveHistory(spec synthetic.Spec) *history.Recorded {
	recorded := synthetic.Run(spec)
	for name, minutes := range recorded.Billed {
		recorded.Billed[name] = slices.DeleteFunc(minutes, func(m history.BilledMinute) bool {
			return m.SlotSeconds == 0 && m.Start%(6*history.Hour) != 0
		})
	}
	return recorded
}

func startLive(t *testing.T, spec synthetic.Spec, options fake.Options) (*fake.Service, *history.Recorded) {
	t.Helper()
	recorded := liveHistory(spec)
	return serveLive(t, recorded, options), recorded
}

func serveLive(t *testing.T, recorded *history.Recorded, options fake.Options) *fake.Service {
	t.Helper()
	service, err := fake.Start(recorded, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Close)
	return service
}

func liveProvider(service *fake.Service, location, cacheDir, arguments string) string {
	return fmt.Sprintf("provider \"slotestimate\" {\nproject = \"acme-admin\"\nlocation = %q\ncache_dir = %q\n%s%s\n}\n",
		location, cacheDir, service.ProviderArguments(), lines(arguments))
}

func TestLiveAndFilesGiveTheSameFigures(t *testing.T) {
	t.Parallel()
	service, recorded := startLive(t, liveOrganization(), fake.Options{})
	folder := t.TempDir()
	if err := (synthetic.Export{}).Write(folder, recorded); err != nil {
		t.Fatal(err)
	}
	config := ""
	for label, scope := range map[string]string{
		"reservation": `reservation = "etl"`, "edition": `edition = "ENTERPRISE"`, "on_demand": `on_demand = true`,
		"projects": `on_demand = true; projects = ["adhoc-1"]`, "move": `reservation = "bi"; projects = ["adhoc-1"]`,
		"excluding": fmt.Sprintf(`reservation = "bi"; exclude = [{ start_time = %q, end_time = %q }]`,
			history.Format(liveEnd-2*history.Day-1234), history.Format(liveEnd-2*history.Day+5*history.Hour)),
	} {
		scope += fmt.Sprintf(`; days = %d; end_time = %q`, liveDays, history.Format(liveEnd))
		config += data("utilization", "utilization_"+label, scope) + data("recommendation", "recommendation_"+label, scope)
		if label == "reservation" || label == "move" || label == "excluding" {
			config += data("model", "model_"+label, scope)
		}
	}
	live := applyConfig(t, testNow, liveProvider(service, "us", t.TempDir(), "")+config)
	filesProvider := fmt.Sprintf("provider \"slotestimate\" {\nhistory_files = [%q]\ncache_dir = \"\"\n}\n", folder)
	files := applyConfig(t, testNow, filesProvider+config)

	// These exports have no assignments, on which a step's how depends, and a summary names its source.
	figures := cmpopts.IgnoreMapEntries(func(name string, _ any) bool {
		return name == "assignments" || name == "how" || name == "summary"
	})
	if diff := cmp.Diff(files.value, live.value, figures); diff != "" {
		t.Errorf("-files +live:\n%s", diff)
	}
	live.expect("recommendation_edition.status", "resize")
	live.expect("utilization_edition.reservations.bi.assignments.0.assignee", "projects/dashboards")
	for _, path := range []string{
		"utilization_projects.slot_hours", "utilization_reservation.billed_slot_hours",
		"model_move.current.total_job_hours",
	} {
		if live.number(path) <= 0 {
			t.Errorf("%s is zero, which proves nothing", path)
		}
	}
}

func TestThreeDataSourcesShareOneFetchAndASecondPlanRunsNoQuery(t *testing.T) {
	t.Parallel()
	service, _ := startLive(t, liveOrganization(), fake.Options{Prepared: true})
	scope := fmt.Sprintf(`reservation = "etl"; days = %d`, liveDays)
	sources := data("utilization", "u", scope) + data("model", "m", scope) + data("recommendation", "r", scope)
	expectQueriesPerPlan := func(cacheDir string, want func(plans int) int) {
		t.Helper()
		queries, lists := len(service.Queries()), service.Calls(fake.ListReservations)
		runSteps(t, testNow, resource.TestStep{Config: liveProvider(service, "US", cacheDir, "") + sources})
		queries, plans := len(service.Queries())-queries, service.Calls(fake.ListReservations)-lists
		if plans < 2 || plans > 4 || queries != want(plans) {
			t.Errorf("with cache_dir = %q, the reservations were listed %d times and %d queries ran", cacheDir, plans, queries)
		}
	}
	const queriesPerPlan = 9
	cacheDir := t.TempDir()
	expectQueriesPerPlan("", func(plans int) int { return queriesPerPlan * plans })
	expectQueriesPerPlan(cacheDir, func(int) int { return queriesPerPlan })
	expectQueriesPerPlan(cacheDir, func(int) int { return 0 })
}

func TestALiveWindowEndsAtTheLastSettledMidnight(t *testing.T) {
	t.Parallel()
	service, _ := startLive(t, liveOrganization(), fake.Options{Prepared: true})
	provider := liveProvider(service, "US", t.TempDir(), `request_timeout = "45s"`)
	state := applyConfig(t, testNow, provider+data("utilization", "all", `edition = "ENTERPRISE"; days = 7`))
	state.expect("all.window_end", history.Format(liveEnd))
}

func TestExternalCredentialsAndRequestTimeoutReachTheSource(t *testing.T) {
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "of the environment")
	live := liveSettings(t, `"request_timeout": "45s",
		"external_credentials": [{"audience": "a", "service_account_email": "b", "identity_token": "c"}]`).live
	want := bigquery.ExternalCredentials{Audience: "a", ServiceAccountEmail: "b", IdentityToken: "c"}
	if *live.Auth.External != want || live.Auth.AccessToken != "" || live.RequestTimeout != 45*time.Second {
		t.Errorf("the configuration is %+v", live)
	}
}

func TestExternalCredentialsExcludeATokenOfTheirOwn(t *testing.T) {
	t.Parallel()
	service, _ := startLive(t, liveOrganization(), fake.Options{Prepared: true})
	// The blank token fails too, so that no request is sent even if the conflict goes unnoticed.
	block := `external_credentials {; audience = "a"; service_account_email = "b"; identity_token = " "; }`
	expectError(t, testNow, liveProvider(service, "US", "", block)+data("utilization", "all", "on_demand = true"),
		`"access_token" cannot be specified when`, "external_credentials")
}

func TestLiveUnknownReservationListsThoseThatExist(t *testing.T) {
	t.Parallel()
	service, _ := startLive(t, liveOrganization(), fake.Options{Prepared: true})
	config := liveProvider(service, "US", "", "") + data("utilization", "typo", `reservation = "elt"`)
	expectError(t, testNow, config, `"elt"`, `"bi"`, `"etl"`)
}
