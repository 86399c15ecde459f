# Every night, builds a player of the default branch, runs it five times, and judges its frame times
# and size against the nights before. The history shows slow drift that no single merge request does.
# Include this file in .gitlab-ci.yml, and add a schedule under Build > Pipeline schedules.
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
include:
  # Adds the job nightly-report, which judges the runs and adds them to the history.
  - remote: https://raw.githubusercontent.com/OWNER/playcal-ci/v0.3.0/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/OWNER/playcal-ci
      name: nightly
      config: playcal-nightly.yml
      report-id: nightly

# There are no tests to select.
nightly-select:
  rules:
    - when: never

nightly-player:
  stage: test
  # Always the same shell runner, with Unity, a GPU and a display. Times from two machines cannot be compared.
  tags: [unity]
  timeout: 2 hours
  variables:
    UNITY: /opt/unity/Editor/Unity
    PROJECT_PATH: .
    SCENES: all # or names, as in Arena;Boss
    GIT_CLEAN_FLAGS: -ffdx --exclude=Library
    GIT_SUBMODULE_STRATEGY: recursive
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - |
      mkdir -p artifacts
      "$UNITY" -batchmode -quit -projectPath "$PROJECT_PATH" -logFile artifacts/build.log -buildTarget Linux64 \
        -executeMethod Playcal.Recorder.Editor.Commands.BuildPlayer -playcal-player "$PWD/build/Game.x86_64"
      for run in 1 2 3 4 5; do
        build/Game.x86_64 -logFile "artifacts/player-$run.log" \
          -playcal-scenes "$SCENES" -playcal-out "$PWD/artifacts/perf/run-$run.json"
      done
  artifacts:
    when: always
    expire_in: 3 days
    paths: [artifacts, build]

nightly-report:
  variables:
    GIT_DEPTH: 0 # to name the commits between two nights
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always

nightly-trends:
  extends: .nightly-job
  stage: .post
  needs: [nightly-report]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - playcal-ci baseline report --config playcal-nightly.yml --out trends
  artifacts:
    paths: [trends]
