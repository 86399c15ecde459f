//! Keeping one comment per id, whatever the order and the luck of the runs that write it.

use serde::Serialize;

use super::failure::Failure;
use super::http::Api;
use super::marker::Marker;
use super::retry::Session;
use super::thread::{Comment, Thread};
use super::{Platform, Review};
use crate::console;
use crate::error::Result;

/// How often the comment may turn out to be deleted while it is being written.
const MAX_VANISHED: usize = 3;

/// What a run wants its comment to say.
#[derive(Clone, Debug)]
pub struct Draft {
    pub id: String,
    pub run: Option<u64>,
    pub text: String,
    /// Start a comment only for a problem, but still correct an earlier one.
    pub only_problems: bool,
    pub has_problems: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Posted {
    Created,
    Updated,
    Unchanged,
    /// A newer run or commit has the word.
    Superseded,
    NotNeeded,
}

impl Posted {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Created => "Posted the comment.",
            Self::Updated => "Updated the comment.",
            Self::Unchanged => "The comment is up to date.",
            Self::Superseded => "Posted no comment: a newer run or commit speaks for the change.",
            Self::NotNeeded => "Posted no comment: the report calls for none.",
        }
    }
}

pub fn post(platform: Platform, review: &Review, draft: &Draft) -> Result<Posted> {
    let session = Session::new(Api::connect(platform)?);
    post_in(&session, review, draft)
        .map_err(|failure| failure.into_error(platform, review.from_fork))
}

pub(super) fn post_in(
    session: &Session,
    review: &Review,
    draft: &Draft,
) -> Result<Posted, Failure> {
    let marker = Marker { id: draft.id.clone(), run: draft.run, head: review.head.clone() };
    let text = console::redact(&draft.text);
    let text = match session.api.platform {
        Platform::GitHub => text,
        Platform::GitLab => without_quick_actions(&text),
    };
    let mut sticky = Sticky {
        thread: Thread::new(session, review),
        body: format!("{marker}\n{text}"),
        marker,
        author: None,
    };
    let mut own = sticky.own_comments()?;
    let mut vanished = 0;
    loop {
        let mut created = None;
        if own.is_empty() {
            if draft.only_problems && !draft.has_problems {
                return Ok(Posted::NotNeeded);
            }
            // A newer run that was green has left no comment to hold this one back.
            if draft.only_problems && sticky.thread.has_moved_on(review.head.as_deref()) {
                return Ok(Posted::Superseded);
            }
            own = sticky.create()?;
            created = Some(Posted::Created);
        }
        match sticky.settle(&own) {
            Ok(Posted::Unchanged) => return Ok(created.unwrap_or(Posted::Unchanged)),
            Err(failure) if failure.is_not_found() && vanished < MAX_VANISHED => {
                own.remove(0);
                vanished += 1;
            }
            outcome => return outcome,
        }
    }
}

struct Sticky<'a> {
    thread: Thread<'a>,
    marker: Marker,
    body: String,
    /// Asked for only once there is a marked comment whose author matters.
    author: Option<String>,
}

impl Sticky<'_> {
    fn marked_comments(&self) -> Result<Vec<Comment>, Failure> {
        self.thread.list(|comment| {
            Marker::split(comment.body()).is_some_and(|(marker, _)| marker.id == self.marker.id)
        })
    }

    fn own_comments(&mut self) -> Result<Vec<Comment>, Failure> {
        let marked = self.marked_comments()?;
        self.own_among(marked)
    }

    /// Anybody can paste the marker.
    fn own_among(&mut self, mut marked: Vec<Comment>) -> Result<Vec<Comment>, Failure> {
        if self.author.is_none() && !marked.is_empty() {
            self.author = self.thread.own_name()?;
        }
        marked.retain(|comment| {
            let authors = comment.author().zip(self.author.as_deref());
            authors.is_some_and(|(author, own)| author.eq_ignore_ascii_case(own))
        });
        Ok(marked)
    }

    /// Returns the own comments that exist afterwards, of which there is at least one.
    fn create(&mut self) -> Result<Vec<Comment>, Failure> {
        loop {
            match self.thread.create(&self.body) {
                Ok(created) => return Ok(self.with_rivals(created)),
                Err(failure) => self.thread.session.wait_out(failure)?,
            }
            // The write may have landed although its answer was lost.
            let marked = self.marked_comments()?;
            let landed =
                marked.iter().rfind(|comment| same_text(comment.body(), &self.body)).cloned();
            let own = self.own_among(marked)?;
            match landed {
                _ if !own.is_empty() => return Ok(own),
                // An app's token cannot tell its name, but only this run knew this text.
                Some(landed) => return Ok(self.with_rivals(landed)),
                None => {}
            }
        }
    }

    /// `created`, and what runs that raced this one created too.
    fn with_rivals(&mut self, created: Comment) -> Vec<Comment> {
        if let Some(author) = created.author() {
            self.author = Some(author.to_owned());
        }
        // The comment stands, so a failure now only leaves the tidying to the next run.
        let mut own = self.own_comments().unwrap_or_default();
        if let Err(place) = own.binary_search_by_key(&created.id, |comment| comment.id) {
            own.insert(place, created);
        }
        own
    }

    /// Puts the newest run's text into the oldest comment, and deletes the others.
    /// Racing runs agree on the oldest, so between them they never delete all.
    fn settle(&self, own: &[Comment]) -> Result<Posted, Failure> {
        let Some((oldest, duplicates)) = own.split_first() else {
            return Ok(Posted::NotNeeded);
        };
        let newer = own
            .iter()
            .filter_map(|comment| Some((Marker::split(comment.body())?.0, comment.body())))
            .filter(|(marker, _)| marker.is_newer_than(&self.marker))
            .max_by_key(|(marker, _)| marker.run);
        let body = newer.as_ref().map_or(self.body.as_str(), |(_, body)| body);
        let is_current = says_the_same(oldest.body(), body);
        if !is_current {
            self.thread.update(oldest.id, body)?;
        }
        for duplicate in duplicates {
            if let Err(failure) = self.thread.delete(duplicate.id) {
                let error = failure.into_error(self.thread.session.api.platform, false);
                console::warn(&format!("A duplicate comment could not be deleted: {error}."));
                break;
            }
        }
        Ok(match (newer, is_current) {
            (Some(_), _) => Posted::Superseded,
            (None, true) => Posted::Unchanged,
            (None, false) => Posted::Updated,
        })
    }
}

/// Whether readers would see no difference. A new commit always counts as one, so that its
/// run is on record against slower runs of the commits before it.
fn says_the_same(old: &str, new: &str) -> bool {
    let both = Marker::split(old).zip(Marker::split(new));
    both.is_some_and(|((old, old_text), (new, new_text))| {
        old.head == new.head && same_text(old_text, new_text)
    })
}

/// Servers drop carriage returns and trailing space.
fn same_text(one: &str, other: &str) -> bool {
    one.trim_end().lines().eq(other.trim_end().lines())
}

/// GitLab runs a line such as `/merge` as the token's user. The renderer escapes users' text,
/// but a template's own lines come from the change under review too.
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
