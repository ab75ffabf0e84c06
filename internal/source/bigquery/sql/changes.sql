-- Every change to a reservation or a commitment up to the end of a day.
WITH logged AS (
  SELECT
    reservation_name AS name, change_timestamp, IFNULL(action, 'UPDATE') AS action,
    STRUCT(
      edition, slot_capacity AS baseline, autoscale.max_slots AS autoscale_slots, max_slots AS capped_slots,
      scaling_mode, ignore_idle_slots, {{template "group_path"}}
    ) AS settings
  FROM {{.View "RESERVATION_CHANGES"}}
  WHERE change_timestamp < @to_0 AND reservation_name IS NOT NULL
),
-- The autoscaler logs an update at each of its steps.
compared AS (
  SELECT *, LAG(TO_JSON_STRING(settings)) OVER (PARTITION BY name ORDER BY change_timestamp) AS previous
  FROM logged
),
records AS (
  SELECT TO_JSON_STRING(STRUCT(name, STRUCT(UNIX_MICROS(change_timestamp) AS micros, action, settings) AS sighting)) AS record
  FROM compared
  WHERE action != 'UPDATE' OR previous IS NULL OR previous != TO_JSON_STRING(settings)
  UNION ALL
  SELECT TO_JSON_STRING(STRUCT(capacity_commitment_id AS name, STRUCT(
    UNIX_MICROS(change_timestamp) AS micros, action, state, edition, commitment_plan, renewal_plan, slot_count,
    UNIX_SECONDS(commitment_start_time) AS start_second, UNIX_SECONDS(commitment_end_time) AS end_second
  ) AS commitment))
  FROM {{.View "CAPACITY_COMMITMENT_CHANGES"}}
  WHERE change_timestamp < @to_0 AND capacity_commitment_id IS NOT NULL
)
SELECT FORMAT('%d,%s', DIV(UNIX_SECONDS(@from_0), 86400), record) AS line FROM records

{{- define "group_path"}}IFNULL(ARRAY_TO_STRING(reservation_group_path, '/'), '') AS group_path{{end}}
