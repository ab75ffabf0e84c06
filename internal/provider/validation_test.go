package provider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
)

const sampleProvider = `provider "slotestimate" { sample = true }` + "\n"

// mistake is some arguments, separated by semicolons, and what the error must say.
type mistake struct{ arguments, message string }

func lines(arguments string) string { return strings.ReplaceAll(arguments, ";", "\n") }

// expectMistakes plans one data source for each mistake. Terraform reports them all, in the order of their lines.
func expectMistakes(t *testing.T, kind string, mistakes []mistake) {
	t.Helper()
	config, messages := sampleProvider, []string{}
	for i, m := range mistakes {
		config += data(kind, fmt.Sprint("m", i), m.arguments)
		messages = append(messages, fmt.Sprintf("slotestimate_%s.m%d,", kind, i), m.message)
	}
	expectError(t, testNow, config, messages...)
}

// withArguments adds some valid arguments to each mistake.
func withArguments(arguments string, mistakes []mistake) []mistake {
	for i := range mistakes {
		mistakes[i].arguments = arguments + ";" + mistakes[i].arguments
	}
	return mistakes
}

func TestScopeMistakesNameTheAttributeAndTheFix(t *testing.T) {
	expectMistakes(t, "recommendation", []mistake{
		{``, `Set exactly one of reservation = "NAME"`},
		{`on_demand = false`, `Set exactly one of reservation = "NAME"`},
	})
	expectMistakes(t, "utilization", []mistake{
		{`reservation = "etl"; on_demand = true`, "reservation is set beside on_demand. Keep exactly one"},
		{`reservation = ""`, `reservation is "". Set it to the reservation's bare name`},
		{`reservation = "US.etl"`, `reservation is "US.etl". Set it to the reservation's bare name`},
		{`edition = "GOLD"`, `edition is "GOLD". Set it to "STANDARD", "ENTERPRISE" or "ENTERPRISE_PLUS".`},
	})
	expectMistakes(t, "utilization", withArguments(`on_demand = true`, []mistake{
		{`projects = [null]`, "projects holds a null. Remove it"},
		{`projects = ["a", "1234"]`, `projects[1] is "1234". Set it to a project's id`},
		{`projects = ["projects/1234"]`, `projects[0] is "projects/1234". Set it to a project's id`},
		{`days = 181`, "days is 181. Set it to a whole number from 1 to 180."},
		{`days = 1.5`, "days is 1.5. Set it to a whole number"},
		{`end_time = "11/09/2026"`, `end_time is "11/09/2026". Set it to a date such as`},
		{`end_time = "2026-11-09T06:00:00"`, "or a time with its zone"},
		{`end_time = "0026-11-09"`, "in 2010 or later"},
		{`update_every = "hour"`, `update_every is "hour". Set it to "day", "week" or "month".`},
		{`exclude = [{ start_time = "2026-11-02" }]`, "exclude[0].end_time is not set"},
		{`exclude = [null]`, "exclude holds a null."},
		{`accept_findings = ["rarely_ful"]`, `accept_findings[0] is "rarely_ful". Set it to a finding's code`},
		{`show_in_plan = "yes"`, `show_in_plan is "yes". Set it to "always", "never" or "changes".`},
		{`report_format = "pdf"`, `report_format is "pdf". Set it to "markdown", "html" or "csv".`},
	}))
}

func TestModelMistakesNameTheAttributeAndTheFix(t *testing.T) {
	expectMistakes(t, "model", withArguments(`reservation = "etl"`, []mistake{
		{`candidate_max_slots = []`, "candidate_max_slots is empty. List at least one size"},
		{`candidate_max_slots = [100, 125]`, "candidate_max_slots[1] is 125. Set it to a multiple of 50"},
		{`candidate_max_slots = [0]`, "candidate_max_slots[0] is 0. Set it to a multiple of 50 from 50"},
		{`baseline_slots = -50`, "baseline_slots is -50. Set it to a multiple of 50 from 0"},
		{`growth_percent = -100`, "growth_percent is -100. Set it to a number from -90 to 1000."},
	}))
	expectMistakes(t, "model", []mistake{
		{``, "Set exactly one of plan_file, proposal and reservation."},
		{`proposal = true ? null : { routes = [] }`, "Set exactly one of plan_file, proposal and reservation."},
		{`reservation = "etl"; proposal = {}`, "proposal is set beside reservation. Keep exactly one"},
		{`plan_file = "plan.json"; proposal = {}`, "plan_file is set beside proposal. Keep exactly one"},
		{`plan_file = "plan.json"; baseline_slots = 50`, "baseline_slots goes with reservation, and not with plan_file."},
	})
}

