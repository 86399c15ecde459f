# Selects the tests that a change can break, runs them in game-ci's image, and reports in one note.
# It expects this in playcal.yml:
#   tests:
#     results: ["artifacts/**/*-results.xml"]
#   history:
#     store: git
# Variables to set: GITLAB_TOKEN (an access token with the `api` scope, masked and not protected),
# UNITY_SERIAL, UNITY_EMAIL and UNITY_PASSWORD. For the history, turn on "Allow Git push requests
# to the repository" under Settings > CI/CD > Job token permissions.
include:
  # Adds the jobs playcal-select, before every stage, and playcal-report, after them.
  - remote: https://raw.githubusercontent.com/OWNER/playcal-ci/v0.2.0/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/OWNER/playcal-ci
      # Named, so that its absence is an error.
      config: playcal.yml

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

unity:
  stage: test
  image: unityci/editor:ubuntu-$UNITY_VERSION-base-3
  variables:
    PROJECT_PATH: .
    UNITY_VERSION: 6000.0.58f2
  cache:
    key: unity-library-$UNITY_VERSION
    paths: [$PROJECT_PATH/Library]
  script:
    # The plan has one file of arguments for each start of Unity, and none when nothing has to run.
    # Unity's exit code 2 means that a test failed, which playcal-report judges.
    - |
      for launch in playcal-plan/shards/*.args; do
        [ -f "$launch" ] || continue
        mapfile -t args < "$launch"
        results="$PWD/artifacts/shard-$(basename "$launch" .args)"
        mkdir -p "$results"
        unity-editor -projectPath "$PROJECT_PATH" -logFile /dev/stdout \
          -serial "$UNITY_SERIAL" -username "$UNITY_EMAIL" -password "$UNITY_PASSWORD" \
          -runTests "${args[@]}" -testResults "$results/unity-results.xml" || [ $? -eq 2 ]
      done
  after_script:
    - if [ -d artifacts ]; then unity-editor -quit -returnlicense -username "$UNITY_EMAIL" -password "$UNITY_PASSWORD"; fi
  artifacts:
    when: always
    paths: [artifacts]
