//! The comments of one pull request or merge request, in the same shape on both platforms.

use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::Failure;
use super::http::Reply;
use super::retry::Session;
use super::variables::var;
use super::{Platform, Review};

/// Of a hundred comments each. GitHub ends a thread at 2,500 and GitLab at 5,000.
const MAX_PAGES: usize = 200;
/// The author of what is written with a workflow's own token, which may not ask who it is.
const ACTIONS_BOT: &str = "github-actions[bot]";

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub id: u64,
    body: Option<String>,
    /// Null for a deleted account.
    #[serde(alias = "author")]
    user: Option<Account>,
    #[serde(default)]
    system: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct Account {
    login: Option<String>,
    username: Option<String>,
}

impl Account {
    fn name(&self) -> Option<&str> {
        self.login.as_deref().or(self.username.as_deref())
    }
}

impl Comment {
    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    pub fn author(&self) -> Option<&str> {
        self.user.as_ref()?.name()
    }
}

pub struct Thread<'a> {
    pub session: &'a Session,
    /// The pull request or merge request itself.
    review: String,
    /// Where comments are listed and created.
    collection: String,
    /// What a comment's id follows.
    items: String,
}

impl<'a> Thread<'a> {
    pub fn new(session: &'a Session, review: &Review) -> Self {
        let Review { project, number, .. } = review;
        match session.api.platform {
            Platform::GitHub => Self {
                session,
                review: format!("/repos/{project}/pulls/{number}"),
                collection: format!("/repos/{project}/issues/{number}/comments"),
                items: format!("/repos/{project}/issues/comments"),
            },
            Platform::GitLab => {
                let review = format!("/projects/{}/merge_requests/{number}", encode(project));
                let notes = format!("{review}/notes");
                Self { session, review, collection: notes.clone(), items: notes }
            }
        }
    }

    /// Whether the source branch is known to have another commit than `head` by now.
    pub fn has_moved_on(&self, head: Option<&str>) -> bool {
        let reply = self.session.api.send(&Method::GET, &self.review, None);
        let review: Value = reply.and_then(|reply| reply.json()).unwrap_or_default();
        let current = review["head"]["sha"].as_str().or(review["sha"].as_str());
        current.zip(head).is_some_and(|(current, head)| current != head)
    }

    /// The comments that `keep` accepts, from all pages, oldest first.
    pub fn list(&self, keep: impl Fn(&Comment) -> bool) -> Result<Vec<Comment>, Failure> {
        let mut kept = Vec::new();
        // Pages are counted here: a `Link` may name a host that the runner cannot reach.
        for page in 1..=MAX_PAGES {
            let route = format!("{}?per_page=100&page={page}", self.collection);
            let reply = self.session.send(&Method::GET, &route, None)?;
            let comments = reply.json::<Vec<Comment>>()?.into_iter();
            kept.extend(comments.filter(|comment| !comment.system && keep(comment)));
            if !has_next_page(&reply) {
                kept.sort_by_key(|comment| comment.id);
                // A new note pushes GitLab's pages along, so one can be seen twice.
                kept.dedup_by_key(|comment| comment.id);
                return Ok(kept);
            }
        }
        Err(Failure::Unusable(format!(
            "the comments fill more than the limit of {MAX_PAGES} pages"
        )))
    }

    /// Sent once only: after a failure the comment may exist all the same.
    pub fn create(&self, body: &str) -> Result<Comment, Failure> {
        let fields = json!({ "body": body });
        self.session.api.send(&Method::POST, &self.collection, Some(&fields))?.json()
    }

    pub fn update(&self, id: u64, body: &str) -> Result<(), Failure> {
        let method = match self.session.api.platform {
            Platform::GitHub => Method::PATCH,
            Platform::GitLab => Method::PUT,
        };
        let route = format!("{}/{id}", self.items);
        self.session.send(&method, &route, Some(&json!({ "body": body }))).map(drop)
    }

    pub fn delete(&self, id: u64) -> Result<(), Failure> {
        match self.session.send(&Method::DELETE, &format!("{}/{id}", self.items), None) {
            Err(failure) if !failure.is_not_found() => Err(failure),
            _ => Ok(()),
        }
    }

    /// The name under which the token writes, if that can be told.
    pub fn own_name(&self) -> Result<Option<String>, Failure> {
        if let Some(name) = var("PLAYCAL_COMMENT_AUTHOR") {
            return Ok(Some(name));
        }
        match self.session.send(&Method::GET, "/user", None) {
            Ok(reply) => Ok(reply.json::<Account>()?.name().map(str::to_owned)),
            Err(Failure::Refused { .. }) => {
                Ok((self.session.api.platform == Platform::GitHub).then(|| ACTIONS_BOT.to_owned()))
            }
            Err(failure) => Err(failure),
        }
    }
}

/// A page's length says nothing: GitLab's can be short, and Gitea's is always the whole list.
fn has_next_page(reply: &Reply) -> bool {
    let links = reply.headers.get_all("link").iter();
    let mut links = links.filter_map(|link| link.to_str().ok());
    reply.header("x-next-page").is_some() || links.any(|link| link.contains("rel=\"next\""))
}

/// `text` as one part of a path or a query.
pub fn encode(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}
