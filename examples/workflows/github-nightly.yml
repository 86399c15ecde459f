# Every night, builds a player of the default branch, runs it five times, and judges its frame times
# and size against the nights before. The history shows slow drift that no single pull request does.
#
# Measure a player, and not tests under game-ci's test runner. That runner starts the editor with
# -debugCodeOptimization, and by default with -enableCodeCoverage, so it times instrumented debug code.
#
# It expects the recorder package (examples/recorder) in the project, and this in playcal-nightly.yml:
#   integrity:
#     damage: off # the main workflow checks that
#   perf:
#     unaccepted: fail
#     checks:
#       - name: nightly
#         samples: ["artifacts/perf/*.json"]
#         control: [probe_ms]
#         markers: ["marker/*"]
#   size:
#     - name: linux
#       files: [build]
#       log: artifacts/build.log
#   history:
#     store: git
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  UNITY: /opt/unity/Editor/Unity
  PROJECT_PATH: .
  SCENES: all # or names, as in Arena;Boss

jobs:
  measure:
    # Always the same machine, with Unity, a GPU and a display. Times from two machines cannot be compared.
    runs-on: [self-hosted, unity]
    timeout-minutes: 150
    permissions:
      contents: write # pushes the history
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          submodules: recursive
          clean: false
          fetch-depth: 0 # to name the commits between two nights
          persist-credentials: true # to push the history
      - name: Remove all that earlier runs left, except Unity's import cache
        run: git clean -ffdx --exclude=Library
      - name: Build the player and run it
        timeout-minutes: 120
        run: |
          mkdir -p artifacts
          "$UNITY" -batchmode -quit -projectPath "$PROJECT_PATH" -logFile artifacts/build.log -buildTarget Linux64 \
            -executeMethod Playcal.Recorder.Editor.Commands.BuildPlayer -playcal-player "$PWD/build/Game.x86_64"
          for run in 1 2 3 4 5; do
            build/Game.x86_64 -logFile "artifacts/player-$run.log" \
              -playcal-scenes "$SCENES" -playcal-out "$PWD/artifacts/perf/run-$run.json"
          done
      - name: Judge, and add the runs to the history
        id: gate
        if: ${{ !cancelled() }}
        uses: OWNER/playcal-ci@v0.3.0
        with:
          config: playcal-nightly.yml
          report-id: nightly
      - name: Draw the history
        if: ${{ !cancelled() }}
        run: playcal-ci baseline report --config playcal-nightly.yml --out playcal-out/trends
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: playcal-nightly
          path: |
            playcal-out
            artifacts
          overwrite: true
