# Splits the selected tests over up to four jobs by their recorded durations. Each needs a licence seat.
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
      granularity: fixture
      shards: 4

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

unity:
  stage: test
  image: unityci/editor:ubuntu-$UNITY_VERSION-base-3
  parallel: 4 # as many as `shards`; a small change leaves the last ones with nothing to do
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
      launch="playcal-plan/shards/$CI_NODE_INDEX.args"
      if [ -f "$launch" ]; then
        mapfile -t args < "$launch"
        results="$PWD/artifacts/shard-$(basename "$launch" .args)"
        mkdir -p "$results"
        unity-editor -projectPath "$PROJECT_PATH" -logFile /dev/stdout \
          -serial "$UNITY_SERIAL" -username "$UNITY_EMAIL" -password "$UNITY_PASSWORD" \
          -runTests "${args[@]}" -testResults "$results/unity-results.xml" || [ $? -eq 2 ]
      fi
  after_script:
    - if [ -d artifacts ]; then unity-editor -quit -returnlicense -username "$UNITY_EMAIL" -password "$UNITY_PASSWORD"; fi
  artifacts:
    when: always
    paths: [artifacts]
