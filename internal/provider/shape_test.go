package provider

import "testing"

func TestUnknownKeysAreRefusedAtAnyDepth(t *testing.T) {
	etl := func(settings string) string { return `proposal = { reservations = { etl = { ` + settings + ` } } }` }
	expectMistakes(t, "model", []mistake{
		{`proposal = { assignment = {} }`, `proposal has the unknown key "assignment". Did you mean "assignments"?`},
		{`proposal = { etl = {} }`, `key "etl". The keys that work here are: assignments, committed_slots,`},
		{etl(`concurrency = 2`), `["etl"] has the unknown key "concurrency". Did you mean "target_job_concurrency"?`},
		{etl(`slot_capacity = 0, fluid_scaling = true`), `"slot_capacity". Did you mean "baseline_slots"?`},
		{etl(`autoscale = { max_slots = 50 }`), `"autoscale". Did you mean "autoscale_max_slots"?`},
		{etl(`Edition = null`), `"Edition". Did you mean "edition"?`},
		{`proposal = { routes = [{ reservation = "none", label = {} }] }`, `"label". Did you mean "labels"?`},
	})
	expectMistakes(t, "recommendation", withArguments(`edition = "ENTERPRISE"`, []mistake{
		{`overrides = { etl = { max_slot_floor = 1000 } }`, `"max_slot_floor". Did you mean "max_slots_floor"?`},
		{`overrides = tomap({ etl = tomap({ floor = 50 }) })`, `"floor". Did you mean "max_slots_floor"?`},
		{`overrides = { etl = { fallback = { baseline = 50 } } }`, `"baseline". Did you mean "baseline_slots"?`},
		{`project_targets = { a = { max_p95_second = 1 } }`, `"max_p95_second". Did you mean "max_p95_seconds"?`},
		{`fallback = { autoscale_slots = 50 }`, `"autoscale_slots". Did you mean "autoscale_max_slots"?`},
		{`exclude = [{ start = "2026-11-02", end_time = "2026-11-03" }]`, `"start". Did you mean "start_time"?`},
	}))
}

func TestValuesOfTheWrongTypeAreRefused(t *testing.T) {
	expectMistakes(t, "model", []mistake{
		{`proposal = "etl"`, "proposal is not an object."},
		{`proposal = { reservations = ["etl"] }`, "proposal.reservations is not an object."},
		{`proposal = { routes = { reservation = "none" } }`, "proposal.routes is not a list."},
		{`proposal = { assignments = { a = ["etl"] } }`, `assignments["a"] is not a string.`},
		{`proposal = { committed_slots = { ENTERPRISE = "many" } }`, `["ENTERPRISE"] is not a number.`},
		{`proposal = { committed_slots = { ENTERPRISE = true } }`, `["ENTERPRISE"] is not a number.`},
		{`proposal = { reservations = { etl = { fluid_scaling = "yes" } } }`, "fluid_scaling is not a bool."},
	})
}

func TestDynamicArgumentsConvertAndReadBackLikeTypedOnes(t *testing.T) {
	state := applyConfig(t, testNow, hourlyExports(t, "")+`
		variable "reservations" {
			type    = map(object({ autoscale_max_slots = number, fluid_scaling = bool, edition = optional(string) }))
			default = { etl = { autoscale_max_slots = 200, fluid_scaling = true } }
		}
		data "slotestimate_model" "variable" {
			proposal = { reservations = var.reservations, assignments = null, routes = [] }
			exclude  = true ? null : [{ start_time = "", end_time = "" }]
		}
		data "slotestimate_model" "strings" {
			proposal = {
				reservations = { for name in ["etl"] : name => tomap({ autoscale_max_slots = "200", fluid_scaling = true }) }
			}
			exclude = toset([])
		}
		data "slotestimate_model" "read_back" { proposal = data.slotestimate_model.strings.proposal }
		data "slotestimate_model" "no_proposal" {
			reservation = "etl"
			proposal    = true ? null : { reservations = var.reservations }
		}`)

	for _, label := range []string{"variable", "strings", "read_back"} {
		state.at(label).expectNumbers(map[string]float64{
			"proposal.reservations.etl.autoscale_max_slots": 200,
			"after.reservations.etl.autoscale_max_slots":    200,
		})
		state.expect(label+".proposal.reservations.etl.fluid_scaling", true)
		state.expect(label+".proposal.reservations.etl.baseline_slots", nil)
		state.expect(label+".proposal.committed_slots", nil)
	}
	state.expect("no_proposal.after", nil)
}
