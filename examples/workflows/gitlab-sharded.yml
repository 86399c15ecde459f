# As gitlab.yml, but splits the selected tests over up to four jobs by their recorded durations.
# Each job needs a licence seat.
# It expects this in playcal.yml:
#   tests:
#     results: ["artifacts/**/*-results.xml"]
#     logs: ["artifacts/**/*.log"]
#   history:
#     store: git
# Set the variables GITLAB_TOKEN (an access token with the `api` scope, masked and not protected),
# UNITY_SERIAL, UNITY_EMAIL and UNITY_PASSWORD. For the history, turn on "Allow Git push requests
# to the repository" under Settings > CI/CD > Job token permissions (GitLab 18.4 or later).
include:
  # Adds the jobs playcal-select, before every stage, and playcal-report, after them.
  - remote: https://raw.githubusercontent.com/OWNER/playcal-ci/v0.3.0/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/OWNER/playcal-ci
      config: playcal.yml
      granularity: fixture
      shards: 4

workflow:
  # These rules decide which pipelines run at all. Leave them out if you include this file in another.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG

.playcal-job:
  variables:
    GIT_SUBMODULE_STRATEGY: recursive

playcal-unity:
  stage: test
  image: unityci/editor:ubuntu-$UNITY_VERSION-base-3
  parallel: 4 # as many as `shards`; a small change leaves the last ones with nothing to do
  timeout: 200 minutes # more than the script's own limits, so that a hung Unity's log is uploaded
  variables:
    PROJECT_PATH: .
    RESULTS_PATH: artifacts
    UNITY_VERSION: 6000.0.58f2
    GIT_SUBMODULE_STRATEGY: recursive
  cache:
    key: unity-library-$UNITY_VERSION
    paths: [$PROJECT_PATH/Library]
  # Exit code 2 means that a test failed. playcal-report decides whether that fails the pipeline.
  allow_failure:
    exit_codes: 2
  script:
    # The plan has a file of arguments for each start of Unity, and none if nothing has to run.
    - |
      shopt -s nullglob
      launches=(playcal-plan/shards/"$CI_NODE_INDEX".*)
      [ "${#launches[@]}" -gt 0 ] || exit 0
      mkdir -p "$RESULTS_PATH"
    # The licence is taken and returned in an empty project, so that neither imports the game.
    # A Personal licence, whose serial starts with F, needs a machine id that no other job has.
    - |
      blank=$(mktemp -d) && mkdir "$blank/Assets"
      account=(-quit -logFile /dev/stdout -projectPath "$blank" -username "$UNITY_EMAIL" -password "$UNITY_PASSWORD")
      if [[ $UNITY_SERIAL == F* ]]; then dbus-uuidgen | tee /etc/machine-id > /var/lib/dbus/machine-id || true; fi
      if ! unity-editor "${account[@]}" -serial "$UNITY_SERIAL"; then
        echo "No valid Unity Editor license found: activation failed, so no test was started." > "$RESULTS_PATH/licence.log"
        exit 1
      fi
    - |
      code=0
      for launch in "${launches[@]}"; do
        mapfile -t args < "$launch"
        results="$PWD/$RESULTS_PATH/shard-$(basename "$launch" .args)"
        mkdir -p "$results"
        timeout 90m unity-editor -projectPath "$PROJECT_PATH" -logFile "$results/unity.log" \
          -runTests "${args[@]}" -testResults "$results/unity-results.xml" || code=$?
        cat "$results/unity.log" || true
      done
      unity-editor "${account[@]}" -returnlicense || true
      exit "$code"
  artifacts:
    when: always
    paths: [$RESULTS_PATH]
