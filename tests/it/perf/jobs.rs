//! GitHub jobs for the gates that keep a history: a push to `main`, and a pull request against it.

use serde_json::json;

use crate::forge::job::{Job, edit};
use crate::sandbox::{Outcome, Sandbox};

pub fn push(game: &Sandbox, commit: &str) -> Job {
    let payload = json!({ "before": "0".repeat(40), "after": commit });
    Job::checkout(game, commit).github("push", "refs/heads/main", payload)
}

/// The job of a pull request with what is uncommitted in `game`, whose target stood at `base`.
pub fn pull_request(game: &Sandbox, base: &str) -> Job {
    pull_request_into(game, "main", base)
}

pub fn pull_request_into(game: &Sandbox, target: &str, base: &str) -> Job {
    game.git(&["checkout", "-q", "--detach", base]);
    let head = edit(game, "Ui");
    let merge = game.git(&["commit-tree", "-p", base, "-p", &head, "-m", "Merge", "HEAD^{tree}"]);
    game.git(&["update-ref", "refs/pull/7/merge", &merge]);
    game.git(&["checkout", "-q", "main"]);
    let side = |sha: &str, name: &str| json!({ "sha": sha, "ref": name, "repo": { "full_name": "studio/game" } });
    let payload = json!({ "number": 7, "pull_request": { "number": 7, "base": side(base, target), "head": side(&head, "feature") } });
    Job::checkout(game, &merge).github("pull_request", "refs/pull/7/merge", payload)
}

/// Starts the branch `dev` with one commit that no job measures. Returns the commit.
pub fn start_dev(game: &Sandbox) -> String {
    game.git(&["checkout", "-q", "-b", "dev"]);
    edit(game, "Save")
}

/// Runs `ci --json`. Returns its outcome, and the comment without Markdown's backslashes.
pub fn run_ci(job: &Job) -> (Outcome, String) {
    (job.run(&["ci", "--json"]), job.dir.read("playcal-out/comment.md").replace('\\', ""))
}
