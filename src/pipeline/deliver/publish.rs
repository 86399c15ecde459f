//! `playcal-ci publish`: posts the comment for a report that another job wrote.
//!
//! A fork's pull request has no token that may comment, so a later, trusted job does it. The
//! fork's code could have written anything into `report.json`. Therefore the report supplies only
//! text, which is escaped. The template, the link, the order of runs and the pull request all come
//! from this job's own checkout and event.

use std::path::Path;

use super::posting::{NotPosted, SharedReportId, draft};
use crate::config::{CommentPolicy, Name};
use crate::error::{Code, Error, Result};
use crate::files::{self, VersionedJson};
use crate::forge::github::SourceRun;
use crate::forge::sticky::{self, Posted};
use crate::forge::{CiRun, Platform, PullRequestAddress};
use crate::gates;
use crate::input::text;
use crate::job::Context;
use crate::pipeline::template::Template;
use crate::report::{REPORT_VERSION, Report, comment};

const MAX_REPORT_BYTES: u64 = 256 * files::MIB;
const FORMAT: VersionedJson = VersionedJson {
    name: "report",
    version: REPORT_VERSION,
    damaged: (Code::Report, "this is not a report"),
};

pub struct Published {
    pub text: String,
    /// `None` in a dry run, and when it could not be posted.
    pub posted: Option<Posted>,
    pub warning: Option<String>,
}

/// The run that the report claims to be from.
enum Origin<'a> {
    /// An earlier workflow run, whose end started this `workflow_run` job.
    Other(SourceRun),
    /// An earlier job of this same run.
    Own(&'a CiRun, &'a PullRequestAddress),
}

pub fn run(context: &Context, file: &Path) -> Result<Published> {
    let in_file = |error: Error| error.in_file(file.display());
    let json = text::read_file(file, MAX_REPORT_BYTES, file.display())?;
    let mut report = parse(&json).map_err(in_file)?;
    let origin = Origin::of(context)?;
    if let Some(origin) = &origin {
        check_head(&report, origin.head()).map_err(in_file)?;
    }
    if context.config.report.comment == CommentPolicy::Never {
        report.comment = CommentPolicy::Never;
    }
    report.run_url = origin.as_ref().and_then(Origin::url);
    // On GitLab the address of `report.html` names the job that made it, which we do not know.
    let run_url = report.run_url.as_deref().filter(|_| context.is_on_github());
    report.html_url = run_url.map(|url| Platform::GitHub.artifact_url(url, "report.html"));
    let text = render(context, &report)?;
    let posting = match origin {
        _ if context.dry_run => Ok(None),
        Some(origin) => origin.post(&report, &text).map(Some),
        None => {
            return Err(Error::new(Code::Usage, "this job has no pull request to comment on")
                .with_hint("Run it in a `workflow_run` job or a pull request's own job, or pass --dry-run."));
        }
    };
    match posting {
        Ok(posted) => {
            let shared = posted.and_then(|posted| SharedReportId::shown_by(posted, &report));
            Ok(Published { text, posted, warning: shared.map(|it| it.to_string()) })
        }
        Err(error) if context.config.report.comment_required => Err(error),
        Err(error) => {
            Ok(Published { text, posted: None, warning: Some(NotPosted(&error).to_string()) })
        }
    }
}

impl<'a> Origin<'a> {
    fn of(context: &'a Context) -> Result<Option<Self>> {
        let Some(ci) = &context.ci else {
            return Ok(None);
        };
        let own = ci.pull_request.as_ref().map(|pull_request| Self::Own(ci, pull_request));
        Ok(SourceRun::detect()?.map(Self::Other).or(own))
    }

    fn head(&self) -> Option<&str> {
        match self {
            Self::Other(run) => Some(&run.head),
            Self::Own(_, pull_request) => pull_request.head.as_deref(),
        }
    }

    fn url(&self) -> Option<String> {
        match self {
            Self::Other(run) => run.url.clone(),
            Self::Own(ci, _) => ci.url.clone(),
        }
    }

    fn post(&self, report: &Report, text: &str) -> Result<Posted> {
        let writer = match self {
            Self::Other(source) => &source.identity,
            Self::Own(ci, _) => &ci.job,
        };
        let Some(draft) = draft(report, text, writer) else {
            return Ok(Posted::NotNeeded);
        };
        match self {
            Self::Other(source) => {
                let claimed = report.pull_request.as_ref().map(|request| request.number);
                source.post(claimed, &draft)
            }
            Self::Own(ci, pull_request) => sticky::post(ci.platform, pull_request, &draft),
        }
    }
}

fn parse(json: &str) -> Result<Report> {
    let mut report: Report = FORMAT.parse(json.as_bytes())?;
    // The id goes into the comment's hidden marker, where nothing is escaped.
    if report.id.parse::<Name>().is_err() {
        return Err(Error::new(Code::Report, "the report's id is not a name"));
    }
    forget_failed_post(&mut report);
    gates::ALL.iter().try_for_each(|gate| gate.restore_view(&mut report))?;
    report.conclude();
    Ok(report)
}

/// The job that wrote the report could not comment, which is the very reason for this job. So its
/// complaint about that does not belong in the comment.
fn forget_failed_post(report: &mut Report) {
    // Reports of version 0.2.0 have the warning, but not the key that identifies it.
    let written_by_0_2 = || {
        report.warnings.iter().find(|it| it.starts_with("The comment was not posted: ")).cloned()
    };
    let complaint = report.comment_warning.take().or_else(written_by_0_2);
    report.warnings.retain(|warning| Some(warning) != complaint.as_ref());
    report.findings.retain(|finding| finding.code != Some(Code::Comment));
}

/// Refuses a report about another commit than the one that its run was for.
fn check_head(report: &Report, expected: Option<&str>) -> Result<()> {
    let of_request = report.pull_request.as_ref().and_then(|request| request.head.as_deref());
    let found = of_request.or(report.affected.head.as_deref());
    match expected {
        Some(expected) if found != Some(expected) => {
            let found = found.unwrap_or("no commit");
            let message = format!("the report is for {found:.64}, but the run was for {expected}");
            Err(Error::new(Code::Report, message))
        }
        _ => Ok(()),
    }
}

fn render(context: &Context, report: &Report) -> Result<String> {
    let Some(path) = &context.config.report.template else {
        return comment::render(report, None, comment::MAX_BYTES);
    };
    let Template { name, source } = Template::read(context, path)?;
    comment::render(report, Some(&source), comment::MAX_BYTES).map_err(|error| error.in_file(name))
}
