SELECT
  period_start, period_slot_ms, period_estimated_runnable_units,
  project_id, job_id, job_type, statement_type, reservation_id, edition, cache_hit,
  TO_HEX(SUBSTR(SHA256(user_email), 1, 8)) AS submitter, parent_job_id,
  UNIX_MILLIS(job_creation_time) AS job_creation_time,
  UNIX_MILLIS(job_start_time) AS job_start_time,
  UNIX_MILLIS(job_end_time) AS job_end_time,
  total_bytes_billed, total_bytes_processed, error_result.reason AS error_result_reason
FROM `acme-admin`.`region-us`.INFORMATION_SCHEMA.JOBS_TIMELINE_BY_ORGANIZATION
WHERE job_creation_time >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 32 DAY)
