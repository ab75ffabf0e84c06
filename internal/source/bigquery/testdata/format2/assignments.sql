SELECT project_id, reservation_name, job_type, assignee_type, assignee_id, assignee_number
FROM `acme-admin`.`region-us`.INFORMATION_SCHEMA.ASSIGNMENTS