func TestProposalMistakesNameTheAttributeAndTheFix(t *testing.T) {
	etl := func(settings string) string { return `proposal = { reservations = { etl = { ` + settings + ` } } }` }
	expectMistakes(t, "model", []mistake{
		{etl(`baseline_slots = 1.5`), `reservations["etl"].baseline_slots is 1.5. Set it to a whole number from 0`},
		{etl(`autoscale_max_slots = -50`), `reservations["etl"].autoscale_max_slots is -50. Set it to a whole number`},
		{etl(`max_slots = 7.5`), `reservations["etl"].max_slots is 7.5. Set it to a whole number from 0`},
		{etl(`edition = "GOLD"`), `reservations["etl"].edition is "GOLD". Set it to "STANDARD"`},
		{etl(`scaling_mode = "fast"`), `reservations["etl"].scaling_mode is "fast". Set it to "AUTOSCALE_ONLY"`},
		{etl(`target_job_concurrency = 1.5`), `target_job_concurrency is 1.5. Set it to a whole number from 0`},
		{`proposal = { reservations = { None = {} } }`, `and not "none", which means on demand.`},
		{`proposal = { reservations = { "p:US.etl" = {} } }`, `is "p:US.etl". Set it to the reservation's bare name`},
		{`proposal = { reservations = { etl = null } }`, `reservations["etl"] is null. Give it a value`},
		{`proposal = { assignments = { a = null } }`, `assignments["a"] is null. Give it a value`},
		{`proposal = { assignments = { a = "" } }`, `assignments["a"] is "". Set it to the reservation's bare name`},
		{`proposal = { assignments = { "12" = "etl" } }`, `assignments["12"] is "12". Set it to a project's id`},
		{`proposal = { committed_slots = { GOLD = 50 } }`, `committed_slots["GOLD"] is "GOLD". Set it to "STANDARD"`},
		{`proposal = { committed_slots = { ENTERPRISE = -1 } }`, `["ENTERPRISE"] is -1. Set it to a whole number`},
		{`proposal = {}; baseline_slots = 50`, "baseline_slots goes with reservation, and not with proposal."},
		{`proposal = {}; candidate_max_slots = [50]`, "candidate_max_slots goes with reservation, and not with proposal."},
		{`proposal = {}; projects = ["a"]`, "projects goes with reservation, and not with proposal."},
	})
}

func TestRecommendationMistakesNameTheAttributeAndTheFix(t *testing.T) {
	expectMistakes(t, "recommendation", withArguments(`edition = "ENTERPRISE"`, []mistake{
		{`max_slowdown_percent = -1`, "max_slowdown_percent is -1. Set it to a number of 0 or more."},
		{`max_p95_seconds = 0`, "max_p95_seconds is 0. Set it to a number above 0."},
		{`max_slots_ceiling = 0`, "max_slots_ceiling is 0. Set it to a multiple of 50 from 50"},
		{`baseline_slots_floor = 20`, "baseline_slots_floor is 20. Set it to a multiple of 50 from 0"},
		{`fallback = { baseline_slots = 10 }`, "fallback.baseline_slots is 10. Set it to a multiple of 50"},
		{`min_savings_percent = 101`, "min_savings_percent is 101. Set it to a number from 0 to 100."},
		{`min_days = -1`, "min_days is -1. Set it to a number from 0 to 180."},
		{`slot_quota = 0`, "slot_quota is 0. Set it to a whole number from 50"},
		{`overrides = { "p:US.etl" = {} }`, `is "p:US.etl". Set it to the reservation's bare name`},
		{`levers = ["magic"]`, `levers[0] is "magic". Set it to "fluid_scaling", "idle_sharing"`},
		{`project_targets = { "a b" = {} }`, `project_targets["a b"] is "a b". Set it to a project's id`},
		{`project_targets = { a = { max_pipeline_minutes = 0 } }`, `["a"].max_pipeline_minutes is 0. Set it to a`},
	}))
}

