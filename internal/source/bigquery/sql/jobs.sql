-- The jobs created on the days asked for. What is constant for a job comes from JOBS,
-- where it is billed once, and not from JOBS_TIMELINE, where it is billed for each second.
WITH job_rows AS (
{{- range .JobViews "JOBS"}}{{.Union}}
  SELECT
    {{template "identity" $}},
    IFNULL(user_email, '') AS submitter,
    IFNULL(parent_job_id, '') AS parent,
    {{if $.Details.Queries}}IFNULL(query_info.query_hashes.normalized_literals, ''){{else}}''{{end}} AS query_hash,
    {{if $.Details.Labels}}TO_JSON_STRING(labels){{else}}''{{end}} AS job_labels,
    {{- if $.Filtered}}
    GREATEST(IFNULL(total_slot_ms, 0), 0) AS reported_slot_ms,
    {{- end}}
    {{template "bytes" $}}
  FROM {{.Name}}
  WHERE {{if $.Filtered}}{{$.AroundDays "creation_time"}}{{else}}{{$.OnDays "creation_time"}}{{end}}{{$.InProjects}}
{{- end}}
),
{{template "classified" .}},
{{template "labels"}},
{{- if .Filtered}}
{{template "runs.sql" .}},
{{- end}}
-- This restates history.Facts.External and DefinesView. An ML_EXTERNAL assignment routes CREATE_MODEL jobs.
jobs AS (
  SELECT
    project, job_id, reservation, created_day, created_ms, started_ms, ended_ms, is_continuous,
    job_type, query_hash, job_labels, {{if .Details.Users}}LOWER(submitter){{else}}''{{end}} AS address,
    statement_type IN ('CREATE_MATERIALIZED_VIEW', 'ALTER_MATERIALIZED_VIEW')
      OR STRPOS(job_id, '{{.RefreshMark}}') > 0 AS is_materialized_view,
    IFNULL(label, 0) AS label,
    IF(parent = '', 0, 1 + ABS(MOD(FARM_FINGERPRINT(parent), 1000000000000000))) AS parent_hash,
    {{template "on_demand_bytes" .}},
    statement_type = 'CREATE_MODEL' AS trains_model,
    job_type = 'ML_EXTERNAL'
      OR (statement_type = 'CREATE_MODEL' AND reservation IN UNNEST(@external_reservations)) AS is_external,
    {{if .Filtered}}run_start_ms, run_class{{else}}0 AS run_start_ms, 0 AS run_class{{end}}
  FROM {{if .Filtered}}with_runs{{else}}classified{{end}}
  LEFT JOIN labels USING (project, submitter, created_day)
  WHERE is_counted{{if .Filtered}} AND (reservation != '{{.Elsewhere}}' OR project IN UNNEST(@chosen)){{end}}
),
{{template "timeline_rows" .}},
-- A chunk is a quarter of an hour of a job. A whole job would not fit a row: a continuous query runs for months.
chunks AS (
  SELECT
    project, job_id, DIV(created, 86400) AS created_day,
    1 + ABS(MOD(FARM_FINGERPRINT(CONCAT(project, ':', job_id)), 100000000000000000)) AS job_hash,
    {{if .Filtered}}{{template "cell" "moment"}}{{else}}0{{end}} AS cell,
    DIV(moment - created, {{.ChunkSeconds}}) AS chunk,
    ARRAY_AGG(
      IF(slot_ms != 0 OR runnable != 0, STRUCT(moment, slot_ms, runnable), NULL) IGNORE NULLS
    ) AS busy_seconds,
    SUM(slot_ms) AS chunk_slot_ms,
    MIN(moment) AS first_row,
    MAX(moment) AS last_row,
    MIN(IF(slot_ms != 0 OR runnable != 0, moment, NULL)) AS first_busy,
    MAX(IF(slot_ms != 0 OR runnable != 0, moment, NULL)) AS last_busy
  FROM timeline_rows
  GROUP BY 1, 2, 3, 4, 5, 6
),
job_chunks AS (
  SELECT
    *,
    first_row = MIN(first_row) OVER job AS is_first_chunk,
    COUNT(*) OVER job AS chunk_count,
    SUM(chunk_slot_ms) OVER job AS job_slot_ms,
    IFNULL(MIN(first_busy) OVER job, DIV(created_ms, 1000)) AS first_second,
    IFNULL(MAX(last_busy) OVER job - MIN(first_busy) OVER job + 1, 0) AS job_seconds,
    -- A job is unsettled while it runs, and until its last rows have surely arrived.
    IF(
      ended_ms = 0, MAX(last_row) OVER job + {{.AbandonedSeconds}}, DIV(ended_ms, 1000) + {{.ArrivalSeconds}}
    ) > @now AS is_unsettled
  FROM chunks
  JOIN jobs USING (project, job_id, created_day)
  {{- if .Rereads}}
  WHERE job_hash IN UNNEST(@job_hashes)
  {{- end}}
  WINDOW job AS (PARTITION BY project, job_id, created_day)
),
packed AS (
  SELECT
    *,
    MOD(job_hash + ABS(chunk), @pages) AS job_page,
    CONCAT(
      FORMAT(
        ',%s,%s,%d,%d,%s,%d,%s,%d,%s,%d,%s,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d',
        reservation, project, IF(chunk_count > 1 OR is_unsettled, job_hash, 0),
        IF(is_unsettled, {{.Flags.Unsettled}}, 0) + IF(is_external, {{.Flags.External}}, 0)
          + IF(trains_model, {{.Flags.TrainsModel}}, 0) + IF(is_continuous, {{.Flags.Continuous}}, 0)
          + IF(is_materialized_view, {{.Flags.MaterializedView}}, 0)
          {{- if not (.Has .RunnableColumn)}} + {{.Flags.NoRunnable}}{{end}},
        job_type, BYTE_LENGTH(query_hash), query_hash, BYTE_LENGTH(job_labels), job_labels,
        BYTE_LENGTH(address), address,
        label, parent_hash, created_ms, started_ms, ended_ms, on_demand_bytes, run_start_ms, run_class,
        first_second, job_seconds, IFNULL(ARRAY_LENGTH(busy_seconds), 0)
      ),
      IFNULL((
        SELECT STRING_AGG(FORMAT(',%d,%d,%d', busy.moment - first_second, busy.slot_ms, busy.runnable), '')
        FROM UNNEST(busy_seconds) AS busy
      ), '')
    ) AS record
  FROM job_chunks
)
{{- if and .Filtered (not .Rereads)}},
{{template "sums.sql" .}}
{{- else}}
SELECT CONCAT(FORMAT('%d,jobs,,0,%d', created_day, job_page), records) AS line
FROM (SELECT created_day, job_page, STRING_AGG(record, '') AS records FROM packed GROUP BY created_day, job_page)
{{- end}}
