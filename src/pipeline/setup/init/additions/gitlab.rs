//! The include to add to a GitLab pipeline, and the keys for each job that starts Unity.

use super::{Addition, Position, VERSION, test_jobs};
use crate::affected::Mode;
use crate::pipeline::setup::init::{Setup, yaml_text};
use crate::pipeline::setup::workflow::{TestStep, Workflow};

pub fn list(setup: &Setup, workflow: &Workflow) -> Vec<Addition> {
    let tool = &setup.tool_repository;
    let mut include = format!(
        "\
include:
  - remote: https://raw.githubusercontent.com/{tool}/v{VERSION}/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/{tool}
      config: {}
",
        yaml_text::string(&setup.config_file)
    );
    if !setup.repository.submodules.is_empty() {
        include.push_str(".playcal-job:\n  variables:\n    GIT_SUBMODULE_STRATEGY: recursive\n");
    }
    let mut all = vec![Addition {
        file: workflow.file.clone(),
        position: Position::TopLevel,
        lines: include,
    }];
    for job in test_jobs(workflow) {
        let position = Position::InJob { job: job.name.clone() };
        let lines = job.test_steps.iter().map(|step| job_keys(workflow, step)).collect();
        all.push(Addition { file: job.file.clone(), position, lines });
    }
    all
}

fn job_keys(workflow: &Workflow, step: &TestStep) -> String {
    let (condition, filter) = match step.modes.as_deref() {
        _ if workflow.runs_only_playmode() => {
            (r#"[ "$PLAYCAL_RUN_ANY" = true ]"#, "$PLAYCAL_PLAYMODE_ARGS $PLAYCAL_COMPILE_ARGS")
        }
        Some([Mode::EditMode]) => (
            r#"[ "$PLAYCAL_RUN_EDITMODE" = true ] || [ "$PLAYCAL_COMPILE_ONLY" = true ]"#,
            "$PLAYCAL_EDITMODE_ARGS $PLAYCAL_COMPILE_ARGS",
        ),
        Some([Mode::PlayMode]) => {
            (r#"[ "$PLAYCAL_RUN_PLAYMODE" = true ]"#, "$PLAYCAL_PLAYMODE_ARGS")
        }
        _ => {
            (r#"[ "$PLAYCAL_RUN_ANY" = true ]"#, "$PLAYCAL_EDITMODE_ARGS or $PLAYCAL_PLAYMODE_ARGS")
        }
    };
    let results = step.results.as_deref().unwrap_or("artifacts");
    format!(
        "\
script:
  # Put this line first. Then add {filter}, without quotes,
  # to Unity's arguments, in place of any -testCategory.
  - '{condition} || exit 0'
artifacts:
  when: always
  paths: {} # beside those that it has; add Unity's log too
",
        yaml_text::list([results])
    )
}
