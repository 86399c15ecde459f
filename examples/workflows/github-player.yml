# Builds a player of the pull request and one of its base, runs the two in turns on one machine, and
# comments on the difference. It needs no baseline.
#
# Measure a player, and not tests under game-ci's test runner. That runner starts the editor with
# -debugCodeOptimization, and by default with -enableCodeCoverage, so it times instrumented debug code.
#
# It expects the recorder package (examples/recorder) in the project, and this in playcal-player.yml,
# with your editor's path and your scene:
#   integrity:
#     damage: off # the main workflow checks that
#   perf:
#     checks:
#       - name: arena
#         control: [probe_ms]
#         markers: ["marker/*"]
#         measure:
#           prepare: [/opt/unity/Editor/Unity, -batchmode, -quit, -projectPath, ., -logFile, "-",
#                     -buildTarget, Linux64, -executeMethod, Playcal.Recorder.Editor.Commands.BuildPlayer,
#                     -playcal-player, build/Game.x86_64]
#           run: [./build/Game.x86_64, -logFile, "-", -playcal-scenes, Arena, -playcal-out, "{samples}"]
#           copy: [Library]
name: player

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  measure:
    # A machine with Unity, a GPU and a display, which runs one job at a time.
    # A fork's code would run on it, so use this workflow only in a private repository.
    runs-on: [self-hosted, unity]
    timeout-minutes: 180 # two builds of up to 60 minutes, and 30 minutes of measuring
    permissions:
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          clean: false
          persist-credentials: true # to fetch the base commit
      - name: Remove all that earlier runs left, except Unity's import cache
        run: git clean -ffdx --exclude=Library
      - name: Build, measure and report
        id: gate
        uses: OWNER/playcal-ci@v0.3.0
        with:
          config: playcal-player.yml
          report-id: player # a comment of its own, beside that of the tests
      - if: always() && steps.gate.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: playcal-report
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
