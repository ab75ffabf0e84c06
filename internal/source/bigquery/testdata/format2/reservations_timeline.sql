SELECT
  period_start, period_autoscale_slot_seconds,
  IFNULL(
    (SELECT SUM(autoscale_current_slots) FROM UNNEST(per_second_details)), 60 * autoscale.current_slots
  ) AS autoscale_slot_seconds,
  (SELECT SUM(borrowed_slots) FROM UNNEST(per_second_details)) AS borrowed_slot_seconds,
  (SELECT SUM(lent_slots) FROM UNNEST(per_second_details)) AS lent_slot_seconds,
  project_id, reservation_name, reservation_id, edition, slots_assigned, ignore_idle_slots,
  autoscale.max_slots AS autoscale_max_slots, max_slots, scaling_mode, is_creation_region,
  ARRAY_TO_STRING(reservation_group_path, '/') AS reservation_group_path
FROM `acme-admin`.`region-us`.INFORMATION_SCHEMA.RESERVATIONS_TIMELINE
WHERE period_start >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 180 DAY)
