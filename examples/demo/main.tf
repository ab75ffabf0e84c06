# All three data sources on the built-in sample. It needs no account: run `make demo`.

terraform {
  required_providers {
    slotestimate = { source = "terraform.local/local/slotestimate" }
  }
}

provider "slotestimate" {
  sample = true
}

# What did the Enterprise reservations use?
data "slotestimate_utilization" "enterprise" {
  edition      = "ENTERPRISE"
  show_in_plan = "always"
}

# How much faster would the congested one be with more slots?
data "slotestimate_model" "etl" {
  reservation  = "sample-etl"
  show_in_plan = "always"
}

# How far can the oversized one shrink?
data "slotestimate_recommendation" "bi" {
  reservation  = "sample-bi"
  show_in_plan = "always"
}

output "sample_bi" {
  value = data.slotestimate_recommendation.bi.reservations["sample-bi"]
}
