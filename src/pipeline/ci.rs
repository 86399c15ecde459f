//! The whole job: select, judge each gate, report.

use std::path::{Path, PathBuf};

use super::output::Outputs;
use super::{plan_file, select};
use crate::affected::Plan;
use crate::config::CommentPolicy;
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

pub struct Finished {
    pub report: Report,
    pub comment: String,
}

pub fn run(context: &Context, options: Options) -> Result<Finished> {
    let out_flag = options.out.as_deref();
    let outputs = Outputs::new(context, out_flag)
        .inspect_err(|error| report_error(context, out_flag, error, false))?;
    let judged = selection(context, options.request, options.plan.as_deref())
        .and_then(|(change, plan)| judge(context, &change, plan, outputs.folder()));
    let mut report = judged.inspect_err(|error| report_error(context, out_flag, error, true))?;
    report.skipped_actions.extend(outputs.skipped_action());
    report.skipped_actions.extend(super::deliver::skipped_actions(context));
    let comment = outputs.publish(&mut report);
    Ok(Finished { report, comment })
}

fn selection(context: &Context, request: Request, plan: Option<&Path>) -> Result<(Change, Plan)> {
    if let Some(path) = plan {
        return plan_file::read(context, path, request);
    }
    let change = change::resolve(context, request)?;
    let plan = select::plan(context, &change, select::Options::default())?;
    Ok((change, plan))
}

/// Runs every gate, whatever the ones before it found.
fn judge(context: &Context, change: &Change, plan: Plan, out: &Path) -> Result<Report> {
    refuse_foreign_checkout(context, change)?;
    let history = context.open_history()?;
    let inputs = Inputs { context, change, plan: &plan, history: &history, out };
    let mut report = new_report(context, Plan::unknown());
    report.add_warnings(&change.warnings);
    report.add_warnings(&plan.warnings);
    for gate in gates::ALL {
        gate.add_judgement(&inputs, &mut report)?;
    }
    report.affected = plan;
    Ok(report)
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
    report.findings.push(Finding::error(GateName::RUN, "run", error));
    if !config_is_sound {
        report.comment = CommentPolicy::Never;
    }
    let with_keys = gates::ALL.iter().try_for_each(|gate| gate.add_empty_data(&mut report));
    if let Ok(outputs) = with_keys.and_then(|()| Outputs::built_in(context, out_flag)) {
        outputs.publish(&mut report);
    }
}

fn new_report(context: &Context, plan: Plan) -> Report {
    Report {
        run_url: context.ci.as_ref().and_then(|ci| ci.url.clone()),
        ..Report::new(&context.config.report, plan)
    }
}
