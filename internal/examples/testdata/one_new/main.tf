# A plan does not show local values, but only one reservation's id is unknown.

locals {
  teams = { first = "new", second = "old" }
}

moved {
  from = google_bigquery_reservation.old
  to   = google_bigquery_reservation.this["old"]
}

# want: set acme-admin:US.new ["ENTERPRISE",0,100]
resource "google_bigquery_reservation" "this" {
  name          = each.key
  slot_capacity = 0
  for_each      = toset(["old", "new"])
  autoscale { max_slots = 100 }
}

# want: set projects/first in acme-admin:US.new
# want: set projects/second in acme-admin:US.old
resource "google_bigquery_reservation_assignment" "this" {
  for_each    = local.teams
  assignee    = "projects/${each.key}"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.this[each.value].id
}
