# Every Enterprise reservation, sized together because they share idle slots and commitments.

variable "reservations" {
  description = "Targets and bounds by reservation name, such as { bi = { max_slowdown_percent = 10 }, etl = {} }."
  type = map(object({
    max_slowdown_percent = optional(number)
    max_p95_seconds      = optional(number)
    max_slots_floor      = optional(number)
    max_slots_ceiling    = optional(number)
  }))
}

variable "slot_quota" {
  description = "The most slots that the reservations' maximums may add up to."
  type        = number
  default     = null
}

data "slotestimate_recommendation" "pool" {
  edition      = "ENTERPRISE"
  overrides    = var.reservations
  slot_quota   = var.slot_quota
  update_every = "week"

  # Serves each reservation until it exists.
  fallback = { baseline_slots = 0, autoscale_max_slots = 200 }
}

# A reservation that is managed elsewhere would not get its part of the advice.
check "whole_pool" {
  assert {
    condition     = length(data.slotestimate_recommendation.pool.reservations) == length(var.reservations)
    error_message = "The sizes assume that all of these are resized: ${join(", ", keys(data.slotestimate_recommendation.pool.reservations))}. Add the missing ones to var.reservations."
  }
}

resource "google_bigquery_reservation" "pool" {
  for_each = var.reservations

  name          = each.key
  location      = var.location
  edition       = "ENTERPRISE"
  slot_capacity = data.slotestimate_recommendation.pool.reservations[each.key].baseline_slots

  dynamic "autoscale" { # an empty block would show as a change in every plan
    for_each = setsubtract([data.slotestimate_recommendation.pool.reservations[each.key].autoscale_max_slots], [0])
    content {
      max_slots = autoscale.value
    }
  }
}
