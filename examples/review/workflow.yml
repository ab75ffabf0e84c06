# Copy this to .github/workflows. It expects your resources in bigquery/, and this module in review/.
name: Review BigQuery capacity

on:
  pull_request:
    paths: ["bigquery/**", "review/**"]

permissions:
  contents: read
  id-token: write
  pull-requests: write

env:
  TF_INPUT: "0"

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - uses: google-github-actions/auth@v2
        with:
          workload_identity_provider: ${{ vars.WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.SERVICE_ACCOUNT }}

      - name: Plan
        run: |
          terraform -chdir=bigquery init
          terraform -chdir=bigquery plan -lock=false -out=tfplan
          terraform -chdir=bigquery show -json tfplan > review/plan.json

      # The provider's zip lies in review/plugins/terraform.local/local/slotestimate.
      - name: Review
        env:
          TF_VAR_project: ${{ vars.ADMIN_PROJECT }}
        run: |
          terraform -chdir=review init -plugin-dir=plugins
          terraform -chdir=review apply -auto-approve

      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          terraform -chdir=review output -raw comment > comment.md
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file comment.md

      - name: Fail on a problem
        run: test "$(terraform -chdir=review output -json problems)" = "[]"
