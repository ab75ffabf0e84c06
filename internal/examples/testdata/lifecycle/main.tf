# The state also has the reservations deleted, abandoned and protected.
# want: delete acme-admin:EU.deleted [null,null,null]
# want: not reviewed google_bigquery_reservation.protected

variable "secret" {
  default   = 150
  sensitive = true
}

# want: set acme-admin:US.resized [null,50,null]
resource "google_bigquery_reservation" "resized" {
  name          = "resized"
  slot_capacity = 50
  autoscale { max_slots = 100 }
}

# want: set acme-admin:US.replaced ["ENTERPRISE_PLUS",50,0]
resource "google_bigquery_reservation" "replaced" {
  name          = "replaced"
  slot_capacity = 50
  edition       = "ENTERPRISE_PLUS"
}

# want: delete projects/follows in acme-admin:US.replaced
# want: set projects/follows in acme-admin:US.replaced
resource "google_bigquery_reservation_assignment" "follows" {
  assignee    = "projects/follows"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.replaced.id
}

# want: delete acme-admin:US.renamed [null,null,null]
# want: set acme-admin:US.successor ["ENTERPRISE",50,0]
resource "google_bigquery_reservation" "renamed" {
  name          = "successor"
  slot_capacity = 50
  lifecycle { create_before_destroy = true }
}

resource "google_bigquery_reservation" "here" {
  name          = "moved"
  slot_capacity = 0
  autoscale { max_slots = 100 }
}

moved {
  from = google_bigquery_reservation.moved
  to   = google_bigquery_reservation.here
}

removed {
  from = google_bigquery_reservation.forgotten
  lifecycle { destroy = false }
}

# want: not reviewed google_bigquery_reservation.secret
resource "google_bigquery_reservation" "secret" {
  name          = "secret"
  slot_capacity = var.secret
}

# want: not reviewed google_bigquery_reservation_group.batch
resource "google_bigquery_reservation_group" "batch" { name = "batch" }

# want: set acme-admin:US.member ["ENTERPRISE",50,0]
resource "google_bigquery_reservation" "member" {
  name              = "member"
  slot_capacity     = 50
  reservation_group = google_bigquery_reservation_group.batch.id
}

# want: set 100 ENTERPRISE THREE_YEAR
resource "google_bigquery_capacity_commitment" "more" {
  slot_count = 100
  plan       = "THREE_YEAR"
}
