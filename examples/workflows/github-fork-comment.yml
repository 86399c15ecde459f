# Comments on pull requests from forks, whose own token is read-only. Add it beside the workflow
# named `unity`; it works once it is on the default branch.
name: unity comment

on:
  # Safe here: nothing from the fork is run, and its report is only read as data.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [unity]
    types: [completed]

permissions: {}

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read # the other run's artifact
      contents: read
      pull-requests: write # the comment
    steps:
      # This checks out the files at the default branch's root. If your playcal.yml or your comment
      # template is in a folder, add that folder to `sparse-checkout`.
      - uses: actions/checkout@v6
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: playcal-report
          path: ${{ runner.temp }}/playcal-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/playcal-ci@v0.3.0
        with:
          command: publish
          config: playcal.yml
          report: ${{ runner.temp }}/playcal-report/report.json
