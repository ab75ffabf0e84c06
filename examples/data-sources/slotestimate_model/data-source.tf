data "slotestimate_model" "etl" {
  reservation         = "sample-etl"
  candidate_max_slots = [500, 600, 750, 900]
  growth_percent      = 20
  show_in_plan        = "always"
}

output "p95_seconds_by_size" {
  value = { for s in data.slotestimate_model.etl.scenarios : s.max_slots => s.job_duration_seconds.p95 }
}
