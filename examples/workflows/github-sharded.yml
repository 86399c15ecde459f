# Splits the selected tests over up to four runners by their recorded durations. Each needs a licence seat.
# It expects this in playcal.yml:
#   tests:
#     results: ["artifacts/**/*-results.xml"]
#   history:
#     store: git
name: unity

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# A new push replaces a pull request's run. Every other run finishes, so the history has no gaps.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

env:
  PROJECT_PATH: .

jobs:
  select:
    runs-on: ubuntu-latest
    outputs:
      run-any: ${{ steps.plan.outputs.run-any }}
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: true # to fetch the base commit
      - id: plan
        uses: OWNER/playcal-ci@v0.2.0
        with:
          command: affected
          granularity: fixture
          shards: 4
      - uses: actions/upload-artifact@v7
        with:
          name: playcal-plan
          path: ${{ steps.plan.outputs.out }}
          overwrite: true

  unity:
    needs: select
    if: needs.select.outputs.run-any == 'true' # an empty matrix is an error
    name: unity (${{ matrix.shard }}, ${{ matrix.mode }})
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.select.outputs.matrix) }}
    runs-on: ubuntu-latest
    env:
      UNITY_LICENSE: ${{ secrets.UNITY_LICENSE }}
      UNITY_EMAIL: ${{ secrets.UNITY_EMAIL }}
      UNITY_PASSWORD: ${{ secrets.UNITY_PASSWORD }}
      UNITY_SERIAL: ${{ secrets.UNITY_SERIAL }}
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          persist-credentials: false
      - uses: actions/cache@v5
        with:
          path: ${{ env.PROJECT_PATH }}/Library
          key: library-${{ hashFiles('**/Packages/packages-lock.json', '**/ProjectVersion.txt') }}
          restore-keys: library-
      # A failed test does not fail this job: the report job judges the results, and their absence.
      - name: Tests
        continue-on-error: true
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: ${{ matrix.mode }}
          customParameters: ${{ matrix.args }}
      - uses: actions/upload-artifact@v7
        with:
          name: results-shard-${{ matrix.shard }}
          path: artifacts
          overwrite: true

  # Make this the required check. It always runs, because a skipped job counts as passed.
  report:
    needs: [select, unity]
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: write # runs on the default branch push the history
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: true # to fetch and push the history
      - uses: actions/download-artifact@v8
        with:
          name: playcal-plan
          path: playcal-plan
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: artifacts
      - id: gate
        uses: OWNER/playcal-ci@v0.2.0
        with:
          # Named, so that its absence is an error.
          config: playcal.yml
          plan: playcal-plan/plan.json
          # A run that a new push cancelled still fails, but posts no comment.
          dry-run: ${{ needs.unity.result == 'cancelled' }}
      - if: always() && steps.gate.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: playcal-report
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
