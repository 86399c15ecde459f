//! Handing the selection and the report to the CI platform.

use std::path::Path;

use super::Context;
use crate::affected::Plan;
use crate::console;
use crate::error::{Error, Result};
use crate::files;
use crate::forge::{Output, Platform, github, gitlab, outputs};

/// For `affected`: tells later steps and jobs what to run.
pub fn plan(context: &Context, plan: &Plan, out: Option<&Path>) -> Result<()> {
    let Some(ci) = &context.ci else {
        return Ok(());
    };
    let outputs = outputs::selection(plan, ci.node)?;
    match (ci.platform, out) {
        (Platform::GitHub, _) => github::annotate(&[], &plan.warnings),
        (Platform::GitLab, Some(out)) => write_shards(plan, &out.join("shards"))?,
        (Platform::GitLab, None) => {}
    }
    write_outputs(context, ci.platform, outputs, out)
}

fn write_outputs(
    context: &Context,
    platform: Platform,
    mut outputs: Vec<Output>,
    out: Option<&Path>,
) -> Result<()> {
    outputs.extend(out.map(|out| Output::new("out", folder_for_later_steps(context, out))));
    match (platform, out) {
        (Platform::GitHub, _) if !context.dry_run => github::write_outputs(&outputs),
        (Platform::GitLab, Some(out)) => {
            let (text, changed) = gitlab::dotenv(&outputs);
            for name in changed {
                console::note(&format!(
                    "playcal.env cannot carry {name} as it is, so it is widened or left out; plan.json has it whole."
                ));
            }
            files::write(&out.join("playcal.env"), text.as_bytes())
        }
        _ => Ok(()),
    }
}

/// Relative to the job's folder, where later steps start, even those in a container.
fn folder_for_later_steps(context: &Context, out: &Path) -> String {
    let out = dunce::canonicalize(out).unwrap_or_else(|_| out.to_owned());
    let job = context
        .ci
        .as_ref()
        .and_then(|ci| dunce::canonicalize(ci.workspace.as_ref()?).ok());
    let below = job.and_then(|job| Some(Path::new(".").join(out.strip_prefix(job).ok()?)));
    let folder = below
        .unwrap_or(out)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let folder = folder
        .strip_prefix("./")
        .filter(|rest| !rest.is_empty())
        .unwrap_or(&folder);
    folder.to_owned()
}

/// `N.args` for each launch, so that a job with Unity needs no more than a shell to pick its own.
fn write_shards(plan: &Plan, folder: &Path) -> Result<()> {
    let launches = outputs::launches(plan);
    let file = |number: usize| folder.join(format!("{number}.args"));
    if folder.is_symlink() {
        std::fs::remove_file(folder).map_err(|cause| Error::write(folder, cause))?;
    }
    for (launch, number) in launches.iter().zip(1..) {
        files::write(&file(number), gitlab::argument_lines(launch).as_bytes())?;
    }
    // An earlier plan may have had more.
    for stale in (launches.len() + 1..)
        .map(file)
        .take_while(|file| file.exists())
    {
        std::fs::remove_file(&stale).map_err(|cause| Error::write(&stale, cause))?;
    }
    Ok(())
}
