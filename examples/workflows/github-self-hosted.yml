# One step on a machine that has Unity: playcal-ci starts it once for each mode that is needed.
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

# A new push replaces a pull request's run. Every other run finishes, so the history has no gaps.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  test:
    # A fork's code would run on this machine, so keep this workflow to private repositories.
    runs-on: [self-hosted, unity]
    permissions:
      contents: write # runs on the default branch push the history
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          clean: false
          persist-credentials: true # to fetch the base commit, and to push the history
      - name: Clean all but Unity's import cache
        run: git clean -ffdx --exclude=Library
      - id: gate
        uses: OWNER/playcal-ci@v0.2.0
      - if: always() && steps.gate.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: playcal-report
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
