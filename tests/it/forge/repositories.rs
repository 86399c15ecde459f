//! Checkouts that git2 cannot read give the same answer through the git program.

use super::job::{Job, Pull, assert_selects, game, game_with};
use crate::sandbox::{Outcome, Sandbox};

fn on_pull_request(job: Job, pull: &Pull) -> Job {
    job.github("pull_request", "refs/pull/7/merge", pull.payload())
}

#[test]
fn sha256() {
    let flags = ["--object-format=sha256"];
    let game = game_with(&flags);
    let pull = Pull::open(&game);
    let job = Job::checkout_with(&game, &pull.merge, &flags, &["--depth=1"]);
    assert_eq!(pull.target.len(), 64);
    assert_selects(&on_pull_request(job, &pull).plan(&[]), &pull.target, &["Core.Tests"]);
}

#[test]
fn reftable() {
    let flags = ["--ref-format=reftable"];
    // Before 2.45, git cannot make such a repository, so no user of it has one.
    if Outcome::of(Sandbox::new().command("git").arg("init").args(flags)).code != Some(0) {
        return eprintln!("skipped: this git has no reftable");
    }
    let game = game();
    let pull = Pull::open(&game);
    let job = Job::checkout_with(&game, &pull.merge, &flags, &["--depth=1"]);
    assert_selects(&on_pull_request(job, &pull).plan(&[]), &pull.target, &["Core.Tests"]);
}

/// The pull request deletes Save, so only objects of the base tell that Save.Tests used it.
fn partial_clone(filter: &str) -> (Sandbox, Pull, Job) {
    let game = game();
    game.git(&["config", "uploadpack.allowFilter", "true"]);
    let mut pull = Pull::open(&game);
    game.git(&["checkout", "-q", "-b", "more", &pull.merge]);
    game.remove("Assets/Save/Save.asmdef").remove("Assets/Save/Save.cs");
    pull.source = game.commit("Drop Save");
    let tree = format!("{}^{{tree}}", pull.source);
    pull.merge =
        game.git(&["commit-tree", &tree, "-p", &pull.target, "-p", &pull.source, "-m", "Merge"]);
    game.git(&["update-ref", "refs/pull/7/merge", &pull.merge]);
    let job = Job::checkout_with(&game, &pull.merge, &[], &["--depth=1", filter]);
    let job = on_pull_request(job, &pull);
    (game, pull, job)
}

#[test]
fn partial_clones() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let (_game, pull, job) = partial_clone(filter);
        assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests", "Save.Tests"]);
    }
}

#[test]
fn a_dry_run_in_a_partial_clone_fetches_no_object() {
    let (_game, pull, job) = partial_clone("--filter=blob:none");
    job.dir.git(&["fetch", "-q", "--depth=1", "origin", &pull.target]);
    let before = job.dir.git(&["count-objects", "-v"]);
    let report = job.run(&["ci", "--dry-run", "--json"]).exits(0).json();
    assert_eq!(job.dir.git(&["count-objects", "-v"]), before);
    assert!(report["affected"]["assemblies"].to_string().contains("Save.Tests"), "{report:#}");
}

#[test]
fn a_sparse_checkout_without_the_project() {
    let game = game();
    let pull = Pull::open(&game);
    let job = on_pull_request(Job::checkout(&game, &pull.merge), &pull);
    job.dir.git(&["sparse-checkout", "set", ".github"]);
    assert_selects(&job.plan(&[]), &pull.target, &["Core.Tests"]);
}

#[test]
fn another_users_repository_gets_the_fix_in_its_error() {
    let game = game();
    let mut job = Job::checkout(&game, &game.git(&["rev-parse", "HEAD"]));
    // Git's own switch for this, since only root could hand the folder to another user.
    job.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", 1);
    job.run(&["affected"])
        .exits(3)
        .says("PLAYCAL_E_GIT_OWNER")
        .says("git config --global --add safe.directory");
}
