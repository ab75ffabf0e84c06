terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "project" {}
variable "reservation" {}

resource "google_bigquery_reservation_assignment" "this" {
  assignee    = "projects/${var.project}"
  job_type    = "QUERY"
  reservation = var.reservation
}
