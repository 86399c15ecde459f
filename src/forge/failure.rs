//! Why a request to the platform failed, and what the user can do about it.
//!
//! `retry` looks at the kind of [`Failure`] to decide whether to try again. When it gives up,
//! [`Failure::into_error`] words the failure for the user.

use std::time::Duration;

use chrono::{DateTime, Utc};
use http::StatusCode;
use serde_json::Value;

use super::Platform;
use super::reply::Reply;
use crate::console;
use crate::error::{Code, Error};

pub const CERTIFICATE_FIX: &str =
    "Name a PEM file with the server's certificate authority in SSL_CERT_FILE.";
const NETWORK_FIX: &str = "Check the server's status, and HTTPS_PROXY and NO_PROXY on the runner.";
const ADDRESS_FIX: &str = "Check that the API's address, and any proxy, lead to the API.";
const MAX_MESSAGE_CHARS: usize = 300;
/// How long GitHub's documentation says to wait when a secondary rate limit gives no time.
const SECONDARY_LIMIT_WAIT: Duration = Duration::from_secs(60);

/// In each variant, `answer` is the status and the server's own explanation.
#[derive(Debug)]
pub enum Failure {
    /// The connection failed, for the given cause. The server may still have got the request.
    Unreachable(String),
    /// The TLS handshake failed on the server's certificate, for the given cause.
    BadCertificate(String),
    /// No complete answer came within this time limit.
    TimedOut(Duration),
    /// A server error or a rate limit. `wait` is how long the server asked us to wait.
    Busy { answer: String, wait: Option<Duration> },
    /// The server understood the request and declined it, for example for lack of permission.
    Refused { status: StatusCode, answer: String },
    /// A maintainer has locked the pull request's conversation.
    Locked { answer: String },
    /// An answer came, but it is too large or is not what the API sends. The text says which.
    BadAnswer(String),
}

impl From<serde_json::Error> for Failure {
    fn from(cause: serde_json::Error) -> Self {
        Self::BadAnswer(format!("the answer is not the API's JSON ({cause})"))
    }
}

impl Failure {
    /// Classifies an error of the HTTP library.
    pub fn from_transport(error: impl std::error::Error + 'static) -> Self {
        let error: &dyn std::error::Error = &error;
        // The outer errors only say that a request failed. The innermost one says why.
        let innermost = std::iter::successors(Some(error), |error| error.source()).last();
        let cause = innermost.unwrap_or(error).to_string();
        // The HTTP library does not export its TLS error type, so the message is all there is.
        if cause.contains("certificate") {
            Self::BadCertificate(cause)
        } else {
            Self::Unreachable(cause)
        }
    }

    /// Classifies a reply whose status is not 2xx.
    pub fn from_reply(reply: &Reply) -> Self {
        let (status, message) = (reply.status, server_message(reply));
        let answer = match message.as_str() {
            "" => status.to_string(),
            message => format!("{status}: {message}"),
        };
        let wait = asked_wait(reply, &message, Utc::now());
        // GitHub answers 403 both for a missing permission and for a rate limit. Only a rate
        // limit comes with a time to wait.
        let is_rate_limit = status == StatusCode::TOO_MANY_REQUESTS
            || (status == StatusCode::FORBIDDEN && wait.is_some());
        if is_rate_limit || status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT {
            Self::Busy { answer, wait }
        } else if status == StatusCode::FORBIDDEN && message.contains(" locked") {
            // Only the message tells this from a missing permission.
            Self::Locked { answer }
        } else {
            Self::Refused { status, answer }
        }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == StatusCode::NOT_FOUND)
    }

    /// `from_fork` says whether the job runs for a fork's pull request, which changes the advice.
    pub fn into_error(self, platform: Platform, from_fork: bool) -> Error {
        let (message, fix) = match self {
            Self::Unreachable(cause) => {
                (format!("{platform} could not be reached: {cause}"), NETWORK_FIX)
            }
            Self::BadCertificate(cause) => {
                (format!("{platform} could not be reached: {cause}"), CERTIFICATE_FIX)
            }
            Self::TimedOut(limit) => {
                (format!("{platform} did not answer within {} s", limit.as_secs_f64()), NETWORK_FIX)
            }
            Self::Busy { answer, wait: None } => (
                format!("{platform} answered {answer}"),
                "Run the job again when the server is back.",
            ),
            Self::Busy { answer, wait: Some(wait) } => (
                format!("{platform} answered {answer}, and asks to wait {} s", wait.as_secs()),
                "Run the job again after that time.",
            ),
            Self::Refused { status, answer } => {
                (format!("{platform} answered {answer}"), refusal_fix(status, platform, from_fork))
            }
            Self::Locked { answer } => (
                format!("{platform} answered {answer}"),
                "The conversation is locked. Unlock it, or read the report in the job's artifacts.",
            ),
            Self::BadAnswer(problem) => (problem, ADDRESS_FIX),
        };
        Error::new(Code::Comment, console::redact(&message)).with_hint(fix)
    }
}

