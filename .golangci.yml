version: "2"

run:
  allow-parallel-runners: true
  build-tags: [examples]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/slotestimate/terraform-provider-slotestimate]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - intrange
    - lll
    - makezero
    - nilerr
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    lll: {line-length: 120, tab-width: 1}
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        terraform:
          files: ["!**/internal/provider/**", "!${config-path}/main.go"]
          deny:
            - {pkg: github.com/hashicorp/terraform-plugin, desc: only provider imports Terraform's plugin libraries}
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/provider, desc: only main imports provider}
        google:
          files: ["!**/internal/source/bigquery/**"]
          deny:
            - {pkg: cloud.google.com, desc: only source/bigquery imports Google's clients}
            - {pkg: google.golang.org/api, desc: only source/bigquery imports Google's clients}
            - {pkg: github.com/googleapis, desc: only source/bigquery imports Google's clients}

        # Data flows one way: each rule bars the layers after its own. Tests may reach across.
        history:
          files: ["**/internal/{history,finding,cache,memo,progress,percentile}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/slotestimate/terraform-provider-slotestimate/internal/finding
            - github.com/slotestimate/terraform-provider-slotestimate/internal/history
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/, desc: everything else builds on this package}
        sources:
          files: ["**/internal/{source,synthetic}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/slotestimate/terraform-provider-slotestimate/internal/cache
            - github.com/slotestimate/terraform-provider-slotestimate/internal/finding
            - github.com/slotestimate/terraform-provider-slotestimate/internal/history
            - github.com/slotestimate/terraform-provider-slotestimate/internal/memo
            - github.com/slotestimate/terraform-provider-slotestimate/internal/pipeline
            - github.com/slotestimate/terraform-provider-slotestimate/internal/progress
            - github.com/slotestimate/terraform-provider-slotestimate/internal/scenario
            - github.com/slotestimate/terraform-provider-slotestimate/internal/source
            - github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/, desc: a source only fills the history}
        core:
          files: ["**/internal/{capacity,scenario,pipeline,usage,replay,billing,trust,sizing,pricing,result,explain,estimate,report}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/source, desc: the core takes its data as an argument}
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic, desc: the core takes its data as an argument}
        before-usage:
          files: ["**/internal/{capacity,pricing,pipeline}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/usage, desc: it builds on this package}
        before-scenario:
          files: ["**/internal/{capacity,pricing,pipeline,usage}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/scenario, desc: it builds on this package}
        before-replay:
          files: ["**/internal/{capacity,pricing,pipeline,usage,scenario}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/replay, desc: it builds on this package}
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/billing, desc: it builds on this package}
        before-trust:
          files: ["**/internal/{capacity,pricing,pipeline,usage,scenario,replay,billing}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/trust, desc: it builds on this package}
        before-sizing:
          files: ["**/internal/{capacity,pricing,pipeline,usage,scenario,replay,billing,trust}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/sizing, desc: it builds on this package}
        before-result:
          files: ["**/internal/{capacity,pricing,pipeline,usage,scenario,replay,billing,trust,sizing}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/result, desc: it builds on this package}
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/explain, desc: it builds on this package}
        before-estimate:
          files: ["**/internal/{capacity,pricing,pipeline,usage,scenario,replay,billing,trust,sizing,result,explain}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/estimate, desc: it builds on this package}
        before-report:
          files: ["**/internal/{capacity,pricing,pipeline,usage,scenario,replay,billing,trust,sizing,result,explain,estimate}/**", "!$test"]
          deny:
            - {pkg: github.com/slotestimate/terraform-provider-slotestimate/internal/report, desc: it builds on this package}
