//! Tells the CI platform what a command found.
//!
//! [`plan`] passes a selection on to later jobs. [`report`] posts the comment, and sets the step's
//! outputs, annotations and summary. At a desk both do nothing.

pub mod publish;

use std::fmt;
use std::path::Path;

use crate::affected::Plan;
use crate::config::{CommentPolicy, OnDamage};
use crate::console;
use crate::error::{Error, Result};
use crate::files;
use crate::forge::sticky::{self, Create, Draft, Posted, State};
use crate::forge::{CiRun, JobIdentity, Output, Platform, github, gitlab, outputs};
use crate::gates::integrity;
use crate::job::Context;
use crate::report::{Finding, Measurement, PullRequest, Report, Verdict, comment, markdown};

/// The warning for a comment that the forge did not accept.
struct NotPosted<'a>(&'a Error);

impl fmt::Display for NotPosted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "The comment was not posted: {}. {}", self.0.describe(), self.0.hint())
    }
}

/// The warning for two jobs of one run that write the same comment.
struct SharedReportId<'a>(&'a str);

impl fmt::Display for SharedReportId<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Another job of this run also reports under the id `{}`, so the comment shows only the \
             worst result. Give each job its own id, with the input `report-id`, --report-id or `report.id`.",
            self.0
        )
    }
}

impl<'a> SharedReportId<'a> {
    fn shown_by(posted: Posted, report: &'a Report) -> Option<Self> {
        matches!(posted, Posted::KeptOtherJob | Posted::ReplacedOtherJob)
            .then_some(Self(&report.id))
    }
}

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
    let findings = integrity::view::findings(result, on_damage);
    if let Some(out) = out {
        super::output::create_folder(out)?;
        write_code_quality(&findings, out)?;
    }
    if !context.is_on_github() || findings.is_empty() {
        return Ok(());
    }
    github::annotate(&findings, &[]);
    let mut view = integrity::view::gate_view(Some(result), &findings.iter().collect::<Vec<_>>());
    if view.passes.is_empty() {
        view.passes.push(integrity::view::NO_DAMAGE.to_owned());
    }
    let mut report = Report::new(&context.config.report, Plan::unknown());
    (report.findings, report.views) = (findings, vec![view]);
    report.conclude();
    github::summary_room()
        .map_or(Ok(()), |room| github::write_summary(&comment::render(&report, None, room)?))
}

pub fn write_code_quality(findings: &[Finding], out: &Path) -> Result<()> {
    let json = console::to_json(&gitlab::code_quality(findings))?;
    files::write(&out.join("code-quality.json"), json.as_bytes())
}

pub fn pull_request(context: &Context) -> Option<PullRequest> {
    let review = context.ci.as_ref()?.review.as_ref()?;
    Some(PullRequest { number: review.number, head: review.head.clone() })
}

/// Where the platform will offer the `report.html` in `out`, once the job has uploaded that folder.
pub fn html_url(context: &Context, out: &Path) -> Option<String> {
    let ci = context.ci.as_ref()?;
    let file = format!("{}/report.html", folder_for_later_steps(context, out));
    Some(ci.platform.artifact_url(ci.url.as_deref()?, &file))
}

/// For `ci`, before it starts a long command: replaces the last run's verdict in the comment by a
/// notice. If this job is killed, that verdict would otherwise stay, and pass for this commit's.
pub fn mark_as_running(context: &Context) {
    let settings = &context.config.report;
    let may_comment = !context.dry_run && settings.comment != CommentPolicy::Never;
    let Some(ci) = context.ci.as_ref().filter(|_| may_comment) else { return };
    let Some(review) = &ci.review else { return };
    let link = ci.url.as_deref().and_then(markdown::link_target);
    let draft = Draft {
        id: settings.id.to_string(),
        writer: ci.job.clone(),
        text: format!(
            "⏳ **Running:** there is no result for {:.7} yet. If this stays, the {} was stopped.\n",
            review.head.as_deref().unwrap_or("it"),
            link.map_or_else(|| "job".to_owned(), |url| format!("[job]({url})"))
        ),
        state: State::Running,
        create: Create::Never,
    };
    // If the forge cannot be reached, posting the report will say so.
    let _ = sticky::post(ci.platform, review, &draft);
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
        post_comment(context, ci, report, text);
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
    let comment = ci.review.as_ref().zip(when).map(|(review, when)| {
        format!("keep this comment on {}#{}{when}", review.project, review.number)
    });
    let step = (ci.platform == Platform::GitHub)
        .then(|| "set the step's outputs, summary and annotations".to_owned());
    comment.into_iter().chain(step).collect()
}

fn post_comment(context: &Context, ci: &CiRun, report: &mut Report, text: &str) {
    let Some((review, mut draft)) = ci.review.as_ref().zip(draft(report, text, &ci.job)) else {
        return;
    };
    if context.config_is_refused {
        // The id is a guess. A comment that we created under a wrong one would never be corrected.
        draft.create = Create::Never;
    }
    match sticky::post(ci.platform, review, &draft) {
        Ok(posted) => {
            console::note(posted.describe());
            let warning = SharedReportId::shown_by(posted, report).map(|it| it.to_string());
            report.add_warnings(warning);
        }
        Err(error) if context.config.report.comment_required => {
            report.add_error("comment", &error);
        }
        Err(error) => {
            let warning = NotPosted(&error).to_string();
            report.warnings.push(warning.clone());
            report.comment_warning = Some(warning);
        }
    }
}

/// `None` if the report asks for no comment at all.
fn draft(report: &Report, text: &str, writer: &JobIdentity) -> Option<Draft> {
    let create = match report.comment {
        CommentPolicy::Always => Create::Always,
        CommentPolicy::Problems => Create::ForProblems,
        CommentPolicy::Never => return None,
    };
    let state = match report.verdict {
        Verdict::Passed => State::Passed,
        Verdict::Inconclusive => State::Inconclusive,
        Verdict::Failed | Verdict::Error => State::Failed,
    };
    Some(Draft {
        id: report.id.clone(),
        writer: writer.clone(),
        text: text.to_owned(),
        state,
        create,
    })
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
        outputs.push(Output::new("verdict", report.verdict.word()));
        write_outputs(context, platform, outputs, out)
    });
    let rest = match (platform, out) {
        (Platform::GitHub, _) if !context.dry_run => {
            github::annotate(&report.findings, &report.warnings);
            github::summary_room().map_or(Ok(()), |room| {
                github::write_summary(&comment::render(report, template, room)?)
            })
        }
        (Platform::GitLab, Some(out)) => {
            files::write(&out.join("metrics.txt"), metrics(report).as_bytes())
        }
        _ => Ok(()),
    };
    outputs.and(rest)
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
    mut outputs: Vec<Output>,
    out: Option<&Path>,
) -> Result<()> {
    outputs.extend(out.map(|out| Output::new("out", folder_for_later_steps(context, out))));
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
