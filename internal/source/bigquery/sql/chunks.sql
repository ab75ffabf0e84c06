-- The jobs created on the days asked for, a row for each quarter of an hour of a job.
-- A whole job would not fit BigQuery's row limit: a continuous query runs for months.
WITH timeline_rows AS (
{{- range $i, $view := .JobViews "JOBS_TIMELINE"}}
  {{- if $i}}
  UNION ALL
  {{- end}}
  SELECT
    IFNULL(project_id, '') AS project,
    IFNULL(job_id, '') AS job_id,
    UNIX_MILLIS(job_creation_time) AS created_ms,
    UNIX_SECONDS(IFNULL(period_start, job_creation_time)) AS moment,
    GREATEST(IFNULL(period_slot_ms, 0), 0) AS slot_ms,
    GREATEST(IFNULL(period_estimated_runnable_units, 0), 0) AS runnable,
    job_start_time, job_end_time, job_type, statement_type, reservation_id, cache_hit,
    total_bytes_billed, total_bytes_processed, error_result.reason AS error_reason
  FROM {{$view}}
  WHERE {{$.OnDays "job_creation_time"}}
{{- end}}
),
chunks AS (
  SELECT
    project, job_id, created_ms,
    {{template "cell" "moment"}} AS cell,
    DIV(moment - DIV(created_ms, 1000), {{.ChunkSeconds}}) AS piece,
    ARRAY_AGG(IF(slot_ms != 0 OR runnable != 0, STRUCT(moment, slot_ms, runnable), NULL) IGNORE NULLS) AS busy_seconds,
    SUM(slot_ms) AS chunk_slot_ms,
    MIN(moment) AS first_row,
    MAX(moment) AS last_row,
    MIN(IF(slot_ms != 0 OR runnable != 0, moment, NULL)) AS first_busy,
    MAX(IF(slot_ms != 0 OR runnable != 0, moment, NULL)) AS last_busy,
    MAX(job_start_time) AS job_start_time,
    MAX(job_end_time) AS job_end_time,
    MAX(job_type) AS job_type,
    MAX(statement_type) AS statement_type,
    MAX(reservation_id) AS reservation_id,
    MAX(IF(cache_hit, 1, 0)) AS cache_hit,
    MAX(total_bytes_billed) AS total_bytes_billed,
    MAX(total_bytes_processed) AS total_bytes_processed,
    MAX(error_reason) AS error_reason
  FROM timeline_rows
  GROUP BY project, job_id, created_ms, cell, piece
),
-- A row of a pending job can lack what later rows have, such as the reservation.
described AS (
  SELECT
    project, job_id, created_ms, cell, piece, busy_seconds, chunk_slot_ms,
    first_row = MIN(first_row) OVER job AS is_first_chunk,
    COUNT(*) OVER job AS chunk_count,
    SUM(chunk_slot_ms) OVER job AS job_slot_ms,
    MAX(last_row) OVER job AS last_seen,
    IFNULL(MIN(first_busy) OVER job, DIV(created_ms, 1000)) AS first_second,
    IFNULL(MAX(last_busy) OVER job - MIN(first_busy) OVER job + 1, 0) AS job_seconds,
    IFNULL(UNIX_MILLIS(MAX(job_start_time) OVER job), 0) AS started_ms,
    IFNULL(UNIX_MILLIS(MAX(job_end_time) OVER job), 0) AS ended_ms,
    IFNULL(MAX(job_type) OVER job, '') AS job_type,
    IFNULL(MAX(statement_type) OVER job, '') AS statement_type,
    IFNULL(MAX(reservation_id) OVER job, '') AS reservation_id,
    MAX(cache_hit) OVER job = 1 AS cache_hit,
    IFNULL(MAX(total_bytes_billed) OVER job, {{.Unknown}}) AS bytes_billed,
    IFNULL(MAX(total_bytes_processed) OVER job, {{.Unknown}}) AS bytes_processed,
    IFNULL(MAX(error_reason) OVER job, '') AS error_reason
  FROM chunks
  WINDOW job AS (PARTITION BY project, job_id, created_ms)
),
-- history.Facts.Counts and OnDemandBytes.
counted AS (
  SELECT
    *,
    DIV(created_ms, 86400000) AS created_day,
    CASE
      WHEN reservation_id = '' THEN ''
      WHEN STARTS_WITH(reservation_id, CONCAT(@project, ':')) THEN REGEXP_EXTRACT(reservation_id, r'[^.:]*$')
      ELSE '{{.Elsewhere}}'
    END AS reservation,
    CASE
      WHEN reservation_id = '' AND bytes_billed != {{.Unknown}} THEN bytes_billed
      WHEN job_type != 'QUERY' OR error_reason NOT IN ('', 'stopped') THEN 0
      WHEN bytes_billed > 0 THEN bytes_billed
      WHEN bytes_processed > 0
        THEN GREATEST({{.MinimumBytesBilled}}, DIV(bytes_processed + {{.MiB}} - 1, {{.MiB}}) * {{.MiB}})
      ELSE bytes_processed
    END AS on_demand_bytes,
    statement_type = 'CREATE_MODEL' AS trains_model,
    RANGE_BUCKET(job_slot_ms, {{.WorkClassBounds}}) AS work_class
  FROM described
  WHERE statement_type != 'SCRIPT' AND NOT cache_hit AND reservation_id != 'default-pipeline'
    AND NOT STARTS_WITH(job_id, '{{.OwnJobPrefix}}')
    AND (reservation_id != '' OR job_type = 'QUERY')
),
-- history.Facts.External. An ML_EXTERNAL assignment routes CREATE_MODEL jobs, whose type is QUERY.
job_chunks AS (
  SELECT *, job_type = 'ML_EXTERNAL' OR (trains_model AND reservation IN UNNEST(@external_reservations)) AS is_external
  FROM counted
)

{{- /* A cell is the time from one midnight or cut to the next, named by its start. */ -}}
{{- define "cell"}}GREATEST(DIV({{.}}, 86400) * 86400, @cuts[OFFSET(RANGE_BUCKET({{.}}, @cuts) - 1)]){{end -}}