// These are found when the data source is read, which Terraform does only if every argument alone is valid.
func TestArgumentsThatContradictEachOtherNameTheFix(t *testing.T) {
	expectMistakes(t, "recommendation", []mistake{
		{`edition = "standard"; projects = ["a"]`, "projects does not go with edition"},
		{`on_demand = true; projects = []`, "projects is empty. List at least one project"},
		{
			`on_demand = true; exclude = [{ start_time = "2026-11-02", end_time = "2026-11-02" }]`,
			"exclude[0].end_time is not after start_time",
		},
		{
			`reservation = "etl"; max_slots_floor = 200; max_slots_ceiling = 100`,
			"max_slots_floor is 200, above the max_slots_ceiling of 100.",
		},
		{
			`reservation = "etl"; baseline_slots_floor = 200; max_slots_ceiling = 100`,
			"baseline_slots_floor is 200, above the max_slots_ceiling of 100.",
		},
		{
			`edition = "ENTERPRISE"; baseline_slots_floor = 200; overrides = { etl = { max_slots_ceiling = 100 } }`,
			`overrides["etl"].max_slots_ceiling is 100, below the baseline_slots_floor of 200.`,
		},
		{`reservation = "etl"; fallback = {}`, "fallback has no slots. Set baseline_slots or autoscale_max_slots"},
		{`reservation = "etl"; overrides = { etl = {} }`, "overrides needs edition."},
		{`edition = "ENTERPRISE"; overrides = { etl = {}, ETL = {} }`, `overrides has both "ETL" and "etl"`},
		{`edition = "ENTERPRISE"; target_edition = "STANDARD"`, "target_edition does not go with edition"},
		{`on_demand = true; project_targets = { a = {}, "projects/a" = {} }`, `has both "a" and "projects/a"`},
	})
	expectMistakes(t, "model", []mistake{
		{`reservation = "etl"; candidate_max_slots = range(50, 5100, 50)`, "lists 101 sizes, and the limit is 100."},
		{`proposal = { routes = [{ reservation = "none", query_hashes = [] }] }`, "routes[0] would match every query."},
		{`proposal = { assignments = { a = "x", "projects/a" = "y" } }`, `assignments has both "a" and "projects/a"`},
		{`proposal = { assignments = { a = "other:US.etl" } }`, `assignments["a"] is the full id "other:US.etl"`},
		{`proposal = { committed_slots = { STANDARD = 0, standard = 0 } }`, `has both "STANDARD" and "standard"`},
		{
			`proposal = { reservations = { etl = { max_slots = 50 }, Etl = { max_slots = 50 } } }`,
			`proposal.reservations has both "Etl" and "etl"`,
		},
	})
}

// expectProviderMistakes plans one provider block for each mistake.
func expectProviderMistakes(t *testing.T, mistakes []mistake) {
	t.Helper()
	var config string
	var messages []string
	for i, m := range mistakes {
		config += fmt.Sprintf(`
			provider "slotestimate" {
				alias = "m%d"
				%s
			}
			data "slotestimate_utilization" "m%[1]d" {
				provider  = slotestimate.m%[1]d
				on_demand = true
			}`, i, lines(m.arguments))
		messages = append(messages, m.message)
	}
	expectError(t, testNow, config, messages...)
}

func TestProviderMistakesNameTheAttributeAndTheFix(t *testing.T) {
	expectProviderMistakes(t, []mistake{
		{`project = "Acme Admin"`, `project is "Acme Admin". Set it to a project's id`},
		{`location = " "`, `location is " ". Set it to a value, or leave it out.`},
		{`history_files = []`, "history_files is empty. List at least one file"},
		{`history_files = [""]`, `history_files[0] is "". Set it to a value`},
		{`timeout = "600"`, `such as "300ms"`},
		{`maximum_bytes_billed = 0`, "maximum_bytes_billed is 0. Set it to a whole number from 10485760"},
		{`credentials = "a"; access_token = "b"`, `"credentials" cannot be specified when "access_token" is`},
		{`prices = { currency = "euro" }`, `prices.currency is "euro". Set it to a three-letter code`},
		{`prices = { enterprise = { annual = 0 } }`, "prices.enterprise.annual is 0. Set it to a number above 0."},
		{`prices = { spend_commitment = { hourly_amount = 5 } }`, `spend_commitment.discount_percent is not set`},
		{
			`prices = { spend_commitment = { hourly_amount = 5, discount_percent = 100 } }`,
			"prices.spend_commitment.discount_percent is 100. Set it to a number from 0 to 99.",
		},
		{`prices = { spend_discount_percent = 20 }`, `key "spend_discount_percent". Did you mean "spend_commitment"?`},
		{`prices = { enterprise = { payg = 1 } }`, `enterprise has the unknown key "payg". Did you mean "pay_as_you_go"?`},
	})
}

