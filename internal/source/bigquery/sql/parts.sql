{{- /* Parts that several queries share. */ -}}

{{- define "group_path" -}}
IFNULL(ARRAY_TO_STRING({{.Optional "reservation_group_path" "ARRAY<STRING>"}}, '/'), '') AS group_path
{{- end}}

{{- /* The columns of JOBS that "classified" needs. */ -}}
{{- define "identity" -}}
IFNULL(project_id, '') AS project,
    IFNULL(job_id, '') AS job_id,
    IFNULL(job_type, '') AS job_type,
    IFNULL(statement_type, '') AS statement_type,
    IFNULL(cache_hit, FALSE) AS cache_hit,
    LOWER(IFNULL(reservation_id, '')) AS reservation_id,
    UNIX_MILLIS(creation_time) AS created_ms,
    DIV(UNIX_SECONDS(creation_time), 86400) AS created_day,
    IFNULL(UNIX_MILLIS(start_time), 0) AS started_ms,
    IFNULL(UNIX_MILLIS(end_time), 0) AS ended_ms,
    IFNULL({{.Optional "continuous" "BOOL"}}, FALSE) AS is_continuous
{{- end}}

{{- /* The columns of JOBS that "on_demand_bytes" needs. */ -}}
{{- define "bytes" -}}
IFNULL(total_bytes_billed, {{.Unknown}}) AS bytes_billed,
    IFNULL(total_bytes_processed, {{.Unknown}}) AS bytes_processed,
    IFNULL(error_result.reason, '') AS error_reason
{{- end}}

{{- define "on_demand_bytes" -}}
-- This restates history.Facts.OnDemandBytes.
    CASE
      WHEN error_reason NOT IN ('', 'stopped') THEN 0
      WHEN reservation = '' AND bytes_billed != {{.Unknown}} THEN bytes_billed
      WHEN job_type != 'QUERY' THEN 0
      WHEN bytes_billed > 0 THEN bytes_billed
      WHEN bytes_processed > 0
        THEN GREATEST({{.MinimumBytesBilled}}, DIV(bytes_processed + {{.MiB}} - 1, {{.MiB}}) * {{.MiB}})
      ELSE bytes_processed
    END AS on_demand_bytes
{{- end}}

{{- define "timeline_rows" -}}
timeline_rows AS (
{{- range .JobViews "JOBS_TIMELINE"}}{{.Union}}
  SELECT
    IFNULL(project_id, '') AS project,
    IFNULL(job_id, '') AS job_id,
    UNIX_SECONDS(job_creation_time) AS created,
    UNIX_SECONDS(IFNULL(period_start, job_creation_time)) AS moment,
    GREATEST(IFNULL(period_slot_ms, 0), 0) AS slot_ms,
    GREATEST(IFNULL({{$.Optional $.RunnableColumn "INT64"}}, 0), 0) AS runnable
  FROM {{.Name}}
  WHERE {{$.OnDays "job_creation_time"}}{{$.InProjects}}
{{- end}}
)
{{- end}}

{{- define "classified" -}}
-- This restates history.ParseReservationID and ReservationID.NameIn.
placed AS (
  SELECT
    *,
    CASE
      WHEN reservation_id IN ('', '{{.UnreservedID}}') OR name = '{{.NoneName}}' THEN ''
      WHEN IFNULL(admin_project, @project) != @project THEN '{{.Elsewhere}}'
      ELSE name
    END AS reservation
  FROM (
    SELECT
      *,
      IFNULL(REGEXP_EXTRACT(reservation_id, r'[\w-]+$'), '') AS name,
      COALESCE(
        REGEXP_EXTRACT(reservation_id, r'projects/([^/]+)/locations/'),
        REGEXP_EXTRACT(reservation_id, r'^(.+):[\w-]+[.:][\w-]+$')
      ) AS admin_project
    FROM job_rows
  )
),
-- This restates history.Facts.Counts.
classified AS (
  SELECT
    *,
    statement_type != 'SCRIPT' AND NOT cache_hit AND name != '{{.FreePipelineName}}'
      AND (reservation != '' OR job_type = 'QUERY') AS is_counted
  FROM placed
  WHERE NOT STARTS_WITH(job_id, '{{.OwnJobPrefix}}')
)
{{- end}}

{{- define "labels" -}}
-- A label holds no address, nor a hash of one. On each day and in each project, a submitter is
-- labelled by the time at which it created its first job, and by its rank among those that tie.
labels AS (
  SELECT
    *,
    MOD(first_ms, 86400000) * 1000 + ROW_NUMBER() OVER (PARTITION BY project, first_ms ORDER BY submitter) AS label
  FROM (
    SELECT project, submitter, created_day, MIN(created_ms) AS first_ms
    FROM job_rows
    WHERE submitter != ''
    GROUP BY project, submitter, created_day
  )
)
{{- end}}

{{- /* A cell is the time from one midnight or cut to the next, named by its start. */ -}}
{{- define "cell"}}GREATEST(DIV({{.}}, 86400) * 86400, @cuts[OFFSET(RANGE_BUCKET({{.}}, @cuts) - 1)]){{end -}}
