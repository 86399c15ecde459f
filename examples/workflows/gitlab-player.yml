# For a merge request, builds a player of it and one of its base, runs the two in turns on one machine,
# and comments on the difference. It needs no baseline. Include this file in .gitlab-ci.yml.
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
include:
  # Adds the job player-report.
  - remote: https://raw.githubusercontent.com/OWNER/playcal-ci/v0.3.0/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/OWNER/playcal-ci
      name: player
      config: playcal-player.yml
      report-id: player # a comment of its own, beside that of the tests
      report-stage: test

# There are no tests to select.
player-select:
  rules:
    - when: never

player-report:
  # A shell runner with Unity, a GPU and a display, which runs one job at a time.
  tags: [unity]
  timeout: 3 hours # two builds of up to 60 minutes, and 30 minutes of measuring
  variables:
    GIT_CLEAN_FLAGS: -ffdx --exclude=Library
    GIT_SUBMODULE_STRATEGY: recursive
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
