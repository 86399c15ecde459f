//! Keeps one comment for each report id on a pull request, and edits it on later runs.
//!
//! Start at [`post`]. Several runs can write at once, they can finish in any order, and any request
//! can fail after it took effect. Two rules make the result the same in all those cases. The
//! comment that stays is the oldest one. The text that stays is the newest run's, and of several
//! jobs in that run, the text of the one with the worst verdict.

use serde::Serialize;

use super::comments::{Comment, Comments};
use super::failure::Failure;
use super::http::Api;
use super::marker::CommentMarker;
pub use super::marker::State;
use super::retry::Session;
use super::{JobIdentity, Platform, PullRequestAddress};
use crate::console;
use crate::error::Result;

/// How often we start again because someone deleted the comment that we were about to edit.
const MAX_RESTARTS: usize = 3;

/// What a run wants its comment to say.
#[derive(Clone, Debug)]
pub struct Draft {
    /// The report's id. Each id has a comment of its own.
    pub id: String,
    /// The job that made the report.
    pub writer: JobIdentity,
    pub text: String,
    pub state: State,
    pub create: Create,
}

/// When a comment is created if there is none yet. An existing one is always edited, so that it
/// never shows an outcome that no longer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Create {
    Always,
    ForProblems,
    Never,
}

/// What became of a [`Draft`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Posted {
    Created,
    Updated,
    /// The comment already had this text.
    Unchanged,
    /// The draft is out of date: a newer run has written the comment, or there is a newer commit.
    Superseded,
    /// Another job of this run uses the same id, and its worse verdict was left in the comment.
    KeptOtherJob,
    /// Another job of this run uses the same id, and its verdict, which was no worse, was replaced.
    ReplacedOtherJob,
    /// The comment policy asks for no comment.
    NotNeeded,
}

impl Posted {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Created => "Posted the comment.",
            Self::Updated | Self::ReplacedOtherJob => "Updated the comment.",
            Self::KeptOtherJob => "Posted no comment: it shows another job's worse result.",
            Self::Unchanged => "The comment is up to date.",
            Self::Superseded => "Posted no comment: there is a newer run or commit.",
            Self::NotNeeded => "Posted no comment: none is needed.",
        }
    }
}

/// Creates or edits the comment for `draft.id` on `pull_request`.
pub fn post(
    platform: Platform,
    pull_request: &PullRequestAddress,
    draft: &Draft,
) -> Result<Posted> {
    let session = Session::new(Api::connect(platform)?);
    post_in(&session, pull_request, draft)
        .map_err(|failure| failure.into_error(platform, pull_request.from_fork))
}

/// As [`post`], for a caller that has already made requests, which count towards the retry limits.
pub(super) fn post_in(
    session: &Session,
    pull_request: &PullRequestAddress,
    draft: &Draft,
) -> Result<Posted, Failure> {
    let mut writer = CommentWriter::new(session, pull_request, draft);
    let mut own = writer.own_comments()?;
    let mut restarts = 0;
    loop {
        let is_new = own.is_empty();
        if is_new {
            if let Some(skipped) = reason_not_to_create(&writer.comments, pull_request, draft) {
                return Ok(skipped);
            }
            own = writer.create()?;
        }
        match writer.merge_into_oldest(&own) {
            Ok(Posted::Unchanged) if is_new => return Ok(Posted::Created),
            // Someone deleted the oldest comment after we listed it. Go on with the others.
            Err(failure) if failure.is_not_found() && restarts < MAX_RESTARTS => {
                own.remove(0);
                restarts += 1;
            }
            outcome => return outcome,
        }
    }
}

fn reason_not_to_create(
    comments: &Comments,
    pull_request: &PullRequestAddress,
    draft: &Draft,
) -> Option<Posted> {
    match draft.create {
        Create::Always => None,
        // Suppose that a newer commit has already passed. Under this policy its run left no comment
        // to show that, and our failure would stay on the pull request. So ask for the current commit.
        Create::ForProblems if draft.state.is_problem() => {
            comments.has_newer_commit(pull_request.head.as_deref()).then_some(Posted::Superseded)
        }
        Create::ForProblems | Create::Never => Some(Posted::NotNeeded),
    }
}

struct CommentWriter<'a> {
    comments: Comments<'a>,
    marker: CommentMarker,
    /// The marker and the draft's text.
    body: String,
    /// The account that our token writes as. Finding out costs a request, so this stays `None`
    /// until there is a comment whose author has to be checked.
    own_name: Option<String>,
}

impl<'a> CommentWriter<'a> {
    fn new(session: &'a Session, pull_request: &PullRequestAddress, draft: &Draft) -> Self {
        let marker = CommentMarker {
            id: draft.id.clone(),
            writer: draft.writer.clone(),
            state: Some(draft.state),
            head: pull_request.head.clone(),
        };
        let text = console::redact(&draft.text);
        let text = match session.api.platform {
            Platform::GitHub => text,
            Platform::GitLab => without_quick_actions(&text),
        };
        let body = format!("{marker}\n{text}");
        Self { comments: Comments::new(session, pull_request), marker, body, own_name: None }
    }

    /// The comments that start with a marker of our id, whoever wrote them. Oldest first.
    fn marked_comments(&self) -> Result<Vec<Comment>, Failure> {
        self.comments.list(|comment| {
            CommentMarker::split(comment.body())
                .is_some_and(|(marker, _)| marker.id == self.marker.id)
        })
    }

    fn own_comments(&mut self) -> Result<Vec<Comment>, Failure> {
        let marked = self.marked_comments()?;
        self.keep_own(marked)
    }