func TestProviderArgumentsThatContradictEachOtherNameTheFix(t *testing.T) {
	const files = `history_files = ["history"];`
	expectProviderMistakes(t, []mistake{
		{`location = "US"`, "project is not set, and is never guessed."},
		{`project = "acme-admin"`, "location is not set, and is never guessed"},
		{`sample = true; project = "acme-admin"`, "project is about your own history, but sample = true"},
		{`sample = true; location = "EU"`, "location is about your own history, but sample = true"},
		{files + `sample = true`, "history_files is about your own history, but sample = true"},
		{files + `history_projects = ["a"]`, "history_projects chooses views of the live service"},
		{files + `timeout = "-1s"`, `timeout is "-1s". Set it to a length of time above zero`},
		{
			files + `project = "acme-admin"; location = "US"; fluid_scaling_reservations = ["acme-admin:EU.etl"]`,
			`fluid_scaling_reservations[0] is in project "acme-admin" and location "EU", but the provider reads`,
		},
	})
}

func TestEveryMistakeInABlockIsReported(t *testing.T) {
	expectError(t, testNow, sampleProvider+data("model", "it", `reservation = "a b"; days = 0; baseline_slots = 1`),
		"Invalid reservation", "Invalid days", "Invalid baseline_slots")
}

func TestFullReservationIDMustMatchTheProvider(t *testing.T) {
	expectError(t, testNow, sampleProvider+`data "slotestimate_model" "it" { reservation = "other:US.sample-etl" }`,
		`reservation is the full id "other:US.sample-etl"`, `Use the bare name, "sample-etl".`)
}

// Nothing in local.later is known until apply, not even which attributes it has.
const later = `
	resource "terraform_data" "later" {
		input = jsonencode({
			name = "etl", number = 400, flag = true, date = "2026-11-06", days = 7, list = ["adhoc"]
		})
	}
	locals { later = jsondecode(terraform_data.later.output) }
`

func TestUnknownArgumentsPlan(t *testing.T) {
	runSteps(t, testNow, resource.TestStep{PlanOnly: true, ExpectNonEmptyPlan: true, Config: sampleProvider + later + `
		data "slotestimate_utilization" "whole" {
			on_demand     = local.later.flag
			reservation   = local.later.other
			edition       = local.later.other
			projects      = local.later.list
			days          = local.later.days
			end_time      = local.later.date
			update_every  = local.later.other
			exclude       = local.later.other
			show_in_plan  = local.later.other
			report_format = local.later.other
		}
		data "slotestimate_model" "elements" {
			reservation         = local.later.name
			projects            = [local.later.name]
			candidate_max_slots = [100, local.later.number]
			baseline_slots      = local.later.number
			growth_percent      = local.later.number
			exclude             = [local.later.other, { start_time = local.later.date, end_time = "2026-06-21" }]
		}
		data "slotestimate_recommendation" "fields" {
			edition           = local.later.other
			target_edition    = "STANDARD"
			max_slots_floor   = 500
			max_slots_ceiling = local.later.number
			fallback          = { baseline_slots = 0, autoscale_max_slots = local.later.number }
			overrides = {
				a = local.later.other
				b = { max_slots_floor = local.later.number, max_slots_ceiling = 100, fallback = local.later.other }
			}
		}
		data "slotestimate_model" "proposal" {
			proposal = {
				reservations    = { a = local.later.other, b = { baseline_slots = local.later.number } }
				assignments     = local.later.other
				committed_slots = { ENTERPRISE = local.later.number }
			}
		}
		data "slotestimate_model" "whole_proposal" { proposal = local.later.other }
		data "slotestimate_recommendation" "map" {
			edition         = "ENTERPRISE"
			overrides       = local.later.other
			project_targets = { a = local.later.other }
			levers          = [local.later.name]
			accept_findings = [local.later.name]
		}`})
}

func TestUnknownArgumentIsCheckedOnceKnown(t *testing.T) {
	runSteps(t, testNow, resource.TestStep{
		ExpectError: phrasesInOrder("days is 400. Set it to a whole number"),
		Config:      sampleProvider + later + data("utilization", "it", `on_demand = true; days = local.later.number`),
	})
}

func TestUnknownProviderArgumentsExplainThemselves(t *testing.T) {
	expectError(t, testNow, later+`
		provider "slotestimate" {
			sample        = local.later.flag
			history_files = [local.later.name]
			prices        = { enterprise = local.later.other }
		}
		data "slotestimate_utilization" "it" { on_demand = true }`,
		"will not know these arguments until apply: history_files, prices, sample.", "add depends_on")
}
