//! Tells the CI platform what a command found.
//!
//! [`plan`] passes a selection on to later jobs. [`report`] has `posting` post the comment, and sets
//! the step's outputs, annotations and summary. Outside CI both do nothing. [`publish`] posts the
//! comment for a report that another job wrote.

mod posting;
pub mod publish;

use std::path::Path;

pub use self::posting::mark_as_running;
use crate::affected::Plan;
use crate::config::{CommentPolicy, OnDamage};
use crate::console;
use crate::error::Result;
use crate::files;
use crate::forge::{Platform, StepOutput, github, gitlab, outputs};
use crate::gates::integrity;
use crate::job::Context;
use crate::report::{Finding, Measurement, PullRequest, Report, comment};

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

/// For `integrity`: marks the damage on GitHub, and writes GitLab's Code Quality report into `out`.
pub fn integrity(
    context: &Context,
    result: &integrity::Report,
    on_damage: OnDamage,
    out: Option<&Path>,
) -> Result<()> {
    let findings = integrity::section::findings(result, on_damage);
    if let Some(out) = out {
        super::output::create_folder(out)?;
        write_code_quality(&findings, out)?;
    }
    if !context.is_on_github() || findings.is_empty() {
        return Ok(());
    }
    github::annotate(&findings, &[]);
    let mut view = integrity::section::view(Some(result), &findings.iter().collect::<Vec<_>>());
    if view.passes.is_empty() {
        view.passes.push(integrity::section::NO_DAMAGE.to_owned());
    }
    let mut report = Report::new(&context.config.report, Plan::unknown());
    (report.findings, report.views) = (findings, vec![view]);
    report.conclude();
    write_github_summary(&report, None)
}

pub fn write_code_quality(findings: &[Finding], out: &Path) -> Result<()> {
    let json = console::to_json(&gitlab::code_quality(findings))?;
    files::write(&out.join("code-quality.json"), json.as_bytes())
}

pub fn pull_request(context: &Context) -> Option<PullRequest> {
    let pull_request = context.ci.as_ref()?.pull_request.as_ref()?;
    Some(PullRequest { number: pull_request.number, head: pull_request.head.clone() })
}

/// Where the platform will offer the `report.html` in `out`, once the job has uploaded that folder.
pub fn html_url(context: &Context, out: &Path) -> Option<String> {
    let ci = context.ci.as_ref()?;
    let file = format!("{}/report.html", folder_for_later_steps(context, out));
    Some(ci.platform.artifact_url(ci.url.as_deref()?, &file))
}

/// For `ci`: posts `text`, and then tells the platform the outcome. Failures join the report.
pub fn report(
    context: &Context,
    report: &mut Report,
    text: &str,
    template: Option<&str>,
    out: Option<&Path>,
) {
    let Some(ci) = &context.ci else {
        return;
    };
    if !context.dry_run {
        posting::post_comment(context, ci, report, text);
    }
    if let Err(error) = tell_platform(context, ci.platform, report, template, out) {
        report.add_error("report", &error);
    }
}

/// What [`report`] leaves undone in a dry run.
pub fn skipped_actions(context: &Context) -> Vec<String> {
    let Some(ci) = &context.ci else {
        return Vec::new();
    };
    let when = match context.config.report.comment {
        CommentPolicy::Always => Some(""),
        CommentPolicy::Problems => Some(", once there is a problem"),
        CommentPolicy::Never => None,
    };
    let comment = ci.pull_request.as_ref().zip(when).map(|(pull_request, when)| {
        format!("keep this comment on {}#{}{when}", pull_request.project, pull_request.number)
    });
    let step = (ci.platform == Platform::GitHub)
        .then(|| "set the step's outputs, summary and annotations".to_owned());
    comment.into_iter().chain(step).collect()
}

/// Tries every destination, whatever became of the others.
fn tell_platform(
    context: &Context,
    platform: Platform,
    report: &Report,
    template: Option<&str>,
    out: Option<&Path>,
) -> Result<()> {
    let outputs = outputs::selection(&report.affected, None).and_then(|mut outputs| {
        outputs.push(StepOutput::new("verdict", report.verdict.word()));
        write_outputs(context, platform, outputs, out)
    });
    let rest = match (platform, out) {
        (Platform::GitHub, _) if !context.dry_run => {
            github::annotate(&report.findings, &report.warnings);
            write_github_summary(report, template)
        }
        (Platform::GitLab, Some(out)) => {
            files::write(&out.join("metrics.txt"), metrics(report).as_bytes())
        }
        _ => Ok(()),
    };
    outputs.and(rest)
}

/// Adds the comment to the step's summary, shortened to the room that is left there.
fn write_github_summary(report: &Report, template: Option<&str>) -> Result<()> {
    let Some(room) = github::summary_room() else { return Ok(()) };
    github::write_summary(&comment::render(report, template, room)?)
}

/// The text of GitLab's metrics report.
fn metrics(report: &Report) -> String {
    let mut totals = vec![("tests_selected", report.affected.selected_tests)];
    let mut values = Vec::new();
    for measurement in report.views.iter().flat_map(|view| &view.measurements) {
        match measurement {
            Measurement::Total { name, count } => totals.push((name, *count)),
            Measurement::Metric { check, metric, value } => {
                values.push((check.as_str(), metric.as_str(), *value));
            }
        }
    }
    console::redact(&gitlab::metrics(&totals, values.into_iter()))
}

fn write_outputs(
    context: &Context,
    platform: Platform,
    mut outputs: Vec<StepOutput>,
    out: Option<&Path>,
) -> Result<()> {
    outputs.extend(out.map(|out| StepOutput::new("out", folder_for_later_steps(context, out))));
    match (platform, out) {
        (Platform::GitHub, _) if !context.dry_run => github::write_outputs(&outputs),
        (Platform::GitLab, Some(out)) => {
            let (text, changed) = gitlab::dotenv(&outputs);
            if !changed.is_empty() {
                console::note(&format!(
                    "Widened or left out in playcal.env, which cannot carry them: {}. plan.json is exact.",
                    changed.join(", ")
                ));
            }
            files::write(&out.join("playcal.env"), text.as_bytes())
        }
        _ => Ok(()),
    }
}

/// The report's folder as a later step should name it.
///
/// A step in a container sees the job's folder at another absolute path, but it starts there. So
/// the path is relative to that folder wherever it can be.
fn folder_for_later_steps(context: &Context, out: &Path) -> String {
    let out = dunce::canonicalize(out).unwrap_or_else(|_| out.to_owned());
    let job = context.ci.as_ref().and_then(|ci| dunce::canonicalize(ci.workspace.as_ref()?).ok());
    let below = job.and_then(|job| Some(Path::new(".").join(out.strip_prefix(job).ok()?)));
    let folder = files::paths::slashed(&below.unwrap_or(out));
    let folder = folder.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(&folder);
    folder.to_owned()
}

/// Writes Unity's arguments for each launch into `1.args`, `2.args` and so on. A GitLab job in a
/// Unity image has no playcal-ci, and can read its own file with the shell alone.
fn write_shards(plan: &Plan, folder: &Path) -> Result<()> {
    let launches = outputs::launches(plan);
    let file = |number: usize| folder.join(format!("{number}.args"));
    files::own_folder(folder)?;
    for (launch, number) in launches.iter().zip(1..) {
        files::write(&file(number), gitlab::argument_lines(launch).as_bytes())?;
    }
    // An earlier plan may have had more.
    for stale in (launches.len() + 1..).map(file).take_while(|file| file.exists()) {
        files::remove(&stale)?;
    }
    Ok(())
}
