//! Why a request failed, and what the user can do about it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use http::StatusCode;
use serde_json::Value;

use super::Platform;
use super::http::Reply;
use crate::console;
use crate::error::{Code, Error};

pub const CERTIFICATE_FIX: &str =
    "Name a PEM file with the server's certificate authority in SSL_CERT_FILE.";
const MAX_MESSAGE_CHARS: usize = 300;
/// What GitHub asks for when a secondary rate limit names no time.
const SECONDARY_LIMIT_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub enum Failure {
    /// No answer came. The request may have arrived all the same.
    Unreachable(String),
    TimedOut(Duration),
    /// A server error or a rate limit, with the wait that the server asked for.
    Busy {
        answer: String,
        wait: Option<Duration>,
    },
    Refused {
        status: StatusCode,
        answer: String,
    },
    /// Trying again would end the same way.
    Unusable(String),
}

impl Failure {
    pub fn transport(error: impl std::error::Error + 'static) -> Self {
        let error: &dyn std::error::Error = &error;
        // The outer layers say only that a request failed.
        let root = std::iter::successors(Some(error), |error| error.source()).last();
        Self::Unreachable(root.unwrap_or(error).to_string())
    }

    /// For a reply whose status is no success.
    pub fn of(reply: &Reply) -> Self {
        let (status, message) = (reply.status, message(reply));
        let answer = match message.as_str() {
            "" => status.to_string(),
            message => format!("{status}: {message}"),
        };
        let wait = asked_wait(reply, &message, Utc::now());
        // GitHub's rate limits answer 403 as well.
        let is_limit = status == StatusCode::TOO_MANY_REQUESTS
            || (status == StatusCode::FORBIDDEN && wait.is_some());
        if is_limit || status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT {
            Self::Busy { answer, wait }
        } else {
            Self::Refused { status, answer }
        }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == StatusCode::NOT_FOUND)
    }

    pub fn into_error(self, platform: Platform, from_fork: bool) -> Error {
        const LATER: &str = "Run the job again when the server is back.";
        const NETWORK: &str =
            "Check the server's status, and HTTPS_PROXY and NO_PROXY on the runner.";
        let (message, fix) = match self {
            Self::Unreachable(cause) => {
                let fix = if cause.contains("certificate") { CERTIFICATE_FIX } else { NETWORK };
                (format!("{platform} could not be reached: {cause}"), fix)
            }
            Self::TimedOut(limit) => {
                (format!("{platform} did not answer within {} s", limit.as_secs_f64()), NETWORK)
            }
            Self::Busy { answer, wait: None } => (format!("{platform} answered {answer}"), LATER),
            Self::Busy { answer, wait: Some(wait) } => (
                format!("{platform} answered {answer}, and asks to wait {} s", wait.as_secs()),
                "Run the job again after that time.",
            ),
            Self::Refused { status, answer } => {
                (format!("{platform} answered {answer}"), refusal_fix(status, platform, from_fork))
            }
            Self::Unusable(why) => {
                (why, "Check that the API's address, and any proxy, lead to the API.")
            }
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

/// The reason in an error's JSON. A proxy's HTML page has none worth showing.
fn message(reply: &Reply) -> String {
    let json: Value = reply.json().unwrap_or_default();
    let parts = ["/message", "/error", "/errors/0/message"].into_iter();
    let parts: Vec<String> = parts
        .filter_map(|pointer| json.pointer(pointer))
        .map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned))
        .collect();
    // Redacted first, since half a token would no longer be recognised.
    let message = console::redact(&parts.join(": "));
    message.chars().take(MAX_MESSAGE_CHARS).collect()
}

fn asked_wait(reply: &Reply, message: &str, now: DateTime<Utc>) -> Option<Duration> {
    let until = |time: DateTime<Utc>| (time - now).to_std().unwrap_or_default();
    let retry_after = reply.header("retry-after").and_then(|value| {
        let date = || DateTime::parse_from_rfc2822(value).ok().map(|date| until(date.to_utc()));
        value.parse().ok().map(Duration::from_secs).or_else(date)
    });
    let reset = ["x-ratelimit", "ratelimit"].into_iter().find_map(|prefix| {
        reply.header(&format!("{prefix}-remaining")).filter(|left| *left == "0")?;
        let seconds = reply.header(&format!("{prefix}-reset"))?.parse().ok()?;
        DateTime::from_timestamp(seconds, 0).map(until)
    });
    let secondary = message.contains("secondary rate limit").then_some(SECONDARY_LIMIT_WAIT);
    retry_after.or(reset).or(secondary)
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
