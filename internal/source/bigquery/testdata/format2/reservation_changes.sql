WITH logged AS (
  SELECT
    change_timestamp, action, project_id, reservation_name,
    STRUCT(
      edition, slot_capacity, ignore_idle_slots, autoscale.max_slots AS autoscale_max_slots,
      max_slots, scaling_mode, target_job_concurrency, primary_location,
      ARRAY_TO_STRING(reservation_group_path, '/') AS reservation_group_path
    ) AS settings
  FROM `acme-admin`.`region-us`.INFORMATION_SCHEMA.RESERVATION_CHANGES
),
changes AS (
  SELECT * FROM logged
  WHERE TRUE
  QUALIFY action != 'UPDATE' OR TO_JSON_STRING(settings) IS DISTINCT FROM
    LAG(TO_JSON_STRING(settings)) OVER (PARTITION BY LOWER(reservation_name) ORDER BY change_timestamp)
)
SELECT UNIX_MILLIS(change_timestamp) AS change_timestamp, action, project_id, reservation_name, settings.*
FROM (
  SELECT
    *,
    LEAD(change_timestamp) OVER (PARTITION BY LOWER(reservation_name) ORDER BY change_timestamp) AS replaced
  FROM changes
)
WHERE replaced IS NULL OR replaced >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 180 DAY)
