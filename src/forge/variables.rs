//! Reads the job's environment variables.

use crate::console;
use crate::git::objects::is_full_id;

/// Tokens that a job may hold, whichever platform it is on.
const SECRETS: [&str; 3] = ["GITHUB_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN"];

/// The variable's trimmed value. An empty variable counts as unset, because both platforms set a
/// variable that does not apply to the empty string.
pub fn var(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn number(name: &str) -> Option<u64> {
    var(name)?.parse().ok()
}

pub fn commit(name: &str) -> Option<String> {
    commit_id(&var(name)?)
}

/// `text` in lower case, if it is a full commit id. The platforms write an id of all zeros for
/// "no commit", such as the previous tip of a new branch, so that gives `None`.
pub fn commit_id(text: &str) -> Option<String> {
    (is_full_id(text) && text.bytes().any(|digit| digit != b'0')).then(|| text.to_ascii_lowercase())
}

/// Keeps the job's tokens out of everything that is printed or reported from now on.
pub fn hide_secrets() {
    for secret in SECRETS.into_iter().filter_map(var) {
        console::hide_secret(&secret);
    }
}
