SELECT
  project_id, job_id, job_type, statement_type, reservation_id, edition, cache_hit,
  TO_HEX(SUBSTR(SHA256(user_email), 1, 8)) AS submitter, parent_job_id, continuous,
  UNIX_MILLIS(creation_time) AS creation_time,
  UNIX_MILLIS(start_time) AS start_time,
  UNIX_MILLIS(end_time) AS end_time,
  total_slot_ms, total_bytes_billed, total_bytes_processed, error_result.reason AS error_result_reason
FROM `acme-admin`.`region-us`.INFORMATION_SCHEMA.JOBS_BY_ORGANIZATION
WHERE creation_time >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 32 DAY)