fn refusal_fix(status: StatusCode, platform: Platform, from_fork: bool) -> &'static str {
    match (status.as_u16(), platform) {
        (401, Platform::GitHub) => "GITHUB_TOKEN is wrong or has expired; replace it.",
        (403 | 404, Platform::GitHub) if from_fork => {
            "A fork's token is read-only. Post from a `workflow_run` job with `playcal-ci publish`; \
             see docs/github.md."
        }
        (403 | 404, Platform::GitHub) => "Give the job `permissions: pull-requests: write`.",
        (401 | 403 | 404, Platform::GitLab) => {
            "GITLAB_TOKEN must be a current access token with the `api` scope, and at least the \
             Reporter role in the merge request's project."
        }
        (300..=399, _) => "Set the API's address to where it has moved.",
        _ => {
            "The report files hold the same text. If `report.template` is set, check what it renders."
        }
    }
}

/// The explanation in an error reply's JSON. Empty for anything else, such as a proxy's HTML page.
fn server_message(reply: &Reply) -> String {
    let json: Value = reply.json().unwrap_or_default();
    let parts: Vec<String> = ["/message", "/error", "/errors/0/message"]
        .into_iter()
        .filter_map(|pointer| json.pointer(pointer))
        .map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned))
        .collect();
    // Mask tokens before cutting the text. A token that was cut in half would not be recognised.
    let message = console::redact(&parts.join(": "));
    message.chars().take(MAX_MESSAGE_CHARS).collect()
}

/// How long the server asks us to wait, from the most exact source that the reply has.
fn asked_wait(reply: &Reply, message: &str, now: DateTime<Utc>) -> Option<Duration> {
    // GitHub's secondary limit may have no header at all. Only its message tells it from a refusal.
    let secondary = message.contains("secondary rate limit").then_some(SECONDARY_LIMIT_WAIT);
    retry_after(reply, now).or_else(|| until_quota_resets(reply, now)).or(secondary)
}

/// `Retry-After` holds either a number of seconds or a date.
fn retry_after(reply: &Reply, now: DateTime<Utc>) -> Option<Duration> {
    let value = reply.header("retry-after")?;
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTime::parse_from_rfc2822(value).ok()?;
    Some(time_until(date.to_utc(), now))
}

/// `None` unless the quota of requests is used up. GitHub's headers start with `x-`; GitLab's do not.
fn until_quota_resets(reply: &Reply, now: DateTime<Utc>) -> Option<Duration> {
    ["x-ratelimit", "ratelimit"].into_iter().find_map(|prefix| {
        reply.header(&format!("{prefix}-remaining")).filter(|left| *left == "0")?;
        let seconds = reply.header(&format!("{prefix}-reset"))?.parse().ok()?;
        Some(time_until(DateTime::from_timestamp(seconds, 0)?, now))
    })
}

/// Zero for a time in the past.
fn time_until(time: DateTime<Utc>, now: DateTime<Utc>) -> Duration {
    (time - now).to_std().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_comes_from_the_most_exact_source() {
        let now = DateTime::from_timestamp(1_445_412_450, 0).unwrap();
        let reset = ("x-ratelimit-reset", "1445412470");
        let wait = |headers: &[(&str, &str)], message| {
            let headers =
                headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            let reply = Reply {
                status: StatusCode::FORBIDDEN,
                headers: headers.collect(),
                body: Vec::new(),
            };
            asked_wait(&reply, message, now).map(|wait| wait.as_secs())
        };
        assert_eq!(
            wait(&[("retry-after", "7"), ("x-ratelimit-remaining", "0"), reset], ""),
            Some(7)
        );
        assert_eq!(wait(&[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], ""), Some(30));
        assert_eq!(wait(&[("retry-after", "Wed, 21 Oct 2015 07:00:00 GMT")], ""), Some(0));
        assert_eq!(wait(&[("x-ratelimit-remaining", "0"), reset], ""), Some(20));
        assert_eq!(wait(&[("x-ratelimit-remaining", "12"), reset], ""), None);
        assert_eq!(wait(&[("retry-after", "-1")], "exceeded a secondary rate limit"), Some(60));
    }
}
