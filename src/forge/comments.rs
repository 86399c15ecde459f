//! The API calls that list, create, edit and delete one pull request's comments.
//!
//! [`Comments`] hides how GitHub's and GitLab's routes and JSON differ. It does not decide which
//! comment to write; `sticky` does.

use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::Failure;
use super::reply::Reply;
use super::retry::Session;
use super::variables::var;
use super::{Platform, PullRequestAddress};

/// A page has a hundred comments. GitHub allows a pull request 2,500 comments and GitLab 5,000,
/// so only a server that pages in a circle reaches this.
const MAX_PAGES: usize = 200;
/// The author of comments that are written with a GitHub workflow's own token.
const ACTIONS_BOT: &str = "github-actions[bot]";

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub id: u64,
    body: Option<String>,
    /// Null for a deleted account.
    #[serde(alias = "author")]
    user: Option<Account>,
    /// GitLab lists its own notices, such as "added 1 commit", among the comments.
    #[serde(default)]
    system: bool,
}

/// GitHub calls an account's name `login`, and GitLab `username`.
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

pub struct Comments<'a> {
    pub session: &'a Session,
    /// The route of the pull request itself.
    pull_request_route: String,
    /// The route at which comments are listed and created.
    list_route: String,
    /// With `/ID` appended, the route of one comment.
    comment_route: String,
}

impl<'a> Comments<'a> {
    pub fn new(session: &'a Session, pull_request: &PullRequestAddress) -> Self {
        let PullRequestAddress { project, number, .. } = pull_request;
        match session.api.platform {
            Platform::GitHub => Self {
                session,
                pull_request_route: format!("/repos/{project}/pulls/{number}"),
                list_route: format!("/repos/{project}/issues/{number}/comments"),
                comment_route: format!("/repos/{project}/issues/comments"),
            },
            Platform::GitLab => {
                let pull_request_route =
                    format!("/projects/{}/merge_requests/{number}", encode(project));
                let notes = format!("{pull_request_route}/notes");
                Self {
                    session,
                    pull_request_route,
                    list_route: notes.clone(),
                    comment_route: notes,
                }
            }
        }
    }

    /// Whether someone has pushed to the pull request since `head`. False if that cannot be found out.
    pub fn has_newer_commit(&self, head: Option<&str>) -> bool {
        let reply = self.session.api.send(&Method::GET, &self.pull_request_route, None);
        let json: Value = reply.ok().and_then(|reply| reply.json().ok()).unwrap_or_default();
        // GitHub's field, or else GitLab's.
        let current = json["head"]["sha"].as_str().or(json["sha"].as_str());
        current.zip(head).is_some_and(|(current, head)| current != head)
    }

    /// The comments that `keep` accepts, from all pages, oldest first.
    pub fn list(&self, keep: impl Fn(&Comment) -> bool) -> Result<Vec<Comment>, Failure> {
        let mut kept = Vec::new();
        // We count the pages ourselves instead of following the `Link` header. GitLab puts its
        // public host name there, which the runner may be unable to reach.
        for page in 1..=MAX_PAGES {
            let route = format!("{}?per_page=100&page={page}", self.list_route);
            let reply = self.session.send(&Method::GET, &route, None)?;
            let comments = reply.json::<Vec<Comment>>()?.into_iter();
            kept.extend(comments.filter(|comment| !comment.system && keep(comment)));
            if !has_next_page(&reply) {
                kept.sort_by_key(|comment| comment.id);
                // GitLab lists the newest first. A comment that is added while we read shifts the
                // others, so that one of them appears on two pages.
                kept.dedup_by_key(|comment| comment.id);
                return Ok(kept);
            }
        }
        Err(Failure::BadAnswer(format!(
            "the comments fill more than the limit of {MAX_PAGES} pages"
        )))
    }

    /// This is not retried: a request that seems to have failed may still have created the
    /// comment. The caller has to list the comments before it tries again.
    pub fn create(&self, body: &str) -> Result<Comment, Failure> {
        let fields = json!({ "body": body });
        Ok(self.session.api.send(&Method::POST, &self.list_route, Some(&fields))?.json()?)
    }

    pub fn update(&self, id: u64, body: &str) -> Result<(), Failure> {
        let method = match self.session.api.platform {
            Platform::GitHub => Method::PATCH,
            Platform::GitLab => Method::PUT,
        };
        let route = format!("{}/{id}", self.comment_route);
        self.session.send(&method, &route, Some(&json!({ "body": body }))).map(drop)
    }

    /// A comment that is already gone counts as deleted.
    pub fn delete(&self, id: u64) -> Result<(), Failure> {
        match self.session.send(&Method::DELETE, &format!("{}/{id}", self.comment_route), None) {
            Err(failure) if !failure.is_not_found() => Err(failure),
            _ => Ok(()),
        }
    }

    /// The account name under which our token writes, or `None` if the platform will not say.
    pub fn own_name(&self) -> Result<Option<String>, Failure> {
        if let Some(name) = var("PLAYCAL_COMMENT_AUTHOR") {
            return Ok(Some(name));
        }
        match self.session.send(&Method::GET, "/user", None) {
            Ok(reply) => Ok(reply.json::<Account>()?.name().map(str::to_owned)),
            // GitHub does not let a workflow's own token ask who it is.
            Err(Failure::Refused { .. }) => {
                Ok((self.session.api.platform == Platform::GitHub).then(|| ACTIONS_BOT.to_owned()))
            }
            Err(failure) => Err(failure),
        }
    }
}

/// Only the headers can tell. GitLab may send a short page although more follow, and Gitea ignores
/// paging and sends the whole list as every page.
fn has_next_page(reply: &Reply) -> bool {
    let links = reply.headers.get_all("link").iter();
    let mut links = links.filter_map(|link| link.to_str().ok());
    reply.header("x-next-page").is_some() || links.any(|link| link.contains("rel=\"next\""))
}

/// Percent-encodes `text` as one segment of a URL's path, or one value of its query.
pub fn encode(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}
