-- For each day: the reservations' settings, its number of jobs, and when the last of them ended.
WITH minutes AS (
  SELECT
    DIV(UNIX_SECONDS(period_start), 86400) AS of_day, UNIX_MICROS(period_start) AS micros,
    reservation_name AS name, edition, ignore_idle_slots, scaling_mode, {{template "group_path"}},
    IFNULL(slots_assigned, slot_capacity) AS baseline,
    autoscale.max_slots AS autoscale_slots,
    -- A row that gives autoscale.max_slots and no max_slots says that there is no cap.
    IFNULL(max_slots, IF(autoscale.max_slots IS NULL, NULL, 0)) AS capped_slots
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
),
job_ends AS (
{{- range $i, $view := .JobViews "JOBS"}}
  {{- if $i}}
  UNION ALL
  {{- end}}
  SELECT
    DIV(UNIX_SECONDS(creation_time), 86400) AS of_day,
    IFNULL(UNIX_SECONDS(end_time), IF(state = 'DONE', UNIX_SECONDS(creation_time), {{$.Forever}})) AS ended,
    {{if $.ByProject}}project_number{{else}}CAST(NULL AS INT64){{end}} AS number
  FROM {{$view}}
  WHERE {{$.OnDays "creation_time"}} AND NOT STARTS_WITH(IFNULL(job_id, ''), '{{$.OwnJobPrefix}}')
{{- end}}
)
SELECT FORMAT('%d,%s', of_day, TO_JSON_STRING(STRUCT(name, STRUCT(micros, settings) AS sighting))) AS line
FROM compared
WHERE previous IS NULL OR previous != TO_JSON_STRING(settings) OR next_micros IS NULL
UNION ALL
SELECT FORMAT('%d,%s', of_day, TO_JSON_STRING(STRUCT(jobs, last_job_end, project_numbers)))
FROM (
  SELECT
    of_day, COUNT(*) AS jobs, MAX(ended) AS last_job_end,
    ARRAY_AGG(DISTINCT CAST(number AS STRING) IGNORE NULLS) AS project_numbers
  FROM job_ends
  GROUP BY of_day
)
