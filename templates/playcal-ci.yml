# The GitLab component. docs/gitlab.md describes it.
spec:
  inputs:
    repository:
      description: The web address of playcal-ci's repository. Not needed if the image has playcal-ci.
      default: ""
    version:
      description: The version of playcal-ci.
      default: 0.3.0
      regex: ^\d+\.\d+\.\d+$
    image:
      description: The jobs' image. It needs git and curl, and Rust if no release can be downloaded.
      default: rust:1-bookworm
    config:
      description: The config file. By default the nearest playcal.yml.
      default: ""
    granularity:
      description: The unit of selection. By default `affected.granularity` in the config.
      default: ""
      options: ["", assembly, fixture]
    shards:
      description: The most jobs to split the tests over. With 0 there is one launch for each needed mode.
      type: number
      default: 0
    report-id:
      description: The name of the comment to keep. By default `report.id` in the config.
      default: ""
    name:
      description: What the jobs' names and folders start with, for a pipeline that has several projects.
      default: playcal
      regex: ^[A-Za-z0-9_-]+$
    select-stage:
      description: The stage that checks the project and selects the tests.
      default: .pre
    report-stage:
      description: The stage that judges the artifacts of all earlier ones.
      default: .post
---
.$[[ inputs.name ]]-job:
  image: $[[ inputs.image ]]
  # Inputs reach the scripts as variables, so that no value is read as shell code.
  variables:
    PLAYCAL_JOB_REPOSITORY: $[[ inputs.repository ]]
    PLAYCAL_JOB_VERSION: $[[ inputs.version ]]
    PLAYCAL_JOB_CONFIG: $[[ inputs.config ]]
    PLAYCAL_JOB_GRANULARITY: $[[ inputs.granularity ]]
    PLAYCAL_JOB_SHARDS: "$[[ inputs.shards ]]"
    PLAYCAL_JOB_REPORT_ID: $[[ inputs.report-id ]]
    PLAYCAL_JOB_NAME: $[[ inputs.name ]]
  cache:
    key: playcal-ci-$[[ inputs.version ]]
    paths: [.playcal-tool/bin]
    when: always
  before_script:
    # From PATH or the cache, else a release whose checksum matches, else built from source.
    - |
      tool="$PWD/.playcal-tool"
      export PATH="$tool/bin:$PATH"
      is_installed() {
        hash -r
        [ "$(playcal-ci --version 2>/dev/null)" = "playcal-ci $PLAYCAL_JOB_VERSION" ]
      }
      fetch() {
        curl --fail --silent --show-error --location --retry 2 --max-time 300 \
          "$PLAYCAL_JOB_REPOSITORY/releases/download/v$PLAYCAL_JOB_VERSION/$1"
      }
      if ! is_installed; then
        if [ -z "$PLAYCAL_JOB_REPOSITORY" ]; then
          echo "Set the input 'repository', or use an image that has playcal-ci $PLAYCAL_JOB_VERSION." >&2
          exit 2
        fi
        mkdir -p "$tool/bin"
        asset="playcal-ci-$(uname -m)-unknown-linux-gnu"
        expected="$(fetch SHA256SUMS | awk -v asset="$asset" '$2 == asset { print $1 }')" || expected=
        if [ -n "$expected" ] && fetch "$asset" > "$tool/download"; then
          if [ "$(sha256sum < "$tool/download" | cut -c 1-64)" != "$expected" ]; then
            echo "$asset does not match the checksum in its release, so it was not run." >&2
            exit 2
          fi
          install -m 755 "$tool/download" "$tool/bin/playcal-ci"
        fi
        is_installed || cargo install --force --locked --root "$tool" \
          --git "$PLAYCAL_JOB_REPOSITORY" --tag "v$PLAYCAL_JOB_VERSION" playcal-ci
        hash -r
      fi
    # The arguments that every command gets. A merge request can be merged on the result of a branch
    # pipeline, so such a pipeline judges the whole branch, and not just the last push.
    - |
      set --
      if [ -n "$PLAYCAL_JOB_CONFIG" ]; then set -- --config "$PLAYCAL_JOB_CONFIG"; fi
      if [ "$CI_PIPELINE_SOURCE" = push ] && [ "${CI_COMMIT_BRANCH:-$CI_DEFAULT_BRANCH}" != "$CI_DEFAULT_BRANCH" ]; then
        set -- "$@" --base "$CI_DEFAULT_BRANCH"
      fi

$[[ inputs.name ]]-select:
  extends: .$[[ inputs.name ]]-job
  stage: $[[ inputs.select-stage ]]
  script:
    - |
      select_tests() {
        if [ -n "$PLAYCAL_JOB_GRANULARITY" ]; then set -- "$@" --granularity "$PLAYCAL_JOB_GRANULARITY"; fi
        if [ "$PLAYCAL_JOB_SHARDS" != 0 ]; then set -- "$@" --shards "$PLAYCAL_JOB_SHARDS"; fi
        playcal-ci affected --out "$PLAYCAL_JOB_NAME-plan" "$@"
      }
      select_tests "$@"
    # With `integrity.damage: fail`, a damaged project fails this job, and no later stage starts Unity.
    - playcal-ci integrity --gate "$@"
  artifacts:
    when: always
    paths: ["$[[ inputs.name ]]-plan"]
    reports:
      dotenv: $[[ inputs.name ]]-plan/playcal.env

$[[ inputs.name ]]-report:
  extends: .$[[ inputs.name ]]-job
  stage: $[[ inputs.report-stage ]]
  when: always
  script:
    # If the select job left no plan, `ci` selects again, and so reports what went wrong there.
    - |
      if [ -f "$PLAYCAL_JOB_NAME-plan/plan.json" ]; then set -- "$@" --plan "$PLAYCAL_JOB_NAME-plan/plan.json"; fi
      if [ -n "$PLAYCAL_JOB_REPORT_ID" ]; then set -- "$@" --report-id "$PLAYCAL_JOB_REPORT_ID"; fi
      playcal-ci ci --out "$PLAYCAL_JOB_NAME-out" "$@"
  artifacts:
    when: always
    paths: ["$[[ inputs.name ]]-out"]
    reports:
      junit: $[[ inputs.name ]]-out/junit.xml
      dotenv: $[[ inputs.name ]]-out/playcal.env
      codequality: $[[ inputs.name ]]-out/code-quality.json
      metrics: $[[ inputs.name ]]-out/metrics.txt
