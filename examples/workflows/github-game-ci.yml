# Selects the tests that a change can break, runs them with game-ci, and reports in one comment.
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
      run-editmode: ${{ steps.plan.outputs.run-editmode }}
      run-playmode: ${{ steps.plan.outputs.run-playmode }}
      compile-only: ${{ steps.plan.outputs.compile-only }}
      editmode-args: ${{ steps.plan.outputs.editmode-args }}
      playmode-args: ${{ steps.plan.outputs.playmode-args }}
      compile-args: ${{ steps.plan.outputs.compile-args }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: true # to fetch the base commit
      - id: plan
        uses: OWNER/playcal-ci@v0.2.0
        with:
          command: affected
      - uses: actions/upload-artifact@v7
        with:
          name: playcal-plan
          path: ${{ steps.plan.outputs.out }}
          overwrite: true

  unity:
    needs: select
    if: needs.select.outputs.run-any == 'true'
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
      - name: EditMode tests
        if: needs.select.outputs.run-editmode == 'true'
        continue-on-error: true
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: editmode
          customParameters: ${{ needs.select.outputs.editmode-args }}
      - name: PlayMode tests
        if: needs.select.outputs.run-playmode == 'true'
        continue-on-error: true
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: playmode
          customParameters: ${{ needs.select.outputs.playmode-args }}
      - name: Compile only
        if: needs.select.outputs.compile-only == 'true'
        continue-on-error: true
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: editmode
          customParameters: ${{ needs.select.outputs.compile-args }}
      - uses: actions/upload-artifact@v7
        with:
          name: results-unity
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
