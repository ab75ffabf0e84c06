# A root module of its own, which reviews the saved plan of another. It has no resources, and needs no lasting state.
# Give each of your locations a provider block, a data source and an entry in local.reviews.

terraform {
  required_version = ">= 1.7"
  required_providers {
    slotestimate = { source = "terraform.local/local/slotestimate" }
  }
}

variable "project" {
  description = "The administration project, which holds the reservations."
  type        = string
}

variable "plan_file" {
  description = "What `terraform show -json` printed for the plan."
  type        = string
  default     = "plan.json"
}

provider "slotestimate" {
  alias    = "us"
  project  = var.project
  location = "US"
}

data "slotestimate_model" "us" {
  provider      = slotestimate.us
  plan_file     = var.plan_file
  report_format = "markdown"
}

provider "slotestimate" {
  alias    = "eu"
  project  = var.project
  location = "EU"
}

data "slotestimate_model" "eu" {
  provider      = slotestimate.eu
  plan_file     = var.plan_file
  report_format = "markdown"
}

locals {
  reviews = {
    US = data.slotestimate_model.us
    EU = data.slotestimate_model.eu
  }
}
