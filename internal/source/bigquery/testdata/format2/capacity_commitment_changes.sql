SELECT
  change_timestamp, action, project_id, capacity_commitment_id, commitment_plan, renewal_plan,
  state, edition, slot_count, commitment_start_time, commitment_end_time
FROM `acme-admin`.`region-us`.INFORMATION_SCHEMA.CAPACITY_COMMITMENT_CHANGES
