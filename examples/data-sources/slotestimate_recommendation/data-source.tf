data "slotestimate_recommendation" "bi" {
  reservation          = "sample-bi"
  max_slowdown_percent = 10
  max_slots_ceiling    = 1000
  update_every         = "week"
}

output "max_slots" {
  value = data.slotestimate_recommendation.bi.max_slots
}
