# Finds broken references, .meta files and assembly definitions, and reports in one comment.
# It needs no tests, no Unity and no licence.
# It expects this in playcal.yml:
#   integrity:
#     damage: fail
name: unity

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# A new push cancels the pull request's earlier run.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  # Make this job the required check.
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          persist-credentials: true # to fetch the base commit
      - name: Judge and report
        id: gate
        uses: OWNER/playcal-ci@v0.3.0
        with:
          config: playcal.yml
      - if: always() && steps.gate.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: playcal-report
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
