package provider

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/report"
)

func proposal(label, changes string) string {
	return data("model", label, "proposal = {;"+changes+";}")
}

// changeETL proposes new settings for reservation etl.
func changeETL(settings string) string { return "reservations = { etl = { " + settings + " } }" }

func TestEachKindOfChange(t *testing.T) {
	cases := map[string]struct {
		changes   string
		addedCost float64
		seconds   float64 // that the job of etl-prod takes, which has 3,600 slot-seconds of work
	}{
		"maximum":     {changeETL("autoscale_max_slots = 100"), -300 * slotMinute, 36},
		"baseline":    {changeETL("baseline_slots = 400"), 400*slotMonth - etlCost, 10},
		"letter_case": {`reservations = { ETL = { autoscale_max_slots = 200 } }`, -200 * slotMinute, 18},
		"edition":     {changeETL(`edition = "enterprise_plus"`), etlCost * (0.10/0.06 - 1), 10},
		// With 100 idle slots, the autoscaler adds 300 for the other 260.
		"idle_sharing":   {changeETL("ignore_idle_slots = false"), -100 * slotMinute, 10},
		"autoscale_only": {changeETL(`scaling_mode = "autoscale_only", max_slots = 200`), -200 * slotMinute, 18},
		"idle_slots_only": {
			changeETL(`scaling_mode = "IDLE_SLOTS_ONLY", max_slots = 500, ignore_idle_slots = false`), -etlCost, 36,
		},
		"all_slots": {
			changeETL(`scaling_mode = "ALL_SLOTS", max_slots = 200, ignore_idle_slots = false`), -300 * slotMinute, 18,
		},
		"fluid_scaling":  {changeETL("fluid_scaling = true"), -etlCost * 50 / 60, 10},
		"to_on_demand":   {`assignments = { "projects/etl-prod" = "none" }`, adhocCost - etlCost, 10},
		"from_on_demand": {`assignments = { adhoc = "etl" }`, 200*slotMinute - adhocCost, 10},
		"new_reservation": {
			`reservations = { dev = { edition = "STANDARD", autoscale_max_slots = 300, ignore_idle_slots = true } }
			assignments = { adhoc = "dev" }`, 200*slotMinute*0.04/0.06 - adhocCost, 10,
		},
		"commitment_ends":  {`committed_slots = { ENTERPRISE = 0 }`, 100*slotMonth - commitmentCost, 10},
		"commitment_grows": {`committed_slots = { enterprise = 300 }`, 2 * commitmentCost, 10},
		"together": {
			`reservations = { idle = { baseline_slots = 0 }, etl = { baseline_slots = 100, autoscale_max_slots = 0 } }
			assignments = { adhoc = "etl" }`, -etlCost - adhocCost, 36,
		},
	}
	config := hourlyExports(t, "")
	for label, c := range cases {
		config += proposal(label, c.changes)
	}
	state, warnings := applyForWarnings(t, testNow, config)

	for label, c := range cases {
		model := state.at(label)
		model.expectNumbers(map[string]float64{
			"before.monthly_cost":                       locationCost,
			"before.total_job_hours":                    jobHours(10 + 20),
			"after.monthly_cost":                        locationCost + c.addedCost,
			"after.by_project.etl-prod.total_job_hours": jobHours(c.seconds),
			"after.by_project.etl-prod.p95_seconds":     c.seconds,
		})
		model.expectCostsAddUp("before")
		model.expectCostsAddUp("after")
		if title := warnings[report.Indent(model.text("summary"))]; !strings.Contains(title, "for a proposal") {
			t.Errorf("%s: the plan does not print the proposal: its title is %q", label, title)
		}
	}
	state.expect("to_on_demand.after.by_project.etl-prod.reservation", "none")
	state.expect("new_reservation.before.by_project.adhoc.reservation", "none")
	state.expect("new_reservation.after.by_project.adhoc.reservation", "dev")
	state.expect("new_reservation.after.reservations.dev.edition", "STANDARD")
	state.expect("maximum.current", nil)
	if scenarios := state.list("maximum.scenarios"); len(scenarios) > 0 {
		t.Errorf("a proposal has %d scenarios", len(scenarios))
	}
}

func TestAConcurrencyTargetMakesJobsQueue(t *testing.T) {
	e := onlyETL()
	for start := 0; start < 7*day; start += hour {
		e.job("etl-prod", "etl", start, 10, 100)
		e.job("etl-prod", "etl", start, 10, 100)
	}
	config := e.provider(t, "") +
		proposal("one", changeETL("target_job_concurrency = 1")) +
		proposal("two", changeETL("target_job_concurrency = 2"))
	applyConfig(t, testNow, config).expectNumbers(map[string]float64{
		"one.after.total_job_hours": jobHours(10 + 20), "one.after.monthly_cost": 100 * slotMinute,
		"two.after.total_job_hours": jobHours(10 + 10), "two.after.monthly_cost": 200 * slotMinute,
	})
}

