//! `playcal-ci ci`: selects tests, runs every gate, and reports. Start with [`run`].

use std::path::{Path, PathBuf};

use super::output::ReportWriter;
use super::select::Selection;
use super::{plan_file, select, self_edits};
use crate::affected::Plan;
use crate::config::{Granularity, OnDamage};
use crate::error::{Code, Error, Result};
use crate::gates::{self, Inputs};
use crate::job::Context;
use crate::job::change::{self, Change, Request};
use crate::report::Report;
use crate::report::{Finding, GateName};

pub struct Options {
    pub request: Request,
    /// A selection that an earlier job made.
    pub plan: Option<PathBuf>,
    pub out: Option<PathBuf>,
}

pub struct PublishedReport {
    pub report: Report,
    pub comment: String,
}

pub fn run(context: &Context, options: Options) -> Result<PublishedReport> {
    let (mut report, writer) = prepare_and_judge(context, &options)
        .inspect_err(|error| report_error(context, options.out.as_deref(), error))?;
    report.skipped_actions.extend(writer.skipped_action());
    report.skipped_actions.extend(super::deliver::skipped_actions(context));
    let comment = writer.publish(&mut report);
    Ok(PublishedReport { report, comment })
}

fn prepare_and_judge<'a>(
    context: &'a Context,
    options: &Options,
) -> Result<(Report, ReportWriter<'a>)> {
    let writer = ReportWriter::new(context, options.out.as_deref())?;
    writer.remove_earlier_report()?;
    let (change, selection) = selection(context, options.request.clone(), options.plan.as_deref())?;
    let config = &context.config;
    if config.tests.command.is_some() || config.perf.checks.iter().any(|it| it.measure.is_some()) {
        super::deliver::mark_as_running(context);
    }
    Ok((judge(context, &change, selection, writer.folder())?, writer))
}

/// The change and its selection: from an earlier job's `plan` file if there is one, else made now.
fn selection(
    context: &Context,
    request: Request,
    plan: Option<&Path>,
) -> Result<(Change, Selection)> {
    if let Some(path) = plan {
        let (change, plan) = plan_file::read(context, path, request)?;
        let comparison = match context.config.integrity.damage {
            OnDamage::Off => None,
            // A job that only gathers artifacts has no checkout, so reading the project may fail.
            // That is no error here: the integrity gate reports that it could check nothing.
            OnDamage::Warn | OnDamage::Fail => select::read(context, &change, None).ok(),
        };
        return Ok((change, Selection { plan, comparison }));
    }
    let change = change::resolve(context, request)?;
    let selection = select::select(context, &change, select::Options::default())?;
    Ok((change, selection))
}

/// The selection for the commits from `base` up to the head of `change`. In CI, a shallow clone
/// fetches `base` for it.
fn select_since(
    context: &Context,
    change: &Change,
    base: &str,
    granularity: Granularity,
) -> Result<Plan> {
    let request = Request::Revisions { base: Some(base.to_owned()), head: change.head.clone() };
    let options = select::Options { granularity: Some(granularity), ..select::Options::default() };
    let mut plan = select::plan(context, &change::resolve(context, request)?, options)?;
    // With `affected.audit`, the plan runs everything and carries the real selection inside.
    Ok(plan.audit.take().map_or(plan, |selection| *selection))
}

/// Runs the gates in order. A failed gate does not stop the later ones, unless it asks for that, as
/// the integrity gate does to spare Unity a broken project. They then only add their empty JSON keys.
fn judge(context: &Context, change: &Change, selection: Selection, out: &Path) -> Result<Report> {
    let Selection { plan, comparison } = selection;
    refuse_wrong_checkout(context, change)?;
    let history = context.open_history()?;
    let mut inputs = Inputs {
        context,
        change,
        project: comparison.as_ref(),
        plan: &plan,
        select_since: &|base, granularity| select_since(context, change, base, granularity),
        history: &history,
        out,
        unity_stop: None,
    };
    let mut report = new_report(context, Plan::unknown());
    report.add_warnings(&change.warnings);
    report.add_warnings(&plan.warnings);
    let mut remaining = gates::ALL.iter();
    for gate in remaining.by_ref() {
        if gate.add_judgement(&mut inputs, &mut report)?.is_break() {
            report.stopped_before_unity = true;
            break;
        }
    }
    remaining.try_for_each(|gate| gate.add_empty_data(&mut report))?;
    self_edits::add_notices(context, change, &mut report);
    report.affected = plan;
    // Freeing a large project takes a while, and nothing has to wait for it.
    rayon::spawn(move || drop(comparison));
    Ok(report)
}

/// Under GitHub's `pull_request_target`, the default checkout is the default branch and not the
/// pull request. Its tests would pass, and say nothing about the change.
fn refuse_wrong_checkout(context: &Context, change: &Change) -> Result<()> {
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
pub fn report_error(context: &Context, out_flag: Option<&Path>, error: &Error) {
    let mut report = new_report(context, Plan::unknown());
    report.findings.push(Finding::error(GateName::RUN, "run", error));
    let with_keys = gates::ALL.iter().try_for_each(|gate| gate.add_empty_data(&mut report));
    if with_keys.is_ok() {
        ReportWriter::for_error(context, out_flag).publish(&mut report);
    }
}

fn new_report(context: &Context, plan: Plan) -> Report {
    Report {
        run_url: context.ci.as_ref().and_then(|ci| ci.url.clone()),
        ..Report::new(&context.config.report, plan)
    }
}