    /// Anyone can paste our marker into a comment, so the author has to match as well.
    fn keep_own(&mut self, mut marked: Vec<Comment>) -> Result<Vec<Comment>, Failure> {
        if self.own_name.is_none() && !marked.is_empty() {
            self.own_name = self.comments.own_name()?;
        }
        marked.retain(|comment| {
            let names = comment.author().zip(self.own_name.as_deref());
            names.is_some_and(|(author, own_name)| author.eq_ignore_ascii_case(own_name))
        });
        Ok(marked)
    }

    /// Creates the comment. Returns our comments that exist afterwards, which are at least one.
    fn create(&mut self) -> Result<Vec<Comment>, Failure> {
        loop {
            match self.comments.create(&self.body) {
                Ok(created) => return Ok(self.own_comments_including(created)),
                Err(failure) => self.comments.session.pause_or_give_up(failure)?,
            }
            // The server may have created the comment although its answer was lost.
            let marked = self.marked_comments()?;
            let with_our_text =
                marked.iter().rfind(|comment| same_text(comment.body(), &self.body)).cloned();
            let own = self.keep_own(marked)?;
            if !own.is_empty() {
                return Ok(own);
            }
            // A GitHub App's token cannot ask for its own name, so its comment is not recognised
            // by the author. But only this run knew the exact text, so that identifies it too.
            if let Some(created) = with_our_text {
                return Ok(self.own_comments_including(created));
            }
        }
    }

    /// Lists again after creating, because another run may have created a comment at the same time.
    fn own_comments_including(&mut self, created: Comment) -> Vec<Comment> {
        if let Some(author) = created.author() {
            self.own_name = Some(author.to_owned());
        }
        // Our comment exists. If listing fails, the worst outcome is a duplicate, which the next
        // run deletes.
        let mut own = self.own_comments().unwrap_or_default();
        if let Err(position) = own.binary_search_by_key(&created.id, |comment| comment.id) {
            own.insert(position, created);
        }
        own
    }

    /// Puts the text that should stay into the oldest comment, and deletes the others. Runs that do
    /// this at the same time all keep the same comment, so together they never delete every one.
    fn merge_into_oldest(&self, own: &[Comment]) -> Result<Posted, Failure> {
        let Some((oldest, duplicates)) = own.split_first() else {
            return Ok(Posted::NotNeeded);
        };
        let (body, if_updated) = self.text_that_stays(own);
        let needs_update = !says_the_same(oldest.body(), body);
        if needs_update {
            self.comments.update(oldest.id, body)?;
        }
        self.delete(duplicates);
        Ok(if if_updated == Posted::Updated && !needs_update {
            Posted::Unchanged
        } else {
            if_updated
        })
    }

    /// Chooses between our own body and those that other runs and jobs have written.
    fn text_that_stays<'c>(&'c self, own: &'c [Comment]) -> (&'c str, Posted) {
        let written = own.iter().map(Comment::body).filter(|body| !same_text(body, &self.body));
        let written: Vec<(CommentMarker, &str)> =
            written.filter_map(|body| Some((CommentMarker::split(body)?.0, body))).collect();

        let of_newer_runs = written.iter().filter(|(marker, _)| marker.is_newer_than(&self.marker));
        if let Some((_, body)) = of_newer_runs.max_by_key(|(it, _)| (it.writer.run, it.state)) {
            return (body, Posted::Superseded);
        }
        let of_other_jobs =
            written.iter().filter(|(it, _)| it.is_verdict_of_other_job(&self.marker));
        match of_other_jobs.max_by_key(|(marker, _)| marker.state) {
            Some((worst, body)) if worst.state > self.marker.state => (body, Posted::KeptOtherJob),
            Some(_) => (&self.body, Posted::ReplacedOtherJob),
            None => (&self.body, Posted::Updated),
        }
    }

    /// A failure only warns, since the comment that matters has been written.
    fn delete(&self, duplicates: &[Comment]) {
        let deleted = duplicates.iter().try_for_each(|comment| self.comments.delete(comment.id));
        if let Err(failure) = deleted {
            let error = failure.into_error(self.comments.session.api.platform, false);
            console::warn(&format!("A duplicate comment could not be deleted: {error}."));
        }
    }
}

/// Whether editing `old` into `new` can be skipped, because readers would see the same text.
///
/// In two cases the hidden marker has to be renewed even so:
/// - There is a new commit. If the marker kept the old run's id, a slow run of an earlier commit
///   could later overwrite the comment.
/// - The verdict is a problem. If the marker kept the old run's id, a passing job of this run would
///   take the problem for an earlier run's, and replace it.
fn says_the_same(old: &str, new: &str) -> bool {
    let both = CommentMarker::split(old).zip(CommentMarker::split(new));
    both.is_some_and(|((old, old_text), (new, new_text))| {
        let marks_problem_anew = new.state.is_some_and(State::is_problem) && old != new;
        old.head == new.head && !marks_problem_anew && same_text(old_text, new_text)
    })
}

/// Ignores carriage returns and trailing space, which servers remove when they store a comment.
fn same_text(one: &str, other: &str) -> bool {
    one.trim_end().lines().eq(other.trim_end().lines())
}

/// GitLab runs a line such as `/merge` as a command of the token's user. The report escapes the
/// values that it puts into the template, but a merge request can also edit the template itself.
/// So every line that starts with a slash gets an invisible character in front.
fn without_quick_actions(text: &str) -> String {
    let text = text.replace('\r', "");
    let lines = text.split_inclusive('\n').map(|line| {
        if line.trim_start().starts_with('/') {
            line.replacen('/', "\u{200b}/", 1)
        } else {
            line.to_owned()
        }
    });
    lines.collect()
}
