terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "name" {}
variable "edition" { default = null }

resource "google_bigquery_reservation" "this" {
  name          = var.name
  slot_capacity = 50
  location      = "EU"
  edition       = var.edition
}

output "id" { value = google_bigquery_reservation.this.id }
output "name" { value = google_bigquery_reservation.this.name }
output "ids" { value = [google_bigquery_reservation.this.id] }
