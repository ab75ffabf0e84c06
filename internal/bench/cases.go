package main

import (
	"fmt"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// source is where a case's provider reads from.
type source uint8

const (
	fromFiles source = iota
	fromService
	fromDemo // examples/demo, as it stands
)

// dataSource is a kind of data source, and its arguments other than the window.
type dataSource struct {
	kind, arguments string
	// postcondition fails a plan that found nothing to do, which would be quick.
	postcondition string
}

// benchCase is one row of the table.
type benchCase struct {
	name, description string
	from              source
	dataset           dataset
	format            synthetic.Format
	dataSources       []dataSource
	cached            bool // the same plan has run before; otherwise the cache is empty
	interrupted       bool // the time is from Ctrl-C to the plan's exit
	againstDuckDB     bool
	lastHalf          bool // the window is the history's second half
}

const (
	inProd       = `reservation = "prod"`
	inEnterprise = `edition = "ENTERPRISE"`
	sizesOnly    = "\nlevers = []"
	everyLever   = "\n" + `levers = ["fluid_scaling", "idle_sharing", "assignments", "standard_edition"]`

	proposal = `proposal = {
reservations = {
prod   = { baseline_slots = 100, autoscale_max_slots = 300, fluid_scaling = true }
team-1 = { target_job_concurrency = 10 }
dev    = { edition = "STANDARD", autoscale_max_slots = 300, ignore_idle_slots = true }
}
assignments = { team-2-etl = "dev", team-3-etl = "none" }
}`
)

// savedPlan gives each reservation of a dataset 100 slots more, as terraform show -json says it.
func savedPlan(d dataset) string {
	const side = `{"name": %q, "project": "admin", "location": "US", "slot_capacity": %d,
"autoscale": [{"max_slots": %d}]}`
	var changes []string
	for _, r := range d.Spec.Reservations {
		baseline, autoscale := r.Live.Baseline, r.Live.MaxSlots-r.Live.Baseline
		changes = append(changes, fmt.Sprintf(`{"address": %q, "mode": "managed", "type": "google_bigquery_reservation",
"change": {"actions": ["update"], "before": `+side+`, "after": `+side+`}}`,
			r.Name, r.Name, baseline, autoscale, r.Name, baseline, autoscale+100))
	}
	return `{"format_version": "1.2", "resource_changes": [` + strings.Join(changes, ",\n") + "]}"
}

func recommendation(arguments, postcondition string) dataSource {
	// A size that is held is not searched. No job is missing here, and -days may have cut the history short.
	return dataSource{"recommendation", arguments + "\nmin_days = 1\naccept_findings = [\"jobs_missing\"]", postcondition}
}

// allThree returns each kind of data source for the reservation prod.
func allThree() []dataSource {
	return []dataSource{
		{"utilization", inProd, "self.job_count > 0"},
		{"model", inProd, "length(self.buckets) > 0"},
		recommendation(inProd, "self.best != null"),
	}
}

// allThreeWithPipeline is allThree, but fails unless the model finds a project's pipeline.
func allThreeWithPipeline(project string) []dataSource {
	sources := allThree()
	sources[1].postcondition = fmt.Sprintf("self.current.by_project[%q].pipeline_minutes > 0", project)
	return sources
}

func cases() []benchCase {
	const csv, parquet = synthetic.CSV, synthetic.Parquet
	var (
		million   = oneReservation("million", 1e6, 16, 300, 1200)
		fourTeams = pool("pool", 4, 4, 140e3)
		fifty     = pool("many-projects", 50, 20, 300e3)
		sizes     = []dataSource{recommendation(inEnterprise+sizesOnly, `self.status != "insufficient_history"`)}
		levers    = []dataSource{recommendation(inEnterprise+everyLever, "self.best != null")}
	)
	return []benchCase{
		{name: "demo", description: "`make demo`", from: fromDemo},
		{
			name: "small", description: "All three data sources, a small history, CSV",
			dataset: oneReservation("small", 5e3, 4, 0, 300), format: csv, dataSources: allThree(),
		},
		{
			name: "million-csv", description: "All three, a million jobs, CSV",
			dataset: million, format: csv, dataSources: allThree(), againstDuckDB: true,
		},
		{
			name: "million-parquet", description: "The same from Parquet",
			dataset: million, format: parquet, dataSources: allThree(), againstDuckDB: true,
		},
		{
			name: "million-cached", description: "The same again, cached",
			dataset: million, format: parquet, dataSources: allThree(), againstDuckDB: true, cached: true,
		},
		{
			name: "million-live", description: "The same live, without BigQuery's own time",
			from: fromService, dataset: million, dataSources: allThree(),
		},
		{
			name: "pool-sizes", description: "The sizes of a pool of four reservations, CSV",
			dataset: fourTeams, format: csv, dataSources: sizes, againstDuckDB: true,
		},
		{
			name: "pool-levers", description: "The same with every lever",
			dataset: fourTeams, format: csv, dataSources: levers, againstDuckDB: true,
		},
		{
			name: "proposal", description: "A proposal for that pool",
			dataset: fourTeams, format: csv, againstDuckDB: true,
			dataSources: []dataSource{{"model", proposal, "self.after.total_job_hours > 0"}},
		},
		{
			name: "pipelines", description: "All three, dbt, Airflow and scripts",
			dataset: pipelines(), format: parquet, dataSources: allThreeWithPipeline("dbt"),
		},
		{
			name: "deep-queue", description: "All three, 400 jobs queued each hour",
			dataset: deepQueue(), format: parquet, dataSources: allThree(),
		},
		{
			name: "many-projects", description: "Every lever, 1,000 projects in 50 reservations",
			dataset: fifty, format: parquet, dataSources: levers,
		},
		{
			name: "saved-plan", description: "A saved plan that resizes those 50",
			dataset: fifty, format: parquet,
			dataSources: []dataSource{{"model", `plan_file = "plan.json"`, "length(self.not_reviewed) == 0"}},
		},
		{
			name: "resized", description: "The sizes of 50 reservations that were resized at different times",
			dataset: resized(), format: parquet, dataSources: sizes,
		},
		{
			name: "routing", description: "Routing, 100,000 distinct queries",
			dataset: manyQueries(), format: parquet,
			dataSources: []dataSource{recommendation(inEnterprise+"\n"+`levers = ["routing"]`, "self.best != null")},
		},
		{
			name: "groups", description: "Utilization, grouped by those queries",
			dataset: manyQueries(), format: parquet,
			dataSources: []dataSource{{"utilization", `group_by = "query"`, "length(self.by_group) > 1"}},
		},
		{
			name: "comparison", description: "The same for 15 days, against the 15 before",
			dataset: manyQueries(), format: parquet, lastHalf: true,
			dataSources: []dataSource{
				{"utilization", `group_by = "query"` + "\ncompare_with_previous = true", "self.previous_monthly_cost > 0"},
			},
		},
		{
			name: "saturated-18", description: "All three, 18 days of a full reservation",
			dataset: saturated(18), format: parquet, dataSources: allThree(),
		},
		{
			name: "saturated-180", description: "The same days ten times over",
			dataset: saturated(180), format: parquet, dataSources: allThree(),
		},
		{
			name: "sampled", description: "All three, a sampled history with pipelines",
			dataset: sampled(), format: parquet, dataSources: allThreeWithPipeline("dbt"),
		},
		{
			name: "interrupt", description: "From Ctrl-C to exit in that plan, at worst",
			dataset: sampled(), format: parquet, dataSources: allThree(), interrupted: true,
		},
	}
}
