# Every reservation is new, so every id is unknown until apply.

variable "teams" { default = { by-variable = { reservation = "b" } } }

locals {
  teams = { by-local = "a" }
  ids   = { for key, reservation in google_bigquery_reservation.each : key => reservation.id }
}

resource "terraform_data" "later" { input = true }

# want: set acme-admin:US.each-a ["ENTERPRISE",50,0]
# want: set acme-admin:US.each-b ["ENTERPRISE",50,0]
resource "google_bigquery_reservation" "each" {
  name          = "each-${each.key}"
  slot_capacity = 50
  for_each      = toset(["a", "b"])
}

# want: set acme-admin:US.counted-0 ["ENTERPRISE",50,0]
# want: set acme-admin:US.counted-1 ["ENTERPRISE",50,0]
resource "google_bigquery_reservation" "counted" {
  name          = "counted-${count.index}"
  slot_capacity = 50
  count         = 2
}

# want: set acme-admin:EU.pool-a ["ENTERPRISE",50,0]
# want: set acme-admin:EU.pool-b ["ENTERPRISE",50,0]
module "pools" {
  source   = "./pool"
  for_each = toset(["a", "b"])
  name     = "pool-${each.key}"
}

# want: set acme-admin:EU.single ["ENTERPRISE",50,0]
module "single" {
  source = "./pool"
  name   = "single"
}

# want: set projects/literal in acme-admin:US.each-b
resource "google_bigquery_reservation_assignment" "literal" {
  assignee    = "projects/literal"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.each["b"].id
}

# want: set projects/key-a in acme-admin:US.each-a
# want: set projects/key-b in acme-admin:US.each-b
resource "google_bigquery_reservation_assignment" "key" {
  for_each    = toset(["a", "b"])
  assignee    = "projects/key-${each.key}"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.each[each.key].id
}

# want: set projects/chained-a in acme-admin:US.each-a
# want: set projects/chained-b in acme-admin:US.each-b
resource "google_bigquery_reservation_assignment" "chained" {
  for_each    = google_bigquery_reservation.each
  assignee    = "projects/chained-${each.key}"
  job_type    = "QUERY"
  reservation = each.value.id
}

# want: set projects/a in acme-admin:US.each-b
# want: set projects/b in acme-admin:US.each-a
resource "google_bigquery_reservation_assignment" "value" {
  for_each    = { a = "b", b = "a" }
  assignee    = "projects/${each.key}"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.each[each.value].id
}

# want: set projects/by-variable in acme-admin:US.each-b
resource "google_bigquery_reservation_assignment" "variable" {
  for_each    = var.teams
  assignee    = "projects/${each.key}"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.each[each.value.reservation].id
}

# want: set projects/index-0 in acme-admin:US.counted-0
# want: set projects/index-1 in acme-admin:US.counted-1
resource "google_bigquery_reservation_assignment" "index" {
  count       = 2
  assignee    = "projects/index-${count.index}"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.counted[count.index].id
}

# want: set projects/output in acme-admin:EU.single
resource "google_bigquery_reservation_assignment" "output" {
  assignee    = "projects/output"
  job_type    = "QUERY"
  reservation = module.single.id
}

# want: set projects/instance in acme-admin:EU.pool-b
resource "google_bigquery_reservation_assignment" "instance" {
  assignee    = "projects/instance"
  job_type    = "QUERY"
  reservation = module.pools["b"].id
}

# want: set projects/name in acme-admin:EU.single
resource "google_bigquery_reservation_assignment" "name" {
  location    = "EU"
  assignee    = "projects/name"
  job_type    = "QUERY"
  reservation = module.single.name
}

# want: set projects/input-a in acme-admin:EU.pool-a
# want: set projects/input-b in acme-admin:EU.pool-b
module "assign" {
  source      = "./assign"
  for_each    = toset(["a", "b"])
  project     = "input-${each.key}"
  reservation = module.pools[each.key].id
}

# want: not reviewed google_bigquery_reservation_assignment.local_key["by-local"]
resource "google_bigquery_reservation_assignment" "local_key" {
  for_each    = local.teams
  assignee    = "projects/${each.key}"
  job_type    = "QUERY"
  reservation = google_bigquery_reservation.each[each.value].id
}

# want: not reviewed google_bigquery_reservation_assignment.local_id
resource "google_bigquery_reservation_assignment" "local_id" {
  assignee    = "projects/local"
  job_type    = "QUERY"
  reservation = local.ids["a"]
}

# want: not reviewed google_bigquery_reservation_assignment.either
resource "google_bigquery_reservation_assignment" "either" {
  assignee    = "projects/either"
  job_type    = "QUERY"
  reservation = length(var.teams) > 1 ? google_bigquery_reservation.each["a"].id : google_bigquery_reservation.each["b"].id
}

# want: not reviewed google_bigquery_reservation_assignment.later
resource "google_bigquery_reservation_assignment" "later" {
  assignee    = "projects/later"
  job_type    = "QUERY"
  reservation = terraform_data.later.output ? google_bigquery_reservation.each["a"].id : "none"
}
