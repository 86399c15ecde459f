//! The whole job: select, judge each gate, report.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::change::{self, Change, Request};
use super::output::Outputs;
use super::{Context, difficulty, perf, plan_file, select, tests};
use crate::affected::Plan;
use crate::config::CommentPolicy;
use crate::error::{Code, Error, Result};
use crate::gates::tests::Test;
use crate::gates::{Finding, Gate};
use crate::report::Report;

pub struct Options {
    pub request: Request,
    /// A selection that an earlier job made.
    pub plan: Option<PathBuf>,
    pub out: Option<PathBuf>,
}

pub struct Finished {
    pub report: Report,
    pub comment: String,
    /// In a dry run, what a real one would do.
    pub actions: Vec<String>,
}

/// What the gates found.
struct Judged {
    report: Report,
    tests: Vec<Test>,
    actions: Vec<String>,
}

pub fn run(context: &Context, options: Options) -> Result<Finished> {
    let out_flag = options.out.as_deref();
    let outputs = Outputs::new(context, out_flag)
        .inspect_err(|error| report_error(context, out_flag, error, false))?;
    let judged = selection(context, options.request, options.plan.as_deref())
        .and_then(|(change, plan)| judge(context, &change, plan, outputs.folder()));
    let Judged { mut report, tests, mut actions } =
        judged.inspect_err(|error| report_error(context, out_flag, error, true))?;
    actions.extend(outputs.skipped_action());
    actions.extend(super::deliver::skipped_actions(context));
    let comment = outputs.publish(&mut report, &tests);
    Ok(Finished { report, comment, actions })
}

fn selection(context: &Context, request: Request, plan: Option<&Path>) -> Result<(Change, Plan)> {
    if let Some(path) = plan {
        return plan_file::read(context, path, request);
    }
    let change = change::resolve(context, request)?;
    let plan = select::plan(context, &change, select::Options::default())?;
    Ok((change, plan))
}

/// Every gate is judged, whatever the ones before it found.
fn judge(context: &Context, change: &Change, plan: Plan, out: &Path) -> Result<Judged> {
    refuse_foreign_checkout(context, change)?;
    let store = perf::open_store(context)?;
    let tests = tests::run(context, change, &plan, &store, out);
    let perf = perf::run(context, change, &plan, &store);
    let (difficulty, difficulty_findings) = difficulty::run(context, &plan);

    let of_difficulty = difficulty.iter().flat_map(|report| &report.warnings);
    let warnings = [&change.warnings, &plan.warnings, &tests.warnings, &perf.warnings];
    let mut seen = HashSet::new();
    let warnings = warnings.into_iter().flatten().chain(of_difficulty);
    let report = Report {
        warnings: warnings.filter(|warning| seen.insert(*warning)).cloned().collect(),
        findings: [tests.judgement.findings, perf.findings, difficulty_findings].concat(),
        tests: tests.judgement.summary,
        perf: perf.checks,
        difficulty,
        ..new_report(context, plan)
    };
    Ok(Judged {
        report,
        tests: tests.judgement.tests,
        actions: [tests.actions, perf.actions].concat(),
    })
}

/// The default branch's own tests would pass, and say nothing of the pull request.
fn refuse_foreign_checkout(context: &Context, change: &Change) -> Result<()> {
    match (&context.ci, &change.head) {
        (Some(ci), Some(head)) if ci.misses_pull_request(head) => {
            let message =
                "`pull_request_target` checked out the default branch, not the pull request";
            Err(Error::new(Code::Usage, message).with_hint(
                "Run on `pull_request`, and comment on forks with `publish` in a `workflow_run` job.",
            ))
        }
        _ => Ok(()),
    }
}

/// Reports a run that could not be judged, so that an earlier green report does not stand in for it.
/// Without a sound config it is not known which comment is ours, so none is posted.
pub fn report_error(
    context: &Context,
    out_flag: Option<&Path>,
    error: &Error,
    config_is_sound: bool,
) {
    let mut report = new_report(context, Plan::unknown());
    report.findings.push(Finding::error(Gate::Run, "run", error));
    if !config_is_sound {
        report.comment = CommentPolicy::Never;
    }
    if let Ok(outputs) = Outputs::built_in(context, out_flag) {
        outputs.publish(&mut report, &[]);
    }
}

fn new_report(context: &Context, plan: Plan) -> Report {
    Report {
        run_url: context.ci.as_ref().and_then(|ci| ci.url.clone()),
        ..Report::new(&context.config.report, plan)
    }
}
