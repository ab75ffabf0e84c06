data "slotestimate_utilization" "enterprise" {
  edition      = "ENTERPRISE"
  days         = 14
  show_in_plan = "always"
}

output "p99_slots" {
  value = data.slotestimate_utilization.enterprise.p99_slots
}

# Without a scope, it covers the whole location. Why did the bill change since last week?
data "slotestimate_utilization" "bill" {
  days                  = 7
  group_by              = "query"
  compare_with_previous = true
  show_in_plan          = "always"
}

# What does each team owe?
data "slotestimate_utilization" "teams" {
  group_by      = "label:team"
  report_format = "csv"
}

output "chargeback" {
  value = data.slotestimate_utilization.teams.report
}
