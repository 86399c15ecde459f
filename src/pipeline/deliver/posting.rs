//! Turns a report into the pull request's comment, and words what can go wrong with posting it.
//!
//! Start at [`post_comment`]. Which comment is edited, and whose text stays, is up to [`sticky`].

use std::fmt;

use crate::config::CommentPolicy;
use crate::console;
use crate::error::Error;
use crate::forge::sticky::{self, Create, Draft, Posted, State};
use crate::forge::{CiRun, JobIdentity};
use crate::job::Context;
use crate::report::{Report, Verdict, markdown};
use crate::words::short_commit;

/// The warning for a comment that the forge did not accept.
pub struct NotPosted<'a>(pub &'a Error);

impl fmt::Display for NotPosted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "The comment was not posted: {}. {}", self.0.describe(), self.0.hint())
    }
}

/// The warning for two jobs of one run that write the same comment.
pub struct SharedReportId<'a>(&'a str);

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
    pub fn shown_by(posted: Posted, report: &'a Report) -> Option<Self> {
        matches!(posted, Posted::KeptOtherJob | Posted::ReplacedOtherJob)
            .then_some(Self(&report.id))
    }
}

/// For `ci`, before it starts a long command: replaces the last run's verdict in the comment by a
/// notice. If this job is killed, that verdict would otherwise stay, and pass for this commit's.
pub fn mark_as_running(context: &Context) {
    let settings = &context.config.report;
    let may_comment = !context.dry_run && settings.comment != CommentPolicy::Never;
    let Some(ci) = context.ci.as_ref().filter(|_| may_comment) else { return };
    let Some(pull_request) = &ci.pull_request else { return };
    let link = ci.url.as_deref().and_then(markdown::link_target);
    let draft = Draft {
        id: settings.id.to_string(),
        writer: ci.job.clone(),
        text: format!(
            "⏳ **Running:** there is no result for {} yet. If this stays, the {} was stopped.\n",
            pull_request.head.as_deref().map_or("it", short_commit),
            link.map_or_else(|| "job".to_owned(), |url| format!("[job]({url})"))
        ),
        state: State::Running,
        create: Create::Never,
    };
    // If the forge cannot be reached, posting the report will say so.
    let _ = sticky::post(ci.platform, pull_request, &draft);
}

pub fn post_comment(context: &Context, ci: &CiRun, report: &mut Report, text: &str) {
    let Some((pull_request, mut draft)) =
        ci.pull_request.as_ref().zip(draft(report, text, &ci.job))
    else {
        return;
    };
    if context.config_is_refused {
        // The config could not be read, so `report.id` is a guess. An existing comment is edited,
        // but none is created: under a wrong id, no later run would ever correct it.
        draft.create = Create::Never;
    }
    match sticky::post(ci.platform, pull_request, &draft) {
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
pub fn draft(report: &Report, text: &str, writer: &JobIdentity) -> Option<Draft> {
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
