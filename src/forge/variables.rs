//! Reading the job's environment.

use crate::console;

/// Tokens that a job may hold, whichever platform it is on.
const SECRETS: [&str; 3] = ["GITHUB_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN"];

/// The trimmed value. Both platforms leave a variable that does not apply empty.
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

/// `text` if it is a full commit id. All zeros stands for no commit.
pub fn commit_id(text: &str) -> Option<String> {
    (crate::git::base::is_full_id(text) && text.bytes().any(|digit| digit != b'0'))
        .then(|| text.to_ascii_lowercase())
}

/// Keeps the job's tokens out of everything that is printed or reported from now on.
pub fn hide_secrets() {
    for secret in SECRETS.into_iter().filter_map(var) {
        console::hide_secret(&secret);
    }
}
