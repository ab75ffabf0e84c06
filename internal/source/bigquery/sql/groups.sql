-- This restates history.JobSet.Groups.
WITH job_rows AS (
{{- range .JobViews "JOBS"}}{{.Union}}
  SELECT
    {{template "identity" $}},
    {{template "bytes" $}},
    {{if eq $.GroupBy "query"}}query_info.query_hashes.normalized_literals
    {{- else if eq $.GroupBy "label"}}(SELECT MAX(label.value) FROM UNNEST(labels) AS label WHERE label.key = @label)
    {{- else if eq $.GroupBy "user"}}LOWER(user_email)
    {{- else}}CASE
      WHEN job_type IN ('QUERY', 'LOAD', 'EXTRACT', 'COPY') THEN job_type
      WHEN job_type = 'ML_EXTERNAL' THEN 'QUERY'
      ELSE 'BACKGROUND'
    END
    {{- end}} AS group_value
  FROM {{.Name}}
  WHERE {{$.OnDays "creation_time"}}
{{- end}}
),
{{template "classified" .}},
{{template "timeline_rows" .}},
-- A second is in the window if an odd number of the window's edges are at or before it.
used AS (
  SELECT
    project, job_id, DIV(created, 86400) AS created_day,
    SUM(IF(MOD(RANGE_BUCKET(moment, @edges), 2) = 1, slot_ms, 0)) AS slot_ms,
    RANGE_BUCKET(MIN(IF(slot_ms != 0 OR runnable != 0, moment, NULL)), @edges) AS first_piece,
    RANGE_BUCKET(MAX(IF(slot_ms != 0 OR runnable != 0, moment, NULL)), @edges) AS last_piece
  FROM timeline_rows
  GROUP BY 1, 2, 3
),
jobs AS (
  SELECT
    reservation, project, job_id, IFNULL(group_value, '') AS group_value, slot_ms, first_piece, last_piece,
    DIV(GREATEST(DIV(created_ms, 1000), @window_start), 86400) * 86400 AS day_start, created_day,
    MOD(RANGE_BUCKET(DIV(created_ms, 1000), @edges), 2) = 1 AS is_created,
    statement_type = 'CREATE_MODEL' AS trains_model,
    {{template "on_demand_bytes" .}}
  FROM classified
  JOIN used USING (project, job_id, created_day)
  WHERE is_counted AND (reservation IN UNNEST(@reservations) OR project IN UNNEST(@chosen))
),
sums AS (
  SELECT
    created_day, day_start, reservation, project, group_value,
    COUNTIF(is_created) AS job_count,
    SUM(slot_ms) AS slot_ms,
    SUM(IF(is_created, GREATEST(on_demand_bytes, 0), 0)) AS billed,
    SUM(IF(is_created AND trains_model, GREATEST(on_demand_bytes, 0), 0)) AS model_billed,
    SUM(IF(on_demand_bytes = {{.Unknown}}, slot_ms, 0)) AS unpriced_slot_ms,
    {{if eq .GroupBy "query"}}MIN(CONCAT(project, ':', job_id)){{else}}''{{end}} AS example
  FROM jobs
  WHERE is_created OR MOD(first_piece, 2) = 1 OR first_piece != last_piece
  GROUP BY 1, 2, 3, 4, 5
),
-- This restates history.ListedGroups. With a limit, BigQuery need not sort all values in one place.
listed AS (
  SELECT DISTINCT group_value, TRUE AS is_listed
  FROM (
    SELECT ARRAY_CONCAT(
      ARRAY_AGG(group_value ORDER BY slot_ms DESC, group_value LIMIT {{.LargestGroups}}),
      ARRAY_AGG(group_value ORDER BY billed DESC, group_value LIMIT {{.LargestGroups}}),
      ARRAY_AGG(group_value ORDER BY job_count DESC, group_value LIMIT {{.LargestGroups}})
    ) AS largest
    FROM (
      SELECT group_value, SUM(slot_ms) AS slot_ms, SUM(billed) AS billed, SUM(job_count) AS job_count
      FROM sums
      GROUP BY group_value
    )
  )
  CROSS JOIN UNNEST(largest) AS group_value
  WHERE @lists_largest
),
named AS (
  SELECT *, IF(is_other, '', group_value) AS shown
  FROM (
    SELECT *, is_listed IS NULL AND group_value != '' AND group_value NOT IN UNNEST(@keep) AS is_other
    FROM sums
    LEFT JOIN listed USING (group_value)
  )
)
SELECT FORMAT(
  '%d,%s,%s,%d,%s,%d,%d,%d,%d,%d,%d,%d,%s',
  created_day, reservation, project, BYTE_LENGTH(shown), shown, IF(is_other, 1, 0), day_start,
  SUM(job_count), SUM(slot_ms), SUM(billed), SUM(model_billed), SUM(unpriced_slot_ms), MIN(IF(shown = '', '', example))
) AS line
FROM named
GROUP BY created_day, day_start, reservation, project, shown, is_other
