variable "allowed_slowdown_percent" {
  description = "How much longer than today any one project's jobs, or its pipelines, may take."
  type        = number
  default     = 10
}

locals {
  allowed = 1 + var.allowed_slowdown_percent / 100

  # A loss of under a minute does not count.
  slowed = flatten([for location, review in local.reviews : [
    for id, before in review.before.by_project :
    "`${id}` would take over ${var.allowed_slowdown_percent}% longer in ${location}."
    if anytrue([
      for figure, minute in { total_job_hours = 1 / 60, pipeline_minutes = 1 } :
      try(review.after.by_project[id][figure] > max(before[figure] * local.allowed, before[figure] + minute), false)
    ])
  ]])

  failing = [
    for location, review in local.reviews : "Jobs would fail in ${location}."
    if contains(review.findings[*].code, "jobs_would_fail")
  ]

  # Each location leaves the others' changes to them, so a change counts only if all of them list it.
  not_reviewed = [
    for address in setintersection([for review in local.reviews : toset(review.not_reviewed[*].address)]...) :
    "`${replace(address, "`", "'")}` is not reviewed."
  ]

  problems = concat(local.failing, local.slowed, local.not_reviewed)
}

output "problems" {
  description = "Why the pull request should not be merged as it is."
  value       = local.problems
}

output "comment" {
  description = "The verdict and each location's report, cut to the length that GitHub allows."
  sensitive   = true # This only keeps the long text out of the log.
  value = substr(<<-EOT
    # BigQuery capacity review ${length(local.problems) == 0 ? "passed" : "failed"}

    ${join("\n", formatlist("- %s", local.problems))}

    Each location's report lists the changes of other locations as not reviewed.
    %{for location, review in local.reviews}
    # ${location}

    ${review.report}
    %{endfor}
  EOT
  , 0, 65000)
}
