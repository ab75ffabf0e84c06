package fake

import (
	"slices"

	z "github.com/slotestimate/terraform-provider-slotestimate/internal/source/bigquery/fake/zetasql"
)

func texts(names ...string) []z.Column    { return z.Columns(z.String, names...) }
func integers(names ...string) []z.Column { return z.Columns(z.Int64, names...) }
func instants(names ...string) []z.Column { return z.Columns(z.Timestamp, names...) }
func booleans(names ...string) []z.Column { return z.Columns(z.Bool, names...) }

func record(name string, fields ...[]z.Column) []z.Column {
	return z.Columns(z.StructOf(slices.Concat(fields...)...), name)
}

func records(name string, fields ...[]z.Column) []z.Column {
	return z.Columns(z.ArrayOf(z.StructOf(slices.Concat(fields...)...)), name)
}

// opaque declares records whose fields no query here may use.
func opaque(names ...string) []z.Column { return z.Columns(z.StructOf(), names...) }

var (
	labels    = records("labels", texts("key", "value"))
	groupPath = z.Columns(z.ArrayOf(z.String), "reservation_group_path")
	ofProject = slices.Concat(texts("project_id"), integers("project_number"))
	ofChange  = slices.Concat(ofProject, instants("change_timestamp"), texts("action", "user_email", "edition"))

	ofJob = slices.Concat(ofProject, groupPath, booleans("cache_hit"), integers("total_bytes_billed",
		"total_bytes_processed"),
		texts("user_email", "principal_subject", "job_id", "job_type", "statement_type", "priority", "parent_job_id",
			"state", "reservation_id", "edition"),
		record("error_result", texts("reason", "location", "debug_info", "message")))
	jobsColumns = slices.Concat(ofJob, labels, instants("creation_time", "start_time", "end_time"), booleans("continuous"),
		integers("total_modified_partitions", "total_slot_ms", "total_services_sku_slot_ms", "transferred_bytes"),
		texts("transaction_id", "query_dialect"), records("job_stages"), records("referenced_tables"), records("timeline"),
		record("query_info", record("query_hashes", texts("normalized_literals"))),
		opaque("bi_engine_statistics", "destination_table", "job_creation_reason", "session_info",
			"materialized_view_statistics", "metadata_cache_statistics", "search_statistics", "continuous_query_info",
			"vector_search_statistics", "external_service_costs"))
	timelineColumns = slices.Concat(ofJob, instants("period_start", "job_creation_time", "job_start_time", "job_end_time"),
		integers("period_slot_ms", "period_estimated_runnable_units"), z.Columns(z.Double, "period_shuffle_ram_usage_ratio"))

	ofReservation = slices.Concat(labels, groupPath, texts("reservation_name", "scaling_mode"),
		booleans("ignore_idle_slots"),
		integers("slot_capacity", "max_slots"), record("autoscale", integers("current_slots", "max_slots")))
	ofOption = slices.Concat(ofProject, texts("option_name", "option_description", "option_type", "option_value"))
)

// columnsOf has each view's columns as Google documents them. _BY_PROJECT is left off.
var columnsOf = map[string][]z.Column{
	"JOBS":                          slices.Concat(jobsColumns, texts("query"), opaque("dml_statistics")),
	"JOBS_BY_ORGANIZATION":          jobsColumns,
	"JOBS_TIMELINE":                 slices.Concat(timelineColumns, labels, texts("transaction_id")),
	"JOBS_TIMELINE_BY_ORGANIZATION": slices.Concat(timelineColumns, z.Columns(z.ArrayOf(z.Int64), "folder_numbers")),
	"RESERVATIONS_TIMELINE": slices.Concat(ofProject, ofReservation,
		instants("period_start"), texts("edition", "reservation_id"),
		integers("slots_assigned", "slots_max_assigned", "period_autoscale_slot_seconds"), booleans("is_creation_region"),
		record("scheduling_policy", integers("max_slots", "concurrency")),
		records("per_second_details", instants("start_time"),
			integers("autoscale_current_slots", "autoscale_max_slots", "slots_assigned", "slots_max_assigned",
				"borrowed_slots", "lent_slots"))),
	"RESERVATION_CHANGES": slices.Concat(ofChange, ofReservation, integers("target_job_concurrency"),
		texts("primary_location", "secondary_location", "original_primary_location")),
	"CAPACITY_COMMITMENT_CHANGES": slices.Concat(ofChange,
		texts("capacity_commitment_id", "commitment_plan", "state", "renewal_plan"),
		integers("slot_count"), instants("commitment_start_time", "commitment_end_time"), opaque("failure_status"),
		booleans("is_flat_rate")),
	"ASSIGNMENTS": slices.Concat(ofProject, integers("assignee_number"),
		texts("ddl", "assignment_id", "reservation_name", "job_type", "assignee_id", "assignee_type", "principal")),
	"PROJECT_OPTIONS_CHANGES": slices.Concat(ofProject, instants("update_time"), texts("username"),
		z.Columns(z.JSON, "updated_options")),
	"PROJECT_OPTIONS":           ofOption,
	"EFFECTIVE_PROJECT_OPTIONS": slices.Concat(ofOption, texts("option_set_level", "option_set_on_id")),
}

// Columns returns a view's documented columns.
func Columns(view string) []z.Column { return columnsOf[view] }
