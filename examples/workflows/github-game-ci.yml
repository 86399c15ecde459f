# Checks the project, selects the tests that a change can break, runs them with game-ci, and reports
# in one comment.
# It expects this in playcal.yml:
#   tests:
#     results: ["artifacts/**/*-results.xml"]
#     logs: ["artifacts/**/*.log"]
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

# A new push cancels the pull request's earlier run. All other runs finish, so the history has no gaps.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

env:
  PROJECT_PATH: .

jobs:
  select:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    outputs:
      run-any: ${{ steps.plan.outputs.run-any }}
      run-editmode: ${{ steps.plan.outputs.run-editmode }}
      run-playmode: ${{ steps.plan.outputs.run-playmode }}
      compile-only: ${{ steps.plan.outputs.compile-only }}
      editmode-args: ${{ steps.plan.outputs.editmode-args }}
      playmode-args: ${{ steps.plan.outputs.playmode-args }}
      compile-mode: ${{ steps.plan.outputs.compile-mode }}
      compile-args: ${{ steps.plan.outputs.compile-args }}
      checks: ${{ steps.plan.outputs.checks }}
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          persist-credentials: true # to fetch the base commit
      - name: Select the tests
        id: plan
        uses: OWNER/playcal-ci@v0.3.0
        with:
          command: affected
          config: playcal.yml
      - uses: actions/upload-artifact@v7
        with:
          name: playcal-plan
          path: ${{ steps.plan.outputs.out }}
          overwrite: true
      # With `integrity.damage: fail`, a damaged project fails this job, and Unity does not start.
      - name: Check references and .meta files
        uses: OWNER/playcal-ci@v0.3.0
        with:
          command: integrity
          config: playcal.yml

  # This job fails when Unity does, so that "Re-run failed jobs" starts Unity again.
  # Each Unity step has a time limit of its own, after which its log is still uploaded.
  unity:
    needs: select
    # A change that needs no test can still need a performance check's samples.
    if: needs.select.outputs.run-any == 'true' || needs.select.outputs.checks != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 210
    env:
      UNITY_LICENSE: ${{ secrets.UNITY_LICENSE }}
      UNITY_EMAIL: ${{ secrets.UNITY_EMAIL }}
      UNITY_PASSWORD: ${{ secrets.UNITY_PASSWORD }}
      UNITY_SERIAL: ${{ secrets.UNITY_SERIAL }}
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          persist-credentials: false
      # Without the secrets, game-ci stops before Unity starts and leaves no log for the report to quote.
      # attempt.txt makes sure that a re-run uploads something, which replaces the earlier results.
      - name: Check the licence secrets
        id: licence
        run: |
          mkdir -p artifacts
          echo "$GITHUB_RUN_ATTEMPT" > artifacts/attempt.txt
          if [ -z "$UNITY_LICENSE$UNITY_SERIAL" ] || [ -z "$UNITY_EMAIL" ] || [ -z "$UNITY_PASSWORD" ]; then
            echo "No valid Unity Editor license found: the licence secrets are not set, so Unity was not started." |
              tee artifacts/licence.log
            exit 1
          fi
      - uses: actions/cache@v5
        with:
          path: ${{ env.PROJECT_PATH }}/Library
          key: library-${{ hashFiles('**/Packages/packages-lock.json', '**/ProjectVersion.txt') }}
          restore-keys: library-
      - name: Compile only
        if: needs.select.outputs.compile-only == 'true'
        timeout-minutes: 90
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: ${{ needs.select.outputs.compile-mode }}
          customParameters: ${{ needs.select.outputs.compile-args }}
          coverageEnabled: false # coverage is slow, and crashes PlayMode on Unity 6000.3
      - name: EditMode tests
        if: needs.select.outputs.run-editmode == 'true'
        timeout-minutes: 90
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: editmode
          customParameters: ${{ needs.select.outputs.editmode-args }}
          coverageEnabled: false
      - name: PlayMode tests, even after a failed EditMode test
        if: ${{ !cancelled() && steps.licence.outcome == 'success' && needs.select.outputs.run-playmode == 'true' }}
        timeout-minutes: 90
        uses: game-ci/unity-test-runner@v4
        with:
          projectPath: ${{ env.PROJECT_PATH }}
          testMode: playmode
          customParameters: ${{ needs.select.outputs.playmode-args }}
          coverageEnabled: false
      # Only artifacts/ reaches the report. Steps that make samples or builds go here, and write there.
      - name: Upload the results and Unity's logs
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: results-unity
          path: artifacts
          overwrite: true

  # Make this job the required check. It always runs, because GitHub counts a skipped job as passed.
  report:
    needs: [select, unity]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # runs on the default branch push the history
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          persist-credentials: true # to fetch and push the history
      # An earlier job may have failed before it uploaded anything. The report says so.
      - id: plan
        continue-on-error: true
        uses: actions/download-artifact@v8
        with:
          name: playcal-plan
          path: playcal-plan
      - if: needs.unity.result != 'skipped'
        continue-on-error: true
        uses: actions/download-artifact@v8
        with:
          name: results-unity
          path: artifacts
      # A run that a newer push cancelled leaves the comment to the newer run. Any other cancelled
      # run must replace the comment, which would otherwise still show the last result.
      - name: Look for a newer push
        id: newer
        if: github.event_name == 'pull_request' && contains(needs.*.result, 'cancelled')
        env:
          PULL_REF: refs/pull/${{ github.event.pull_request.number }}/head
          TESTED: ${{ github.event.pull_request.head.sha }}
        run: |
          latest=$(git ls-remote origin "$PULL_REF" | cut -f 1)
          if [ "${latest:-$TESTED}" != "$TESTED" ]; then echo found=true >> "$GITHUB_OUTPUT"; fi
      - name: Judge and report
        id: gate
        uses: OWNER/playcal-ci@v0.3.0
        with:
          config: playcal.yml
          plan: ${{ steps.plan.outcome == 'success' && 'playcal-plan/plan.json' || '' }}
          dry-run: ${{ steps.newer.outputs.found == 'true' }}
      - if: always() && steps.gate.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: playcal-report
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
