# One job on a machine that has Unity. playcal-ci checks the project, and then starts Unity itself,
# once for each mode that has selected tests.
# It expects this in playcal.yml, with your editor's path:
#   tests:
#     command: [/opt/unity/Editor/Unity, -batchmode, -projectPath, ., -logFile, "-", -runTests,
#               -testPlatform, "{mode}", -testResults, "{results}", "{filter}"]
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

jobs:
  test:
    # A fork's code would run on this machine, so use this workflow only in a private repository.
    runs-on: [self-hosted, unity]
    timeout-minutes: 150 # more than `tests.timeout_minutes` for each mode, so that a hang is reported
    permissions:
      contents: write # runs on the default branch push the history
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          clean: false
          persist-credentials: true # to fetch the base commit, and to push the history
      - name: Remove all that earlier runs left, except Unity's import cache
        run: git clean -ffdx --exclude=Library
      # This shows the result at once. The next step repeats it in the comment, and with
      # `integrity.damage: fail` it does not start Unity on a damaged project.
      - name: Check references and .meta files
        continue-on-error: true
        uses: OWNER/playcal-ci@v0.3.0
        with:
          command: integrity
          config: playcal.yml
      - name: Run the tests, judge and report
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
