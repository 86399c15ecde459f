//! Posting a report that another job made, perhaps from a fork's code.
//!
//! The report supplies text to escape, and nothing else: the template, the link, the order of
//! runs and the pull request all come from this job's own checkout and event.

use std::path::Path;

use serde::Deserialize;

use super::{NOT_POSTED, draft, not_posted};
use crate::config::{CommentPolicy, Name};
use crate::error::{Code, Error, Result};
use crate::forge::github::SourceRun;
use crate::forge::sticky::{self, Draft, Posted};
use crate::forge::{CiRun, Review};
use crate::input::text;
use crate::job::Context;
use crate::pipeline::output::Template;
use crate::report::{REPORT_VERSION, Report, comment};
use crate::{files, gates};

const MAX_REPORT_BYTES: u64 = 256 * files::MIB;

pub struct Published {
    pub text: String,
    /// `None` in a dry run, and when it could not be posted.
    pub posted: Option<Posted>,
    pub warning: Option<String>,
}

/// The run that the report claims to be from.
enum Origin<'a> {
    Other(SourceRun),
    Own(&'a CiRun, &'a Review),
}

pub fn run(context: &Context, file: &Path) -> Result<Published> {
    let in_file = |error: Error| error.in_file(file.display());
    let mut report = parse(&files::read_or_stdin(file, MAX_REPORT_BYTES)?).map_err(in_file)?;
    let origin = Origin::of(context)?;
    if let Some(origin) = &origin {
        check_head(&report, origin.head()).map_err(in_file)?;
    }
    if context.config.report.comment == CommentPolicy::Never {
        report.comment = CommentPolicy::Never;
    }
    report.run_url = origin.as_ref().and_then(Origin::url);
    let text = render(context, &report)?;
    let outcome = match origin {
        _ if context.dry_run => Ok(None),
        Some(origin) => origin.post(&report, &text).map(Some),
        None => {
            return Err(Error::new(Code::Usage, "this job has no pull request to comment on")
                .with_hint("Run it in a `workflow_run` job or a pull request's own job, or pass --dry-run."));
        }
    };
    match outcome {
        Ok(posted) => Ok(Published { text, posted, warning: None }),
        Err(error) if context.config.report.comment_required => Err(error),
        Err(error) => Ok(Published { text, posted: None, warning: Some(not_posted(&error)) }),
    }
}

impl<'a> Origin<'a> {
    fn of(context: &'a Context) -> Result<Option<Self>> {
        let Some(ci) = &context.ci else {
            return Ok(None);
        };
        let own = ci.review.as_ref().map(|review| Self::Own(ci, review));
        Ok(SourceRun::detect()?.map(Self::Other).or(own))
    }

    fn head(&self) -> Option<&str> {
        match self {
            Self::Other(run) => Some(&run.head),
            Self::Own(_, review) => review.head.as_deref(),
        }
    }

    fn url(&self) -> Option<String> {
        match self {
            Self::Other(run) => run.url.clone(),
            Self::Own(ci, _) => ci.url.clone(),
        }
    }

    fn post(&self, report: &Report, text: &str) -> Result<Posted> {
        let Some(draft) = draft(report, text, None) else {
            return Ok(Posted::NotNeeded);
        };
        match self {
            Self::Other(source) => {
                let claimed = report.pull_request.as_ref().map(|request| request.number);
                source.post(claimed, &Draft { run: source.id, ..draft })
            }
            Self::Own(ci, review) => {
                sticky::post(ci.platform, review, &Draft { run: ci.run_id, ..draft })
            }
        }
    }
}

fn parse(bytes: &[u8]) -> Result<Report> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let json = text::decode(bytes)?;
    let not_a_report = |cause| Error::new(Code::Report, "this is not a report").caused_by(cause);
    let Versioned { version } = serde_json::from_str(&json).map_err(not_a_report)?;
    if version > REPORT_VERSION.into() {
        let message = format!("the report's format is version {version}");
        return Err(Error::new(Code::FormatVersion, message));
    }
    let mut report: Report = serde_json::from_str(&json).map_err(not_a_report)?;
    // The id goes into the marker, where nothing is escaped.
    if report.id.parse::<Name>().is_err() {
        return Err(Error::new(Code::Report, "the report's id is not a name"));
    }
    // That the first job could not comment is why this one runs.
    report.warnings.retain(|warning| !warning.starts_with(NOT_POSTED));
    report.findings.retain(|finding| finding.code != Some(Code::Comment));
    gates::ALL.iter().try_for_each(|gate| gate.restore_view(&mut report))?;
    report.conclude();
    Ok(report)
}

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
