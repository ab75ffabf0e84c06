data "slotestimate_utilization" "enterprise" {
  edition      = "ENTERPRISE"
  days         = 14
  show_in_plan = "always"
}

output "p99_slots" {
  value = data.slotestimate_utilization.enterprise.p99_slots
}
