-- For each day: each reservation's settings in its first and last minutes, and in those that changed them.
WITH minutes AS (
  SELECT
    DIV(UNIX_SECONDS(period_start), 86400) AS of_day, UNIX_MICROS(period_start) AS micros,
    LOWER(reservation_name) AS name, edition, ignore_idle_slots,
    {{.Optional "scaling_mode" "STRING"}} AS scaling_mode,
    {{template "group_path" .}},
    IFNULL(slots_assigned, {{.Optional "slot_capacity" "INT64"}}) AS baseline,
    autoscale.max_slots AS autoscale_slots,
    -- A row that gives autoscale.max_slots and no max_slots says that there is no cap.
    IFNULL({{.Optional "max_slots" "INT64"}}, IF(autoscale.max_slots IS NULL, NULL, 0)) AS capped_slots,
    {{- if .Has "scheduling_policy"}}
    -- It says the same of a scheduling policy.
    IF(
      COALESCE(scheduling_policy.max_slots, scheduling_policy.concurrency, autoscale.max_slots) IS NULL, NULL,
      STRUCT(IFNULL(scheduling_policy.max_slots, 0) AS slots, IFNULL(scheduling_policy.concurrency, 0) AS concurrency)
    ) AS project_cap
    {{- else}}
    CAST(NULL AS STRUCT<slots INT64, concurrency INT64>) AS project_cap
    {{- end}}
  FROM {{.View "RESERVATIONS_TIMELINE"}}
  WHERE {{.OnDays "period_start"}} AND reservation_name IS NOT NULL
),
-- Most minutes have NULLs, which would each pass for a change.
filled AS (
  SELECT
    of_day, micros, name,
    STRUCT(
      LAST_VALUE(edition IGNORE NULLS) OVER so_far AS edition,
      LAST_VALUE(baseline IGNORE NULLS) OVER so_far AS baseline,
      LAST_VALUE(autoscale_slots IGNORE NULLS) OVER so_far AS autoscale_slots,
      LAST_VALUE(capped_slots IGNORE NULLS) OVER so_far AS capped_slots,
      LAST_VALUE(scaling_mode IGNORE NULLS) OVER so_far AS scaling_mode,
      LAST_VALUE(ignore_idle_slots IGNORE NULLS) OVER so_far AS ignore_idle_slots,
      LAST_VALUE(project_cap.slots IGNORE NULLS) OVER so_far AS project_slots,
      LAST_VALUE(project_cap.concurrency IGNORE NULLS) OVER so_far AS project_concurrency,
      group_path
    ) AS settings
  FROM minutes
  WINDOW so_far AS (PARTITION BY of_day, name ORDER BY micros ROWS UNBOUNDED PRECEDING)
),
compared AS (
  SELECT
    *,
    LAG(TO_JSON_STRING(settings)) OVER in_order AS previous,
    LEAD(micros) OVER in_order AS next_micros
  FROM filled
  WINDOW in_order AS (PARTITION BY of_day, name ORDER BY micros)
)
SELECT FORMAT('%d,%s', of_day, TO_JSON_STRING(STRUCT(name, STRUCT(micros, settings) AS sighting))) AS line
FROM compared
WHERE previous IS NULL OR previous != TO_JSON_STRING(settings) OR next_micros IS NULL
