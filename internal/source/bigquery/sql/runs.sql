-- From here to with_runs, this restates history.JobSet.WithRuns.
tasked AS (
  SELECT *, IF(parent = '', job_id, parent) AS task FROM classified WHERE is_counted
),
tasks AS (
  SELECT
    project, submitter, task, COUNT(*) AS task_jobs, SUM(reported_slot_ms) AS task_slot_ms,
    MIN(created_ms) AS from_ms, MAX(GREATEST(ended_ms, created_ms + 1)) AS until_ms
  FROM tasked
  GROUP BY project, submitter, task
),
busy_periods AS (
  SELECT
    *,
    MAX(IF(from_ms > IFNULL(busy_until_ms, 0) + {{.RunRule.PauseMs}}, from_ms, 0))
      OVER (PARTITION BY project, submitter ORDER BY from_ms) AS period_ms
  FROM (
    SELECT
      *,
      MAX(until_ms) OVER (
        PARTITION BY project, submitter ORDER BY from_ms RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ) AS busy_until_ms
    FROM tasks
  )
),
-- Each task's creation and end, with the nearest ends on both sides.
events AS (
  SELECT
    *,
    MAX(IF(is_end, until_ms, NULL)) OVER (period ORDER BY IF(is_end, until_ms, from_ms)) AS last_end_ms,
    MIN(IF(is_end, until_ms, NULL)) OVER (
      period ORDER BY IF(is_end, until_ms, from_ms) DESC RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS next_end_ms
  FROM busy_periods CROSS JOIN UNNEST([FALSE, TRUE]) AS is_end
  WINDOW period AS (PARTITION BY project, submitter, period_ms)
),
waits AS (
  SELECT
    project, submitter, task, period_ms, from_ms, task_jobs, task_slot_ms,
    from_ms - MAX(IF(is_end, NULL, last_end_ms)) AS after_ms,
    MIN(IF(next_end_ms = until_ms, NULL, next_end_ms)) - from_ms AS before_ms
  FROM events
  GROUP BY 1, 2, 3, 4, 5, 6, 7
),
runs AS (
  SELECT
    project, submitter, task,
    CASE WHEN is_pipeline THEN period_ms WHEN task_jobs > 1 THEN from_ms ELSE 0 END AS run_start_ms,
    RANGE_BUCKET(
      CASE WHEN is_pipeline THEN mean_slot_ms WHEN task_jobs > 1 THEN DIV(task_slot_ms, task_jobs) ELSE 0 END,
      {{.WorkClassBounds}}
    ) AS run_class
  FROM (
    SELECT
      *,
      DIV(SUM(task_slot_ms) OVER period, SUM(task_jobs) OVER period) AS mean_slot_ms,
      MAX(from_ms) OVER period - period_ms <= {{.RunRule.LongestMs}} AND {{.RunRule.OneIn}} * GREATEST(0
      {{- range .RunRule.GapsMs}},
        COUNTIF(after_ms <= {{.}}) OVER period - COUNTIF(before_ms <= {{.}}) OVER period
      {{- end}}
      ) > COUNT(*) OVER period AS is_pipeline
    FROM waits
    WINDOW period AS (PARTITION BY project, submitter, period_ms)
  )
),
with_runs AS (
  SELECT * FROM tasked JOIN runs USING (project, submitter, task)
)
{{- /* The query that uses this adds the comma. */ -}}
