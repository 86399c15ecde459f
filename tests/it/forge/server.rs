//! A loopback server with the comment API of GitHub or GitLab, and their ways of failing.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response};

pub const TOKEN: &str = "made-up-token-for-tests";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    GitHub,
    GitLab,
}

pub const BOTH: [Flavour; 2] = [Flavour::GitHub, Flavour::GitLab];

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    /// `None` is a deleted account.
    pub author: Option<String>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Answer {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({ "message": message }))
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    Answer(Answer),
    /// Does what was asked, and then answers 502.
    LoseAnswer,
    Hang,
    /// Another run's comment arrives just ahead of this request.
    Rival(String),
    /// Somebody deletes every comment just ahead of this request.
    Wipe,
}

#[derive(Default)]
pub struct State {
    pub comments: Vec<Comment>,
    /// Each waits for the next request of its kind: `list`, `create`, `update`, `delete` or `other`.
    pub faults: VecDeque<(&'static str, Fault)>,
    pub log: Vec<(&'static str, String)>,
    /// What the token writes as.
    pub login: String,
    /// Whether the token may ask for that name. A workflow's token may not.
    pub tells_login: bool,
    pub pulls: Vec<Value>,
    last_id: u64,
    hanging: Vec<Request>,
}

pub struct Server {
    pub flavour: Flavour,
    listener: Arc<tiny_http::Server>,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(flavour: Flavour) -> Self {
        let is_gitlab = flavour == Flavour::GitLab;
        let state = Arc::new(Mutex::new(State {
            login: if is_gitlab { "project_42_bot" } else { "github-actions[bot]" }.to_owned(),
            tells_login: is_gitlab,
            // Real ids do not fit 32 bits.
            last_id: 1 << 33,
            ..State::default()
        }));
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (incoming, shared) = (Arc::clone(&listener), Arc::clone(&state));
        std::thread::spawn(move || {
            for request in incoming.incoming_requests() {
                shared.lock().unwrap().serve(flavour, request);
            }
        });
        Self { flavour, listener, state }
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.listener.server_addr())
    }

    /// Under a prefix, as on an Enterprise or self-managed server.
    pub fn url(&self) -> String {
        self.origin() + prefix(self.flavour)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn fail(&self, kind: &'static str, fault: Fault) -> &Self {
        self.state().faults.push_back((kind, fault));
        self
    }

    pub fn count(&self, kind: &str) -> usize {
        self.state().log.iter().filter(|(logged, _)| *logged == kind).count()
    }

    #[track_caller]
    pub fn only_comment(&self) -> Comment {
        let comments = self.state().comments.clone();
        assert_eq!(comments.len(), 1, "{comments:#?}");
        comments[0].clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

fn prefix(flavour: Flavour) -> &'static str {
    match flavour {
        Flavour::GitHub => "/api/v3",
        Flavour::GitLab => "/api/v4",
    }
}

impl State {
    pub fn add(&mut self, author: Option<&str>, body: &str) -> Comment {
        self.last_id += 1;
        let comment =
            Comment { id: self.last_id, author: author.map(str::to_owned), body: body.to_owned() };
        self.comments.push(comment.clone());
        comment
    }

    pub fn add_own(&mut self, body: &str) -> Comment {
        self.add(Some(&self.login.clone()), body)
    }

    fn serve(&mut self, flavour: Flavour, mut request: Request) {
        let url = request.url().to_owned();
        let route = url.split_once(prefix(flavour)).map_or("", |(_, route)| route);
        let (path, query) = route.split_once('?').unwrap_or((route, ""));
        let kind = kind(flavour, request.method().as_str(), path);
        self.log.push((kind, url.clone()));
        let fields: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();

        let waiting = self.faults.iter().position(|(waits_for, _)| *waits_for == kind);
        let fault = waiting.and_then(|index| self.faults.remove(index)).map(|(_, fault)| fault);
        match &fault {
            Some(Fault::Hang) => return self.hanging.push(request),
            Some(Fault::Rival(body)) => drop(self.add_own(body)),
            Some(Fault::Wipe) => self.comments.clear(),
            _ => {}
        }
        let mut act =
            || self.act(flavour, kind, path, query, fields["body"].as_str().unwrap_or(""));
        let answer = match fault {
            _ if !is_authorised(flavour, &request) => Answer::error(401, "Bad credentials"),
            Some(Fault::Answer(answer)) => answer,
            Some(Fault::LoseAnswer) => {
                act();
                Answer::new(502, "<html>Bad Gateway</html>")
            }
            _ => act(),
        };
        let mut response = Response::from_string(answer.body).with_status_code(answer.status);
        for (name, value) in answer.headers {
            response.add_header(Header::from_bytes(name, value).unwrap());
        }
        // The client may have given up.
        let _ = request.respond(response);
    }

    fn act(&mut self, flavour: Flavour, kind: &str, path: &str, query: &str, body: &str) -> Answer {
        let last_part = path.rsplit('/').next().and_then(|id| id.parse::<u64>().ok());
        let index = self.comments.iter().position(|comment| Some(comment.id) == last_part);
        let (limit, body) = match flavour {
            Flavour::GitHub => (65_536, body.to_owned()),
            Flavour::GitLab => (1_000_000, body.replace('\r', "").trim_end().to_owned()),
        };
        match (kind, index) {
            _ if body.len() > limit => too_long(),
            ("list", _) => self.page(flavour, query),
            ("create", _) => Answer::new(201, wire(flavour, &self.add_own(&body))),
            ("update", Some(index)) => {
                self.comments[index].body = body;
                Answer::new(200, wire(flavour, &self.comments[index]))
            }
            ("delete", Some(index)) => {
                self.comments.remove(index);
                Answer::new(204, "")
            }
            _ if path == "/user" && self.tells_login => {
                Answer::new(200, account(flavour, &self.login))
            }
            _ if path == "/user" => Answer::error(403, "Resource not accessible by integration"),
            _ if path == "/repos/studio/game/pulls" => Answer::new(200, json!(self.pulls)),
            _ => {
                let asked =
                    |pull: &&Value| path == format!("/repos/studio/game/pulls/{}", pull["number"]);
                let pull = self.pulls.iter().find(asked);
                pull.map_or(Answer::error(404, "Not Found"), |pull| Answer::new(200, pull))
            }
        }
    }

    fn page(&self, flavour: Flavour, query: &str) -> Answer {
        let number =
            |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.parse().ok());
        let (size, page): (usize, usize) =
            (number("per_page=").unwrap_or(20).min(100), number("page=").unwrap_or(1));
        let mut all: Vec<&Comment> = self.comments.iter().collect();
        if flavour == Flavour::GitLab {
            all.reverse();
        }
        // GitLab drops hidden notes after paging, so a page can be short although more follow.
        let shown = all
            .iter()
            .skip((page - 1) * size)
            .take(size)
            .filter(|comment| comment.body != "hidden");
        let answer = Answer::new(
            200,
            json!(shown.map(|comment| wire(flavour, comment)).collect::<Vec<_>>()),
        );
        let next = page + 1;
        match (flavour, page * size < all.len()) {
            (Flavour::GitHub, true) => answer.with(
                "Link",
                format!(r#"</api/v3/repositories/42/issues/7/comments?per_page={size}&page={next}>; rel="next""#),
            ),
            (Flavour::GitHub, false) => answer,
            (Flavour::GitLab, true) => answer.with("X-Next-Page", next),
            (Flavour::GitLab, false) => answer.with("X-Next-Page", ""),
        }
    }
}

pub fn too_long() -> Answer {
    let errors = json!([{ "message": "Body is too long (maximum is 65536 characters)" }]);
    Answer::new(422, json!({ "message": "Validation Failed", "errors": errors }))
}

fn kind(flavour: Flavour, method: &str, path: &str) -> &'static str {
    let path = path.replace("/projects/studio%2Fgame/", "/projects/42/");
    let (collection, items, update) = match flavour {
        Flavour::GitHub => {
            ("/repos/studio/game/issues/7/comments", "/repos/studio/game/issues/comments/", "PATCH")
        }
        Flavour::GitLab => {
            ("/projects/42/merge_requests/7/notes", "/projects/42/merge_requests/7/notes/", "PUT")
        }
    };
    match method {
        "GET" if path == collection => "list",
        "POST" if path == collection => "create",
        "DELETE" if path.starts_with(items) => "delete",
        _ if method == update && path.starts_with(items) => "update",
        _ => "other",
    }
}

fn is_authorised(flavour: Flavour, request: &Request) -> bool {
    let (name, value) = match flavour {
        Flavour::GitHub => ("Authorization", format!("Bearer {TOKEN}")),
        Flavour::GitLab => ("PRIVATE-TOKEN", TOKEN.to_owned()),
    };
    request.headers().iter().any(|header| header.field.equiv(name) && header.value == *value)
}

fn account(flavour: Flavour, name: &str) -> Value {
    match flavour {
        Flavour::GitHub => json!({ "id": 1, "login": name }),
        Flavour::GitLab => json!({ "id": 1, "username": name }),
    }
}

fn wire(flavour: Flavour, comment: &Comment) -> Value {
    let author = comment.author.as_ref().map(|name| account(flavour, name));
    match flavour {
        Flavour::GitHub => json!({ "id": comment.id, "body": comment.body, "user": author }),
        Flavour::GitLab => {
            json!({ "id": comment.id, "body": comment.body, "author": author, "system": false })
        }
    }
}
