# Buys a commitment of the recommended size, once, in the week after a person approves it.
# docs/guides/commitments.md explains each guard.

variable "purchases" {
  description = "The term of each purchase by the UTC date of its approval, such as { \"2027-01-04\" = \"ANNUAL\" }."
  type        = map(string)
  default     = {}

  validation {
    condition = alltrue([
      for date, plan in var.purchases :
      can(timeadd("${date}T00:00:00Z", "0s")) && contains(["ANNUAL", "THREE_YEAR"], plan)
    ])
    error_message = "Each key must be a date such as \"2027-01-04\", and each value ANNUAL or THREE_YEAR."
  }
}

data "slotestimate_recommendation" "pool" {
  edition      = "ENTERPRISE"
  min_days     = 28
  show_in_plan = "always"
}

data "slotestimate_utilization" "pool" {
  edition = "ENTERPRISE"
}

locals {
  now = plantimestamp()

  purchases = {
    for date, plan in var.purchases : "slots-${date}" => { plan = plan, approved = "${date}T00:00:00Z" }
  }

  # Those that Google lists as active or pending. One that has lapsed drops out.
  owned = {
    for id, commitment in data.slotestimate_utilization.pool.commitments :
    id => { plan = commitment.plan, slots = commitment.slot_count } if contains(keys(local.purchases), id)
  }

  # An approval lasts a week, so it has long expired when its commitment lapses.
  approved = [
    for id, purchase in local.purchases : id
    if timecmp(local.now, purchase.approved) >= 0 && timecmp(local.now, timeadd(purchase.approved, "168h")) < 0
  ]

  # Two approvals in one week would each buy the whole shortfall, so only the later counts.
  latest = try(reverse(local.approved)[0], null)

  wanted = {
    for id in local.approved : id => {
      plan  = local.purchases[id].plan
      slots = data.slotestimate_recommendation.pool.options[local.purchases[id].plan].advised_commitment_slots
    } if id == local.latest && data.slotestimate_recommendation.pool.status != "insufficient_history"
  }
}

resource "google_bigquery_capacity_commitment" "this" {
  for_each = merge({ for id, purchase in local.wanted : id => purchase if purchase.slots > 0 }, local.owned)

  capacity_commitment_id = each.key
  location               = var.location
  edition                = data.slotestimate_recommendation.pool.edition
  plan                   = each.value.plan
  slot_count             = each.value.slots
  renewal_plan           = "NONE" # Google's default is to renew

  lifecycle {
    # A changed slot_count forces a replacement, which Google refuses.
    ignore_changes  = [slot_count, plan]
    prevent_destroy = true
  }
}

# Adopts a commitment that was bought but is missing from the state, in place of buying it again.
import {
  for_each = local.owned

  to = google_bigquery_capacity_commitment.this[each.key]
  id = "projects/${var.project}/locations/${var.location}/capacityCommitments/${each.key}"
}
