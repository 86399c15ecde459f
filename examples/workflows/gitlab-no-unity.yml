# Finds broken references, .meta files and assembly definitions, and reports in one comment.
# It needs no tests, no Unity and no licence.
# It expects this in playcal.yml:
#   integrity:
#     damage: fail
# Set the variable GITLAB_TOKEN: an access token with the `api` scope, masked and not protected.
include:
  # Adds the job playcal-report.
  - remote: https://raw.githubusercontent.com/OWNER/playcal-ci/v0.3.0/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/OWNER/playcal-ci
      config: playcal.yml
      report-stage: test

workflow:
  # These rules decide which pipelines run at all. Leave them out if you include this file in another.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG

.playcal-job:
  variables:
    GIT_SUBMODULE_STRATEGY: recursive

# There are no tests to select.
playcal-select:
  rules:
    - when: never
