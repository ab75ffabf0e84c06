-- For each day: the folders of each project, nearest first, as its latest job has them.
WITH timeline_rows AS (
  SELECT project_id, job_creation_time, {{.Optional "folder_numbers" "ARRAY<INT64>"}} AS numbers
  FROM {{.View "JOBS_TIMELINE_BY_ORGANIZATION"}}
  WHERE {{.OnDays "job_creation_time"}}{{.InProjects}}
),
latest AS (
  SELECT
    DIV(UNIX_SECONDS(job_creation_time), 86400) AS created_day, project_id,
    ARRAY_AGG(STRUCT(numbers) ORDER BY job_creation_time DESC LIMIT 1)[OFFSET(0)].numbers
  FROM timeline_rows
  WHERE project_id IS NOT NULL AND numbers IS NOT NULL
  GROUP BY 1, 2
)
SELECT FORMAT('%d,%s', created_day, TO_JSON_STRING(STRUCT(project_id AS project, numbers))) AS line FROM latest