func TestGrowthAppliesToAProposal(t *testing.T) {
	state := applyConfig(t, testNow, hourlyExports(t, "")+data("model", "it",
		"growth_percent = 50; proposal = { "+changeETL("autoscale_max_slots = 100")+" }"))
	state.expectNumbers(map[string]float64{"it.after.by_project.etl-prod.p95_seconds": 36 * 1.5})
}

func TestAnAppliedProposalPrintsNothing(t *testing.T) {
	state, warnings := applyForWarnings(t, testNow, hourlyExports(t, "")+proposal("it", `
		reservations = {
			etl  = { edition = "ENTERPRISE", baseline_slots = 0, autoscale_max_slots = 1000, ignore_idle_slots = true }
			idle = { baseline_slots = 100, fluid_scaling = false, target_job_concurrency = 0 }
		}
		assignments     = { etl-prod = "etl", adhoc = "none" }
		committed_slots = { ENTERPRISE = 100 }`))

	if len(warnings) > 0 {
		t.Errorf("the plan prints %q", warnings)
	}
	if before, after := state.at("it.before").value, state.at("it.after").value; !reflect.DeepEqual(before, after) {
		t.Errorf("before is %v, and after is %v", before, after)
	}
}

func TestAProposalTakesSlotsBetweenStepsWhereGoogleDoes(t *testing.T) {
	var e exports
	e.reservation("CREATE", "etl", -30*day, 330, 120)
	e.commitment("yearly", 335*day, 420)
	for start := 0; start < 7*day; start += hour {
		e.job("etl-prod", "etl", start, 10, 100)
	}
	state := applyConfig(t, testNow, e.provider(t, "")+
		proposal("live", changeETL("baseline_slots = 330, autoscale_max_slots = 120")+
			"; committed_slots = { ENTERPRISE = 420 }")+
		proposal("covered", changeETL("baseline_slots = 410"))+
		proposal("mode", changeETL(`scaling_mode = "AUTOSCALE_ONLY", max_slots = 530`))+
		proposal("bought", "committed_slots = { ENTERPRISE = 470 }"))

	state.expectNumbers(map[string]float64{
		"live.after.reservations.etl.baseline_slots":    330,
		"live.after.reservations.etl.max_slots":         450,
		"live.after.monthly_cost":                       4.2 * commitmentCost,
		"covered.after.reservations.etl.baseline_slots": 410,
		"mode.after.reservations.etl.max_slots":         530,
		"bought.after.monthly_cost":                     4.7 * commitmentCost,
	})
}

func TestProposalsThatCannotBeAppliedAreRefused(t *testing.T) {
	const autoscaleOnly = `scaling_mode = "AUTOSCALE_ONLY", max_slots = 100, `
	config, messages := hourlyExports(t, ""), []string{}
	for i, m := range []mistake{
		{changeETL(`edition = "STANDARD", baseline_slots = 100`), `["etl"].baseline_slots would be 100`},
		{changeETL(`edition = "STANDARD", ignore_idle_slots = false`), `["etl"].ignore_idle_slots is false`},
		{changeETL(`edition = "STANDARD", autoscale_max_slots = 2000`), `["etl"].autoscale_max_slots would be 2000`},
		{changeETL(`autoscale_max_slots = 0`), `["etl"] leaves "etl" with no slots`},
		{changeETL(`scaling_mode = "ALL_SLOTS", max_slots = 500`), `["etl"].ignore_idle_slots would be true`},
		{changeETL(autoscaleOnly + `baseline_slots = 200`), `["etl"].max_slots would be 100`},
		{changeETL(autoscaleOnly + `autoscale_max_slots = 50`), `["etl"].autoscale_max_slots cannot be set`},
		{changeETL(`baseline_slots = 120`), `["etl"].baseline_slots is 120. Beyond commitments, slots come in steps of 50`},
		{changeETL(`autoscale_max_slots = 75`), `["etl"].autoscale_max_slots leaves 75 slots above the baseline`},
		{changeETL(`scaling_mode = "AUTOSCALE_ONLY", max_slots = 75`), `["etl"].max_slots leaves 75 slots`},
		{`reservations = { dev = { baseline_slots = 30 } }`, `["dev"].baseline_slots is 30. Beyond commitments`},
		{`committed_slots = { ENTERPRISE = 110 }`, `committed_slots["ENTERPRISE"] adds 10 slots`},
		{`assignments = { adhoc = "elt" }`, `assignments["adhoc"] cannot be modelled. It names "elt"`},
		{`committed_slots = { STANDARD = 100 }`, `committed_slots["STANDARD"] commits 100`},
	} {
		config += proposal(fmt.Sprint("m", i), m.arguments)
		messages = append(messages, "Invalid proposal", fmt.Sprintf("slotestimate_model.m%d,", i), m.message)
	}
	expectError(t, testNow, config, messages...)
}

func TestANewReservationNeedsANameThatBigQueryAccepts(t *testing.T) {
	expectError(t, testNow,
		hourlyExports(t, "")+proposal("it", `reservations = { "9_lives" = { autoscale_max_slots = 50 } }`),
		"Invalid proposal", `reservations["9_lives"]`)
}
