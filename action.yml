name: playcal-ci
description: Find broken references in a Unity project, select the tests that a change can break, judge the results, and keep one pull request comment.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: "`ci` judges and reports, `affected` only selects tests, `integrity` only checks the project's files, and `publish` posts another run's report."
    default: ci
  config:
    description: The config file. By default the nearest playcal.yml.
  working-directory:
    description: The folder to run in. The other paths start there.
    default: .
  out:
    description: The folder for plan.json and the reports. By default `report.out` for `ci`, and playcal-plan for `affected`.
  base:
    description: Diff from the merge base with this revision, rather than from the event's base.
  head:
    description: Judge this revision rather than the checked-out commit.
  all:
    description: "`true` selects everything."
    default: "false"
  project:
    description: For `affected` and `integrity`, the Unity project's folder. By default `project` in the config.
  granularity:
    description: For `affected`, `assembly` or `fixture`. By default `affected.granularity` in the config.
  shards:
    description: For `affected`, the most jobs to split the tests over.
  plan:
    description: For `ci`, the plan.json that `affected` wrote for this commit.
  report-id:
    description: For `ci`, the name of the comment to keep. Give each leg of a matrix its own. By default `report.id` in the config.
  report:
    description: For `publish`, the report.json to post.
  dry-run:
    description: For `ci` and `publish`, `true` prints the comment, and posts and stores nothing.
    default: "false"
  token:
    description: "Writes the comment. It needs `pull-requests: write`."
    default: ${{ github.token }}
  comment-author:
    description: The login that a GitHub App's token writes as, such as `my-app[bot]`. Other tokens need none.

outputs:
  run-any:
    description: "`true` if Unity has to run tests or to compile. It guards a job that uses `matrix`. Samples can be expected without it; see `checks`."
    value: ${{ steps.run.outputs.run-any }}
  run-editmode:
    description: "`true` if EditMode tests are selected."
    value: ${{ steps.run.outputs.run-editmode }}
  run-playmode:
    description: "`true` if PlayMode tests are selected."
    value: ${{ steps.run.outputs.run-playmode }}
  editmode-assemblies:
    description: The selected EditMode assemblies, joined by `;`. Empty when the mode runs whole or not at all.
    value: ${{ steps.run.outputs.editmode-assemblies }}
  playmode-assemblies:
    description: The selected PlayMode assemblies, joined by `;`. Empty when the mode runs whole or not at all.
    value: ${{ steps.run.outputs.playmode-assemblies }}
  editmode-args:
    description: The EditMode filter, ready for game-ci's `customParameters`.
    value: ${{ steps.run.outputs.editmode-args }}
  playmode-args:
    description: The PlayMode filter, ready for game-ci's `customParameters`.
    value: ${{ steps.run.outputs.playmode-args }}
  compile:
    description: "`true` if Unity has anything new to compile."
    value: ${{ steps.run.outputs.compile }}
  compile-only:
    description: "`true` if no test is selected, but Unity has to start in order to compile."
    value: ${{ steps.run.outputs.compile-only }}
  compile-mode:
    description: The mode of that launch, for game-ci's `testMode`. It is `editmode`, unless `tests.modes` leaves that out.
    value: ${{ steps.run.outputs.compile-mode }}
  compile-args:
    description: The filter for that launch, ready for game-ci's `customParameters`.
    value: ${{ steps.run.outputs.compile-args }}
  checks:
    description: A JSON list of the performance checks whose samples are expected.
    value: ${{ steps.run.outputs.checks }}
  matrix:
    description: A JSON job matrix with one entry of `shard`, `mode` and `args` for each start of Unity.
    value: ${{ steps.run.outputs.matrix }}
  verdict:
    description: From `ci`, `pass`, `fail`, `inconclusive` or `error`.
    value: ${{ steps.run.outputs.verdict }}
  exit-code:
    description: The exit code of playcal-ci.
    value: ${{ steps.run.outputs.exit-code }}
  out:
    description: The folder that holds plan.json and the reports, from the workspace.
    value: ${{ steps.run.outputs.out }}

runs:
  using: composite
  steps:
    - name: Find playcal-ci
      id: find
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/find.sh"

    - name: Restore an earlier build
      id: cache
      if: steps.find.outputs.found != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.cache-key }}

    - name: Build playcal-ci
      if: steps.find.outputs.found != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    # actions/cache would save in a post step, which is skipped when the gate fails. So save here.
    - name: Keep the build
      if: steps.find.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.cache-key }}

    - name: Run playcal-ci
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PLAYCAL_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        PLAYCAL_MATRIX_INDEX: ${{ strategy.job-index }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_GRANULARITY: ${{ inputs.granularity }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_REPORT_ID: ${{ inputs.report-id }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
